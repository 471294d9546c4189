// SPDX-License-Identifier: MIT
/* Times a fragment kernel that samples one texture and writes RGBA8, on one core. */

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <vtile/asm.h>

#include "gpu/shader/cache.h"
#include "gpu/util.h"

#define TILE 64
#define QUADS (TILE * TILE / 4)
#define SIZE 256
#define LEVELS 9
#define RUNS 300

struct scenario {
	const char *name;
	enum vtile_format format;
	enum vtile_filter filter;
	enum vtile_mip_filter mip_filter;
	float scale; /* texels to a pixel */
};

static const struct scenario scenarios[] = {
	{ "no texture", VTILE_FORMAT_NONE, VTILE_FILTER_NEAREST, VTILE_MIP_NONE, 1 },
	{ "nearest", VTILE_FORMAT_RGBA8_UNORM, VTILE_FILTER_NEAREST, VTILE_MIP_NONE, 1 },
	{ "bilinear", VTILE_FORMAT_RGBA8_UNORM, VTILE_FILTER_LINEAR, VTILE_MIP_NONE, 1 },
	{ "bilinear, nearest level", VTILE_FORMAT_RGBA8_UNORM, VTILE_FILTER_LINEAR,
	  VTILE_MIP_NEAREST, 2 },
	{ "trilinear, magnified", VTILE_FORMAT_RGBA8_UNORM, VTILE_FILTER_LINEAR, VTILE_MIP_LINEAR,
	  0.7f },
	{ "trilinear", VTILE_FORMAT_RGBA8_UNORM, VTILE_FILTER_LINEAR, VTILE_MIP_LINEAR, 2.5f },
	{ "bilinear sRGB", VTILE_FORMAT_RGBA8_SRGB, VTILE_FILTER_LINEAR, VTILE_MIP_NONE, 1 },
	{ "bilinear RGBA16F", VTILE_FORMAT_RGBA16_FLOAT, VTILE_FILTER_LINEAR, VTILE_MIP_NONE, 1 },
};

struct arena {
	struct vt_triangle triangle;
	float varyings[3][4];
};

static _Alignas(64) uint8_t memory[2 * SIZE * SIZE * 8];
static _Alignas(64) uint32_t tile[TILE * TILE];
static _Alignas(64) struct vt_footprint footprints[QUADS];
static struct vt_quad quads[QUADS];
static _Atomic uint32_t fault, progress;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* The core's clock is not the time stamp counter's, but a multiplication takes three cycles. */
static double cycles_per_ns(void)
{
	const int count = 10000;
	double best = INFINITY;

	for (int run = 0; run < RUNS; run++) {
		double start = now();
		uint32_t value = 3;

		for (int n = 0; n < count; n++)
			__asm__ volatile("imul %0, %0" : "+r"(value));
		best = fmin(best, now() - start);
	}
	return 3 * count / best;
}

static void make_texture(struct vt_texture *texture, const struct scenario *scenario,
			 enum vtile_layout layout)
{
	uint32_t bytes = vtile_format_info(scenario->format)->bytes, offset = 0;
	struct vtile_packet_texture packet = {
		.layout = layout,
		.format = scenario->format,
		.levels = LEVELS,
		.width = SIZE,
		.height = SIZE,
		.depth = 1,
		.sampler = { scenario->filter, scenario->filter, scenario->mip_filter,
			     .max_lod = LEVELS },
	};
	const char *error;

	for (int n = 0; n < LEVELS; n++) {
		uint32_t stride = vtile_min_stride(layout, bytes, SIZE >> n);

		packet.level[n] = (struct vtile_texture_level){ .offset = offset,
								.stride = stride };
		offset += vtile_surface_size(layout, stride, bytes, SIZE >> n, SIZE >> n);
	}
	error = vt_texture_init(texture, &packet);
	if (error)
		errx(1, "%s", error);
}

