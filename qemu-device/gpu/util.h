/* SPDX-License-Identifier: MIT */
#ifndef VT_UTIL_H
#define VT_UTIL_H

/* Small helpers for the library's own files. Headers that QEMU includes must not include this. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

/* Unlike the C library's, these evaluate each argument once. */
#define PICK_WITH(a, op, b, left, right)                   \
	({                                                 \
		typeof((a) + (b)) left = (a), right = (b); \
		left op right ? left : right;              \
	})
#define PICK_NAMED(a, op, b, id) PICK_WITH(a, op, b, left_##id, right_##id)
#define PICK(a, op, b, id) PICK_NAMED(a, op, b, id)
#undef MIN
#undef MAX
#define MIN(a, b) PICK(a, <, b, __COUNTER__)
#define MAX(a, b) PICK(a, >, b, __COUNTER__)
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define DIV_ROUND_UP(n, d) howmany(n, d)
#define ALIGN_UP(n, d) roundup(n, d)

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

/* Runs the statement with @bit set to the number of each bit in @mask, from the lowest. */
#define for_each_bit(bit, mask)                     \
	for (unsigned int bit, bit##_left = (mask); \
	     bit##_left && (bit = __builtin_ctz(bit##_left), true); bit##_left &= bit##_left - 1)

#endif /* VT_UTIL_H */
