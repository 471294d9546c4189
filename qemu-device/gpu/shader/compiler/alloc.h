/* SPDX-License-Identifier: MIT */
#ifndef VT_COMPILER_ALLOC_H
#define VT_COMPILER_ALLOC_H

#include <err.h>
#include <stdlib.h>

/* Zeroed memory. Running out ends the compiler, which its client reports as a failure. */
static inline void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count ? count : 1, size);

	if (!memory)
		err(EXIT_FAILURE, "allocating");
	return memory;
}

#endif /* VT_COMPILER_ALLOC_H */
