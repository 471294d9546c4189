// SPDX-License-Identifier: MIT
/* What surrounds a fragment shader: its inputs, coverage, blending and write masks. */

#include <math.h>

#include "isa_reference.h"
#include "kernel_lab.h"

#include <kselftest_harness.h>

#define PIXELS (4 * LAB_QUADS)
#define F32 VTILE_FORMAT_RGBA32_FLOAT

static union vtile_color colors[PIXELS];

FIXTURE(fragment){};

FIXTURE_SETUP(fragment)
{
	lab_open();
	lab_lay_out_quads(0xf);
	lab_bind_buffer(0, colors, 4 * PIXELS);
	for (unsigned int i = 0; i < 4 * PIXELS; i++)
		colors[i / 4].f[i % 4] = lab_uniform(-0.25f, 1.25f);
	for (unsigned int i = 0; i < 4; i++)
		lab.blend_constant[i] = 0.4f * (float)i - 0.1f;
}

FIXTURE_TEARDOWN(fragment)
{
	lab_close();
}

#define ASSERT_NEAR(expected, got, error)                \
	ASSERT_TRUE(fabs((expected) - (got)) <= (error)) \
	TH_LOG("%g, not %g", (double)(got), (double)(expected))

/* Two unlike triangles, with four varyings at each vertex. Quads take either at random. */
static void make_triangles(void)
{
	const size_t first = offsetof(typeof(lab.arena), varyings),
		     size = 4 * sizeof(union vtile_color);

	for (unsigned int t = 0; t < 2; t++) {
		struct vt_triangle *triangle = &lab.arena.triangles[t];

		*triangle = (struct vt_triangle){
			.origin_x = lab_uniform(-9, 0),
			.origin_y = lab_uniform(-9, 0),
			.dz_dx = lab_uniform(0, 0.01f),
			.dz_dy = lab_uniform(0, 0.01f),
			.dl1_dx = lab_uniform(0, 0.005f),
			.dl1_dy = lab_uniform(0, 0.01f),
			.dl2_dx = lab_uniform(0, 0.005f),
			.dl2_dy = lab_uniform(0, 0.01f),
			.z = lab_uniform(0, 0.2f),
			.provoking = first + (6 + t) * size,
			.draw = t ? VT_TRIANGLE_BACK | 5 : 5,
		};
		for (unsigned int i = 0; i < 3; i++) {
			triangle->q[i] = lab_uniform(0.2f, 2);
			triangle->vertex[i] = first + (2 * i + t) * size;
		}
	}
	for (unsigned int i = 0; i < 8 * 16; i++)
		lab.arena.varyings[i / 4].f[i % 4] = lab_uniform(-1, 1);
	for (unsigned int i = 0; i < LAB_QUADS; i++)
		lab.tile.quads[i].triangle = lab_random() % 2 * sizeof(struct vt_triangle);
}

struct point {
	const struct vt_triangle *triangle;
	double x, y;
};

static struct point pixel_centre(unsigned int pixel)
{
	const struct vt_quad *quad = &lab.tile.quads[pixel / 4];

	return (struct point){ &lab.arena.triangles[quad->triangle != 0], quad->x + pixel % 2 + 0.5,
			       quad->y + (pixel >> 1 & 1) + 0.5 };
}

static double varying_at(uint32_t vertex, unsigned int index)
{
	return ((const float *)(lab.env.arena + vertex))[index];
}

/* Returns 1/w. */
static double find_weights(struct point p, bool perspective, double weights[3])
{
	const struct vt_triangle *t = p.triangle;
	double dx = p.x - t->origin_x, dy = p.y - t->origin_y, sum = 0;

	weights[1] = t->dl1_dx * dx + t->dl1_dy * dy;
	weights[2] = t->dl2_dx * dx + t->dl2_dy * dy;
	weights[0] = 1 - weights[1] - weights[2];
	for (unsigned int i = 0; i < 3; i++)
		sum += weights[i] * t->q[i];
	for (unsigned int i = 0; perspective && i < 3; i++)
		weights[i] *= t->q[i] / sum;
	return sum;
}

static double interpolated(struct point p, bool perspective, unsigned int index)
{
	double weights[3], sum = 0;

	find_weights(p, perspective, weights);
	for (unsigned int i = 0; i < 3; i++)
		sum += weights[i] * varying_at(p.triangle->vertex[i], index);
	return sum;
}

