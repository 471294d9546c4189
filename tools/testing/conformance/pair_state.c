// SPDX-License-Identifier: MIT
/* State and draws, as packets and as GL calls. */

#include "pair.h"
#include "stage.h"

static void set_enabled(GLenum capability, bool enabled)
{
	(enabled ? glEnable : glDisable)(capability);
}

/* The comparisons are in GL's order. */
static GLenum comparison(enum vtile_compare compare)
{
	return GL_NEVER + compare;
}

void pair_shaders(struct pair *pair, const struct pair_shaders *shaders)
{
	g_autofree char *vertex = g_strconcat("layout(location = 0) in vec4 position;"
					      "layout(location = 1) in vec4 color;"
					      "layout(location = 2) in vec4 instance;",
					      shaders->glsl_vertex, NULL);
	GLuint program = llvmpipe_program("", vertex, shaders->glsl_fragment);
	const char *sources[] = { shaders->vertex, shaders->fragment };
	struct vtile_packet_shader packet;

	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
		pair_keep(pair, vtile_shader_create(pair->device, sources[i], &packet));
		vtile_emit_shader(pair->job, &packet);
	}
	glUseProgram(program);
	glDeleteProgram(program);
}

void pair_viewport(struct pair *pair, int x, int y, int width, int height, float near, float far)
{
	float half_width = (float)width / 2, half_height = (float)height / 2;

	VTILE_EMIT(pair->job, viewport, .scale = { half_width, half_height, (far - near) / 2 },
		   .translate = { (float)x + half_width, (float)y + half_height,
				  (far + near) / 2 });
	glViewport(x, y, width, height);
	glDepthRangef(near, far);
}

void pair_scissor(struct pair *pair, struct vtile_packet_scissor scissor)
{
	vtile_emit_scissor(pair->job, &scissor);
	glEnable(GL_SCISSOR_TEST);
	glScissor(scissor.x0, scissor.y0, scissor.x1 - scissor.x0, scissor.y1 - scissor.y0);
}

/* GL takes row 0 for the bottom, which mirrors the winding. */
void pair_raster(struct pair *pair, struct vtile_packet_raster raster)
{
	bool front = raster.flags & VTILE_RASTER_CULL_FRONT;
	bool back = raster.flags & VTILE_RASTER_CULL_BACK;

	vtile_emit_raster(pair->job, &raster);

	glFrontFace(raster.flags & VTILE_RASTER_FRONT_CW ? GL_CCW : GL_CW);
	set_enabled(GL_CULL_FACE, front || back);
	glCullFace(!front ? GL_BACK : back ? GL_FRONT_AND_BACK : GL_FRONT);
	glProvokingVertex(raster.flags & VTILE_RASTER_PROVOKING_FIRST ? GL_FIRST_VERTEX_CONVENTION :
									GL_LAST_VERTEX_CONVENTION);
	glEnable(GL_SAMPLE_MASK);
	glSampleMaski(0, ~raster.samples_off);
	set_enabled(GL_POLYGON_OFFSET_FILL, raster.offset_scale || raster.offset_units);
	glPolygonOffsetClamp(raster.offset_scale, raster.offset_units, raster.offset_clamp);
}

void pair_depth_stencil(struct pair *pair, struct vtile_packet_depth_stencil state)
{
	static const GLenum operations[] = { GL_KEEP, GL_ZERO,	    GL_REPLACE,	  GL_INCR,
					     GL_DECR, GL_INCR_WRAP, GL_DECR_WRAP, GL_INVERT };

	vtile_emit_depth_stencil(pair->job, &state);
	set_enabled(GL_DEPTH_TEST, state.flags & VTILE_DEPTH_TEST);
	set_enabled(GL_STENCIL_TEST, state.flags & VTILE_STENCIL_TEST);
	glDepthMask(!!(state.flags & VTILE_DEPTH_WRITE));
	glDepthFunc(comparison(state.depth_compare));

	for (int i = 0; i < 2; i++) {
		const struct vtile_stencil_face *face = &state.stencil[i];
		GLenum side = i ? GL_BACK : GL_FRONT;

		glStencilFuncSeparate(side, comparison(face->compare), face->reference,
				      face->compare_mask);
		glStencilOpSeparate(side, operations[face->fail], operations[face->depth_fail],
				    operations[face->pass]);
		glStencilMaskSeparate(side, face->write_mask);
	}
}

void pair_blend(struct pair *pair, struct vtile_blend_target target, const float constant[4])
{
#define FACTOR(name) [VTILE_FACTOR_##name] = GL_##name
#define FACTORS(name) FACTOR(name), FACTOR(ONE_MINUS_##name)
	static const GLenum factors[] = {
		FACTOR(ZERO),
		FACTOR(ONE),
		FACTORS(SRC_COLOR),
		FACTORS(SRC_ALPHA),
		FACTORS(DST_COLOR),
		FACTORS(DST_ALPHA),
		FACTORS(CONSTANT_COLOR),
		FACTORS(CONSTANT_ALPHA),
		FACTOR(SRC_ALPHA_SATURATE),
	};
	static const GLenum operations[] = { GL_FUNC_ADD, GL_FUNC_SUBTRACT,
					     GL_FUNC_REVERSE_SUBTRACT, GL_MIN, GL_MAX };
	struct vtile_packet_blend blend = { .target[0] = target };
	unsigned int off = target.channels_off;

	memcpy(blend.constant, constant, sizeof(blend.constant));
	vtile_emit_blend(pair->job, &blend);

	set_enabled(GL_BLEND, target.enable);
	glColorMask(!(off & 1), !(off & 2), !(off & 4), !(off & 8));
	glBlendEquationSeparate(operations[target.color.op], operations[target.alpha.op]);
	glBlendFuncSeparate(factors[target.color.src], factors[target.color.dst],
			    factors[target.alpha.src], factors[target.alpha.dst]);
	glBlendColor(constant[0], constant[1], constant[2], constant[3]);
}

