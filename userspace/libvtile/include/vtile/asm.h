/* SPDX-License-Identifier: MIT */
#ifndef VTILE_ASM_H
#define VTILE_ASM_H

#include <vtile/isa.h>

#pragma GCC visibility push(default)

/**
 * struct vtile_asm_error - Why text or code was refused.
 * @line: The line of text at fault, from 1, or 0 if there is none.
 * @message: The cause.
 */
struct vtile_asm_error {
	unsigned int line;
	char message[160];
};

/**
 * vtile_assemble() - Turn text into a valid shader.
 * @text: The source, which needs no terminator.
 * @length: Its bytes.
 * @size: Returns the shader's bytes.
 * @error: Filled on failure.
 *
 * Return: the shader, to be passed to free(), or NULL.
 */
void *vtile_assemble(const char *text, size_t length, size_t *size, struct vtile_asm_error *error);

/**
 * vtile_disassemble() - Turn a valid shader into text that assembles to the same bytes.
 * @code: The shader, aligned to 4 bytes.
 * @size: Its bytes.
 * @error: Filled on failure.
 *
 * Return: a string, to be passed to free(), or NULL.
 */
char *vtile_disassemble(const void *code, size_t size, struct vtile_asm_error *error);

/**
 * struct vtile_encoder - A shader being built. Start from zeroes and the stage.
 * @header: Set @header.stage, and the scratch size and interpolation if need be.
 *          The encoder keeps the rest.
 * @code: Private.
 * @capacity: Private.
 * @failure: Private.
 */
struct vtile_encoder {
	struct vtile_shader_header header;
	struct vtile_shader_header *code;
	uint32_t capacity;
	const char *failure;
};

/**
 * vtile_encode() - Append an instruction, and count the registers that it uses.
 * @encoder: The shader.
 * @instr: The instruction.
 *
 * A failure is reported by vtile_encoder_finish().
 */
void vtile_encode(struct vtile_encoder *encoder, const struct vtile_instruction *instr);

/**
 * vtile_encoder_finish() - Validate a shader, and release its encoder.
 * @encoder: The shader.
 * @size: Returns its bytes.
 * @error: Filled on failure.
 *
 * Return: the shader, to be passed to free(), or NULL.
 */
void *vtile_encoder_finish(struct vtile_encoder *encoder, size_t *size,
			   struct vtile_shader_error *error);

#pragma GCC visibility pop

#endif /* VTILE_ASM_H */
