// SPDX-License-Identifier: MIT
/* Each bad argument is refused in a call that is otherwise valid, as the test then shows. */

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/syscall.h>

#include "selftest.h"

#define UNKNOWN 9999

FIXTURE(arguments)
{
	struct client client;
	struct bo color;
	struct bo depth;
	struct bo unbound;
	struct job job;
};

/* A job with something in every array, after one whose fence it waits for. */
FIXTURE_SETUP(arguments)
{
	self->client = client_open();
	self->color = bo_create(&self->client, PAGE);
	self->depth = bo_create(&self->client, PAGE);
	self->unbound = bo_create_unbound(&self->client, 2 * PAGE);

	job_init(&self->job, &self->client);
	job_submit(&self->job);
	job_after(&self->job, self->job.signal.handle, 0);
	job_target(&self->job, &self->color, VTILE_FORMAT_RGBA8_UNORM, 1);
	job_target(&self->job, &self->depth, VTILE_FORMAT_Z32_FLOAT, 1);
	job_fill(&self->job, self->color.address, PAGE, 7);
}

FIXTURE_TEARDOWN(arguments)
{
	close(self->client.fd);
}

/* With @field set to @value, @attempt must give @error. */
#define REFUSES_WITH(attempt, error, field, value) \
	do {                                       \
		__typeof__(field) valid = field;   \
		field = value;                     \
		EXPECT_EQ(-(error), attempt);      \
		field = valid;                     \
	} while (0)

#define IOCTL(NAME) call(self->client.fd, DRM_IOCTL_VTILE_##NAME, &args)
#define REFUSES(NAME, error, field, value) REFUSES_WITH(IOCTL(NAME), error, args.field, value)
#define SUBMIT_REFUSES(error, field, value) \
	REFUSES_WITH(job_try_submit(&self->job), error, self->job.field, value)

/* The refusals must have taken no job number and bound no targets. */
static void expect_job_accepted(struct __test_metadata *_metadata, struct job *job)
{
	EXPECT_EQ(0, FIELD(get_tiling(job->client, job->args.ctx), targets));
	EXPECT_EQ(0, job_run(job));
	EXPECT_EQ(2, job->args.job);
	EXPECT_EQ(1, COUNTER(job_counters(job), resizes));
}

TEST_F(arguments, get_param)
{
	struct drm_vtile_get_param args = { .param = DRM_VTILE_PARAM_VA_END };

	REFUSES(GET_PARAM, EINVAL, param, DRM_VTILE_PARAM_VA_END + 1);
	REFUSES(GET_PARAM, EINVAL, pad, 1);
	EXPECT_EQ(0, IOCTL(GET_PARAM));
	EXPECT_EQ(1ull << 32, args.value);
}

TEST_F(arguments, bo_create)
{
	struct drm_vtile_bo_create args = { .size = PAGE };

	REFUSES(BO_CREATE, EINVAL, size, 0);
	REFUSES(BO_CREATE, EINVAL, size, 1ull << 32);
	REFUSES(BO_CREATE, EINVAL, size, UINT64_MAX);
	REFUSES(BO_CREATE, EINVAL, flags, 1);
	EXPECT_EQ(0, IOCTL(BO_CREATE));
}

TEST_F(arguments, bo_mmap_offset)
{
	struct drm_vtile_bo_mmap_offset args = { .handle = self->color.handle };

	REFUSES(BO_MMAP_OFFSET, ENOENT, handle, 0);
	REFUSES(BO_MMAP_OFFSET, ENOENT, handle, UNKNOWN);
	REFUSES(BO_MMAP_OFFSET, EINVAL, pad, 1);
	EXPECT_EQ(0, IOCTL(BO_MMAP_OFFSET));
	EXPECT_EQ(MAP_FAILED,
		  mmap(NULL, 2 * PAGE, PROT_READ, MAP_SHARED, self->client.fd, args.offset));
}

