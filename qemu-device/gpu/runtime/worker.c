// SPDX-License-Identifier: MIT
#include "gpu/runtime/worker.h"

#include <stdlib.h>

#include "gpu/util.h"

#define FIRST_FOOTPRINTS 1024
#define MAX_FOOTPRINTS (1 << 20)

static void footprints_full(struct vt_kernel_env *env)
{
	struct vt_worker *worker = container_of(env, struct vt_worker, env);
	size_t count = env->footprints_end - worker->footprints;
	struct vt_footprint *larger = NULL;

	if (count < MAX_FOOTPRINTS)
		larger = reallocarray(worker->footprints, 2 * count, sizeof(*larger));
	if (!larger) {
		/* The kernel needs somewhere to write until it notices. */
		vt_control_fail(worker->control, VTILE_FAULT_MEMORY);
		env->footprint = worker->footprints;
		return;
	}
	worker->footprints = larger;
	env->footprint = larger + count;
	env->footprints_end = larger + 2 * count;
}

bool vt_worker_init(struct vt_worker *worker, struct vt_control *control, uint32_t loop_limit)
{
	worker->footprints = calloc(FIRST_FOOTPRINTS, sizeof(*worker->footprints));
	if (!worker->footprints)
		return false;

	worker->control = control;
	worker->env = (struct vt_kernel_env){
		.scratch = worker->scratch,
		.fault = &control->fault,
		.loop_limit = loop_limit,
		.footprints_end = worker->footprints + FIRST_FOOTPRINTS,
		.footprints_full = footprints_full,
	};
	return true;
}

void vt_worker_finish(struct vt_worker *worker)
{
	free(worker->footprints);
}

void vt_worker_begin_pass(struct vt_worker *worker, const struct vt_pass *pass)
{
	worker->pass = pass;
	worker->record = NULL;
	worker->env.memory = pass->memory;
	worker->env.arena = pass->arena;
	worker->env.footprint = worker->footprints;
	for (unsigned int i = 0; i < VTILE_COUNTER_COUNT; i++)
		worker->counters[i] = 0;
}

struct vt_kernel_log vt_worker_take_log(struct vt_worker *worker, const uint32_t *instructions)
{
	struct vt_kernel_log log = {
		.instructions = instructions,
		.footprints = worker->footprints,
		.footprint_count = (uint32_t)(worker->env.footprint - worker->footprints),
	};

	worker->env.footprint = worker->footprints;
	return log;
}
