/* SPDX-License-Identifier: MIT */
#ifndef VTILE_PACKETS_H
#define VTILE_PACKETS_H

#include <stdint.h>

#include <drm/vtile_formats.h>

/**
 * DOC: Packets
 *
 * A job is a run of packets. Each is one little-endian header word, made by
 * VTILE_PACKET_HEADER(), and then its structure. Addresses are 32-bit GPU
 * addresses. Unknown flags and values out of range fault the job.
 *
 * A job holds at most one pass. Draws belong inside it; copies, fills and
 * invalidations outside. State packets may stand anywhere, and last until the
 * end of the job. A job starts with nothing bound, blending, culling and the
 * depth and stencil tests off, and all channels written; beginning the pass
 * sets the viewport and the scissor to its whole area.
 *
 * Row 0 of a surface is at the top, and clip-space y = -1 maps to it under
 * the default viewport, as z = -1 maps to depth 0.
 */

#define VTILE_PACKET_HEADER(type, bytes) ((uint32_t)(type) | (uint32_t)(bytes) << 16)

#define VTILE_MAX_COMMANDS_SIZE (64u << 20)
#define VTILE_MAX_SIZE 16384 /* of a surface, in pixels each way */
#define VTILE_MAX_VIEWPORT 65536
#define VTILE_MAX_LAYERS 2048
#define VTILE_MAX_LEVELS 15
#define VTILE_MAX_SAMPLES 4
#define VTILE_COLOR_SLOTS 8 /* in the encoding */
#define VTILE_MAX_COLOR_TARGETS 4 /* that the device has */
#define VTILE_MAX_ATTRIBUTES 16
#define VTILE_MAX_VARYINGS 16
#define VTILE_MAX_TEXTURES 16 /* in each stage */
#define VTILE_MAX_BUFFERS 16 /* in each stage */

/* X(NAME, structure). The order gives the type, from 0. */
#define VTILE_PACKETS(X)                \
	X(BEGIN_PASS, begin_pass)       \
	X(END_PASS, end_pass)           \
	X(DRAW, draw)                   \
	X(SHADER, shader)               \
	X(BUFFER, buffer)               \
	X(TEXTURE, texture)             \
	X(ATTRIBUTE, attribute)         \
	X(VIEWPORT, viewport)           \
	X(SCISSOR, scissor)             \
	X(RASTER, raster)               \
	X(DEPTH_STENCIL, depth_stencil) \
	X(BLEND, blend)                 \
	X(COPY, copy)                   \
	X(FILL, fill)                   \
	X(INVALIDATE, invalidate)

#define VTILE_PACKET_ENUM(NAME, name) VTILE_PACKET_##NAME,
enum vtile_packet_type {
	VTILE_PACKETS(VTILE_PACKET_ENUM) VTILE_PACKET_COUNT
};

enum vtile_stage {
	VTILE_STAGE_VERTEX,
	VTILE_STAGE_FRAGMENT,
	VTILE_STAGE_COUNT
};

enum vtile_layout {
	VTILE_LAYOUT_LINEAR, /* rows of pixels */
	VTILE_LAYOUT_TILED, /* rows of 4x4 blocks, each of them four rows of four pixels */
	VTILE_LAYOUT_COUNT,
};

enum vtile_compare {
	VTILE_COMPARE_NEVER,
	VTILE_COMPARE_LESS,
	VTILE_COMPARE_EQUAL,
	VTILE_COMPARE_LEQUAL,
	VTILE_COMPARE_GREATER,
	VTILE_COMPARE_NOTEQUAL,
	VTILE_COMPARE_GEQUAL,
	VTILE_COMPARE_ALWAYS,
	VTILE_COMPARE_COUNT,
};

/**
 * struct vtile_surface - An image in memory. A pixel's samples lie side by side.
 * @address: Of the first pixel; a multiple of the format's size.
 * @stride: Bytes from one row of pixels, or of blocks, to the next; a multiple of the same.
 * @format: An enum vtile_format. NONE stands for no surface.
 * @layout: An enum vtile_layout.
 */
struct vtile_surface {
	uint32_t address;
	uint32_t stride;
	uint16_t format;
	uint16_t layout;
};

/* The offset of pixel (@x, @y), in a surface whose pixels take @bytes with all their samples. */
static inline uint64_t vtile_pixel_offset(uint32_t layout, uint32_t stride, uint32_t bytes,
					  uint32_t x, uint32_t y)
{
	if (layout == VTILE_LAYOUT_LINEAR)
		return (uint64_t)y * stride + (uint64_t)x * bytes;
	return (uint64_t)(y / 4) * stride + ((uint64_t)(x / 4) * 16 + y % 4 * 4 + x % 4) * bytes;
}

