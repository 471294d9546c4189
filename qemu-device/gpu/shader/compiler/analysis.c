// SPDX-License-Identifier: MIT

#include <assert.h>

#include "gpu/shader/compiler/analysis.h"
#include "gpu/shader/compiler/alloc.h"
#include "gpu/util.h"

/* Running this many simple instructions costs about as much as a mispredicted branch. */
#define COSTLY_LENGTH 24

static void assign(struct register_set *set, unsigned int reg, bool member)
{
	set->words[reg / 64] &= ~(1ull << reg % 64);
	set->words[reg / 64] |= (uint64_t)member << reg % 64;
}

/* Returns whether @set grew. */
static bool merge(struct register_set *set, const struct register_set *other)
{
	uint64_t added = 0;

	for (size_t i = 0; i < ARRAY_SIZE(set->words); i++) {
		added |= other->words[i] & ~set->words[i];
		set->words[i] |= other->words[i];
	}
	return added;
}

unsigned int registers_written(const struct vtile_instruction *instr, unsigned int *first)
{
	char result = vtile_op_info(instr->op)->result;

	*first = instr->mode & VTILE_MODE_OUTPUT ? OUTPUT_REGISTER(instr->dst) : instr->dst;
	return result == '4' ? 4 : result != '-';
}

static unsigned int probe_length(const struct vtile_instruction *instrs, unsigned int count)
{
	unsigned int length = 0, depth = 0;
	bool needed = false;

	for (unsigned int i = 0; i < count; i++) {
		enum vtile_op op = instrs[i].op;

		depth += op == VTILE_OP_IF || op == VTILE_OP_LOOP;
		depth -= op == VTILE_OP_ENDIF || op == VTILE_OP_ENDLOOP;
		needed |= op == VTILE_OP_DISCARD ||
			  (instrs[i].mode & VTILE_MODE_OUTPUT && instrs[i].dst == VTILE_OUT_DEPTH);
		if (needed && !depth) {
			length = i + 1;
			needed = false;
		}
	}
	return length;
}

static struct block *open_block(struct block *parent, unsigned int first, bool is_loop)
{
	struct block *block = allocate(1, sizeof(*block));

	block->parent = parent;
	block->first = first;
	block->costly = is_loop;
	if (is_loop)
		block->loop = block;
	else if (parent)
		block->loop = parent->loop;
	return block;
}

static void close_block(struct block *block, unsigned int last)
{
	block->last = last;
	block->costly |= last - block->first > COSTLY_LENGTH;
	if (block->parent) {
		merge(&block->parent->written, &block->written);
		block->parent->costly |= block->costly;
	}
}

static void note_escape(struct block *block, enum vtile_op op)
{
	struct block *loop = block->loop;

	assert(loop);
	loop->has_continue |= op == VTILE_OP_CONTINUE;
	for (; block && block != loop; block = block->parent)
		block->escapes = true;
}

static void note_instruction(struct block *block, const struct vtile_instruction *instr)
{
	unsigned int first, count = registers_written(instr, &first);

	for (unsigned int i = 0; i < count; i++)
		assign(&block->written, first + i, true);
	block->costly |= count > 1 || instr->op == VTILE_OP_STORE;
}

/* Finds the block that starts at @first and those within it. Returns its last instruction. */
static unsigned int find_block(struct analysis *a, struct block *parent, unsigned int first)
{
	struct block *block = open_block(parent, first, a->instrs[first].op == VTILE_OP_LOOP);

	a->blocks[first] = block;
	for (unsigned int i = first + 1;; i++) {
		switch (a->instrs[i].op) {
		case VTILE_OP_IF:
		case VTILE_OP_LOOP:
			i = find_block(a, block, i);
			break;
		case VTILE_OP_ELSE:
			a->blocks[i] = block;
			block->has_else = true;
			break;
		case VTILE_OP_BREAK:
		case VTILE_OP_CONTINUE:
			a->blocks[i] = block->loop;
			note_escape(block, a->instrs[i].op);
			break;
		case VTILE_OP_ENDIF:
		case VTILE_OP_ENDLOOP:
			a->blocks[i] = block;
			close_block(block, i);
			return i;
		default:
			note_instruction(block, &a->instrs[i]);
		}
	}
}

