// SPDX-License-Identifier: MIT

/* The packets that set state. */

#include <math.h>
#include <string.h>

#include "gpu/commands/decoder.h"
#include "gpu/util.h"

static const struct vt_texture unbound_texture;

static struct vt_buffer unbound_buffer(void)
{
	static uint32_t zeros[4];

	return (struct vt_buffer){ .data = (uint8_t *)zeros };
}

void vt_reset_state(struct vt_decoder *decoder)
{
	for (unsigned int stage = 0; stage < VTILE_STAGE_COUNT; stage++) {
		for (unsigned int slot = 0; slot < VTILE_MAX_BUFFERS; slot++)
			decoder->stages[stage].buffers[slot] = unbound_buffer();
		for (unsigned int slot = 0; slot < VTILE_MAX_TEXTURES; slot++)
			decoder->stages[stage].textures[slot] = &unbound_texture;
	}
}

bool vt_packet_shader(struct vt_decoder *decoder, const struct vtile_packet_shader *packet)
{
	const struct vt_shader *shader;
	const char *cause = NULL;
	enum vtile_fault fault;

	if (packet->stage >= VTILE_STAGE_COUNT || packet->address % 4 || !packet->size)
		return vt_bad_packet(decoder, "bad shader stage, address or size");
	if (!vt_decoder_acquire(decoder, packet->address, packet->size, false))
		return false;
	fault = vt_shader_cache_load(decoder->units->shaders,
				     decoder->memory->base + packet->address, packet->size, &shader,
				     &cause);
	if (fault)
		return vt_decoder_fail(decoder, fault, cause);
	if (shader->header->stage != packet->stage)
		return vt_decoder_fail(decoder, VTILE_FAULT_SHADER,
				       "the shader is for another stage");

	if (decoder->stages[packet->stage].shader != shader)
		decoder->dirty = VT_DIRTY_ALL;
	decoder->stages[packet->stage].shader = shader;
	return true;
}

bool vt_packet_buffer(struct vt_decoder *decoder, const struct vtile_packet_buffer *packet)
{
	bool writable = packet->flags & VTILE_BUFFER_WRITABLE;
	struct vt_stage_state *stage;
	uint32_t words = packet->size / 4;

	if (packet->stage >= VTILE_STAGE_COUNT || packet->slot >= VTILE_MAX_BUFFERS ||
	    packet->flags & ~VTILE_BUFFER_WRITABLE || packet->address % 4)
		return vt_bad_packet(decoder, "bad buffer stage, slot, flags or address");
	if (!vt_decoder_acquire(decoder, packet->address, packet->size, writable))
		return false;

	stage = &decoder->stages[packet->stage];
	stage->buffers[packet->slot] = unbound_buffer();
	stage->read_only &= ~(1u << packet->slot);
	if (words) {
		stage->buffers[packet->slot] = (struct vt_buffer){
			.data = decoder->memory->base + packet->address,
			.address = packet->address,
			.words = words,
		};
		stage->read_only |= (uint32_t)!writable << packet->slot;
	}
	decoder->dirty |= VT_DIRTY_BUFFERS(packet->stage);
	return true;
}

bool vt_packet_texture(struct vt_decoder *decoder, const struct vtile_packet_texture *packet)
{
	const struct vt_texture *bound = &unbound_texture;
	const struct vt_texture **slot;

	if (packet->stage >= VTILE_STAGE_COUNT || packet->slot >= VTILE_MAX_TEXTURES)
		return vt_bad_packet(decoder, "bad texture stage or slot");
	if (packet->format != VTILE_FORMAT_NONE) {
		struct vt_texture texture;
		const char *cause = vt_texture_init(&texture, packet);

		if (cause)
			return vt_bad_packet(decoder, cause);
		if (!vt_decoder_acquire(decoder, packet->address, texture.size, false))
			return false;
		bound = vt_decoder_keep(decoder, &texture, sizeof(texture));
		if (!bound)
			return false;
	}

	slot = &decoder->stages[packet->stage].textures[packet->slot];
	if (memcmp(&(*slot)->key, &bound->key, sizeof(bound->key)) != 0)
		decoder->dirty |= VT_DIRTY_KERNELS;
	decoder->dirty |= VT_DIRTY_TEXTURES(packet->stage);
	*slot = bound;
	return true;
}