/* The least stride for @width such pixels. */
static inline uint64_t vtile_min_stride(uint32_t layout, uint32_t bytes, uint32_t width)
{
	if (layout == VTILE_LAYOUT_LINEAR)
		return (uint64_t)width * bytes;
	return ((uint64_t)width + 3) / 4 * 16 * bytes;
}

/* The bytes that @width by @height such pixels span; neither may be zero. */
static inline uint64_t vtile_surface_size(uint32_t layout, uint32_t stride, uint32_t bytes,
					  uint32_t width, uint32_t height)
{
	uint32_t last_row = layout == VTILE_LAYOUT_LINEAR ? height - 1 : (height - 1) / 4;

	return (uint64_t)last_row * stride + vtile_min_stride(layout, bytes, width);
}

enum vtile_load {
	VTILE_LOAD_MEMORY,
	VTILE_LOAD_CLEAR,
	VTILE_LOAD_COUNT
};

/* After DISCARD the surface's contents are undefined. */
enum vtile_store {
	VTILE_STORE_MEMORY,
	VTILE_STORE_DISCARD,
	VTILE_STORE_COUNT
};

/* Four channels, as floats or as integers according to the format. */
union vtile_color {
	float f[4];
	uint32_t u[4];
};

/**
 * struct vtile_attachment - A target of a pass.
 * @surface: Its memory, which must exist even if it is cleared and discarded.
 * @resolve: For a multisampled colour target, where the mean of each pixel's samples goes
 *           (the first sample, for integers). It has the same format, or NONE.
 * @load: An enum vtile_load.
 * @store: An enum vtile_store.
 * @clear: The value for VTILE_LOAD_CLEAR. Depth is in f[0], stencil in u[0].
 */
struct vtile_attachment {
	struct vtile_surface surface;
	struct vtile_surface resolve;
	uint16_t load;
	uint16_t store;
	union vtile_color clear;
};

/**
 * struct vtile_packet_begin_pass - Start the job's render pass.
 * @width: In pixels.
 * @height: In pixels.
 * @samples: 1 or 4.
 * @color: Colour targets; slots may be left empty.
 * @depth: A Z32_FLOAT target, or none.
 * @stencil: An S8_UINT target, or none.
 */
struct vtile_packet_begin_pass {
	uint32_t width;
	uint32_t height;
	uint32_t samples;
	struct vtile_attachment color[VTILE_COLOR_SLOTS];
	struct vtile_attachment depth;
	struct vtile_attachment stencil;
};

/**
 * struct vtile_packet_end_pass - Render the pass.
 * @flags: Zero.
 */
struct vtile_packet_end_pass {
	uint32_t flags;
};

/* 3 to 6 are kept for points, lines, line strips and line loops. */
enum vtile_topology {
	VTILE_TOPOLOGY_TRIANGLES,
	VTILE_TOPOLOGY_TRIANGLE_STRIP,
	VTILE_TOPOLOGY_TRIANGLE_FAN,
	VTILE_TOPOLOGY_COUNT,
};

/* An index equal to restart_index starts a new strip, fan or list. */
#define VTILE_DRAW_RESTART (1 << 0)

/**
 * struct vtile_packet_draw - Draw with the current state.
 * @topology: An enum vtile_topology.
 * @index_size: 1, 2 or 4 bytes, or 0 to number the vertices from @base_vertex.
 * @flags: VTILE_DRAW_RESTART or zero.
 * @indices: Address of the first index, a multiple of @index_size.
 * @count: Indices or vertices in an instance.
 * @base_vertex: Added to every index, modulo 2^32.
 * @instances: How many times to draw.
 * @base_instance: Added to the element number of attributes that have a divisor.
 * @restart_index: See VTILE_DRAW_RESTART.
 */
struct vtile_packet_draw {
	uint8_t topology;
	uint8_t index_size;
	uint16_t flags;
	uint32_t indices;
	uint32_t count;
	uint32_t base_vertex;
	uint32_t instances;
	uint32_t base_instance;
	uint32_t restart_index;
};

/**
 * struct vtile_packet_shader - Bind a program.
 * @stage: An enum vtile_stage.
 * @address: Of a struct vtile_shader_header and its instructions; a multiple of 4.
 * @size: Their bytes.
 */
struct vtile_packet_shader {
	uint32_t stage;
	uint32_t address;
	uint32_t size;
};

/* The vertex shader may store to the buffer. */
#define VTILE_BUFFER_WRITABLE (1 << 0)

