// SPDX-License-Identifier: MIT
#include "gpu/model/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VERSION 1

struct vt_trace {
	FILE *file;
	const char *path;
	uint32_t contexts;
	bool broken;
};

void vt_trace_write(struct vt_trace *trace, const char *format, ...)
{
	va_list arguments;

	if (trace->broken)
		return;
	va_start(arguments, format);
	vfprintf(trace->file, format, arguments);
	va_end(arguments);
}

/* The host's own settings are left out, so that equal jobs give equal files. */
static void write_settings(struct vt_trace *trace, const struct vt_settings *settings)
{
	char help[VT_ERROR_SIZE];
	const char *name;

	for (unsigned int i = 0; vt_settings_describe(i, &name, help); i++) {
		char *value = vt_settings_get(settings, name);

		if (value && strcmp(name, "threads") != 0 && strcmp(name, "simd") != 0 &&
		    strcmp(name, "trace") != 0)
			VT_TRACE(trace, "set %s %s", name, value);
		free(value);
	}
}

static bool flush(struct vt_trace *trace)
{
	return fflush(trace->file) == 0 && !ferror(trace->file);
}

struct vt_trace *vt_trace_open(const struct vt_settings *settings, char error[VT_ERROR_SIZE])
{
	struct vt_trace *trace = calloc(1, sizeof(*trace));

	if (trace) {
		trace->path = settings->trace;
		trace->file = fopen(trace->path, "we");
	}
	if (trace && trace->file) {
		VT_TRACE(trace, "vtile-trace %u", VERSION);
		write_settings(trace, settings);
		if (flush(trace))
			return trace;
	}
	snprintf(error, VT_ERROR_SIZE, "trace: cannot write '%.160s': %m", settings->trace);
	vt_trace_close(trace);
	return NULL;
}

void vt_trace_close(struct vt_trace *trace)
{
	if (trace && trace->file)
		fclose(trace->file);
	free(trace);
}

#define PURPOSE_NAME(NAME, name) #name,

const char *vt_purpose_name(enum vt_purpose purpose)
{
	static const char *const names[] = { VT_PURPOSES(PURPOSE_NAME) };

	return names[purpose];
}

void vt_trace_begin_job(struct vt_trace *trace, uint32_t *context)
{
	if (!*context)
		*context = ++trace->contexts;
	VT_TRACE(trace, "job %u", *context);
}

static void write_counter(struct vt_trace *trace, uint32_t slot, uint64_t value)
{
	struct vtile_counter_info info;

	if (!vtile_counter_info(slot, true, &info) || info.source != VTILE_SOURCE_MODEL)
		return;
	if (info.group)
		VT_TRACE(trace, "counter %s%u.%s %" PRIu64, info.group, info.index, info.name,
			 value);
	else
		VT_TRACE(trace, "counter %s %" PRIu64, info.name, value);
}

void vt_trace_end_job(struct vt_trace *trace, const uint64_t *counters, uint32_t slots)
{
	for (uint32_t slot = 0; counters && slot < slots; slot++)
		write_counter(trace, slot, counters[slot]);
	VT_TRACE(trace, "end %s", counters ? "ok" : "failed");

	/* A full disk must not fail the guest's jobs, nor leave a trace with a hole in it. */
	if (!trace->broken && !flush(trace)) {
		fprintf(stderr, "vtile: trace: cannot write '%s': %m; it ends here\n", trace->path);
		trace->broken = true;
	}
}
