// SPDX-License-Identifier: MIT

/* Model time: the clocks of the SMs, the GPCs, the texel caches and DRAM. */

#include "reference.h"

static struct {
	int64_t job, part, now;
	int64_t sm[MAX_SMS], gpc[MAX_SMS], texel[MAX_SMS];
	int64_t dram, backlog; /* in bytes */
} clocks;

/* A record whose requests are still coming. */
static struct action {
	enum {
		NONE,
		TRANSFER,
		STEP,
		START,
		RETIRE
	} kind;
	int sm;
	int64_t busy, requests, texel_cycles, cost;
	bool reads;
} action;

static int64_t divide_up(int64_t a, int64_t b)
{
	return (a + b - 1) / b;
}

void clock_begin_job(void)
{
	clocks = (typeof(clocks)){ 0 };
}

int clock_current_sm(void)
{
	return action.sm;
}

void clock_add_request(void)
{
	action.requests++;
}

void clock_add_texel_cycle(void)
{
	action.texel_cycles++;
}

void clock_add_transfer(const char *purpose, bool read, int64_t bytes, bool joins)
{
	if (action.kind == NONE)
		mismatch("a transfer that nothing pays for");
	count(!joins, "dram_%ss", read ? "read" : "write");
	count(bytes, "dram_%s_bytes", read ? "read" : "write");
	count(!joins, "dram_%s_transactions", purpose);
	count(bytes, "dram_%s_bytes", purpose);
	action.cost += bytes + (joins ? 0 : setting("dram-overhead"));
	action.reads |= read;
}

static void catch_up(void)
{
	int64_t idle = MAX(clocks.now * setting("dram-bandwidth") - clocks.dram, 0);

	clocks.dram += idle;
	clocks.backlog = MAX(clocks.backlog - idle, 0);
}

static void drain_backlog(int64_t new_backlog)
{
	catch_up();
	clocks.dram += clocks.backlog;
	clocks.backlog = new_backlog;
}

static int64_t memory_ready(void)
{
	int64_t dram = clocks.now;

	if (action.cost) {
		catch_up();
		clocks.dram += action.cost;
		dram = divide_up(clocks.dram, setting("dram-bandwidth")) +
		       (action.reads ? setting("dram-latency") : 0);
	}
	if (!action.requests)
		return clocks.now;
	return MAX(dram, clocks.now + action.requests) + setting("l2-latency");
}

static void count_for_sm(int sm, int64_t amount, const char *name)
{
	count(amount, "%s", name);
	count(amount, "sm%d.%s", sm, name);
}

static void advance_sm(int64_t time)
{
	count_for_sm(action.sm, action.busy, "busy_cycles");
	count_for_sm(action.sm, time - clocks.now - action.busy, "stall_cycles");
	clocks.sm[action.sm] = time;
}

static void settle_step(void)
{
	int64_t *texel = &clocks.texel[action.sm / 2];
	int64_t ready = memory_ready();

	if (action.texel_cycles) {
		*texel = MAX(*texel, clocks.now) + action.texel_cycles;
		ready = MAX(ready, *texel);
	}
	advance_sm(MAX(ready, clocks.now + action.busy));
}

static void settle_start(void)
{
	int64_t ready = memory_ready();

	advance_sm(MAX(ready, clocks.gpc[action.sm / setting("sms-per-gpc")]) + action.busy);
	allocator_run(clocks.now);
}

void clock_settle(void)
{
	if (action.kind == TRANSFER)
		clocks.job = memory_ready();
	else if (action.kind == STEP)
		settle_step();
	else if (action.kind == START)
		settle_start();
	else if (action.kind == RETIRE)
		drain_backlog(action.cost);
	action = (struct action){ 0 };
}

static void move_to(int64_t time)
{
	check_equal("the time", decimal(1), time);
	clocks.now = time;
}

void clock_transfer(void)
{
	move_to(clocks.job);
	action.kind = TRANSFER;
}

void clock_part(void)
{
	move_to(clocks.job);
	clocks.part = clocks.job;
	for (int sm = 0; sm < sm_count(); sm++)
		clocks.sm[sm] = clocks.job;
	allocator_begin_part();
}

void clock_tiles(void)
{
	int64_t latest = 0;

	for (int sm = 0; sm < sm_count(); sm++)
		latest = MAX(latest, clocks.sm[sm]);
	move_to(latest);
	count(latest - clocks.part, "geometry_cycles");
	allocator_run(latest);
}

/* Checks that the record is from the SM whose turn it is. */
static int take_turn(bool geometry)
{
	int64_t earliest = INT64_MAX;
	int next = -1;

	for (int sm = 0; sm < sm_count(); sm++) {
		int64_t time = MAX(clocks.sm[sm], clocks.now);

		if ((geometry || allocator_has_work(sm)) && time < earliest) {
			earliest = time;
			next = sm;
		}
	}
	check_equal("the SM", decimal(2), next);
	move_to(earliest);
	return next;
}

void clock_start(void)
{
	int sm = take_turn(false);
	int64_t *gpc = &clocks.gpc[sm / setting("sms-per-gpc")];

	if (allocator_start(sm, decimal(3), decimal(4))) {
		*gpc = MAX(*gpc, clocks.now) + setting("gpc-cycles");
		count(1, "gpc_setups");
	}
	count(decimal(6), "fragments");
	action = (struct action){ START, sm, .busy = setting("tile-cycles") + decimal(5) };
}

void clock_step(void)
{
	bool geometry = g_str_equal(word(3), "geometry"), test = g_str_equal(word(3), "test");
	int sm = take_turn(geometry);

	if (!geometry && (!allocator_is_running(sm) || decimal(4) > setting("step-size")))
		mismatch("a step with no tile, or too large");
	count_for_sm(sm, geometry || test ? 0 : decimal(4), "quads");
	count_for_sm(sm, decimal(5), "instructions");
	action = (struct action){
		STEP,
		sm,
		.busy = divide_up(decimal(5), setting("sm-quads")) + decimal(6) + test * decimal(4),
	};
	l2_begin_step();
}

void clock_finish(void)
{
	allocator_finish(take_turn(false));
}

void clock_retire(void)
{
	action.kind = RETIRE;
}

void clock_done(void)
{
	allocator_end_part();
	drain_backlog(0);
	clocks.job = divide_up(clocks.dram, setting("dram-bandwidth"));
	move_to(clocks.job);
}

void clock_end_job(void)
{
	count(clocks.job, "cycles");
	for (int sm = 0; sm < sm_count(); sm++)
		count_for_sm(sm,
			     clocks.job - counted("sm%d.busy_cycles", sm) -
				     counted("sm%d.stall_cycles", sm),
			     "idle_cycles");
}
