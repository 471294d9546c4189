/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef VTILE_PARAMS_H
#define VTILE_PARAMS_H

#include "vtile_portable.h"

/* clang-format off */

/* The module's parameters: X(name, default, least, greatest, meaning). */
#define VTILE_PARAMS(X) \
	X(surface_factor, 85, 1, 400, "Expected size of a compressed surface, in percent") \
	X(aa_factor, 75, 1, 400, "Expected further compression with 4x MSAA, in percent") \
	X(budget_share, 40, 1, 100, "Percent of the L2's tile portion for one cache tile") \
	X(fixed_width, 0, 0, 16384, "Baseline: width of every cache tile; 0 adapts it") \
	X(fixed_height, 0, 0, 16384, "Baseline: height of every cache tile; 0 is the width") \
	X(hang_ms, 10000, 10, 600000, "Milliseconds without progress before a reset") \
	X(job_limit_ms, 120000, 10, 3600000, "Milliseconds that one job may run")

#define VTILE_PARAM_FIELD(name, ...) __u32 name;
#define VTILE_PARAM_DEFAULT(name, value, ...) .name = (value),
#define VTILE_PARAMS_DEFAULTS { VTILE_PARAMS(VTILE_PARAM_DEFAULT) }

/* clang-format on */

struct vtile_params {
	VTILE_PARAMS(VTILE_PARAM_FIELD)
};

#define VTILE_PARAM_ERROR_SIZE 160

int vtile_params_set(struct vtile_params *params, const char *name, const char *value,
		     char error[VTILE_PARAM_ERROR_SIZE]);
int vtile_params_check(const struct vtile_params *params, char error[VTILE_PARAM_ERROR_SIZE]);

#endif /* VTILE_PARAMS_H */
