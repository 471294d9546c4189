// SPDX-License-Identifier: MIT
/* Every format, through attribute fetch, the pack kernel, tile writes and the resolve kernel. */

#include <math.h>
#include <sys/mman.h>

#include "isa_reference.h"
#include "kernel_lab.h"

#include <kselftest_harness.h>

#define PIXELS (4 * LAB_QUADS)
#define FETCH ".vertex; mov position, in0"

#define for_each_format(format, needed)                                           \
	for (enum vtile_format format = 1; format < VTILE_FORMAT_COUNT; format++) \
		if ((vtile_format_info(format)->flags & (needed)) == (needed))

static const struct lab_shader no_shader;

FIXTURE(format){};

FIXTURE_SETUP(format)
{
	lab_open();
}

FIXTURE_TEARDOWN(format)
{
	lab_close();
}

static bool is_integer(enum vtile_format format)
{
	enum vtile_number number = vtile_format_info(format)->number;

	return number == VTILE_NUMBER_UINT || number == VTILE_NUMBER_SINT;
}

static double value_of(enum vtile_format format, uint32_t word)
{
	if (vtile_format_info(format)->number == VTILE_NUMBER_SINT)
		return (int32_t)word;
	return is_integer(format) ? (double)word : as_float(word);
}

static bool unpacks_to(enum vtile_format format, double expected, double got)
{
	enum vtile_number number = vtile_format_info(format)->number;
	double error = number == VTILE_NUMBER_SRGB ? 3.5e-4 : 0x1p-23;

	if (number != VTILE_NUMBER_SRGB && number > VTILE_NUMBER_SNORM)
		error = 0;
	if (isnan(expected) || fabs(expected) == 1)
		return isnan(expected) ? isnan(got) : got == expected;
	return got == expected || fabs(got - expected) <= error * fabs(expected);
}

