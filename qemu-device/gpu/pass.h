/* SPDX-License-Identifier: MIT */
#ifndef VT_PASS_H
#define VT_PASS_H

/* A decoded and checked render pass: what the renderer draws and the model accounts for. */

#include "gpu/shader/kernel.h"

/* A draw's fixed-function state and kernels; consecutive draws share one where they can. */
struct vt_pipeline {
	const struct vtile_shader_info *shaders[VTILE_STAGE_COUNT];
	union vt_kernel vertex;
	union vt_kernel probe; /* NULL unless the shader decides what the tests write */
	union vt_kernel color; /* NULL if no colour is written */

	struct vtile_packet_viewport viewport;
	struct vt_box scissor; /* within the viewport and the pass */
	struct vtile_packet_raster raster;
	struct vtile_packet_depth_stencil depth_stencil; /* flags cleared for missing targets */
	float blend_constant[4];

	uint32_t vertex_size; /* bytes of varyings */
	uint16_t linear_varyings; /* counted among those that are stored */
	uint8_t targets_written; /* a bit for each colour target */
	uint8_t targets_read; /* for blending, a write mask or read_target */
	bool writes_stencil;
	bool sees_coverage; /* centroids make the shader's results depend on a pixel's samples */
	bool opaque; /* replaces every channel of every colour target in the samples that pass */
};

struct vt_draw {
	struct vtile_packet_draw packet;
	const struct vt_pipeline *pipeline;
	const struct vt_attribute *attributes;
	struct vt_bindings bindings[VTILE_STAGE_COUNT];
};

struct vt_pass {
	uint32_t width, height, samples;
	struct vtile_attachment attachments[VT_ATTACHMENTS]; /* an absent one has format NONE */
	uint32_t clear_words[VT_ATTACHMENTS][4]; /* the clear values, in the targets' formats */
	union vt_kernel resolve[VTILE_MAX_COLOR_TARGETS];

	uint32_t cache_tile_width, cache_tile_height;
	uint32_t tile_width, tile_height; /* of a raster tile */

	const struct vt_draw *draws;
	uint32_t draw_count;
	uint8_t *memory; /* GPU address 0 */
	uint8_t *arena; /* triangles and varyings; offsets in it depend on host timing */
};

#endif /* VT_PASS_H */
