// SPDX-License-Identifier: GPL-2.0 OR MIT

#include <drm/vtile_formats.h>

#include "vtile_tiling.h"

/**
 * DOC: Tile sizing
 *
 * A cache tile is the rectangle of the screen whose render targets the device
 * keeps in its L2 while it draws there. The driver chooses its size for each
 * context, and sends it with every job. It chooses again whenever a job's
 * targets are not a subset of the previous ones::
 *
 *     budget = L2 tile portion * budget_share
 *     pixels = budget / (bytes per pixel * samples * surface_factor * aa_factor)
 *
 * ``aa_factor`` applies only to multisampled targets. The tile is the largest
 * rectangle of at most that many pixels that divides into the device's grid of
 * raster tiles and is at most twice as long as it is broad. If there is none,
 * the tile is the smallest that the device has.
 *
 * Of two with the same area the taller wins. The device takes tiles row by row,
 * so the primitives and texels that a tile shares with the next are still in the
 * L2, and those that it shares with the row below often have to be read again.
 *
 * The share is well below the whole portion because SMs start on the next cache
 * tiles before one retires, so two or three are open at once.
 *
 * ``fixed_width`` and ``fixed_height`` replace the result. They are rounded down
 * to whole raster tiles, and held within the device's limits.
 */

#define PERCENT 100
#define MAX_ASPECT 2

struct extent {
	__u32 width;
	__u32 height;
};

static __u32 lesser(__u64 a, __u64 b)
{
	return a < b ? a : b;
}

/* The longest side of at most @limit pixels that @tiles raster tiles can make, or the least. */
static __u32 fit_side(const struct vtile_tile_limits *limits, __u32 tiles, __u64 limit)
{
	__u32 raster = lesser(div_u64(limit, tiles), limits->raster_max);

	raster -= raster % limits->raster_min;
	return tiles * (raster ? raster : limits->raster_min);
}

static __u64 area(struct extent tile)
{
	return (__u64)tile.width * tile.height;
}

static struct extent largest_tile(const struct vtile_tile_limits *limits, __u64 pixels)
{
	__u32 step = limits->columns * limits->raster_min;
	struct extent best = { step, limits->rows * limits->raster_min };
	struct extent tile;

	for (tile.width = step; tile.width <= limits->columns * limits->raster_max;
	     tile.width += step) {
		__u32 room = lesser(div_u64(pixels, tile.width), (__u64)tile.width * MAX_ASPECT);

		tile.height = fit_side(limits, limits->rows, room);
		if (tile.height <= room && tile.width <= tile.height * MAX_ASPECT &&
		    area(tile) > area(best))
			best = tile;
	}
	return best;
}

static struct extent fixed_tile(const struct vtile_tile_limits *limits,
				const struct vtile_params *params)
{
	__u32 height = params->fixed_height ? params->fixed_height : params->fixed_width;

	return (struct extent){ fit_side(limits, limits->columns, params->fixed_width),
				fit_side(limits, limits->rows, height) };
}

static void resize(struct vtile_tiling *tiling, const struct vtile_tile_limits *limits,
		   const struct vtile_params *params)
{
	const struct vtile_target_set *set = &tiling->bound;
	__u32 bytes = set->bytes_per_pixel;
	__u32 aa_factor = set->samples > 1 ? params->aa_factor : PERCENT;
	__u64 budget = div_u64((__u64)limits->portion * params->budget_share, PERCENT);
	/* A pass without targets is sized as if it had a byte in each pixel. */
	__u32 cost = (bytes ? bytes : 1) * set->samples * params->surface_factor * aa_factor;
	__u64 pixels = div_u64(budget * PERCENT * PERCENT, cost);
	struct extent tile = params->fixed_width ? fixed_tile(limits, params) :
						   largest_tile(limits, pixels);
	__u64 *values = tiling->values;

	values[VTILE_TILING_targets] = set->count;
	values[VTILE_TILING_bytes_per_pixel] = bytes;
	values[VTILE_TILING_samples] = set->samples;
	values[VTILE_TILING_budget] = budget;
	values[VTILE_TILING_surface_factor] = params->surface_factor;
	values[VTILE_TILING_aa_factor] = aa_factor;
	values[VTILE_TILING_budget_pixels] = pixels;
	values[VTILE_TILING_fixed] = params->fixed_width != 0;
	values[VTILE_TILING_cache_tile_width] = tile.width;
	values[VTILE_TILING_cache_tile_height] = tile.height;
	values[VTILE_TILING_raster_tile_width] = tile.width / limits->columns;
	values[VTILE_TILING_raster_tile_height] = tile.height / limits->rows;
}

