// SPDX-License-Identifier: MIT

#include "context.h"

#include <linux/capability.h>

#include "file.h"
#include "queue.h"
#include "space.h"
#include "vtile_regs.h"

static unsigned int live_contexts;

struct context *context_get(struct context *context)
{
	context->references++;
	return context;
}

void context_put(void *pointer)
{
	struct context *context = pointer;

	if (--context->references)
		return;
	g_clear_pointer(&context->model, queue_retire_model);
	space_put(context->space);
	g_free(context->ledger);
	g_free(context);
	live_contexts--;
}

int context_create_ioctl(struct call *call, void *argument)
{
	struct drm_vtile_ctx_create *args = argument;
	int error = vtile_check_priority(args->priority, call_is_capable(call, CAP_SYS_NICE));
	struct context *context;

	if (error)
		return error;
	if (call->file->contexts.count >= VTILE_MAX_FILE_CONTEXTS ||
	    live_contexts == VTILE_MAX_CONTEXTS)
		return -ENOSPC;

	live_contexts++;
	context = g_new0(struct context, 1);
	context->priority = args->priority;
	context->space = space_get(call->file->space);
	context->ledger = g_malloc0(vtile_ledger_size(device.counter_slots));
	context->ledger->slots = device.counter_slots;
	vtile_tiling_init(&context->tiling, &device.limits, &device.params);
	args->id = ids_add(&call->file->contexts, context_get(context));
	return 0;
}

int context_destroy_ioctl(struct call *call, void *argument)
{
	const struct drm_vtile_ctx_destroy *args = argument;

	if (args->pad)
		return -EINVAL;
	return ids_remove(&call->file->contexts, args->id) ? 0 : -ENOENT;
}

int context_query_ioctl(struct call *call, void *argument)
{
	struct drm_vtile_ctx_query *args = argument;
	const struct context *context = ids_find(&call->file->contexts, args->id);

	if (!context)
		return -ENOENT;
	args->resets = context->resets;
	vtile_ledger_query(context->ledger, args);
	return 0;
}

static int copy_values(struct call *call, uint64_t to, __u32 *room, const __u64 *values,
		       __u32 count)
{
	int error = copy_to_user(call, to, values, MIN(*room, count) * sizeof(*values));

	if (!error)
		*room = count;
	return error;
}

int context_get_counters_ioctl(struct call *call, void *argument)
{
	struct drm_vtile_get_counters *args = argument;
	const struct context *context = ids_find(&call->file->contexts, args->ctx);
	const __u64 *values;

	if (!context)
		return -ENOENT;
	return vtile_ledger_find(context->ledger, args->job, &values) ?:
		       copy_values(call, args->values, &args->count, values, device.counter_slots);
}

int context_get_tiling_ioctl(struct call *call, void *argument)
{
	struct drm_vtile_get_tiling *args = argument;
	const struct context *context = ids_find(&call->file->contexts, args->ctx);

	if (!context)
		return -ENOENT;
	return copy_values(call, args->values, &args->count, context->tiling.values,
			   VTILE_TILING_COUNT);
}
