// SPDX-License-Identifier: MIT
/* What each instruction computes. */

#include "gpu/shader/compiler/format.h"
#include "gpu/shader/compiler/maths.h"
#include "gpu/shader/compiler/step.h"
#include "gpu/texture/sample.h"

static ir_value read_source(struct step *step, enum vtile_source_kind kind, uint32_t bits)
{
	switch (kind) {
	case VTILE_SRC_REGISTER:
		return step->registers[bits];
	case VTILE_SRC_IMMEDIATE:
		return ir_int(step->ir, bits);
	case VTILE_SRC_CONSTANT:
		return step_constant(step, bits >> 16, bits & 0xffff);
	default:
		return step->inputs[bits];
	}
}

ir_value step_source(struct step *step, const struct vtile_instruction *instr, unsigned int n)
{
	ir_value value = read_source(step, vtile_source_kind(instr, n), instr->src[n]);

	/* LLVM would fold constants as if denormals were not flushed. */
	if (vtile_op_info(instr->op)->sources[n] == 'f' && LLVMIsConstant(value))
		return IR_INTRINSIC(step->ir, "llvm.arithmetic.fence",
				    ir_as_float(step->ir, value));
	return value;
}

static ir_value multiply_high(struct ir *ir, LLVMOpcode extend, ir_value a, ir_value b)
{
	ir_value product;

	a = ir_cast(ir, extend, ir_as_int(ir, a), ir_type_like(ir->i64, a));
	b = ir_cast(ir, extend, ir_as_int(ir, b), ir_type_like(ir->i64, b));
	product = ir_ushr(ir, ir_mul(ir, a, b), LLVMConstInt(ir->i64, 32, false));
	return ir_cast(ir, LLVMTrunc, product, ir_type_like(ir->i32, product));
}

static ir_value holds(struct ir *ir, ir_value condition)
{
	return ir_icmp(ir, LLVMIntNE, condition, ir_int(ir, 0));
}

/* clang-format off */
static ir_value compute(struct ir *ir, enum vtile_op op, ir_value a, ir_value b, ir_value c)
{
	switch (op) {
	case VTILE_OP_SELECT:	return ir_select(ir, holds(ir, a), b, c);
	case VTILE_OP_FADD:	return ir_fadd(ir, a, b);
	case VTILE_OP_FSUB:	return ir_fsub(ir, a, b);
	case VTILE_OP_FMUL:	return ir_fmul(ir, a, b);
	case VTILE_OP_FDIV:	return ir_fdiv(ir, a, b);
	case VTILE_OP_FMA:	return ir_fma(ir, a, b, c);
	case VTILE_OP_FMIN:	return ir_fmin(ir, a, b);
	case VTILE_OP_FMAX:	return ir_fmax(ir, a, b);
	case VTILE_OP_FNEG:	return ir_fneg(ir, a);
	case VTILE_OP_FABS:	return ir_fabs(ir, a);
	case VTILE_OP_FLOOR:	return ir_floor(ir, a);
	case VTILE_OP_CEIL:	return ir_ceil(ir, a);
	case VTILE_OP_TRUNC:	return ir_trunc(ir, a);
	case VTILE_OP_ROUND:	return ir_round(ir, a);
	case VTILE_OP_FRACT:	return ir_fsub(ir, a, ir_floor(ir, a));
	case VTILE_OP_RCP:	return ir_fdiv(ir, ir_float(ir, 1), a);
	case VTILE_OP_RSQ:	return ir_fdiv(ir, ir_float(ir, 1), ir_sqrt(ir, a));
	case VTILE_OP_SQRT:	return ir_sqrt(ir, a);
	case VTILE_OP_EXP2:	return ir_exp2(ir, a);
	case VTILE_OP_LOG2:	return ir_log2(ir, a);
	case VTILE_OP_SIN:	return ir_sin(ir, a);
	case VTILE_OP_COS:	return ir_cos(ir, a);
	case VTILE_OP_FEQ:	return ir_mask(ir, ir_fcmp(ir, LLVMRealOEQ, a, b));
	case VTILE_OP_FNE:	return ir_mask(ir, ir_fcmp(ir, LLVMRealUNE, a, b));
	case VTILE_OP_FLT:	return ir_mask(ir, ir_fcmp(ir, LLVMRealOLT, a, b));
	case VTILE_OP_FGE:	return ir_mask(ir, ir_fcmp(ir, LLVMRealOGE, a, b));
	case VTILE_OP_IADD:	return ir_add(ir, a, b);
	case VTILE_OP_ISUB:	return ir_sub(ir, a, b);
	case VTILE_OP_IMUL:	return ir_mul(ir, a, b);
	case VTILE_OP_IMULH:	return multiply_high(ir, LLVMSExt, a, b);
	case VTILE_OP_UMULH:	return multiply_high(ir, LLVMZExt, a, b);
	case VTILE_OP_IMIN:	return ir_imin(ir, a, b);
	case VTILE_OP_IMAX:	return ir_imax(ir, a, b);
	case VTILE_OP_UMIN:	return ir_umin(ir, a, b);
	case VTILE_OP_UMAX:	return ir_umax(ir, a, b);
	case VTILE_OP_AND:	return ir_and(ir, a, b);
	case VTILE_OP_OR:	return ir_or(ir, a, b);
	case VTILE_OP_XOR:	return ir_xor(ir, a, b);
	case VTILE_OP_NOT:	return ir_not(ir, a);
	case VTILE_OP_SHL:	return ir_shl(ir, a, b);
	case VTILE_OP_ISHR:	return ir_ishr(ir, a, b);
	case VTILE_OP_USHR:	return ir_ushr(ir, a, b);
	case VTILE_OP_IEQ:	return ir_mask(ir, ir_icmp(ir, LLVMIntEQ, a, b));
	case VTILE_OP_INE:	return ir_mask(ir, ir_icmp(ir, LLVMIntNE, a, b));
	case VTILE_OP_ILT:	return ir_mask(ir, ir_icmp(ir, LLVMIntSLT, a, b));
	case VTILE_OP_IGE:	return ir_mask(ir, ir_icmp(ir, LLVMIntSGE, a, b));
	case VTILE_OP_ULT:	return ir_mask(ir, ir_icmp(ir, LLVMIntULT, a, b));
	case VTILE_OP_UGE:	return ir_mask(ir, ir_icmp(ir, LLVMIntUGE, a, b));
	case VTILE_OP_F2I:	return ir_f2i(ir, a);
	case VTILE_OP_F2U:	return ir_f2u(ir, a);
	case VTILE_OP_I2F:	return ir_i2f(ir, a);
	case VTILE_OP_U2F:	return ir_u2f(ir, a);
	case VTILE_OP_F2H:	return ir_f2h(ir, a);
	case VTILE_OP_H2F:	return ir_h2f(ir, a);
	case VTILE_OP_DDX:	return ir_ddx(ir, a);
	case VTILE_OP_DDY:	return ir_ddy(ir, a);
	default:		return a;
	}
}
/* clang-format on */

