// SPDX-License-Identifier: GPL-2.0 OR MIT

#include "vtile_params.h"

/* As for any module parameter, a dash stands for an underscore. */
static bool same_name(const char *given, const char *name)
{
	for (; *name; given++, name++) {
		if ((*given == '-' ? '_' : *given) != *name)
			return false;
	}
	return !*given;
}

static int set_number(__u32 *field, const char *name, const char *text, __u32 least, __u32 greatest,
		      char *error)
{
	const char *end = text;
	__u64 value = 0;

	while (*end >= '0' && *end <= '9' && value <= greatest)
		value = value * 10 + (*end++ - '0');

	if (end == text || *end || value < least || value > greatest) {
		snprintf(error, VTILE_PARAM_ERROR_SIZE,
			 "%s must be a number from %u to %u, not '%.40s'", name, least, greatest,
			 text);
		return -EINVAL;
	}
	*field = value;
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
#define PARAM_ENTRY(field, initial, least, greatest, meaning) \
	{ #field, &params->field, least, greatest },
	const struct {
		const char *name;
		__u32 *field;
		__u32 least;
		__u32 greatest;
	} table[] = { VTILE_PARAMS(PARAM_ENTRY){} }, *p;

	for (p = table; p->name; p++) {
		if (same_name(name, p->name))
			return set_number(p->field, p->name, value, p->least, p->greatest, error);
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
