// SPDX-License-Identifier: MIT

#include <err.h>
#include <pmmintrin.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <vtile/asm.h>

#include "kernel_lab.h"

struct lab lab;

static struct lab_shader assembled;
static unsigned short seed[3];

void lab_open(void)
{
	static _Alignas(32) uint32_t scratch[VTILE_MAX_SCRATCH * VT_LANES];
	static uint32_t zeros[4];

	lab.builds = __builtin_cpu_supports("x86-64-v3") ? 2 : 1;
	for (unsigned int build = 0; build < lab.builds; build++)
		lab.caches[build] = vt_shader_cache_create(SHADER_COMPILER, build, &lab.fault,
							   &lab.progress);
	lab.env = (struct vt_kernel_env){
		.arena = (uint8_t *)&lab.arena,
		.scratch = memset(scratch, 0xee, sizeof(scratch)),
		.fault = &lab.fault,
		.loop_limit = 100000,
	};
	for (unsigned int slot = 0; slot < VTILE_MAX_BUFFERS; slot++)
		lab_bind_buffer(slot, zeros, 0);
	for (unsigned int i = 0; i < LAB_VERTICES; i++)
		lab.ids[i] = i;
	memset(seed, 1, sizeof(seed));
	_MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
	_MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
}

void lab_close(void)
{
	for (unsigned int build = 0; build < lab.builds; build++)
		vt_shader_cache_destroy(lab.caches[build]);
	free(assembled.code);
}

struct lab_shader lab_assemble(const char *format, ...)
{
	struct vtile_asm_error error;
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		abort();
	va_end(arguments);
	free(assembled.code);
	assembled.code = vtile_assemble(text, strlen(text), &assembled.size, &error);
	if (!assembled.code)
		errx(EXIT_FAILURE, "line %u: %s, in\n%s", error.line, error.message, text);
	free(text);
	return assembled;
}

union vt_kernel lab_kernel(unsigned int build, struct lab_shader shader,
			   const struct vt_kernel_key *key)
{
	const struct vt_shader *loaded = NULL;
	union vt_kernel kernel;
	const char *cause;

	if (shader.code &&
	    vt_shader_cache_load(lab.caches[build], shader.code, shader.size, &loaded, &cause))
		errx(EXIT_FAILURE, "%s", cause);
	if (vt_shader_cache_kernel(lab.caches[build], loaded, key, &kernel))
		errx(EXIT_FAILURE, "build %u of a kernel did not compile", build);
	return kernel;
}

static void expect_same(const void *baseline, const void *avx2, size_t size)
{
	const uint32_t *a = baseline, *b = avx2;

	for (size_t i = 0; i < size / sizeof(*a); i++) {
		if (a[i] != b[i])
			errx(EXIT_FAILURE, "word %zu is %#x, but %#x with AVX2", i, a[i], b[i]);
	}
}

struct vt_vertex_call lab_vertex_call(unsigned int count)
{
	struct vt_vertex_call call = {
		.bindings.buffers = lab.buffers,
		.attributes = lab.attributes,
		.ids = lab.ids,
		.instances = lab.instances,
		.count = count,
		.base_instance = lab.base_instance,
		.varyings = (float *)lab.vertices.varyings,
		.instructions = lab.vertices.instructions,
	};

	for (unsigned int i = 0; i < 4; i++)
		call.position[i] = (float *)lab.vertices.position[i];
	return call;
}

void lab_run_vertices(struct lab_shader shader, const struct vt_kernel_key *key, unsigned int count)
{
	struct vt_vertex_call call = lab_vertex_call(count);
	static struct lab_vertices baseline;

	for (unsigned int build = 0; build < lab.builds; build++) {
		memset(&lab.vertices, 0xee, sizeof(lab.vertices));
		lab_kernel(build, shader, key).vertex(&lab.env, &call);
		if (!build)
			baseline = lab.vertices;
	}
	expect_same(&baseline, &lab.vertices, sizeof(baseline));
}

void lab_run_quads(struct lab_shader shader, const struct vt_kernel_key *key, unsigned int count)
{
	static struct lab_tile before, baseline;
	struct vt_fragment_call call = {
		.bindings.buffers = lab.buffers,
		.quads = lab.tile.quads,
		.count = count,
		.depth = lab.tile.depth,
		.instructions = lab.tile.instructions,
	};

	for (unsigned int target = 0; target < VTILE_MAX_COLOR_TARGETS; target++)
		call.blocks[target] = lab.tile.blocks[target];
	memcpy(call.blend_constant, lab.blend_constant, sizeof(call.blend_constant));

	before = lab.tile;
	for (unsigned int build = 0; build < lab.builds; build++) {
		lab.tile = before;
		lab_kernel(build, shader, key).fragment(&lab.env, &call);
		if (!build)
			baseline = lab.tile;
	}
	expect_same(&baseline, &lab.tile, sizeof(baseline));
}

void lab_bind_buffer(unsigned int slot, void *data, uint32_t words)
{
	lab.buffers[slot] = (struct vt_buffer){ .data = data, .words = words };
}

void lab_lay_out_quads(uint16_t mask)
{
	for (unsigned int i = 0; i < LAB_QUADS; i++) {
		lab.tile.quads[i] = (struct vt_quad){
			.offset = i, .x = i / 4 * 4 + i % 2 * 2, .y = i & 2, .mask = mask
		};
	}
}

uint32_t *lab_word(const struct vt_kernel_key *key, unsigned int target, unsigned int pixel,
		   unsigned int sample, unsigned int word)
{
	unsigned int block = pixel / VT_BLOCK_PIXELS, words = vt_format_words(key->formats[target]);
	unsigned int plane = (block * key->samples + sample) * words + word;

	return &lab.tile.blocks[target][plane * VT_BLOCK_PIXELS + pixel % VT_BLOCK_PIXELS];
}

uint32_t lab_random(void)
{
	return jrand48(seed);
}

float lab_uniform(float low, float high)
{
	return (float)(low + erand48(seed) * ((double)high - low));
}
