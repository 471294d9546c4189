// SPDX-License-Identifier: MIT

/* Assembly, clipping, interpolation and passes that overflow the bins. */

#include <kselftest_harness.h>
#include <math.h>

#include "rig.h"

#define SIZE 128
#define PIXELS ((size_t)SIZE * SIZE)
#define COUNTER(name) self->rig->result.counters[VTILE_COUNTER_##name]

static const struct vtile_packet_blend additive = {
	.target = { { 1,
		      0,
		      { VTILE_BLEND_ADD, VTILE_FACTOR_ONE, VTILE_FACTOR_ONE },
		      { VTILE_BLEND_ADD, VTILE_FACTOR_ONE, VTILE_FACTOR_ONE } } },
};

FIXTURE(geometry)
{
	struct rig *rig;
};

FIXTURE_SETUP(geometry)
{
	self->rig = rig_create("threads=3");
}

FIXTURE_TEARDOWN(geometry)
{
	rig_destroy(self->rig);
}

/* Begins a pass on a new, cleared target of four floats, with a depth buffer that is dropped. */
static const float (*begin(struct rig *rig, uint32_t samples))[4]
{
	struct vtile_surface color = rig_surface(rig, VTILE_FORMAT_RGBA32_FLOAT, SIZE, SIZE,
						 samples);

	EMIT(rig, begin_pass, SIZE, SIZE, samples, .color = { { color, .load = VTILE_LOAD_CLEAR } },
	     .depth = { rig_surface(rig, VTILE_FORMAT_Z32_FLOAT, SIZE, SIZE, samples),
			.load = VTILE_LOAD_CLEAR, .store = VTILE_STORE_DISCARD, .clear.f = { 1 } });
	rig_shader(rig, ".vertex; mov position, in0; mov out0, in1; mov out2, in1; mov out5, in1");
	return rig_at(rig, color.address);
}

static enum vtile_fault end(struct rig *rig)
{
	EMIT(rig, end_pass, 0);
	return rig_run(rig);
}

static float random_float(uint64_t *seed, float low, float high)
{
	return low + (high - low) * (float)rig_random(seed, 1 << 24) / (1 << 24);
}

/* Triangles round the eye, far larger than the guard band and partly behind it, form a shell. */
TEST_F_TIMEOUT(geometry, a_clipped_closed_mesh_covers_each_sample_once, 300)
{
	static const uint8_t octahedron[] = { 0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4,
					      2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5 };
	struct rig *rig = self->rig;
	uint64_t seed = 1, clipped = 0;

	for (int round = 0; round < 40; round++) {
		uint32_t samples = round % 2 ? 4 : 1;
		const float(*pixels)[4] = begin(rig, samples);
		float zoom = round % 4 < 2 ? 1 : 500;
		float positions[6][4];
		size_t wrong = 0;

		for (int i = 0; i < 6; i++) {
			float p[3];

			for (int axis = 0; axis < 3; axis++)
				p[axis] = axis == i / 2 ? (i % 2 ? -9.0f : 9.0f) :
							  random_float(&seed, -1, 1) / zoom;
			positions[i][0] = p[0] * zoom;
			positions[i][1] = p[1] * zoom;
			positions[i][2] = p[2] * 0.9f - 0.2f;
			positions[i][3] = p[2];
		}
		rig_attribute(rig, 0, positions, 6);
		rig_shader(rig, ".fragment; mov out0, 1.0");
		rig_emit_blend(rig, &additive);
		EMIT(rig, draw, .index_size = 1, .count = sizeof(octahedron), .instances = 1,
		     .indices = rig_alloc(rig, octahedron, sizeof(octahedron)));
		ASSERT_EQ(0, end(rig));

		for (size_t i = 0; i < PIXELS * samples; i++)
			wrong += pixels[i][0] != 1;
		EXPECT_EQ(0, wrong);
		clipped += COUNTER(primitives_clipped);
	}
	EXPECT_GE(clipped, 4 * 40);
}

/* The weights of a triangle's vertices at the point that the eye sees at (@x, @y). */
static void find_weights(const float p[3][4], double x, double y, double weights[3])
{
	double sum = 0;

	for (int i = 0; i < 3; i++) {
		const float *a = p[(i + 1) % 3], *b = p[(i + 2) % 3];

		weights[i] = (a[0] - x * a[3]) * (b[1] - y * b[3]) -
			     (a[1] - y * a[3]) * (b[0] - x * b[3]);
		sum += weights[i];
	}
	for (int i = 0; i < 3; i++)
		weights[i] /= sum;
}

