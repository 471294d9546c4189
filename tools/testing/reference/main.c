// SPDX-License-Identifier: MIT

/*
 * Usage: reference <TRACE. Checks every result, time, decision and counter of the trace,
 * and prints the names of the counters that were not zero.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "reference.h"

static char **words;
static char *text;
static int64_t line_number;
static GQueue predicted;
static GHashTable *settings, *counters, *reported, *exercised;
static bool in_job;

void mismatch(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fprintf(stderr, "line %ld, \"%s\": %s\n", line_number, text,
		g_strdup_vprintf(format, arguments));
	va_end(arguments);
	exit(1);
}

const char *word(int n)
{
	if (n >= (int)g_strv_length(words))
		mismatch("too few words");
	return words[n];
}

int64_t decimal(int n)
{
	return strtoll(word(n), NULL, 10);
}

int64_t hexadecimal(int n)
{
	return strtoll(word(n), NULL, 16);
}

void check_equal(const char *what, int64_t traced, int64_t computed)
{
	if (traced != computed)
		mismatch("%s is %ld, not %ld", what, traced, computed);
}

void check_result(int n, bool hit)
{
	if (!g_str_equal(word(n), hit ? "hit" : "miss"))
		mismatch("it should %s", hit ? "hit" : "miss");
}

#define FORMAT(format)                                           \
	({                                                       \
		va_list arguments;                               \
		char *formatted;                                 \
                                                                 \
		va_start(arguments, format);                     \
		formatted = g_strdup_vprintf(format, arguments); \
		va_end(arguments);                               \
		formatted;                                       \
	})

void predict(const char *format, ...)
{
	g_queue_push_tail(&predicted, FORMAT(format));
}

static const char *setting_text(const char *name)
{
	const char *value = g_hash_table_lookup(settings, name);

	if (!value)
		mismatch("%s was not set", name);
	return value;
}

int64_t setting(const char *name)
{
	char *suffix;
	int64_t value = strtoll(setting_text(name), &suffix, 10);

	return value << (*suffix == 'K' ? 10 : *suffix == 'M' ? 20 : 0);
}

bool setting_is(const char *name, const char *value)
{
	return g_str_equal(setting_text(name), value);
}

int sm_count(void)
{
	return setting("gpcs") * setting("sms-per-gpc");
}

void count(int64_t amount, const char *format, ...)
{
	char *name = FORMAT(format);

	g_hash_table_insert(counters, name, (void *)(counted("%s", name) + amount));
}

int64_t counted(const char *format, ...)
{
	g_autofree char *name = FORMAT(format);

	return (int64_t)g_hash_table_lookup(counters, name);
}

static void set(void)
{
	g_hash_table_insert(settings, g_strdup(word(1)), g_strdup(word(2)));
}

static void begin_job(void)
{
	if (in_job)
		mismatch("the last job did not end");
	in_job = true;
	g_hash_table_remove_all(counters);
	g_hash_table_remove_all(reported);
	l2_select(decimal(1));
	texel_begin_job();
	clock_begin_job();
}

static void check_counter(void)
{
	if (!g_hash_table_size(reported))
		clock_end_job();
	g_hash_table_add(reported, g_strdup(word(1)));
	/* Bin lists appear in the trace only as lines. */
	if (!g_str_equal(word(1), "bin_entries"))
		check_equal(word(1), decimal(2), counted("%s", word(1)));
	if (decimal(2))
		g_hash_table_add(exercised, g_strdup(word(1)));
}

static void end_job(void)
{
	GHashTableIter iterator;
	void *name;

	in_job = false;
	if (g_str_equal(word(1), "failed")) {
		l2_empty();
		return;
	}
	g_hash_table_iter_init(&iterator, counters);
	while (g_hash_table_iter_next(&iterator, &name, NULL))
		if (!g_hash_table_contains(reported, name))
			mismatch("counter %s is missing", (char *)name);
}

static void check_version(void)
{
	check_equal("the version", decimal(1), 1);
}

static const struct record {
	const char *name;
	void (*check)(void);
	enum {
		REQUEST,
		STRUCTURE,
		DECISION
	} kind;
} records[] = {
	{ "block", texel_block, REQUEST },
	{ "sample", texel_sample, REQUEST },
	{ "target", l2_target, REQUEST },
	{ "read", l2_shared_request, REQUEST },
	{ "write", l2_shared_request, REQUEST },
	{ "drop", l2_drop, REQUEST },
	{ "gather", l2_gather, REQUEST },
	{ "store", l2_store, REQUEST },
	{ "discard", l2_discard, REQUEST },
	{ "resolve", l2_resolve, REQUEST },
	{ "step", clock_step, STRUCTURE },
	{ "start", clock_start, STRUCTURE },
	{ "finish", clock_finish, STRUCTURE },
	{ "transfer", clock_transfer, STRUCTURE },
	{ "part", clock_part, STRUCTURE },
	{ "tiles", clock_tiles, STRUCTURE },
	{ "done", clock_done, STRUCTURE },
	{ "counter", check_counter, STRUCTURE },
	{ "job", begin_job, STRUCTURE },
	{ "end", end_job, STRUCTURE },
	{ "set", set, STRUCTURE },
	{ "vtile-trace", check_version, STRUCTURE },
	{ "retire", clock_retire, DECISION },
	{ "allocate", NULL, DECISION },
	{ "assign", NULL, DECISION },
};

static void check_record(void)
{
	const struct record *record = records;
	g_autofree char *prediction = NULL;
	g_autofree char *padded = g_strconcat(text, " ", NULL);

	while (!g_str_equal(record->name, word(0)))
		if (++record == records + G_N_ELEMENTS(records))
			mismatch("unknown record");
	if (record->kind != REQUEST)
		clock_settle();

	prediction = g_queue_pop_head(&predicted);
	if (prediction &&
	    !(g_str_has_prefix(padded, prediction) && padded[strlen(prediction)] == ' '))
		mismatch("expected \"%s\"", prediction);
	if (!prediction && (record->kind == DECISION || strstr(padded, " texture ")))
		mismatch("nothing called for it");
	if (record->check)
		record->check();
}

int main(void)
{
	size_t room = 0;
	GHashTableIter iterator;
	void *name;

	settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	counters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	exercised = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	while (getline(&text, &room, stdin) > 0) {
		line_number++;
		words = g_strsplit(g_strchomp(text), " ", 0);
		check_record();
		g_strfreev(words);
	}
	if (in_job || !g_hash_table_size(exercised))
		mismatch("the trace ends early");

	g_hash_table_iter_init(&iterator, exercised);
	while (g_hash_table_iter_next(&iterator, &name, NULL))
		puts(name);
	return 0;
}
