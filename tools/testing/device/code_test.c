// SPDX-License-Identifier: MIT
/* Under TCG, QEMU must discard what it has translated from a page when the GPU writes it. */

#include <kselftest_harness.h>
#include <sys/mman.h>
#include <vtile/vtile.h>

/* mov $value, %eax; ret */
#define RETURN_VALUE(value) { 0xb8 | (value) << 8, 0xc300 }

TEST(cpu_runs_the_code_that_the_gpu_wrote)
{
	struct vtile_device *device = vtile_device_open();
	struct vtile_context *context;
	struct vtile_job *job;
	struct vtile_bo *bo;
	void *code;

	ASSERT_NE(NULL, device) TH_LOG("%s", vtile_error());
	context = vtile_context_create(device, DRM_VTILE_PRIORITY_NORMAL);
	bo = vtile_bo_create(device, DRM_VTILE_PAGE_SIZE, NULL);
	ASSERT_TRUE(context && bo) TH_LOG("%s", vtile_error());
	job = vtile_job_create(context);
	code = vtile_bo_map(bo, VTILE_READ);
	ASSERT_TRUE(job && code) TH_LOG("%s", vtile_error());
	ASSERT_EQ(0, mprotect(code, bo->size, PROT_READ | PROT_EXEC));

	for (int value = 1; value <= 3; value++) {
		VTILE_EMIT(job, fill, vtile_job_use(job, bo, VTILE_WRITE), 8, RETURN_VALUE(value));
		ASSERT_EQ(value, vtile_job_submit(job, "code", 0));
		ASSERT_EQ(0, vtile_context_wait(context, 0, VTILE_FOREVER));
		EXPECT_EQ(value, ((int (*)(void))code)());
	}

	vtile_job_destroy(job);
	vtile_bo_destroy(bo);
	vtile_context_destroy(context);
	vtile_device_destroy(device);
}

TEST_HARNESS_MAIN
