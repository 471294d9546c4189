// SPDX-License-Identifier: MIT

#include "gpu/frontend/page_set.h"
#include "gpu/util.h"

static void store_word(struct vt_page_set *set, uint32_t index, uint64_t word)
{
	uint64_t bit = 1ull << index % 64;

	set->count += __builtin_popcountll(word) - __builtin_popcountll(set->words[index]);
	set->words[index] = word;
	if (word)
		set->occupied[index / 64] |= bit;
	else
		set->occupied[index / 64] &= ~bit;
}

static void assign(struct vt_page_set *set, struct vt_pages pages, bool in)
{
	for (uint32_t page = pages.first, count; page < pages.end; page += count) {
		uint64_t word = set->words[page / 64];
		uint64_t mask;

		count = MIN(pages.end - page, 64 - page % 64);
		mask = ~0ull >> (64 - count) << page % 64;
		store_word(set, page / 64, in ? word | mask : word & ~mask);
	}
}

void vt_page_set_add(struct vt_page_set *set, struct vt_pages pages)
{
	assign(set, pages, true);
}

void vt_page_set_remove(struct vt_page_set *set, struct vt_pages pages)
{
	assign(set, pages, false);
}

void vt_page_set_clear(struct vt_page_set *set)
{
	for (uint32_t group = 0; set->count; group++) {
		while (set->occupied[group])
			store_word(set, group * 64 + __builtin_ctzll(set->occupied[group]), 0);
	}
}

/* The first bit from @first that differs from @skip, or @end if none comes before that. */
static uint32_t find_bit(const uint64_t *words, uint32_t first, uint32_t end, uint64_t skip)
{
	for (uint32_t bit = first; bit < end; bit += 64 - bit % 64) {
		uint64_t found = (words[bit / 64] ^ skip) >> bit % 64;

		if (found)
			return MIN(bit + __builtin_ctzll(found), end);
	}
	return end;
}

uint32_t vt_page_set_first_in(const struct vt_page_set *set, struct vt_pages pages)
{
	uint32_t boundary = MIN(ALIGN_UP(pages.first, 64), pages.end);
	uint32_t page = find_bit(set->words, pages.first, boundary, 0);
	uint32_t index;

	if (page < boundary || boundary == pages.end)
		return page;
	index = find_bit(set->occupied, boundary / 64, DIV_ROUND_UP(pages.end, 64), 0);
	return find_bit(set->words, index * 64, pages.end, 0);
}

uint32_t vt_page_set_first_out(const struct vt_page_set *set, struct vt_pages pages)
{
	return find_bit(set->words, pages.first, pages.end, ~0ull);
}

struct vt_pages vt_page_set_gap(const struct vt_page_set *set, struct vt_pages pages)
{
	pages.end = vt_page_set_first_in(set, (struct vt_pages){ pages.end, VTILE_SPACE_PAGES });
	while (pages.first) {
		uint32_t last = pages.first - 1;
		uint64_t below = set->words[last / 64] << (63 - last % 64);

		if (below) {
			pages.first -= __builtin_clzll(below);
			break;
		}
		pages.first = last - last % 64;
	}
	return pages;
}

struct vt_pages vt_page_set_run(const struct vt_page_set *set, struct vt_pages pages, bool in)
{
	pages.first = in ? vt_page_set_first_in(set, pages) : vt_page_set_first_out(set, pages);
	pages.end = in ? vt_page_set_first_out(set, pages) : vt_page_set_first_in(set, pages);
	return pages;
}