static struct point centroid(unsigned int pixel, unsigned int samples)
{
	static const int x[] = VT_SAMPLE_X, y[] = VT_SAMPLE_Y;
	struct point p = pixel_centre(pixel);
	int first = __builtin_ctz(samples) / 4;

	if (samples != 0x1111) {
		p.x += x[first] / 16.0 - 0.5;
		p.y += y[first] / 16.0 - 0.5;
	}
	return p;
}

TEST_F(fragment, varyings_follow_their_qualifiers)
{
	const struct vt_kernel_key key = { VT_KERNEL_COLOR, .samples = 4, .varyings = 0x8052,
					   .formats = { F32, F32, F32, F32 } };

	make_triangles();
	for (unsigned int i = 0; i < LAB_QUADS; i++)
		lab.tile.quads[i].mask = i % 4 ? lab_random() : 0xffff;
	lab_run_quads(lab_assemble(".fragment; .linear in4; .flat in6; .centroid in15;"
				   "mov out0, in1; mov out1, in4; mov out2, in6; mov out3, in15"),
		      &key, LAB_QUADS);

	for (unsigned int i = 0; i < 4 * PIXELS; i++) {
		unsigned int pixel = i / 4, c = i % 4;
		unsigned int samples = lab.tile.quads[pixel / 4].mask >> pixel % 4 & 0x1111;
		struct point p = pixel_centre(pixel);
		double got[4];

		if (!samples)
			continue;
		for (unsigned int t = 0; t < 4; t++)
			got[t] = as_float(*lab_word(&key, t, pixel, __builtin_ctz(samples) / 4, c));
		ASSERT_NEAR(interpolated(p, true, c), got[0], 1e-6);
		ASSERT_NEAR(interpolated(p, false, 4 + c), got[1], 1e-6);
		ASSERT_NEAR(varying_at(p.triangle->provoking, 8 + c), got[2], 0);
		ASSERT_NEAR(interpolated(centroid(pixel, samples), true, 12 + c), got[3], 1e-6);
	}
}

TEST_F(fragment, system_values)
{
	const struct vt_kernel_key key = { VT_KERNEL_COLOR, .samples = 1,
					   .formats = { F32, VTILE_FORMAT_R32_UINT } };

	make_triangles();
	lab_run_quads(lab_assemble(
			      ".fragment; mov out0.x, frag_x; mov out0.y, frag_y;"
			      "mov out0.z, frag_z; mov out0.w, frag_w; mov out1.x, front_facing"),
		      &key, LAB_QUADS);
	for (unsigned int pixel = 0; pixel < PIXELS; pixel++) {
		struct point p = pixel_centre(pixel);
		const struct vt_triangle *t = p.triangle;
		double z = t->z + t->dz_dx * (p.x - t->origin_x) + t->dz_dy * (p.y - t->origin_y);
		double weights[3], expected[] = { p.x, p.y, z, find_weights(p, true, weights) };

		for (unsigned int i = 0; i < 4; i++) {
			ASSERT_NEAR(expected[i], as_float(*lab_word(&key, 0, pixel, 0, i)), 1e-6);
		}
		ASSERT_EQ(t->draw & VT_TRIANGLE_BACK ? 0 : ~0u, *lab_word(&key, 1, pixel, 0, 0));
	}
}

TEST_F(fragment, a_probe_gives_depth_and_discards_but_no_colour)
{
	const struct vt_kernel_key key = { VT_KERNEL_PROBE, .record = 1, .samples = 4,
					   .formats = { F32 } };

	lab_lay_out_quads(0xf7ff);
	lab_run_quads(lab_assemble(".fragment; flt r0, frag_x, 1.0; discard r0; if 1;"
				   "mov depth, frag_y; mov r1, 0; endif; mov out0.x, 1.0"),
		      &key, 2);
	EXPECT_EQ(0xa2aa, lab.tile.quads[0].mask);
	EXPECT_EQ(0xf7ff, lab.tile.quads[1].mask);
	EXPECT_EQ(as_bits(0.5f), as_bits(lab.tile.depth[1]));
	EXPECT_EQ(as_bits(1.5f), as_bits(lab.tile.depth[6]));
	EXPECT_EQ(6, lab.tile.instructions[1]);
	EXPECT_EQ(0, *lab_word(&key, 0, 4, 0, 0));
}

