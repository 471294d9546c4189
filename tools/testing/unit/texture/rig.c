// SPDX-License-Identifier: MIT

#include "rig.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gpu/memory.h"
#include "kernel_lab.h"

#define SLOT 5
/* No 32-bit offset from a texture gets past this. */
#define RESERVED (2 * VT_WINDOW_SIZE)

/* The buffer is short, so that it fills in the middle of instructions. */
struct run {
	struct vt_kernel_env env;
	struct vt_footprint footprints[5];
	struct vt_quad quads[RIG_QUADS];
	struct rig_quad *out;
	uint32_t step; /* of the last footprint */
};

struct rig *rig_create(void)
{
	struct rig *rig = calloc(1, sizeof(*rig));

	if (!rig)
		err(1, "calloc");
	lab_open();
	rig->memory = mmap(NULL, RESERVED, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
			   -1, 0);
	if (rig->memory == MAP_FAILED)
		err(1, "mmap");
	return rig;
}

void rig_destroy(struct rig *rig)
{
	lab_close();
	munmap(rig->memory, RESERVED);
	free(rig);
}

static void init_texture(struct rig *rig, uint32_t address)
{
	const char *error;

	rig->state.packet.address = address;
	error = vt_texture_init(&rig->texture, &rig->state.packet);
	if (error)
		errx(1, "%s", error);
}

uint8_t *rig_bind(struct rig *rig)
{
	uint8_t *end = rig->memory + VT_WINDOW_SIZE;
	size_t pages;

	init_texture(rig, 0);
	init_texture(rig, (uint32_t)(VT_WINDOW_SIZE - rig->texture.size));
	pages = ALIGN_UP(rig->texture.size, (size_t)getpagesize());
	if (mprotect(rig->memory, RESERVED, PROT_NONE) ||
	    mprotect(end - pages, pages, PROT_READ | PROT_WRITE))
		err(1, "mprotect");
	rig->state.data = end - rig->texture.size;
	return end - rig->texture.size;
}

static const char *last_operand(enum vtile_op op)
{
	switch (op) {
	case VTILE_OP_SAMPLE:
		return "r0";
	case VTILE_OP_SAMPLE_GRAD:
		return "r0, r4";
	case VTILE_OP_TEXTURE_SIZE:
		return "r10";
	default:
		return "r0, r10";
	}
}

/* Quad n is at x = 2n, and its lanes take their operands from the buffer. */
static struct lab_shader assemble(const struct rig *rig)
{
	const struct reference *state = &rig->state;
	struct lab_shader shader;
	size_t length;
	char *text;
	FILE *file = open_memstream(&text, &length);

	fprintf(file,
		"f2i r20, frag_x; f2i r21, frag_y; and r22, r20, -2; iadd r20, r20, r22\n"
		"iadd r20, r20, r21; iadd r20, r20, r21; imul r20, r20, %zu\n",
		RIG_INPUT_WORDS);
	for (unsigned int n = 0; n < RIG_INPUT_WORDS; n++) {
		if (rig->constants >> n & 1)
			fprintf(file, "mov r%u, c0[%u]\n", n, n);
		else
			fprintf(file, "iadd r21, r20, %u; load r%u, b0, r21\n", n, n);
	}
	fputs(rig->branch ? "if r11\n" : "", file);
	if (rig->program)
		fputs(rig->program, file);
	else
		fprintf(file, "%s r12, t%d(%d, %d, %d), %s", vtile_op_info(state->op)->mnemonic,
			SLOT, state->offset[0], state->offset[1], state->offset[2],
			last_operand(state->op));
	if (fclose(file))
		err(1, "open_memstream");

	shader = lab_assemble(".fragment; %s; %s; mov out0, r12..15", text,
			      rig->branch ? "endif" : "");
	free(text);
	return shader;
}

static union vt_kernel compile(const struct rig *rig, unsigned int flags)
{
	struct vt_kernel_key key = {
		.kind = VT_KERNEL_COLOR,
		.record = !!(flags & RIG_RECORD),
		.samples = 1,
		.formats = { VTILE_FORMAT_RGBA32_UINT },
		.textures[SLOT] = rig->texture.key,
	};

	return lab_kernel(flags & RIG_AVX2 ? lab.builds - 1 : 0, assemble(rig), &key);
}

static void take_lane(struct rig_quad *out, const struct vt_footprint *footprint, unsigned int lane)
{
	const uint32_t corners[] = { footprint->first[lane], footprint->second[lane] };
	uint16_t image = footprint->image[lane];

	for (int n = 0; n < 4; n++) {
		uint64_t id = texel_id(image % 16, image / 16, corners[n % 2] & 0xffff,
				       corners[n / 2] >> 16);

		texel_set_add(&out->reads[lane % 4], id);
		out->order = out->order * 1000003 + id + lane % 4;
	}
}

static void take_footprints(struct vt_kernel_env *env)
{
	struct run *run = container_of(env, struct run, env);

	for (const struct vt_footprint *at = run->footprints; at < env->footprint; at++) {
		if (at->slot != SLOT || at->step < run->step || at->step >= RIG_QUADS / 2)
			errx(1, "a footprint names slot %u in step %u", at->slot, at->step);
		run->step = at->step;
		for_each_bit(lane, at->lanes)
			take_lane(&run->out[run->quads[2 * at->step + lane / 4].x / 2], at, lane);
		for (int quad = 0; quad < 2; quad++)
			run->out[run->quads[2 * at->step + quad].x / 2].order +=
				!!(at->lanes >> 4 * quad & 15);
	}
	env->footprint = run->footprints;
}

void rig_run(struct rig *rig, unsigned int flags, struct rig_quad out[RIG_QUADS])
{
	static _Alignas(64) uint32_t blocks[RIG_QUADS / 4][4][VT_BLOCK_PIXELS];
	static _Alignas(64) struct vt_triangle triangle = { .q = { 1, 1, 1 } };
	const struct vt_texture *textures[] = { [SLOT] = &rig->texture };
	struct vt_buffer buffer = { .data = (uint8_t *)rig->inputs,
				    .words = sizeof(rig->inputs) / 4 };
	uint32_t instructions[RIG_QUADS];
	struct run run = {
		.env = { .memory = rig->memory,
			 .arena = (uint8_t *)&triangle,
			 .fault = &lab.fault,
			 .scratch = lab.env.scratch,
			 .footprint = run.footprints,
			 .footprints_end = run.footprints + ARRAY_SIZE(run.footprints),
			 .footprints_full = take_footprints },
		.out = out,
	};

	memset(out, 0, RIG_QUADS * sizeof(*out));
	for (unsigned int n = 0; n < RIG_QUADS; n++) {
		unsigned int quad = flags & RIG_REGROUP ? (n * 37 + 1) % RIG_QUADS : n;

		run.quads[n] = (struct vt_quad){ .offset = quad, .x = 2 * quad, .mask = 15 };
	}

	compile(rig, flags)
		.fragment(&run.env, &(struct vt_fragment_call){
					    .bindings = { &buffer, textures },
					    .quads = run.quads,
					    .count = RIG_QUADS,
					    .blocks = { blocks[0][0] },
					    .instructions = instructions,
				    });
	take_footprints(&run.env);

	for (unsigned int n = 0; n < 4 * RIG_QUADS; n++)
		for (int channel = 0; channel < 4; channel++)
			out[n / 4].rgba[n % 4].u[channel] = blocks[n / 16][channel][n % 16];
}
