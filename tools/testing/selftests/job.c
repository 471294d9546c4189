// SPDX-License-Identifier: MIT

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <vtile/asm.h>

#include "job.h"
#include "slow_loop.h"

enum {
	GATE_OPEN,
	GATE_REACHED,
	GATE_REACHED_INDEX
};

#define ARRAY(first) { .pointer = (uintptr_t)(first), .stride = sizeof(*(first)) }

void job_init(struct job *job, struct client *client)
{
	*job = (struct job){
		.client = client,
		.commands = bo_create(client, PAGE),
		.signal.handle = syncobj_create(client),
		.args = { .ctx = client->ctx,
			  .buffers = ARRAY(job->buffers),
			  .targets = ARRAY(job->targets),
			  .waits = ARRAY(&job->wait),
			  .signals = ARRAY(&job->signal),
			  .label = "selftest" },
	};
	job->args.commands = job->commands.address;
	job->args.signals.count = 1;
	job_use(job, &job->commands, READS);
}

void job_use(struct job *job, const struct bo *bo, uint32_t flags)
{
	MUST(job->args.buffers.count < sizeof(job->buffers) / sizeof(job->buffers[0]));
	job->buffers[job->args.buffers.count++] = (struct drm_vtile_buffer){ bo->handle, flags };
}

void job_target(struct job *job, const struct bo *bo, uint32_t format, uint32_t samples)
{
	job_use(job, bo, WRITES);
	job->targets[job->args.targets.count++] = (struct drm_vtile_target){ bo->handle, 0, format,
									     samples };
}

void job_after(struct job *job, uint32_t syncobj, uint64_t point)
{
	job->wait = (struct drm_vtile_sync){ .handle = syncobj, .point = point };
	job->args.waits.count = 1;
}

void job_emit(struct job *job, uint32_t type, const void *packet, uint32_t size)
{
	uint32_t *header = job->commands.words + job->args.commands_size / 4;

	job->args.commands_size += sizeof(*header) + size;
	MUST(job->args.commands_size <= job->commands.size);
	*header = VTILE_PACKET_HEADER(type, size);
	memcpy(header + 1, packet, size);
}

void job_fill(struct job *job, uint32_t address, uint32_t size, uint32_t word)
{
	EMIT(job, FILL, fill, address, size, { word, word, word, word });
}

void job_copy(struct job *job, uint32_t to, uint32_t from, uint32_t size)
{
	EMIT(job, COPY, copy, .src.surface = { from, size, VTILE_FORMAT_R8_UINT, 0 },
	     .dst.surface = { to, size, VTILE_FORMAT_R8_UINT, 0 }, .width = size, .height = 1,
	     .samples = 1);
}

void job_init_fill(struct job *job, struct client *client, const struct bo *bo, uint32_t word)
{
	job_init(job, client);
	job_use(job, bo, WRITES);
	job_fill(job, bo->address, bo->size, word);
}

static struct bo job_upload(struct job *job, const void *data, size_t size)
{
	struct bo bo = bo_create(job->client, size);

	memcpy(bo.words, data, size);
	job_use(job, &bo, READS);
	return bo;
}

void job_shader(struct job *job, enum vtile_stage stage, const char *source)
{
	struct vtile_asm_error error;
	size_t size;
	void *code = vtile_assemble(source, strlen(source), &size, &error);

	must(code, error.message, __FILE__, __LINE__);
	EMIT(job, SHADER, shader, stage, job_upload(job, code, size).address, size);
	free(code);
}

struct bo job_begin_pass(struct job *job, uint32_t width, uint32_t height, float clear)
{
	struct bo image = bo_create(job->client, 4ull * width * height);

	job_target(job, &image, VTILE_FORMAT_RGBA8_UNORM, 1);
	EMIT(job, BEGIN_PASS, begin_pass, .width = width, .height = height, .samples = 1,
	     .color[0] = { .surface = { image.address, 4 * width, VTILE_FORMAT_RGBA8_UNORM, 0 },
			   .load = VTILE_LOAD_CLEAR,
			   .clear.f = { clear, clear, clear, clear } });
	return image;
}

