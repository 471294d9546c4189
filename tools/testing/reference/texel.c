// SPDX-License-Identifier: MIT

/* The texel caches. */

#include <string.h>

#include "reference.h"

#define MAX_BANKS 16

static GHashTable *sets; /* of all caches, one after the other */
static int cache;
static int bank_uses[MAX_BANKS], busiest; /* in the current request */

static void count_for_cache(const char *name)
{
	count(1, "texel_%s", name);
	count(1, "texel%d.%s", cache, name);
}

void texel_begin_job(void)
{
	g_clear_pointer(&sets, g_hash_table_unref);
	sets = new_sets();
}

void texel_sample(void)
{
	cache = decimal(1);
	check_equal("the cache", cache, clock_current_sm() / 2);
	memset(bank_uses, 0, sizeof(bank_uses));
	busiest = 1;
	count_for_cache("requests");
	clock_add_texel_cycle();
	predict("block");
}

static void use_banks(int64_t mask)
{
	if (!mask || mask >> setting("texel-banks"))
		mismatch("the mask does not fit the banks");
	for (int bank = 0; bank < MAX_BANKS; bank++) {
		if (mask >> bank & 1 && ++bank_uses[bank] > busiest) {
			busiest++;
			count_for_cache("bank_conflicts");
			clock_add_texel_cycle();
		}
	}
}

static int64_t find_index(int64_t set_count, int64_t x, int64_t y, int64_t run_number)
{
	int bits = g_bit_storage(set_count) - 1, half = (bits + 1) / 2;
	int64_t low = y % set_count;
	int64_t rotated = (low << half | low >> (bits - half)) % set_count;

	if (setting_is("texel-index", "xor"))
		return x ^ rotated;
	if (setting_is("texel-index", "add"))
		return x + rotated;
	if (setting_is("texel-index", "concat"))
		return x % (1 << half) + (y << half);
	return run_number;
}

static bool touch(GQueue *set, const char *tag)
{
	struct way *way = take_way(set, tag);
	bool held = way;

	if (!held) {
		way = g_new0(struct way, 1);
		way->tag = g_strdup(tag);
	}
	g_queue_push_head(set, way);
	if (set->length > setting("texel-ways"))
		free_way(g_queue_pop_tail(set));
	return held;
}

static void predict_fill(int64_t address, int64_t run, int64_t stride, int rows)
{
	int64_t last = -1;

	for (int row = 0; row < rows; row++, address += stride) {
		for (int64_t line = address / LINE_BYTES; line * LINE_BYTES < address + run;
		     line++) {
			if (line == last)
				continue;
			predict("read %lx texture", line);
			count(1, "texel_fill_lines");
			last = line;
		}
	}
}

void texel_block(void)
{
	bool tiled = g_str_equal(word(2), "tiled");
	int64_t bytes = decimal(3), stride = decimal(4), x = decimal(5), y = decimal(6);
	int64_t run = (tiled ? 16 : 4) * bytes;
	int64_t address = (hexadecimal(1) + (tiled ? 1 : 4) * y * stride + x * run) & UINT32_MAX;
	int64_t set_count = setting("texel-size") / LINE_BYTES / setting("texel-ways");
	int64_t entries = MAX(1, bytes / 4);
	int64_t first = find_index(set_count, x, y, address / run) * entries % set_count;
	g_autofree char *tag = g_strjoin(" ", word(1), word(2), word(3), word(5), word(6), NULL);
	bool hit = true;

	use_banks(hexadecimal(7));
	for (int64_t entry = 0; entry < entries; entry++)
		hit &= touch(find_set(sets, cache * set_count + first + entry), tag);
	check_result(8, hit);
	count_for_cache("lookups");
	count_for_cache(hit ? "hits" : "misses");
	if (!hit)
		predict_fill(address, run, stride, tiled ? 1 : 4);
}