/* What the rest of a lane's path needs. */
struct demand {
	struct register_set live, seen;
};

static bool source_seen(const struct vtile_instruction *instr, char letter, bool result_seen)
{
	switch (instr->op) {
	case VTILE_OP_STORE:
	case VTILE_OP_STORE_SCRATCH:
	case VTILE_OP_FETCH:
	case VTILE_OP_F2H:
		return true;
	case VTILE_OP_FNEG:
	case VTILE_OP_FABS:
		return result_seen;
	default:
		return letter == 'i' || (letter == 'x' && result_seen);
	}
}

static void step_demand(struct analysis *a, struct demand *demand, unsigned int index)
{
	const struct vtile_instruction *instr = &a->instrs[index];
	const char *letters = vtile_op_info(instr->op)->sources;
	unsigned int first, count = registers_written(instr, &first);

	for (unsigned int reg = first; reg < first + count; reg++) {
		a->result_seen[index] |= register_in(&demand->seen, reg);
		assign(&demand->live, reg, false);
		assign(&demand->seen, reg, false);
	}
	for (unsigned int n = 0; letters[n]; n++) {
		bool seen = source_seen(instr, letters[n], a->result_seen[index]);

		first = instr->src[n];
		if (vtile_source_kind(instr, n) == VTILE_SRC_INPUT)
			a->input_seen[first] |= seen;
		if (vtile_source_kind(instr, n) != VTILE_SRC_REGISTER)
			continue;
		count = letters[n] == '4' || letters[n] == '6' ? letters[n] - '0' : 1;
		for (unsigned int reg = first; reg < first + count; reg++) {
			assign(&demand->live, reg, true);
			assign(&demand->seen, reg, seen || register_in(&demand->seen, reg));
		}
	}
}

static struct demand demand_at(const struct join_point *point)
{
	return (struct demand){ point->live, point->seen };
}

/* Returns whether the demand at @point grew. */
static bool note_demand(struct join_point *point, const struct demand *demand)
{
	bool more_live = merge(&point->live, &demand->live);

	return merge(&point->seen, &demand->seen) || more_live;
}

/* One backward pass, along the paths of a single lane. Returns whether another is needed. */
static bool find_demand(struct analysis *a, uint16_t outputs_seen)
{
	struct demand demand = {};
	bool again = false;

	for (unsigned int i = 0; i < VTILE_OUT_COUNT; i++) {
		assign(&demand.live, OUTPUT_REGISTER(i), true);
		assign(&demand.seen, OUTPUT_REGISTER(i), outputs_seen >> i / 4 & 1);
	}

	for (unsigned int i = a->count; i--;) {
		struct block *block = a->blocks[i];
		const struct join_point *skip;

		switch (a->instrs[i].op) {
		case VTILE_OP_ENDIF:
			note_demand(&block->end, &demand);
			break;
		case VTILE_OP_ELSE:
			note_demand(&block->middle, &demand);
			demand = demand_at(&block->end);
			break;
		case VTILE_OP_IF:
			skip = block->has_else ? &block->middle : &block->end;
			merge(&demand.live, &skip->live);
			merge(&demand.seen, &skip->seen);
			break;
		case VTILE_OP_ENDLOOP:
			note_demand(&block->end, &demand);
			demand = demand_at(&block->middle);
			break;
		case VTILE_OP_CONTINUE:
			demand = demand_at(&block->middle);
			break;
		case VTILE_OP_BREAK:
			demand = demand_at(&block->end);
			break;
		case VTILE_OP_LOOP:
			again |= note_demand(&block->middle, &demand);
			break;
		default:
			break;
		}
		step_demand(a, &demand, i);
	}
	return again;
}

struct divergence {
	struct register_set varying;
	const struct register_set *masked;
	bool again;
};

static bool result_varies(const struct divergence *d, const struct vtile_instruction *instr)
{
	const struct vtile_op_info *info = vtile_op_info(instr->op);

	if (info->result == '4' || instr->op == VTILE_OP_LOAD_SCRATCH)
		return true;
	for (unsigned int n = 0; info->sources[n]; n++) {
		enum vtile_source_kind kind = vtile_source_kind(instr, n);

		if (kind == VTILE_SRC_INPUT ||
		    (kind == VTILE_SRC_REGISTER && register_in(&d->varying, instr->src[n])))
			return true;
	}
	return false;
}

