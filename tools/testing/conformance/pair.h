/* SPDX-License-Identifier: MIT */
#ifndef PAIR_H
#define PAIR_H

/*
 * Draws one small pass on both renderers. Each call emits vtile's packet and makes the GL calls
 * that mean the same. These functions exit on failure.
 */

#include <glib.h>
#include <vtile/vtile.h>

#include "llvmpipe.h"

#define PAIR_SIZE 128

/* Attributes 0 and 1. Attribute 2 is the colour of the vertex whose number is the instance's. */
struct pair_vertex {
	float position[4];
	float color[4];
};

/* GLSL has the attributes as position, color and instance, and need not declare them. */
struct pair_shaders {
	const char *vertex, *fragment;
	const char *glsl_vertex, *glsl_fragment;
};

struct pair_format {
	enum vtile_format format;
	GLenum internal, channels, type;
};

/* How far apart the targets may be. A step is one code, or 2^-16 of a 32-bit float. */
struct pair_limits {
	unsigned int steps; /* of colour */
	unsigned int outliers; /* pixels that may be further, or differ in depth or stencil */
};

struct pair {
	struct vtile_device *device;
	struct vtile_context *context;
	struct vtile_job *job;
	GPtrArray *buffers; /* of this pass */
	GPtrArray *results; /* a digest of each earlier pass */
	const struct pair_format *format;
	uint32_t samples;
	struct vtile_image color, depth, stencil;
	GLuint framebuffers[2];
};

void pair_open(struct pair *pair);
void pair_close(struct pair *pair);

/* Starts with the default state, depth at 0.5, stencil at 0x7f, and the colour at zero. */
void pair_begin(struct pair *pair, const struct pair_format *format, uint32_t samples);

void pair_shaders(struct pair *pair, const struct pair_shaders *shaders);
void pair_viewport(struct pair *pair, int x, int y, int width, int height, float near, float far);
void pair_scissor(struct pair *pair, struct vtile_packet_scissor scissor);
void pair_raster(struct pair *pair, struct vtile_packet_raster raster);
void pair_depth_stencil(struct pair *pair, struct vtile_packet_depth_stencil state);
void pair_blend(struct pair *pair, struct vtile_blend_target target, const float constant[4]);

/* Binds an RGBA8 texture whose every level is noise. */
void pair_texture(struct pair *pair, uint32_t width, uint32_t height, struct vtile_sampler sampler);
void pair_vertices(struct pair *pair, const struct pair_vertex *vertices, size_t count,
		   uint32_t divisor);

/* @indices stands for the packet's address. */
void pair_draw(struct pair *pair, struct vtile_packet_draw draw, const void *indices);

/*
 * Ends the pass. True if the targets are within @limits, and also differ from those of every
 * earlier pass, which shows that the state under test had an effect. Otherwise it says why,
 * and for RGBA8 leaves "@name.png" in the working folder.
 */
bool pair_matches(struct pair *pair, struct pair_limits limits, const char *name, ...)
	G_GNUC_PRINTF(3, 4);

/* For the files that implement it. */
struct vtile_bo *pair_keep(struct pair *pair, struct vtile_bo *bo);

#endif /* PAIR_H */
