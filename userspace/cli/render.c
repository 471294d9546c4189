// SPDX-License-Identifier: MIT
#include "draw/renderer.h"
#include "report.h"

#define MAX_FRAMES 1000000

struct settings {
	const char *model;
	const char *scene;
	const char *output;
	struct renderer_options draw;
	unsigned int frames;
	bool z_up;
	bool skip_bad_textures;
	bool json;
};

static void print_help(void)
{
	puts("Usage: vtile render [MODEL] [OPTION...]\n\n"
	     "Draw a model in any format that Assimp reads, or else a generated scene.\n"
	     "Write a PNG, and print the tiling and the main counters.\n\n"
	     "  -o, --output FILE        the picture (default: frame.png)\n"
	     "      --size WxH           in pixels (default: 1280x720)\n"
	     "      --msaa N             samples in a pixel: 1 (default) or 4\n"
	     "      --scene NAME         which generated scene\n"
	     "      --frames N           orbit for N frames, and keep the last (default: 1)\n"
	     "      --pixel-bytes N      8: colour and depth; 20 or 40: four colours and depth\n"
	     "      --layout NAME        of textures: linear or tiled (default)\n"
	     "      --filter NAME        nearest, bilinear or trilinear (default)\n"
	     "      --backdrop           draw over a copy of a gradient instead of a cleared target\n"
	     "      --up AXIS            of the model: y (default) or z\n"
	     "      --skip-bad-textures  warn of a missing or broken texture, and go on\n"
	     "      --json               print JSON, with every counter\n\n"
	     "Scenes, the first of which is the default:");
	for (const struct scene_generator *entry = scene_generators; entry->name; entry++)
		printf("  %-10s %s\n", entry->name, entry->summary);
}

/* The position of the option's value among @choices, which read "a, b or c". */
static unsigned int choose(const char *option, const char *choices)
{
	g_auto(GStrv) words = g_strsplit_set(choices, ", ", -1);
	unsigned int position = 0;

	for (char **word = words; *word; word++) {
		if (!**word || !strcmp(*word, "or"))
			continue;
		if (!strcmp(*word, optarg))
			return position;
		position++;
	}
	die_usage("%s must be %s, not '%s'", option, choices, optarg);
}

static bool parse_count(const char *text, uint32_t max, uint32_t *count)
{
	guint64 value = 0;
	bool valid = g_ascii_string_to_unsigned(text, 10, 1, max, &value, NULL);

	*count = value;
	return valid;
}

static void parse_size(struct renderer_options *draw)
{
	g_auto(GStrv) sides = g_strsplit_set(optarg, "xX", -1);

	if (g_strv_length(sides) != 2 || !parse_count(sides[0], VTILE_MAX_SIZE, &draw->width) ||
	    !parse_count(sides[1], VTILE_MAX_SIZE, &draw->height))
		die_usage("--size must be WxH, each from 1 to %d, not '%s'", VTILE_MAX_SIZE,
			  optarg);
}

static void apply_option(struct settings *settings, int option)
{
	switch (option) {
	case 'o':
		settings->output = optarg;
		break;
	case 's':
		parse_size(&settings->draw);
		break;
	case 'm':
		settings->draw.samples = choose("--msaa", "1 or 4") ? 4 : 1;
		break;
	case 'S':
		settings->scene = optarg;
		break;
	case 'n':
		if (!parse_count(optarg, MAX_FRAMES, &settings->frames))
			die_usage("--frames must be from 1 to %d, not '%s'", MAX_FRAMES, optarg);
		break;
	case 'p':
		choose("--pixel-bytes", "8, 20 or 40");
		settings->draw.pixel_bytes = strtoul(optarg, NULL, 10);
		break;
	case 'l':
		settings->draw.layout = choose("--layout", "linear or tiled");
		break;
	case 'f':
		settings->draw.filter = choose("--filter", "nearest, bilinear or trilinear");
		break;
	case 'b':
		settings->draw.backdrop = true;
		break;
	case 'u':
		settings->z_up = choose("--up", "y or z");
		break;
	case 'k':
		settings->skip_bad_textures = true;
		break;
	default:
		settings->json = true;
	}
}

/* Another format's suffix is a wish that cannot be met, or a model given to -o by mistake. */
static void check_picture_name(const char *path)
{
	if (is_standard_output(path))
		die_usage("the standard output carries the report, so -o needs a file");
	if (g_regex_match_simple("\\.(?!png$)3?[a-z]{2,5}$", path, G_REGEX_CASELESS | G_REGEX_RAW,
				 0))
		die_usage("the picture is a PNG, so it cannot be called '%s'", path);
}

static struct settings parse_settings(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "size", required_argument, NULL, 's' },
		{ "msaa", required_argument, NULL, 'm' },
		{ "scene", required_argument, NULL, 'S' },
		{ "frames", required_argument, NULL, 'n' },
		{ "pixel-bytes", required_argument, NULL, 'p' },
		{ "layout", required_argument, NULL, 'l' },
		{ "filter", required_argument, NULL, 'f' },
		{ "backdrop", no_argument, NULL, 'b' },
		{ "up", required_argument, NULL, 'u' },
		{ "skip-bad-textures", no_argument, NULL, 'k' },
		{ "json", no_argument, NULL, 'j' },
		COMMON_OPTIONS,
	};
	struct settings settings = {
		.output = "frame.png",
		.draw = { .width = 1280,
			  .height = 720,
			  .samples = 1,
			  .layout = VTILE_LAYOUT_TILED,
			  .filter = RENDERER_TRILINEAR },
		.frames = 1,
	};
	int option;

	while ((option = next_option(argc, argv, COMMON_LETTERS "o:", options)) != -1)
		apply_option(&settings, option);
	settings.model = operand(argc, argv, 1);
	if (settings.model && settings.scene)
		die_usage("give a model or --scene, not both");
	if (!settings.model && settings.z_up)
		die_usage("--up needs a model");
	check_picture_name(settings.output);
	check_output(settings.output, settings.model);
	return settings;
}