bool vt_packet_attribute(struct vt_decoder *decoder, const struct vtile_packet_attribute *packet)
{
	struct vtile_packet_attribute *slot;

	if (packet->slot >= VTILE_MAX_ATTRIBUTES || packet->flags & ~VTILE_ATTRIBUTE_SCALED ||
	    packet->format >= VTILE_FORMAT_COUNT)
		return vt_bad_packet(decoder, "bad attribute slot, flags or format");
	if (packet->format && !vt_decoder_acquire(decoder, packet->address, packet->size, false))
		return false;

	slot = &decoder->attributes[packet->slot];
	if (slot->format != packet->format || slot->flags != packet->flags ||
	    !slot->divisor != !packet->divisor)
		decoder->dirty |= VT_DIRTY_KERNELS;
	decoder->dirty |= VT_DIRTY_ATTRIBUTES;
	*slot = *packet;
	return true;
}

bool vt_packet_viewport(struct vt_decoder *decoder, const struct vtile_packet_viewport *packet)
{
	for (unsigned int axis = 0; axis < 3; axis++)
		if (!(fabsf(packet->translate[axis]) + fabsf(packet->scale[axis]) <=
		      VTILE_MAX_VIEWPORT))
			return vt_bad_packet(decoder, "the viewport is too large, or not a number");
	decoder->viewport = *packet;
	decoder->dirty |= VT_DIRTY_FIXED;
	return true;
}

bool vt_packet_scissor(struct vt_decoder *decoder, const struct vtile_packet_scissor *packet)
{
	decoder->scissor = *packet;
	decoder->dirty |= VT_DIRTY_FIXED;
	return true;
}

bool vt_packet_raster(struct vt_decoder *decoder, const struct vtile_packet_raster *packet)
{
	if (packet->flags & ~VTILE_RASTER_FLAGS || packet->samples_off >> VTILE_MAX_SAMPLES)
		return vt_bad_packet(decoder, "bad raster flags or sample mask");
	if (!isfinite(packet->offset_units) || !isfinite(packet->offset_scale) ||
	    !isfinite(packet->offset_clamp))
		return vt_bad_packet(decoder, "the depth offset is not finite");
	decoder->raster = *packet;
	decoder->dirty |= VT_DIRTY_FIXED;
	return true;
}

static bool stencil_face_is_valid(const struct vtile_stencil_face *face)
{
	return face->compare < VTILE_COMPARE_COUNT && face->fail < VTILE_STENCIL_OP_COUNT &&
	       face->depth_fail < VTILE_STENCIL_OP_COUNT && face->pass < VTILE_STENCIL_OP_COUNT &&
	       !face->pad;
}

bool vt_packet_depth_stencil(struct vt_decoder *decoder,
			     const struct vtile_packet_depth_stencil *packet)
{
	if (packet->flags & ~(VTILE_DEPTH_TEST | VTILE_DEPTH_WRITE | VTILE_STENCIL_TEST) ||
	    packet->depth_compare >= VTILE_COMPARE_COUNT ||
	    !stencil_face_is_valid(&packet->stencil[0]) ||
	    !stencil_face_is_valid(&packet->stencil[1]))
		return vt_bad_packet(decoder, "bad depth or stencil state");
	decoder->depth_stencil = *packet;
	decoder->dirty |= VT_DIRTY_KERNELS;
	return true;
}

static bool equation_is_valid(const struct vtile_blend_equation *equation)
{
	return equation->op < VTILE_BLEND_OP_COUNT && equation->src < VTILE_FACTOR_COUNT &&
	       equation->dst < VTILE_FACTOR_COUNT;
}

bool vt_packet_blend(struct vt_decoder *decoder, const struct vtile_packet_blend *packet)
{
	for (unsigned int slot = 0; slot < VTILE_COLOR_SLOTS; slot++) {
		const struct vtile_blend_target *target = &packet->target[slot];

		if (target->enable > 1 || target->channels_off > 15 ||
		    !equation_is_valid(&target->color) || !equation_is_valid(&target->alpha))
			return vt_bad_packet(decoder, "bad blend state");
	}
	decoder->blend = *packet;
	decoder->dirty |= VT_DIRTY_KERNELS;
	return true;
}
