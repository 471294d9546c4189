// SPDX-License-Identifier: MIT
/* Compiled texture instructions against the reference, and the promises that they make. */

#include <math.h>

#include <kselftest_harness.h>

#include "texture/generate.h"
#include "texture/rig.h"

#define TIMEOUT 300
/* The last quads have operands that only have to be harmless. */
#define ORDINARY_QUADS (RIG_QUADS * 3 / 4)

FIXTURE(texture)
{
	struct rig *rig;
	struct rig_quad *out, *again;
	unsigned int lanes, values_checked, reads_checked;
};

FIXTURE_SETUP(texture)
{
	self->rig = rig_create();
	self->out = calloc(RIG_QUADS, sizeof(*self->out));
	self->again = calloc(RIG_QUADS, sizeof(*self->again));
}

FIXTURE_TEARDOWN(texture)
{
	rig_destroy(self->rig);
	free(self->out);
	free(self->again);
}

#define CONTEXT struct __test_metadata *_metadata, FIXTURE_DATA(texture) * self

static double channel_value(const struct reference *state, const union vtile_color *rgba,
			    int channel)
{
	enum vtile_number number = vtile_format_info(state->packet.format)->number;

	if (number == VTILE_NUMBER_UINT || state->op == VTILE_OP_TEXTURE_SIZE)
		return rgba->u[channel];
	if (number == VTILE_NUMBER_SINT)
		return (int32_t)rgba->u[channel];
	return rgba->f[channel];
}

/* The documented errors of position, level and weights, times the range of the texels. */
static double tolerance(const struct reference *state, const struct expectation *expected)
{
	enum vtile_number number = vtile_format_info(state->packet.format)->number;
	double error = expected->blended_axes * 0.0021 + expected->blended_levels * 0.008;

	switch (number) {
	case VTILE_NUMBER_UNORM:
		return error + 2e-7;
	case VTILE_NUMBER_SRGB:
		return error + 3.5e-4;
	case VTILE_NUMBER_SNORM:
		return 2 * error + 2e-7;
	default:
		return 2 * FLOAT_TEXEL_LIMIT * error;
	}
}

static void describe(CONTEXT, unsigned int quad, unsigned int lane)
{
	const struct reference *state = &self->rig->state;
	const struct vtile_packet_texture *packet = &state->packet;
	const struct vtile_sampler *sampler = &packet->sampler;
	const struct lane_input *input = &self->rig->inputs[quad][lane];

	TH_LOG("%s of %s, type %u, layout %u, %ux%ux%u, %u levels",
	       vtile_op_info(state->op)->mnemonic, vtile_format_info(packet->format)->name,
	       packet->type, packet->layout, packet->width, packet->height, packet->depth,
	       packet->levels);
	TH_LOG("filters %u %u %u, wraps %u %u %u, flags %u, offsets %d %d %d", sampler->min_filter,
	       sampler->mag_filter, sampler->mip_filter, sampler->wrap[0], sampler->wrap[1],
	       sampler->wrap[2], sampler->flags, state->offset[0], state->offset[1],
	       state->offset[2]);
	TH_LOG("quad %u, lane %u, at %g %g %g", quad, lane, input->coords.f[0], input->coords.f[1],
	       input->coords.f[2]);
}

static void require(CONTEXT, bool holds, const char *fault, unsigned int quad, unsigned int lane)
{
	if (!holds) {
		TH_LOG("%s", fault);
		describe(_metadata, self, quad, lane);
	}
	ASSERT_TRUE(holds);
}

static void check_lane(CONTEXT, unsigned int quad, unsigned int lane)
{
	const struct rig *rig = self->rig;
	const struct rig_quad *got = &self->out[quad];
	const struct texel_set *reads = &got->reads[lane];
	struct expectation expected = {};

	if (rig->inputs[quad][lane].active)
		expected = reference_run(&rig->state, rig->inputs[quad], lane);
	self->lanes++;
	self->values_checked += !expected.value_unsure;
	self->reads_checked += !expected.reads_unsure;

	for (int channel = 0; channel < 4 && !expected.value_unsure; channel++) {
		double value = channel_value(&rig->state, &got->rgba[lane], channel);
		bool close = fabs(value - expected.rgba[channel]) <=
			     tolerance(&rig->state, &expected);

		if (!close)
			TH_LOG("channel %d is %.9g, not %.9g", channel, value,
			       expected.rgba[channel]);
		require(_metadata, self, close, "wrong value", quad, lane);
	}
	require(_metadata, self,
		expected.reads_unsure ||
			(expected.reads.count == reads->count &&
			 !memcmp(expected.reads.ids, reads->ids, sizeof(reads->ids))),
		"wrong footprint", quad, lane);
}