static const struct vtile_target_key *find_surface(const struct vtile_target_set *set, __u64 buffer,
						   __u32 offset)
{
	for (__u32 i = 0; i < set->count; i++) {
		if (set->keys[i].buffer == buffer && set->keys[i].offset == offset)
			return &set->keys[i];
	}
	return NULL;
}

static bool is_subset(const struct vtile_target_set *set, const struct vtile_target_set *of)
{
	for (__u32 i = 0; i < set->count; i++) {
		const struct vtile_target_key *key = &set->keys[i];
		const struct vtile_target_key *old = find_surface(of, key->buffer, key->offset);

		if (!old || old->format != key->format)
			return false;
	}
	return set->samples == of->samples;
}

/**
 * vtile_target_set_add() - Check one of a job's targets and add it to their set.
 * @set: The targets so far.
 * @target: As userspace gave it.
 * @buffer: The identity of its buffer; see &struct vtile_target_key.
 * @buffer_size: The bytes in that buffer.
 *
 * Return: 0 or -EINVAL.
 */
int vtile_target_set_add(struct vtile_target_set *set, const struct drm_vtile_target *target,
			 __u64 buffer, __u64 buffer_size)
{
	const struct vtile_format_info *format = vtile_format_info(target->format);

	if (!(format->flags & VTILE_FORMAT_RENDERABLE))
		return -EINVAL;
	if (target->offset >= buffer_size || target->offset % format->bytes)
		return -EINVAL;
	if (target->samples != 1 && target->samples != 4)
		return -EINVAL;
	if (set->count && target->samples != set->samples)
		return -EINVAL;
	if (set->count == DRM_VTILE_MAX_TARGETS || find_surface(set, buffer, target->offset))
		return -EINVAL;

	set->samples = target->samples;
	set->bytes_per_pixel += format->bytes;
	set->keys[set->count++] = (struct vtile_target_key){
		.buffer = buffer,
		.offset = target->offset,
		.format = target->format,
	};
	return 0;
}

/**
 * vtile_tiling_init() - Start with nothing bound, and a size that the device accepts.
 * @tiling: A new context's state.
 * @limits: The device's.
 * @params: The driver's.
 */
void vtile_tiling_init(struct vtile_tiling *tiling, const struct vtile_tile_limits *limits,
		       const struct vtile_params *params)
{
	*tiling = (struct vtile_tiling){ .bound.samples = 1 };
	resize(tiling, limits, params);
}

/**
 * vtile_tiling_bind() - Bind a job's targets, and size the cache tile if they call for it.
 * @tiling: The context's state. Call this in job order, once the job can no longer be refused.
 * @set: The job's targets. An empty set, as for a copy, leaves the old ones bound.
 * @limits: The device's.
 * @params: The driver's.
 *
 * Return: What happened to the size.
 */
enum vtile_rebind vtile_tiling_bind(struct vtile_tiling *tiling, const struct vtile_target_set *set,
				    const struct vtile_tile_limits *limits,
				    const struct vtile_params *params)
{
	bool subset = is_subset(set, &tiling->bound);

	if (!set->count || (subset && set->count == tiling->bound.count))
		return VTILE_REBIND_NONE;

	tiling->bound = *set;
	if (subset)
		return VTILE_REBIND_KEPT;

	resize(tiling, limits, params);
	return VTILE_REBIND_RESIZED;
}
