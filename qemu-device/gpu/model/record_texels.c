// SPDX-License-Identifier: MIT
/*
 * Turns footprints into lookups: the distinct blocks of each request, their sub-blocks, the
 * bank conflicts among them and their sets.
 */
#include "gpu/model/texel_index.h"

#define QUAD_LANES 4
#define REQUEST_BLOCKS (4 * QUAD_LANES)

/* Bits of a texel's x | y << 16 that lie within its block. */
#define WITHIN_BLOCK 0x00030003u

#define PENDING 504
#define PENDING_ROOM (PENDING + REQUEST_BLOCKS + VT_LANES)
#define FILTER_SIZE 64
#define REDUCED_FOOTPRINTS 128

/* What a run's lookups pass through on their way to the record. */
struct collector {
	struct vt_texel_rules rules;
	struct vt_record *record;
	const struct vt_quad_run *run;
	struct vt_step *step;
	bool tracing, by_address;

	struct slot {
		union vt_texel_tag tag; /* with the texture's address, and block (0, 0) */
		const struct vtile_texture_level *levels;
		struct vtile_texture_level folded; /* a buffer texture's only level */
		uint32_t entry_bits; /* log2 of the entries that a block takes */
	} slots[VTILE_MAX_TEXTURES];

	/* Blocks in order, as x | slot << 12 | y << 16 and as set | image << 16. */
	uint32_t places[PENDING_ROOM], sets[PENDING_ROOM];
	uint32_t details[PENDING_ROOM]; /* for the trace: sub-blocks | first of its request << 16 */

	/* The last block looked up in each class of sets. */
	uint64_t latest[FILTER_SIZE];
	uint32_t class_mask;
};

/* Kept apart from the collector, so that it stays in registers. */
struct tally {
	uint32_t pending, requests, conflicts;
};

vt_inline struct vt_texel_lookup describe(const struct collector *collector, uint32_t place,
					  uint32_t image)
{
	const struct slot *slot = &collector->slots[place >> 12 & 15];
	const struct vtile_texture_level *level = &slot->levels[image & 15];
	union vt_texel_tag tag = slot->tag;

	tag.image += level->offset + (image >> 4) * level->layer_stride;
	tag.bits |= (union vt_texel_tag){ { .x = place, .y = place >> 16 } }.bits;
	return (struct vt_texel_lookup){ .tag = tag, .stride = level->stride };
}

vt_inline vuint first_sets(const struct collector *collector, uint32_t slot, vuint index)
{
	return index << collector->slots[slot].entry_bits & collector->rules.set_mask;
}

/*
 * No other SM comes between the lookups of a step. So one that repeats the last lookup in its
 * set hits and changes nothing, and the model need not see it. Returns a bit for each of the
 * others, among 64 pending blocks from @first.
 */
static uint64_t find_news(struct collector *collector, uint32_t first, uint32_t count)
{
	const uint32_t *places = &collector->places[first], *sets = &collector->sets[first];
	uint32_t class_mask = collector->class_mask;
	uint64_t news = 0;

	/* Some hosts hold a load back until earlier stores have their addresses: load in fours. */
	for (uint32_t i = 0; i < count; i += 4) {
		uint64_t blocks[4], four = 0;

#pragma GCC unroll 4
		for (uint32_t j = 0; j < 4; j++)
			blocks[j] = (uint64_t)places[i + j] << 32 | sets[i + j];
#pragma GCC unroll 4
		for (uint32_t j = 0; j < 4; j++) {
			uint64_t *latest = &collector->latest[blocks[j] & class_mask];

			four += (uint64_t)(*latest != blocks[j]) << j;
			*latest = blocks[j];
		}
		news |= four << i;
	}
	return news;
}