/**
 * struct vtile_packet_buffer - Bind constants or storage. Loads past the end give 0, and
 * stores there are dropped.
 * @stage: An enum vtile_stage.
 * @slot: Below VTILE_MAX_BUFFERS.
 * @flags: VTILE_BUFFER_WRITABLE or zero.
 * @address: A multiple of 4.
 * @size: In bytes; zero unbinds.
 */
struct vtile_packet_buffer {
	uint8_t stage;
	uint8_t slot;
	uint16_t flags;
	uint32_t address;
	uint32_t size;
};

enum vtile_texture_type {
	VTILE_TEXTURE_2D,
	VTILE_TEXTURE_2D_ARRAY,
	VTILE_TEXTURE_3D,
	VTILE_TEXTURE_CUBE, /* six layers: +x, -x, +y, -y, +z, -z */
	VTILE_TEXTURE_BUFFER, /* one linear row, which may be wider than VTILE_MAX_SIZE */
	VTILE_TEXTURE_TYPE_COUNT,
};

enum vtile_filter {
	VTILE_FILTER_NEAREST,
	VTILE_FILTER_LINEAR,
	VTILE_FILTER_COUNT
};

enum vtile_mip_filter {
	VTILE_MIP_NONE,
	VTILE_MIP_NEAREST,
	VTILE_MIP_LINEAR,
	VTILE_MIP_COUNT
};

enum vtile_wrap {
	VTILE_WRAP_REPEAT,
	VTILE_WRAP_CLAMP_TO_EDGE,
	VTILE_WRAP_CLAMP_TO_BORDER,
	VTILE_WRAP_MIRRORED_REPEAT,
	VTILE_WRAP_MIRROR_CLAMP_TO_EDGE,
	VTILE_WRAP_COUNT,
};

/* IDENTITY leaves a channel where it is, so that a zeroed swizzle does nothing. */
enum vtile_swizzle {
	VTILE_SWIZZLE_IDENTITY,
	VTILE_SWIZZLE_R,
	VTILE_SWIZZLE_G,
	VTILE_SWIZZLE_B,
	VTILE_SWIZZLE_A,
	VTILE_SWIZZLE_ZERO,
	VTILE_SWIZZLE_ONE,
	VTILE_SWIZZLE_COUNT,
};

#define VTILE_SAMPLER_COMPARE (1 << 0)
#define VTILE_SAMPLER_SEAMLESS_CUBE (1 << 1)

/**
 * struct vtile_sampler - How a texture is filtered.
 * @min_filter: An enum vtile_filter.
 * @mag_filter: An enum vtile_filter.
 * @mip_filter: An enum vtile_mip_filter.
 * @wrap: An enum vtile_wrap for each coordinate.
 * @flags: VTILE_SAMPLER_* flags.
 * @compare: An enum vtile_compare, for VTILE_SAMPLER_COMPARE.
 * @lod_bias: Added to the level of detail.
 * @min_lod: Its lower limit.
 * @max_lod: Its upper limit.
 * @border: The colour for VTILE_WRAP_CLAMP_TO_BORDER.
 */
struct vtile_sampler {
	uint8_t min_filter;
	uint8_t mag_filter;
	uint8_t mip_filter;
	uint8_t wrap[3];
	uint8_t flags;
	uint8_t compare;
	float lod_bias;
	float min_lod;
	float max_lod;
	union vtile_color border;
};

/**
 * struct vtile_texture_level - Where a mipmap level lies.
 * @offset: Of its first layer, from the texture's address.
 * @stride: As in &struct vtile_surface.
 * @layer_stride: Bytes from one layer, face or slice to the next.
 */
struct vtile_texture_level {
	uint32_t offset;
	uint32_t stride;
	uint32_t layer_stride;
};

/**
 * struct vtile_packet_texture - Bind a texture and its sampler. An unbound one reads as 0.
 * @stage: An enum vtile_stage.
 * @slot: Below VTILE_MAX_TEXTURES.
 * @type: An enum vtile_texture_type.
 * @layout: An enum vtile_layout.
 * @format: An enum vtile_format; NONE unbinds.
 * @levels: From 1 to VTILE_MAX_LEVELS. Each is half the size of the last, rounded down.
 * @swizzle: An enum vtile_swizzle for each channel of the result.
 * @address: Where the levels' offsets start; a multiple of the format's size.
 * @width: Of the first level.
 * @height: Of the first level.
 * @depth: Layers, faces or slices of the first level; 1 for a 2D texture.
 * @sampler: The filter.
 * @level: The levels.
 */