static void warn(const char *message)
{
	complain("warning: %s", message);
}

static struct scene *load_scene(const struct settings *settings)
{
	const struct scene_import_options options = {
		.aspect = (float)settings->draw.width / (float)settings->draw.height,
		.z_up = settings->z_up,
		.skip_bad_textures = settings->skip_bad_textures,
		.warn = warn,
	};
	const char *name = settings->scene ? settings->scene : scene_generators[0].name;
	GError *error = NULL;
	struct scene *scene = settings->model ? scene_import(settings->model, &options, &error) :
						scene_generate(name, &error);

	if (scene)
		return scene;
	if (!settings->model)
		die_usage("%s", error->message);
	die("%s%s", error->message,
	    error->code == SCENE_ERROR_TEXTURE ? "; --skip-bad-textures draws without it" : "");
}

static int64_t finish_jobs(struct vtile_context *context)
{
	check(!vtile_context_wait(context, 0, VTILE_FOREVER));
	return g_get_monotonic_time();
}

static void add_milliseconds(json_object *section, const char *name, double microseconds)
{
	g_autofree char *text = g_strdup_printf("%.3f", microseconds / 1000);

	json_object_object_add(section, name, json_object_new_double_s(microseconds / 1000, text));
}

/* The first frame compiles shaders, so the mean leaves it out if there are others. */
static void draw_frames(struct renderer *renderer, struct vtile_context *context,
			unsigned int frames, json_object *timing)
{
	int64_t start = finish_jobs(context), first;

	check(renderer_draw(renderer, 0));
	first = finish_jobs(context);
	for (unsigned int frame = 1; frame < frames; frame++)
		check(renderer_draw(renderer, frame));
	add_milliseconds(timing, "ms_per_frame",
			 frames > 1 ? (double)(finish_jobs(context) - first) / (frames - 1) :
				      (double)(first - start));
	add_milliseconds(timing, "first_frame_ms", (double)(first - start));
}

static void add_main_counters(json_object *section, const struct vtile_counters *counters)
{
	static const enum vtile_counter chosen[] = {
		VTILE_COUNTER_frames,		VTILE_COUNTER_draws,
		VTILE_COUNTER_primitives,	VTILE_COUNTER_samples_passed,
		VTILE_COUNTER_fragments,	VTILE_COUNTER_cycles,
		VTILE_COUNTER_tiles_spatial,	VTILE_COUNTER_tiles_balanced,
		VTILE_COUNTER_texel_hits,	VTILE_COUNTER_texel_misses,
		VTILE_COUNTER_l2_tile_hits,	VTILE_COUNTER_l2_tile_misses,
		VTILE_COUNTER_l2_tile_spills,	VTILE_COUNTER_dram_read_bytes,
		VTILE_COUNTER_dram_write_bytes,
	};
	struct vtile_counter_info info;

	for (size_t i = 0; i < G_N_ELEMENTS(chosen); i++)
		if (vtile_counter_info(chosen[i], counters->model, &info))
			report_add(section, info.name, counters->values[chosen[i]]);
}

static void add_results(json_object *report, struct vtile_context *context,
			const struct vtile_counters *setup, bool json)
{
	uint64_t tiling[VTILE_TILING_COUNT];
	struct vtile_counters counters;

	check(!vtile_context_tiling(context, tiling));
	check(!vtile_context_counters(context, 0, &counters));
	report_add_tiling(report_section(report, "tiling"), tiling);
	(json ? report_add_counters : add_main_counters)(report_section(report, "counters"),
							 &counters);
	if (!json)
		return;
	for (uint32_t slot = 0; slot < counters.count; slot++)
		counters.values[slot] -= setup->values[slot];
	report_add_counters(report_section(report, "frame_counters"), &counters);
}

static void render(const struct settings *settings, const struct scene *scene,
		   struct vtile_device *device, struct vtile_context *context)
{
	struct renderer *renderer = renderer_create(device, context, scene, &settings->draw);
	g_autoptr(json_object) report = json_object_new_object();
	struct vtile_counters setup;
	const uint8_t *pixels;
	uint32_t stride;

	check(renderer);
	finish_jobs(context);
	check(!vtile_context_counters(context, 0, &setup));
	draw_frames(renderer, context, settings->frames, report_section(report, "timing"));
	pixels = renderer_pixels(renderer, &stride);
	check(pixels);
	add_results(report, context, &setup, settings->json);
	write_png(settings->output, pixels, settings->draw.width, settings->draw.height, stride);
	report_write(report, settings->json, "-");
	renderer_destroy(renderer);
}

static int run(int argc, char **argv)
{
	const struct settings settings = parse_settings(argc, argv);
	struct scene *scene = load_scene(&settings);
	struct vtile_device *device = vtile_device_open();
	struct vtile_context *context;

	check(device);
	context = vtile_context_create(device, DRM_VTILE_PRIORITY_NORMAL);
	check(context);
	render(&settings, scene, device, context);
	vtile_context_destroy(context);
	vtile_device_destroy(device);
	scene_free(scene);
	return EXIT_SUCCESS;
}

const struct command render_command = { "render", "draw a model or a generated scene to a PNG",
					print_help, run };
