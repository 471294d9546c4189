// SPDX-License-Identifier: MIT
#include "rig.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <vtile/asm.h>

#define COMMANDS_SIZE (4 << 20)
#define PAGE 4096

static enum vtile_fault acquire(struct vt_memory *memory, uint32_t address, uint64_t size,
				bool write, uint32_t *fault_address)
{
	const struct rig *rig = container_of(memory, struct rig, memory);

	if (address >= RIG_START && address + size <= rig->top)
		return VTILE_FAULT_NONE;
	*fault_address = address < RIG_START ? address : MAX(address, rig->top);
	return write ? VTILE_FAULT_PAGE_WRITE : VTILE_FAULT_PAGE_READ;
}

struct rig *rig_create(const char *settings)
{
	struct rig *rig = calloc(1, sizeof(*rig));
	char *copy = strdup(settings), *rest = copy;
	char error[VT_ERROR_SIZE];

	if (!rig || !copy)
		err(1, "rig");
	vt_settings_init(&rig->settings);
	while (rest && *rest) {
		char *value = strsep(&rest, ","), *name = strsep(&value, "=");

		if (!vt_settings_set(&rig->settings, name, value, error))
			errx(1, "%s", error);
	}
	free(copy);

	rig->engine = vt_engine_create(&rig->settings, getenv("SHADER_COMPILER"), error);
	if (!rig->engine)
		errx(1, "%s", error);
	rig->context = vt_context_create(rig->engine);
	rig->memory.base = mmap(NULL, VT_WINDOW_SIZE, PROT_NONE,
				MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (!rig->context || rig->memory.base == MAP_FAILED)
		err(1, "rig");
	rig->memory.acquire = acquire;
	rig->top = RIG_START;
	rig->job = (struct vt_job){
		.commands = rig_alloc(rig, NULL, COMMANDS_SIZE),
		.cache_tile_width = 256,
		.cache_tile_height = 256,
	};
	return rig;
}

void rig_destroy(struct rig *rig)
{
	vt_context_destroy(rig->context);
	vt_engine_destroy(rig->engine);
	vt_settings_finish(&rig->settings);
	munmap(rig->memory.base, VT_WINDOW_SIZE);
	free(rig);
}

uint32_t rig_alloc(struct rig *rig, const void *data, size_t size)
{
	uint32_t address = ALIGN_UP(rig->top, 64);

	rig->top = address + size;
	if (mprotect(rig_at(rig, RIG_START), ALIGN_UP(rig->top - RIG_START, PAGE),
		     PROT_READ | PROT_WRITE))
		err(1, "mprotect");
	if (data)
		memcpy(rig_at(rig, address), data, size);
	return address;
}

struct vtile_surface rig_surface(struct rig *rig, enum vtile_format format, uint32_t width,
				 uint32_t height, uint32_t samples)
{
	uint32_t stride = width * samples * vtile_format_info(format)->bytes;

	return (struct vtile_surface){ rig_alloc(rig, NULL, (size_t)stride * height), stride,
				       format, VTILE_LAYOUT_LINEAR };
}

void rig_emit(struct rig *rig, enum vtile_packet_type type, const void *packet, size_t size)
{
	uint32_t *header = rig_at(rig, rig->job.commands + rig->job.commands_size);

	rig->job.commands_size += sizeof(*header) + size;
	if (rig->job.commands_size > COMMANDS_SIZE)
		errx(1, "too many packets");
	*header = VTILE_PACKET_HEADER(type, size);
	memcpy(header + 1, packet, size);
}

void rig_shader(struct rig *rig, const char *text)
{
	struct vtile_asm_error error;
	size_t size;
	struct vtile_shader_header *code = vtile_assemble(text, strlen(text), &size, &error);

	if (!code)
		errx(1, "shader line %u: %s", error.line, error.message);
	EMIT(rig, shader, code->stage, rig_alloc(rig, code, size), size);
	free(code);
}

void rig_attribute(struct rig *rig, uint8_t slot, const void *data, size_t count)
{
	EMIT(rig, attribute, .slot = slot, .format = VTILE_FORMAT_RGBA32_FLOAT,
	     .address = rig_alloc(rig, data, count * 16), .size = count * 16, .stride = 16);
}

enum vtile_fault rig_run(struct rig *rig)
{
	vt_engine_run(rig->engine, rig->context, &rig->memory, &rig->job, &rig->result);
	rig->job.commands_size = 0;
	return rig->result.fault;
}

uint32_t rig_random(uint64_t *seed, uint32_t limit)
{
	*seed = *seed * 6364136223846793005u + 1442695040888963407u;
	return (*seed >> 32) * limit >> 32;
}
