/* SPDX-License-Identifier: MIT */
#ifndef VT_SETTINGS_H
#define VT_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum vt_texel_index {
	VT_INDEX_XOR,
	VT_INDEX_ADD,
	VT_INDEX_CONCAT,
	VT_INDEX_ADDRESS
};

enum vt_allocator {
	VT_ALLOCATOR_ADAPTIVE,
	VT_ALLOCATOR_SPATIAL,
	VT_ALLOCATOR_BALANCE,
	VT_ALLOCATOR_ROUND_ROBIN,
};

enum vt_simd {
	VT_SIMD_AUTO,
	VT_SIMD_BASELINE
};

/* clang-format off */

/* X(field, name, default, "names|in|order", meaning). The field holds the name's number. */
#define VT_CHOICE_SETTINGS(X) \
	X(model, "model", "on", "off|on", "Run the cache model") \
	X(simd, "simd", "auto", "auto|baseline", "Use AVX2 where the host has it, or never") \
	X(compression, "compression", "on", "off|on", "Compress render-target lines") \
	X(merge_writes, "merge-writes", "on", "off|on", \
	  "Write a line that is dirty in both portions once") \
	X(merge_reads, "merge-reads", "on", "off|on", \
	  "Read a line once for all primitives that wait for it") \
	X(merge_adjacent, "merge-adjacent", "on", "off|on", \
	  "Read adjacent render-target lines in one transaction") \
	X(texel_index, "texel-index", "xor", "xor|add|concat|address", \
	  "How a texel cache picks a set") \
	X(allocator, "allocator", "adaptive", "adaptive|spatial|balance|round-robin", \
	  "How raster tiles are given to SMs")

/* X(field, name, default, least, greatest, meaning). A value may end in K or M. */
#define VT_NUMBER_SETTINGS(X) \
	X(threads, "threads", 0, 0, 64, "Host threads that render; 0 is one for each CPU") \
	X(mappings, "mappings", 32768, 0, 49152, \
	  "Host mappings of guest pages; past them, pages are copied around each job") \
	X(loop_limit, "loop-limit", 1 << 20, 1, UINT32_MAX, \
	  "Loop iterations that one shader invocation may run") \
	X(gpcs, "gpcs", 2, 1, 16, "GPCs") \
	X(sms_per_gpc, "sms-per-gpc", 4, 2, 16, "SMs in each GPC; even") \
	X(sm_quads, "sm-quads", 4, 1, 64, \
	  "Quads for which an SM runs an instruction in one cycle") \
	X(step_size, "step-size", 64, 1, 64, "Quads, or block tests, that an SM has in flight") \
	X(tile_cycles, "tile-cycles", 64, 0, 1 << 20, "Cycles for an SM to start a raster tile") \
	X(gpc_cycles, "gpc-cycles", 256, 0, 1 << 20, \
	  "Cycles for a GPC to set up for a cache tile") \
	X(l2_size, "l2-size", 1 << 20, 16 << 10, 64 << 20, "Bytes in the L2") \
	X(l2_tile_percent, "l2-tile-percent", 50, 5, 85, "Share of the L2 that holds cache tiles") \
	X(l2_ways, "l2-ways", 8, 1, 32, "Ways in the rest of the L2, its shared portion") \
	X(l2_latency, "l2-latency", 24, 0, 1 << 20, "Cycles until the L2 answers") \
	X(dram_bandwidth, "dram-bandwidth", 16, 1, 4096, "Bytes that DRAM moves in a cycle") \
	X(dram_latency, "dram-latency", 120, 0, 1 << 20, \
	  "Further cycles until DRAM answers a read") \
	X(dram_burst, "dram-burst", 256, 64, 4096, \
	  "Aligned bytes that one transaction can span; a power of two") \
	X(dram_overhead, "dram-overhead", 16, 0, 4096, \
	  "Bus time that a transaction wastes, in bytes") \
	X(texel_size, "texel-size", 16 << 10, 256, 1 << 20, \
	  "Bytes in each texel cache; a power of two") \
	X(texel_ways, "texel-ways", 4, 1, 32, "Ways in a texel cache; a power of two") \
	X(texel_banks, "texel-banks", 4, 1, 16, \
	  "Banks in a texel cache, and sub-blocks in a block; a power of two") \
	X(queue_length, "queue-length", 4, 4, 64, "Raster tiles that can wait for one SM") \
	X(allocation_threshold, "allocation-threshold", 2, 2, 62, \
	  "A spatial pass needs every queue to hold at most this") \
	X(loading_threshold, "loading-threshold", 1, 1, 61, \
	  "Load balancing starts when a queue holds fewer than this")

/* X(field, name, meaning) */
#define VT_PATH_SETTINGS(X) \
	X(trace, "trace", "File for the access trace")

/* clang-format on */

#define VT_SETTINGS(NUMBER, CHOICE, PATH) \
	VT_CHOICE_SETTINGS(CHOICE) VT_NUMBER_SETTINGS(NUMBER) VT_PATH_SETTINGS(PATH)

#define VT_SETTING_VALUE(field, ...) uint32_t field;
#define VT_SETTING_PATH(field, ...) char *field;

/* The device's properties. */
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