static bool texel_exists(const struct vtile_packet_texture *packet, uint64_t id)
{
	int level = (int)(id >> 48), layer = (uint16_t)(id >> 32);
	int x = (uint16_t)id, y = (uint16_t)(id >> 16);

	if (packet->type == VTILE_TEXTURE_BUFFER) {
		x += y * VT_BUFFER_TEXTURE_ROW;
		y = 0;
	}
	return level < packet->levels && x < level_extent(packet, level, 0) &&
	       y < level_extent(packet, level, 1) && layer < level_extent(packet, level, 2);
}

static void check_reads_exist(CONTEXT, unsigned int quad, unsigned int lane)
{
	const struct texel_set *reads = &self->out[quad].reads[lane];

	for (unsigned int n = 0; n < reads->count; n++)
		require(_metadata, self, texel_exists(&self->rig->state.packet, reads->ids[n]),
			"a footprint lies outside the texture", quad, lane);
}

static void check_same_bits(CONTEXT, unsigned int flags)
{
	rig_run(self->rig, flags, self->again);
	for (unsigned int n = 0; n < 4 * RIG_QUADS; n++) {
		const struct rig_quad *first = &self->out[n / 4], *second = &self->again[n / 4];

		require(_metadata, self,
			!memcmp(first->rgba[n % 4].u, second->rgba[n % 4].u,
				sizeof(first->rgba[0])),
			"the bits differ between runs", n / 4, n % 4);
		require(_metadata, self, !(flags & RIG_RECORD) || first->order == second->order,
			"the footprints differ between runs", n / 4, n % 4);
	}
}

static void check_inputs(CONTEXT)
{
	rig_run(self->rig, RIG_AVX2 | RIG_RECORD, self->out);
	for (unsigned int n = 0; n < 4 * RIG_QUADS; n++) {
		if (n / 4 < ORDINARY_QUADS)
			check_lane(_metadata, self, n / 4, n % 4);
		check_reads_exist(_metadata, self, n / 4, n % 4);
	}
	check_same_bits(_metadata, self, RIG_AVX2 | RIG_RECORD | RIG_REGROUP);
	check_same_bits(_metadata, self, generate_below(2) ? RIG_RECORD : 0);
}

static void bind_random_texels(struct rig *rig)
{
	uint8_t *data;

	generate_placement(&rig->state.packet);
	data = rig_bind(rig);
	generate_texels(rig->state.packet.format, data, rig->texture.size);
}

static void generate_inputs(struct rig *rig)
{
	for (unsigned int quad = 0; quad < RIG_QUADS; quad++) {
		generate_quad(&rig->state, rig->inputs[quad]);
		if (quad >= ORDINARY_QUADS)
			generate_extremes(rig->inputs[quad]);
	}
	for (unsigned int n = 0; n < 4 * RIG_QUADS; n++) {
		struct lane_input *input = &rig->inputs[n / 4][n % 4];

		input->active |= !rig->branch;
		for (unsigned int word = 0; word < RIG_INPUT_WORDS; word++)
			if (rig->constants >> word & 1)
				((uint32_t *)input)[word] = ((uint32_t *)rig->inputs)[word];
	}
}

/* Operands that are the same in every lane take other paths through the compiler. */
static unsigned int random_constants(void)
{
	const unsigned int lod = 1 << offsetof(struct lane_input, lod) / sizeof(uint32_t);
	const unsigned int choices[] = {
		0, 0, 0, 0, lod, lod, generate_below(2 * lod), 2 * lod - 1
	};

	return choices[generate_below(ARRAY_SIZE(choices))];
}

static void check_state(CONTEXT)
{
	struct rig *rig = self->rig;

	bind_random_texels(rig);
	generate_inputs(rig);
	check_inputs(_metadata, self);
}