static void sample(struct step *step, const struct vtile_instruction *instr, ir_value results[4])
{
	const char *letters = vtile_op_info(instr->op)->sources;
	unsigned int slot = instr->src[0] % VTILE_MAX_TEXTURES;
	struct ir *ir = step->ir;
	ir_value textures = IR_FIELD(ir, ir->ptr, step->bindings, struct vt_bindings, textures);
	struct texture_instruction texture = {
		.op = instr->op,
		.key = &step->key->textures[slot],
		.texture = ir_load_fixed(ir, ir->ptr, ir_at(ir, textures, slot * sizeof(void *))),
		.slot = slot,
		.record = step->key->record,
		.active = step_load(step, step->active),
		.step = step->number,
		.env = step->env,
	};

	for (unsigned int i = 0; i < 3; i++)
		texture.offset[i] = (int)((instr->src[0] >> (8 + 4 * i) & 15) ^ 8) - 8;
	for (unsigned int n = 1; letters[n]; n++) {
		ir_value *run = letters[n] == '4' ? texture.coords : texture.gradients;

		if (letters[n] != '4' && letters[n] != '6') {
			texture.lod = step_source(step, instr, n);
			continue;
		}
		for (int i = 0; i < letters[n] - '0'; i++)
			run[i] = step->registers[instr->src[n] + i];
	}
	texture_build(ir, &texture, results);
}

static void discard(struct step *step, ir_value condition)
{
	struct ir *ir = step->ir;
	ir_value lanes = ir_and(ir, step_load(step, step->active),
				ir_mask(ir, holds(ir, condition)));

	ir_store(ir, step->discarded, ir_or(ir, step_load(step, step->discarded), lanes));
}

void step_execute(struct step *step, const struct vtile_instruction *instr, ir_value results[4])
{
	const char *letters = vtile_op_info(instr->op)->sources;
	ir_value src[3] = {};

	if (letters[0] == 'T') {
		sample(step, instr, results);
		return;
	}
	for (unsigned int n = 0; letters[n]; n++)
		src[n] = step_source(step, instr, n);

	switch (instr->op) {
	case VTILE_OP_DISCARD:
		discard(step, src[0]);
		return;
	case VTILE_OP_STORE:
		step_store_buffer(step, instr->src[0], src[1], src[2]);
		return;
	case VTILE_OP_STORE_SCRATCH:
		step_store_scratch(step, src[0], src[1]);
		return;
	case VTILE_OP_READ_TARGET:
		step->read_target(step, instr->src[0], results);
		return;
	case VTILE_OP_LOAD:
		results[0] = step_load_buffer(step, instr->src[0], src[1]);
		break;
	case VTILE_OP_LOAD_SCRATCH:
		results[0] = step_load_scratch(step, src[0]);
		break;
	default:
		results[0] = compute(step->ir, instr->op, src[0], src[1], src[2]);
	}
	if (instr->mode & VTILE_MODE_SATURATE)
		results[0] = ir_saturate(step->ir, results[0]);
}

bool step_makes_nans(const struct step *step, const struct vtile_instruction *instr)
{
	const struct vtile_op_info *info = vtile_op_info(instr->op);
	const struct vt_texture_key *texture =
		&step->key->textures[instr->src[0] % VTILE_MAX_TEXTURES];

	if (info->sources[0] == 'T')
		return instr->op != VTILE_OP_TEXTURE_SIZE && !vt_format_is_integer(texture->format);
	return info->result == 'f' && instr->op != VTILE_OP_FNEG && instr->op != VTILE_OP_FABS;
}
