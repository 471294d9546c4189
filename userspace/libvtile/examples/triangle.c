// SPDX-License-Identifier: MIT
/*
 * Draws a triangle and prints it as a PAM image:
 *
 *	cc triangle.c -o triangle $(pkg-config --cflags --libs vtile)
 *	./triangle > triangle.pam
 */
#include <err.h>
#include <stdio.h>

#include <vtile/vtile.h>

#define SIZE 256

static const char *const sources[] = {
	".vertex; mov position, in0; mov out0, in1",
	".fragment; mov out0, in0",
};

/* Each is x and y, then red, green and blue. */
static const float vertices[3][5] = {
	{ 0.0f, -0.8f, 1, 0, 0 },
	{ -0.8f, 0.8f, 0, 1, 0 },
	{ 0.8f, 0.8f, 0, 0, 1 },
};

static void check(bool success)
{
	if (!success)
		errx(1, "%s", vtile_error());
}

static void draw(struct vtile_device *device, struct vtile_job *job, struct vtile_image *image)
{
	struct vtile_packet_begin_pass pass = { .width = SIZE, .height = SIZE, .samples = 1 };
	struct vtile_bo *mesh = vtile_bo_create(device, sizeof(vertices), vertices);
	struct vtile_bo *shaders[VTILE_STAGE_COUNT];

	check(mesh);
	for (int i = 0; i < VTILE_STAGE_COUNT; i++) {
		struct vtile_packet_shader shader;

		shaders[i] = vtile_shader_create(device, sources[i], &shader);
		check(shaders[i]);
		vtile_job_use(job, shaders[i], VTILE_READ);
		vtile_emit_shader(job, &shader);
	}
	vtile_job_use(job, mesh, VTILE_READ);
	VTILE_EMIT(job, attribute, .slot = 0, .format = VTILE_FORMAT_RG32_FLOAT,
		   .address = mesh->address, .size = mesh->size, .stride = sizeof(vertices[0]));
	VTILE_EMIT(job, attribute, .slot = 1, .format = VTILE_FORMAT_RGB32_FLOAT,
		   .address = mesh->address + 8, .size = mesh->size - 8,
		   .stride = sizeof(vertices[0]));

	pass.color[0].surface = vtile_image_surface(image, 0);
	pass.color[0].load = VTILE_LOAD_CLEAR;
	pass.color[0].clear.f[3] = 1;
	vtile_job_begin_pass(job, &pass);
	VTILE_EMIT(job, draw, .count = 3, .instances = 1);
	VTILE_EMIT(job, end_pass, 0);
	check(vtile_job_submit(job, "triangle", DRM_VTILE_SUBMIT_END_OF_FRAME) > 0);

	vtile_bo_destroy(mesh);
	for (int i = 0; i < VTILE_STAGE_COUNT; i++)
		vtile_bo_destroy(shaders[i]);
}

int main(void)
{
	struct vtile_image image = { .width = SIZE,
				     .height = SIZE,
				     .format = VTILE_FORMAT_RGBA8_UNORM };
	struct vtile_device *device = vtile_device_open();
	struct vtile_context *context;
	struct vtile_job *job;
	const char *pixels;

	check(device && !vtile_image_create(device, &image));
	context = vtile_context_create(device, DRM_VTILE_PRIORITY_NORMAL);
	check(context);
	job = vtile_job_create(context);
	check(job);
	draw(device, job, &image);
	check(!vtile_context_wait(context, 0, VTILE_FOREVER));
	pixels = vtile_bo_map(image.bo, VTILE_READ);
	check(pixels);

	printf("P7\nWIDTH %d\nHEIGHT %d\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n", SIZE,
	       SIZE);
	for (size_t y = 0; y < SIZE; y++)
		fwrite(pixels + y * image.level[0].stride, 4, SIZE, stdout);

	vtile_bo_destroy(image.bo);
	vtile_job_destroy(job);
	vtile_context_destroy(context);
	vtile_device_destroy(device);
	return 0;
}
