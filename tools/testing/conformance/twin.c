// SPDX-License-Identifier: MIT
/* Like the renderer that it mirrors, it uploads once and sets only the state that changes. */

#include "twin.h"

#include "llvmpipe.h"

#define FEATURE_BIT(NAME) FEATURE_BIT_##NAME,
enum {
	TWIN_FEATURES(FEATURE_BIT) FEATURE_COUNT
};
#define FEATURE(NAME) (1u << FEATURE_BIT_##NAME)

/* Blocks lie this far apart in a uniform buffer, which suits any alignment that GL may ask for. */
#define BLOCK_STRIDE 256

enum {
	VERTICES,
	INDICES,
	INSTANCES,
	SURFACES,
	VIEWS,
	BUFFER_COUNT
};
enum {
	FRAME,
	RESOLVED,
	SHADOWS,
	FRAMEBUFFER_COUNT
};
enum {
	VIEW_BINDING,
	SURFACE_BINDING
};

struct twin {
	const struct scene *scene;
	int width, height, samples, color_targets;
	GLuint vertex_array;
	GLuint buffers[BUFFER_COUNT];
	GLuint framebuffers[FRAMEBUFFER_COUNT];
	GLuint programs[1 << FEATURE_COUNT];
	GLuint *textures;
	GLuint *samplers; /* for each material */
	GLuint shadow_map;
};

static void upload_geometry(struct twin *twin)
{
#define VERTEX(member, size) { VERTICES, size, offsetof(struct scene_vertex, member) }
#define INSTANCE(member, size) { INSTANCES, size, offsetof(struct scene_instance, member) }
	static const struct {
		int buffer, size;
		size_t offset;
	} attributes[] = {
		VERTEX(position, 3),
		VERTEX(normal, 3),
		VERTEX(uv, 2),
		VERTEX(color, 4),
		INSTANCE(transform[0], 4),
		INSTANCE(transform[1], 4),
		INSTANCE(transform[2], 4),
		INSTANCE(normal_transform[0], 3),
		INSTANCE(normal_transform[1], 3),
		INSTANCE(normal_transform[2], 3),
		INSTANCE(color, 4),
	};
	const struct scene *scene = twin->scene;

	glGenVertexArrays(1, &twin->vertex_array);
	glBindVertexArray(twin->vertex_array);
#define UPLOAD(target, buffer, array)                                                \
	(glBindBuffer(target, twin->buffers[buffer]),                                \
	 glBufferData(target, (array).count * sizeof(*(array).items), (array).items, \
		      GL_STATIC_DRAW))
	UPLOAD(GL_ELEMENT_ARRAY_BUFFER, INDICES, scene->indices);
	UPLOAD(GL_ARRAY_BUFFER, VERTICES, scene->vertices);
	UPLOAD(GL_ARRAY_BUFFER, INSTANCES, scene->instances);

	glBindVertexBuffer(VERTICES, twin->buffers[VERTICES], 0, sizeof(struct scene_vertex));
	glBindVertexBuffer(INSTANCES, twin->buffers[INSTANCES], 0, sizeof(struct scene_instance));
	glVertexBindingDivisor(INSTANCES, 1);
	for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
		glVertexAttribFormat(i, attributes[i].size, GL_FLOAT, false, attributes[i].offset);
		glVertexAttribBinding(i, attributes[i].buffer);
		glEnableVertexAttribArray(i);
	}
}

static void upload_materials(struct twin *twin)
{
	static const GLint wraps[] = {
		[SCENE_WRAP_REPEAT] = GL_REPEAT,
		[SCENE_WRAP_CLAMP] = GL_CLAMP_TO_EDGE,
		[SCENE_WRAP_MIRROR] = GL_MIRRORED_REPEAT,
	};
	size_t count = twin->scene->materials.count;
	g_autofree char *blocks = g_malloc0(count * BLOCK_STRIDE);

	twin->samplers = g_new(GLuint, count);
	glGenSamplers((GLsizei)count, twin->samplers);
	for (size_t i = 0; i < count; i++) {
		const struct scene_material *material = &twin->scene->materials.items[i];
		GLuint sampler = twin->samplers[i];

		memcpy(blocks + i * BLOCK_STRIDE, &material->surface, sizeof(material->surface));
		glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
		glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, wraps[material->wrap[0]]);
		glSamplerParameteri(sampler, GL_TEXTURE_WRAP_T, wraps[material->wrap[1]]);
	}
	glBindBuffer(GL_UNIFORM_BUFFER, twin->buffers[SURFACES]);
	glBufferData(GL_UNIFORM_BUFFER, (GLsizeiptr)count * BLOCK_STRIDE, blocks, GL_STATIC_DRAW);
}

