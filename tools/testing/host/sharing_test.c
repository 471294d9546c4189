// SPDX-License-Identifier: MIT
/*
 * What vtile-host does in place of the DRM core and the VFS. The same program runs in the VM, so
 * each expectation is also checked against Linux.
 */

#include <fcntl.h>
#include <kselftest_harness.h>
#include <limits.h>
#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <vtile/vtile.h>
#include <xf86drm.h>

#include "../selftests/slow_loop.h"
#include "vtile_regs.h"

#define NODE "/dev/dri/renderD128"
#define PAGE DRM_VTILE_PAGE_SIZE
#define FOR_SUBMIT DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT

#define ERRNO_OF(call) ((call) < 0 ? errno : 0)

FIXTURE(gpu)
{
	struct vtile_device *device;
	struct vtile_context *context;
	struct vtile_job *job;
	struct vtile_image image;
	int fd;
};

FIXTURE_SETUP(gpu)
{
	self->device = vtile_device_open();
	ASSERT_NE(NULL, self->device);
	self->fd = vtile_device_fd(self->device);
	self->context = vtile_context_create(self->device, DRM_VTILE_PRIORITY_NORMAL);
	ASSERT_NE(NULL, self->context);
	self->job = vtile_job_create(self->context);
	ASSERT_NE(NULL, self->job);
	self->image = (struct vtile_image){ 4, 4, .format = VTILE_FORMAT_RGBA8_UNORM };
	ASSERT_EQ(0, vtile_image_create(self->device, &self->image));
}

FIXTURE_TEARDOWN(gpu)
{
	vtile_bo_destroy(self->image.bo);
	vtile_job_destroy(self->job);
	vtile_context_destroy(self->context);
	vtile_device_destroy(self->device);
}

/* Submits a job that writes the image and spins until the watchdog ends it. */
static int64_t submit_hang(FIXTURE_DATA(gpu) * self)
{
	static const char *const sources[] = {
		".vertex; loop;" SLOW_ITERATION "endloop",
		".fragment; mov out0, 1.0",
	};
	struct vtile_packet_begin_pass pass = { .width = 4, .height = 4, .samples = 1 };

	for (int i = 0; i < VTILE_STAGE_COUNT; i++) {
		struct vtile_packet_shader shader;
		struct vtile_bo *code = vtile_shader_create(self->device, sources[i], &shader);

		if (!code)
			return -1;
		vtile_job_use(self->job, code, VTILE_READ);
		vtile_emit_shader(self->job, &shader);
	}
	pass.color[0].surface = vtile_image_surface(&self->image, 0);
	vtile_job_begin_pass(self->job, &pass);
	VTILE_EMIT(self->job, draw, .count = 3, .instances = 1000);
	VTILE_EMIT(self->job, end_pass, 0);
	return vtile_job_submit(self->job, "hang", 0);
}

static uint32_t new_syncobj(int fd, uint32_t flags)
{
	uint32_t handle = 0;

	drmSyncobjCreate(fd, flags, &handle);
	return handle;
}

static int sync_file_of_point(int fd, uint32_t timeline, uint64_t point)
{
	uint32_t binary = new_syncobj(fd, 0);
	int sync_file = -1;

	if (!drmSyncobjTransfer(fd, binary, 0, timeline, point, 0))
		drmSyncobjExportSyncFile(fd, binary, &sync_file);
	drmSyncobjDestroy(fd, binary);
	return sync_file;
}

static int sync_file_status(int sync_file)
{
	struct sync_file_info info = {};

	return ioctl(sync_file, SYNC_IOC_FILE_INFO, &info) ? INT_MIN : info.status;
}

static bool readable(int fd, int timeout_ms)
{
	struct pollfd entry = { fd, POLLIN, 0 };

	return poll(&entry, 1, timeout_ms) == 1 && entry.revents == POLLIN;
}

static uint32_t *map_handle(int fd, uint32_t handle, size_t size)
{
	struct drm_vtile_bo_mmap_offset args = { .handle = handle };

	if (drmIoctl(fd, DRM_IOCTL_VTILE_BO_MMAP_OFFSET, &args))
		return MAP_FAILED;
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)args.offset);
}

static int exit_status(pid_t child)
{
	int status;

	return waitpid(child, &status, 0) == child ? status : -1;
}

