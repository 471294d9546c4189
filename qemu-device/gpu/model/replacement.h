/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_REPLACEMENT_H
#define VT_MODEL_REPLACEMENT_H

/* Every cache gives up what it used least recently. Nothing outside this file knows that. */

#include <stdlib.h>

#include "gpu/simd.h"
#include "gpu/util.h"

/* Sets of tags, each with its most recent first and padded to whole vectors. */
struct vt_sets {
	uint64_t *tags;
	uint32_t count, ways, stride;
};

#define VT_NO_TAG ((uint64_t)UINT32_MAX)

#define VT_TAG_LANES 4

static inline uint64_t *vt_set(const struct vt_sets *sets, uint32_t index)
{
	return &sets->tags[(size_t)index * sets->stride];
}

static inline void vt_sets_empty(const struct vt_sets *sets)
{
	for (size_t i = 0; i < (size_t)sets->count * sets->stride; i++)
		sets->tags[i] = VT_NO_TAG;
}

static inline bool vt_sets_init(struct vt_sets *sets, uint32_t count, uint32_t ways)
{
	*sets = (struct vt_sets){ NULL, count, ways, ALIGN_UP(ways, VT_TAG_LANES) };
	sets->tags = aligned_alloc(64, ALIGN_UP(sizeof(uint64_t) * count * sets->stride, 64));
	if (sets->tags)
		vt_sets_empty(sets);
	return sets->tags;
}

/*
 * vt_set_find() gives the way whose tag has @key in the bits of @mask, or else the way to
 * replace. vt_set_use() uses a way and gives it a tag.
 */
#ifdef __AVX2__
typedef int64_t vt_tag_vector __attribute__((vector_size(32)));

vt_inline uint32_t vt_set_find(const uint64_t *set, uint32_t ways, uint64_t key, uint64_t mask)
{
	const vt_tag_vector *vectors = (const vt_tag_vector *)set;
	uint32_t found = 1u << (ways - 1), i = 0;

	do {
		vt_tag_vector equal = (vectors[i] & (int64_t)mask) == (int64_t)key;

		found |= (uint32_t)_mm256_movemask_pd((__m256d)equal) << i * VT_TAG_LANES;
	} while (++i * VT_TAG_LANES < ways);
	return __builtin_ctz(found);
}

vt_inline void vt_set_use(uint64_t *set, uint32_t ways, uint32_t way, uint64_t tag)
{
	vt_tag_vector *vectors = (vt_tag_vector *)set;
	vt_tag_vector numbers = { 0, 1, 2, 3 }, before = (vt_tag_vector){} + (int64_t)tag;
	uint32_t i = 0;

	do {
		vt_tag_vector old = vectors[i],
			      moved = __builtin_shufflevector(old, old, 3, 0, 1, 2);

		vectors[i] = (vt_tag_vector)vint_select((vint)(numbers > (int64_t)way), (vint)old,
							(vint)__builtin_shufflevector(before, moved,
										      0, 5, 6, 7));
		before = moved;
		numbers += VT_TAG_LANES;
	} while (++i * VT_TAG_LANES < ways);
}
#else
vt_inline uint32_t vt_set_find(const uint64_t *set, uint32_t ways, uint64_t key, uint64_t mask)
{
	uint32_t way = 0;

	while (way < ways - 1 && (set[way] & mask) != key)
		way++;
	return way;
}

vt_inline void vt_set_use(uint64_t *set, uint32_t ways, uint32_t way, uint64_t tag)
{
	for (uint32_t i = 0; i <= way; i++) {
		uint64_t old = set[i];

		set[i] = tag;
		tag = old;
	}
}
#endif

/* Frees @way, to be replaced before any that is in use. Later ways move up by one. */
static inline void vt_set_remove(uint64_t *set, uint32_t ways, uint32_t way)
{
	memmove(&set[way], &set[way + 1], (ways - way - 1) * sizeof(*set));
	set[ways - 1] = VT_NO_TAG;
}

/*
 * The order of a fully associative cache. Each use appends the line to a log, and puts its
 * place there, counted from 1, in the upper bits of the line's state. Earlier mentions
 * become stale, as do all of them once the cache clears those bits.
 */
struct vt_recency {
	uint32_t *log;
	uint32_t oldest, end, limit;
};

#define VT_PLACE_SHIFT 5
#define VT_RECENCY_LEAST 16384u
#define VT_RECENCY_HEADROOM 4

static inline bool vt_recency_init(struct vt_recency *recency, uint32_t most_lines)
{
	size_t places = VT_RECENCY_LEAST + (size_t)VT_RECENCY_HEADROOM * most_lines;

	*recency = (struct vt_recency){ .log = malloc(places * sizeof(uint32_t)),
					.limit = VT_RECENCY_LEAST };
	return recency->log;
}

/* Call before at most VT_RECENCY_LEAST / 2 uses. */
static inline void vt_recency_prepare(struct vt_recency *recency, uint32_t *states)
{
	uint32_t kept = 0;

	if (recency->end + VT_RECENCY_LEAST / 2 <= recency->limit)
		return;
	for (uint32_t i = recency->oldest; i < recency->end; i++) {
		uint32_t line = recency->log[i];

		if (states[line] >> VT_PLACE_SHIFT == i + 1) {
			states[line] -= (i - kept) << VT_PLACE_SHIFT;
			recency->log[kept++] = line;
		}
	}
	*recency = (struct vt_recency){ recency->log, 0, kept,
					VT_RECENCY_LEAST + VT_RECENCY_HEADROOM * kept };
}

/* Returns the upper bits for the line's state. */
vt_inline uint32_t vt_recency_use(struct vt_recency *recency, uint32_t line)
{
	recency->log[recency->end++] = line;
	return recency->end << VT_PLACE_SHIFT;
}

/* The line to replace. The cache must not be empty. */
static inline uint32_t vt_recency_victim(struct vt_recency *recency, const uint32_t *states)
{
	uint32_t line;

	do
		line = recency->log[recency->oldest++];
	while (states[line] >> VT_PLACE_SHIFT != recency->oldest);
	return line;
}

#endif /* VT_MODEL_REPLACEMENT_H */
