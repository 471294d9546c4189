// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "syntax.h"

static size_t shader_size(uint32_t instructions)
{
	return sizeof(struct vtile_shader_header) + instructions * sizeof(struct vtile_instruction);
}

static void make_room(struct vtile_encoder *encoder)
{
	uint32_t capacity = encoder->capacity * 2 + 64;
	void *code = realloc(encoder->code, shader_size(capacity));

	if (!code) {
		encoder->failure = "out of memory";
		return;
	}
	encoder->code = code;
	encoder->capacity = capacity;
}

/* A register past the limit is not counted, so that validation names its instruction. */
static void use_registers(struct vtile_shader_header *header, uint32_t first, char type)
{
	uint64_t end = (uint64_t)first + type_width(type);

	if (end > header->registers && end <= VTILE_MAX_REGISTERS)
		header->registers = end;
}

static void count_registers(struct vtile_shader_header *header,
			    const struct vtile_instruction *instr)
{
	const struct vtile_op_info *op = vtile_op_info(instr->op);

	if (op->result != '-' && !(instr->mode & VTILE_MODE_OUTPUT))
		use_registers(header, instr->dst, op->result);
	for (unsigned int n = 0; op->sources[n]; n++)
		if (vtile_source_kind(instr, n) == VTILE_SRC_REGISTER)
			use_registers(header, instr->src[n], op->sources[n]);
}

void vtile_encode(struct vtile_encoder *encoder, const struct vtile_instruction *instr)
{
	struct vtile_shader_header *header = &encoder->header;

	if (header->instructions == VTILE_MAX_INSTRUCTIONS)
		encoder->failure = "too many instructions";
	else if (header->instructions == encoder->capacity)
		make_room(encoder);
	if (encoder->failure)
		return;

	((struct vtile_instruction *)(encoder->code + 1))[header->instructions++] = *instr;
	if (instr->op < VTILE_OP_COUNT)
		count_registers(header, instr);
}

void *vtile_encoder_finish(struct vtile_encoder *encoder, size_t *size,
			   struct vtile_shader_error *error)
{
	struct vtile_shader_info info;

	if (!encoder->code)
		make_room(encoder);
	if (encoder->failure) {
		*error = (struct vtile_shader_error){ encoder->failure, -1 };
	} else {
		*encoder->code = encoder->header;
		encoder->code->magic = VTILE_SHADER_MAGIC;
		*size = shader_size(encoder->header.instructions);
		if (vtile_shader_validate(encoder->code, *size, &info, error))
			return encoder->code;
	}
	free(encoder->code);
	return NULL;
}