TEST(libdrm_finds_a_pci_render_node)
{
	int fd = open(NODE, O_RDWR);
	drmDevicePtr listed, own;
	struct stat status;

	ASSERT_EQ(1, drmGetDevices2(DRM_DEVICE_GET_PCI_REVISION, &listed, 1));
	ASSERT_EQ(DRM_BUS_PCI, listed->bustype);
	EXPECT_EQ(VTILE_PCI_VENDOR_ID, listed->deviceinfo.pci->vendor_id);
	EXPECT_EQ(VTILE_PCI_DEVICE_ID, listed->deviceinfo.pci->device_id);
	EXPECT_EQ(VTILE_PCI_REVISION, listed->deviceinfo.pci->revision_id);
	EXPECT_STREQ(NODE, listed->nodes[DRM_NODE_RENDER]);

	ASSERT_EQ(0, drmGetDevice2(fd, 0, &own));
	EXPECT_TRUE(drmDevicesEqual(listed, own));
	EXPECT_EQ(DRM_NODE_RENDER, drmGetNodeTypeFromFd(fd));
	EXPECT_STREQ(NODE, drmGetRenderDeviceNameFromFd(fd));
	EXPECT_STREQ(NODE, drmGetDeviceNameFromFd2(fd));
	ASSERT_EQ(0, fstat(fd, &status));
	EXPECT_TRUE(S_ISCHR(status.st_mode));
	EXPECT_EQ(makedev(226, 128), status.st_rdev);

	EXPECT_EQ(0, fcntl(fd, F_GETFD));
	EXPECT_EQ(FD_CLOEXEC, fcntl(open(NODE, O_RDWR | O_CLOEXEC), F_GETFD));
}

TEST_F(gpu, core_ioctls_fail_as_on_a_render_node)
{
	struct drm_mode_create_dumb dumb = { .width = 1, .height = 1, .bpp = 32 };
	uint64_t value;
	int ends[2];

	EXPECT_EQ(EACCES, ERRNO_OF(ioctl(self->fd, DRM_IOCTL_MODE_CREATE_DUMB, &dumb)));
	EXPECT_EQ(EINVAL, ERRNO_OF(ioctl(self->fd, DRM_IO(DRM_COMMAND_END - 1), NULL)));
	EXPECT_EQ(EFAULT, ERRNO_OF(ioctl(self->fd, DRM_IOCTL_GET_CAP, NULL)));
	EXPECT_EQ(EOPNOTSUPP, ERRNO_OF(drmGetCap(self->fd, DRM_CAP_DUMB_BUFFER, &value)));
	ASSERT_EQ(0, drmGetCap(self->fd, DRM_CAP_PRIME, &value));
	EXPECT_EQ(DRM_PRIME_CAP_IMPORT | DRM_PRIME_CAP_EXPORT, value);

	ASSERT_EQ(0, pipe(ends));
	EXPECT_EQ(ENOTTY, ERRNO_OF(drmGetCap(ends[0], DRM_CAP_PRIME, &value)));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, PAGE, PROT_READ, MAP_SHARED, ends[0], 0));
	EXPECT_EQ(ENODEV, errno);
}

TEST(a_file_lives_until_its_last_descriptor)
{
	int first = open(NODE, O_RDWR), copy = dup(first), other = open(NODE, O_RDWR);
	uint32_t handle = new_syncobj(first, 0);
	pid_t child;

	close(first);
	EXPECT_EQ(ENOENT, ERRNO_OF(drmSyncobjSignal(other, &handle, 1)));
	child = fork();
	if (!child)
		_exit(drmSyncobjSignal(copy, &handle, 1));
	EXPECT_EQ(0, drmSyncobjWait(copy, &handle, 1, INT64_MAX, FOR_SUBMIT, NULL));
	EXPECT_EQ(0, exit_status(child));
}

TEST(closing_unknown_descriptors_does_no_harm)
{
	int fd = open(NODE, O_RDWR);

	ASSERT_EQ(1, new_syncobj(fd, 0));
	closefrom(fd + 1);
	for (int i = 0; i < 200; i++) {
		ASSERT_LE(0, open("/dev/null", O_WRONLY));
	}
	EXPECT_EQ(2, new_syncobj(fd, 0));
}