TEST_F(arguments, another_file_cannot_use_a_handle_or_an_offset)
{
	struct drm_vtile_bo_mmap_offset args = { .handle = self->color.handle };
	struct client other = client_open();

	ASSERT_EQ(0, IOCTL(BO_MMAP_OFFSET));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, PAGE, PROT_READ, MAP_SHARED, other.fd, args.offset));
	EXPECT_EQ(-ENOENT, bo_bind(&other, &self->color, 1 << 30, 0));
}

TEST_F(arguments, bo_wait)
{
	struct drm_vtile_bo_wait args = { .handle = self->color.handle };

	REFUSES(BO_WAIT, ENOENT, handle, UNKNOWN);
	REFUSES(BO_WAIT, EINVAL, flags, DRM_VTILE_BO_WAIT_WRITERS << 1);
	EXPECT_EQ(0, IOCTL(BO_WAIT));
}

TEST_F(arguments, bind)
{
	uint64_t start = get_param(&self->client, DRM_VTILE_PARAM_VA_START);
	uint64_t end = get_param(&self->client, DRM_VTILE_PARAM_VA_END);
	struct drm_vtile_vm_bind args = { .handle = self->unbound.handle, .address = 1 << 30 };

	REFUSES(VM_BIND, ENOENT, handle, UNKNOWN);
	REFUSES(VM_BIND, EINVAL, flags, DRM_VTILE_VM_BIND_UNBIND << 1);
	REFUSES(VM_BIND, EINVAL, address, (1 << 30) + 4);
	REFUSES(VM_BIND, EINVAL, address, 0);
	REFUSES(VM_BIND, EINVAL, address, start - 2 * PAGE);
	REFUSES(VM_BIND, EINVAL, address, end - PAGE);
	REFUSES(VM_BIND, EINVAL, address, end + (1 << 30));
	REFUSES(VM_BIND, EINVAL, address, -(uint64_t)PAGE);
	REFUSES(VM_BIND, EBUSY, address, self->depth.address);
	REFUSES(VM_BIND, EBUSY, address, self->depth.address - PAGE);
	REFUSES(VM_BIND, EBUSY, handle, self->color.handle);
	EXPECT_EQ(0, IOCTL(VM_BIND));
}

TEST_F(arguments, unbind)
{
	struct drm_vtile_vm_bind args = { self->color.handle, DRM_VTILE_VM_BIND_UNBIND, 0 };

	REFUSES(VM_BIND, ENOENT, handle, UNKNOWN);
	REFUSES(VM_BIND, EINVAL, handle, self->unbound.handle);
	REFUSES(VM_BIND, EINVAL, address, self->color.address);
	REFUSES(VM_BIND, EINVAL, flags, DRM_VTILE_VM_BIND_UNBIND | DRM_VTILE_VM_BIND_READ_ONLY);
	EXPECT_EQ(0, IOCTL(VM_BIND));
}

TEST_F(arguments, ctx_create)
{
	struct drm_vtile_ctx_create args = { .priority = DRM_VTILE_PRIORITY_LOW };
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct no_capabilities[2] = {};

	REFUSES(CTX_CREATE, EINVAL, priority, DRM_VTILE_PRIORITY_HIGH + 1);
	ASSERT_EQ(0, syscall(SYS_capset, &header, no_capabilities));
	REFUSES(CTX_CREATE, EACCES, priority, DRM_VTILE_PRIORITY_HIGH);

	for (int contexts = 1; contexts < 128; contexts++) {
		ASSERT_EQ(0, IOCTL(CTX_CREATE));
	}
	EXPECT_EQ(-ENOSPC, IOCTL(CTX_CREATE));
}