static void set_sampler(const struct vtile_sampler *sampler)
{
	static const GLint filters[VTILE_MIP_COUNT][VTILE_FILTER_COUNT] = {
		{ GL_NEAREST, GL_LINEAR },
		{ GL_NEAREST_MIPMAP_NEAREST, GL_LINEAR_MIPMAP_NEAREST },
		{ GL_NEAREST_MIPMAP_LINEAR, GL_LINEAR_MIPMAP_LINEAR },
	};
	static const GLint wraps[] = { GL_REPEAT, GL_CLAMP_TO_EDGE, GL_CLAMP_TO_BORDER,
				       GL_MIRRORED_REPEAT, GL_MIRROR_CLAMP_TO_EDGE };

	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER,
			filters[sampler->mip_filter][sampler->min_filter]);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER,
			filters[VTILE_MIP_NONE][sampler->mag_filter]);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wraps[sampler->wrap[0]]);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wraps[sampler->wrap[1]]);
	glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_LOD_BIAS, sampler->lod_bias);
	glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MIN_LOD, sampler->min_lod);
	glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MAX_LOD, sampler->max_lod);
	glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, sampler->border.f);
}

static void fill_level(const struct vtile_image *image, unsigned int level, GRand *random)
{
	uint32_t width = vtile_level_size(image->width, level);
	uint32_t height = vtile_level_size(image->height, level);
	g_autofree uint32_t *texels = g_new(uint32_t, (size_t)width *height);
	char *bytes = vtile_bo_map(image->bo, VTILE_WRITE);

	require(bytes);
	bytes += image->level[level].offset;
	for (uint32_t i = 0; i < width * height; i++) {
		texels[i] = g_rand_int(random);
		memcpy(bytes + vtile_pixel_offset(image->layout, image->level[level].stride, 4,
						  i % width, i / width),
		       &texels[i], 4);
	}
	glTexImage2D(GL_TEXTURE_2D, (GLint)level, GL_RGBA8, (GLsizei)width, (GLsizei)height, 0,
		     GL_RGBA, GL_UNSIGNED_BYTE, texels);
}

void pair_texture(struct pair *pair, uint32_t width, uint32_t height, struct vtile_sampler sampler)
{
	struct vtile_image image = { width, height, VTILE_FORMAT_RGBA8_UNORM, VTILE_LAYOUT_TILED,
				     .levels = VTILE_MAX_LEVELS };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct vtile_packet_texture texture;

	require(!vtile_image_create(pair->device, &image));
	pair_keep(pair, image.bo);
	for (unsigned int level = 0; level < image.levels; level++)
		fill_level(&image, level, random);

	texture = vtile_image_texture(&image);
	texture.sampler = sampler;
	vtile_emit_texture(pair->job, &texture);
	set_sampler(&sampler);
}

/* Returns the data's GPU address. GL keeps the buffer until the process ends. */
static uint32_t upload(struct pair *pair, GLenum target, const void *data, size_t size)
{
	GLuint buffer;

	glGenBuffers(1, &buffer);
	glBindBuffer(target, buffer);
	glBufferData(target, (GLsizeiptr)size, data, GL_STATIC_DRAW);
	return pair_keep(pair, vtile_bo_create(pair->device, size, data))->address;
}

void pair_vertices(struct pair *pair, const struct pair_vertex *vertices, size_t count,
		   uint32_t divisor)
{
	size_t size = count * sizeof(*vertices);
	uint32_t address = upload(pair, GL_ARRAY_BUFFER, vertices, size);

	for (unsigned int slot = 0; slot < 3; slot++) {
		size_t offset = slot ? offsetof(struct pair_vertex, color) : 0;

		VTILE_EMIT(pair->job, attribute, .slot = slot, .format = VTILE_FORMAT_RGBA32_FLOAT,
			   .address = address + offset, .size = size - offset,
			   .stride = sizeof(*vertices), .divisor = slot == 2 ? divisor : 0);
		glVertexAttribPointer(slot, 4, GL_FLOAT, false, sizeof(*vertices), (void *)offset);
		glVertexAttribDivisor(slot, slot == 2 ? divisor : 0);
		glEnableVertexAttribArray(slot);
	}
}

void pair_draw(struct pair *pair, struct vtile_packet_draw draw, const void *indices)
{
	static const GLenum modes[] = { GL_TRIANGLES, GL_TRIANGLE_STRIP, GL_TRIANGLE_FAN };
	static const GLenum types[] = {
		[1] = GL_UNSIGNED_BYTE, [2] = GL_UNSIGNED_SHORT, [4] = GL_UNSIGNED_INT
	};

	set_enabled(GL_PRIMITIVE_RESTART, draw.flags & VTILE_DRAW_RESTART);
	glPrimitiveRestartIndex(draw.restart_index);
	if (draw.index_size) {
		draw.indices = upload(pair, GL_ELEMENT_ARRAY_BUFFER, indices,
				      (size_t)draw.count * draw.index_size);
		glDrawElementsInstancedBaseVertexBaseInstance(
			modes[draw.topology], (GLsizei)draw.count, types[draw.index_size], NULL,
			(GLsizei)draw.instances, (GLint)draw.base_vertex, draw.base_instance);
	} else {
		glDrawArraysInstancedBaseInstance(modes[draw.topology], (GLint)draw.base_vertex,
						  (GLsizei)draw.count, (GLsizei)draw.instances,
						  draw.base_instance);
	}
	vtile_emit_draw(pair->job, &draw);
}