/* Both quads of each step are at one place, and the second is written over the first. */
TEST_F_TIMEOUT(fragment, only_covered_samples_and_enabled_channels_change, 120)
{
	for (unsigned int round = 0; round < 16; round++) {
		struct vt_kernel_key key = { VT_KERNEL_COLOR, .samples = round % 2 ? 4 : 1,
					     .formats = { 0, VTILE_FORMAT_RGBA16_UINT } };
		uint16_t all = round % 2 ? 0xffff : 0xf;

		key.blend[1] = (struct vtile_blend_target){ .enable = 1,
							    .channels_off = round * 7 % 16 };
		memset(lab.tile.blocks, 0x11, sizeof(lab.tile.blocks));
		make_triangles();
		for (unsigned int i = 0; i < LAB_QUADS; i++) {
			lab.tile.quads[i].offset = i / 2;
			lab.tile.quads[i].triangle = i % 2 * sizeof(struct vt_triangle);
			lab.tile.quads[i].mask = i < 8 ? all : lab_random() & all;
		}
		lab_run_quads(lab_assemble(".fragment; select out1, front_facing, 1, 2"), &key,
			      LAB_QUADS);

		for (unsigned int i = 0; i < PIXELS / 2 * key.samples * 4; i++) {
			unsigned int channel = i % 4, sample = i / 4 % key.samples;
			unsigned int pixel = i / 4 / key.samples,
				     bit = 1 << (4 * sample + pixel % 4);
			const struct vt_quad *pair = &lab.tile.quads[pixel / 4 * 2];
			uint32_t word = *lab_word(&key, 1, pixel, sample, channel / 2);
			uint32_t expected = pair[0].mask & bit ? 1 : 0x1111;

			if (pair[1].mask & bit)
				expected = 2;
			if (key.blend[1].channels_off >> channel & 1)
				expected = 0x1111;
			ASSERT_EQ(expected, word >> channel % 2 * 16 & 0xffff);
		}
	}
}

TEST_F(fragment, write_masks_name_colours_not_places)
{
	const struct vt_kernel_key key = {
		VT_KERNEL_COLOR,
		.samples = 1,
		.formats = { VTILE_FORMAT_BGRA8_UNORM, VTILE_FORMAT_B5G6R5_UNORM },
		.blend = { { .channels_off = 1 }, { .channels_off = 6 } },
	};

	lab_run_quads(lab_assemble(".fragment; mov out0, 1.0; mov out1, 1.0"), &key, 2);
	EXPECT_EQ(0xff00ffff, *lab_word(&key, 0, 5, 0, 0));
	EXPECT_EQ(0xf800, *lab_word(&key, 1, 5, 0, 0));
}

struct blend_inputs {
	double src[4], dst[4], constant[4];
};

static double blend_factor(const struct blend_inputs *in, enum vtile_blend_factor factor,
			   unsigned int c)
{
	const double factors[VTILE_FACTOR_COUNT] = {
		[VTILE_FACTOR_ONE] = 1,
		[VTILE_FACTOR_SRC_COLOR] = in->src[c],
		[VTILE_FACTOR_ONE_MINUS_SRC_COLOR] = 1 - in->src[c],
		[VTILE_FACTOR_SRC_ALPHA] = in->src[3],
		[VTILE_FACTOR_ONE_MINUS_SRC_ALPHA] = 1 - in->src[3],
		[VTILE_FACTOR_DST_COLOR] = in->dst[c],
		[VTILE_FACTOR_ONE_MINUS_DST_COLOR] = 1 - in->dst[c],
		[VTILE_FACTOR_DST_ALPHA] = in->dst[3],
		[VTILE_FACTOR_ONE_MINUS_DST_ALPHA] = 1 - in->dst[3],
		[VTILE_FACTOR_CONSTANT_COLOR] = in->constant[c],
		[VTILE_FACTOR_ONE_MINUS_CONSTANT_COLOR] = 1 - in->constant[c],
		[VTILE_FACTOR_CONSTANT_ALPHA] = in->constant[3],
		[VTILE_FACTOR_ONE_MINUS_CONSTANT_ALPHA] = 1 - in->constant[3],
		[VTILE_FACTOR_SRC_ALPHA_SATURATE] = c == 3 ? 1 : fmin(in->src[3], 1 - in->dst[3]),
	};

	return factors[factor];
}

