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
	NUMBER(mappings, "mappings", 32768, 0, 49152, "Host mappings of guest pages; past them, pages are copied around each job") \
	NUMBER(loop_limit, "loop-limit", 1 << 20, 1, UINT32_MAX, "Loop iterations that one shader invocation may run") \
	NUMBER(gpcs, "gpcs", 2, 1, 16, "GPCs") \
	NUMBER(sms_per_gpc, "sms-per-gpc", 4, 2, 16, "SMs in each GPC; even") \
	NUMBER(sm_quads, "sm-quads", 4, 1, 64, "Quads for which an SM runs an instruction in one cycle") \
	NUMBER(step_size, "step-size", 64, 1, 64, "Quads, or block tests, that an SM has in flight") \
	NUMBER(tile_cycles, "tile-cycles", 64, 0, 1 << 20, "Cycles for an SM to start a raster tile") \
	NUMBER(gpc_cycles, "gpc-cycles", 256, 0, 1 << 20, "Cycles for a GPC to set up for a cache tile") \
	NUMBER(l2_size, "l2-size", 1 << 20, 16 << 10, 64 << 20, "Bytes in the L2") \
	NUMBER(l2_tile_percent, "l2-tile-percent", 50, 5, 85, "Share of the L2 that holds cache tiles") \
	NUMBER(l2_ways, "l2-ways", 8, 1, 32, "Ways in the rest of the L2, its shared portion") \
	NUMBER(l2_latency, "l2-latency", 24, 0, 1 << 20, "Cycles until the L2 answers") \
	CHOICE(compression, "compression", 1, "off|on", "Compress render-target lines") \
	CHOICE(merge_writes, "merge-writes", 1, "off|on", "Write a line that is dirty in both portions once") \
	CHOICE(merge_reads, "merge-reads", 1, "off|on", "Read a line once for all primitives that wait for it") \
	CHOICE(merge_adjacent, "merge-adjacent", 1, "off|on", "Read adjacent render-target lines in one transaction") \
	NUMBER(dram_bandwidth, "dram-bandwidth", 16, 1, 4096, "Bytes that DRAM moves in a cycle") \
	NUMBER(dram_latency, "dram-latency", 120, 0, 1 << 20, "Further cycles until DRAM answers a read") \
	NUMBER(dram_burst, "dram-burst", 256, 64, 4096, "Aligned bytes that one transaction can span; a power of two") \
	NUMBER(dram_overhead, "dram-overhead", 16, 0, 4096, "Bus time that a transaction wastes, in bytes") \
	NUMBER(texel_size, "texel-size", 16 << 10, 256, 1 << 20, "Bytes in each texel cache; a power of two") \
	NUMBER(texel_ways, "texel-ways", 4, 1, 32, "Ways in a texel cache; a power of two") \
	NUMBER(texel_banks, "texel-banks", 4, 1, 16, "Banks in a texel cache, and sub-blocks in a block; a power of two") \
	CHOICE(texel_index, "texel-index", VT_INDEX_XOR, "xor|add|concat|address", "How a texel cache picks a set") \
	CHOICE(allocator, "allocator", VT_ALLOCATOR_ADAPTIVE, "adaptive|spatial|balance|round-robin", "How raster tiles are given to SMs") \
	NUMBER(queue_length, "queue-length", 8, 4, 64, "Raster tiles that can wait for one SM") \
	NUMBER(allocation_threshold, "allocation-threshold", 6, 2, 62, "A spatial pass needs every queue to hold at most this") \
	NUMBER(loading_threshold, "loading-threshold", 2, 1, 61, "Load balancing starts when a queue holds fewer than this") \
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
