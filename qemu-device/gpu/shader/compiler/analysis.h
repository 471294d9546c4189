/* SPDX-License-Identifier: MIT */
#ifndef VT_COMPILER_ANALYSIS_H
#define VT_COMPILER_ANALYSIS_H

/*
 * Finds which values are the same in every lane, which branches can split the lanes, and which
 * writes must therefore be masked. Outputs count as registers here.
 *
 * Which NaN an operation gives depends on the code that LLVM picks for it. So this also finds
 * the floats whose bits a shader can see, which are the few that need their NaNs made alike.
 */

#include <vtile/isa.h>

#define OUTPUT_REGISTER(output) (VTILE_MAX_REGISTERS + (output))
#define ALL_REGISTERS OUTPUT_REGISTER(VTILE_OUT_COUNT)

struct register_set {
	uint64_t words[(ALL_REGISTERS + 63) / 64];
};

static inline bool register_in(const struct register_set *set, unsigned int reg)
{
	return set->words[reg / 64] >> reg % 64 & 1;
}

/* A place that control jumps to. */
struct join_point {
	struct register_set live; /* may be read later by a lane that starts here */
	struct register_set seen; /* the same, as bits instead of as a float */
	struct register_set varying; /* may differ between lanes */
	struct register_set masked; /* from here on, inactive lanes need their values kept */
};

/* An if or a loop. */
struct block {
	struct block *parent;
	struct block *loop; /* the innermost one, which may be this block */
	unsigned int first, last; /* instructions */
	bool has_else;
	bool has_continue;
	bool escapes; /* an if that holds a break or a continue of the loop around it */
	bool costly; /* it is worth a branch to skip it */
	bool divergent; /* lanes may take different ways through it */

	struct register_set written;
	struct register_set masked; /* in the first part of an if */
	struct join_point middle; /* the else, or the top of the loop */
	struct join_point end;
};

struct analysis {
	const struct vtile_instruction *instrs;
	unsigned int count;
	struct block **blocks; /* for each instruction that controls flow, its block */
	bool *result_seen; /* for each instruction */
	bool input_seen[VTILE_IN_COUNT];
};

/*
 * With @probe, stops after the top-level statement with the last discard or depth write.
 * @outputs_seen has a bit for each varying or target that is taken as bits.
 */
void analyse(struct analysis *analysis, const struct vtile_shader_header *shader, bool probe,
	     uint16_t outputs_seen);
void analysis_free(struct analysis *analysis);

/* The registers that @instr writes: how many, and the first. */
unsigned int registers_written(const struct vtile_instruction *instr, unsigned int *first);

#endif /* VT_COMPILER_ANALYSIS_H */
