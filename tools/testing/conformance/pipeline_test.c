// SPDX-License-Identifier: MIT
/* Small passes for the state that the scenes leave out, each compared with llvmpipe's. */

#include <kselftest_harness.h>

#include "pair.h"

#define CASE(name) TEST_F_TIMEOUT(pair, name, 300)
#define VERTICES 48

/* Vertices lie on the sub-pixel grid, so coverage must be the same to the last sample. */
static const struct pair_limits rounding = { .steps = 1 };

/* llvmpipe blends 8-bit targets in 8-bit arithmetic, rounding the source and each product. */
static const struct pair_limits blending = { .steps = 3 };

/* A vertex that clipping makes is off the grid, and so may move an edge by a sample. */
static const struct pair_limits clipping = { .steps = 1, .outliers = 8 };

/* Filters have 8-bit weights, and noise makes the least change of texel or level an outlier. */
static const struct pair_limits filtering = { .steps = 3, .outliers = 16 };

static const struct pair_format rgba8 = { VTILE_FORMAT_RGBA8_UNORM, GL_RGBA8, GL_RGBA,
					  GL_UNSIGNED_BYTE };

#define PASS_COLOR ".vertex; mov position, in0; mov out0, in1"
#define GLSL_PASS_COLOR(qualifier) \
	qualifier " out vec4 v; void main() { gl_Position = position; v = color; }"

/* Shaders whose varying is interpolated as @directive and @qualifier say. */
#define SHADERS(directive, code, qualifier, type, expression)                        \
	{ PASS_COLOR, ".fragment; " directive "; " code, GLSL_PASS_COLOR(qualifier), \
	  qualifier " in vec4 v; out " type " result; void main() { result = " expression "; }" }

static const struct pair_shaders smooth = SHADERS("", "mov out0, in0", "", "vec4", "v");
static const struct pair_shaders flat = SHADERS(".flat in0", "mov out0, in0", "flat", "vec4", "v");
static const struct pair_shaders linear = SHADERS(".linear in0", "mov out0, in0", "noperspective",
						  "vec4", "v");

FIXTURE(pair)
{
	struct pair pair;
};

FIXTURE_SETUP(pair)
{
	pair_open(&self->pair);
}

FIXTURE_TEARDOWN(pair)
{
	pair_close(&self->pair);
}

enum scatter {
	IN_VIEW,
	LEVEL,
	THROUGH_PLANES,
	BEHIND_EYE,
	VAST
};

static float on_grid(GRand *random, int steps)
{
	return (float)g_rand_int_range(random, -steps, steps + 1) / (float)steps;
}

/* The same triangles for the same @seed. Each w is a power of two, so that division is exact. */
static void scatter(struct pair *pair, enum scatter kind, uint32_t seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct pair_vertex vertices[VERTICES];

	for (int i = 0; i < VERTICES; i++) {
		float w = (float)(1 << g_rand_int_range(random, 0, 3));
		float reach = kind == VAST ? (float)(1 << (i % 3 * (1 + i / 9))) : 1;
		float *position = vertices[i].position;

		position[0] = w * reach * on_grid(random, 4 * PAIR_SIZE);
		position[1] = w * reach * on_grid(random, 4 * PAIR_SIZE);
		position[2] = w * on_grid(random, 64) * (kind == THROUGH_PLANES ? 2.5f : 0.875f);
		position[3] = kind == BEHIND_EYE && i % 4 == 0 ? -w : w;
		if (kind == LEVEL)
			position[2] = w * (float)(i / 3 % 3 - 1) / 2;
		for (int channel = 0; channel < 4; channel++)
			vertices[i].color[channel] = (float)g_rand_double(random);
	}
	pair_vertices(pair, vertices, VERTICES, 1);
}

static void draw_triangles(struct pair *pair, enum scatter kind, uint32_t seed)
{
	scatter(pair, kind, seed);
	pair_draw(pair, (struct vtile_packet_draw){ .count = VERTICES, .instances = 1 }, NULL);
}