static double blended(const struct blend_inputs *in, struct vtile_blend_equation equation,
		      unsigned int c)
{
	double src = in->src[c] * blend_factor(in, equation.src, c);
	double dst = in->dst[c] * blend_factor(in, equation.dst, c);
	const double results[] = {
		[VTILE_BLEND_ADD] = src + dst,
		[VTILE_BLEND_SUBTRACT] = src - dst,
		[VTILE_BLEND_REVERSE_SUBTRACT] = dst - src,
		[VTILE_BLEND_MIN] = fmin(in->src[c], in->dst[c]),
		[VTILE_BLEND_MAX] = fmax(in->src[c], in->dst[c]),
	};

	return results[equation.op];
}

static const struct blend_format {
	enum vtile_format format;
	double low, high, error;
} blend_formats[] = {
	{ F32, -INFINITY, INFINITY, 1e-6 },
	{ VTILE_FORMAT_BGRA8_UNORM, 0, 1, 0.51 / 255 },
	{ VTILE_FORMAT_RGBA8_SRGB, 0, 1, 1.2 / 255 },
	{ VTILE_FORMAT_RGBA16_SNORM, -1, 1, 0.52 / 32767 },
	{ VTILE_FORMAT_B5G6R5_UNORM, 0, 1, 0.51 / 31 },
};

static void read_color(const struct vt_kernel_key *key, unsigned int index, double rgba[4])
{
	uint32_t words[4];

	for (unsigned int i = 0; i < vt_format_words(key->formats[0]); i++)
		words[i] = *lab_word(key, 0, index / key->samples, index % key->samples, i);
	reference_unpack(key->formats[0], words, rgba);
}

static void check_blend(struct __test_metadata *_metadata, const struct blend_format *format,
			const struct vt_kernel_key *key)
{
	static struct blend_inputs inputs[PIXELS * VTILE_MAX_SAMPLES];
	unsigned int channels = vtile_format_info(format->format)->bits[3] ? 4 : 3;

	for (unsigned int i = 0; i < LAB_TILE_WORDS; i++)
		lab.tile.blocks[0][i] = format->format == F32 ? as_bits(lab_uniform(-1, 1)) :
								lab_random();
	for (unsigned int i = 0; i < PIXELS * key->samples; i++) {
		read_color(key, i, inputs[i].dst);
		for (unsigned int c = 0; c < 4; c++) {
			inputs[i].src[c] = CLAMP(colors[i / key->samples].f[c], format->low,
						 format->high);
			inputs[i].constant[c] = CLAMP(lab.blend_constant[c], format->low,
						      format->high);
		}
	}
	lab_run_quads(lab_assemble(".fragment\n" LAB_LOAD_COLOR), key, LAB_QUADS);

	for (unsigned int i = 0; i < PIXELS * key->samples; i++) {
		unsigned int pixel = i / key->samples;
		bool covered =
			lab.tile.quads[pixel / 4].mask >> (i % key->samples * 4 + pixel % 4) & 1;
		double got[4];

		read_color(key, i, got);
		for (unsigned int c = 0; c < channels; c++) {
			double mixed = blended(
				&inputs[i], c < 3 ? key->blend[0].color : key->blend[0].alpha, c);

			mixed = covered ? CLAMP(mixed, format->low, format->high) :
					  inputs[i].dst[c];
			ASSERT_NEAR(mixed, got[c], format->error);
		}
	}
}

/* Every factor comes up in each of its four places under each of the ops that use factors. */
TEST_F_TIMEOUT(fragment, every_blend_factor_and_op, 300)
{
	const unsigned int factors = VTILE_FACTOR_COUNT, ops = VTILE_BLEND_OP_COUNT;

	for (unsigned int i = 0; i < factors * ops; i++) {
		unsigned int op = i / factors;
		const struct blend_format *format =
			&blend_formats[(i + op) % ARRAY_SIZE(blend_formats)];
		struct vt_kernel_key key = { VT_KERNEL_COLOR, .samples = i % 4 ? 1 : 4,
					     .formats = { format->format } };

		key.blend[0] = (struct vtile_blend_target){
			.enable = 1,
			.color = { op, i % factors, (i + 1 + op) % factors },
			.alpha = { (op + 1) % ops, (i + 7) % factors, (i + 11 + op) % factors },
		};
		for (unsigned int quad = 0; quad < LAB_QUADS; quad++)
			lab.tile.quads[quad].mask = lab_random() >> (32 - 4 * key.samples);
		check_blend(_metadata, format, &key);
	}
}

TEST_HARNESS_MAIN