/* Hands on the pending blocks from @first that have a bit in @chosen. */
static void add_lookups(struct collector *collector, uint32_t first, uint64_t chosen)
{
	struct vt_phase *phase = collector->run->phase;
	uint32_t count = __builtin_popcountll(chosen);
	struct vt_texel_lookup *next;

	if (!count || !vt_record_reserve(collector->record, &phase->lookups, count))
		return;
	for (next = &phase->lookups.data[phase->lookups.count]; chosen; chosen &= chosen - 1) {
		uint32_t i = first + __builtin_ctzll(chosen);
		struct vt_texel_lookup lookup = describe(collector, collector->places[i],
							 collector->sets[i] >> 16);

		lookup.set = collector->sets[i];
		if (collector->tracing) {
			lookup.sub_blocks = collector->details[i];
			lookup.starts_request = collector->details[i] >> 16;
		}
		*next++ = lookup;
	}
	phase->lookups.count += count;
	collector->step->lookups += count;
}

static void flush(struct collector *collector, uint32_t pending)
{
	/* What find_news() reads past the end matches no block, so it is harmless. */
	vint_store(&collector->places[pending], vint_splat(-1));
	vint_store(&collector->sets[pending], vint_splat(0));
	for (uint32_t first = 0; first < pending; first += 64) {
		uint32_t count = MIN(pending - first, 64);
		uint64_t all = UINT64_MAX >> (64 - count);

		add_lookups(collector, first,
			    collector->tracing ? all : all & find_news(collector, first, count));
	}
	collector->step->texel_lookups += pending;
}

vt_inline vint vint_or(vint a, vint b)
{
	return a | b;
}

vt_inline vint min_halves(vint a, vint b)
{
	return VT_INT_OP(min_epu16, a, b);
}

/* Combines the four lanes of each quad, and leaves the result in all of them. */
vt_inline vint across_quad(vint (*combine)(vint, vint), vint lanes)
{
	lanes = combine(lanes, __builtin_shufflevector(lanes, lanes, 1, 0, 3, 2, 5, 4, 7, 6));
	return combine(lanes, __builtin_shufflevector(lanes, lanes, 2, 3, 0, 1, 6, 7, 4, 5));
}

vt_inline vint across_all(vint (*combine)(vint, vint), vint lanes)
{
	return across_quad(combine, combine(lanes, __builtin_shufflevector(lanes, lanes, 4, 5, 6, 7,
									   0, 1, 2, 3)));
}

/* Eight of a request's sixteen texels. */
struct texels {
	vint blocks; /* x | y << 16, or INT32_MAX once they are dealt with */
	vint banks; /* as a bit */
};

vt_inline struct texels locate(const struct collector *collector, vuint texels, vint active)
{
	vuint numbers = vt_bit_numbers(&collector->rules, texels & WITHIN_BLOCK);

	return (struct texels){
		(vint)((texels & ~WITHIN_BLOCK) >> 2) | (~active & INT32_MAX),
		(vint)(1 << ((numbers & 0xff) + (numbers >> 16))),
	};
}

/* Takes the texels in @block out of @texels, and returns their banks. */
vt_inline vint take_block(struct texels *texels, vint block)
{
	vint taken = texels->blocks == block;

	texels->blocks |= taken & INT32_MAX;
	return texels->banks & taken;
}

/*
 * Appends, row by row, the distinct blocks that some lanes of a quad read from one image.
 * Lane n of @uses counts the blocks that need bank n, and in its next byte bank n + 8.
 */
vt_inline uint32_t collect_image(struct collector *collector, uint32_t pending,
				 const struct vt_footprint *footprint, uint32_t first_lane,
				 uint32_t lanes, vint *uses)
{
	const uint32_t *first = &footprint->first[first_lane],
		       *second = &footprint->second[first_lane];
	vuint columns = (vuint)vint_load_halves(first, second) & 0xffff;
	vint active = vint_from_bits(lanes | lanes << QUAD_LANES);
	struct texels upper = locate(
		collector, columns | ((vuint)vint_load_halves(first, first) & ~0xffffu), active);
	struct texels lower = locate(
		collector, columns | ((vuint)vint_load_halves(second, second) & ~0xffffu), active);

	for (;; pending++) {
		vint block = across_all(vint_min, vint_min(upper.blocks, lower.blocks)), banks;

		if (block[0] == INT32_MAX)
			return pending;
		banks = across_all(vint_or, take_block(&upper, block) | take_block(&lower, block));
		*uses += banks >> VT_LANE_NUMBERS & 0x101;
		collector->places[pending] = block[0] | footprint->slot << 12;
		collector->details[pending] = banks[0];
	}
}

