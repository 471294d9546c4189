/* SPDX-License-Identifier: MIT */
#ifndef KERNEL_LAB_H
#define KERNEL_LAB_H

/*
 * Compiles and calls kernels without a renderer. Every run uses the baseline build and, if the
 * host can, the AVX2 one, and aborts unless they agree.
 */

#include <string.h>

#include "gpu/shader/cache.h"
#include "gpu/util.h"

#define LAB_VERTICES 2048
#define LAB_VARYINGS 4
#define LAB_QUADS 64
#define LAB_TILE_WORDS (LAB_QUADS * 4 * VTILE_MAX_SAMPLES * 4)

struct lab_shader {
	void *code;
	size_t size;
};

struct lab_vertices {
	_Alignas(32) uint32_t position[4][LAB_VERTICES];
	uint32_t varyings[LAB_VERTICES * LAB_VARYINGS * 4];
	uint32_t instructions[LAB_VERTICES];
};

struct lab_tile {
	_Alignas(64) uint32_t blocks[VTILE_MAX_COLOR_TARGETS][LAB_TILE_WORDS];
	struct vt_quad quads[LAB_QUADS];
	float depth[LAB_QUADS * 4];
	uint32_t instructions[LAB_QUADS];
};

extern struct lab {
	struct vt_shader_cache *caches[2];
	unsigned int builds;
	_Atomic uint32_t fault, progress;
	struct vt_kernel_env env;

	/* What kernels read. The ids start as 0, 1, 2... and buffers as unbound. */
	struct vt_buffer buffers[VTILE_MAX_BUFFERS];
	struct vt_attribute attributes[VTILE_MAX_ATTRIBUTES];
	_Alignas(32) uint32_t ids[LAB_VERTICES], instances[LAB_VERTICES];
	uint32_t base_instance;
	float blend_constant[4];
	struct {
		struct vt_triangle triangles[2];
		union vtile_color varyings[LAB_QUADS * 4 * LAB_VARYINGS];
	} arena;

	/* What they write. The tile is also read. */
	struct lab_vertices vertices;
	struct lab_tile tile;
} lab;

/* Also makes this thread flush denormals, as the renderer's do. */
void lab_open(void);
void lab_close(void);

/* The shader lasts until the next call. */
struct lab_shader lab_assemble(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* @shader has no code for the kinds that need none. */
union vt_kernel lab_kernel(unsigned int build, struct lab_shader shader,
			   const struct vt_kernel_key *key);
struct vt_vertex_call lab_vertex_call(unsigned int count);
void lab_run_vertices(struct lab_shader shader, const struct vt_kernel_key *key,
		      unsigned int count);
void lab_run_quads(struct lab_shader shader, const struct vt_kernel_key *key, unsigned int count);

void lab_bind_buffer(unsigned int slot, void *data, uint32_t words);
/* Makes quad n the nth of a tile that is one block high, on triangle 0. */
void lab_lay_out_quads(uint16_t mask);
/* Word @word of a sample in that tile; @pixel is 4 * quad + the pixel in the quad. */
uint32_t *lab_word(const struct vt_kernel_key *key, unsigned int target, unsigned int pixel,
		   unsigned int sample, unsigned int word);
/* Shader text that outputs colour number @pixel of buffer 0. */
#define LAB_LOAD_COLOR                                                                 \
	"f2i r0, frag_x; f2i r1, frag_y; and r2, r0, 1; and r3, r1, 1; shl r3, r3, 1;" \
	"or r2, r2, r3; and r3, r0, 2; shl r3, r3, 1; or r2, r2, r3; and r3, r1, 2;"   \
	"shl r3, r3, 2; or r2, r2, r3; ushr r0, r0, 2; shl r0, r0, 4; or r0, r0, r2;"  \
	"shl r0, r0, 2; iadd r1, r0, 1; iadd r2, r0, 2; iadd r3, r0, 3; load out0, b0, r0..3"

/* A seeded sequence, which lab_open() restarts. */
uint32_t lab_random(void);
float lab_uniform(float low, float high);

static inline float as_float(uint32_t bits)
{
	return ((union vtile_color){ .u = { bits } }).f[0];
}

static inline uint32_t as_bits(float value)
{
	return ((union vtile_color){ .f = { value } }).u[0];
}

#endif /* KERNEL_LAB_H */
