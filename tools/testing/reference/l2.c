// SPDX-License-Identifier: MIT

/* Both portions of the L2. */

#include "reference.h"

/* A line of the cache-tile portion that is held or evicted. */
struct tile_line {
	int64_t number, size;
	bool dirty;
	GList *held; /* its place in @recency, or NULL */
};

struct l2 {
	GHashTable *shared;
	GHashTable *tile_lines;
	GQueue recency; /* with the most recently used first */
	int64_t occupied;
};

static struct l2 *l2;
static int64_t last_loaded; /* from DRAM, by the current step or gather */

void l2_select(int64_t context)
{
	static GHashTable *contexts;

	if (!contexts)
		contexts = g_hash_table_new(NULL, NULL);
	l2 = g_hash_table_lookup(contexts, (void *)context);
	if (l2)
		return;
	l2 = g_new0(struct l2, 1);
	l2->shared = new_sets();
	l2->tile_lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_hash_table_insert(contexts, (void *)context, l2);
}

void l2_empty(void)
{
	g_hash_table_remove_all(l2->shared);
	g_hash_table_remove_all(l2->tile_lines);
	g_queue_clear(&l2->recency);
	l2->occupied = 0;
}

void l2_begin_step(void)
{
	last_loaded = -2;
}

static int64_t tile_portion(void)
{
	return setting("l2-size") / LINE_BYTES * setting("l2-tile-percent") / 100 * LINE_BYTES;
}

static GQueue *shared_set(int64_t line)
{
	int64_t sets = (setting("l2-size") - tile_portion()) / LINE_BYTES / setting("l2-ways");

	return find_set(l2->shared, (line * 0x9e3779b1 & UINT32_MAX) * sets >> 32);
}

static char *shared_tag(int64_t line)
{
	return g_strdup_printf("%lx", line);
}

static struct way *take_shared(int64_t line)
{
	g_autofree char *tag = shared_tag(line);

	return take_way(shared_set(line), tag);
}

static bool shared_holds(int64_t line)
{
	g_autofree char *tag = shared_tag(line);

	for (GList *link = shared_set(line)->head; link; link = link->next)
		if (g_str_equal(((struct way *)link->data)->tag, tag))
			return true;
	return false;
}

static void count_request(const char *portion, int result_word, bool hit)
{
	check_result(result_word, hit);
	count(1, "l2_%s_requests", portion);
	count(1, "l2_%s_%s", portion, hit ? "hits" : "misses");
	clock_add_request();
}

void l2_shared_request(void)
{
	int64_t line = hexadecimal(1);
	bool write = g_str_equal(word(0), "write");
	GQueue *set = shared_set(line);
	struct way *way = take_shared(line);

	count_request("shared", 3, way);
	if (!way && !write) {
		count(1, "l2_shared_loads");
		clock_add_transfer(word(2), true, LINE_BYTES, false);
	}
	if (!way) {
		way = g_new0(struct way, 1);
		way->tag = shared_tag(line);
	}
	if (write)
		way->dirty_for = g_intern_string(word(2));
	g_queue_push_head(set, way);

	if (set->length > setting("l2-ways")) {
		way = g_queue_pop_tail(set);
		if (way->dirty_for) {
			count(1, "l2_shared_spills");
			clock_add_transfer(way->dirty_for, false, LINE_BYTES, false);
		}
		free_way(way);
	}
}

#define for_each_line(line)                                                                    \
	for (int64_t line = hexadecimal(1), line##_end = line + decimal(2); line < line##_end; \
	     line++)

void l2_drop(void)
{
	for_each_line(line)
	{
		struct way *way = take_shared(line);

		if (way && way->dirty_for)
			count(1, "l2_shared_discards");
		free_way(way);
	}
}

static bool may_join(int64_t line)
{
	return line * LINE_BYTES % setting("dram-burst");
}

static void supersede(int64_t line)
{
	struct way *way = take_shared(line);

	if (way && way->dirty_for) {
		count(1, "l2_shared_writebacks");
		if (setting_is("merge-writes", "on"))
			count(1, "merged_writes");
		else
			clock_add_transfer(way->dirty_for, false, LINE_BYTES, false);
	}
	free_way(way);
}

