// SPDX-License-Identifier: MIT
/* The rules for a shader, shared by the device and by the tools that make shaders. */

#include <vtile/isa.h>

#define SLOT_MASK(slots) ((1u << (slots)) - 1)

struct validator {
	const struct vtile_shader_header *header;
	struct vtile_shader_info info;
	uint8_t open[VTILE_MAX_NESTING]; /* the if, else or loop that began each open block */
	unsigned int depth;
	unsigned int loops;
};

static bool is_vertex(const struct validator *v)
{
	return v->header->stage == VTILE_STAGE_VERTEX;
}

static const char *check_interpolation(const struct vtile_shader_header *header)
{
	uint32_t qualified = header->flat | header->linear | header->centroid;

	if (qualified && header->stage != VTILE_STAGE_FRAGMENT)
		return "only a fragment shader interpolates";
	if (qualified & ~SLOT_MASK(VTILE_MAX_VARYINGS))
		return "interpolation is set for a varying that does not exist";
	if (header->flat & (header->linear | header->centroid))
		return "a flat varying cannot be linear or centroid";
	return NULL;
}

static const char *check_header(const struct vtile_shader_header *header, size_t size)
{
	if (size < sizeof(*header))
		return "the shader is shorter than its header";
	if (header->magic != VTILE_SHADER_MAGIC)
		return "the magic number is wrong";
	if (header->stage >= VTILE_STAGE_COUNT)
		return "unknown stage";
	if (header->registers > VTILE_MAX_REGISTERS)
		return "too many registers";
	if (header->instructions > VTILE_MAX_INSTRUCTIONS)
		return "too many instructions";
	if (header->scratch > VTILE_MAX_SCRATCH)
		return "too much scratch memory";
	if (size != sizeof(*header) + header->instructions * sizeof(struct vtile_instruction))
		return "the size does not match the number of instructions";
	return check_interpolation(header);
}

static const char *check_registers(const struct validator *v, uint32_t first, unsigned int count)
{
	return (uint64_t)first + count > v->header->registers ? "register out of range" : NULL;
}

static const char *check_buffer(struct validator *v, uint32_t slot)
{
	if (slot >= VTILE_MAX_BUFFERS)
		return "buffer slot out of range";
	v->info.buffers |= 1u << slot;
	return NULL;
}

static const char *check_input(struct validator *v, uint32_t input)
{
	if (input >= VTILE_IN_COUNT)
		return "input out of range";
	if (input < VTILE_IN_VERTEX_ID) {
		v->info.inputs |= 1u << input / 4;
		return NULL;
	}
	if ((input < VTILE_IN_FRAG_X) != is_vertex(v))
		return "the input belongs to the other stage";
	return NULL;
}

static const char *check_value(struct validator *v, enum vtile_source_kind kind, uint32_t bits)
{
	switch (kind) {
	case VTILE_SRC_REGISTER:
		return check_registers(v, bits, 1);
	case VTILE_SRC_CONSTANT:
		return check_buffer(v, bits >> 16);
	case VTILE_SRC_INPUT:
		return check_input(v, bits);
	default:
		return NULL;
	}
}

static const char *check_texture(struct validator *v, uint32_t control)
{
	uint32_t slot = control & ~(uint32_t)VTILE_TEXTURE_CONTROL(0, -1, -1, -1);

	if (slot >= VTILE_MAX_TEXTURES)
		return "texture slot out of range";
	v->info.textures |= 1u << slot;
	return NULL;
}

static const char *check_slot(struct validator *v, char letter, uint32_t bits)
{
	if (letter == 'T')
		return check_texture(v, bits);
	if (letter == 'B')
		return check_buffer(v, bits);
	if (bits >= VTILE_MAX_COLOR_TARGETS)
		return "colour target out of range";
	v->info.targets_read |= 1u << bits;
	return NULL;
}

static const char *check_source(struct validator *v, char letter, enum vtile_source_kind kind,
				uint32_t bits)
{
	switch (letter) {
	case '\0':
		return kind || bits ? "an unused source is not zero" : NULL;
	case '4':
	case '6':
		if (kind != VTILE_SRC_REGISTER)
			return "the source must be a run of registers";
		return check_registers(v, bits, letter - '0');
	case 'T':
	case 'B':
	case 'C':
		if (kind != VTILE_SRC_IMMEDIATE)
			return "a texture, buffer or target must be an immediate";
		return check_slot(v, letter, bits);
	default:
		return check_value(v, kind, bits);
	}
}

