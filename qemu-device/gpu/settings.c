// SPDX-License-Identifier: MIT
#include "gpu/settings.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <drm/vtile_counters.h>

#include "gpu/model/units.h"
#include "gpu/util.h"

enum kind {
	KIND_NUMBER,
	KIND_CHOICE,
	KIND_PATH
};

struct setting {
	const char *name;
	const char *meaning;
	size_t offset;
	enum kind kind;
	uint32_t initial, least, greatest;
	const char *choices, *initial_choice;
};

#define FIELD(field) offsetof(struct vt_settings, field)
#define NUMBER(field, name, initial, least, greatest, meaning) \
	{ name, meaning, FIELD(field), KIND_NUMBER, initial, least, greatest, NULL, NULL },
#define CHOICE(field, name, initial, choices, meaning) \
	{ name, meaning, FIELD(field), KIND_CHOICE, 0, 0, 0, choices, initial },
#define PATH(field, name, meaning) { name, meaning, FIELD(field), KIND_PATH, 0, 0, 0, NULL, NULL },

static const struct setting table[] = { VT_SETTINGS(NUMBER, CHOICE, PATH) };

#define VALUE(type, settings, setting) (*(type *)((char *)(settings) + (setting)->offset))

struct text {
	char string[64];
};

static const struct setting *find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		if (!strcmp(table[i].name, name))
			return &table[i];
	}
	return NULL;
}

static bool __attribute__((format(printf, 2, 3))) refuse(char *error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error, VT_ERROR_SIZE, format, arguments);
	va_end(arguments);
	return false;
}

static struct text number_text(uint32_t value)
{
	struct text text;

	if (value && value % (1 << 20) == 0)
		snprintf(text.string, sizeof(text.string), "%uM", value >> 20);
	else if (value && value % (1 << 10) == 0)
		snprintf(text.string, sizeof(text.string), "%uK", value >> 10);
	else
		snprintf(text.string, sizeof(text.string), "%u", value);
	return text;
}

/* Empty past the last choice. */
static struct text choice_text(const char *choices, uint32_t value)
{
	struct text text;

	for (; value && *choices; choices++)
		value -= *choices == '|';
	snprintf(text.string, sizeof(text.string), "%.*s", (int)strcspn(choices, "|"), choices);
	return text;
}

static struct text value_text(const struct setting *setting, uint32_t value)
{
	return setting->choices ? choice_text(setting->choices, value) : number_text(value);
}

static struct text range_text(const struct setting *setting)
{
	struct text text;

	if (setting->choices)
		snprintf(text.string, sizeof(text.string), "%s", setting->choices);
	else
		snprintf(text.string, sizeof(text.string), "%.10s to %.10s",
			 number_text(setting->least).string, number_text(setting->greatest).string);
	return text;
}

static bool parse_number(const struct setting *setting, const char *string, uint32_t *value)
{
	char *end;
	uint64_t number = strtoull(string, &end, 10);

	if (!isdigit((unsigned char)*string) || number > UINT32_MAX)
		return false;
	if (*end && strchr("kKmM", *end)) {
		number <<= strchr("kK", *end) ? 10 : 20;
		end++;
	}
	if (*end || number < setting->least || number > setting->greatest)
		return false;
	*value = number;
	return true;
}

static bool parse_choice(const struct setting *setting, const char *string, uint32_t *value)
{
	for (uint32_t i = 0;; i++) {
		struct text choice = choice_text(setting->choices, i);

		if (!choice.string[0])
			return false;
		if (!strcmp(choice.string, string)) {
			*value = i;
			return true;
		}
	}
}

static uint32_t initial_value(const struct setting *setting)
{
	uint32_t value = setting->initial;

	if (setting->choices)
		parse_choice(setting, setting->initial_choice, &value);
	return value;
}

/* An empty path stands for none. */
static bool set_path(char **path, const char *value)
{
	char *copy = *value ? strdup(value) : NULL;

	if (*value && !copy)
		return false;
	free(*path);
	*path = copy;
	return true;
}

void vt_settings_init(struct vt_settings *settings)
{
	*settings = (struct vt_settings){};
	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		if (table[i].kind != KIND_PATH)
			VALUE(uint32_t, settings, &table[i]) = initial_value(&table[i]);
	}
}

void vt_settings_finish(struct vt_settings *settings)
{
	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		if (table[i].kind == KIND_PATH)
			set_path(&VALUE(char *, settings, &table[i]), "");
	}
}

