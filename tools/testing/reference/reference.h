/* SPDX-License-Identifier: MIT */
#ifndef REFERENCE_H
#define REFERENCE_H

/*
 * A plain simulator of the modelled machine, written from Documentation/trace.rst. It
 * shares no code with the device, and is as slow as clarity needs.
 */

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define LINE_BYTES 64
#define MAX_SMS 64

/* The record being checked, as words. */
const char *word(int n);
int64_t decimal(int n);
int64_t hexadecimal(int n);

G_NORETURN void mismatch(const char *format, ...) G_GNUC_PRINTF(1, 2);
void check_equal(const char *what, int64_t traced, int64_t computed);
void check_result(int n, bool hit);

/* Says how the next record that has not been predicted yet must begin. */
void predict(const char *format, ...) G_GNUC_PRINTF(1, 2);

int64_t setting(const char *name);
bool setting_is(const char *name, const char *value);
int sm_count(void);

/* Adds to a counter of the job. */
void count(int64_t amount, const char *format, ...) G_GNUC_PRINTF(2, 3);
int64_t counted(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A set of ways, with the most recently used first. */
struct way {
	char *tag;
	const char *dirty_for; /* a purpose, or NULL */
};

GQueue *find_set(GHashTable *sets, int64_t number);
GHashTable *new_sets(void);
struct way *take_way(GQueue *set, const char *tag);
void free_way(void *way);

/* l2.c */
void l2_select(int64_t context);
void l2_empty(void);
void l2_begin_step(void);
void l2_shared_request(void);
void l2_drop(void);
void l2_target(void);
void l2_gather(void);
void l2_store(void);
void l2_discard(void);
void l2_resolve(void);

/* texel.c */
void texel_begin_job(void);
void texel_sample(void);
void texel_block(void);

/* allocator.c */
void allocator_begin_part(void);
void allocator_run(int64_t time);
bool allocator_has_work(int sm);
bool allocator_is_running(int sm);
/* Returns whether the SM's GPC is new to the cache tile. */
bool allocator_start(int sm, int64_t column, int64_t row);
void allocator_finish(int sm);
void allocator_end_part(void);

/* clock.c */
void clock_begin_job(void);
void clock_add_request(void);
void clock_add_texel_cycle(void);
void clock_add_transfer(const char *purpose, bool read, int64_t bytes, bool joins);
void clock_settle(void);
void clock_transfer(void);
void clock_part(void);
void clock_tiles(void);
void clock_start(void);
void clock_step(void);
void clock_finish(void);
void clock_retire(void);
void clock_done(void);
void clock_end_job(void);
int clock_current_sm(void);

#endif /* REFERENCE_H */
