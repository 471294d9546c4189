// SPDX-License-Identifier: MIT

/* Works out from the bound state what a draw does, and which kernels it needs. */

#include <math.h>
#include <string.h>

#include "gpu/commands/decoder.h"
#include "gpu/util.h"

static struct vt_kernel_key shader_key(const struct vt_decoder *decoder, enum vtile_stage stage,
				       enum vt_kernel_kind kind)
{
	const struct vt_stage_state *state = &decoder->stages[stage];
	struct vt_kernel_key key;

	memset(&key, 0, sizeof(key));
	key.kind = kind;
	key.record = decoder->model != NULL;
	key.varyings = decoder->stages[VTILE_STAGE_FRAGMENT].shader->info.inputs;
	for_each_bit(slot, state->shader->info.textures)
		key.textures[slot] = state->textures[slot]->key;
	return key;
}

static bool update_vertex_kernel(struct vt_decoder *decoder)
{
	const struct vt_shader *shader = decoder->stages[VTILE_STAGE_VERTEX].shader;
	uint32_t linear = decoder->stages[VTILE_STAGE_FRAGMENT].shader->header->linear;
	struct vt_kernel_key key = shader_key(decoder, VTILE_STAGE_VERTEX, VT_KERNEL_VERTEX);
	struct vt_pipeline *pipeline = &decoder->pipeline;
	unsigned int stored = 0;

	for_each_bit(slot, shader->info.inputs) {
		const struct vtile_packet_attribute *attribute = &decoder->attributes[slot];

		key.formats[slot] = (uint8_t)attribute->format;
		key.scaled |= (attribute->flags & VTILE_ATTRIBUTE_SCALED) << slot;
		key.instanced |= (attribute->divisor != 0) << slot;
	}

	pipeline->linear_varyings = 0;
	for_each_bit(slot, key.varyings)
		pipeline->linear_varyings |= (linear >> slot & 1) << stored++;
	pipeline->vertex_size = stored * sizeof(float[4]);
	return vt_decoder_kernel(decoder, shader, &key, &pipeline->vertex);
}

static bool face_writes(const struct vtile_stencil_face *face)
{
	return face->write_mask && (face->fail || face->depth_fail || face->pass);
}

static void update_tests(struct vt_decoder *decoder)
{
	const struct vtile_attachment *attachments = decoder->pass.attachments;
	struct vtile_packet_depth_stencil *state = &decoder->pipeline.depth_stencil;

	*state = decoder->depth_stencil;
	if (!attachments[VT_DEPTH].surface.format || !(state->flags & VTILE_DEPTH_TEST))
		state->flags &= ~(VTILE_DEPTH_TEST | VTILE_DEPTH_WRITE);
	if (!attachments[VT_STENCIL].surface.format)
		state->flags &= ~VTILE_STENCIL_TEST;
	decoder->pipeline.writes_stencil = state->flags & VTILE_STENCIL_TEST &&
					   (face_writes(&state->stencil[0]) ||
					    face_writes(&state->stencil[1]));
}

/* The blend state of target @slot in one form for each effect, so that equal ones share a kernel. */
static struct vtile_blend_target effective_blend(const struct vt_decoder *decoder,
						 unsigned int slot)
{
	uint32_t format = decoder->pass.attachments[slot].surface.format;
	const struct vt_shader *shader = decoder->stages[VTILE_STAGE_FRAGMENT].shader;
	struct vtile_blend_target blend = decoder->blend.target[slot];
	uint8_t channels = 0;

	for (unsigned int i = 0; i < 4; i++)
		channels |= (vtile_format_info(format)->bits[i] != 0) << i;
	blend.channels_off &= channels;
	if (blend.channels_off == channels || !(shader->info.outputs & 1u << slot))
		return (struct vtile_blend_target){ .channels_off = 15 };
	if (!blend.enable || vt_format_is_integer(format))
		return (struct vtile_blend_target){ .channels_off = blend.channels_off };
	return blend;
}

