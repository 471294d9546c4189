// SPDX-License-Identifier: MIT

/* Set-associative storage, as lists of text tags. */

#include "reference.h"

void free_way(void *way)
{
	if (way)
		g_free(((struct way *)way)->tag);
	g_free(way);
}

static void free_set(void *set)
{
	g_queue_free_full(set, free_way);
}

GHashTable *new_sets(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, free_set);
}

GQueue *find_set(GHashTable *sets, int64_t number)
{
	if (!g_hash_table_contains(sets, (void *)number))
		g_hash_table_insert(sets, (void *)number, g_queue_new());
	return g_hash_table_lookup(sets, (void *)number);
}

/* Removes the way with @tag from @set and returns it, or NULL. */
struct way *take_way(GQueue *set, const char *tag)
{
	for (GList *link = set->head; link; link = link->next) {
		struct way *way = link->data;

		if (g_str_equal(way->tag, tag)) {
			g_queue_delete_link(set, link);
			return way;
		}
	}
	return NULL;
}
