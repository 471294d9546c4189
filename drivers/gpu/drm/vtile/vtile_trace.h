/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM vtile

#if !defined(VTILE_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define VTILE_TRACE_H

#include <linux/tracepoint.h>

#include "vtile_job.h"

/* clang-format off */

TRACE_EVENT(vtile_rebind,
	    TP_PROTO(const struct vtile_job *job),
	    TP_ARGS(job),
	    TP_STRUCT__entry(__field(u32, ctx)
			     __field(u64, job)
			     __field(u32, targets)
			     __field(u32, samples)
			     __field(bool, resized)
			     __field(u32, width)
			     __field(u32, height)),
	    TP_fast_assign(__entry->ctx = job->ctx->hw_id;
			   __entry->job = job->number;
			   __entry->targets = job->ctx->tiling.bound.count;
			   __entry->samples = job->ctx->tiling.bound.samples;
			   __entry->resized = job->outcome.rebind == VTILE_REBIND_RESIZED;
			   __entry->width = job->tile_width;
			   __entry->height = job->tile_height;),
	    TP_printk("ctx=%u job=%llu targets=%u samples=%u resized=%d tile=%ux%u",
		      __entry->ctx, __entry->job, __entry->targets, __entry->samples,
		      __entry->resized, __entry->width, __entry->height)
);

DECLARE_EVENT_CLASS(vtile_job,
		    TP_PROTO(const struct vtile_job *job),
		    TP_ARGS(job),
		    TP_STRUCT__entry(__field(u32, ctx)
				     __field(u64, job)
				     __field(u32, fault)
				     __string(label, job->label)),
		    TP_fast_assign(__entry->ctx = job->ctx->hw_id;
				   __entry->job = job->number;
				   __entry->fault = job->outcome.fault;
				   __assign_str(label);),
		    TP_printk("ctx=%u job=%llu fault=%u label=%s",
			      __entry->ctx, __entry->job, __entry->fault, __get_str(label))
);

DEFINE_EVENT(vtile_job, vtile_job_submit, TP_PROTO(const struct vtile_job *job), TP_ARGS(job));
DEFINE_EVENT(vtile_job, vtile_job_run, TP_PROTO(const struct vtile_job *job), TP_ARGS(job));
DEFINE_EVENT(vtile_job, vtile_job_hang, TP_PROTO(const struct vtile_job *job), TP_ARGS(job));
DEFINE_EVENT(vtile_job, vtile_job_finish, TP_PROTO(const struct vtile_job *job), TP_ARGS(job));

/* clang-format on */

#endif /* VTILE_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE vtile_trace
#include <trace/define_trace.h>
