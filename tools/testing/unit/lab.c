// SPDX-License-Identifier: MIT
#include "lab.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define PAGE 4096

struct lab lab_start(const char *settings, bool traced)
{
	struct lab lab = { .trace_file = traced ? memfd_create("trace", MFD_CLOEXEC) : -1 };
	char all[1024];

	snprintf(all, sizeof(all), "trace=/proc/self/fd/%d,%s", lab.trace_file, settings);
	lab.rig = rig_create(traced ? all : settings);
	return lab;
}

void lab_finish(struct lab (*lab)[1])
{
	rig_destroy((*lab)->rig);
	free((*lab)->trace);
	free((*lab)->selection);
	if ((*lab)->trace_file >= 0)
		close((*lab)->trace_file);
}

static uint32_t alloc_pages(struct lab *lab, size_t size)
{
	return ALIGN_UP(rig_alloc(lab->rig, NULL, size + PAGE), PAGE);
}

struct vtile_surface lab_surface(struct lab *lab, enum vtile_format format,
				 enum vtile_layout layout, uint32_t samples)
{
	uint32_t bytes = vtile_format_info(format)->bytes * samples;
	uint32_t stride = vtile_min_stride(layout, bytes, lab->pass.width);
	size_t size = vtile_surface_size(layout, stride, bytes, lab->pass.width, lab->pass.height);

	return (struct vtile_surface){ alloc_pages(lab, size), stride, format, layout };
}

struct vtile_attachment *lab_pass(struct lab *lab, uint32_t width, uint32_t height,
				  uint32_t samples)
{
	struct vtile_attachment *color = &lab->pass.color[0];

	lab->pass = (struct vtile_packet_begin_pass){ .width = width,
						      .height = height,
						      .samples = samples };
	color->surface = lab_surface(lab, VTILE_FORMAT_R32_FLOAT, VTILE_LAYOUT_TILED, samples);
	color->load = VTILE_LOAD_CLEAR;
	return color;
}

struct vtile_attachment *lab_depth(struct lab *lab)
{
	lab->pass.depth = (struct vtile_attachment){
		.surface = lab_surface(lab, VTILE_FORMAT_Z32_FLOAT, VTILE_LAYOUT_TILED,
				       lab->pass.samples),
		.load = VTILE_LOAD_CLEAR,
		.store = VTILE_STORE_DISCARD,
		.clear.f = { 1 },
	};
	return &lab->pass.depth;
}

void lab_cache_tile(struct lab *lab, uint32_t width, uint32_t height)
{
	lab->rig->job.cache_tile_width = width;
	lab->rig->job.cache_tile_height = height;
}

void lab_begin(struct lab *lab)
{
	static const float corners[3][4] = { { -1, -1, 0, 1 },
					     { 3, -1, 0.5f, 1 },
					     { -1, 3, 0, 1 } };

	rig_emit_begin_pass(lab->rig, &lab->pass);
	rig_shader(lab->rig, ".vertex; mov position, in0");
	rig_shader(lab->rig, RAMP);
	rig_attribute(lab->rig, 0, corners, ARRAY_SIZE(corners));
	EMIT(lab->rig, depth_stencil, .flags = VTILE_DEPTH_TEST | VTILE_DEPTH_WRITE,
	     .depth_compare = VTILE_COMPARE_LEQUAL);
}

void lab_add_colors(struct lab *lab)
{
	const struct vtile_blend_equation sum = { VTILE_BLEND_ADD, VTILE_FACTOR_ONE,
						  VTILE_FACTOR_ONE };

	EMIT(lab->rig, blend, .target = { { .enable = 1, .color = sum, .alpha = sum } });
}

void lab_draw(struct lab *lab, uint16_t x, uint16_t y, uint16_t width, uint16_t height,
	      uint32_t layers)
{
	EMIT(lab->rig, scissor, x, y, x + width, y + height);
	EMIT(lab->rig, draw, .count = 3, .instances = layers);
}

struct vtile_packet_texture lab_texture(struct lab *lab, uint8_t slot, enum vtile_format format,
					enum vtile_layout layout, uint32_t side)
{
	uint32_t bytes = vtile_format_info(format)->bytes, size = 0;
	struct vtile_packet_texture texture = {
		.stage = VTILE_STAGE_FRAGMENT,
		.slot = slot,
		.layout = layout,
		.format = format,
		.levels = 2,
		.width = side,
		.height = side,
		.depth = 1,
		.sampler = { VTILE_FILTER_LINEAR, VTILE_FILTER_LINEAR, VTILE_MIP_LINEAR,
			     .max_lod = 1 },
	};

	for (uint32_t level = 0; level < texture.levels; level++, side /= 2) {
		texture.level[level].offset = size;
		texture.level[level].stride = vtile_min_stride(layout, bytes, side);
		size += vtile_surface_size(layout, texture.level[level].stride, bytes, side, side);
	}
	texture.address = alloc_pages(lab, size);
	rig_emit_texture(lab->rig, &texture);
	return texture;
}

/* Reads on from where the last job's records ended. */
static void read_trace(struct lab *lab)
{
	struct stat status;
	ssize_t size = 0;

	free(lab->trace);
	lab->trace = fstat(lab->trace_file, &status) ? NULL : malloc(status.st_size + 1);
	if (lab->trace)
		size = read(lab->trace_file, lab->trace, status.st_size);
	if (size <= 0)
		errx(1, "no trace");
	lab->trace[size] = '\0';
}

void lab_run(struct lab *lab)
{
	if (rig_run(lab->rig))
		errx(1, "the job failed: %s", lab->rig->result.cause);
	if (lab->trace_file >= 0)
		read_trace(lab);
}

void lab_end(struct lab *lab)
{
	EMIT(lab->rig, end_pass, 0);
	lab_run(lab);
}

const char *lab_records(struct lab *lab, const char *word)
{
	size_t length = strlen(word), size;
	FILE *selected;

	free(lab->selection);
	selected = open_memstream(&lab->selection, &size);
	if (!selected)
		err(1, "open_memstream");
	for (const char *line = lab->trace, *end; *line; line = end) {
		end = line + strcspn(line, "\n") + 1;
		if (!strncmp(line, word, length) && line[length] == ' ')
			fwrite(line + length + 1, 1, end - line - length - 1, selected);
	}
	fclose(selected);
	return lab->selection;
}