/* One triangle covers the tile, with the texture turned a little. */
static struct arena make_arena(float scale)
{
	const float along = cosf(0.3f) * scale / SIZE, across = sinf(0.3f) * scale / SIZE;
	const uint32_t first = offsetof(struct arena, varyings);

	return (struct arena){
		.triangle = { .dl1_dx = 1,
			      .dl2_dy = 1,
			      .q = { 1, 1, 1 },
			      .vertex = { first, first + 16, first + 32 } },
		.varyings = { { 0.25f, 0.1f },
			      { 0.25f + along, 0.1f + across },
			      { 0.25f - across, 0.1f + along } },
	};
}

static union vt_kernel compile(struct vt_shader_cache *cache, const struct vt_texture *texture,
			       bool record)
{
	const char *text =
		texture->key.format ?
			".fragment; mov r0..1, in0.xy; sample r4, t0, r0; mov out0, r4..7" :
			".fragment; mov out0.xy, in0.xy; mov out0.zw, in0.xy";
	struct vt_kernel_key key = {
		.kind = VT_KERNEL_COLOR,
		.record = record,
		.samples = 1,
		.varyings = 1,
		.formats = { VTILE_FORMAT_RGBA8_UNORM },
		.textures = { texture->key },
	};
	const char *cause = "the compiler failed";
	const struct vt_shader *shader;
	struct vtile_asm_error error;
	union vt_kernel kernel;
	size_t size;
	void *code = vtile_assemble(text, strlen(text), &size, &error);

	if (!code)
		errx(1, "%s", error.message);
	if (vt_shader_cache_load(cache, code, size, &shader, &cause) ||
	    vt_shader_cache_kernel(cache, shader, &key, &kernel))
		errx(1, "%s", cause);
	free(code);
	return kernel;
}

static double ns_per_pixel(struct vt_shader_cache *cache, const struct scenario *scenario,
			   enum vtile_layout layout, bool record)
{
	_Alignas(64) struct arena arena = make_arena(scenario->scale);
	struct vt_texture texture;
	const struct vt_texture *textures[] = { &texture };
	uint32_t instructions[QUADS];
	struct vt_kernel_env env = { .memory = memory,
				     .arena = (uint8_t *)&arena,
				     .fault = &fault };
	struct vt_fragment_call call = {
		.bindings.textures = textures,
		.quads = quads,
		.count = QUADS,
		.blocks = { tile },
		.instructions = instructions,
	};
	union vt_kernel kernel;
	double best = INFINITY;

	make_texture(&texture, scenario, layout);
	kernel = compile(cache, &texture, record);
	for (int run = 0; run < RUNS; run++) {
		double start = now();

		env.footprint = footprints;
		env.footprints_end = footprints + ARRAY_SIZE(footprints);
		kernel.fragment(&env, &call);
		best = fmin(best, now() - start);
	}
	return best / (TILE * TILE);
}

int main(void)
{
	struct vt_shader_cache *cache = vt_shader_cache_create(
		SHADER_COMPILER, __builtin_cpu_supports("avx2"), &fault, &progress);

	for (size_t n = 0; n < sizeof(memory); n++)
		memory[n] = random() & 0x3f;
	for (unsigned int n = 0; n < QUADS; n++)
		quads[n] = (struct vt_quad){
			.offset = n,
			.x = n / 4 % (TILE / 4) * 4 + n % 2 * 2,
			.y = n / TILE * 4 + (n & 2),
			.mask = 15,
		};

	printf("%-24s %8s %8s %18s %18s\n", "Cycles per pixel", "linear", "tiled",
	       "linear, recorded", "tiled, recorded");
	for (size_t n = 0; n < ARRAY_SIZE(scenarios); n++) {
		printf("%-24s", scenarios[n].name);
		for (int column = 0; column < 4; column++)
			printf(" %*.1f", column < 2 ? 8 : 18,
			       ns_per_pixel(cache, &scenarios[n], column % 2, column / 2) *
				       cycles_per_ns());
		putchar('\n');
	}
	vt_shader_cache_destroy(cache);
	return 0;
}
