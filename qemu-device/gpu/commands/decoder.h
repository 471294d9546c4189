/* SPDX-License-Identifier: MIT */
#ifndef VT_COMMANDS_DECODER_H
#define VT_COMMANDS_DECODER_H

/* Reads a job's packets, checks them and carries them out. */

#include "gpu/engine.h"
#include "gpu/renderer.h"
#include "gpu/runtime/arena.h"
#include "gpu/shader/cache.h"

/* The parts of the engine that a job uses. */
struct vt_units {
	const struct vt_settings *settings;
	struct vt_control *control;
	struct vt_workers *workers;
	struct vt_shader_cache *shaders;
	struct vt_renderer *renderer;
	struct vt_arena draws; /* one array */
	struct vt_arena state; /* what they point at */
};

#define VT_MAX_DRAWS (VTILE_MAX_COMMANDS_SIZE / (4 + sizeof(struct vtile_packet_draw)))
#define VT_MAX_STATE_SIZE ((size_t)256 << 20)

/* What has changed since the last draw. */
#define VT_DIRTY_KERNELS (1 << 0)
#define VT_DIRTY_FIXED (1 << 1)
#define VT_DIRTY_ATTRIBUTES (1 << 2)
#define VT_DIRTY_BUFFERS(stage) (1 << (3 + (stage)))
#define VT_DIRTY_TEXTURES(stage) (1 << (5 + (stage)))
#define VT_DIRTY_ALL ((1 << 7) - 1)

struct vt_stage_state {
	const struct vt_shader *shader;
	struct vt_buffer buffers[VTILE_MAX_BUFFERS];
	uint32_t read_only; /* a bit for each bound buffer that is not writable */
	const struct vt_texture *textures[VTILE_MAX_TEXTURES];
};

struct vt_decoder {
	struct vt_units *units;
	struct vt_memory *memory;
	struct vt_model *model; /* NULL if it is off */
	const struct vt_job *job;
	struct vt_job_result *result;
	uint32_t packet_address;

	enum {
		VT_BEFORE_PASS,
		VT_IN_PASS,
		VT_AFTER_PASS
	} phase;
	struct vt_pass pass;

	uint32_t dirty;
	struct vt_stage_state stages[VTILE_STAGE_COUNT];
	struct vtile_packet_attribute attributes[VTILE_MAX_ATTRIBUTES];
	struct vtile_packet_viewport viewport;
	struct vtile_packet_scissor scissor;
	struct vtile_packet_raster raster;
	struct vtile_packet_depth_stencil depth_stencil;
	struct vtile_packet_blend blend;

	/* As the last draw had them. */
	struct vt_pipeline pipeline;
	struct vt_draw draw;
};

void vt_decode_job(struct vt_units *units, struct vt_memory *memory, struct vt_model *model,
		   const struct vt_job *job, struct vt_job_result *result);

/* The rest return false, or NULL, once they have failed the job. */

#define VT_PACKET_HANDLER(NAME, name) \
	bool vt_packet_##name(struct vt_decoder *decoder, const struct vtile_packet_##name *packet);
VTILE_PACKETS(VT_PACKET_HANDLER)

bool vt_decoder_fail(struct vt_decoder *decoder, enum vtile_fault fault, const char *cause);

static inline bool vt_bad_packet(struct vt_decoder *decoder, const char *cause)
{
	return vt_decoder_fail(decoder, VTILE_FAULT_PACKET, cause);
}

/* Makes a range, which may be empty, safe to touch until the job ends. */
bool vt_decoder_acquire(struct vt_decoder *decoder, uint32_t address, uint64_t size, bool write);

/* Checks and acquires a surface of the given size, which is not empty. */
bool vt_decoder_acquire_surface(struct vt_decoder *decoder, const struct vtile_surface *surface,
				uint64_t width, uint64_t height, uint32_t samples, bool write);

/* A copy that lasts until the job ends. */
void *vt_decoder_keep(struct vt_decoder *decoder, const void *data, size_t size);

bool vt_decoder_kernel(struct vt_decoder *decoder, const struct vt_shader *shader,
		       const struct vt_kernel_key *key, union vt_kernel *kernel);

void vt_reset_state(struct vt_decoder *decoder);

/* Brings decoder->pipeline up to date. */
bool vt_update_pipeline(struct vt_decoder *decoder);

#endif /* VT_COMMANDS_DECODER_H */
