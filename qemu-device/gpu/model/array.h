/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_ARRAY_H
#define VT_MODEL_ARRAY_H

#include <stdlib.h>

#include "gpu/util.h"

#define VT_ARRAY_MAX_BYTES (1u << 30)

#define VT_ARRAY(type)                    \
	struct {                          \
		type *data;               \
		uint32_t count, capacity; \
	}

static inline bool vt_array_grow(void **data, uint32_t *capacity, size_t wanted, size_t size)
{
	size_t limit = VT_ARRAY_MAX_BYTES / size;
	size_t grown = MIN(2 * wanted, limit);
	void *moved = wanted <= limit ? realloc(*data, grown * size) : NULL;

	if (!moved)
		return false;
	*data = moved;
	*capacity = grown;
	return true;
}

#define vt_array_fits(array, more) likely((size_t)(array)->count + (more) <= (array)->capacity)

/* The arguments of vt_array_grow(). */
#define VT_ARRAY_GROWTH(array, more)                                                  \
	(void **)&(array)->data, &(array)->capacity, (size_t)(array)->count + (more), \
		sizeof(*(array)->data)

/* Makes room for @more elements after those in use; false if there is none. */
#define vt_array_reserve(array, more) \
	(vt_array_fits(array, more) || vt_array_grow(VT_ARRAY_GROWTH(array, more)))

/* Frees an array that takes more than @kept bytes. */
#define vt_array_trim(array, kept)                                         \
	do {                                                               \
		if ((array)->capacity * sizeof(*(array)->data) > (kept)) { \
			free((array)->data);                               \
			*(array) = (typeof(*(array))){};                   \
		}                                                          \
	} while (0)

#endif /* VT_MODEL_ARRAY_H */
