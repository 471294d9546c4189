// SPDX-License-Identifier: MIT
#include "internal.h"

#define PART_TEXT(NAME, text) text,
static const char *const sources[] = { SHADER_PARTS(PART_TEXT) };

struct shader {
	uint32_t parts;
	struct vtile_bo *bo;
	struct vtile_packet_shader packet;
};

void renderer_init_shaders(struct renderer *renderer)
{
	renderer->shaders = g_array_new(false, false, sizeof(struct shader));
}

static bool add_shader(struct renderer *renderer, uint32_t parts)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct shader shader = { .parts = parts };

	for (int part = 0; part < PART_COUNT; part++)
		if (parts & 1u << part)
			g_string_append(text, sources[part]);
	shader.bo = vtile_shader_create(renderer->device, text->str, &shader.packet);
	if (renderer_keep(renderer, shader.bo))
		g_array_append_val(renderer->shaders, shader);
	return shader.bo;
}

bool renderer_bind_shader(struct renderer *renderer, uint32_t parts)
{
	GArray *shaders = renderer->shaders;
	const struct shader *shader;
	unsigned int i = 0;

	while (i < shaders->len && g_array_index(shaders, struct shader, i).parts != parts)
		i++;
	if (i == shaders->len && !add_shader(renderer, parts))
		return false;
	shader = &g_array_index(shaders, struct shader, i);
	vtile_job_use(renderer->job, shader->bo, VTILE_READ);
	vtile_emit_shader(renderer->job, &shader->packet);
	return true;
}
