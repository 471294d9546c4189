// SPDX-License-Identifier: MIT
/* Reads and writes the colour targets in a tile, whose layout is in tile.h. */

#include "gpu/shader/compiler/format.h"
#include "gpu/shader/compiler/fragment.h"
#include "gpu/shader/compiler/kernels.h"
#include "gpu/util.h"

#define QUAD_SIZE (4 * sizeof(uint32_t))
/* One word of one sample, for a whole block. */
#define PLANE_SIZE (VT_BLOCK_PIXELS * sizeof(uint32_t))
#define ALL_CHANNELS 0xfu

/* One sample of the step's quads in a target. */
struct place {
	enum vtile_format format;
	unsigned int words;
	ir_value quads[STEP_QUADS]; /* pointers to their first words */
};

static struct place find_place(struct fragment *f, unsigned int target, ir_value sample)
{
	struct ir *ir = f->step.ir;
	struct place place = { .format = f->step.key->formats[target] };
	size_t field = offsetof(struct vt_fragment_call, blocks) + target * sizeof(uint32_t *);
	ir_value base = ir_load_fixed(ir, ir->ptr, ir_at(ir, f->call, field));
	unsigned int planes;

	place.words = vt_format_words(place.format);
	planes = place.words * f->step.key->samples;
	for (unsigned int i = 0; i < STEP_QUADS; i++) {
		ir_value quad = IR_FIELD(ir, ir->i32, f->quads[i], struct vt_quad, offset);
		ir_value between = ir_mul(ir, ir_and(ir, quad, ir_int(ir, ~3u)),
					  ir_int(ir, planes - 1));
		ir_value first = ir_offset(
			ir, base, ir_mul(ir, ir_add(ir, quad, between), ir_int(ir, QUAD_SIZE)));

		place.quads[i] = ir_offset(
			ir, first, ir_mul(ir, sample, ir_int(ir, place.words * PLANE_SIZE)));
	}
	return place;
}

static ir_value word_pointer(struct ir *ir, const struct place *place, unsigned int quad,
			     unsigned int word)
{
	return ir_at(ir, place->quads[quad], word * PLANE_SIZE);
}

static ir_value load_quad(struct ir *ir, ir_value pointer)
{
	return ir_load(ir, LLVMVectorType(ir->i32, 4), pointer);
}

static void read_place(struct ir *ir, const struct place *place, ir_value rgba[4])
{
	ir_value words[4];

	for (unsigned int i = 0; i < place->words; i++)
		words[i] = ir_join(ir, load_quad(ir, word_pointer(ir, place, 0, i)),
				   load_quad(ir, word_pointer(ir, place, 1, i)));
	format_unpack(ir, place->format, words, rgba);
}

void fragment_read_target(struct step *step, unsigned int target, ir_value rgba[4])
{
	struct fragment *f = container_of(step, struct fragment, step);
	struct place place = find_place(f, target, ir_int(step->ir, 0));

	read_place(step->ir, &place, rgba);
}

/*
 * Writes @words to the lanes of @covered, or to all if that is NULL, but keeps the channels in
 * @kept. The quads take turns, since they may be at the same place.
 */
static void write_place(struct ir *ir, const struct place *place, const ir_value *words,
			ir_value covered, unsigned int kept)
{
	for (unsigned int word = 0; word < place->words; word++) {
		uint32_t kept_bits = format_channel_bits(place->format, word, kept);

		for (unsigned int quad = 0; kept_bits != ~0u && quad < STEP_QUADS; quad++) {
			ir_value pointer = word_pointer(ir, place, quad, word);
			ir_value value = ir_half(ir, words[word], quad);
			ir_value old = load_quad(ir, pointer);

			if (kept_bits)
				value = ir_or(ir, ir_and(ir, old, ir_int(ir, kept_bits)),
					      ir_and(ir, value, ir_int(ir, ~kept_bits)));
			if (covered)
				value = ir_select(ir, ir_half(ir, covered, quad), value, old);
			ir_store(ir, pointer, value);
		}
	}
}

static void output_color(struct fragment *f, unsigned int target, ir_value color[4])
{
	for (unsigned int i = 0; i < 4; i++)
		color[i] = step_output(&f->step, 4 * target + i);
}

static void write_blended(struct fragment *f, unsigned int target, ir_value sample)
{
	struct place place = find_place(f, target, sample);
	ir_value color[4], stored[4], words[4];
	struct ir *ir = f->step.ir;

	output_color(f, target, color);
	read_place(ir, &place, stored);
	fragment_blend(f, target, color, stored);
	format_pack(ir, place.format, color, words);
	write_place(ir, &place, words, fragment_covered(f, sample),
		    f->step.key->blend[target].channels_off);
}

static void write_samples(struct fragment *f, unsigned int target, const ir_value *words,
			  bool all_covered)
{
	struct ir *ir = f->step.ir;

	for (unsigned int sample = 0; sample < f->step.key->samples; sample++) {
		struct place place = find_place(f, target, ir_int(ir, sample));

		write_place(ir, &place, words,
			    all_covered ? NULL : fragment_covered(f, ir_int(ir, sample)),
			    f->step.key->blend[target].channels_off);
	}
}

