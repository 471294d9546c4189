/* SPDX-License-Identifier: MIT */
#ifndef VT_MEMORY_H
#define VT_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

#include <drm/vtile_faults.h>

#define VT_WINDOW_SIZE (1ull << 32)

/*
 * An address space as a job sees it: GPU address A is the byte at base + A.
 *
 * The engine calls acquire() for every range before it touches it, on the thread
 * that runs the job, and touches nothing else. The range is not empty and ends
 * within the window. It must stay usable until vt_engine_run() returns. On failure,
 * acquire() gives the fault and sets @fault_address.
 */
struct vt_memory {
	uint8_t *base;
	enum vtile_fault (*acquire)(struct vt_memory *memory, uint32_t address, uint64_t size,
				    bool write, uint32_t *fault_address);
};

#endif /* VT_MEMORY_H */