void job_draw(struct job *job, const struct vertex *vertices, uint32_t count)
{
	uint32_t size = count * sizeof(*vertices), color = offsetof(struct vertex, color);
	struct bo mesh = job_upload(job, vertices, size);

	job_shader(job, VTILE_STAGE_VERTEX, ".vertex; mov position, in0; mov out0, in1");
	job_shader(job, VTILE_STAGE_FRAGMENT, ".fragment; mov out0, in0");
	EMIT(job, ATTRIBUTE, attribute, .slot = 0, .format = VTILE_FORMAT_RGB32_FLOAT,
	     .address = mesh.address, .size = size, .stride = sizeof(*vertices));
	EMIT(job, ATTRIBUTE, attribute, .slot = 1, .format = VTILE_FORMAT_RGBA32_FLOAT,
	     .address = mesh.address + color, .size = size - color, .stride = sizeof(*vertices));
	EMIT(job, DRAW, draw, .count = count, .instances = 1);
}

struct bo job_paint(struct job *job, uint32_t width, uint32_t height)
{
	static const struct vertex cover[] = { { -1, -1, 0, { 1, 0, 0, 1 } },
					       { 3, -1, 0, { 1, 0, 0, 1 } },
					       { -1, 3, 0, { 1, 0, 0, 1 } } };
	struct bo image = job_begin_pass(job, width, height, 0);

	job_draw(job, cover, 3);
	EMIT(job, END_PASS, end_pass, 0);
	return image;
}

struct bo job_gate(struct job *job)
{
	/* Storing to an index that it cannot know keeps the compiler from hoisting the load. */
	static const char spin[] = ".vertex; loop; load r0, b0, 2; store b0, r0, 1;"
				   "load r1, b0, 0; if r1; break; endif;" SLOW_ITERATION "endloop";
	struct bo gate = bo_create(job->client, PAGE);

	gate.words[GATE_REACHED_INDEX] = GATE_REACHED;
	job_use(job, &gate, WRITES);
	job_begin_pass(job, 32, 32, 0);
	job_shader(job, VTILE_STAGE_VERTEX, spin);
	job_shader(job, VTILE_STAGE_FRAGMENT, ".fragment; mov out0, 1.0");
	EMIT(job, BUFFER, buffer, VTILE_STAGE_VERTEX, 0, VTILE_BUFFER_WRITABLE, gate.address, PAGE);
	EMIT(job, DRAW, draw, .count = 3, .instances = 1);
	EMIT(job, END_PASS, end_pass, 0);
	return gate;
}

void gate_await(const struct bo *gate)
{
	while (!__atomic_load_n(&gate->words[GATE_REACHED], __ATOMIC_ACQUIRE))
		nap();
}

void gate_open(const struct bo *gate)
{
	__atomic_store_n(&gate->words[GATE_OPEN], 1, __ATOMIC_RELEASE);
}

int job_try_submit(struct job *job)
{
	return call(job->client->fd, DRM_IOCTL_VTILE_SUBMIT, &job->args);
}

void job_submit(struct job *job)
{
	MUST(!job_try_submit(job));
}

bool job_is_done(const struct job *job)
{
	int error = syncobj_wait(job->client, job->signal.handle, job->signal.point, 0);

	MUST(!error || error == -ETIME);
	return !error;
}

int job_wait(const struct job *job)
{
	int fence = syncobj_export(job->client, job->signal.handle);
	int error = sync_file_wait(fence);

	close(fence);
	return error;
}

int job_run(struct job *job)
{
	job_submit(job);
	return job_wait(job);
}

struct counters job_counters(const struct job *job)
{
	return get_counters(job->client, job->args.ctx, job->args.job);
}
