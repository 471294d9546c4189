// SPDX-License-Identifier: MIT
/* The pass, its targets and their comparison. */

#include "pair.h"

#include <math.h>
#include <stdio.h>

#include "difference.h"
#include "stage.h"

#define PIXELS ((size_t)PAIR_SIZE * PAIR_SIZE)
#define FLOAT_STEPS 65536
#define CLEAR_DEPTH 0.5f
#define CLEAR_STENCIL 0x7f

struct targets {
	uint8_t color[PIXELS * 16];
	float depth[PIXELS];
	uint8_t stencil[PIXELS];
};

void pair_open(struct pair *pair)
{
	GLuint vertex_array;

	pair->device = vtile_device_open();
	require(pair->device);
	pair->context = vtile_context_create(pair->device, DRM_VTILE_PRIORITY_NORMAL);
	require(pair->context);
	pair->job = vtile_job_create(pair->context);
	require(pair->job);
	pair->buffers = g_ptr_array_new_with_free_func((GDestroyNotify)vtile_bo_destroy);
	pair->results = g_ptr_array_new_with_free_func(g_free);

	llvmpipe_start(LLVMPIPE_GL);
	glGenVertexArrays(1, &vertex_array);
	glBindVertexArray(vertex_array);
}

void pair_close(struct pair *pair)
{
	g_ptr_array_unref(pair->results);
	g_ptr_array_unref(pair->buffers);
	vtile_job_destroy(pair->job);
	vtile_context_destroy(pair->context);
	vtile_device_destroy(pair->device);
}

struct vtile_bo *pair_keep(struct pair *pair, struct vtile_bo *bo)
{
	require(bo);
	g_ptr_array_add(pair->buffers, bo);
	vtile_job_use(pair->job, bo, VTILE_READ);
	return bo;
}

static struct vtile_surface add_surface(struct pair *pair, struct vtile_image *image,
					enum vtile_format format, uint32_t samples)
{
	*image = (struct vtile_image){ PAIR_SIZE, PAIR_SIZE, format, .samples = samples };
	require(!vtile_image_create(pair->device, image));
	pair_keep(pair, image->bo);
	return vtile_image_surface(image, 0);
}

static void begin_on_vtile(struct pair *pair)
{
	struct vtile_packet_begin_pass pass = {
		.width = PAIR_SIZE,
		.height = PAIR_SIZE,
		.samples = pair->samples,
		.color[0].load = VTILE_LOAD_CLEAR,
		.depth = { .load = VTILE_LOAD_CLEAR, .clear.f = { CLEAR_DEPTH } },
		.stencil = { .load = VTILE_LOAD_CLEAR, .clear.u = { CLEAR_STENCIL } },
	};

	pass.color[0].surface = add_surface(pair, &pair->color, pair->format->format, pass.samples);
	if (pass.samples > 1)
		pass.color[0].resolve = add_surface(pair, &pair->color, pair->format->format, 1);
	pass.depth.surface = add_surface(pair, &pair->depth, VTILE_FORMAT_Z32_FLOAT, pass.samples);
	pass.stencil.surface = add_surface(pair, &pair->stencil, VTILE_FORMAT_S8_UINT,
					   pass.samples);
	vtile_job_begin_pass(pair->job, &pass);
}

static void add_framebuffer(struct pair *pair, GLuint framebuffer, int samples)
{
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	llvmpipe_attach(GL_COLOR_ATTACHMENT0, pair->format->internal, PAIR_SIZE, PAIR_SIZE,
			samples);
	llvmpipe_attach(GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH32F_STENCIL8, PAIR_SIZE, PAIR_SIZE,
			samples);
}

void pair_begin(struct pair *pair, const struct pair_format *format, uint32_t samples)
{
	pair->format = format;
	pair->samples = samples;
	begin_on_vtile(pair);

	glGenFramebuffers(2, pair->framebuffers);
	add_framebuffer(pair, pair->framebuffers[1], 1);
	add_framebuffer(pair, pair->framebuffers[0], (int)samples);
	pair_viewport(pair, 0, 0, PAIR_SIZE, PAIR_SIZE, 0, 1);
	pair_scissor(pair, (struct vtile_packet_scissor){ 0, 0, PAIR_SIZE, PAIR_SIZE });
	pair_raster(pair, (struct vtile_packet_raster){});
	pair_depth_stencil(pair, (struct vtile_packet_depth_stencil){});
	pair_blend(pair, (struct vtile_blend_target){}, (const float[4]){});

	glDepthMask(true);
	glStencilMask(UINT8_MAX);
	glClearBufferfv(GL_COLOR, 0, (const float[4]){});
	glClearBufferfi(GL_DEPTH_STENCIL, 0, CLEAR_DEPTH, CLEAR_STENCIL);
}

/* Takes each pixel's first sample, as GL does when it resolves depth and stencil. */
static void read_image(const struct vtile_image *image, void *pixels)
{
	size_t size = vtile_format_info(image->format)->bytes;
	const char *bytes = vtile_bo_map(image->bo, VTILE_READ);

	require(bytes);
	for (size_t i = 0; i < PIXELS; i++)
		memcpy((char *)pixels + i * size,
		       bytes + vtile_pixel_offset(image->layout, image->level[0].stride,
						  size * image->samples, i % PAIR_SIZE,
						  i / PAIR_SIZE),
		       size);
}

