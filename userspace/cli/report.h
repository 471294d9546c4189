/* SPDX-License-Identifier: MIT */
#ifndef REPORT_H
#define REPORT_H

/* A report is a JSON object, whose members are objects of values. */

#include <json.h>

#include "cli.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

void report_add(json_object *object, const char *name, uint64_t value);

/* Adds an empty object to @report, and returns it. */
json_object *report_section(json_object *report, const char *name);

void report_add_counters(json_object *section, const struct vtile_counters *counters);
void report_add_tiling(json_object *section, const uint64_t values[VTILE_TILING_COUNT]);

/* As JSON, or else as aligned lines of name, value and unit. */
void report_write(json_object *report, bool json, const char *path);

#endif /* REPORT_H */