static struct pair *begin(FIXTURE_DATA(pair) * self, const struct pair_shaders *shaders,
			  uint32_t samples)
{
	pair_begin(&self->pair, &rgba8, samples);
	pair_shaders(&self->pair, shaders);
	return &self->pair;
}

static void test_depth(struct pair *pair, enum vtile_compare compare, uint16_t flags)
{
	pair_depth_stencil(pair, (struct vtile_packet_depth_stencil){
					 .flags = VTILE_DEPTH_TEST | flags,
					 .depth_compare = compare,
				 });
}

CASE(varyings)
{
	const struct pair_shaders *shaders[] = { &smooth, &linear, &flat, &flat };

	for (uint32_t samples = 1; samples <= 4; samples *= 4) {
		for (size_t i = 0; i < ARRAY_SIZE(shaders); i++) {
			struct pair *pair = begin(self, shaders[i], samples);

			pair_raster(pair,
				    (struct vtile_packet_raster){
					    .flags = i == 3 ? VTILE_RASTER_PROVOKING_FIRST : 0 });
			draw_triangles(pair, IN_VIEW, 1);
			EXPECT_TRUE(pair_matches(pair, rounding, "varyings-%zu-%ux", i, samples));
		}
	}
}

/* Every edge of these squares and their diagonals runs through pixel centres. */
CASE(fill_rule)
{
	const float low = -0.5f + 1.0f / PAIR_SIZE, high = 0.5f + 1.0f / PAIR_SIZE;
	const struct pair_vertex square[] = {
		{ { low, low, 0, 1 }, { 1, 0, 0, 1 } },
		{ { high, low, 0, 1 }, { 0, 1, 0, 1 } },
		{ { high, high, 0, 1 }, { 0, 0, 1, 1 } },
		{ { low, high, 0, 1 }, { 1, 1, 0, 1 } },
	};
	static const uint8_t orders[][6] = { { 0, 1, 2, 0, 2, 3 }, { 3, 1, 0, 1, 3, 2 } };

	for (size_t i = 0; i < ARRAY_SIZE(orders); i++) {
		struct pair *pair = begin(self, &flat, 1);

		pair_vertices(pair, square, ARRAY_SIZE(square), 1);
		pair_draw(pair,
			  (struct vtile_packet_draw){ .index_size = 1, .count = 6, .instances = 1 },
			  orders[i]);
		EXPECT_TRUE(pair_matches(pair, (struct pair_limits){}, "fill-rule-%zu", i));
	}
}

CASE(culling)
{
	static const struct pair_shaders facing =
		SHADERS("", "select out0, front_facing, in0, 0.25", "", "vec4",
			"gl_FrontFacing ? v : vec4(0.25)");
	static const uint32_t flags[] = {
		0,
		VTILE_RASTER_FRONT_CW,
		VTILE_RASTER_CULL_FRONT,
		VTILE_RASTER_CULL_BACK,
		VTILE_RASTER_CULL_FRONT | VTILE_RASTER_FRONT_CW,
		VTILE_RASTER_CULL_BACK | VTILE_RASTER_FRONT_CW,
		VTILE_RASTER_CULL_FRONT | VTILE_RASTER_CULL_BACK,
	};

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		struct pair *pair = begin(self, &facing, 1);

		pair_raster(pair, (struct vtile_packet_raster){ .flags = flags[i] });
		draw_triangles(pair, IN_VIEW, 2);
		EXPECT_TRUE(pair_matches(pair, rounding, "culling-%#x", flags[i]));
	}
}

CASE(clipping)
{
	const struct pair_shaders *shaders[] = { &smooth, &flat };

	for (enum scatter kind = THROUGH_PLANES; kind <= VAST; kind++) {
		for (uint32_t seed = 0; seed < 8; seed++) {
			struct pair *pair = begin(self, shaders[seed % 2], 1);

			/* Culling shows whether the pieces keep their triangle's winding. */
			pair_raster(pair, (struct vtile_packet_raster){
						  .flags = seed & 2 ? VTILE_RASTER_CULL_BACK : 0 });
			draw_triangles(pair, kind, seed);
			EXPECT_TRUE(pair_matches(pair, clipping, "clipping-%d-%u", kind, seed));
		}
	}
}

