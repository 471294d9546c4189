// SPDX-License-Identifier: MIT
#include "gpu/commands/decoder.h"

#include <string.h>

#include "gpu/util.h"

/* Enough for a frame of many thousands of draws. */
#define ARENA_KEPT ((size_t)8 << 20)

bool vt_decoder_fail(struct vt_decoder *decoder, enum vtile_fault fault, const char *cause)
{
	vt_control_fail(decoder->units->control, fault);
	decoder->result->cause = cause;
	return false;
}

bool vt_decoder_acquire(struct vt_decoder *decoder, uint32_t address, uint64_t size, bool write)
{
	uint32_t fault_address = address;
	enum vtile_fault fault = write ? VTILE_FAULT_PAGE_WRITE : VTILE_FAULT_PAGE_READ;

	if (!size)
		return true;
	if (size <= VT_WINDOW_SIZE - address)
		fault = decoder->memory->acquire(decoder->memory, address, size, write,
						 &fault_address);
	if (!fault)
		return true;
	decoder->packet_address = fault_address;
	return vt_decoder_fail(decoder, fault, NULL);
}

bool vt_decoder_acquire_surface(struct vt_decoder *decoder, const struct vtile_surface *surface,
				uint64_t width, uint64_t height, uint32_t samples, bool write)
{
	const struct vtile_format_info *format = vtile_format_info(surface->format);
	uint32_t pixel = format->bytes * samples;

	if (!format->bytes || format->flags & VTILE_FORMAT_VERTEX_ONLY)
		return vt_bad_packet(decoder, "a surface cannot have that format");
	if (surface->layout >= VTILE_LAYOUT_COUNT)
		return vt_bad_packet(decoder, "unknown surface layout");
	if (surface->address % format->bytes || surface->stride % format->bytes)
		return vt_bad_packet(decoder, "a surface is not aligned to its format's size");
	if (width > UINT32_MAX || height > UINT32_MAX ||
	    surface->stride < vtile_min_stride(surface->layout, pixel, width))
		return vt_bad_packet(decoder, "a surface's stride is less than its width");
	return vt_decoder_acquire(
		decoder, surface->address,
		vtile_surface_size(surface->layout, surface->stride, pixel, width, height), write);
}

void *vt_decoder_keep(struct vt_decoder *decoder, const void *data, size_t size)
{
	void *copy = vt_arena_alloc(&decoder->units->state, size);

	if (!copy) {
		vt_decoder_fail(decoder, VTILE_FAULT_MEMORY, "too many state changes in one job");
		return NULL;
	}
	return memcpy(copy, data, size);
}

bool vt_decoder_kernel(struct vt_decoder *decoder, const struct vt_shader *shader,
		       const struct vt_kernel_key *key, union vt_kernel *kernel)
{
	struct vt_units *units = decoder->units;
	enum vtile_fault fault;

	/* Compiling may take long, and a pause need not wait for it. */
	vt_control_leave(units->control);
	fault = vt_shader_cache_kernel(units->shaders, shader, key, kernel);
	vt_control_enter(units->control);
	if (fault == VTILE_FAULT_COMPILER)
		return vt_decoder_fail(decoder, fault, vt_shader_cache_cause(units->shaders));
	return !fault || vt_decoder_fail(decoder, fault, NULL);
}

/* The guest may change a packet at any time, so it is copied before it is checked. */
#define PACKET_RUNNER(NAME, name)                                            \
	static bool run_##name(struct vt_decoder *decoder, const void *body) \
	{                                                                    \
		struct vtile_packet_##name packet;                           \
                                                                             \
		memcpy(&packet, body, sizeof(packet));                       \
		atomic_signal_fence(memory_order_seq_cst);                   \
		return vt_packet_##name(decoder, &packet);                   \
	}
VTILE_PACKETS(PACKET_RUNNER)

#define PACKET_ROW(NAME, name) { sizeof(struct vtile_packet_##name), run_##name },
static const struct {
	uint32_t size;
	bool (*run)(struct vt_decoder *decoder, const void *body);
} packets[] = { VTILE_PACKETS(PACKET_ROW) };

static bool run_packets(struct vt_decoder *decoder)
{
	const struct vt_job *job = decoder->job;
	uint32_t offset = 0;

	if (job->commands % 4 || job->commands_size % 4 ||
	    job->commands_size > VTILE_MAX_COMMANDS_SIZE)
		return vt_decoder_fail(decoder, VTILE_FAULT_JOB,
				       "the commands are not whole words, or are too long");
	if (!vt_decoder_acquire(decoder, job->commands, job->commands_size, false))
		return false;

	while (offset < job->commands_size) {
		const uint8_t *packet = decoder->memory->base + job->commands + offset;
		uint32_t header = *(const volatile uint32_t *)packet;
		uint32_t type = header & 0xffff, size = header >> 16;

		decoder->packet_address = job->commands + offset;
		offset += sizeof(header) + size;
		if (type >= VTILE_PACKET_COUNT)
			return vt_bad_packet(decoder, "unknown packet type");
		if (size != packets[type].size)
			return vt_bad_packet(decoder, "wrong size for the packet's type");
		if (offset > job->commands_size)
			return vt_bad_packet(decoder, "the packet runs past the end of the job");
		if (!packets[type].run(decoder, packet + sizeof(header)) ||
		    !vt_control_checkpoint(decoder->units->control))
			return false;
	}
	return decoder->phase != VT_IN_PASS || vt_bad_packet(decoder, "the pass was not ended");
}

void vt_decode_job(struct vt_units *units, struct vt_memory *memory, struct vt_model *model,
		   const struct vt_job *job, struct vt_job_result *result)
{
	struct vt_decoder decoder = {
		.units = units,
		.memory = memory,
		.model = model,
		.job = job,
		.result = result,
		.packet_address = job->commands,
	};

	vt_reset_state(&decoder);
	if (!run_packets(&decoder))
		result->fault_address = decoder.packet_address;
	vt_arena_reset(&units->draws, ARENA_KEPT);
	vt_arena_reset(&units->state, ARENA_KEPT);
}