vt_inline void index_blocks(struct collector *collector, uint32_t first, uint32_t end,
			    uint32_t slot, uint32_t image)
{
	for (uint32_t i = first; i < end; i += VT_LANES) {
		vuint blocks = (vuint)vint_load(&collector->places[i]) & ~0xf000u;
		vuint index = vt_coordinate_index(&collector->rules, blocks);

		for (uint32_t j = 0; collector->by_address && j < MIN(end - i, VT_LANES); j++) {
			struct vt_texel_lookup lookup = describe(collector,
								 collector->places[i + j], image);

			index[j] = vt_address_index(&lookup);
		}
		vint_store(&collector->sets[i],
			   (vint)(first_sets(collector, slot, index) | image << 16));
	}
}

/* Any request of the quad at @first_lane, image by image. A bank serves one block in a cycle. */
static struct tally __attribute__((noinline)) collect_request(struct collector *collector,
							      struct tally tally,
							      const struct vt_footprint *footprint,
							      uint32_t first_lane)
{
	const uint16_t *images = &footprint->image[first_lane];
	uint32_t left = footprint->lanes >> first_lane & 15, start = tally.pending;
	vint uses = {};

	while (left) {
		uint32_t image = images[__builtin_ctz(left)], first = tally.pending, lanes = 0;

		for (uint32_t lane = 0; lane < QUAD_LANES; lane++)
			lanes |= (left >> lane & (images[lane] == image)) << lane;
		tally.pending = collect_image(collector, first, footprint, first_lane, lanes,
					      &uses);
		index_blocks(collector, first, tally.pending, footprint->slot, image);
		left -= lanes;
	}
	collector->details[start] |= 1 << 16;
	tally.requests++;
	tally.conflicts += across_all(vint_max, vint_max(uses & 0xff, uses >> 8))[0] - 1;
	return tally;
}

static void collect_stores(struct collector *collector, const struct vt_footprint *footprint,
			   uint32_t lanes)
{
	const struct vt_buffer *buffer =
		&collector->run->bindings->buffers[footprint->slot - VT_FOOTPRINT_STORE];

	for_each_bit(lane, lanes)
		vt_record_request(collector->record,
				  (buffer->address + 4 * footprint->first[lane]) >> VT_LINE_SHIFT,
				  VT_PURPOSE_STORAGE, VT_WRITE);
}

/* Nearly every request lies within 2x2 blocks of one image. Each lane here is one of those. */
struct reduced {
	vuint places, sets;
	vint conflicts;
	uint32_t used; /* lanes whose block is read */
	uint32_t irregular; /* lanes of the footprint that do not fit */
};

/* A lane's four texels, from the corner of the 2x2 blocks, as a byte of banks for each block. */
vt_inline vuint lane_banks(const struct collector *collector, vuint first, vuint second)
{
	vuint a = vt_bit_numbers(&collector->rules, first);
	vuint b = vt_bit_numbers(&collector->rules, second);
	vuint row = 1 << (a & 0xff) | 1 << (b & 0xff);

	return row << (a >> 16) | row << (b >> 16);
}

/* From such bytes: whether two, three and all four of the blocks share a bank. */
vt_inline vint quad_conflicts(vuint banks)
{
	vuint next = banks >> 8 | banks << 24, opposite = banks >> 16 | banks << 16;
	vuint pairs = banks & next;

	return 3 + ((pairs | (banks & opposite)) == 0) + ((pairs & opposite) == 0) +
	       ((pairs & pairs >> 16) == 0);
}

