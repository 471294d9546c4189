// SPDX-License-Identifier: MIT

#include <math.h>

#include "gpu/shader/compiler/format.h"
#include "gpu/shader/compiler/maths.h"
#include "gpu/util.h"

#define ALPHA 3
#define SMALL_EXPONENT_BITS 5

/* Where a channel lies. None crosses a word, and one that is missing has no bits. */
struct channel {
	enum vtile_number number;
	unsigned int word, shift, bits;
};

static struct channel find_channel(enum vtile_format format, unsigned int color)
{
	const struct vtile_format_info *info = vtile_format_info(format);
	unsigned int place = info->flags & VTILE_FORMAT_BGR && color != ALPHA ? 2 - color : color;
	bool linear_alpha = info->number == VTILE_NUMBER_SRGB && color == ALPHA;
	unsigned int first = 0;

	for (unsigned int i = 0; i < place; i++)
		first += info->bits[i];
	return (struct channel){ linear_alpha ? VTILE_NUMBER_UNORM : info->number, first / 32,
				 first % 32, info->bits[place] };
}

static uint32_t all_ones(unsigned int bits)
{
	return (uint32_t)((1ull << bits) - 1);
}

uint32_t format_channel_bits(enum vtile_format format, unsigned int word, unsigned int channels)
{
	uint32_t bits = 0;

	for_each_bit(color, channels & 0xf) {
		struct channel channel = find_channel(format, color);

		if (channel.word == word)
			bits |= all_ones(channel.bits) << channel.shift;
	}
	return bits;
}

/* A minimax fit, within 0.035%, which is a twentieth of a code. It is faster than a table. */
static ir_value srgb_to_linear(struct ir *ir, ir_value code)
{
	float fit[] = { 0.000888624927f, 0.03376754f,	0.508923292f,
			0.705721319f,	 -0.362597227f, 0.11364007f };
	ir_value x = ir_i2f(ir, code), curved;
	double scale = 1;

	for (unsigned int i = 0; i < ARRAY_SIZE(fit); i++, scale *= 255)
		fit[i] = (float)(fit[i] / scale);
	curved = ir_fmin(ir, ir_polynomial(ir, x, fit, ARRAY_SIZE(fit)), ir_float(ir, 1));
	return ir_select(ir, ir_icmp(ir, LLVMIntSGT, code, ir_int(ir, 10)), curved,
			 ir_fmul(ir, x, ir_float(ir, 1 / (255 * 12.92f))));
}

/* A minimax fit in the fourth root, within a hundredth of a code. */
static ir_value linear_to_srgb(struct ir *ir, ir_value x)
{
	static const float fit[] = { -0.0646122321f, 0.196141645f, 1.12266517f, -0.335482299f,
				     0.0813220963f };

	x = ir_saturate(ir, x);
	return ir_select(ir, ir_fcmp(ir, LLVMRealOLT, x, ir_float(ir, 0.0031308f)),
			 ir_fmul(ir, x, ir_float(ir, 12.92f)),
			 ir_polynomial(ir, ir_sqrt(ir, ir_sqrt(ir, x)), fit, ARRAY_SIZE(fit)));
}

static ir_value signed_field(struct ir *ir, struct channel channel, ir_value word)
{
	word = ir_shl(ir, word, ir_int(ir, 32 - channel.shift - channel.bits));
	return ir_ishr(ir, word, ir_int(ir, 32 - channel.bits));
}

static ir_value normalise(struct ir *ir, ir_value field, unsigned int bits)
{
	return ir_fmul(ir, ir_i2f(ir, field), ir_float(ir, 1 / (float)all_ones(bits)));
}

static ir_value unpack_float(struct ir *ir, ir_value field, unsigned int bits)
{
	if (bits == 32)
		return ir_as_float(ir, field);
	return ir_h2f(ir, bits == 16 ? field : ir_shl(ir, field, ir_int(ir, 15 - bits)));
}

static ir_value shared_scale(struct ir *ir, ir_value word, unsigned int bits)
{
	ir_value exponent = ir_bits(ir, word, 3 * bits, SMALL_EXPONENT_BITS);

	return ir_shl(ir, ir_add(ir, exponent, ir_int(ir, 127 - 15 - bits)), ir_int(ir, 23));
}

static ir_value unpack_channel(struct ir *ir, struct channel channel, ir_value word)
{
	ir_value field = ir_bits(ir, word, channel.shift, channel.bits);

	switch (channel.number) {
	case VTILE_NUMBER_UNORM:
		return normalise(ir, field, channel.bits);
	case VTILE_NUMBER_SNORM:
		field = normalise(ir, signed_field(ir, channel, word), channel.bits - 1);
		return ir_fmax(ir, field, ir_float(ir, -1));
	case VTILE_NUMBER_SINT:
		return signed_field(ir, channel, word);
	case VTILE_NUMBER_FLOAT:
		return unpack_float(ir, field, channel.bits);
	case VTILE_NUMBER_SRGB:
		return srgb_to_linear(ir, field);
	case VTILE_NUMBER_SHARED_EXP:
		return ir_fmul(ir, ir_i2f(ir, field), shared_scale(ir, word, channel.bits));
	default:
		return field;
	}
}

