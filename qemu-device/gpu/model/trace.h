/* SPDX-License-Identifier: MIT */
#ifndef VT_MODEL_TRACE_H
#define VT_MODEL_TRACE_H

/* The access trace. Documentation/trace.rst defines its lines. */

#include "gpu/model/model.h"
#include "gpu/model/purpose.h"

void vt_trace_write(struct vt_trace *trace, const char *format, ...)
	__attribute__((cold, format(printf, 2, 3)));

/* Writes one line, if there is a trace; the arguments are not evaluated otherwise. */
#define VT_TRACE(trace, format, ...)                                       \
	do {                                                               \
		if (__builtin_expect(!!(trace), 0))                        \
			vt_trace_write(trace, format "\n", ##__VA_ARGS__); \
	} while (0)

const char *vt_purpose_name(enum vt_purpose purpose);

/* Contexts are numbered from 1, as each runs its first job. @context is 0 before that. */
void vt_trace_begin_job(struct vt_trace *trace, uint32_t *context);

/* @counters is NULL if the job failed. */
void vt_trace_end_job(struct vt_trace *trace, const uint64_t *counters, uint32_t slots);

#endif /* VT_MODEL_TRACE_H */
