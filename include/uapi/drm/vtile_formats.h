/* SPDX-License-Identifier: MIT */
#ifndef _VTILE_FORMATS_H_
#define _VTILE_FORMATS_H_

#include <linux/types.h>

/* How a format's channels hold numbers. */
enum vtile_number {
	VTILE_NUMBER_UNORM,
	VTILE_NUMBER_SNORM,
	VTILE_NUMBER_UINT,
	VTILE_NUMBER_SINT,
	VTILE_NUMBER_FLOAT, /* 32 and 16 bits are IEEE; 11 and 10 have no sign */
	VTILE_NUMBER_SRGB, /* alpha is UNORM */
	VTILE_NUMBER_SHARED_EXP, /* the five bits above the channels are their exponent */
};

/* Every format can be an attribute, and most a texture. These say what else it can be. */
#define VTILE_FORMAT_COLOR (1 << 0)
#define VTILE_FORMAT_DEPTH (1 << 1)
#define VTILE_FORMAT_STENCIL (1 << 2)
#define VTILE_FORMAT_RENDERABLE (VTILE_FORMAT_COLOR | VTILE_FORMAT_DEPTH | VTILE_FORMAT_STENCIL)
/* Blue is the first channel in memory and red the third. */
#define VTILE_FORMAT_BGR (1 << 3)
/* Only for attributes: the size is not a power of two. */
#define VTILE_FORMAT_VERTEX_ONLY (1 << 4)

/* clang-format off */
#define VTILE_FORMAT_FAMILY(X, n, number)						\
	X(R##n##_##number,    n / 8,     number, n, 0, 0, 0, VTILE_FORMAT_COLOR)	\
	X(RG##n##_##number,   n / 4,     number, n, n, 0, 0, VTILE_FORMAT_COLOR)	\
	X(RGB##n##_##number,  n * 3 / 8, number, n, n, n, 0, VTILE_FORMAT_VERTEX_ONLY)	\
	X(RGBA##n##_##number, n / 2,     number, n, n, n, n, VTILE_FORMAT_COLOR)

/*
 * X(name, bytes, number, bits of four channels from the lowest bit up, flags).
 * The order gives the values, so new formats go at the end. A missing channel
 * reads as 0, or as 1 for alpha.
 */
#define VTILE_FORMATS(X)									\
	X(NONE,          0, UNORM,      0,  0,  0,  0, 0)					\
	VTILE_FORMAT_FAMILY(X, 8, UNORM)							\
	VTILE_FORMAT_FAMILY(X, 8, SNORM)							\
	VTILE_FORMAT_FAMILY(X, 8, UINT)								\
	VTILE_FORMAT_FAMILY(X, 8, SINT)								\
	VTILE_FORMAT_FAMILY(X, 16, UNORM)							\
	VTILE_FORMAT_FAMILY(X, 16, SNORM)							\
	VTILE_FORMAT_FAMILY(X, 16, UINT)							\
	VTILE_FORMAT_FAMILY(X, 16, SINT)							\
	VTILE_FORMAT_FAMILY(X, 16, FLOAT)							\
	VTILE_FORMAT_FAMILY(X, 32, UINT)							\
	VTILE_FORMAT_FAMILY(X, 32, SINT)							\
	VTILE_FORMAT_FAMILY(X, 32, FLOAT)							\
	X(RGBA8_SRGB,    4, SRGB,       8,  8,  8,  8, VTILE_FORMAT_COLOR)			\
	X(BGRA8_UNORM,   4, UNORM,      8,  8,  8,  8, VTILE_FORMAT_COLOR | VTILE_FORMAT_BGR)	\
	X(BGRA8_SRGB,    4, SRGB,       8,  8,  8,  8, VTILE_FORMAT_COLOR | VTILE_FORMAT_BGR)	\
	X(BGRX8_UNORM,   4, UNORM,      8,  8,  8,  0, VTILE_FORMAT_COLOR | VTILE_FORMAT_BGR)	\
	X(RGBX8_UNORM,   4, UNORM,      8,  8,  8,  0, VTILE_FORMAT_COLOR)			\
	X(B5G6R5_UNORM,  2, UNORM,      5,  6,  5,  0, VTILE_FORMAT_COLOR | VTILE_FORMAT_BGR)	\
	X(RGB10A2_UNORM, 4, UNORM,     10, 10, 10,  2, VTILE_FORMAT_COLOR)			\
	X(RGB10A2_SNORM, 4, SNORM,     10, 10, 10,  2, 0)					\
	X(RGB10A2_UINT,  4, UINT,      10, 10, 10,  2, VTILE_FORMAT_COLOR)			\
	X(RG11B10_FLOAT, 4, FLOAT,     11, 11, 10,  0, VTILE_FORMAT_COLOR)			\
	X(RGB9E5_FLOAT,  4, SHARED_EXP, 9,  9,  9,  0, 0)					\
	X(Z32_FLOAT,     4, FLOAT,     32,  0,  0,  0, VTILE_FORMAT_DEPTH)			\
	X(S8_UINT,       1, UINT,       8,  0,  0,  0, VTILE_FORMAT_STENCIL)
/* clang-format on */

#define VTILE_FORMAT_ENUM(name, ...) VTILE_FORMAT_##name,
enum vtile_format {
	VTILE_FORMATS(VTILE_FORMAT_ENUM) VTILE_FORMAT_COUNT
};

struct vtile_format_info {
	const char *name;
	__u8 bytes;
	__u8 number;
	__u8 bits[4];
	__u8 flags;
};

#define VTILE_FORMAT_INFO(name, bytes, number, r, g, b, a, flags) \
	{ #name, bytes, VTILE_NUMBER_##number, { r, g, b, a }, flags },

/* Describes @format. One that does not exist is described as NONE, which has no bytes. */
static inline const struct vtile_format_info *vtile_format_info(__u32 format)
{
	static const struct vtile_format_info formats[] = { VTILE_FORMATS(VTILE_FORMAT_INFO) };

	return &formats[format < VTILE_FORMAT_COUNT ? format : VTILE_FORMAT_NONE];
}

#endif /* _VTILE_FORMATS_H_ */
