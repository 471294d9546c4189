/* SPDX-License-Identifier: MIT */
#ifndef VT_SIMD_H
#define VT_SIMD_H

/*
 * Vector types for the files that are compiled twice, for AVX2 and for the baseline.
 * Both builds must give the same bits, so floating-point work is never contracted.
 */

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#else
#include <smmintrin.h>
#endif

/* Names a function in this build. Callers pick a build with VT_SIMD_PICK(). */
#ifdef __AVX2__
#define VT_SIMD(name) name##_avx2
#else
#define VT_SIMD(name) name##_baseline
#endif

#define VT_SIMD_DECLARE(result, name, ...) \
	result name##_avx2(__VA_ARGS__);   \
	result name##_baseline(__VA_ARGS__)

#define VT_SIMD_PICK(avx2, name) ((avx2) ? name##_avx2 : name##_baseline)

/* Instrumented code is slow anyway, and takes long to compile if every call is expanded. */
#ifdef __SANITIZE_ADDRESS__
#define vt_inline static inline
#else
#define vt_inline static inline __attribute__((always_inline))
#endif

typedef float vfloat __attribute__((vector_size(32)));
typedef int32_t vint __attribute__((vector_size(32)));
typedef uint32_t vuint __attribute__((vector_size(32)));

#define VT_LANE_NUMBERS ((vint){ 0, 1, 2, 3, 4, 5, 6, 7 })
#define VT_LANE_BITS ((vint){ 1, 2, 4, 8, 16, 32, 64, 128 })

vt_inline vint vint_splat(int32_t value)
{
	return (vint){ value, value, value, value, value, value, value, value };
}

vt_inline vfloat vfloat_splat(float value)
{
	return (vfloat){ value, value, value, value, value, value, value, value };
}

vt_inline vint vint_load(const void *address)
{
	vint value;

	memcpy(&value, address, sizeof(value));
	return value;
}

vt_inline void vint_store(void *address, vint value)
{
	memcpy(address, &value, sizeof(value));
}

/* Applies a 128-bit operation to each half of two vectors. */
#define VT_HALVES(operation, type, a, b)                                  \
	({                                                                \
		union {                                                   \
			typeof(a) whole;                                  \
			type half[2];                                     \
		} left_ = { a }, right_ = { b };                          \
		left_.half[0] = operation(left_.half[0], right_.half[0]); \
		left_.half[1] = operation(left_.half[1], right_.half[1]); \
		left_.whole;                                              \
	})

#ifdef __AVX2__
#define VT_INT_OP(name, a, b) ((vint)_mm256_##name((__m256i)(a), (__m256i)(b)))
#define VT_FLOAT_OP(name, a, b) ((vfloat)_mm256_##name((__m256)(a), (__m256)(b)))
#define VT_DOUBLE_OP(name, a, b) ((typeof(a))_mm256_##name((__m256d)(a), (__m256d)(b)))
#else
#define VT_DOUBLE_OP(name, a, b) VT_HALVES(_mm_##name, __m128d, a, b)
#define VT_INT_OP(name, a, b) VT_HALVES(_mm_##name, __m128i, a, b)
#define VT_FLOAT_OP(name, a, b) VT_HALVES(_mm_##name, __m128, a, b)
#endif

vt_inline vint vint_min(vint a, vint b)
{
	return VT_INT_OP(min_epi32, a, b);
}

vt_inline vint vint_max(vint a, vint b)
{
	return VT_INT_OP(max_epi32, a, b);
}

/* These two give @b if either is NaN. */
vt_inline vfloat vfloat_min(vfloat a, vfloat b)
{
	return VT_FLOAT_OP(min_ps, a, b);
}

vt_inline vfloat vfloat_max(vfloat a, vfloat b)
{
	return VT_FLOAT_OP(max_ps, a, b);
}

vt_inline vfloat vfloat_abs(vfloat value)
{
	return (vfloat)((vint)value & INT32_MAX);
}

vt_inline vfloat vfloat_from_int(vint value)
{
	return __builtin_convertvector(value, vfloat);
}

/* To the nearest integer, ties to even; INT32_MIN if there is none. */
vt_inline vint vfloat_round(vfloat value)
{
#ifdef __AVX2__
	return (vint)_mm256_cvtps_epi32((__m256)value);
#else
#define VT_ROUND_HALF(a, b) ((__m128)_mm_cvtps_epi32(b))
	return (vint)VT_HALVES(VT_ROUND_HALF, __m128, value, value);
#endif
}

/* The lanes' sign bits. */
vt_inline unsigned int vint_bits(vint value)
{
#ifdef __AVX2__
	return _mm256_movemask_ps((__m256)value);
#else
	union {
		vint whole;
		__m128 half[2];
	} split = { value };

	return _mm_movemask_ps(split.half[0]) | _mm_movemask_ps(split.half[1]) << 4;
#endif
}

/* All ones in the lanes whose bit is set. */
vt_inline vint vint_from_bits(unsigned int bits)
{
	return (vint_splat((int32_t)bits) & VT_LANE_BITS) == VT_LANE_BITS;
}

/* Each lane of @mask is all ones or all zeros. */
vt_inline vint vint_select(vint mask, vint yes, vint no)
{
#ifdef __AVX2__
	return (vint)_mm256_blendv_ps((__m256)no, (__m256)yes, (__m256)mask);
#else
	return (mask & yes) | (~mask & no);
#endif
}

vt_inline vfloat vfloat_select(vint mask, vfloat yes, vfloat no)
{
	return (vfloat)vint_select(mask, (vint)yes, (vint)no);
}

/* Transposes the 4x4 matrix in the low halves of @rows, and the one in the high halves. */
vt_inline void vint_transpose4(vint rows[4])
{
	vint low01 = VT_INT_OP(unpacklo_epi32, rows[0], rows[1]);
	vint high01 = VT_INT_OP(unpackhi_epi32, rows[0], rows[1]);
	vint low23 = VT_INT_OP(unpacklo_epi32, rows[2], rows[3]);
	vint high23 = VT_INT_OP(unpackhi_epi32, rows[2], rows[3]);

	rows[0] = VT_INT_OP(unpacklo_epi64, low01, low23);
	rows[1] = VT_INT_OP(unpackhi_epi64, low01, low23);
	rows[2] = VT_INT_OP(unpacklo_epi64, high01, high23);
	rows[3] = VT_INT_OP(unpackhi_epi64, high01, high23);
}

/* Joins four words from @low and four from @high. */
vt_inline vint vint_load_halves(const void *low, const void *high)
{
#ifdef __AVX2__
	return (vint)_mm256_loadu2_m128i(high, low);
#else
	vint value;

	memcpy(&value, low, 16);
	memcpy((char *)&value + 16, high, 16);
	return value;
#endif
}

vt_inline void vint_store_halves(void *low, void *high, vint value)
{
#ifdef __AVX2__
	_mm256_storeu2_m128i(high, low, (__m256i)value);
#else
	memcpy(low, &value, 16);
	memcpy(high, (char *)&value + 16, 16);
#endif
}

#endif /* VT_SIMD_H */