TEST_F(geometry, varyings_survive_perspective_and_clipping)
{
	/* The second has a vertex before the near plane, and the third one beyond the far plane. */
	static const float triangles[][3][4] = {
		{ { -1, -1, 0, 1 }, { 4, -3, 1, 4 }, { 0, 2, 1, 2 } },
		{ { -1, -1, -3, 1 }, { 0, 2, 1, 2 }, { 4, -3, 1, 4 } },
		{ { -1, -1, 0, 1 }, { 4, -3, 9, 4 }, { 0, 2, 1, 2 } },
	};
	static const float values[3][4] = { { 1 }, { 2 }, { 5 } };

	for (size_t t = 0; t < ARRAY_SIZE(triangles); t++) {
		const float(*p)[4] = triangles[t];
		const float(*pixels)[4] = begin(self->rig, 1);
		size_t drawn = 0, wrong = 0;

		rig_attribute(self->rig, 0, p, 3);
		rig_attribute(self->rig, 1, values, 3);
		rig_shader(self->rig, ".fragment; .linear in2; .flat in5; mov out0.x, in0.x\n"
				      "mov out0.y, in2.x; mov out0.z, in5.x; mov out0.w, frag_z");
		EMIT(self->rig, draw, .count = 3, .instances = 1);
		ASSERT_EQ(0, end(self->rig));

		for (size_t i = 0; i < PIXELS; i++) {
			double b[3], w = 0, z = 0, value = 0, linear = 0;
			size_t row = i / SIZE;

			if (!pixels[i][0])
				continue;
			find_weights(p, ((double)(i % SIZE) + 0.5) * 2 / SIZE - 1,
				     ((double)row + 0.5) * 2 / SIZE - 1, b);
			for (int v = 0; v < 3; v++) {
				w += b[v] * p[v][3];
				z += b[v] * p[v][2];
				value += b[v] * values[v][0];
				linear += b[v] * p[v][3] * values[v][0];
			}
			drawn++;
			wrong += fabs(pixels[i][0] - value) > 1e-3 ||
				 fabs(pixels[i][1] - linear / w) > 1e-3 || pixels[i][2] != 5 ||
				 fabs(pixels[i][3] - (z / w + 1) / 2) > 1e-3 || fabs(z / w) > 1.001;
		}
		EXPECT_GT(drawn, PIXELS / 8);
		EXPECT_EQ(0, wrong);
		EXPECT_EQ(t > 0, COUNTER(primitives_clipped));
	}
}

TEST_F(geometry, positions_that_are_not_finite_draw_nothing)
{
	static const float bad[] = { NAN, INFINITY, -INFINITY };
	const float(*pixels)[4] = begin(self->rig, 1);
	size_t drawn = 0;

	rig_shader(self->rig, ".fragment; mov out0, 1.0");
	for (int i = 0; i < 12; i++) {
		float positions[3][4] = { { -1, -1, 0, 1 }, { 1, -1, 0, 1 }, { 0, 1, 0, 1 } };

		positions[1][i % 4] = bad[i / 4];
		rig_attribute(self->rig, 0, positions, 3);
		EMIT(self->rig, draw, .count = 3, .instances = 1);
	}
	ASSERT_EQ(0, end(self->rig));
	for (size_t i = 0; i < PIXELS; i++)
		drawn += pixels[i][0] != 0;
	EXPECT_EQ(0, drawn);
}

#define VERTICES 5000
#define INDICES 4000
#define RESTART 0xffff

/* Rewrites @indices as a plain list, in the order that the OpenGL specification gives. */
static uint32_t expand(const uint16_t *indices, enum vtile_topology topology, bool first,
		       uint32_t *list)
{
	uint32_t count = 0;

	for (uint32_t i = 0, start = 0; i < INDICES; i++) {
		uint32_t n = i - start, odd = n % 2;

		if (indices[i] == RESTART)
			start = i + 1;
		if (indices[i] == RESTART || n < 2 ||
		    (topology == VTILE_TOPOLOGY_TRIANGLES && n % 3 != 2))
			continue;

		uint32_t orders[][2][3] = {
			{ { i - 2, i - 1, i }, { i - 2, i - 1, i } },
			{ { i - 2 + odd, i - 1 - odd, i }, { i - 2, i - 1 + odd, i - odd } },
			{ { start, i - 1, i }, { i - 1, i, start } },
		};
		for (int corner = 0; corner < 3; corner++)
			list[count++] = indices[orders[topology][first][corner]];
	}
	return count;
}

/* The sum of the provoking vertices' values over the front faces, shifted by instance. */
static const void *draw_sums(struct rig *rig, const float positions[][4], bool first,
			     struct vtile_packet_draw draw)
{
	const void *pixels = begin(rig, 1);

	rig_attribute(rig, 0, positions, VERTICES);
	rig_shader(rig, ".vertex; mov position, in0; u2f r0, instance_id\n"
			"fma position.x, r0, 0.125, in0.x; u2f out0.x, vertex_id");
	rig_shader(rig, ".fragment; .flat in0; mov out0.x, in0.x");
	rig_emit_blend(rig, &additive);
	EMIT(rig, raster, VTILE_RASTER_CULL_BACK | first * VTILE_RASTER_PROVOKING_FIRST);
	rig_emit_draw(rig, &draw);
	return end(rig) ? NULL : pixels;
}