CASE(viewport_scissor_and_sample_mask)
{
	struct pair *pair = begin(self, &smooth, 1);

	pair_viewport(pair, -16, 40, 64, 128, 0.625f, 0.125f);
	test_depth(pair, VTILE_COMPARE_LESS, VTILE_DEPTH_WRITE);
	draw_triangles(pair, IN_VIEW, 3);
	EXPECT_TRUE(pair_matches(pair, clipping, "viewport"));

	/* Not multisampled, because llvmpipe then draws samples outside the rectangle. */
	begin(self, &smooth, 1);
	pair_scissor(pair, (struct vtile_packet_scissor){ 13, 30, 101, 67 });
	draw_triangles(pair, IN_VIEW, 3);
	pair_scissor(pair, (struct vtile_packet_scissor){ 63, 1, 66, 127 });
	draw_triangles(pair, IN_VIEW, 4);
	EXPECT_TRUE(pair_matches(pair, rounding, "scissor"));

	for (uint32_t sample = 0; sample < 4; sample++) {
		begin(self, &flat, 4);
		pair_raster(pair, (struct vtile_packet_raster){ .samples_off = 1 << sample });
		draw_triangles(pair, IN_VIEW, 3);
		EXPECT_TRUE(pair_matches(pair, rounding, "sample-%u-off", sample));
	}
}

CASE(strips_and_fans_with_restart)
{
	static const int order[] = { 0,	 1,  2,	 3,  4,	 -1, 5,	 6,  -1, -1, 7,	 8, 9,
				     10, 11, 12, 13, -1, 14, 15, 16, 2,	 9,  17, -1 };

	for (uint32_t i = 0; i < VTILE_TOPOLOGY_COUNT * 4; i++) {
		struct pair *pair = begin(self, &flat, 1);
		struct vtile_packet_draw draw = {
			.topology = i / 4,
			.index_size = (1 << i % 4) / 2,
			.flags = i % 4 ? VTILE_DRAW_RESTART : 0,
			.count = ARRAY_SIZE(order),
			.base_vertex = i,
			.instances = 1,
		};
		uint8_t indices[sizeof(order)];

		draw.restart_index = (1ULL << 8 * draw.index_size) - 1;
		for (size_t j = 0; j < ARRAY_SIZE(order); j++)
			memcpy(indices + j * draw.index_size, &order[j], draw.index_size);

		/* A strip's winding and provoking vertex alternate, and start again at a restart. */
		pair_raster(pair, (struct vtile_packet_raster){
					  .flags = VTILE_RASTER_CULL_BACK |
						   (i % 2 ? VTILE_RASTER_PROVOKING_FIRST : 0) });
		scatter(pair, IN_VIEW, 5);
		pair_draw(pair, draw, indices);
		EXPECT_TRUE(pair_matches(pair, rounding, "topology-%u-index-%u", draw.topology,
					 draw.index_size));
	}
}

CASE(instancing)
{
	static const struct pair_shaders shifted = {
		".vertex; u2f r0, instance_id; fma r0, r0, 0.125, -0.75; fmul r1, in0.x, 0.25;"
		"fma position.x, r0, in0.w, r1; mov position.yzw, in0.yzw; mov out0.xyz, in2.xyz;"
		"u2f r0, vertex_id; fmul out0.w, r0, 0.0625",
		".fragment; mov out0, in0",
		"out vec4 v; void main() { gl_Position = position;"
		"gl_Position.x = (gl_InstanceID * 0.125 - 0.75) * position.w + position.x * 0.25;"
		"v = vec4(instance.rgb, gl_VertexID * 0.0625); }",
		"in vec4 v; out vec4 result; void main() { result = v; }",
	};
	struct pair_vertex vertices[16];

	for (int i = 0; i < 16; i++)
		vertices[i] = (struct pair_vertex){
			{ (float)(i % 3 - 1), (float)(i * i % 7 - 3) / 4, 0, 1 },
			{ (float)i / 15, (float)(i % 4) / 3, (float)(i % 2) },
		};

	for (uint32_t i = 0; i < 4; i++) {
		struct pair *pair = begin(self, &shifted, 1);

		pair_vertices(pair, vertices, ARRAY_SIZE(vertices), i % 2 ? 3 : 1);
		pair_draw(pair,
			  (struct vtile_packet_draw){ .count = 6,
						      .base_vertex = 3,
						      .instances = 13,
						      .base_instance = i & 2 },
			  NULL);
		EXPECT_TRUE(pair_matches(pair, rounding, "instancing-%u", i));
	}
}

