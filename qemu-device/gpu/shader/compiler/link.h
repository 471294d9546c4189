/* SPDX-License-Identifier: MIT */
#ifndef VT_COMPILER_LINK_H
#define VT_COMPILER_LINK_H

#include <stddef.h>
#include <stdint.h>

/* Code and constants that run at any page-aligned address, from their first byte. */
struct flat_code {
	uint8_t *bytes; /* to be freed */
	size_t size;
};

/* Links an ELF object that has one function and refers to nothing outside itself. */
struct flat_code link_object(const void *object);

#endif /* VT_COMPILER_LINK_H */
