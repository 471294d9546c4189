// SPDX-License-Identifier: GPL-2.0 OR MIT

#include "vtile_params.h"

struct param {
	const char *name;
	size_t offset;
	__u32 least;
	__u32 greatest;
};

#define PARAM_ENTRY(name, initial, least, greatest, meaning) \
	{ #name, offsetof(struct vtile_params, name), least, greatest },

static const struct param table[] = { VTILE_PARAMS(PARAM_ENTRY)
				      /* The end. */
				      {} };

/* As for any module parameter, a dash stands for an underscore. */
static bool same_name(const char *given, const char *name)
{
	for (; *name; given++, name++) {
		if ((*given == '-' ? '_' : *given) != *name)
			return false;
	}
	return !*given;
}

static int set_number(struct vtile_params *params, const struct param *param, const char *text,
		      char *error)
{
	const char *end = text;
	__u64 value = 0;

	while (*end >= '0' && *end <= '9' && value <= param->greatest)
		value = value * 10 + (*end++ - '0');

	if (end == text || *end || value < param->least || value > param->greatest) {
		snprintf(error, VTILE_PARAM_ERROR_SIZE,
			 "%s must be a number from %u to %u, not '%.40s'", param->name,
			 param->least, param->greatest, text);
		return -EINVAL;
	}
	*(__u32 *)((char *)params + param->offset) = value;
	return 0;
}

/**
 * vtile_params_set() - Set one parameter from its text.
 * @params: The parameters.
 * @name: Which one.
 * @value: A decimal number.
 * @error: On failure, a message that names the valid range.
 *
 * Return: 0, -ENOENT for an unknown name, or -EINVAL for a bad value.
 */
int vtile_params_set(struct vtile_params *params, const char *name, const char *value,
		     char error[VTILE_PARAM_ERROR_SIZE])
{
	for (const struct param *param = table; param->name; param++) {
		if (same_name(name, param->name))
			return set_number(params, param, value, error);
	}
	snprintf(error, VTILE_PARAM_ERROR_SIZE, "there is no parameter '%.40s'", name);
	return -ENOENT;
}

/**
 * vtile_params_check() - Check the parameters against each other.
 * @params: The parameters.
 * @error: On failure, the cause.
 *
 * Return: 0 or -EINVAL.
 */
int vtile_params_check(const struct vtile_params *params, char error[VTILE_PARAM_ERROR_SIZE])
{
	if (params->fixed_height && !params->fixed_width) {
		snprintf(error, VTILE_PARAM_ERROR_SIZE, "fixed_height needs fixed_width");
		return -EINVAL;
	}
	return 0;
}