/* A write is masked only if a lane that waits elsewhere will read the register. */
static void find_masked(struct block *block, const struct register_set *outside)
{
	block->end.masked = *outside;
	block->middle.masked = *outside;
	if (block->divergent)
		merge(&block->middle.masked, &block->end.live);
	block->masked = block->middle.masked;
	if (block->divergent && block->has_else)
		merge(&block->masked, &block->middle.live);
	if (block->divergent && block->has_continue)
		merge(&block->middle.masked, &block->middle.live);
}

static void enter_if(struct divergence *d, struct block *block, bool divergent)
{
	block->divergent |= divergent;
	if (block->divergent && block->escapes && !block->loop->divergent) {
		block->loop->divergent = true;
		d->again = true;
	}
	find_masked(block, d->masked);
	d->masked = &block->masked;
	merge(block->has_else ? &block->middle.varying : &block->end.varying, &d->varying);
}

static void arrive(struct divergence *d, struct join_point *point)
{
	merge(&point->varying, &d->varying);
	d->varying = point->varying;
	d->masked = &point->masked;
}

static void step_divergence(struct divergence *d, const struct vtile_instruction *instr)
{
	unsigned int first, count = registers_written(instr, &first);
	bool varies = count && result_varies(d, instr);

	for (unsigned int reg = first; reg < first + count; reg++)
		assign(&d->varying, reg, varies || register_in(d->masked, reg));
}

/* One forward pass, along the paths of the compiled code. Returns whether another is needed. */
static bool find_varying(struct analysis *a)
{
	static const struct register_set none;
	struct divergence d = { .masked = &none };

	for (unsigned int i = 0; i < a->count; i++) {
		struct block *block = a->blocks[i];

		switch (a->instrs[i].op) {
		case VTILE_OP_IF:
			enter_if(&d, block, result_varies(&d, &a->instrs[i]));
			break;
		case VTILE_OP_ELSE:
			if (!block->divergent) {
				merge(&block->end.varying, &d.varying);
				d.varying = block->middle.varying;
			}
			arrive(&d, &block->middle);
			if (block->divergent)
				merge(&block->end.varying, &d.varying);
			break;
		case VTILE_OP_LOOP:
			find_masked(block, d.masked);
			merge(&block->end.varying, &d.varying);
			arrive(&d, &block->middle);
			break;
		case VTILE_OP_BREAK:
			merge(&block->end.varying, &d.varying);
			break;
		case VTILE_OP_CONTINUE:
			d.again |= merge(&block->middle.varying, &d.varying);
			break;
		case VTILE_OP_ENDLOOP:
			d.again |= merge(&block->middle.varying, &d.varying);
			d.varying = block->end.varying;
			arrive(&d, &block->end);
			break;
		case VTILE_OP_ENDIF:
			arrive(&d, &block->end);
			break;
		default:
			step_divergence(&d, &a->instrs[i]);
		}
	}
	return d.again;
}

void analyse(struct analysis *analysis, const struct vtile_shader_header *shader, bool probe,
	     uint16_t outputs_seen)
{
	const struct vtile_instruction *instrs = (const struct vtile_instruction *)(shader + 1);

	*analysis = (struct analysis){ .instrs = instrs };
	analysis->count = probe ? probe_length(instrs, shader->instructions) : shader->instructions;
	analysis->blocks = (struct block **)allocate(analysis->count, sizeof(struct block *));
	analysis->result_seen = allocate(analysis->count, sizeof(bool));

	for (unsigned int i = 0; i < analysis->count; i++) {
		if (instrs[i].op == VTILE_OP_IF || instrs[i].op == VTILE_OP_LOOP)
			i = find_block(analysis, NULL, i);
	}
	while (find_demand(analysis, outputs_seen))
		;
	while (find_varying(analysis))
		;
}

void analysis_free(struct analysis *analysis)
{
	for (unsigned int i = 0; i < analysis->count; i++) {
		if (analysis->instrs[i].op == VTILE_OP_IF ||
		    analysis->instrs[i].op == VTILE_OP_LOOP)
			free(analysis->blocks[i]);
	}
	free((void *)analysis->blocks);
	free(analysis->result_seen);
}