static void expect_few_unsure(CONTEXT)
{
	EXPECT_GT(self->values_checked, self->lanes * 0.98);
	EXPECT_GT(self->reads_checked, self->lanes * 0.95);
}

static bool can_be_sampled(enum vtile_format format)
{
	const struct vtile_format_info *info = vtile_format_info(format);

	return info->bytes && !(info->flags & VTILE_FORMAT_VERTEX_ONLY);
}

/* Half are the formats that have a filter of their own. */
static enum vtile_format random_format(void)
{
	static const enum vtile_format bytes[] = {
		VTILE_FORMAT_RGBA8_SRGB,  VTILE_FORMAT_RGBA8_UNORM, VTILE_FORMAT_BGRA8_UNORM,
		VTILE_FORMAT_BGRX8_UNORM, VTILE_FORMAT_RG8_UNORM,   VTILE_FORMAT_R8_UNORM,
	};
	enum vtile_format format = VTILE_FORMAT_NONE;

	if (generate_below(2))
		return bytes[generate_below(ARRAY_SIZE(bytes))];
	while (!can_be_sampled(format))
		format = generate_below(VTILE_FORMAT_COUNT);
	return format;
}

static void check_type(CONTEXT, enum vtile_texture_type type, unsigned int states)
{
	for (unsigned int n = 0; n < states; n++) {
		generate_seed(n * VTILE_TEXTURE_TYPE_COUNT + type);
		generate_state(&self->rig->state, type, random_format());
		self->rig->branch = generate_below(2);
		self->rig->constants = random_constants();
		check_state(_metadata, self);
	}
	expect_few_unsure(_metadata, self);
}

TEST_F_TIMEOUT(texture, random_2d, TIMEOUT)
{
	check_type(_metadata, self, VTILE_TEXTURE_2D, 60);
}

TEST_F_TIMEOUT(texture, random_arrays, TIMEOUT)
{
	check_type(_metadata, self, VTILE_TEXTURE_2D_ARRAY, 16);
}

TEST_F_TIMEOUT(texture, random_3d, TIMEOUT)
{
	check_type(_metadata, self, VTILE_TEXTURE_3D, 20);
}

TEST_F_TIMEOUT(texture, random_cubes, TIMEOUT)
{
	check_type(_metadata, self, VTILE_TEXTURE_CUBE, 24);
}

TEST_F_TIMEOUT(texture, random_buffers, TIMEOUT)
{
	check_type(_metadata, self, VTILE_TEXTURE_BUFFER, 12);
}

static struct vtile_packet_texture *plain_state(struct rig *rig, enum vtile_format format,
						uint32_t width, uint32_t height)
{
	rig->state = (struct reference){
		.op = VTILE_OP_SAMPLE,
		.packet = { .format = format,
			    .levels = 1,
			    .width = width,
			    .height = height,
			    .depth = 1,
			    .sampler = { .min_filter = VTILE_FILTER_LINEAR,
					 .mag_filter = VTILE_FILTER_LINEAR,
					 .mip_filter = VTILE_MIP_LINEAR,
					 .max_lod = INFINITY } },
	};
	return &rig->state.packet;
}

TEST_F_TIMEOUT(texture, every_format, TIMEOUT)
{
	for (unsigned int format = 0; format < VTILE_FORMAT_COUNT; format++) {
		if (!can_be_sampled(format))
			continue;
		generate_seed(format);
		plain_state(self->rig, format, 13, 8)->layout = generate_below(VTILE_LAYOUT_COUNT);
		check_state(_metadata, self);
	}
	expect_few_unsure(_metadata, self);
}

/* On faces this small, every edge and corner is crossed many times. */
TEST_F_TIMEOUT(texture, seamless_edges, TIMEOUT)
{
	for (uint32_t size = 1; size <= 4; size++) {
		struct vtile_packet_texture *packet =
			plain_state(self->rig, VTILE_FORMAT_RGBA8_UNORM, size, size);

		packet->type = VTILE_TEXTURE_CUBE;
		packet->depth = 6;
		packet->sampler.flags = VTILE_SAMPLER_SEAMLESS_CUBE;
		check_state(_metadata, self);
	}
	expect_few_unsure(_metadata, self);
}