TEST_F_TIMEOUT(geometry, strips_fans_and_restarts_equal_lists, 300)
{
	static float positions[VERTICES][4];
	static uint16_t indices[INDICES];
	static uint32_t list[3 * INDICES];
	struct rig *rig = self->rig;
	uint64_t seed = 2;

	for (int i = 0; i < VERTICES; i++) {
		positions[i][0] = random_float(&seed, -0.2f, 0.2f);
		positions[i][1] = random_float(&seed, -0.2f, 0.2f);
		positions[i][3] = 1;
	}
	for (int round = 0; round < 12; round++) {
		struct vtile_packet_draw draw = { round % 3,
						  2,
						  VTILE_DRAW_RESTART,
						  .count = INDICES,
						  .base_vertex = 9,
						  .instances = 3,
						  .restart_index = RESTART };
		bool first = round / 3 % 2;
		const void *got, *want;
		uint32_t count;

		for (int i = 0; i < INDICES; i++)
			indices[i] = rig_random(&seed, round < 6 ? 7 : 900) ?
					     rig_random(&seed, VERTICES - 9) :
					     RESTART;
		draw.indices = rig_alloc(rig, indices, sizeof(indices));
		got = draw_sums(rig, positions, first, draw);
		count = expand(indices, draw.topology, first, list);
		EXPECT_EQ(count, COUNTER(primitives));

		draw = (struct vtile_packet_draw){ VTILE_TOPOLOGY_TRIANGLES,
						   4,
						   .indices = rig_alloc(rig, list, sizeof(list)),
						   .count = count,
						   .base_vertex = 9,
						   .instances = 3 };
		want = draw_sums(rig, positions, first, draw);
		ASSERT_TRUE(got && want);
		EXPECT_GT(COUNTER(samples_passed), 1000);
		EXPECT_EQ(0, memcmp(got, want, PIXELS * 16));
	}
}

TEST_F(geometry, a_batch_shades_each_distinct_vertex_once)
{
	/* The ids collide in any table whose size is a power of two. */
	static uint32_t indices[3 * 600];

	for (size_t i = 0; i < ARRAY_SIZE(indices); i++)
		indices[i] = i % 100 << 20;
	begin(self->rig, 1);
	rig_shader(self->rig, ".fragment; mov out0, 1.0");
	EMIT(self->rig, draw, .index_size = 4, .count = ARRAY_SIZE(indices), .instances = 2,
	     .indices = rig_alloc(self->rig, indices, sizeof(indices)));
	ASSERT_EQ(0, end(self->rig));

	/* Batches of 512, 88 + 424 and 176 triangles: four spans that each use all 100. */
	EXPECT_EQ(1200, COUNTER(primitives));
	EXPECT_EQ(400, COUNTER(vertices));
	EXPECT_EQ(0, COUNTER(primitives_binned));
}

/* Each instance covers one pixel. Every second layer lies behind, which takes the old depth. */
TEST_F_TIMEOUT(geometry, more_geometry_than_the_bins_hold_is_drawn_in_parts, 300)
{
	static const float corners[3][4] = { { 0, 0 }, { 1.5f, 0 }, { 0, 1.5f } };
	const uint32_t layers = 32;
	const float(*pixels)[4] = begin(self->rig, 1);
	size_t wrong = 0;

	rig_attribute(self->rig, 0, corners, 3);
	rig_shader(self->rig, ".vertex; and r0, instance_id, 127; ushr r1, instance_id, 7\n"
			      "and r1, r1, 127; ushr r2, instance_id, 14; and r2, r2, 1\n"
			      "u2f r0..2, r0..2; fadd r0..1, r0..1, in0.xy\n"
			      "fma position.xy, r0..1, 0.015625, -1.0; fmul position.z, r2, 0.5\n"
			      "mov position.w, 1.0; mov out0.x, 1.0");
	/* Reading many varyings makes the vertices large. */
	rig_shader(self->rig, ".fragment; fma r0, in1.x, in2.x, in0.x; fma r0, in3.x, in4.x, r0\n"
			      "fma r0, in5.x, in6.x, r0; fma out0.x, in7.x, in8.x, r0");
	rig_emit_blend(self->rig, &additive);
	EMIT(self->rig, depth_stencil, VTILE_DEPTH_TEST | VTILE_DEPTH_WRITE, VTILE_COMPARE_LEQUAL);
	EMIT(self->rig, draw, .count = 3, .instances = layers * PIXELS);
	ASSERT_EQ(0, end(self->rig));

	for (size_t i = 0; i < PIXELS; i++)
		wrong += pixels[i][0] != (float)layers / 2;
	EXPECT_EQ(0, wrong);
	EXPECT_GT(COUNTER(pass_parts), 1);
}

TEST_HARNESS_MAIN