static ir_value any_uncovered(struct fragment *f)
{
	struct ir *ir = f->step.ir;
	ir_value all = ir_int(ir, (1u << 4 * f->step.key->samples) - 1);

	return ir_any(ir, ir_icmp(ir, LLVMIntNE, ir_and(ir, f->coverage, all), all));
}

static void write_opaque(struct fragment *f, unsigned int target)
{
	struct ir *ir = f->step.ir;
	ir_value color[4], words[4];
	struct ir_if partial;

	output_color(f, target, color);
	format_pack(ir, f->step.key->formats[target], color, words);
	partial = ir_if(ir, any_uncovered(f));
	write_samples(f, target, words, false);
	ir_else(ir, &partial);
	write_samples(f, target, words, true);
	ir_endif(ir, &partial);
}

void fragment_write_target(struct fragment *f, unsigned int target)
{
	const struct vt_kernel_key *key = f->step.key;
	struct ir *ir = f->step.ir;
	struct ir_for samples;

	if (key->formats[target] == VTILE_FORMAT_NONE ||
	    key->blend[target].channels_off == ALL_CHANNELS)
		return;

	if (!key->blend[target].enable || vt_format_is_integer(key->formats[target])) {
		write_opaque(f, target);
	} else if (key->samples == 1) {
		write_blended(f, target, ir_int(ir, 0));
	} else {
		samples = ir_for(ir, ir_int(ir, key->samples), 1);
		write_blended(f, target, samples.index);
		ir_endfor(ir, &samples);
	}
}

void pack_kernel(struct ir *ir, const struct vt_kernel_key *key, const struct vt_shader *shader)
{
	ir_value color = LLVMGetParam(ir->function, 0), result = LLVMGetParam(ir->function, 1);
	ir_value rgba[4], words[4];

	for (unsigned int i = 0; i < 4; i++) {
		rgba[i] = ir_load(ir, ir->i32, ir_at(ir, color, i * sizeof(uint32_t)));
		words[i] = ir_int(ir, 0);
	}
	format_pack(ir, key->formats[0], rgba, words);
	for (unsigned int i = 0; i < 4; i++)
		ir_store(ir, ir_at(ir, result, i * sizeof(uint32_t)), ir_lane(ir, words[i], 0));
}

static void store_planes(struct ir *ir, ir_value dst, const ir_value *words, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		ir_store(ir, ir_at(ir, dst, i * PLANE_SIZE), words[i]);
}

static void mean_of_samples(struct ir *ir, enum vtile_format format,
			    ir_value samples[VTILE_MAX_SAMPLES][4], ir_value *words)
{
	ir_value rgba[VTILE_MAX_SAMPLES][4], mean[4];

	for (unsigned int sample = 0; sample < VTILE_MAX_SAMPLES; sample++)
		format_unpack(ir, format, samples[sample], rgba[sample]);
	for (unsigned int i = 0; i < 4; i++) {
		ir_value sum = ir_fadd(ir, ir_fadd(ir, rgba[0][i], rgba[1][i]),
				       ir_fadd(ir, rgba[2][i], rgba[3][i]));

		mean[i] = ir_fmul(ir, sum, ir_float(ir, 1.0f / VTILE_MAX_SAMPLES));
	}
	format_pack(ir, format, mean, words);
}

/* Resolves eight pixels. Most are inside a triangle, and need only their first sample copied. */
static void resolve_pixels(struct ir *ir, enum vtile_format format, ir_value src, ir_value dst)
{
	ir_value samples[VTILE_MAX_SAMPLES][4] = {}, mean[4], differ = ir_int(ir, 0);
	unsigned int words = vt_format_words(format);
	struct ir_if edge;

	for (unsigned int plane = 0; plane < VTILE_MAX_SAMPLES * words; plane++) {
		ir_value word = ir_load(ir, ir->vi32, ir_at(ir, src, plane * PLANE_SIZE));

		samples[plane / words][plane % words] = word;
		differ = ir_or(ir, differ, ir_xor(ir, word, samples[0][plane % words]));
	}
	store_planes(ir, dst, samples[0], words);
	if (vt_format_is_integer(format))
		return;

	differ = ir_icmp(ir, LLVMIntNE, differ, ir_int(ir, 0));
	edge = ir_if(ir, ir_any(ir, differ));
	mean_of_samples(ir, format, samples, mean);
	for (unsigned int i = 0; i < words; i++)
		mean[i] = ir_select(ir, differ, mean[i], samples[0][i]);
	store_planes(ir, dst, mean, words);
	ir_endif(ir, &edge);
}

void resolve_kernel(struct ir *ir, const struct vt_kernel_key *key, const struct vt_shader *shader)
{
	ir_value src = LLVMGetParam(ir->function, 0), dst = LLVMGetParam(ir->function, 1);
	struct ir_for blocks = ir_for(ir, LLVMGetParam(ir->function, 2), 1);
	ir_value offset = ir_mul(ir, blocks.index,
				 ir_int(ir, vt_format_words(key->formats[0]) * PLANE_SIZE));

	src = ir_offset(ir, src, ir_mul(ir, offset, ir_int(ir, VTILE_MAX_SAMPLES)));
	dst = ir_offset(ir, dst, offset);
	for (size_t part = 0; part < PLANE_SIZE; part += VT_LANES * sizeof(uint32_t))
		resolve_pixels(ir, key->formats[0], ir_at(ir, src, part), ir_at(ir, dst, part));
	ir_endfor(ir, &blocks);
}
