/* SPDX-License-Identifier: MIT */
#ifndef VT_SETTINGS_H
#define VT_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum vt_texel_index { VT_INDEX_XOR, VT_INDEX_ADD, VT_INDEX_CONCAT, VT_INDEX_ADDRESS };

enum vt_allocator {
	VT_ALLOCATOR_ADAPTIVE,
	VT_ALLOCATOR_SPATIAL,
	VT_ALLOCATOR_BALANCE,
	VT_ALLOCATOR_ROUND_ROBIN,
};

enum vt_simd { VT_SIMD_AUTO, VT_SIMD_BASELINE };

/*
 * The device's properties:
 *   NUMBER(field, name, default, least, greatest, meaning); it takes a K or M suffix
 *   CHOICE(field, name, default, "names|in|order", meaning)
 *   PATH(field, name, meaning)
 */
/* clang-format off */
#define VT_SETTINGS(NUMBER, CHOICE, PATH) \
	CHOICE(model, "model", 1, "off|on", "Run the cache model") \
	NUMBER(threads, "threads", 0, 0, 64, "Host threads that render; 0 is one for each CPU") \
	CHOICE(simd, "simd", VT_SIMD_AUTO, "auto|baseline", "Use AVX2 where the host has it, or never") \
	NUMBER(loop_limit, "loop-limit", 1 << 20, 1, UINT32_MAX, "Loop iterations that one shader invocation may run") \
	NUMBER(gpcs, "gpcs", 2, 1, 16, "GPCs") \
	NUMBER(sms_per_gpc, "sms-per-gpc", 4, 2, 16, "SMs in each GPC; even") \
	NUMBER(l2_size, "l2-size", 1 << 20, 16 << 10, 64 << 20, "Bytes in the L2") \
	NUMBER(texel_size, "texel-size", 16 << 10, 512, 1 << 20, "Bytes in each texel cache") \
	CHOICE(texel_index, "texel-index", VT_INDEX_XOR, "xor|add|concat|address", "How a texel cache picks a set") \
	CHOICE(allocator, "allocator", VT_ALLOCATOR_ADAPTIVE, "adaptive|spatial|balance|round-robin", "How raster tiles are given to SMs") \
	PATH(trace, "trace", "File for the access trace")
/* clang-format on */

#define VT_SETTING_VALUE(field, ...) uint32_t field;
#define VT_SETTING_PATH(field, ...) char *field;

struct vt_settings {
	VT_SETTINGS(VT_SETTING_VALUE, VT_SETTING_VALUE, VT_SETTING_PATH)
};

#define VT_ERROR_SIZE 256

void vt_settings_init(struct vt_settings *settings);
void vt_settings_finish(struct vt_settings *settings);

/* Sets one by name. On failure @error names the setting and its valid values. */
bool vt_settings_set(struct vt_settings *settings, const char *name, const char *value,
		     char error[VT_ERROR_SIZE]);

/* The value as vt_settings_set() takes it, in malloc'd memory; NULL for an unknown name. */
char *vt_settings_get(const struct vt_settings *settings, const char *name);

/* Checks the settings against each other. */
bool vt_settings_check(const struct vt_settings *settings, char error[VT_ERROR_SIZE]);

/* The name of setting @index and a line of help with its values and default; false past the end. */
bool vt_settings_describe(unsigned int index, const char **name, char help[VT_ERROR_SIZE]);

/* Bytes of the L2 that hold cache tiles. */
uint32_t vt_settings_tile_portion(const struct vt_settings *settings);

/* How many raster tiles make a cache tile, each way. It follows the number of SMs. */
void vt_settings_tile_grid(const struct vt_settings *settings, uint32_t *columns, uint32_t *rows);

#endif /* VT_SETTINGS_H */