TEST_F(gpu, mmap_is_limited_to_a_files_own_buffers)
{
	struct drm_vtile_bo_mmap_offset args = { .handle = self->image.bo->handle };
	int other = open(NODE, O_RDWR);

	EXPECT_EQ(MAP_FAILED, map_handle(self->fd, args.handle, self->image.bo->size + PAGE));
	EXPECT_EQ(EINVAL, errno);
	ASSERT_EQ(0, drmIoctl(self->fd, DRM_IOCTL_VTILE_BO_MMAP_OFFSET, &args));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, PAGE, PROT_READ, MAP_SHARED, other, (off_t)args.offset));
	EXPECT_EQ(EACCES, errno);
}

TEST(a_dma_buf_outlives_its_exporter)
{
	struct drm_vtile_bo_create create = { .size = PAGE };
	int exporter = open(NODE, O_RDWR), dma_buf;
	uint32_t handle, again, *words;
	pid_t child;

	ASSERT_EQ(0, drmIoctl(exporter, DRM_IOCTL_VTILE_BO_CREATE, &create));
	ASSERT_EQ(0, drmPrimeHandleToFD(exporter, create.handle, DRM_RDWR, &dma_buf));
	ASSERT_EQ(0, drmPrimeFDToHandle(exporter, dma_buf, &again));
	EXPECT_EQ(create.handle, again);
	close(exporter);
	EXPECT_EQ(PAGE, lseek(dma_buf, 0, SEEK_END));

	child = fork();
	if (!child) {
		int importer = open(NODE, O_RDWR);

		if (drmPrimeFDToHandle(importer, dma_buf, &handle))
			_exit(1);
		*map_handle(importer, handle, PAGE) = 0xc0ffee;
		_exit(0);
	}
	ASSERT_EQ(0, exit_status(child));
	words = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, dma_buf, 0);
	ASSERT_NE(MAP_FAILED, words);
	EXPECT_EQ(0xc0ffee, *words);
}

TEST_F(gpu, prime_refuses_what_it_should)
{
	uint32_t handle = self->image.bo->handle;
	int dma_buf;

	EXPECT_EQ(ENOENT, ERRNO_OF(drmPrimeHandleToFD(self->fd, 9999, 0, &dma_buf)));
	EXPECT_EQ(EINVAL, ERRNO_OF(drmPrimeHandleToFD(self->fd, handle, O_APPEND, &dma_buf)));
	ASSERT_EQ(0, drmPrimeHandleToFD(self->fd, handle, 0, &dma_buf));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, dma_buf, 0));
	EXPECT_EQ(EBADF, ERRNO_OF(drmPrimeFDToHandle(self->fd, 999, &handle)));
	EXPECT_EQ(EINVAL, ERRNO_OF(drmPrimeFDToHandle(self->fd, memfd_create("x", 0), &handle)));
}

TEST_F(gpu, timelines)
{
	uint32_t handles[] = { new_syncobj(self->fd, 0), new_syncobj(self->fd, 0) }, first;
	uint64_t points[] = { 3, 5 }, reached[2];
	struct drm_syncobj_eventfd event = { handles[0], .point = 3, .fd = eventfd(0, 0) };

	ASSERT_EQ(0, drmIoctl(self->fd, DRM_IOCTL_SYNCOBJ_EVENTFD, &event));
	EXPECT_EQ(-EINVAL, drmSyncobjTimelineWait(self->fd, handles, points, 2, 0, 0, NULL));
	EXPECT_EQ(-ETIME,
		  drmSyncobjTimelineWait(self->fd, handles, points, 2, 0, FOR_SUBMIT, NULL));
	EXPECT_EQ(EINVAL, ERRNO_OF(drmSyncobjTransfer(self->fd, handles[0], 3, handles[1], 4, 0)));

	ASSERT_EQ(0, drmSyncobjTimelineSignal(self->fd, &handles[1], &points[1], 1));
	ASSERT_EQ(0, drmSyncobjTimelineWait(self->fd, handles, points, 2, 0, FOR_SUBMIT, &first));
	EXPECT_EQ(1, first);
	EXPECT_EQ(-ETIME,
		  drmSyncobjTimelineWait(self->fd, handles, points, 2, 0,
					 FOR_SUBMIT | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL, NULL));
	EXPECT_FALSE(readable(event.fd, 0));

	ASSERT_EQ(0, drmSyncobjTransfer(self->fd, handles[0], 3, handles[1], 4, 0));
	EXPECT_TRUE(readable(event.fd, -1));
	ASSERT_EQ(0, drmSyncobjQuery(self->fd, handles, reached, 2));
	EXPECT_EQ(3, reached[0]);
	EXPECT_EQ(5, reached[1]);

	ASSERT_EQ(0, drmSyncobjReset(self->fd, handles, 1));
	EXPECT_EQ(-EINVAL, drmSyncobjWait(self->fd, handles, 1, 0, 0, NULL));
}