/* The last test's contexts may still be on their way out. */
TEST(the_device_has_1024_contexts)
{
	struct client client = {};

	for (int contexts = 0; contexts <= 1024; contexts++) {
		if (contexts % 128 == 0)
			client.fd = open(RENDER_NODE, O_RDWR);
		while (contexts < 1024 && VTILE_CALL(&client, CTX_CREATE, ctx_create, 0) == -ENOSPC)
			nap();
	}
	EXPECT_EQ(-ENOSPC, VTILE_CALL(&client, CTX_CREATE, ctx_create, 0));
}

TEST_F(arguments, ctx_destroy)
{
	struct drm_vtile_ctx_destroy args = { .id = self->client.ctx };

	REFUSES(CTX_DESTROY, ENOENT, id, 0);
	REFUSES(CTX_DESTROY, ENOENT, id, UNKNOWN);
	REFUSES(CTX_DESTROY, EINVAL, pad, 1);
	EXPECT_EQ(0, IOCTL(CTX_DESTROY));
	EXPECT_EQ(-ENOENT, IOCTL(CTX_DESTROY));
	EXPECT_EQ(-ENOENT, job_try_submit(&self->job));
}

TEST_F(arguments, ctx_query)
{
	struct drm_vtile_ctx_query args = { .id = self->client.ctx };

	REFUSES(CTX_QUERY, ENOENT, id, UNKNOWN);
	EXPECT_EQ(0, IOCTL(CTX_QUERY));
}

TEST_F(arguments, get_counters)
{
	uint64_t value;
	struct drm_vtile_get_counters args = { self->client.ctx, 1, 0, (uintptr_t)&value };

	REFUSES(GET_COUNTERS, ENOENT, ctx, UNKNOWN);
	REFUSES(GET_COUNTERS, ENOENT, job, 2);
	REFUSES(GET_COUNTERS, EFAULT, values, 0);
	ASSERT_EQ(1, args.count);
	EXPECT_EQ(0, IOCTL(GET_COUNTERS));
}

TEST_F(arguments, get_tiling)
{
	uint64_t value;
	struct drm_vtile_get_tiling args = { self->client.ctx, 1, (uintptr_t)&value };

	REFUSES(GET_TILING, ENOENT, ctx, UNKNOWN);
	REFUSES(GET_TILING, EFAULT, values, 0);
	ASSERT_EQ(1, args.count);
	EXPECT_EQ(0, IOCTL(GET_TILING));
	EXPECT_EQ(VTILE_TILING_COUNT, args.count);
}

TEST_F(arguments, submit)
{
	SUBMIT_REFUSES(ENOENT, args.ctx, 0);
	SUBMIT_REFUSES(ENOENT, args.ctx, UNKNOWN);
	SUBMIT_REFUSES(EINVAL, args.flags, DRM_VTILE_SUBMIT_END_OF_FRAME << 1);
	SUBMIT_REFUSES(EINVAL, args.commands, self->job.commands.address + 2);
	SUBMIT_REFUSES(EINVAL, args.commands, 0);
	SUBMIT_REFUSES(EINVAL, args.commands, (1ull << 32) - 4);
	SUBMIT_REFUSES(EINVAL, args.commands, (1ull << 32) + self->job.commands.address);
	SUBMIT_REFUSES(EINVAL, args.commands_size, 6);
	SUBMIT_REFUSES(EINVAL, args.commands_size, -4ull);

	memset(self->job.args.label, 'x', DRM_VTILE_LABEL_SIZE - 1);
	SUBMIT_REFUSES(EINVAL, args.label[DRM_VTILE_LABEL_SIZE - 1], 'x');
	expect_job_accepted(_metadata, &self->job);
}

