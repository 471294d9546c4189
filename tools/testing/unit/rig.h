/* SPDX-License-Identifier: MIT */
#ifndef RIG_H
#define RIG_H

/* An engine with an address space in which only what a test allocates can be touched. */

#include "gpu/engine.h"
#include "gpu/util.h"

#include <vtile/packets.h>

struct rig {
	struct vt_memory memory;
	struct vt_settings settings;
	struct vt_engine *engine;
	struct vt_context *context;
	uint32_t top; /* of the mapped addresses */
	struct vt_job job;
	struct vt_job_result result;
};

/* Addresses below this are not mapped. */
#define RIG_START 0x10000

/* @settings is "name=value,...". These functions abort on a test's own mistakes. */
struct rig *rig_create(const char *settings);
void rig_destroy(struct rig *rig);

/* Returns the GPU address of a copy of @data, or of zeros. */
uint32_t rig_alloc(struct rig *rig, const void *data, size_t size);

static inline void *rig_at(const struct rig *rig, uint32_t address)
{
	return rig->memory.base + address;
}

struct vtile_surface rig_surface(struct rig *rig, enum vtile_format format, uint32_t width,
				 uint32_t height, uint32_t samples);

void rig_emit(struct rig *rig, enum vtile_packet_type type, const void *packet, size_t size);

#define RIG_EMITTER(NAME, name)                                                      \
	static inline void rig_emit_##name(struct rig *rig,                          \
					   const struct vtile_packet_##name *packet) \
	{                                                                            \
		rig_emit(rig, VTILE_PACKET_##NAME, packet, sizeof(*packet));         \
	}
VTILE_PACKETS(RIG_EMITTER)

#define EMIT(rig, name, ...) rig_emit_##name(rig, &(struct vtile_packet_##name){ __VA_ARGS__ })

void rig_shader(struct rig *rig, const char *text);

/* Binds @count elements of four floats. */
void rig_attribute(struct rig *rig, uint8_t slot, const void *data, size_t count);

/* Runs the packets emitted since the last run. */
enum vtile_fault rig_run(struct rig *rig);

/* A seeded number below @limit. */
uint32_t rig_random(uint64_t *seed, uint32_t limit);

#endif /* RIG_H */