bool vt_settings_set(struct vt_settings *settings, const char *name, const char *value,
		     char error[VT_ERROR_SIZE])
{
	const struct setting *setting = find(name);

	if (!setting)
		return refuse(error, "there is no setting '%.64s'", name);
	if (setting->kind == KIND_PATH)
		return set_path(&VALUE(char *, settings, setting), value) ||
		       refuse(error, "%s: out of memory", name);
	if (setting->choices ? parse_choice(setting, value, &VALUE(uint32_t, settings, setting)) :
			       parse_number(setting, value, &VALUE(uint32_t, settings, setting)))
		return true;
	return refuse(error, "%s must be %s %s, not '%.64s'", name,
		      setting->choices ? "one of" : "from", range_text(setting).string, value);
}

char *vt_settings_get(const struct vt_settings *settings, const char *name)
{
	const struct setting *setting = find(name);

	if (!setting)
		return NULL;
	if (setting->kind == KIND_PATH)
		return strdup(VALUE(char *const, settings, setting) ?: "");
	return strdup(value_text(setting, VALUE(const uint32_t, settings, setting)).string);
}

static bool check_powers_of_two(const struct vt_settings *settings, char *error)
{
	static const char *const names[] = { "dram-burst", "texel-size", "texel-ways",
					     "texel-banks" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const struct setting *setting = find(names[i]);
		uint32_t value = VALUE(const uint32_t, settings, setting);

		if (!powerof2(value))
			return refuse(error, "%s must be a power of two from %s, not %u", names[i],
				      range_text(setting).string, value);
	}
	return true;
}

bool vt_settings_check(const struct vt_settings *settings, char error[VT_ERROR_SIZE])
{
	uint32_t least_texel_size = settings->texel_ways * VT_WIDEST_BLOCK_LINES * VT_LINE_SIZE;

	if (!check_powers_of_two(settings, error))
		return false;
	if (settings->sms_per_gpc % 2)
		return refuse(error, "sms-per-gpc must be an even number from %s, not %u",
			      range_text(find("sms-per-gpc")).string, settings->sms_per_gpc);
	if (settings->gpcs * settings->sms_per_gpc > VTILE_MAX_SMS)
		return refuse(error, "gpcs must be from 1 to %u with sms-per-gpc=%u, not %u",
			      VTILE_MAX_SMS / settings->sms_per_gpc, settings->sms_per_gpc,
			      settings->gpcs);
	if (settings->texel_size < least_texel_size)
		return refuse(error, "texel-size must be at least %u with texel-ways=%u, not %u",
			      least_texel_size, settings->texel_ways, settings->texel_size);
	if (settings->allocation_threshold + VT_TILES_PER_SM > settings->queue_length)
		return refuse(
			error,
			"allocation-threshold must be from 2 to %u with queue-length=%u, not %u",
			settings->queue_length - VT_TILES_PER_SM, settings->queue_length,
			settings->allocation_threshold);
	if (settings->loading_threshold >= settings->allocation_threshold)
		return refuse(
			error,
			"loading-threshold must be from 1 to %u with allocation-threshold=%u, not %u",
			settings->allocation_threshold - 1, settings->allocation_threshold,
			settings->loading_threshold);
	if (settings->trace && !settings->model)
		return refuse(error, "trace needs model=on");
	return true;
}

bool vt_settings_describe(unsigned int index, const char **name, char help[VT_ERROR_SIZE])
{
	const struct setting *setting;

	if (index >= ARRAY_SIZE(table))
		return false;
	setting = &table[index];
	*name = setting->name;
	if (setting->kind == KIND_PATH)
		snprintf(help, VT_ERROR_SIZE, "%s (default none)", setting->meaning);
	else
		snprintf(help, VT_ERROR_SIZE, "%s (%s, default %s)", setting->meaning,
			 range_text(setting).string,
			 value_text(setting, initial_value(setting)).string);
	return true;
}

uint32_t vt_settings_tile_portion(const struct vt_settings *settings)
{
	return settings->l2_size / VT_LINE_SIZE * settings->l2_tile_percent / 100 * VT_LINE_SIZE;
}

/* One group of tiles for each pair of SMs, laid out as near to a square as their number allows. */
void vt_settings_tile_grid(const struct vt_settings *settings, uint32_t *columns, uint32_t *rows)
{
	uint32_t groups = settings->gpcs * settings->sms_per_gpc / 2;
	uint32_t group_rows = 1;

	for (uint32_t n = 2; n * n <= groups; n++) {
		if (groups % n == 0)
			group_rows = n;
	}
	*columns = groups / group_rows * VT_GROUP_SIDE;
	*rows = group_rows * VT_GROUP_SIDE;
}
