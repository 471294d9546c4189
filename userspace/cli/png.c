// SPDX-License-Identifier: MIT
#include <png.h>
#include <zlib.h>

#include "cli.h"

static void on_error(png_structp png, const char *message)
{
	die("cannot encode the picture: %s", message);
}

static void append(png_structp png, png_bytep data, size_t size)
{
	g_byte_array_append(png_get_io_ptr(png), data, size);
}

void write_png(const char *path, const uint8_t *pixels, uint32_t width, uint32_t height,
	       uint32_t stride)
{
	png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, NULL);
	png_infop info = png_create_info_struct(png);
	g_autoptr(GByteArray) file = g_byte_array_new();

	if (!info)
		die("out of memory");
	png_set_write_fn(png, file, append, NULL);
	/* The CPU may be emulated: one cheap filter, and no search for matches. */
	png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
	png_set_compression_strategy(png, Z_RLE);
	png_set_IHDR(png, info, width, height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
		     PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
	png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
	png_write_info(png, info);
	png_set_filler(png, 0, PNG_FILLER_AFTER);
	for (size_t y = 0; y < height; y++)
		png_write_row(png, pixels + y * stride);
	png_write_end(png, NULL);
	png_destroy_write_struct(&png, &info);
	write_output(path, file->data, file->len);
}