static uint32_t *read_first_level(const struct vtile_image *image)
{
	uint32_t *texels = g_new(uint32_t, (size_t)image->width * image->height), *next = texels;
	const char *bytes = vtile_bo_map(image->bo, VTILE_READ);

	for (uint32_t y = 0; y < image->height; y++)
		for (uint32_t x = 0; x < image->width; x++)
			memcpy(next++,
			       bytes + vtile_pixel_offset(image->layout, image->level[0].stride, 4,
							  x, y),
			       4);
	return texels;
}

static void upload_textures(struct twin *twin, const struct renderer *patterns)
{
	uint32_t count = twin->scene->textures.count;

	twin->textures = g_new(GLuint, count);
	glGenTextures((GLsizei)count, twin->textures);
	for (uint32_t i = 0; i < count; i++) {
		const struct scene_texture *texture = &twin->scene->textures.items[i];
		g_autofree void *drawn = texture->pixels ?
						 NULL :
						 read_first_level(renderer_texture(patterns, i));

		glBindTexture(GL_TEXTURE_2D, twin->textures[i]);
		glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, (GLsizei)texture->width,
			     (GLsizei)texture->height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
			     drawn ?: texture->pixels);
		glGenerateMipmap(GL_TEXTURE_2D);
	}
}

static void make_targets(struct twin *twin)
{
	static const GLenum narrow[] = { GL_SRGB8_ALPHA8, GL_RGBA8, GL_RGBA8, GL_RGBA8 };
	static const GLenum wide[] = { GL_SRGB8_ALPHA8, GL_RGBA16F, GL_RGBA16F, GL_RGBA32F };
	const GLenum *formats = twin->scene->pixel_bytes > 20 ? wide : narrow;
	GLenum attachments[G_N_ELEMENTS(wide)];

	if (twin->samples > 1) {
		glBindFramebuffer(GL_FRAMEBUFFER, twin->framebuffers[RESOLVED]);
		llvmpipe_attach(GL_COLOR_ATTACHMENT0, formats[0], twin->width, twin->height, 1);
	}

	glBindFramebuffer(GL_FRAMEBUFFER, twin->framebuffers[FRAME]);
	for (int i = 0; i < twin->color_targets; i++) {
		attachments[i] = GL_COLOR_ATTACHMENT0 + i;
		llvmpipe_attach(attachments[i], formats[i], twin->width, twin->height,
				twin->samples);
	}
	glDrawBuffers(twin->color_targets, attachments);
	llvmpipe_attach(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F, twin->width, twin->height,
			twin->samples);
}

/* A struct scene_view, in the std140 layout. */
union view_block {
	struct {
		float world_to_clip[4][4];
		float world_to_shadow[3][4];
		float vectors[7][4];
	};
	char padded[BLOCK_STRIDE];
};

static void upload_views(const struct twin *twin, unsigned int frame)
{
	union view_block blocks[SCENE_VIEW_COUNT] = {};
	struct scene_view view;
	const float *vectors[] = { view.eye,	   view.light.direction, view.light.sun,
				   view.light.sky, view.light.ground,	 view.light.fill,
				   view.light.fog };

	for (int type = 0; type < SCENE_VIEW_COUNT; type++) {
		union view_block *block = &blocks[type];

		scene_view(twin->scene, type, frame, (float)twin->width / (float)twin->height,
			   &view);
		memcpy(block->world_to_clip, view.world_to_clip, sizeof(view.world_to_clip));
		memcpy(block->world_to_shadow, view.world_to_shadow, sizeof(view.world_to_shadow));
		for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++)
			memcpy(block->vectors[i], vectors[i], sizeof(view.eye));
		block->vectors[G_N_ELEMENTS(vectors) - 1][3] = view.light.fog_density;
	}
	glBindBuffer(GL_UNIFORM_BUFFER, twin->buffers[VIEWS]);
	glBufferData(GL_UNIFORM_BUFFER, sizeof(blocks), blocks, GL_STREAM_DRAW);
}