static void *wait_for_first_syncobj(void *fd)
{
	uint32_t handle = 1;

	return (void *)(intptr_t)drmSyncobjWait(*(int *)fd, &handle, 1, INT64_MAX, FOR_SUBMIT,
						NULL);
}

TEST_F(gpu, a_shared_syncobj_wakes_waiting_threads)
{
	int other = open(NODE, O_RDWR), shared;
	uint32_t handle = new_syncobj(self->fd, 0), imported;
	pthread_t threads[4];
	void *result;

	ASSERT_EQ(0, drmSyncobjHandleToFD(self->fd, handle, &shared));
	ASSERT_EQ(0, drmSyncobjFDToHandle(other, shared, &imported));
	ASSERT_EQ(1, imported);
	EXPECT_EQ(EINVAL, ERRNO_OF(drmSyncobjImportSyncFile(other, imported, shared)));

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, wait_for_first_syncobj, &other));
	}
	ASSERT_EQ(0, drmSyncobjSignal(self->fd, &handle, 1));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		pthread_join(threads[i], &result);
		EXPECT_EQ(NULL, result);
	}
}

/* Exits with zero if the buffer is busy at first, and then idle. */
static void wait_in_another_file(int dma_buf)
{
	struct drm_vtile_bo_wait args = { .flags = DRM_VTILE_BO_WAIT_WRITERS };
	int fd = open(NODE, O_RDWR);

	if (drmPrimeFDToHandle(fd, dma_buf, &args.handle) ||
	    ERRNO_OF(drmIoctl(fd, DRM_IOCTL_VTILE_BO_WAIT, &args)) != ETIME)
		_exit(1);
	args.deadline_ns = INT64_MAX;
	_exit(drmIoctl(fd, DRM_IOCTL_VTILE_BO_WAIT, &args));
}

TEST_F_TIMEOUT(gpu, fences_of_a_hung_job, 120)
{
	struct vtile_context *bystander = vtile_context_create(self->device, 0);
	struct dma_buf_export_sync_file implicit = { .flags = DMA_BUF_SYNC_READ };
	uint32_t timeline = vtile_context_syncobj(self->context);
	struct vtile_job *follower = vtile_job_create(bystander);
	struct sync_merge_data merge = {};
	int dma_buf, hung, cancelled;
	pid_t child;

	ASSERT_EQ(0, drmPrimeHandleToFD(self->fd, self->image.bo->handle, 0, &dma_buf));
	ASSERT_EQ(1, submit_hang(self));
	ASSERT_EQ(2, vtile_job_submit(self->job, "after the hang", 0));
	vtile_job_use(follower, self->image.bo, VTILE_READ);
	ASSERT_EQ(1, vtile_job_submit(follower, "bystander", 0));
	child = fork();
	if (!child)
		wait_in_another_file(dma_buf);

	ASSERT_EQ(0, ioctl(dma_buf, DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &implicit));
	hung = implicit.fd;
	cancelled = sync_file_of_point(self->fd, timeline, 2);
	merge.fd2 = sync_file_of_point(self->fd, vtile_context_syncobj(bystander), 1);
	ASSERT_EQ(0, ioctl(hung, SYNC_IOC_MERGE, &merge));
	EXPECT_EQ(0, sync_file_status(hung));
	EXPECT_FALSE(readable(hung, 0));
	EXPECT_FALSE(readable(merge.fence, 0));
	EXPECT_EQ(-ETIME, vtile_context_wait(bystander, 0, 0));

	ASSERT_TRUE(readable(merge.fence, -1));
	ASSERT_TRUE(readable(cancelled, -1));
	EXPECT_TRUE(readable(hung, 0));
	EXPECT_EQ(-ETIME, sync_file_status(hung));
	EXPECT_EQ(-ETIME, sync_file_status(merge.fence));
	EXPECT_EQ(1, sync_file_status(merge.fd2));
	EXPECT_EQ(0, exit_status(child));
	EXPECT_EQ(-EIO, vtile_job_submit(self->job, "banned", 0));
}

TEST_HARNESS_MAIN