TEST_F(arguments, submit_arrays)
{
	struct drm_vtile_submit *args = &self->job.args;
	struct drm_vtile_array *arrays[] = { &args->buffers, &args->targets, &args->waits,
					     &args->signals };
	const uint32_t limits[] = { DRM_VTILE_MAX_BUFFERS, DRM_VTILE_MAX_TARGETS,
				    DRM_VTILE_MAX_SYNCS, DRM_VTILE_MAX_SYNCS };

	for (size_t i = 0; i < ARRAY_SIZE(arrays); i++) {
		struct drm_vtile_array *array = arrays[i];

		REFUSES_WITH(job_try_submit(&self->job), EFAULT, array->pointer, 0);
		REFUSES_WITH(job_try_submit(&self->job), EINVAL, array->count, limits[i] + 1);
		REFUSES_WITH(job_try_submit(&self->job), EINVAL, array->stride, array->stride - 1);
		REFUSES_WITH(job_try_submit(&self->job), EINVAL, array->stride,
			     DRM_VTILE_MAX_STRIDE + 4);
	}
	expect_job_accepted(_metadata, &self->job);
}

TEST_F(arguments, submit_takes_longer_elements_if_their_tails_are_zero)
{
	struct {
		struct drm_vtile_target target;
		uint32_t tail;
	} longer[2] = { { self->job.targets[0], 0 }, { self->job.targets[1], 0 } };

	self->job.args.targets.pointer = (uintptr_t)longer;
	self->job.args.targets.stride = sizeof(longer[0]);
	REFUSES_WITH(job_try_submit(&self->job), E2BIG, longer[1].tail, 1 << 24);
	expect_job_accepted(_metadata, &self->job);
	EXPECT_EQ(8, FIELD(get_tiling(&self->client, self->client.ctx), bytes_per_pixel));
}

TEST_F(arguments, submit_buffers)
{
	SUBMIT_REFUSES(ENOENT, buffers[0].handle, UNKNOWN);
	SUBMIT_REFUSES(EINVAL, buffers[0].handle, self->unbound.handle);
	SUBMIT_REFUSES(EINVAL, buffers[0].handle, self->color.handle);
	SUBMIT_REFUSES(EINVAL, buffers[0].flags, 0);
	SUBMIT_REFUSES(EINVAL, buffers[0].flags, READS | WRITES << 1);
	expect_job_accepted(_metadata, &self->job);
}

TEST_F(arguments, submit_targets)
{
	SUBMIT_REFUSES(ENOENT, targets[1].handle, UNKNOWN);
	SUBMIT_REFUSES(EINVAL, targets[1].handle, self->color.handle);
	SUBMIT_REFUSES(EINVAL, args.buffers.count, 2);
	SUBMIT_REFUSES(EINVAL, buffers[2].flags, READS);
	SUBMIT_REFUSES(EINVAL, targets[1].offset, PAGE);
	SUBMIT_REFUSES(EINVAL, targets[1].offset, 2);
	SUBMIT_REFUSES(EINVAL, targets[1].format, VTILE_FORMAT_NONE);
	SUBMIT_REFUSES(EINVAL, targets[1].format, VTILE_FORMAT_RGB9E5_FLOAT);
	SUBMIT_REFUSES(EINVAL, targets[1].format, VTILE_FORMAT_COUNT);
	SUBMIT_REFUSES(EINVAL, targets[1].samples, 4);

	self->job.args.targets.count = 1;
	SUBMIT_REFUSES(EINVAL, targets[0].samples, 0);
	SUBMIT_REFUSES(EINVAL, targets[0].samples, 2);
	expect_job_accepted(_metadata, &self->job);
}

TEST_F(arguments, submit_syncobjs)
{
	SUBMIT_REFUSES(ENOENT, wait.handle, UNKNOWN);
	SUBMIT_REFUSES(EINVAL, wait.handle, syncobj_create(&self->client));
	SUBMIT_REFUSES(EINVAL, wait.point, 5);
	SUBMIT_REFUSES(EINVAL, wait.pad, 1);
	SUBMIT_REFUSES(ENOENT, signal.handle, UNKNOWN);
	SUBMIT_REFUSES(EINVAL, signal.pad, 1);
	expect_job_accepted(_metadata, &self->job);
}

TEST_HARNESS_MAIN
