// SPDX-License-Identifier: MIT
/*
 * Turns footprints into lookups: the distinct blocks of each request, their sub-blocks, the
 * bank conflicts among them and their sets.
 */
#include "gpu/model/work.h"

#define QUAD_LANES 4
#define REQUEST_BLOCKS (4 * QUAD_LANES)
#define MAX_BANKS 16

/* Bits of a texel's x | y << 16 that lie within its block. */
#define WITHIN_BLOCK 0x00030003u

#define PENDING 256
#define FILTER_SIZE 64
#define REDUCED_FOOTPRINTS 32

/* What a run's lookups pass through on their way to the record. */
struct collector {
	struct vt_record *record;
	const struct vt_quad_run *run;
	const struct vt_texture *const *textures;
	enum vt_texel_index index;
	uint32_t set_bits, bank_bits;
	bool tracing, reducible;
	uint8_t entry_bits[VTILE_MAX_TEXTURES]; /* log2 of the entries that a block takes */
	vint bit_numbers; /* see reduce() */

	uint32_t requests, conflicts;

	/* Blocks in order, as x | slot << 12 | y << 16 and as set | image << 16. */
	uint32_t count;
	uint32_t places[PENDING + REQUEST_BLOCKS], sets[PENDING + REQUEST_BLOCKS];
	uint32_t details[PENDING + REQUEST_BLOCKS]; /* traced: sub-blocks | first << 16 */

	/* The last block looked up in each class of sets. */
	uint64_t latest[FILTER_SIZE];
	uint32_t filter_shift;
};

/* Sub-blocks are runs of the block's texels in Z order, and sub-block n lies in bank n. */
static uint32_t bank_of(uint32_t bank_bits, uint32_t x, uint32_t y)
{
	uint32_t z_order = (x & 1) | (y & 1) << 1 | (x & 2) << 1 | (y & 2) << 2;

	return z_order >> (4 - bank_bits);
}

/* The operation on the index bits of the block coordinates. */
vt_inline vuint coordinate_index(const struct collector *collector, vuint x, vuint y)
{
	uint32_t bits = collector->set_bits, x_bits = (bits + 1) / 2;
	vuint y_rotated = y << x_bits | (y & ((1u << bits) - 1)) >> (bits - x_bits);

	if (collector->index == VT_INDEX_XOR)
		return x ^ y_rotated;
	if (collector->index == VT_INDEX_ADD)
		return x + y_rotated;
	return (x & ((1u << x_bits) - 1)) | y << x_bits;
}

vt_inline vuint set_of_index(const struct collector *collector, uint32_t slot, vuint index)
{
	return index << collector->entry_bits[slot] & ((1u << collector->set_bits) - 1);
}

vt_inline struct vt_texel_lookup describe(const struct collector *collector, uint32_t place,
					  uint32_t image)
{
	const struct vtile_packet_texture *texture = &collector->textures[place >> 12 & 15]->packet;
	const struct vtile_texture_level *level = &texture->level[image & 15];
	uint32_t bytes = vtile_format_info(texture->format)->bytes;

	return (struct vt_texel_lookup){
		.tag = { { texture->address + level->offset + (image >> 4) * level->layer_stride,
			   place & 0xfff, place >> 16, texture->layout, bytes } },
		.stride = texture->type == VTILE_TEXTURE_BUFFER ? VT_BUFFER_TEXTURE_ROW * bytes :
								  level->stride,
	};
}

/* The baseline: the block's address, in units of the bytes that it has side by side. */
static uint32_t address_index(const struct collector *collector, uint32_t place, uint32_t image)
{
	struct vt_texel_lookup lookup = describe(collector, place, image);

	return vt_block_address(&lookup) / vt_block_run(&lookup);
}

/*
 * No other SM comes between the lookups of a step. So one that repeats the last lookup in its
 * set hits and changes nothing, and the model need not see it. Returns how many are left.
 */
static uint32_t drop_repeats(struct collector *collector)
{
	uint32_t count = collector->count, shift = collector->filter_shift, kept = 0;

	for (uint32_t i = 0; i < count; i++) {
		uint32_t place = collector->places[i], set = collector->sets[i];
		uint64_t *latest = &collector->latest[(set >> shift) % (FILTER_SIZE >> shift)];
		uint64_t block = (uint64_t)place << 32 | set;

		collector->places[kept] = place;
		collector->sets[kept] = set;
		kept += *latest != block;
		*latest = block;
	}
	return kept;
}

static void flush(struct collector *collector)
{
	struct vt_phase *phase = collector->run->phase;
	struct vt_step *step = &phase->steps.data[phase->steps.count - 1];
	uint32_t count = collector->tracing ? collector->count : drop_repeats(collector);

	step->texel_lookups += collector->count;
	collector->count = 0;
	if (!vt_record_reserve(collector->record, &phase->lookups, count))
		return;

	for (uint32_t i = 0; i < count; i++) {
		struct vt_texel_lookup lookup = describe(collector, collector->places[i],
							 collector->sets[i] >> 16);

		lookup.set = collector->sets[i];
		if (collector->tracing) {
			lookup.sub_blocks = collector->details[i];
			lookup.starts_request = collector->details[i] >> 16;
		}
		phase->lookups.data[phase->lookups.count + i] = lookup;
	}
	phase->lookups.count += count;
	step->lookups += count;
}

