/* SPDX-License-Identifier: MIT */
#ifndef VT_RUNTIME_WORKER_H
#define VT_RUNTIME_WORKER_H

#include <drm/vtile_counters.h>

#include "gpu/model/record.h"
#include "gpu/runtime/control.h"

/* What one thread needs to run a pass's kernels, in either stage. */
struct vt_worker {
	_Alignas(64) uint32_t scratch[VTILE_MAX_SCRATCH * VT_LANES];
	struct vt_kernel_env env;
	struct vt_footprint *footprints;
	struct vt_control *control;
	const struct vt_pass *pass;
	struct vt_record *record; /* of the current item; NULL with the model off */
	uint64_t counters[VTILE_COUNTER_COUNT];
};

bool vt_worker_init(struct vt_worker *worker, struct vt_control *control, uint32_t loop_limit);
void vt_worker_finish(struct vt_worker *worker);
void vt_worker_begin_pass(struct vt_worker *worker, const struct vt_pass *pass);

/* What the last kernel recorded. It is valid until the next one runs. */
struct vt_kernel_log vt_worker_take_log(struct vt_worker *worker, const uint32_t *instructions);

#endif /* VT_RUNTIME_WORKER_H */
