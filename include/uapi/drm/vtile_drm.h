/* SPDX-License-Identifier: MIT */
#ifndef _VTILE_DRM_H_
#define _VTILE_DRM_H_

#include "drm.h"

#if defined(__cplusplus)
extern "C" {
#endif

/**
 * DOC: Rules
 *
 * Padding and unknown flags must be zero. Structures grow only at the end, and
 * zero in a new field keeps the old behaviour. Deadlines are absolute
 * CLOCK_MONOTONIC times. An unknown handle or context gives ENOENT, any other
 * bad argument EINVAL, and a removed device ENODEV.
 */

#define DRM_VTILE_GET_PARAM 0x00
#define DRM_VTILE_BO_CREATE 0x01
#define DRM_VTILE_BO_MMAP_OFFSET 0x02
#define DRM_VTILE_BO_WAIT 0x03
#define DRM_VTILE_VM_BIND 0x04
#define DRM_VTILE_CTX_CREATE 0x05
#define DRM_VTILE_CTX_DESTROY 0x06
#define DRM_VTILE_CTX_QUERY 0x07
#define DRM_VTILE_SUBMIT 0x08
#define DRM_VTILE_GET_COUNTERS 0x09
#define DRM_VTILE_GET_TILING 0x0a

#define DRM_VTILE_IOWR(nr, type) \
	DRM_IOWR(DRM_COMMAND_BASE + DRM_VTILE_##nr, struct drm_vtile_##type)
#define DRM_VTILE_IOW(nr, type) DRM_IOW(DRM_COMMAND_BASE + DRM_VTILE_##nr, struct drm_vtile_##type)

#define DRM_IOCTL_VTILE_GET_PARAM DRM_VTILE_IOWR(GET_PARAM, get_param)
#define DRM_IOCTL_VTILE_BO_CREATE DRM_VTILE_IOWR(BO_CREATE, bo_create)
#define DRM_IOCTL_VTILE_BO_MMAP_OFFSET DRM_VTILE_IOWR(BO_MMAP_OFFSET, bo_mmap_offset)
#define DRM_IOCTL_VTILE_BO_WAIT DRM_VTILE_IOW(BO_WAIT, bo_wait)
#define DRM_IOCTL_VTILE_VM_BIND DRM_VTILE_IOW(VM_BIND, vm_bind)
#define DRM_IOCTL_VTILE_CTX_CREATE DRM_VTILE_IOWR(CTX_CREATE, ctx_create)
#define DRM_IOCTL_VTILE_CTX_DESTROY DRM_VTILE_IOW(CTX_DESTROY, ctx_destroy)
#define DRM_IOCTL_VTILE_CTX_QUERY DRM_VTILE_IOWR(CTX_QUERY, ctx_query)
#define DRM_IOCTL_VTILE_SUBMIT DRM_VTILE_IOWR(SUBMIT, submit)
#define DRM_IOCTL_VTILE_GET_COUNTERS DRM_VTILE_IOWR(GET_COUNTERS, get_counters)
#define DRM_IOCTL_VTILE_GET_TILING DRM_VTILE_IOWR(GET_TILING, get_tiling)

/**
 * enum drm_vtile_param - Facts about the device.
 */
enum drm_vtile_param {
	/** @DRM_VTILE_PARAM_GPCS: Number of GPCs. */
	DRM_VTILE_PARAM_GPCS,
	/** @DRM_VTILE_PARAM_SMS_PER_GPC: SMs in each GPC; a pair shares a texel cache. */
	DRM_VTILE_PARAM_SMS_PER_GPC,
	/** @DRM_VTILE_PARAM_L2_SIZE: Bytes in the L2. */
	DRM_VTILE_PARAM_L2_SIZE,
	/** @DRM_VTILE_PARAM_L2_TILE_PORTION: Bytes of the L2 that hold cache tiles. */
	DRM_VTILE_PARAM_L2_TILE_PORTION,
	/** @DRM_VTILE_PARAM_TEXEL_CACHE_SIZE: Bytes in each texel cache. */
	DRM_VTILE_PARAM_TEXEL_CACHE_SIZE,
	/** @DRM_VTILE_PARAM_MODEL: 1 if the cache model is on. */
	DRM_VTILE_PARAM_MODEL,
	/** @DRM_VTILE_PARAM_THREADS: Host threads that render. */
	DRM_VTILE_PARAM_THREADS,
	/** @DRM_VTILE_PARAM_VA_START: Lowest GPU address that can be bound. */
	DRM_VTILE_PARAM_VA_START,
	/** @DRM_VTILE_PARAM_VA_END: First GPU address past the address space. */
	DRM_VTILE_PARAM_VA_END,
};

/**
 * struct drm_vtile_get_param - Read one fact about the device.
 */
struct drm_vtile_get_param {
	/** @param: An &enum drm_vtile_param. */
	__u32 param;
	/** @pad: Zero. */
	__u32 pad;
	/** @value: Returns the value. */
	__u64 value;
};

#define DRM_VTILE_PAGE_SIZE 4096

/**
 * struct drm_vtile_bo_create - Create a zeroed buffer.
 */
struct drm_vtile_bo_create {
	/** @size: Bytes wanted, at most the address space. Returns the size in whole pages. */
	__u64 size;
	/** @flags: Zero. */
	__u32 flags;
	/** @handle: Returns the GEM handle. */
	__u32 handle;
};

/**
 * struct drm_vtile_bo_mmap_offset - Get the offset to pass to mmap().
 *
 * A buffer imported from another driver gives EINVAL: map its dma-buf instead.
 */
struct drm_vtile_bo_mmap_offset {
	/** @handle: The buffer. */
	__u32 handle;
	/** @pad: Zero. */
	__u32 pad;
	/** @offset: Returns the offset. */
	__u64 offset;
};

/* Wait for the jobs that write the buffer, not for those that only read it. */
#define DRM_VTILE_BO_WAIT_WRITERS (1 << 0)

/**
 * struct drm_vtile_bo_wait - Wait until jobs have finished with a buffer.
 *
 * Fails with ETIME at the deadline.
 */
struct drm_vtile_bo_wait {
	/** @handle: The buffer. */
	__u32 handle;
	/** @flags: DRM_VTILE_BO_WAIT_WRITERS or zero. */
	__u32 flags;
	/** @deadline_ns: When to give up; zero polls. */
	__s64 deadline_ns;
};

#define DRM_VTILE_VM_BIND_READ_ONLY (1 << 0)
#define DRM_VTILE_VM_BIND_UNBIND (1 << 1)

/**
 * struct drm_vtile_vm_bind - Place a whole buffer in the file's address space.
 *
 * A buffer has at most one address in a file. Closing its handle unbinds it.
 * Submitted jobs that list the buffer keep the range until they finish; until
 * then binding over it fails with EBUSY, as does binding over a bound range or
 * binding a bound buffer.
 */
struct drm_vtile_vm_bind {
	/** @handle: The buffer. */
	__u32 handle;
	/** @flags: One DRM_VTILE_VM_BIND_* flag, or zero. */
	__u32 flags;
	/** @address: A multiple of DRM_VTILE_PAGE_SIZE; zero to unbind. */
	__u64 address;
};

/**
 * enum drm_vtile_priority - Order in which contexts are served.
 */
enum drm_vtile_priority {
	/** @DRM_VTILE_PRIORITY_NORMAL: The default. */
	DRM_VTILE_PRIORITY_NORMAL,
	/** @DRM_VTILE_PRIORITY_LOW: Background work. */
	DRM_VTILE_PRIORITY_LOW,
	/** @DRM_VTILE_PRIORITY_HIGH: Needs CAP_SYS_NICE or DRM master, else EACCES. */
	DRM_VTILE_PRIORITY_HIGH,
};

/**
 * struct drm_vtile_ctx_create - Create a context.
 *
 * A context runs its jobs in order, and has its own bound targets, cache model
 * and counters. A file can have 128 and the device 1024; one more gives ENOSPC.
 */
struct drm_vtile_ctx_create {
	/** @priority: An &enum drm_vtile_priority. */
	__u32 priority;
	/** @id: Returns the context, which is never zero. */
	__u32 id;
};

/**
 * struct drm_vtile_ctx_destroy - Destroy a context.
 *
 * It does not wait, and jobs that were submitted still run. The same goes for
 * closing the file, unless a signal killed the process: then those that the
 * device has not been given are cancelled.
 */
struct drm_vtile_ctx_destroy {
	/** @id: The context. */
	__u32 id;
	/** @pad: Zero. */
	__u32 pad;
};

/**
 * struct drm_vtile_ctx_query - Ask why a context's jobs failed.
 */
struct drm_vtile_ctx_query {
	/** @id: The context. */
	__u32 id;
	/** @resets: Returns how many device resets its jobs caused. After one, submit gives EIO. */
	__u32 resets;
	/** @failed_job: Returns the number of its last failed job, or zero. */
	__u64 failed_job;
	/** @fault: Returns that job's enum vtile_fault. */
	__u32 fault;
	/** @fault_address: Returns the GPU address of the page or packet at fault. */
	__u32 fault_address;
};

#define DRM_VTILE_BUFFER_READ (1 << 0)
#define DRM_VTILE_BUFFER_WRITE (1 << 1)

/**
 * struct drm_vtile_buffer - A bound buffer that a job uses.
 */
struct drm_vtile_buffer {
	/** @handle: The buffer; it may be listed once. */
	__u32 handle;
	/** @flags: At least one DRM_VTILE_BUFFER_* flag, for implicit fencing. */
	__u32 flags;
};

/**
 * struct drm_vtile_target - A colour, depth or stencil target of a job's pass.
 */
struct drm_vtile_target {
	/** @handle: The buffer, which the job must list as written. */
	__u32 handle;
	/** @offset: Where the surface starts in the buffer. */
	__u32 offset;
	/** @format: A renderable enum vtile_format. */
	__u32 format;
	/** @samples: 1 or 4, the same for all of a job's targets. */
	__u32 samples;
};

/**
 * struct drm_vtile_sync - A syncobj to wait for or to signal.
 */
struct drm_vtile_sync {
	/** @handle: The syncobj. */
	__u32 handle;
	/** @pad: Zero. */
	__u32 pad;
	/** @point: The timeline point, or zero for a binary syncobj. */
	__u64 point;
};

#define DRM_VTILE_MAX_STRIDE 256

/**
 * struct drm_vtile_array - An array whose elements may grow in later versions.
 *
 * Bytes of an element that the driver does not know must be zero, else E2BIG.
 */
struct drm_vtile_array {
	/** @pointer: The first element. */
	__u64 pointer;
	/** @count: Number of elements. */
	__u32 count;
	/** @stride: Bytes in one element, at most DRM_VTILE_MAX_STRIDE. */
	__u32 stride;
};

#define DRM_VTILE_SUBMIT_END_OF_FRAME (1 << 0)

#define DRM_VTILE_MAX_BUFFERS 16384
#define DRM_VTILE_MAX_TARGETS 10
#define DRM_VTILE_MAX_SYNCS 256
#define DRM_VTILE_LABEL_SIZE 32

/**
 * struct drm_vtile_submit - Queue a job.
 *
 * The job waits for @waits, for earlier writers of its buffers, and for earlier
 * readers of those that it writes, whether they succeed or not. A wait must
 * already have a fence. A submission that is refused changes nothing.
 */
struct drm_vtile_submit {
	/** @ctx: The context. */
	__u32 ctx;
	/** @flags: DRM_VTILE_SUBMIT_END_OF_FRAME or zero. */
	__u32 flags;
	/** @commands: GPU address of the packets, a multiple of 4. */
	__u64 commands;
	/** @commands_size: Bytes of packets, a multiple of 4. Zero makes an empty job. */
	__u64 commands_size;
	/** @buffers: Each &struct drm_vtile_buffer that the job uses. */
	struct drm_vtile_array buffers;
	/** @targets: Each &struct drm_vtile_target of the pass. They decide the tile size. */
	struct drm_vtile_array targets;
	/** @waits: Each &struct drm_vtile_sync that must signal first. */
	struct drm_vtile_array waits;
	/** @signals: Each &struct drm_vtile_sync that receives the job's fence. */
	struct drm_vtile_array signals;
	/** @label: A name for traces, ended by a zero byte. */
	char label[DRM_VTILE_LABEL_SIZE];
	/** @job: Returns the job's number in its context, counting from 1. */
	__u64 job;
};

/* How many of a context's latest jobs keep their counters. */
#define DRM_VTILE_JOB_HISTORY 64

/**
 * struct drm_vtile_get_counters - Read the counters of a context or of one of its jobs.
 *
 * Fails with EBUSY if the job has not finished, and with ENOENT if it was never
 * submitted or is no longer in the history.
 */
struct drm_vtile_get_counters {
	/** @ctx: The context. */
	__u32 ctx;
	/** @count: Room in @values. Returns how many there are; those that fit are copied. */
	__u32 count;
	/** @job: A job's number, or zero for the sum of all finished jobs. */
	__u64 job;
	/** @values: An array of __u64, laid out as vtile_counters.h says. */
	__u64 values;
};

/**
 * struct drm_vtile_get_tiling - Read the inputs and the result of a context's last sizing.
 */
struct drm_vtile_get_tiling {
	/** @ctx: The context. */
	__u32 ctx;
	/** @count: Room in @values. Returns how many there are; those that fit are copied. */
	__u32 count;
	/** @values: An array of __u64 indexed by enum vtile_tiling_field. */
	__u64 values;
};

#if defined(__cplusplus)
}
#endif

#endif /* _VTILE_DRM_H_ */