/* The distinct blocks of a request, as image << 32 | y << 16 | x, rising. */
struct request {
	uint64_t blocks[REQUEST_BLOCKS];
	uint32_t sub_blocks[REQUEST_BLOCKS];
	uint32_t count;
};

static void add_texel(struct request *request, uint32_t bank_bits, uint64_t image, uint32_t x,
		      uint32_t y)
{
	uint64_t block = image << 32 | y / 4 << 16 | x / 4;
	uint32_t at = request->count;

	while (at && request->blocks[at - 1] > block)
		at--;
	if (!at || request->blocks[at - 1] != block) {
		for (uint32_t i = request->count++; i > at; i--) {
			request->blocks[i] = request->blocks[i - 1];
			request->sub_blocks[i] = request->sub_blocks[i - 1];
		}
		request->blocks[at] = block;
		request->sub_blocks[at++] = 0;
	}
	request->sub_blocks[at - 1] |= 1u << bank_of(bank_bits, x, y);
}

/* A bank serves one block in a cycle. */
static uint32_t bank_conflicts(const struct request *request)
{
	uint32_t uses[MAX_BANKS] = {}, most = 0;

	for (uint32_t i = 0; i < request->count; i++) {
		for_each_bit(bank, request->sub_blocks[i]) {
			uses[bank]++;
			most = MAX(most, uses[bank]);
		}
	}
	return most - 1;
}