static const char *check_output(struct validator *v, unsigned int output)
{
	unsigned int slots = is_vertex(v) ? VTILE_MAX_VARYINGS : VTILE_MAX_COLOR_TARGETS;

	if (output < 4 * slots) {
		v->info.outputs |= 1u << output / 4;
		return NULL;
	}
	if (output < VTILE_OUT_POSITION || output >= VTILE_OUT_COUNT)
		return "output out of range";
	if ((output < VTILE_OUT_DEPTH) != is_vertex(v))
		return "the output belongs to the other stage";
	v->info.writes_depth |= output == VTILE_OUT_DEPTH;
	return NULL;
}

static const char *check_result(struct validator *v, const struct vtile_instruction *instr)
{
	char letter = vtile_op_info(instr->op)->result;
	bool output = instr->mode & VTILE_MODE_OUTPUT;

	/* A move may saturate, since that is how a value is clamped on its own. */
	if (instr->mode & VTILE_MODE_SATURATE && letter != 'f' && letter != 'x')
		return "only a single float result can saturate";
	if (letter == '-')
		return instr->dst || output ? "an unused destination is not zero" : NULL;
	if (letter == '4')
		return output ? "four results must go to registers" :
				check_registers(v, instr->dst, 4);
	return output ? check_output(v, instr->dst) : check_registers(v, instr->dst, 1);
}

static const char *check_nesting(struct validator *v, enum vtile_op op)
{
	enum vtile_op open = v->depth ? v->open[v->depth - 1] : VTILE_OP_COUNT;

	switch (op) {
	case VTILE_OP_IF:
	case VTILE_OP_LOOP:
		if (v->depth == VTILE_MAX_NESTING)
			return "blocks are nested too deeply";
		v->open[v->depth++] = op;
		v->loops += op == VTILE_OP_LOOP;
		return NULL;
	case VTILE_OP_ELSE:
		if (open != VTILE_OP_IF)
			return "else without an if";
		v->open[v->depth - 1] = op;
		return NULL;
	case VTILE_OP_ENDIF:
		if (open != VTILE_OP_IF && open != VTILE_OP_ELSE)
			return "endif without an if";
		v->depth--;
		return NULL;
	case VTILE_OP_ENDLOOP:
		if (open != VTILE_OP_LOOP)
			return "endloop without a loop";
		v->depth--;
		v->loops--;
		return NULL;
	case VTILE_OP_BREAK:
	case VTILE_OP_CONTINUE:
		return v->loops ? NULL : "break or continue outside a loop";
	default:
		return NULL;
	}
}

static const char *check_instruction(struct validator *v, const struct vtile_instruction *instr)
{
	const char *letters, *cause;

	if (instr->op >= VTILE_OP_COUNT)
		return "unknown opcode";
	if (!(vtile_op_info(instr->op)->stages & 1 << v->header->stage))
		return "the instruction belongs to the other stage";

	letters = vtile_op_info(instr->op)->sources;
	for (unsigned int n = 0; n < 3; n++) {
		cause = check_source(v, *letters, vtile_source_kind(instr, n), instr->src[n]);
		if (cause)
			return cause;
		letters += *letters != '\0';
	}

	if (instr->op == VTILE_OP_STORE)
		v->info.buffers_stored |= 1u << instr->src[0] % VTILE_MAX_BUFFERS;
	v->info.discards |= instr->op == VTILE_OP_DISCARD;

	cause = check_result(v, instr);
	return cause ? cause : check_nesting(v, instr->op);
}

static bool refuse(struct vtile_shader_error *error, const char *cause, int instruction)
{
	*error = (struct vtile_shader_error){ cause, instruction };
	return false;
}

bool vtile_shader_validate(const void *code, size_t size, struct vtile_shader_info *info,
			   struct vtile_shader_error *error)
{
	struct validator v = { .header = code };
	const char *cause = check_header(v.header, size);
	const struct vtile_instruction *instrs;
	int count;

	if (cause)
		return refuse(error, cause, -1);

	instrs = (const struct vtile_instruction *)(v.header + 1);
	count = (int)v.header->instructions;
	for (int i = 0; i < count; i++) {
		cause = check_instruction(&v, &instrs[i]);
		if (cause)
			return refuse(error, cause, i);
	}
	if (v.depth)
		return refuse(error, "the shader ends inside an if or a loop", count - 1);

	*info = v.info;
	return true;
}
