/* SPDX-License-Identifier: MIT */
#ifndef VT_SHADER_KERNEL_H
#define VT_SHADER_KERNEL_H

/* The interface between the renderer and the code that the compiler makes for it. */

#include <stdatomic.h>

#include <drm/vtile_faults.h>
#include <vtile/isa.h>

#include "gpu/geometry/triangle.h"
#include "gpu/raster/tile.h"
#include "gpu/texture/texture.h"

/* A kernel works in steps of eight invocations. */
#define VT_LANES 8

enum vt_kernel_kind {
	VT_KERNEL_VERTEX,
	/* The fragment shader up to its last discard or depth write; no colour is written. */
	VT_KERNEL_PROBE,
	/* The fragment shader, blending and the writes to the tile. */
	VT_KERNEL_COLOR,
	/* These two have no shader, and work on formats[0]. */
	VT_KERNEL_PACK,
	VT_KERNEL_RESOLVE,
};

/* What a kernel is specialised for, besides its shader. Whatever it does not use is zero. */
struct vt_kernel_key {
	uint8_t kind;
	uint8_t record; /* count instructions and write footprints */
	uint8_t samples;
	uint8_t probed; /* COLOR: discards were applied by a probe, so ignore them */
	uint16_t varyings; /* those that the fragment shader reads, a bit for each */
	uint8_t formats[VTILE_MAX_ATTRIBUTES]; /* of the attributes, or of the colour targets */
	uint16_t scaled; /* attributes with VTILE_ATTRIBUTE_SCALED */
	uint16_t instanced; /* attributes with a divisor */
	struct vtile_blend_target blend[VTILE_MAX_COLOR_TARGETS];
	struct vt_texture_key textures[VTILE_MAX_TEXTURES];
};

/* @data can always be read for 16 bytes if @words is 0: an unbound buffer points at zeros. */
struct vt_buffer {
	uint8_t *data;
	uint32_t address;
	uint32_t words;
};

struct vt_attribute {
	const uint8_t *data;
	uint32_t address;
	uint32_t stride;
	uint32_t elements; /* that lie wholly within the buffer; may be 0 */
	uint32_t divisor;
	uint32_t bytes; /* of an element */
};

/* What a draw has bound for one stage. Only slots that its shader uses are valid. */
struct vt_bindings {
	const struct vt_buffer *buffers;
	const struct vt_texture *const *textures;
};

/* A store's footprint has this plus the buffer as its slot, and word indices in first[]. */
#define VT_FOOTPRINT_STORE VTILE_MAX_TEXTURES

/* What a worker lends to every kernel. */
struct vt_kernel_env {
	const uint8_t *memory; /* GPU address 0 */
	uint8_t *arena; /* the pass's triangles and varyings */
	uint32_t *scratch; /* VTILE_MAX_SCRATCH * VT_LANES words, 32-byte aligned */

	/*
	 * Loops poll @fault, and the kernel returns early if it is set. An invocation that
	 * starts more than @loop_limit iterations stores VTILE_FAULT_LOOP_LIMIT in it.
	 */
	_Atomic uint32_t *fault;
	uint32_t loop_limit;

	/*
	 * With key.record, a kernel appends at @footprint, in the order of execution. When
	 * that equals @footprints_end it first calls footprints_full(), which moves both.
	 */
	struct vt_footprint *footprint;
	struct vt_footprint *footprints_end;
	void (*footprints_full)(struct vt_kernel_env *env);
};

/* Arrays are 32-byte aligned and padded to whole steps; padding lanes have no side effects. */
struct vt_vertex_call {
	struct vt_bindings bindings;
	const struct vt_attribute *attributes;
	const uint32_t *ids; /* vertex ids */
	const uint32_t *instances; /* each vertex's instance, from 0 */
	uint32_t count;
	uint32_t base_instance;

	float *position[4]; /* x, y, z and w of each vertex */
	float *varyings; /* for each vertex, four floats for each bit of key.varyings */
	uint32_t *instructions; /* with key.record: how many each vertex executed */
};

struct vt_quad {
	uint32_t triangle; /* arena offset */
	uint32_t offset; /* 4 * its block's index + its number in the block */
	uint16_t x, y; /* of its first pixel in the pass */
	uint16_t mask; /* bit 4 * sample + pixel */
	uint16_t padding; /* 1 for a copy, with an empty mask, that only fills a step */
};

/*
 * A step is two quads, from any triangles of one draw. All four lanes of a quad run.
 * @count is even, with padding, whose footprints and instruction count are ignored.
 * The two may share a position, but then not a pixel that the kernel reads: it must
 * write the first quad's samples, then the second's, and leave the others as they are.
 */
struct vt_fragment_call {
	struct vt_bindings bindings;
	struct vt_quad *quads; /* a kernel that discards clears bits of their masks */
	uint32_t count;
	uint32_t *blocks[VTILE_MAX_COLOR_TARGETS]; /* as in struct vt_tile */
	float blend_constant[4];

	float *depth; /* PROBE, if the shader writes depth: four for each quad, as written */
	uint32_t *instructions; /* with key.record: for each quad, those that any lane executed */
};

union vt_kernel {
	void *code;
	void (*vertex)(struct vt_kernel_env *env, const struct vt_vertex_call *call);
	void (*fragment)(struct vt_kernel_env *env, const struct vt_fragment_call *call);
	/* Converts a colour to the format's words. */
	void (*pack)(const union vtile_color *color, uint32_t words[4]);
	/* Turns @count 4x blocks into as many 1x blocks. Equal samples keep their bits. */
	void (*resolve)(const uint32_t *src, uint32_t *dst, uint32_t count);
};

#endif /* VT_SHADER_KERNEL_H */