vt_inline void reduce(const struct collector *collector, const struct vt_footprint *footprint,
		      struct reduced *reduced)
{
	typedef uint16_t vshort __attribute__((vector_size(16), aligned(2)));
	const vuint block_offsets = { 0, 1, 1 << 16, 1 << 16 | 1, 0, 1, 1 << 16, 1 << 16 | 1 };
	const vint block_bytes = { 0xff, 0xff << 8, 0xff << 16, ~0xffffff,
				   0xff, 0xff << 8, 0xff << 16, ~0xffffff };
	vint active = vint_from_bits(footprint->lanes);
	vint first = vint_load(footprint->first), second = vint_load(footprint->second);
	vint images = __builtin_convertvector(*(const vshort *)footprint->image, vint);
	vint image = across_quad(vint_max, images & active);
	vuint corner = (vuint)across_quad(min_halves, min_halves(first, second) | ~active) &
		       ~WITHIN_BLOCK;
	vuint blocks = (corner >> 2) + block_offsets;
	vuint from_first = (vuint)first - corner, from_second = (vuint)second - corner;
	vuint beyond = ((from_first | from_second) & ~0x00070007u) | (vuint)(images ^ image);
	vint banks = across_quad(vint_or,
				 (vint)lane_banks(collector, from_first, from_second) & active);

	reduced->irregular = footprint->lanes & ~vint_bits(beyond == 0);
	reduced->used = ~vint_bits((banks & block_bytes) == 0);
	reduced->conflicts = quad_conflicts((vuint)banks);
	reduced->places = blocks | (uint32_t)footprint->slot << 12;
	reduced->sets = first_sets(collector, footprint->slot,
				   vt_coordinate_index(&collector->rules, blocks)) |
			(vuint)image << 16;
}

/* Stores those of four words that have a bit in @used, side by side. */
vt_inline void store_used(uint32_t *to, const void *words, uint32_t used)
{
#define W(n) (0x03020100 + 0x04040404 * (n))
	static const uint32_t order[16][4] __attribute__((aligned(16))) = {
		{ 0 },
		{ W(0) },
		{ W(1) },
		{ W(0), W(1) },
		{ W(2) },
		{ W(0), W(2) },
		{ W(1), W(2) },
		{ W(0), W(1), W(2) },
		{ W(3) },
		{ W(0), W(3) },
		{ W(1), W(3) },
		{ W(0), W(1), W(3) },
		{ W(2), W(3) },
		{ W(0), W(2), W(3) },
		{ W(1), W(2), W(3) },
		{ W(0), W(1), W(2), W(3) },
	};
#undef W

	_mm_storeu_si128((__m128i *)to,
			 _mm_shuffle_epi8(*(const __m128i *)words, *(const __m128i *)order[used]));
}

vt_inline void collect_reduced(struct collector *collector, struct tally *tally,
			       const struct reduced *reduced, uint32_t first_lane)
{
	uint32_t used = reduced->used >> first_lane & 15;

	store_used(&collector->places[tally->pending],
		   (const uint32_t *)&reduced->places + first_lane, used);
	store_used(&collector->sets[tally->pending], (const uint32_t *)&reduced->sets + first_lane,
		   used);
	tally->pending += __builtin_popcount(used);
	tally->requests += !!used;
	tally->conflicts += reduced->conflicts[first_lane];
}

/* Collects one quad's requests. With @reductions NULL, none takes the short cut. */
vt_inline void collect_quad(struct collector *collector, struct tally *tally,
			    const struct vt_footprint *footprints, const struct reduced *reductions,
			    uint32_t count, uint32_t first_lane)
{
	uint32_t lanes = 15u << first_lane;

	for (uint32_t i = 0; i < count; i++) {
		if (likely(reductions && !(reductions[i].irregular & lanes)))
			collect_reduced(collector, tally, &reductions[i], first_lane);
		else if (footprints[i].slot >= VT_FOOTPRINT_STORE)
			collect_stores(collector, &footprints[i], footprints[i].lanes & lanes);
		else if (footprints[i].lanes & lanes)
			*tally = collect_request(collector, *tally, &footprints[i], first_lane);
		if (unlikely(tally->pending >= PENDING)) {
			flush(collector, tally->pending);
			tally->pending = 0;
		}
	}
}

