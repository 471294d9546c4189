/* SPDX-License-Identifier: MIT */
#ifndef VTILE_VTILE_H
#define VTILE_VTILE_H

#include <string.h>

#include <drm/vtile_counters.h>
#include <drm/vtile_drm.h>
#include <vtile/asm.h>
#include <vtile/packets.h>

#pragma GCC visibility push(default)

/**
 * DOC: Conventions
 *
 * A function that fails returns a negative errno value, or NULL with errno
 * set, and vtile_error() says why. Functions that destroy accept NULL. Threads
 * may share a device and its buffers; a context and its jobs are for one
 * thread at a time.
 */

struct vtile_device;
struct vtile_context;

/**
 * vtile_error() - Describe this thread's last failure.
 *
 * Return: one line, which lasts until the thread's next failure.
 */
const char *vtile_error(void);

/**
 * vtile_device_open() - Find the first vtile device and open its render node.
 *
 * Return: the device, or NULL.
 */
struct vtile_device *vtile_device_open(void);

/**
 * vtile_device_create() - Use a node that is already open.
 * @fd: The node, which is duplicated. Nothing else may bind buffers in its file.
 *
 * Return: the device, or NULL.
 */
struct vtile_device *vtile_device_create(int fd);

/**
 * vtile_device_destroy() - Close a device, after its contexts and buffers.
 * @device: The device.
 */
void vtile_device_destroy(struct vtile_device *device);

/**
 * vtile_device_fd() - Get the node, for libdrm's functions.
 * @device: The device.
 *
 * Return: a file descriptor that the device still owns.
 */
int vtile_device_fd(const struct vtile_device *device);

/**
 * vtile_device_param() - Read one fact about a device.
 * @device: The device.
 * @param: The fact.
 * @value: Returns it.
 *
 * Return: zero or an error.
 */
int vtile_device_param(const struct vtile_device *device, enum drm_vtile_param param,
		       uint64_t *value);

/**
 * struct vtile_bo - A buffer. Its members are for reading.
 * @address: Where the GPU sees it.
 * @size: Its bytes, in whole pages.
 * @handle: Its GEM handle.
 */
struct vtile_bo {
	uint32_t address;
	uint32_t size;
	uint32_t handle;
};

/**
 * vtile_bo_create() - Make a buffer and give it a GPU address.
 * @device: The device.
 * @size: Bytes wanted.
 * @data: What to fill them with, or NULL for zeroes.
 *
 * The address depends only on the calls that created and destroyed buffers before.
 *
 * Return: the buffer, or NULL.
 */
struct vtile_bo *vtile_bo_create(struct vtile_device *device, uint64_t size, const void *data);

/**
 * vtile_bo_destroy() - Release a buffer. Jobs that were submitted with it still run.
 * @bo: The buffer.
 */
void vtile_bo_destroy(struct vtile_bo *bo);

#define VTILE_READ DRM_VTILE_BUFFER_READ
#define VTILE_WRITE DRM_VTILE_BUFFER_WRITE
#define VTILE_NO_WAIT (1 << 2)

/**
 * vtile_bo_map() - Give the CPU a buffer, once the jobs that would conflict have finished.
 * @bo: The buffer.
 * @access: VTILE_READ, VTILE_WRITE or both. Add VTILE_NO_WAIT to order the accesses yourself.
 *
 * The mapping lasts as long as the buffer. Ask for VTILE_WRITE again before each
 * change, so that the next job drops the buffer from the modelled L2.
 *
 * Return: its first byte, or NULL.
 */
void *vtile_bo_map(struct vtile_bo *bo, unsigned int access);

/**
 * vtile_shader_create() - Assemble a shader into a new buffer.
 * @device: The device.
 * @text: The source.
 * @packet: Returns the packet that binds it.
 *
 * Return: the buffer, or NULL.
 */
struct vtile_bo *vtile_shader_create(struct vtile_device *device, const char *text,
				     struct vtile_packet_shader *packet);