static unsigned int features_of(const struct twin *twin, const struct scene_material *material,
				bool shadows)
{
	unsigned int texture = material->texture ? FEATURE(TEXTURE) : 0;
	unsigned int features = material->alpha == SCENE_ALPHA_MASK ? texture | FEATURE(CUTOUT) : 0;

	if (shadows)
		return features;
	if (twin->color_targets > 1)
		features |= FEATURE(GBUFFER);
	if (!material->unlit)
		features |= FEATURE(LIGHT) | (twin->shadow_map ? FEATURE(SHADOW) : 0);
	return features | texture | FEATURE(COLOR);
}

static GLuint find_program(struct twin *twin, unsigned int features)
{
	if (!twin->programs[features]) {
		g_autoptr(GString) prefix = g_string_new(twin_declarations);

#define DEFINE_FEATURE(NAME) \
	g_string_append(prefix, features &FEATURE(NAME) ? "#define " #NAME "\n" : "");
		TWIN_FEATURES(DEFINE_FEATURE)
		twin->programs[features] = llvmpipe_program(prefix->str, twin_vertex_shader,
							    twin_fragment_shader);
	}
	return twin->programs[features];
}

/* Mesa itself drops these calls when they change nothing. */
static void set_blending(const struct twin *twin, bool blended)
{
	(blended ? glEnablei : glDisablei)(GL_BLEND, 0);
	glDepthMask(!blended);
	for (int i = 1; i < twin->color_targets; i++)
		glColorMaski(i, !blended, !blended, !blended, !blended);
}

static void bind_block(const struct twin *twin, GLuint binding, int buffer, uint32_t index)
{
	glBindBufferRange(GL_UNIFORM_BUFFER, binding, twin->buffers[buffer],
			  (GLintptr)index * BLOCK_STRIDE, BLOCK_STRIDE);
}

static void bind_material(struct twin *twin, uint32_t index, bool shadows)
{
	const struct scene_material *material = &twin->scene->materials.items[index];

	glUseProgram(find_program(twin, features_of(twin, material, shadows)));
	bind_block(twin, SURFACE_BINDING, SURFACES, index);
	if (material->texture) {
		glBindTexture(GL_TEXTURE_2D, twin->textures[material->texture - 1]);
		glBindSampler(0, twin->samplers[index]);
	}
	set_blending(twin, material->alpha == SCENE_ALPHA_BLEND);
	(shadows || material->two_sided ? glDisable : glEnable)(GL_CULL_FACE);
}

static void draw_all(struct twin *twin, enum scene_view_type type)
{
	const struct scene *scene = twin->scene;
	const struct scene_draw *last = NULL;

	for (uint32_t i = 0; i < scene->draws.count; i++) {
		const struct scene_draw *draw = &scene->draws.items[i];

		if (type == SCENE_VIEW_SUN && !scene_casts_shadow(scene, draw))
			continue;
		if (!last || last->reflected != draw->reflected)
			bind_block(twin, VIEW_BINDING, VIEWS,
				   draw->reflected ? SCENE_VIEW_REFLECTED : type);
		if (!last || last->material != draw->material)
			bind_material(twin, draw->material, type == SCENE_VIEW_SUN);

		/* GL takes row 0 for the bottom, so it sees the picture mirrored. */
		glFrontFace(draw->clockwise ? GL_CCW : GL_CW);
		glDrawElementsInstancedBaseInstance(
			GL_TRIANGLES, (GLsizei)draw->mesh.index_count, GL_UNSIGNED_INT,
			(void *)(draw->mesh.first_index * sizeof(uint32_t)),
			(GLsizei)draw->instance_count, draw->first_instance);
		last = draw;
	}
	set_blending(twin, false);
}

static void make_shadow_map(struct twin *twin)
{
	const GLsizei size = RENDERER_SHADOW_SIZE;
	GLuint map;

	glGenTextures(1, &map);
	glActiveTexture(GL_TEXTURE1);
	glBindTexture(GL_TEXTURE_2D, map);
	glTexStorage2D(GL_TEXTURE_2D, 1, GL_DEPTH_COMPONENT32F, size, size);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_BORDER);
	glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, (const float[4]){ 1 });
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
	glActiveTexture(GL_TEXTURE0);

	glBindFramebuffer(GL_FRAMEBUFFER, twin->framebuffers[SHADOWS]);
	glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, map, 0);
	glViewport(0, 0, size, size);
	glClear(GL_DEPTH_BUFFER_BIT);
	upload_views(twin, 0);
	draw_all(twin, SCENE_VIEW_SUN);
	twin->shadow_map = map;
}