/* The same without short cuts, which is too rare to be worth inlining. */
static struct tally __attribute__((noinline)) collect_quad_slowly(
	struct collector *collector, struct tally tally, const struct vt_footprint *footprints,
	uint32_t count, uint32_t first_lane)
{
	collect_quad(collector, &tally, footprints, NULL, count, first_lane);
	return tally;
}

static void start_collecting(struct collector *collector, struct vt_record *record,
			     const struct vt_quad_run *run)
{
	collector->rules = vt_texel_rules(record->settings);
	collector->record = record;
	collector->run = run;
	collector->step = &run->phase->steps.data[run->phase->steps.count - 1];
	collector->tracing = record->settings->trace;
	collector->by_address = record->settings->texel_index == VT_INDEX_ADDRESS;
	collector->class_mask = FILTER_SIZE - 1;
	memset(collector->latest, 0xff, sizeof(collector->latest));

	for_each_bit(number, run->textures) {
		const struct vtile_packet_texture *texture =
			&run->bindings->textures[number]->packet;
		uint32_t bytes = vtile_format_info(texture->format)->bytes;
		struct slot *slot = &collector->slots[number];

		*slot = (struct slot){
			.tag = { { texture->address, 0, 0, texture->layout, bytes } },
			.levels = texture->level,
			.entry_bits = __builtin_ctz(vt_block_entries(bytes)),
		};
		if (texture->type == VTILE_TEXTURE_BUFFER) {
			slot->folded = texture->level[0];
			slot->folded.stride = VT_BUFFER_TEXTURE_ROW * bytes;
			slot->levels = &slot->folded;
		}
		/* A wide block spans several sets, which find_news() must then treat as one. */
		collector->class_mask &= UINT32_MAX << slot->entry_bits;
	}
}

static bool in_run(const struct vt_quad_run *run, uint32_t quad)
{
	return quad >= run->first && quad < run->end && !(run->quads && run->quads[quad].padding);
}

/*
 * Which quads share a kernel's step is up to the host, so all of one quad's requests come
 * before the next's.
 */
vt_inline void collect_pair(struct collector *collector, struct tally *tally,
			    const struct vt_footprint *footprints, uint32_t count, bool reducible)
{
	const struct vt_quad_run *run = collector->run;
	struct reduced reductions[REDUCED_FOOTPRINTS];
	uint32_t quad = 2 * footprints->step;

	if (unlikely(!reducible || count > REDUCED_FOOTPRINTS)) {
		for (uint32_t i = 0; i < 2; i++) {
			if (in_run(run, quad + i))
				*tally = collect_quad_slowly(collector, *tally, footprints, count,
							     i * QUAD_LANES);
		}
		return;
	}
	for (uint32_t i = 0; i < count; i++)
		reduce(collector, &footprints[i], &reductions[i]);
	if (likely(in_run(run, quad)))
		collect_quad(collector, tally, footprints, reductions, count, 0);
	if (likely(in_run(run, quad + 1)))
		collect_quad(collector, tally, footprints, reductions, count, QUAD_LANES);
}

void VT_SIMD(vt_record_texels)(struct vt_record *record, struct vt_quad_run *run)
{
	const struct vt_footprint *first = run->footprint, *end = run->footprints_end;
	struct collector collector;
	struct tally tally = {};
	bool reducible;

	start_collecting(&collector, record, run);
	reducible = !collector.tracing && !collector.by_address && !run->stores &&
		    record->settings->texel_banks <= 8;
	while (first < end && 2 * first->step < run->end) {
		const struct vt_footprint *next = first + 1;

		while (next < end && next->step == first->step)
			next++;
		collect_pair(&collector, &tally, first, next - first, reducible);
		/* The pair's second quad may belong to the next run. */
		if (2 * first->step + 1 == run->end)
			break;
		first = next;
	}
	run->footprint = first;
	flush(&collector, tally.pending);
	collector.step->texel_requests += tally.requests;
	collector.step->bank_conflicts += tally.conflicts;
}