/**
 * struct vtile_image - A 2D image in a buffer of its own.
 * @width: Of the first level.
 * @height: Of the first level.
 * @format: Of its pixels.
 * @layout: Of its pixels.
 * @samples: In each pixel; zero means 1.
 * @levels: Mipmap levels; zero means 1, and any past the 1x1 level are dropped.
 * @bo: Returns the buffer, to be passed to vtile_bo_destroy().
 * @level: Returns where each level lies.
 */
struct vtile_image {
	uint32_t width;
	uint32_t height;
	enum vtile_format format;
	enum vtile_layout layout;
	uint32_t samples;
	uint32_t levels;
	struct vtile_bo *bo;
	struct vtile_texture_level level[VTILE_MAX_LEVELS];
};

/**
 * vtile_image_create() - Lay an image out and make its buffer.
 * @device: The device.
 * @image: The description, which is completed.
 *
 * Return: zero or an error.
 */
int vtile_image_create(struct vtile_device *device, struct vtile_image *image);

/**
 * vtile_image_surface() - Describe a level for a pass or a copy.
 * @image: The image.
 * @level: The level.
 *
 * Return: the surface.
 */
struct vtile_surface vtile_image_surface(const struct vtile_image *image, unsigned int level);

/**
 * vtile_image_texture() - Describe an image for sampling.
 * @image: The image.
 *
 * Return: a packet for fragment slot 0 that filters trilinearly and repeats.
 */
struct vtile_packet_texture vtile_image_texture(const struct vtile_image *image);

/**
 * vtile_level_size() - Find the width or height of a mipmap level.
 * @size: That of the first level.
 * @level: The level.
 *
 * Return: its pixels.
 */
static inline uint32_t vtile_level_size(uint32_t size, unsigned int level)
{
	return size >> level ? size >> level : 1;
}

/**
 * vtile_context_create() - Make a context, whose jobs run in order.
 * @device: The device.
 * @priority: How it is served.
 *
 * Return: the context, or NULL.
 */
struct vtile_context *vtile_context_create(struct vtile_device *device,
					   enum drm_vtile_priority priority);

/**
 * vtile_context_destroy() - Wait for a context's jobs, and destroy it.
 * @context: The context.
 */
void vtile_context_destroy(struct vtile_context *context);

/**
 * vtile_context_syncobj() - Get a context's fences.
 * @context: The context.
 *
 * Return: a timeline syncobj whose point N signals when job N has finished.
 */
uint32_t vtile_context_syncobj(const struct vtile_context *context);

#define VTILE_FOREVER INT64_MAX

/**
 * vtile_context_wait() - Wait for a job, and check the context for faults.
 * @context: The context.
 * @job: A number from vtile_job_submit(), or zero for the latest.
 * @deadline_ns: A CLOCK_MONOTONIC time, zero to poll, or VTILE_FOREVER.
 *
 * Return: zero, -ETIME at the deadline, or -EIO if any of the context's jobs has
 * faulted since the last such report. vtile_error() names the job and the fault.
 */
int vtile_context_wait(struct vtile_context *context, uint64_t job, int64_t deadline_ns);

/**
 * struct vtile_counters - The counters of a job or a context.
 * @count: Slots that the device has.
 * @model: Whether it keeps the model's counters.
 * @values: Indexed by slot; vtile_counter_info() describes them.
 */
struct vtile_counters {
	uint32_t count;
	bool model;
	uint64_t values[VTILE_MAX_COUNTER_SLOTS];
};

/**
 * vtile_context_counters() - Read counters.
 * @context: The context.
 * @job: A recent job that has finished, or zero for the sum of all finished jobs.
 * @counters: Returns them.
 *
 * Return: zero or an error.
 */
int vtile_context_counters(const struct vtile_context *context, uint64_t job,
			   struct vtile_counters *counters);