/* Lays the quads over the first rows, @spacing texels to a pixel, from the first one's centre. */
static void cover_texels(struct rig *rig, float spacing)
{
	for (unsigned int n = 0; n < 4 * RIG_QUADS; n++) {
		unsigned int x = n / 4 * 2 + n % 2, y = n % 4 / 2;

		rig->inputs[n / 4][n % 4] = (struct lane_input){
			.coords.f = { ((float)x + 0.5f) * spacing / (float)rig->state.packet.width,
				      ((float)y + 0.5f) * spacing /
					      (float)rig->state.packet.height },
			.active = 1,
		};
	}
}

TEST_F_TIMEOUT(texture, texel_centres_are_exact, TIMEOUT)
{
	static const enum vtile_format formats[] = { VTILE_FORMAT_RGBA8_UNORM,
						     VTILE_FORMAT_RGBA16_FLOAT };
	struct rig *rig = self->rig;

	for (unsigned int n = 0; n < ARRAY_SIZE(formats); n++) {
		struct vtile_packet_texture *packet = plain_state(rig, formats[n], 333, 7);

		bind_random_texels(rig);
		cover_texels(rig, 1);
		rig_run(rig, RIG_AVX2, self->out);

		packet->sampler.min_filter = packet->sampler.mag_filter = VTILE_FILTER_NEAREST;
		rig_bind(rig);
		check_same_bits(_metadata, self, RIG_AVX2);
	}
}

TEST_F_TIMEOUT(texture, filtered_srgb_keeps_every_code, TIMEOUT)
{
	struct rig *rig = self->rig;
	uint8_t *data;

	plain_state(rig, VTILE_FORMAT_RGBA8_SRGB, 256, 1);
	data = rig_bind(rig);
	for (size_t code = 0; code < 256; code++)
		memset(&data[4 * code], (int)code, 4);
	cover_texels(rig, 1);
	rig_run(rig, RIG_AVX2, self->out);

	for (unsigned int code = 0; code < 256; code++) {
		double linear = self->out[code / 2].rgba[code % 2].f[0];
		double encoded = linear <= 0.0031308 ? 12.92 * linear :
						       1.055 * pow(linear, 1 / 2.4) - 0.055;

		ASSERT_TRUE(fabs(255 * encoded - code) < 0.06);
	}
	EXPECT_TRUE(self->out[127].rgba[1].f[0] == 1);
}

TEST_F_TIMEOUT(texture, a_weightless_infinity_has_no_effect, TIMEOUT)
{
	struct rig *rig = self->rig;

	plain_state(rig, VTILE_FORMAT_R32_FLOAT, 2, 1);
	memcpy(rig_bind(rig), (float[]){ 0.3f, INFINITY }, 2 * sizeof(float));
	cover_texels(rig, 1);
	rig_run(rig, RIG_AVX2, self->out);
	EXPECT_TRUE(self->out[0].rgba[0].f[0] == 0.3f);
	EXPECT_TRUE(self->out[0].rgba[1].f[0] == INFINITY);
}

TEST_F_TIMEOUT(texture, one_colour_stays_exact, TIMEOUT)
{
	struct rig *rig = self->rig;
	struct vtile_packet_texture *packet = plain_state(rig, VTILE_FORMAT_RGBA8_UNORM, 37, 32);
	uint8_t *data;

	packet->levels = 6;
	generate_placement(packet);
	data = rig_bind(rig);
	memset(data, 0xff, rig->texture.size);
	generate_inputs(rig);

	rig_run(rig, RIG_AVX2, self->out);
	for (unsigned int n = 0; n < 4 * RIG_QUADS; n++) {
		ASSERT_TRUE(self->out[n / 4].rgba[n % 4].f[n % 3] == 1);
	}
}

TEST_F_TIMEOUT(texture, a_whole_level_of_detail_reads_one_level, TIMEOUT)
{
	struct rig *rig = self->rig;

	plain_state(rig, VTILE_FORMAT_RGBA8_UNORM, 512, 32)->levels = 4;
	bind_random_texels(rig);
	for (unsigned int level = 0; level < 4; level++) {
		cover_texels(rig, (float)(1 << level));
		rig_run(rig, RIG_AVX2 | RIG_RECORD, self->out);
		for (unsigned int quad = 0; quad < RIG_QUADS; quad++) {
			const struct texel_set *reads = &self->out[quad].reads[0];

			ASSERT_EQ(4, reads->count);
			ASSERT_EQ(level, reads->ids[0] >> 48);
		}
	}
}