/* Fills in the colour targets. Returns those that the pass has. */
static unsigned int describe_targets(struct vt_decoder *decoder, struct vt_kernel_key *key)
{
	struct vt_pipeline *pipeline = &decoder->pipeline;
	unsigned int present = 0;

	pipeline->targets_written = 0;
	pipeline->targets_read = 0;
	for (unsigned int slot = 0; slot < VTILE_MAX_COLOR_TARGETS; slot++) {
		struct vtile_blend_target *blend = &key->blend[slot];

		key->formats[slot] = (uint8_t)decoder->pass.attachments[slot].surface.format;
		if (!key->formats[slot])
			continue;
		present |= 1u << slot;
		*blend = effective_blend(decoder, slot);
		if (blend->channels_off == 15)
			continue;
		pipeline->targets_written |= 1u << slot;
		pipeline->targets_read |= (blend->enable || blend->channels_off) << slot;
	}
	pipeline->targets_read |= pipeline->shaders[VTILE_STAGE_FRAGMENT]->targets_read & present;
	return present;
}

static bool update_fragment_kernels(struct vt_decoder *decoder)
{
	const struct vt_shader *shader = decoder->stages[VTILE_STAGE_FRAGMENT].shader;
	struct vt_kernel_key key = shader_key(decoder, VTILE_STAGE_FRAGMENT, VT_KERNEL_COLOR);
	struct vt_pipeline *pipeline = &decoder->pipeline;
	uint32_t flags = pipeline->depth_stencil.flags;
	unsigned int targets = describe_targets(decoder, &key);
	bool probe = (shader->info.writes_depth && flags & VTILE_DEPTH_TEST) ||
		     (shader->info.discards &&
		      (flags & VTILE_DEPTH_WRITE || pipeline->writes_stencil));

	pipeline->opaque = pipeline->targets_written == targets && !pipeline->targets_read &&
			   (probe || !shader->info.discards);
	pipeline->sees_coverage = decoder->pass.samples > 1 &&
				  shader->header->centroid & shader->info.inputs;
	pipeline->color.code = NULL;
	pipeline->probe.code = NULL;

	key.samples = (uint8_t)decoder->pass.samples;
	key.probed = probe;
	if (pipeline->targets_written &&
	    !vt_decoder_kernel(decoder, shader, &key, &pipeline->color))
		return false;

	key.kind = VT_KERNEL_PROBE;
	key.probed = false;
	memset(key.blend, 0, sizeof(key.blend));
	if (!shader->info.targets_read)
		memset(key.formats, 0, sizeof(key.formats));
	return !probe || vt_decoder_kernel(decoder, shader, &key, &pipeline->probe);
}

/* Cuts [*begin, *end) to the pixels whose centres the viewport has on @axis. */
static void cut_to_viewport(const struct vtile_packet_viewport *viewport, unsigned int axis,
			    int begin, int end, int16_t *first, int16_t *past)
{
	float centre = viewport->translate[axis] - 0.5f, radius = fabsf(viewport->scale[axis]);
	int low = (int)ceilf(centre - radius), high = (int)ceilf(centre + radius);

	*first = (int16_t)MIN(MAX(low, begin), end);
	*past = (int16_t)CLAMP(high, 0, end);
}

static void update_fixed_function(struct vt_decoder *decoder)
{
	const struct vtile_packet_scissor *scissor = &decoder->scissor;
	struct vt_pipeline *pipeline = &decoder->pipeline;
	struct vt_box *box = &pipeline->scissor;

	pipeline->viewport = decoder->viewport;
	pipeline->raster = decoder->raster;
	memcpy(pipeline->blend_constant, decoder->blend.constant, sizeof(pipeline->blend_constant));
	cut_to_viewport(&decoder->viewport, 0, scissor->x0,
			(int)MIN(scissor->x1, decoder->pass.width), &box->x0, &box->x1);
	cut_to_viewport(&decoder->viewport, 1, scissor->y0,
			(int)MIN(scissor->y1, decoder->pass.height), &box->y0, &box->y1);
}

bool vt_update_pipeline(struct vt_decoder *decoder)
{
	update_fixed_function(decoder);
	if (!(decoder->dirty & VT_DIRTY_KERNELS))
		return true;

	for (unsigned int stage = 0; stage < VTILE_STAGE_COUNT; stage++)
		decoder->pipeline.shaders[stage] = &decoder->stages[stage].shader->info;
	update_tests(decoder);
	return update_vertex_kernel(decoder) && update_fragment_kernels(decoder);
}