static void write_line(int64_t line, int64_t size, const char *purpose, bool follows)
{
	supersede(line);
	count(size, "compressed_bytes");
	count(LINE_BYTES, "uncompressed_bytes");
	clock_add_transfer(purpose, false, size, follows && may_join(line));
}

/* @evicted is NULL for an unused line. */
static void load_line(int64_t line, const struct tile_line *evicted, int64_t readers)
{
	bool joins = setting_is("merge-adjacent", "on") && last_loaded == line - 1 &&
		     may_join(line);
	int64_t reads = setting_is("merge-reads", "on") ? 1 : readers;

	if (shared_holds(line)) {
		count(1, "l2_tile_forwards");
		return;
	}
	count(1, "l2_tile_loads");
	count(readers - reads, "merged_reads");
	count(joins, "merged_adjacent");
	for (int64_t read = 0; read < reads; read++)
		clock_add_transfer(evicted ? "spill" : "load", true,
				   evicted ? evicted->size : LINE_BYTES, joins && !read);
	last_loaded = line;
}

static int64_t flat_size(void)
{
	return setting_is("compression", "on") ? 8 : LINE_BYTES;
}

static struct tile_line *find_tile_line(int64_t line)
{
	return g_hash_table_lookup(l2->tile_lines, (void *)line);
}

static void let_go(struct tile_line *line)
{
	if (!line || !line->held)
		return;
	g_queue_delete_link(&l2->recency, line->held);
	line->held = NULL;
	l2->occupied -= line->size;
}

static struct tile_line *miss(int64_t number, bool cleared, int64_t readers)
{
	struct tile_line *line = find_tile_line(number);

	if (line || !cleared)
		load_line(number, line, MAX(readers, 1));
	else
		count(1, "l2_tile_clears");
	if (!line) {
		line = g_new(struct tile_line, 1);
		*line = (struct tile_line){ number, cleared ? flat_size() : LINE_BYTES, cleared,
					    NULL };
		g_hash_table_insert(l2->tile_lines, (void *)number, line);
	}
	return line;
}

void l2_target(void)
{
	struct tile_line *line = find_tile_line(hexadecimal(1));
	bool hit = line && line->held;

	count_request("tile", 5, hit);
	if (hit)
		let_go(line);
	else
		line = miss(hexadecimal(1), g_str_equal(word(2), "clear"), decimal(3));
	if (decimal(4)) {
		line->size = decimal(4);
		line->dirty = true;
	}
	g_queue_push_head(&l2->recency, line);
	line->held = l2->recency.head;
	l2->occupied += line->size;

	while (l2->occupied > tile_portion()) {
		line = g_queue_peek_tail(&l2->recency);
		let_go(line);
		count(1, "l2_tile_evictions");
		if (line->dirty) {
			count(1, "l2_tile_spills");
			write_line(line->number, line->size, "spill", false);
		}
		line->dirty = false;
	}
}

void l2_gather(void)
{
	l2_begin_step();
	for_each_line(number)
	{
		const struct tile_line *line = find_tile_line(number);

		if (line ? !line->held : g_str_equal(word(3), "load"))
			load_line(number, line, 1);
	}
}

static void make_unused(int64_t number)
{
	let_go(find_tile_line(number));
	g_hash_table_remove(l2->tile_lines, (void *)number);
}

void l2_store(void)
{
	bool wrote_last = false;

	for_each_line(number)
	{
		const struct tile_line *line = find_tile_line(number);
		bool writes = line ? line->dirty : g_str_equal(word(3), "clear");

		if (writes) {
			count(1, "l2_tile_writebacks");
			write_line(number, line ? line->size : flat_size(), "store", wrote_last);
		}
		wrote_last = writes;
		make_unused(number);
	}
}

void l2_discard(void)
{
	for_each_line(number)
	{
		const struct tile_line *line = find_tile_line(number);

		count(line && line->dirty, "l2_tile_discards");
		make_unused(number);
	}
}

void l2_resolve(void)
{
	for_each_line(line)
	{
		supersede(line);
		clock_add_transfer("resolve", false, LINE_BYTES,
				   line > hexadecimal(1) && may_join(line));
	}
}