struct vtile_packet_texture {
	uint8_t stage;
	uint8_t slot;
	uint8_t type;
	uint8_t layout;
	uint16_t format;
	uint16_t levels;
	uint8_t swizzle[4];
	uint32_t address;
	uint32_t width;
	uint32_t height;
	uint32_t depth;
	struct vtile_sampler sampler;
	struct vtile_texture_level level[VTILE_MAX_LEVELS];
};

/* Convert an integer format's values to floats. */
#define VTILE_ATTRIBUTE_SCALED (1 << 0)

/**
 * struct vtile_packet_attribute - Bind a vertex attribute. An element that does not lie within
 * @size reads as zero bits, and an unbound attribute as (0, 0, 0, 1).
 * @slot: Below VTILE_MAX_ATTRIBUTES.
 * @flags: VTILE_ATTRIBUTE_SCALED or zero.
 * @format: An enum vtile_format; NONE unbinds.
 * @address: Of element 0.
 * @size: Bytes that may be read from there.
 * @stride: Bytes between elements; may be zero.
 * @divisor: Instances that share an element, or 0 for an element per vertex.
 */
struct vtile_packet_attribute {
	uint8_t slot;
	uint8_t flags;
	uint16_t format;
	uint32_t address;
	uint32_t size;
	uint32_t stride;
	uint32_t divisor;
};

/**
 * struct vtile_packet_viewport - Map x/w, y/w and z/w to pixels and depth. Nothing is drawn
 * outside the viewport, which must lie within VTILE_MAX_VIEWPORT of the origin.
 * @scale: The factors; a negative one flips.
 * @translate: Added afterwards.
 */
struct vtile_packet_viewport {
	float scale[3];
	float translate[3];
};

/**
 * struct vtile_packet_scissor - Limit drawing to a rectangle.
 * @x0: First column.
 * @y0: First row.
 * @x1: First column past it.
 * @y1: First row past it.
 */
struct vtile_packet_scissor {
	uint16_t x0;
	uint16_t y0;
	uint16_t x1;
	uint16_t y1;
};

#define VTILE_RASTER_CULL_FRONT (1 << 0)
#define VTILE_RASTER_CULL_BACK (1 << 1)
/* Front faces run clockwise as the picture is seen, with row 0 on top. */
#define VTILE_RASTER_FRONT_CW (1 << 2)
/* Flat varyings come from a primitive's first vertex instead of its last. */
#define VTILE_RASTER_PROVOKING_FIRST (1 << 3)
/* The near plane is z = 0 instead of z = -w. */
#define VTILE_RASTER_HALF_Z (1 << 4)
/* A sample on a horizontal edge belongs to the triangle above it instead of the one below. */
#define VTILE_RASTER_BOTTOM_EDGE (1 << 5)
#define VTILE_RASTER_FLAGS ((1 << 6) - 1)

/**
 * struct vtile_packet_raster - Set how primitives become samples.
 * @flags: VTILE_RASTER_* flags.
 * @samples_off: A bit for each sample that is never covered.
 * @offset_units: Depth offset, in steps of the depth format at the triangle's greatest depth.
 * @offset_scale: Depth offset, as a factor of the triangle's steepest slope.
 * @offset_clamp: Limit of their sum, or zero for none.
 */
struct vtile_packet_raster {
	uint32_t flags;
	uint32_t samples_off;
	float offset_units;
	float offset_scale;
	float offset_clamp;
};

enum vtile_stencil_op {
	VTILE_STENCIL_KEEP,
	VTILE_STENCIL_ZERO,
	VTILE_STENCIL_REPLACE,
	VTILE_STENCIL_INCREMENT,
	VTILE_STENCIL_DECREMENT,
	VTILE_STENCIL_INCREMENT_WRAP,
	VTILE_STENCIL_DECREMENT_WRAP,
	VTILE_STENCIL_INVERT,
	VTILE_STENCIL_OP_COUNT,
};

/**
 * struct vtile_stencil_face - The stencil test for one facing.
 * @compare: An enum vtile_compare, of @reference with the stored value.
 * @fail: The enum vtile_stencil_op for a sample that fails it.
 * @depth_fail: For one that passes it and fails the depth test.
 * @pass: For one that passes both.
 * @reference: The value to compare and to write.
 * @compare_mask: The bits compared.
 * @write_mask: The bits written.
 * @pad: Zero.
 */
struct vtile_stencil_face {
	uint8_t compare;
	uint8_t fail;
	uint8_t depth_fail;
	uint8_t pass;
	uint8_t reference;
	uint8_t compare_mask;
	uint8_t write_mask;
	uint8_t pad;
};

#define VTILE_DEPTH_TEST (1 << 0)
#define VTILE_DEPTH_WRITE (1 << 1) /* has no effect without the test */
#define VTILE_STENCIL_TEST (1 << 2)

