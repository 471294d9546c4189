// SPDX-License-Identifier: MIT

/* The draw packet, which takes a snapshot of whatever state has changed. */

#include "gpu/commands/decoder.h"
#include "gpu/geometry/batch.h"
#include "gpu/util.h"

/* How many slots hold all of those in @mask. */
static size_t slots_in(uint32_t mask)
{
	return mask ? 32 - __builtin_clz(mask) : 0;
}

static uint32_t count_elements(const struct vtile_packet_attribute *packet)
{
	uint32_t bytes = vtile_format_info(packet->format)->bytes;

	if (!bytes || packet->size < bytes)
		return 0;
	return packet->stride ? (packet->size - bytes) / packet->stride + 1 : UINT32_MAX;
}

static bool keep_attributes(struct vt_decoder *decoder)
{
	size_t count = slots_in(decoder->stages[VTILE_STAGE_VERTEX].shader->info.inputs);
	struct vt_attribute attributes[VTILE_MAX_ATTRIBUTES];

	for (size_t slot = 0; slot < count; slot++) {
		const struct vtile_packet_attribute *packet = &decoder->attributes[slot];

		attributes[slot] = (struct vt_attribute){
			.data = decoder->memory->base + packet->address,
			.address = packet->address,
			.stride = packet->stride,
			.elements = count_elements(packet),
			.divisor = packet->divisor,
			.bytes = vtile_format_info(packet->format)->bytes,
		};
	}
	decoder->draw.attributes = vt_decoder_keep(decoder, attributes,
						   count * sizeof(attributes[0]));
	return decoder->draw.attributes;
}

static bool keep_bindings(struct vt_decoder *decoder, enum vtile_stage stage)
{
	const struct vt_stage_state *state = &decoder->stages[stage];
	const struct vtile_shader_info *info = &state->shader->info;
	struct vt_bindings *bindings = &decoder->draw.bindings[stage];

	if (info->buffers_stored & state->read_only)
		return vt_bad_packet(decoder, "the shader stores to a buffer that is not writable");
	if (decoder->dirty & VT_DIRTY_BUFFERS(stage))
		bindings->buffers =
			vt_decoder_keep(decoder, state->buffers,
					slots_in(info->buffers) * sizeof(struct vt_buffer));
	if (decoder->dirty & VT_DIRTY_TEXTURES(stage))
		bindings->textures = vt_decoder_keep(decoder, state->textures,
						     slots_in(info->textures) * sizeof(void *));
	return bindings->buffers && bindings->textures;
}

static bool keep_state(struct vt_decoder *decoder)
{
	if (decoder->dirty & (VT_DIRTY_KERNELS | VT_DIRTY_FIXED)) {
		if (!vt_update_pipeline(decoder))
			return false;
		decoder->draw.pipeline = vt_decoder_keep(decoder, &decoder->pipeline,
							 sizeof(decoder->pipeline));
		if (!decoder->draw.pipeline)
			return false;
	}
	if (decoder->dirty & VT_DIRTY_ATTRIBUTES && !keep_attributes(decoder))
		return false;
	if (!keep_bindings(decoder, VTILE_STAGE_VERTEX) ||
	    !keep_bindings(decoder, VTILE_STAGE_FRAGMENT))
		return false;
	decoder->dirty = 0;
	return true;
}

static const char *check_draw(const struct vt_decoder *decoder,
			      const struct vtile_packet_draw *draw)
{
	if (decoder->phase != VT_IN_PASS)
		return "a draw outside the pass";
	if (draw->topology >= VTILE_TOPOLOGY_COUNT || draw->flags & ~VTILE_DRAW_RESTART)
		return "bad draw topology or flags";
	if (draw->index_size > 4 || draw->index_size == 3 ||
	    (draw->index_size && draw->indices % draw->index_size))
		return "bad index size or alignment";
	if (!draw->index_size && draw->flags & VTILE_DRAW_RESTART)
		return "restart without indices";
	if (!decoder->stages[VTILE_STAGE_VERTEX].shader ||
	    !decoder->stages[VTILE_STAGE_FRAGMENT].shader)
		return "a draw without both shaders";
	return NULL;
}

bool vt_packet_draw(struct vt_decoder *decoder, const struct vtile_packet_draw *packet)
{
	const char *cause = check_draw(decoder, packet);
	struct vt_draw *draw;

	if (cause)
		return vt_bad_packet(decoder, cause);
	decoder->result->counters[VTILE_COUNTER_draws]++;
	if (vt_draw_positions(packet) < 3 || !packet->instances)
		return true;
	if (!vt_decoder_acquire(decoder, packet->indices,
				(uint64_t)packet->count * packet->index_size, false) ||
	    !keep_state(decoder))
		return false;

	/* The arena has room for a job of nothing but draws. */
	draw = vt_arena_alloc(&decoder->units->draws, sizeof(*draw));
	*draw = decoder->draw;
	draw->packet = *packet;
	decoder->pass.draw_count++;
	return true;
}