/**
 * vtile_context_tiling() - Read the inputs and the result of the driver's last tile sizing.
 * @context: The context.
 * @values: Returns them, indexed by enum vtile_tiling_field.
 *
 * Return: zero or an error.
 */
int vtile_context_tiling(const struct vtile_context *context, uint64_t values[VTILE_TILING_COUNT]);

/**
 * struct vtile_job - Packets being recorded. Only the inline emitters use its members.
 * @next: Where the next packet goes.
 * @room: Bytes left there.
 *
 * Recording cannot fail: vtile_job_submit() reports what went wrong during it.
 */
struct vtile_job {
	char *next;
	size_t room;
};

/**
 * vtile_job_create() - Make an empty job.
 * @context: Where it will run.
 *
 * Return: the job, or NULL.
 */
struct vtile_job *vtile_job_create(struct vtile_context *context);

/**
 * vtile_job_destroy() - Release a job. What it submitted still runs.
 * @job: The job.
 */
void vtile_job_destroy(struct vtile_job *job);

/**
 * vtile_job_use() - List a buffer, which must then exist until the job is submitted.
 * @job: The job.
 * @bo: The buffer. Listing it again is cheap, and adds to @access.
 * @access: VTILE_READ, VTILE_WRITE or both.
 *
 * Return: its GPU address.
 */
uint32_t vtile_job_use(struct vtile_job *job, struct vtile_bo *bo, unsigned int access);

/**
 * vtile_job_begin_pass() - Emit the start of a pass, list its buffers, and tell the
 * driver of its targets.
 * @job: The job.
 * @pass: The pass.
 */
void vtile_job_begin_pass(struct vtile_job *job, const struct vtile_packet_begin_pass *pass);

/**
 * vtile_job_wait_for() - Hold a job back until a syncobj has signalled.
 * @job: The job.
 * @syncobj: The syncobj.
 * @point: Its timeline point, or zero if it is binary.
 */
void vtile_job_wait_for(struct vtile_job *job, uint32_t syncobj, uint64_t point);

/**
 * vtile_job_submit() - Queue a job, and empty it for the next recording even on failure.
 * @job: The job.
 * @label: A name for traces, which is cut to fit.
 * @flags: DRM_VTILE_SUBMIT_END_OF_FRAME or zero.
 *
 * A context has VTILE_JOBS_IN_FLIGHT command buffers and takes them in turn, so
 * this waits for the job that many back.
 *
 * Return: the job's number in its context, from 1, or an error.
 */
int64_t vtile_job_submit(struct vtile_job *job, const char *label, uint32_t flags);

#define VTILE_JOBS_IN_FLIGHT 16

/* The emitters' slow path. */
bool vtile_job_grow(struct vtile_job *job);

static inline void vtile_emit(struct vtile_job *job, enum vtile_packet_type type,
			      const void *packet, size_t size)
{
	uint32_t header = VTILE_PACKET_HEADER(type, size);

	if (job->room < sizeof(header) + size && !vtile_job_grow(job))
		return;
	memcpy(job->next, &header, sizeof(header));
	memcpy(job->next + sizeof(header), packet, size);
	job->next += sizeof(header) + size;
	job->room -= sizeof(header) + size;
}

/* vtile_emit_draw(job, &draw), and so on for each packet. */
#define VTILE_EMITTER(NAME, name)                                                      \
	static inline void vtile_emit_##name(struct vtile_job *job,                    \
					     const struct vtile_packet_##name *packet) \
	{                                                                              \
		vtile_emit(job, VTILE_PACKET_##NAME, packet, sizeof(*packet));         \
	}
VTILE_PACKETS(VTILE_EMITTER)

/* Emits a packet from its members: VTILE_EMIT(job, draw, .count = 3, .instances = 1). */
#define VTILE_EMIT(job, name, ...) \
	vtile_emit_##name(job, &(const struct vtile_packet_##name){ __VA_ARGS__ })

#pragma GCC visibility pop

#endif /* VTILE_VTILE_H */