/**
 * struct vtile_packet_depth_stencil - Set the tests. One whose target is missing passes.
 * @flags: VTILE_DEPTH_TEST, VTILE_DEPTH_WRITE and VTILE_STENCIL_TEST.
 * @depth_compare: An enum vtile_compare, of the new depth with the stored one.
 * @stencil: For front faces, then for back faces.
 */
struct vtile_packet_depth_stencil {
	uint16_t flags;
	uint16_t depth_compare;
	struct vtile_stencil_face stencil[2];
};

enum vtile_blend_op {
	VTILE_BLEND_ADD,
	VTILE_BLEND_SUBTRACT,
	VTILE_BLEND_REVERSE_SUBTRACT,
	VTILE_BLEND_MIN,
	VTILE_BLEND_MAX,
	VTILE_BLEND_OP_COUNT,
};

enum vtile_blend_factor {
	VTILE_FACTOR_ZERO,
	VTILE_FACTOR_ONE,
	VTILE_FACTOR_SRC_COLOR,
	VTILE_FACTOR_ONE_MINUS_SRC_COLOR,
	VTILE_FACTOR_SRC_ALPHA,
	VTILE_FACTOR_ONE_MINUS_SRC_ALPHA,
	VTILE_FACTOR_DST_COLOR,
	VTILE_FACTOR_ONE_MINUS_DST_COLOR,
	VTILE_FACTOR_DST_ALPHA,
	VTILE_FACTOR_ONE_MINUS_DST_ALPHA,
	VTILE_FACTOR_CONSTANT_COLOR,
	VTILE_FACTOR_ONE_MINUS_CONSTANT_COLOR,
	VTILE_FACTOR_CONSTANT_ALPHA,
	VTILE_FACTOR_ONE_MINUS_CONSTANT_ALPHA,
	VTILE_FACTOR_SRC_ALPHA_SATURATE,
	VTILE_FACTOR_COUNT,
};

/**
 * struct vtile_blend_equation - result = op(source * @src, target * @dst).
 * @op: An enum vtile_blend_op.
 * @src: An enum vtile_blend_factor.
 * @dst: An enum vtile_blend_factor.
 */
struct vtile_blend_equation {
	uint8_t op;
	uint8_t src;
	uint8_t dst;
};

/**
 * struct vtile_blend_target - How one colour target is written.
 * @enable: 1 to blend. Integer formats never do.
 * @channels_off: A bit for each channel, from red up, that keeps its value.
 * @color: For red, green and blue.
 * @alpha: For alpha.
 */
struct vtile_blend_target {
	uint8_t enable;
	uint8_t channels_off;
	struct vtile_blend_equation color;
	struct vtile_blend_equation alpha;
};

/**
 * struct vtile_packet_blend - Set blending and write masks.
 * @target: For each colour slot.
 * @constant: The colour for the CONSTANT factors.
 */
struct vtile_packet_blend {
	struct vtile_blend_target target[VTILE_COLOR_SLOTS];
	float constant[4];
};

/**
 * struct vtile_copy_side - One end of a copy.
 * @surface: The image. Only the size of its format matters, and it is the same at both ends.
 * @x: The rectangle's first column.
 * @y: Its first row.
 */
struct vtile_copy_side {
	struct vtile_surface surface;
	uint32_t x;
	uint32_t y;
};

/**
 * struct vtile_packet_copy - Copy a rectangle, changing its layout if need be. One row of
 * R8_UINT copies plain bytes. Where the two ends overlap the result is undefined.
 * @src: From.
 * @dst: To.
 * @width: In pixels; not limited to VTILE_MAX_SIZE.
 * @height: In rows.
 * @samples: In each pixel at both ends: 1 or 4.
 */
struct vtile_packet_copy {
	struct vtile_copy_side src;
	struct vtile_copy_side dst;
	uint32_t width;
	uint32_t height;
	uint32_t samples;
};

/**
 * struct vtile_packet_fill - Repeat a pattern over a range.
 * @address: The first byte.
 * @size: In bytes.
 * @pattern: Sixteen bytes, of which the last repeat may be cut short.
 */
struct vtile_packet_fill {
	uint32_t address;
	uint32_t size;
	uint32_t pattern[4];
};

/**
 * struct vtile_packet_invalidate - Drop a range that the CPU wrote from the modelled L2.
 * It changes counters, never pixels.
 * @address: The first byte.
 * @size: In bytes.
 */
struct vtile_packet_invalidate {
	uint32_t address;
	uint32_t size;
};

#endif /* VTILE_PACKETS_H */
