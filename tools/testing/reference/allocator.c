// SPDX-License-Identifier: MIT

/* The order of tiles, the queues and the allocator's passes. */

#include "reference.h"

struct cache_tile {
	int64_t column, row, unfinished;
	uint64_t gpcs; /* that have set up for it */
};

struct raster_tile {
	int64_t column, row;
	int home;
	struct cache_tile *cache_tile;
};

static GPtrArray *order, *cache_tiles;
static guint next;
static GQueue queues[MAX_SMS];
static struct raster_tile *running[MAX_SMS];
static const char *last_mode;

static void add_cache_tile(int64_t column, int64_t row)
{
	int64_t across = decimal(5) / decimal(7), down = decimal(6) / decimal(8);
	struct cache_tile *cache_tile = g_new0(struct cache_tile, 1);

	*cache_tile = (struct cache_tile){ .column = column, .row = row };
	g_ptr_array_add(cache_tiles, cache_tile);
	for (int64_t n = 0; n < across * down; n++) {
		int64_t x = n / 4 % (across / 2) * 2 + n % 2,
			y = n / 4 / (across / 2) * 2 + n / 2 % 2;
		struct raster_tile tile = { column * across + x, row * down + y, y / 2 * across + x,
					    cache_tile };

		if (tile.column * decimal(7) >= decimal(2) || tile.row * decimal(8) >= decimal(3))
			continue;
		g_ptr_array_add(order, g_memdup2(&tile, sizeof(tile)));
		cache_tile->unfinished++;
	}
}

void allocator_begin_part(void)
{
	g_clear_pointer(&order, g_ptr_array_unref);
	g_clear_pointer(&cache_tiles, g_ptr_array_unref);
	order = g_ptr_array_new_with_free_func(g_free);
	cache_tiles = g_ptr_array_new_with_free_func(g_free);
	for (int64_t row = 0; row * decimal(6) < decimal(3); row++)
		for (int64_t column = 0; column * decimal(5) < decimal(2); column++)
			add_cache_tile(column, row);

	for (int sm = 0; sm < MAX_SMS; sm++) {
		g_queue_clear(&queues[sm]);
		running[sm] = NULL;
	}
	next = 0;
	last_mode = NULL;
}

static struct raster_tile *next_tile(void)
{
	return next < order->len ? order->pdata[next] : NULL;
}

static void begin_pass(int64_t time, const char *mode)
{
	g_autoptr(GString) lengths = g_string_new("");

	for (int sm = 0; sm < sm_count(); sm++)
		g_string_append_printf(lengths, " %u", queues[sm].length);
	predict("allocate %ld %s%s", time, mode, lengths->str);
	if (last_mode && !g_str_equal(last_mode, mode))
		count(1, "switches_to_%s", mode);
	last_mode = mode;
}

static void assign(int sm, const char *counter)
{
	predict("assign %d %ld %ld", sm, next_tile()->column, next_tile()->row);
	g_queue_push_tail(&queues[sm], next_tile());
	count(1, "%s", counter);
	next++;
}

static bool spatial_pass(int64_t time)
{
	const struct cache_tile *block = next_tile()->cache_tile;

	for (int sm = 0; sm < sm_count(); sm++)
		if (queues[sm].length > setting("allocation-threshold"))
			return false;
	begin_pass(time, "spatial");
	while (next_tile() && next_tile()->cache_tile == block)
		assign(next_tile()->home, "tiles_spatial");
	return true;
}

static int shortest_queue(void)
{
	int shortest = 0;

	for (int sm = 0; sm < sm_count(); sm++)
		if (queues[sm].length < queues[shortest].length)
			shortest = sm;
	return shortest;
}

static bool has_room(int sm)
{
	return next_tile() && queues[sm].length < setting("queue-length");
}

static bool balancing_pass(int64_t time)
{
	if (queues[shortest_queue()].length >= setting("loading-threshold"))
		return false;
	begin_pass(time, "balance");
	while (has_room(shortest_queue()))
		assign(shortest_queue(), "tiles_balanced");
	return true;
}

static bool round_robin_pass(int64_t time)
{
	if (!has_room(next % sm_count()))
		return false;
	begin_pass(time, "round-robin");
	while (has_room(next % sm_count()))
		assign(next % sm_count(), "tiles_round_robin");
	return true;
}

void allocator_run(int64_t time)
{
	bool adaptive = setting_is("allocator", "adaptive");

	while (next_tile() &&
	       (((adaptive || setting_is("allocator", "spatial")) && spatial_pass(time)) ||
		((adaptive || setting_is("allocator", "balance")) && balancing_pass(time)) ||
		(setting_is("allocator", "round-robin") && round_robin_pass(time))))
		;
}

bool allocator_is_running(int sm)
{
	return running[sm];
}

bool allocator_has_work(int sm)
{
	return running[sm] || queues[sm].length;
}

bool allocator_start(int sm, int64_t column, int64_t row)
{
	uint64_t gpc = 1ull << sm / setting("sms-per-gpc");
	struct raster_tile *tile = g_queue_pop_head(&queues[sm]);
	bool first;

	if (running[sm] || !tile || tile->column != column || tile->row != row)
		mismatch("that is not the SM's next tile");
	running[sm] = tile;
	count(1, "raster_tiles");
	count(1, "sm%d.tiles", sm);
	count(queues[sm].length, "queue_depth");
	count(queues[sm].length, "sm%d.queue_depth", sm);

	first = !(tile->cache_tile->gpcs & gpc);
	tile->cache_tile->gpcs |= gpc;
	return first;
}

void allocator_finish(int sm)
{
	struct cache_tile *cache_tile;

	if (!running[sm])
		mismatch("the SM has no tile");
	cache_tile = running[sm]->cache_tile;
	running[sm] = NULL;
	if (!--cache_tile->unfinished) {
		predict("retire %ld %ld", cache_tile->column, cache_tile->row);
		count(1, "cache_tiles");
	}
}

void allocator_end_part(void)
{
	for (guint i = 0; i < cache_tiles->len; i++)
		check_equal("a cache tile's unfinished tiles",
			    ((struct cache_tile *)cache_tiles->pdata[i])->unfinished, 0);
}
