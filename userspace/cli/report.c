// SPDX-License-Identifier: MIT
#include "report.h"

#define TILING_FIELD(name, unit, meaning) { #name, unit },

static const struct {
	const char *name, *unit;
} tiling_fields[] = { VTILE_TILING_FIELDS(TILING_FIELD) };

void report_add(json_object *object, const char *name, uint64_t value)
{
	json_object_object_add(object, name, json_object_new_uint64(value));
}

json_object *report_section(json_object *report, const char *name)
{
	json_object *section = json_object_new_object();

	json_object_object_add(report, name, section);
	return section;
}

static char *counter_name(const struct vtile_counter_info *info)
{
	return info->group ? g_strdup_printf("%s%u.%s", info->group, info->index, info->name) :
			     g_strdup(info->name);
}

void report_add_counters(json_object *section, const struct vtile_counters *counters)
{
	struct vtile_counter_info info;

	for (uint32_t slot = 0; slot < counters->count; slot++) {
		if (vtile_counter_info(slot, counters->model, &info)) {
			g_autofree char *name = counter_name(&info);

			report_add(section, name, counters->values[slot]);
		}
	}
}

void report_add_tiling(json_object *section, const uint64_t values[VTILE_TILING_COUNT])
{
	for (int i = 0; i < VTILE_TILING_COUNT; i++)
		report_add(section, tiling_fields[i].name, values[i]);
}

static GHashTable *units_by_name(void)
{
	GHashTable *units = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct vtile_counter_info info;

	for (uint32_t slot = 0; slot < VTILE_MAX_COUNTER_SLOTS; slot++)
		if (vtile_counter_info(slot, true, &info))
			g_hash_table_insert(units, counter_name(&info), (char *)info.unit);
	for (int i = 0; i < VTILE_TILING_COUNT; i++)
		g_hash_table_insert(units, g_strdup(tiling_fields[i].name),
				    (char *)tiling_fields[i].unit);
	return units;
}

static void append_section(GString *text, json_object *section, GHashTable *units)
{
	json_object_object_foreach(section, name, value) {
		const char *unit = g_hash_table_lookup(units, name);

		g_string_append_printf(text, "  %-28s %14s%s%s\n", name,
				       json_object_get_string(value), unit ? " " : "",
				       unit ? unit : "");
	}
}

static void append_text(GString *text, json_object *report)
{
	g_autoptr(GHashTable) units = units_by_name();

	json_object_object_foreach(report, name, section) {
		g_string_append_printf(text, "%s\n", name);
		append_section(text, section, units);
	}
}

void report_write(json_object *report, bool json, const char *path)
{
	const int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
			  JSON_C_TO_STRING_NOSLASHESCAPE;
	g_autoptr(GString) text = g_string_new(NULL);

	if (json)
		g_string_printf(text, "%s\n", json_object_to_json_string_ext(report, style));
	else
		append_text(text, report);
	write_output(path, text->str, text->len);
}