struct twin *twin_create(const struct scene *scene, const struct renderer_options *options,
			 const struct renderer *patterns)
{
	struct twin *twin = g_new0(struct twin, 1);

	twin->scene = scene;
	twin->width = (int)options->width;
	twin->height = (int)options->height;
	twin->samples = (int)options->samples;
	twin->color_targets = scene->pixel_bytes > 8 ? 4 : 1;
	glGenBuffers(BUFFER_COUNT, twin->buffers);
	glGenFramebuffers(FRAMEBUFFER_COUNT, twin->framebuffers);
	glEnable(GL_DEPTH_TEST);
	glDepthFunc(GL_LEQUAL);
	glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);

	upload_geometry(twin);
	upload_materials(twin);
	upload_textures(twin, patterns);
	if (scene->shadow_radius)
		make_shadow_map(twin);
	make_targets(twin);
	glViewport(0, 0, twin->width, twin->height);
	llvmpipe_check_errors();
	return twin;
}

void twin_destroy(struct twin *twin)
{
	for (size_t i = 0; i < G_N_ELEMENTS(twin->programs); i++)
		glDeleteProgram(twin->programs[i]);
	glDeleteVertexArrays(1, &twin->vertex_array);
	glDeleteBuffers(BUFFER_COUNT, twin->buffers);
	glDeleteFramebuffers(FRAMEBUFFER_COUNT, twin->framebuffers);
	glDeleteTextures((GLsizei)twin->scene->textures.count, twin->textures);
	glDeleteTextures(1, &twin->shadow_map);
	glDeleteSamplers((GLsizei)twin->scene->materials.count, twin->samplers);
	g_free(twin->textures);
	g_free(twin->samplers);
	g_free(twin);
}

void twin_draw(struct twin *twin, unsigned int frame)
{
	static const GLenum discarded[] = { GL_DEPTH_ATTACHMENT, GL_COLOR_ATTACHMENT0 };
	const float *fog = twin->scene->light.fog;

	upload_views(twin, frame);
	glBindFramebuffer(GL_FRAMEBUFFER, twin->framebuffers[FRAME]);
	glClear(GL_DEPTH_BUFFER_BIT);
	glClearBufferfv(GL_COLOR, 0, (const float[]){ fog[0], fog[1], fog[2], 1 });
	for (int i = 1; i < twin->color_targets; i++)
		glClearBufferfv(GL_COLOR, i, (const float[4]){});
	draw_all(twin, SCENE_VIEW_CAMERA);

	if (twin->samples > 1) {
		glBindFramebuffer(GL_DRAW_FRAMEBUFFER, twin->framebuffers[RESOLVED]);
		glBlitFramebuffer(0, 0, twin->width, twin->height, 0, 0, twin->width, twin->height,
				  GL_COLOR_BUFFER_BIT, GL_NEAREST);
	}
	glInvalidateFramebuffer(GL_READ_FRAMEBUFFER, twin->samples > 1 ? 2 : 1, discarded);
	glFlush();
}

uint8_t *twin_pixels(const struct twin *twin)
{
	uint8_t *pixels = g_malloc((size_t)twin->width * twin->height * 4);

	glBindFramebuffer(GL_FRAMEBUFFER, twin->framebuffers[twin->samples > 1 ? RESOLVED : FRAME]);
	glReadPixels(0, 0, twin->width, twin->height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
	llvmpipe_check_errors();
	return pixels;
}