static void end_on_vtile(struct pair *pair, struct targets *targets)
{
	VTILE_EMIT(pair->job, end_pass, 0);
	require(vtile_job_submit(pair->job, "pair", 0) > 0);
	require(!vtile_context_wait(pair->context, 0, VTILE_FOREVER));
	read_image(&pair->color, targets->color);
	read_image(&pair->depth, targets->depth);
	read_image(&pair->stencil, targets->stencil);
	g_ptr_array_set_size(pair->buffers, 0);
}

static void end_on_llvmpipe(struct pair *pair, struct targets *targets)
{
	const GLsizei size = PAIR_SIZE;

	if (pair->samples > 1) {
		glDisable(GL_SCISSOR_TEST);
		glBindFramebuffer(GL_DRAW_FRAMEBUFFER, pair->framebuffers[1]);
		glBlitFramebuffer(0, 0, size, size, 0, 0, size, size,
				  GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT,
				  GL_NEAREST);
		glBindFramebuffer(GL_FRAMEBUFFER, pair->framebuffers[1]);
	}
	glClampColor(GL_CLAMP_READ_COLOR, false);
	glReadPixels(0, 0, size, size, pair->format->channels, pair->format->type, targets->color);
	glReadPixels(0, 0, size, size, GL_DEPTH_COMPONENT, GL_FLOAT, targets->depth);
	glReadPixels(0, 0, size, size, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE, targets->stencil);
	glDeleteFramebuffers(2, pair->framebuffers);
	llvmpipe_check_errors();
}

/* A channel's value in steps. The codes of a small float are in order, like an integer's. */
static double channel_steps(const struct vtile_format_info *info, const uint8_t *pixel, int channel)
{
	int bits = info->bits[channel], shift = 0;
	unsigned __int128 packed = 0;
	union vtile_color code;

	for (int i = 0; i < channel; i++)
		shift += info->bits[i];
	memcpy(&packed, pixel, info->bytes);
	code.u[0] = (packed >> shift) & ((1ULL << bits) - 1);

	if (info->number == VTILE_NUMBER_FLOAT && bits == 32)
		return (double)code.f[0] * FLOAT_STEPS;
	if (bits && (info->number == VTILE_NUMBER_SNORM || info->number == VTILE_NUMBER_SINT))
		return (int32_t)(code.u[0] << (32 - bits)) >> (32 - bits);
	return code.u[0];
}

static bool pixel_matches(const struct vtile_format_info *info, const struct targets both[2],
			  size_t pixel, unsigned int steps)
{
	for (int channel = 0; channel < 4; channel++)
		if (!(fabs(channel_steps(info, both[0].color + pixel * info->bytes, channel) -
			   channel_steps(info, both[1].color + pixel * info->bytes, channel)) <=
		      steps))
			return false;
	return fabsf(both[0].depth[pixel] - both[1].depth[pixel]) * FLOAT_STEPS <= 1 &&
	       both[0].stencil[pixel] == both[1].stencil[pixel];
}

static void describe_pixel(const struct vtile_format_info *info, const struct targets both[2],
			   size_t pixel)
{
	for (int side = 0; side < 2; side++) {
		printf("# %8s at %zu,%zu: colour", side ? "llvmpipe" : "vtile", pixel % PAIR_SIZE,
		       pixel / PAIR_SIZE);
		for (int channel = 0; channel < 4; channel++)
			printf(" %g", channel_steps(info, both[side].color + pixel * info->bytes,
						    channel));
		printf(", depth %.7f, stencil %u\n", both[side].depth[pixel],
		       both[side].stencil[pixel]);
	}
}

static bool is_new_result(struct pair *pair, const struct targets *targets)
{
	char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)targets,
						   sizeof(*targets));
	bool seen = g_ptr_array_find_with_equal_func(pair->results, digest, g_str_equal, NULL);

	g_ptr_array_add(pair->results, digest);
	return !seen;
}

bool pair_matches(struct pair *pair, struct pair_limits limits, const char *name, ...)
{
	const struct vtile_format_info *info = vtile_format_info(pair->format->format);
	g_autofree struct targets *both = g_new0(struct targets, 2);
	g_autoptr(GString) label = g_string_new(NULL);
	size_t outliers = 0, last = 0;
	va_list arguments;

	va_start(arguments, name);
	g_string_vprintf(label, name, arguments);
	va_end(arguments);

	end_on_vtile(pair, &both[0]);
	end_on_llvmpipe(pair, &both[1]);
	for (size_t pixel = 0; pixel < PIXELS; pixel++) {
		if (!pixel_matches(info, both, pixel, limits.steps)) {
			outliers++;
			last = pixel;
		}
	}

	if (outliers > limits.outliers) {
		printf("# %s: %zu pixels differ\n", label->str, outliers);
		describe_pixel(info, both, last);
		if (pair->format->internal == GL_RGBA8)
			difference_save(&(struct pictures){ both[0].color, both[1].color, PAIR_SIZE,
							    PAIR_SIZE },
					g_string_append(label, ".png")->str);
		return false;
	}
	if (!is_new_result(pair, &both[1])) {
		printf("# %s: the same result as an earlier pass\n", label->str);
		return false;
	}
	return true;
}