/* A third of the level triangles lie exactly at the cleared depth. */
CASE(depth_functions)
{
	for (enum vtile_compare compare = 0; compare < VTILE_COMPARE_COUNT; compare++) {
		struct pair *pair = begin(self, &smooth, compare % 2 ? 4 : 1);

		test_depth(pair, compare, 0);
		draw_triangles(pair, LEVEL, 6);
		test_depth(pair, compare, VTILE_DEPTH_WRITE);
		draw_triangles(pair, LEVEL, 7);
		EXPECT_TRUE(pair_matches(pair, rounding, "depth-%d", compare));
	}
}

CASE(discard_and_shader_depth)
{
	static const struct pair_shaders shaders[] = {
		{ PASS_COLOR, ".fragment; flt r0, in0.x, 0.5; discard r0; mov out0, in0",
		  GLSL_PASS_COLOR(""),
		  "in vec4 v; out vec4 result; void main() { if (v.x < 0.5) discard; result = v; }" },
		SHADERS("", "mov depth, in0.y; mov out0, in0", "", "vec4", "v; gl_FragDepth = v.y"),
		SHADERS("",
			"fmul out0.x, frag_x, 0.0078125; fmul out0.y, frag_y, 0.0078125;"
			"mov out0.z, frag_z; mov out0.w, frag_w",
			"", "vec4", "vec4(gl_FragCoord.xy / 128.0, gl_FragCoord.zw)"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(shaders); i++) {
		struct pair *pair = begin(self, &shaders[i], 1);

		test_depth(pair, VTILE_COMPARE_LESS, VTILE_DEPTH_WRITE);
		draw_triangles(pair, IN_VIEW, 8);
		EXPECT_TRUE(
			pair_matches(pair, (struct pair_limits){ 1, 2 }, "shader-depth-%zu", i));
	}
}

CASE(polygon_offset)
{
	static const struct vtile_packet_raster offsets[] = {
		{},
		{ .offset_units = -4096 },
		{ .offset_units = 4096 },
		{ .offset_scale = -2 },
		{ .offset_scale = 1.5f, .offset_units = 2048 },
		{ .offset_scale = 2, .offset_clamp = 0.005f },
		{ .offset_scale = -2, .offset_clamp = -0.005f },
	};

	for (size_t i = 0; i < ARRAY_SIZE(offsets); i++) {
		struct pair *pair = begin(self, &smooth, 1);

		pair_raster(pair, offsets[i]);
		test_depth(pair, VTILE_COMPARE_ALWAYS, VTILE_DEPTH_WRITE);
		draw_triangles(pair, IN_VIEW, 9);
		EXPECT_TRUE(pair_matches(pair, rounding, "offset-%zu", i));
	}
}

/* Leaves stencil values at both ends of the range, and in the middle. */
static void draw_stencil_background(struct pair *pair)
{
	struct vtile_packet_depth_stencil state = { .flags = VTILE_STENCIL_TEST };

	for (int i = 0; i < 2; i++)
		state.stencil[i] = (struct vtile_stencil_face){ VTILE_COMPARE_ALWAYS,
								.pass = VTILE_STENCIL_REPLACE,
								.reference = i ? 0xff : 0,
								.write_mask = 0xff };
	pair_depth_stencil(pair, state);
	draw_triangles(pair, IN_VIEW, 10);
}

static struct pair *draw_with_stencil(FIXTURE_DATA(pair) * self, struct vtile_stencil_face face,
				      uint32_t samples)
{
	struct vtile_packet_depth_stencil state = {
		VTILE_STENCIL_TEST | VTILE_DEPTH_TEST | VTILE_DEPTH_WRITE,
		VTILE_COMPARE_LESS,
		{ face, face },
	};
	struct pair *pair = begin(self, &smooth, samples);

	draw_stencil_background(pair);
	state.stencil[1].write_mask &= 0x3c;
	pair_depth_stencil(pair, state);
	draw_triangles(pair, LEVEL, 11);
	return pair;
}

CASE(stencil_operations)
{
	for (int op = VTILE_STENCIL_ZERO; op < VTILE_STENCIL_OP_COUNT; op++) {
		for (int outcome = 0; outcome < 3; outcome++) {
			/* It passes at 0 and 0xff, or else fails there, so that each operation meets both. */
			struct vtile_stencil_face face = {
				.compare = outcome ? VTILE_COMPARE_NOTEQUAL : VTILE_COMPARE_EQUAL,
				.fail = outcome == 0 ? op : VTILE_STENCIL_KEEP,
				.depth_fail = outcome == 1 ? op : VTILE_STENCIL_KEEP,
				.pass = outcome == 2 ? op : VTILE_STENCIL_KEEP,
				.reference = 0x5a,
				.compare_mask = 0xc0,
				.write_mask = 0xff,
			};

			EXPECT_TRUE(pair_matches(draw_with_stencil(self, face, op % 3 ? 1 : 4),
						 rounding, "stencil-op-%u-%d", op, outcome));
		}
	}
}

CASE(stencil_functions)
{
	for (int compare = 0; compare < VTILE_COMPARE_COUNT; compare++) {
		struct vtile_stencil_face face = { compare, .reference = 0x7e,
						   .compare_mask = 0xfe };

		EXPECT_TRUE(pair_matches(draw_with_stencil(self, face, 1), rounding,
					 "stencil-function-%u", compare));
	}
}

static struct pair *draw_blended(FIXTURE_DATA(pair) * self, struct vtile_blend_target target)
{
	static const float constant[] = { 0.2f, 0.9f, 0.5f, 0.7f };
	static const struct pair_vertex cover[] = {
		{ { -1, -1, 0, 1 }, { 0.1f, 0.9f, 0.4f, 0.2f } },
		{ { 3, -1, 0, 1 }, { 1.9f, 0.1f, 0.4f, 0.5f } },
		{ { -1, 3, 0, 1 }, { 0.1f, -0.3f, 1.2f, 1.6f } },
	};
	struct pair *pair = begin(self, &smooth, 1);

	draw_triangles(pair, IN_VIEW, 12);
	pair_blend(pair, target, constant);
	pair_vertices(pair, cover, ARRAY_SIZE(cover), 1);
	pair_draw(pair, (struct vtile_packet_draw){ .count = 3, .instances = 1 }, NULL);
	return pair;
}

CASE(blend_factors)
{
	for (int factor = 0; factor < VTILE_FACTOR_COUNT; factor++) {
		const struct vtile_blend_equation sides[] = {
			{ VTILE_BLEND_ADD, factor, VTILE_FACTOR_CONSTANT_ALPHA },
			{ VTILE_BLEND_SUBTRACT, VTILE_FACTOR_ONE, factor },
		};

		for (int i = 0; i < 2; i++) {
			struct vtile_blend_target target = { 1, 0, sides[i], sides[!i] };

			EXPECT_TRUE(pair_matches(draw_blended(self, target), blending,
						 "factor-%u-%d", factor, i));
		}
	}
}

CASE(blend_operations_and_masks)
{
	for (int op = 0; op < VTILE_BLEND_OP_COUNT; op++) {
		struct vtile_blend_target target = {
			.enable = 1,
			.color = { op, VTILE_FACTOR_SRC_ALPHA, VTILE_FACTOR_ONE },
			.alpha = { (op + 1) % VTILE_BLEND_OP_COUNT, VTILE_FACTOR_ONE,
				   VTILE_FACTOR_ONE },
		};

		EXPECT_TRUE(pair_matches(draw_blended(self, target), blending, "blend-op-%u", op));
	}
	for (int channel = 0; channel < 4; channel++) {
		struct vtile_blend_target target = { .channels_off = 1 << channel };

		EXPECT_TRUE(pair_matches(draw_blended(self, target), rounding, "mask-%d", channel));
	}
}

/*
 * The texture repeats 2^1.5 times across. llvmpipe's logarithm is exact only for powers of two, and
 * with a width of 128 texels the square of the scale is one.
 */
static struct pair *draw_textured(FIXTURE_DATA(pair) * self, struct vtile_sampler sampler,
				  uint32_t width, uint32_t height)
{
	static const struct pair_shaders textured = {
		PASS_COLOR,
		".fragment; mov r0..3, in0; sample r0..3, t0, r0..3; mov out0, r0..3",
		GLSL_PASS_COLOR(""),
		"uniform sampler2D image; in vec4 v; out vec4 result;"
		"void main() { result = texture(image, v.xy); }",
	};
	static const struct pair_vertex quad[] = {
		{ { -1, -1, 0, 1 }, { -1.3137f, -1.2719f } },
		{ { 1, -1, 0, 1 }, { 1.514727f, -1.2719f } },
		{ { -1, 1, 0, 1 }, { -1.3137f, 2.3533f } },
		{ { 1, 1, 0, 1 }, { 1.514727f, 2.3533f } },
	};
	struct pair *pair = begin(self, &textured, 1);

	pair_texture(pair, width, height, sampler);
	pair_vertices(pair, quad, ARRAY_SIZE(quad), 1);
	pair_draw(pair,
		  (struct vtile_packet_draw){ VTILE_TOPOLOGY_TRIANGLE_STRIP, .count = 4,
					      .instances = 1 },
		  NULL);
	return pair;
}

CASE(wraps)
{
	for (int wrap = 0; wrap < VTILE_WRAP_COUNT; wrap++) {
		for (int filter = 0; filter < VTILE_FILTER_COUNT; filter++) {
			const struct vtile_sampler sampler = {
				filter,
				filter,
				.wrap = { wrap, (wrap + 1) % VTILE_WRAP_COUNT },
				.border.f = { 0.2f, 0.4f, 1, 0.6f },
			};

			EXPECT_TRUE(pair_matches(draw_textured(self, sampler, 8, 16), filtering,
						 "wrap-%u-%u", wrap, filter));
			EXPECT_TRUE(pair_matches(draw_textured(self, sampler, 13, 7), filtering,
						 "odd-wrap-%u-%u", wrap, filter));
		}
	}
}

CASE(filters)
{
	static const float lods[][3] = {
		{ 1, 0, 16 }, { 0, 3, 16 }, { 0, 0, 0.75f }, { -3, 0, 16 }
	};

	for (int mip = 0; mip < VTILE_MIP_COUNT; mip++) {
		for (int filter = 0; filter < VTILE_FILTER_COUNT; filter++) {
			const struct vtile_sampler sampler = { filter, !filter, mip,
							       .lod_bias = 0.2f, .max_lod = 16 };

			EXPECT_TRUE(pair_matches(draw_textured(self, sampler, 128, 64), filtering,
						 "filter-%u-%u", mip, filter));
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(lods); i++) {
		const struct vtile_sampler sampler = {
			VTILE_FILTER_LINEAR,	VTILE_FILTER_NEAREST,  VTILE_MIP_LINEAR,
			.lod_bias = lods[i][0], .min_lod = lods[i][1], .max_lod = lods[i][2],
		};

		EXPECT_TRUE(pair_matches(draw_textured(self, sampler, 128, 75), filtering,
					 "lod-%zu", i));
	}
}

#define FORMAT(name, internal, channels, type) \
	{ VTILE_FORMAT_##name, GL_##internal, GL_##channels, GL_##type }

static const struct pair_format formats[] = {
	FORMAT(R8_UNORM, R8, RED, UNSIGNED_BYTE),
	FORMAT(RG8_UNORM, RG8, RG, UNSIGNED_BYTE),
	FORMAT(B5G6R5_UNORM, RGB565, RGB, UNSIGNED_SHORT_5_6_5),
	FORMAT(R16_FLOAT, R16F, RED, HALF_FLOAT),
	FORMAT(BGRA8_UNORM, RGBA8, BGRA, UNSIGNED_BYTE),
	FORMAT(RGBA8_SRGB, SRGB8_ALPHA8, RGBA, UNSIGNED_BYTE),
	FORMAT(RGBA8_SNORM, RGBA8_SNORM, RGBA, BYTE),
	FORMAT(RGB10A2_UNORM, RGB10_A2, RGBA, UNSIGNED_INT_2_10_10_10_REV),
	FORMAT(RG11B10_FLOAT, R11F_G11F_B10F, RGB, UNSIGNED_INT_10F_11F_11F_REV),
	FORMAT(RG16_UNORM, RG16, RG, UNSIGNED_SHORT),
	FORMAT(R32_FLOAT, R32F, RED, FLOAT),
	FORMAT(RGBA16_FLOAT, RGBA16F, RGBA, HALF_FLOAT),
	FORMAT(RG32_FLOAT, RG32F, RG, FLOAT),
	FORMAT(RGBA32_FLOAT, RGBA32F, RGBA, FLOAT),
};

CASE(target_formats)
{
	static const struct pair_shaders bright = SHADERS(".flat in0", "fma out0, in0, 1.0, 0.125",
							  "flat", "vec4", "v + 0.125");
	const struct vtile_blend_equation add = { VTILE_BLEND_ADD, VTILE_FACTOR_CONSTANT_COLOR,
						  VTILE_FACTOR_CONSTANT_ALPHA };
	struct pair *pair = &self->pair;

	for (size_t i = 0; i < ARRAY_SIZE(formats) * 2; i++) {
		const struct pair_format *format = &formats[i / 2];

		pair_begin(pair, format, 1);
		pair_shaders(pair, &bright);
		if (i % 2)
			pair_blend(pair, (struct vtile_blend_target){ 1, 0, add, add },
				   (const float[]){ 0.75f, 0.5f, 0.625f, 0.25f });
		draw_triangles(pair, IN_VIEW, 14);
		EXPECT_TRUE(pair_matches(pair, i % 2 ? blending : rounding, "%s%s",
					 vtile_format_info(format->format)->name,
					 i % 2 ? "-blended" : ""));
	}
}

CASE(integer_targets)
{
	static const struct pair_shaders shaders[] = {
		SHADERS(".flat in0", "fmul r0..3, in0, 255; f2u out0, r0..3", "flat", "uvec4",
			"uvec4(v * 255.0)"),
		SHADERS(".flat in0", "fmul r0..3, in0, -128; f2i out0, r0..3", "flat", "ivec4",
			"ivec4(v * -128.0)"),
	};
	static const struct pair_format integers[] = {
		FORMAT(R8_UINT, R8UI, RED_INTEGER, UNSIGNED_BYTE),
		FORMAT(RG8_SINT, RG8I, RG_INTEGER, BYTE),
		FORMAT(RG16_UINT, RG16UI, RG_INTEGER, UNSIGNED_SHORT),
		FORMAT(RGBA16_SINT, RGBA16I, RGBA_INTEGER, SHORT),
		FORMAT(RGBA32_UINT, RGBA32UI, RGBA_INTEGER, UNSIGNED_INT),
		FORMAT(RGBA32_SINT, RGBA32I, RGBA_INTEGER, INT),
	};
	struct pair *pair = &self->pair;

	for (size_t i = 0; i < ARRAY_SIZE(integers); i++) {
		pair_begin(pair, &integers[i], 1);
		pair_shaders(pair, &shaders[i % 2]);
		draw_triangles(pair, IN_VIEW, 15);
		EXPECT_TRUE(pair_matches(pair, (struct pair_limits){}, "%s",
					 vtile_format_info(integers[i].format)->name));
	}
}

TEST_HARNESS_MAIN