/* Offsets past 2 GiB must not be taken as negative. Only the pages that are read take memory. */
TEST_F_TIMEOUT(texture, the_largest_texture, TIMEOUT)
{
	struct rig *rig = self->rig;
	const uint32_t last = VTILE_MAX_SIZE - 1, stride = 0x3fffc;
	struct vtile_packet_texture *packet = plain_state(rig, VTILE_FORMAT_RGBA8_UNORM,
							  VTILE_MAX_SIZE, VTILE_MAX_SIZE);
	const float centre = ((float)last + 0.5f) / VTILE_MAX_SIZE;

	packet->level[0].stride = stride;
	rig_bind(rig)[vtile_pixel_offset(VTILE_LAYOUT_LINEAR, stride, 4, last, last)] = 0xff;
	for (unsigned int n = 0; n < 4 * RIG_QUADS; n++) {
		float s = n < 8 ? centre : centre - 0.5f / VTILE_MAX_SIZE;

		rig->inputs[n / 4][n % 4] = (struct lane_input){ .coords.f = { s, centre },
								 .active = 1 };
	}

	rig_run(rig, RIG_AVX2, self->out);
	EXPECT_TRUE(self->out[0].rgba[0].f[0] == 1);
	EXPECT_TRUE(self->out[2].rgba[0].f[0] == 0.5f);
}

/* Outside a branch the kernel is cut into stages, and within one it is not. */
static void check_stages(CONTEXT, const char *program)
{
	struct rig *rig = self->rig;

	plain_state(rig, VTILE_FORMAT_RGBA8_UNORM, 32, 32)->levels = 6;
	rig->branch = false;
	rig->program = program;
	bind_random_texels(rig);
	generate_inputs(rig);

	rig->branch = true;
	rig_run(rig, RIG_AVX2 | RIG_RECORD, self->out);
	rig->branch = false;
	check_same_bits(_metadata, self, RIG_AVX2 | RIG_RECORD);
	check_same_bits(_metadata, self, RIG_AVX2);
}

TEST_F_TIMEOUT(texture, stages_change_nothing, TIMEOUT)
{
	check_stages(_metadata, self,
		     "flt r30, r0, 0.5; sample r4, t5, r0; sample r8, t5, r4; if r30; fneg r4, r4;"
		     "endif; sample r12, t5, r8; select r12, r30, r4, r12; fadd r13, r13, r1");
	check_stages(_metadata, self,
		     ".scratch 4; and r30, r0, 1; store_scratch r30, r1; sample r12, t5, r0;"
		     "load_scratch r13, r30");
}

/* To save them all for a batch would take more stack than a kernel may have. */
TEST_F_TIMEOUT(texture, many_values_may_outlive_a_sample, TIMEOUT)
{
	char *program;
	size_t length;
	FILE *file = open_memstream(&program, &length);

	for (int n = 100; n < 700; n++)
		fprintf(file, "imul r%d, r%d, r1; iadd r%d, r%d, r0;", n, n - 1, n, n);
	fputs("sample r12, t5, r0;", file);
	for (int n = 100; n < 700; n++)
		fprintf(file, "xor r12, r12, r%d;", n);
	ASSERT_EQ(0, fclose(file));
	check_stages(_metadata, self, program);
	free(program);
}

TEST_F_TIMEOUT(texture, an_unbound_slot_reads_as_zero, TIMEOUT)
{
	plain_state(self->rig, VTILE_FORMAT_NONE, 1, 1);
	rig_bind(self->rig);
	cover_texels(self->rig, 1);
	rig_run(self->rig, RIG_AVX2 | RIG_RECORD, self->out);
	for (unsigned int n = 0; n < 4 * RIG_QUADS; n++) {
		EXPECT_EQ(0, self->out[n / 4].rgba[n % 4].u[n / 4 % 4]);
		EXPECT_EQ(0, self->out[n / 4].reads[n % 4].count);
	}
}

TEST_HARNESS_MAIN
