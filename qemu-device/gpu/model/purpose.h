/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_PURPOSE_H
#define VT_MODEL_PURPOSE_H

#include <drm/vtile_counters.h>

/* Why data moves. Each has the counters dram_NAME_transactions and dram_NAME_bytes. */
#define VT_PURPOSES(X)          \
	X(INDEX, index)         \
	X(VERTEX, vertex)       \
	X(PRIMITIVE, primitive) \
	X(BIN, bin)             \
	X(TEXTURE, texture)     \
	X(STORAGE, storage)     \
	X(COPY, copy)           \
	X(LOAD, load)           \
	X(STORE, store)         \
	X(SPILL, spill)         \
	X(RESOLVE, resolve)

#define VT_PURPOSE_ENUM(NAME, name) VT_PURPOSE_##NAME,
enum vt_purpose {
	VT_PURPOSES(VT_PURPOSE_ENUM) VT_PURPOSE_COUNT
};

enum vt_direction {
	VT_READ,
	VT_WRITE
};

#endif /* VT_MODEL_PURPOSE_H */