/* Any request, texel by texel. */
static void collect_request(struct collector *collector, const struct vt_footprint *footprint,
			    uint32_t lanes)
{
	struct request request;

	request.count = 0;
	for_each_bit(lane, lanes) {
		uint32_t corners[2] = { footprint->first[lane], footprint->second[lane] };

		for (unsigned int i = 0; i < (corners[0] == corners[1] ? 1 : 4); i++)
			add_texel(&request, collector->bank_bits, footprint->image[lane],
				  corners[i % 2] & 0xffff, corners[i / 2] >> 16);
	}
	collector->requests++;
	collector->conflicts += bank_conflicts(&request);

	for (uint32_t i = 0; i < request.count; i++, collector->count++) {
		uint32_t block = request.blocks[i], image = request.blocks[i] >> 32;
		uint32_t place = block | footprint->slot << 12;
		vuint index = coordinate_index(collector, (vuint){ block & 0xffff },
					       (vuint){ block >> 16 });

		if (collector->index == VT_INDEX_ADDRESS)
			index[0] = address_index(collector, place, image);
		collector->places[collector->count] = place;
		collector->sets[collector->count] =
			set_of_index(collector, footprint->slot, index)[0] | image << 16;
		collector->details[collector->count] = request.sub_blocks[i] | !i << 16;
	}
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

/* Combines the four lanes of each quad, and leaves the result in all of them. */
#define ACROSS_QUAD(operation, vector)                                                         \
	({                                                                                     \
		vint all_ = (vector);                                                          \
		all_ = VT_INT_OP(operation, all_,                                              \
				 __builtin_shufflevector(all_, all_, 1, 0, 3, 2, 5, 4, 7, 6)); \
		VT_INT_OP(operation, all_,                                                     \
			  __builtin_shufflevector(all_, all_, 2, 3, 0, 1, 6, 7, 4, 5));        \
	})

/* A lane's four texels, from the corner of the 2x2 blocks, as a byte of banks for each block. */
vt_inline vuint lane_banks(const struct collector *collector, vint first, vint second)
{
	const int32_t x_then_y = (int32_t)0x80088000;
	vuint a = (vuint)VT_INT_OP(shuffle_epi8, collector->bit_numbers, first | x_then_y);
	vuint b = (vuint)VT_INT_OP(shuffle_epi8, collector->bit_numbers, second | x_then_y);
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
	vint image = ACROSS_QUAD(max_epi32, images & active);
	vint corner = ACROSS_QUAD(min_epu16, VT_INT_OP(min_epu16, first, second) | ~active) &
		      (int32_t)~WITHIN_BLOCK;
	vuint blocks = ((vuint)corner >> 2) + block_offsets;
	vint banks, beyond;

	first = (vint)((vuint)first - (vuint)corner);
	second = (vint)((vuint)second - (vuint)corner);
	beyond = ((first | second) & ~0x00070007) | (images ^ image);
	banks = (vint)lane_banks(collector, first, second) & active;
	banks |= __builtin_shufflevector(banks, banks, 1, 0, 3, 2, 5, 4, 7, 6);
	banks |= __builtin_shufflevector(banks, banks, 2, 3, 0, 1, 6, 7, 4, 5);

	reduced->irregular = footprint->lanes & ~vint_bits(beyond == 0);
	reduced->used = ~vint_bits((banks & block_bytes) == 0);
	reduced->conflicts = quad_conflicts((vuint)banks);
	reduced->places = blocks | (uint32_t)footprint->slot << 12;
	reduced->sets = set_of_index(collector, footprint->slot,
				     coordinate_index(collector, blocks & 0xffff, blocks >> 16)) |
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

vt_inline void collect_reduced(struct collector *collector, const struct reduced *reduced,
			       uint32_t first_lane)
{
	uint32_t used = reduced->used >> first_lane & 15, count = collector->count;

	store_used(&collector->places[count], (const uint32_t *)&reduced->places + first_lane,
		   used);
	store_used(&collector->sets[count], (const uint32_t *)&reduced->sets + first_lane, used);
	collector->count = count + __builtin_popcount(used);
	collector->requests += !!used;
	collector->conflicts += reduced->conflicts[first_lane];
}

/*
 * Which quads share a kernel's step is up to the host, so all of one quad's requests come
 * before the next's. @quads has a bit for each of the two that belongs to the run.
 */
vt_inline void collect_pair(struct collector *collector, const struct vt_footprint *footprints,
			    uint32_t count, uint32_t quads)
{
	struct reduced reductions[REDUCED_FOOTPRINTS];
	bool known = false;

	for_each_bit(quad, quads) {
		uint32_t first_lane = quad * QUAD_LANES, lanes = 15u << first_lane;

		for (uint32_t i = 0; i < count; i++) {
			const struct vt_footprint *footprint = &footprints[i];
			struct reduced *reduced = &reductions[i % REDUCED_FOOTPRINTS];

			if (unlikely(footprint->slot >= VT_FOOTPRINT_STORE)) {
				collect_stores(collector, footprint, footprint->lanes & lanes);
				continue;
			}
			if (!known)
				reduce(collector, footprint, reduced);
			if (likely(collector->reducible && !(reduced->irregular & lanes)))
				collect_reduced(collector, reduced, first_lane);
			else if (footprint->lanes & lanes)
				collect_request(collector, footprint, footprint->lanes & lanes);
			if (unlikely(collector->count >= PENDING))
				flush(collector);
		}
		known = count <= REDUCED_FOOTPRINTS;
	}
}

static void start_collecting(struct collector *collector, struct vt_record *record,
			     const struct vt_quad_run *run)
{
	const struct vt_settings *settings = record->settings;
	uint8_t bit_numbers[16];

	collector->record = record;
	collector->run = run;
	collector->textures = run->bindings->textures;
	collector->index = settings->texel_index;
	collector->set_bits = __builtin_ctz(vt_texel_sets(settings));
	collector->bank_bits = __builtin_ctz(settings->texel_banks);
	collector->tracing = settings->trace;
	collector->reducible = !settings->trace && settings->texel_banks <= 8 &&
			       settings->texel_index != VT_INDEX_ADDRESS;
	collector->requests = collector->conflicts = collector->count = 0;

	/* A wide block spans several sets, which the filter must then treat as one. */
	collector->filter_shift = 0;
	memset(collector->latest, 0xff, sizeof(collector->latest));
	memset(collector->entry_bits, 0, sizeof(collector->entry_bits));
	for_each_bit(slot, run->textures) {
		uint32_t bytes = vtile_format_info(collector->textures[slot]->packet.format)->bytes;

		collector->entry_bits[slot] = __builtin_ctz(vt_block_entries(bytes));
		collector->filter_shift = MAX(collector->filter_shift, collector->entry_bits[slot]);
	}

	/* A texel's bit in lane_banks() is the sum of a number for its x and one for its y. */
	for (uint32_t i = 0; i < 8; i++) {
		bit_numbers[i] = i / 4 * 8 + bank_of(collector->bank_bits, i, 0);
		bit_numbers[8 + i] = i / 4 * 16 + bank_of(collector->bank_bits, 0, i);
	}
	collector->bit_numbers = vint_load_halves(bit_numbers, bit_numbers);
}

static bool in_run(const struct vt_quad_run *run, uint32_t quad)
{
	return quad >= run->first && quad < run->end && !(run->quads && run->quads[quad].padding);
}

void VT_SIMD(vt_record_texels)(struct vt_record *record, struct vt_quad_run *run)
{
	struct vt_step *step = &run->phase->steps.data[run->phase->steps.count - 1];
	const struct vt_footprint *first = run->footprint, *end = run->footprints_end;
	struct collector collector;

	start_collecting(&collector, record, run);
	while (first < end && 2 * first->step < run->end) {
		const struct vt_footprint *next = first + 1;
		uint32_t quad = 2 * first->step;

		while (next < end && next->step == first->step)
			next++;
		collect_pair(&collector, first, next - first,
			     in_run(run, quad) | in_run(run, quad + 1) << 1);
		/* The pair's second quad may belong to the next run. */
		if (quad + 1 == run->end)
			break;
		first = next;
	}
	run->footprint = first;
	flush(&collector);
	step->texel_requests += collector.requests;
	step->bank_conflicts += collector.conflicts;
}