void format_unpack(struct ir *ir, enum vtile_format format, const ir_value *words, ir_value rgba[4])
{
	for (unsigned int color = 0; color < 4; color++) {
		struct channel channel = find_channel(format, color);

		if (channel.bits)
			rgba[color] = unpack_channel(ir, channel, words[channel.word]);
		else if (vt_format_is_integer(format))
			rgba[color] = ir_int(ir, color == ALPHA);
		else
			rgba[color] = ir_float(ir, color == ALPHA);
	}
}

void format_load(struct ir *ir, enum vtile_format format, ir_value base, ir_value offsets,
		 ir_value rgba[4])
{
	ir_value words[4];

	ir_gather(ir, base, offsets, vtile_format_info(format)->bytes, words);
	format_unpack(ir, format, words, rgba);
}

static ir_value quantise(struct ir *ir, ir_value x, unsigned int bits)
{
	return ir_round_to_int(ir, ir_fmul(ir, x, ir_float(ir, (float)all_ones(bits))));
}

static ir_value replace_nan(struct ir *ir, ir_value x, ir_value tested, float replacement)
{
	return ir_select(ir, ir_fcmp(ir, LLVMRealUNO, tested, tested), ir_float(ir, replacement),
			 x);
}

/* Which NaN an operation gives depends on the code chosen for it, so only one is ever stored. */
static ir_value pack_float(struct ir *ir, ir_value x, unsigned int bits)
{
	unsigned int mantissa = bits - SMALL_EXPONENT_BITS;
	ir_value infinity = ir_float(ir, INFINITY), finite;

	if (bits >= 16) {
		x = ir_plain_nan(ir, x);
		return bits == 32 ? ir_as_int(ir, x) : ir_f2h(ir, x);
	}
	finite = ir_fclamp(ir, x, ir_float(ir, 0),
			   ir_float(ir, 0x1p16f - ldexpf(1, 15 - (int)mantissa)));
	finite = ir_select(ir, ir_fcmp(ir, LLVMRealOEQ, x, infinity), infinity, finite);
	return ir_to_small_float(ir, replace_nan(ir, finite, x, NAN), mantissa);
}

static ir_value pack_channel(struct ir *ir, struct channel channel, ir_value x)
{
	uint32_t greatest_signed = all_ones(channel.bits - 1);

	switch (channel.number) {
	case VTILE_NUMBER_UNORM:
		return quantise(ir, ir_saturate(ir, x), channel.bits);
	case VTILE_NUMBER_SRGB:
		return quantise(ir, linear_to_srgb(ir, x), channel.bits);
	case VTILE_NUMBER_SNORM:
		x = ir_fclamp(ir, replace_nan(ir, x, x, 0), ir_float(ir, -1), ir_float(ir, 1));
		return ir_bits(ir, quantise(ir, x, channel.bits - 1), 0, channel.bits);
	case VTILE_NUMBER_UINT:
		return ir_umin(ir, x, ir_int(ir, all_ones(channel.bits)));
	case VTILE_NUMBER_SINT:
		x = ir_imax(ir, x, ir_int(ir, ~greatest_signed));
		return ir_bits(ir, ir_imin(ir, x, ir_int(ir, greatest_signed)), 0, channel.bits);
	default:
		return pack_float(ir, x, channel.bits);
	}
}

/* Saturating packs do the lower clamp, turn NaN into 0 and replace all the shifts. */
static ir_value pack_unorm8(struct ir *ir, enum vtile_format format, const ir_value rgba[4])
{
	LLVMTypeRef shorts = LLVMVectorType(ir->i16, 2 * VT_LANES);
	ir_value planes[4], pairs[2], bytes;
	uint32_t picks[4 * VT_LANES];

	for (unsigned int color = 0; color < 4; color++) {
		struct channel channel = find_channel(format, color);
		ir_value x = channel.bits ? rgba[color] : ir_float(ir, 1);

		planes[channel.shift / 8] =
			ir_splat(ir, quantise(ir, ir_fmin(ir, ir_float(ir, 1), x), 8));
	}
	for (size_t i = 0; i < 2; i++) {
		pairs[i] = ir_x86(ir, "sse2.packssdw.128", "avx2.packssdw", shorts, planes[2 * i],
				  planes[2 * i + 1]);
	}
	bytes = ir_x86(ir, "sse2.packuswb.128", "avx2.packuswb",
		       LLVMVectorType(ir->i8, 4 * VT_LANES), pairs[0], pairs[1]);
	for (unsigned int i = 0; i < ARRAY_SIZE(picks); i++)
		picks[i] = i / 16 * 16 + i % 4 * 4 + i % 16 / 4;
	bytes = ir_shuffle(ir, bytes, NULL, picks, ARRAY_SIZE(picks));
	return ir_cast(ir, LLVMBitCast, bytes, ir->vi32);
}

void format_pack(struct ir *ir, enum vtile_format format, const ir_value rgba[4], ir_value *words)
{
	const struct vtile_format_info *info = vtile_format_info(format);

	if (info->number == VTILE_NUMBER_UNORM && info->bytes == 4 && info->bits[0] == 8) {
		words[0] = pack_unorm8(ir, format, rgba);
		return;
	}

	for (unsigned int i = 0; i < vt_format_words(format); i++)
		words[i] = ir_int(ir, 0);
	for (unsigned int color = 0; color < 4; color++) {
		struct channel channel = find_channel(format, color);
		ir_value field;

		if (!channel.bits)
			continue;
		field = ir_shl(ir, pack_channel(ir, channel, rgba[color]),
			       ir_int(ir, channel.shift));
		words[channel.word] = ir_or(ir, words[channel.word], field);
	}
}