/* The last element ends at an unmapped page, so a load that is too wide crashes. */
TEST_F_TIMEOUT(format, attributes_of_every_format, 300)
{
	const size_t room = 8 * 4096, elements = 1000;
	uint8_t *pages = mmap(NULL, 2 * room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	static const uint8_t zeros[16];

	ASSERT_EQ(0, mprotect(pages, room, PROT_READ | PROT_WRITE));
	for (size_t i = 0; i < room; i++)
		pages[i] = i >= room - 40 ? 0xff : lab_random();
	lab.ids[elements + 1] = UINT32_MAX;

	for_each_format(format, 0)
	{
		const struct vt_kernel_key key = { .formats = { format } };
		uint32_t bytes = vtile_format_info(format)->bytes, stride = bytes + 1;
		const uint8_t *data = pages + room - bytes - (elements - 1) * stride;

		lab.attributes[0] = (struct vt_attribute){ .data = data,
							   .stride = stride,
							   .elements = elements };
		lab_run_vertices(lab_assemble(FETCH), &key, elements + 8);
		for (size_t i = 0; i < 4 * (elements + 8); i++) {
			double got = value_of(format, lab.vertices.position[i % 4][i / 4]), rgba[4];

			reference_unpack(format, i / 4 < elements ? data + i / 4 * stride : zeros,
					 rgba);
			ASSERT_TRUE(unpacks_to(format, rgba[i % 4], got))
			TH_LOG("%s: %g, not %g", vtile_format_info(format)->name, got, rgba[i % 4]);
		}
	}
	munmap(pages, 2 * room);
}

TEST_F(format, unbound_empty_scaled_and_instanced_attributes)
{
	const struct vt_kernel_key key = {
		.formats = { VTILE_FORMAT_NONE, VTILE_FORMAT_RGBA8_UNORM, VTILE_FORMAT_R8_SINT,
			     VTILE_FORMAT_R32_UINT },
		.scaled = 0xc,
		.instanced = 0x8,
		.varyings = 0x8412,
	};
	static const uint32_t by_instance[] = { 7, 8, 9, 0x80000000, 11 };
	static const int8_t shared = -3;

	lab.attributes[2] = (struct vt_attribute){ (const uint8_t *)&shared,
						   .elements = UINT32_MAX };
	lab.attributes[3] = (struct vt_attribute){ (const uint8_t *)by_instance, .stride = 4,
						   .elements = 5, .divisor = 3 };
	lab.base_instance = 2;
	for (unsigned int i = 0; i < 24; i++)
		lab.instances[i] = i / 2;
	lab_run_vertices(lab_assemble(".vertex; mov out1, in0; mov out4, in1; mov out10, in2;"
				      "mov out15, in3; mov out2, in3; mov position.x, instance_id"),
			 &key, 24);
	for (size_t i = 0; i < 24; i++) {
		uint32_t element = i < 18 ? by_instance[2 + i / 6] : 0;
		float instanced = (float)element;
		const float expected[4][4] = {
			{ 0, 0, 0, 1 }, {}, { -3, 0, 0, 1 }, { instanced, 0, 0, 1 }
		};

		for (size_t n = 0; n < 16; n++) {
			EXPECT_EQ(as_bits(expected[n / 4][n % 4]),
				  lab.vertices.varyings[16 * i + n]);
		}
		EXPECT_EQ(i / 2, lab.vertices.position[0][i]);
	}
}

static uint32_t random_channel(enum vtile_format format)
{
	static const float edges[] = {
		0, -0.0f, 1, -1, 0.5f, 65504, 1e30f, INFINITY, -INFINITY, NAN
	};

	if (is_integer(format))
		return (uint32_t)((int32_t)lab_random() >> lab_random() % 32);
	if (lab_random() % 8 == 0)
		return as_bits(edges[lab_random() % ARRAY_SIZE(edges)]);
	return as_bits(
		ldexpf(lab_uniform(-0.6f, 1.2f), lab_random() % 4 ? 0 : -(int)(lab_random() % 24)));
}

static double encode_srgb(double linear)
{
	return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

static bool float_packs_to(unsigned int bits, float value, double stored)
{
	unsigned int mantissa = bits == 16 ? 10 : bits - 5;
	float magnitude = fabsf(value), rounded;

	if (isnan(value) || bits == 32)
		return isnan(value) ? isnan(stored) : stored == value;
	if (bits < 16 && value != INFINITY)
		magnitude = CLAMP(value, 0, reference_small_float((31 << mantissa) - 1, mantissa));
	rounded = reference_small_float(reference_to_small_float(magnitude, mantissa), mantissa);
	return stored == copysignf(rounded, value);
}

/* Whether @stored is the nearest that the channel can hold to @value; sRGB has @slack codes. */
static bool packs_to(enum vtile_format format, unsigned int channel, double value, double stored,
		     double slack)
{
	const struct vtile_format_info *info = vtile_format_info(format);
	double range = ldexp(1, info->bits[channel]), number = isnan(value) ? 0 : value;

	if (!info->bits[channel])
		return true;
	switch (info->number) {
	case VTILE_NUMBER_UINT:
		return stored == fmin(value, range - 1);
	case VTILE_NUMBER_SINT:
		return stored == CLAMP(value, -range / 2, range / 2 - 1);
	case VTILE_NUMBER_SNORM:
		return fabs(stored - CLAMP(number, -1, 1)) * (range / 2 - 1) <= 0.505;
	case VTILE_NUMBER_FLOAT:
		return float_packs_to(info->bits[channel], (float)value, stored);
	default:
		number = CLAMP(number, 0, 1);
		if (info->number == VTILE_NUMBER_SRGB && channel < 3)
			return fabs(encode_srgb(stored) - encode_srgb(number)) * 255 <= 0.5 + slack;
		return fabs(stored - number) * (range - 1) <= 0.505;
	}
}

static void read_sample(const struct vt_kernel_key *key, unsigned int pixel, unsigned int sample,
			uint32_t words[4])
{
	for (unsigned int i = 0; i < 4; i++)
		words[i] = i < vt_format_words(key->formats[0]) ?
				   *lab_word(key, 0, pixel, sample, i) :
				   0;
}

TEST_F_TIMEOUT(format, every_target_stores_the_nearest_value, 300)
{
	static union vtile_color colors[PIXELS];

	lab_bind_buffer(0, colors, 4 * PIXELS);
	lab_lay_out_quads(0xf);
	for_each_format(format, VTILE_FORMAT_COLOR)
	{
		const struct vt_kernel_key key = { VT_KERNEL_COLOR, .samples = 1,
						   .formats = { format } };
		const struct vt_kernel_key pack = { VT_KERNEL_PACK, .formats = { format } };

		for (unsigned int i = 0; i < 4 * PIXELS; i++)
			colors[i / 4].u[i % 4] = random_channel(format);
		lab_run_quads(lab_assemble(".fragment\n" LAB_LOAD_COLOR), &key, LAB_QUADS);

		for (unsigned int pixel = 0; pixel < PIXELS; pixel++) {
			uint32_t words[4], packed[4];
			double stored[4];

			read_sample(&key, pixel, 0, words);
			reference_unpack(format, words, stored);
			for (unsigned int i = 0; i < 4; i++) {
				double value = value_of(format, colors[pixel].u[i]);

				ASSERT_TRUE(packs_to(format, i, value, stored[i], 0.01))
				TH_LOG("%s: %g as %g", vtile_format_info(format)->name, value,
				       stored[i]);
			}
			ASSERT_EQ(0, (uint64_t)words[0] >>
					     8 * MIN(vtile_format_info(format)->bytes, 4));

			lab_kernel(pixel % lab.builds, no_shader, &pack)
				.pack(&colors[pixel], packed);
			ASSERT_EQ(0, memcmp(words, packed, sizeof(words)));
		}
	}
}

static void fill_at_random(const struct vt_kernel_key *key, unsigned int pixel, unsigned int sample)
{
	unsigned int bytes = vtile_format_info(key->formats[0])->bytes;

	for (unsigned int i = 0; i < vt_format_words(key->formats[0]); i++)
		*lab_word(key, 0, pixel, sample, i) = lab_random() >> (32 - 8 * MIN(bytes, 4));
}

/* Each byte takes all 256 codes, which is what matters for sRGB. */
TEST_F_TIMEOUT(format, reading_and_writing_a_target_keeps_its_values, 300)
{
	lab_lay_out_quads(0xf);
	for_each_format(format, VTILE_FORMAT_COLOR)
	{
		const struct vt_kernel_key key = { VT_KERNEL_COLOR, .samples = 1,
						   .formats = { format } };
		static double before[PIXELS][4];
		uint32_t words[4];
		double after[4];

		for (unsigned int pixel = 0; pixel < PIXELS; pixel++) {
			fill_at_random(&key, pixel, 0);
			if (vtile_format_info(format)->bytes == 4)
				*lab_word(&key, 0, pixel, 0, 0) = pixel * 0x01010101 ^ 0x1be47200;
			read_sample(&key, pixel, 0, words);
			reference_unpack(format, words, before[pixel]);
		}
		lab_run_quads(lab_assemble(".fragment; read_target r0, rt0; mov out0, r0..3"), &key,
			      LAB_QUADS);
		for (unsigned int i = 0; i < 4 * PIXELS; i++) {
			double expected = before[i / 4][i % 4];

			read_sample(&key, i / 4, 0, words);
			reference_unpack(format, words, after);
			ASSERT_TRUE(isnan(expected) ? isnan(after[i % 4]) :
						      after[i % 4] == expected)
			TH_LOG("%s: %g", vtile_format_info(format)->name, expected);
		}
	}
}

static bool is_mean(const struct vt_kernel_key *key, unsigned int pixel, const uint32_t words[4])
{
	enum vtile_format format = key->formats[0];
	double samples[VTILE_MAX_SAMPLES][4], stored[4];
	uint32_t sample[4];
	bool right = true;

	for (unsigned int n = 0; n < VTILE_MAX_SAMPLES; n++) {
		read_sample(key, pixel, n, sample);
		reference_unpack(format, sample, samples[n]);
	}
	reference_unpack(format, words, stored);
	for (unsigned int i = 0; i < 4; i++) {
		float mean = (((float)samples[0][i] + (float)samples[1][i]) +
			      ((float)samples[2][i] + (float)samples[3][i])) /
			     4;

		right &= packs_to(format, i, mean, stored[i], 0.06);
	}
	return right;
}

TEST_F_TIMEOUT(format, resolve_takes_the_mean_and_keeps_equal_samples, 300)
{
	for_each_format(format, VTILE_FORMAT_COLOR)
	{
		const struct vt_kernel_key resolve = { VT_KERNEL_RESOLVE, .formats = { format } };
		const struct vt_kernel_key key = { .samples = 4, .formats = { format } };
		const struct vt_kernel_key single = { .samples = 1,
						      .formats = { format, format, format } };
		bool is_edge[PIXELS];

		for (unsigned int pixel = 0; pixel < PIXELS; pixel++) {
			is_edge[pixel] = lab_random() % 6 == 0;
			fill_at_random(&key, pixel, 0);
			for (unsigned int i = 0; i < 4 * vt_format_words(format); i++)
				*lab_word(&key, 0, pixel, i % 4, i / 4) = *lab_word(&key, 0, pixel,
										    0, i / 4);
			if (is_edge[pixel])
				fill_at_random(&key, pixel, lab_random() % 4);
		}
		for (unsigned int build = 0; build < lab.builds; build++)
			lab_kernel(build, no_shader, &resolve)
				.resolve(lab.tile.blocks[0], lab.tile.blocks[1 + build],
					 PIXELS / 16);
		ASSERT_EQ(0, memcmp(lab.tile.blocks[1], lab.tile.blocks[lab.builds],
				    sizeof(lab.tile.blocks[1])));

		for (unsigned int pixel = 0; pixel < PIXELS; pixel++) {
			uint32_t first[4], words[4] = {};

			read_sample(&key, pixel, 0, first);
			for (unsigned int i = 0; i < vt_format_words(format); i++)
				words[i] = *lab_word(&single, 1, pixel, 0, i);
			ASSERT_TRUE(is_edge[pixel] && !is_integer(format) ?
					    is_mean(&key, pixel, words) :
					    !memcmp(first, words, sizeof(words)))
			TH_LOG("%s, pixel %u", vtile_format_info(format)->name, pixel);
		}
	}
}

TEST_HARNESS_MAIN
