// SPDX-License-Identifier: MIT
/*
 * Usage: bench-worker vtile|gl|es. One renderer, which bench.py drives a line at a time:
 *
 *   scenes                          the scenes' names
 *   describe                        what renders
 *   open NAME WIDTH HEIGHT SAMPLES  set a scene up
 *   draw FIRST LAST                 draw these frames, and answer once they are complete
 *   save FILE                       write the last frame's pixels
 *   compare FILE                    "same" or "different", and by how much
 *   close
 */

#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "difference.h"
#include "llvmpipe.h"
#include "stage.h"
#include "twin.h"

static bool on_llvmpipe;
static struct stage stage;
static struct twin *twin;

static uint32_t number(const char *text)
{
	return strtoul(text, NULL, 10);
}

static void list_scenes(char **words)
{
	for (unsigned int i = 0; stage_scene_name(i); i++)
		printf("%s ", stage_scene_name(i));
}

static void describe(char **words)
{
	struct vtile_device *device;
	uint64_t threads = 0, model = 0;

	if (on_llvmpipe) {
		printf("%s, %s", glGetString(GL_RENDERER), glGetString(GL_VERSION));
		return;
	}
	device = vtile_device_open();
	require(device && !vtile_device_param(device, DRM_VTILE_PARAM_THREADS, &threads) &&
		!vtile_device_param(device, DRM_VTILE_PARAM_MODEL, &model));
	printf("vtile, %" PRIu64 " threads, model %s", threads, model ? "on" : "off");
	vtile_device_destroy(device);
}

static void open_scene(char **words)
{
	stage_open(&stage, words[0], number(words[1]), number(words[2]), number(words[3]));
	if (on_llvmpipe)
		twin = twin_create(stage.scene, &stage.options, stage.renderer);
}

static void close_scene(char **words)
{
	g_clear_pointer(&twin, twin_destroy);
	stage_close(&stage);
}

static void draw(char **words)
{
	uint32_t last = number(words[1]);

	for (uint32_t frame = number(words[0]); frame <= last; frame++) {
		if (on_llvmpipe)
			twin_draw(twin, frame);
		else
			require(renderer_draw(stage.renderer, frame));
	}
	if (on_llvmpipe)
		glFinish();
	else
		require(!vtile_context_wait(stage.context, 0, VTILE_FOREVER));
}

static uint8_t *last_frame(void)
{
	return on_llvmpipe ? twin_pixels(twin) : stage_pixels(&stage);
}

static size_t frame_size(void)
{
	return (size_t)stage.options.width * stage.options.height * 4;
}

static void save(char **words)
{
	g_autofree uint8_t *pixels = last_frame();
	GError *error = NULL;

	if (!g_file_set_contents(words[0], (char *)pixels, (gssize)frame_size(), &error))
		errx(1, "%s", error->message);
}

static void compare(char **words)
{
	g_autofree uint8_t *own = last_frame();
	g_autofree char *other = NULL;
	size_t size;

	if (!g_file_get_contents(words[0], &other, &size, NULL) || size != frame_size())
		errx(1, "%s does not hold a frame", words[0]);
	difference_judge(&(struct pictures){ (uint8_t *)other, own, stage.options.width,
					     stage.options.height },
			 stage.scene);
}

static void obey(char *line)
{
	static const struct {
		const char *name;
		unsigned int arguments;
		void (*run)(char **words);
	} commands[] = {
		{ "scenes", 0, list_scenes }, { "describe", 0, describe },
		{ "open", 4, open_scene },    { "draw", 2, draw },
		{ "save", 1, save },	      { "compare", 1, compare },
		{ "close", 0, close_scene },
	};
	g_auto(GStrv) words = g_strsplit(g_strchomp(line), " ", -1);

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (g_strv_length(words) == commands[i].arguments + 1 &&
		    !strcmp(words[0], commands[i].name)) {
			commands[i].run(words + 1);
			return;
		}
	}
	errx(2, "bad command '%s'", line);
}

int main(int argc, char **argv)
{
	static const char *const renderers[] = { "vtile", "gl", "es", NULL };
	char line[256];

	if (argc != 2 || !g_strv_contains(renderers, argv[1]))
		errx(2, "usage: bench-worker vtile|gl|es");
	on_llvmpipe = strcmp(argv[1], "vtile") != 0;
	if (on_llvmpipe)
		llvmpipe_start(strcmp(argv[1], "gl") ? LLVMPIPE_ES : LLVMPIPE_GL);

	while (fgets(line, sizeof(line), stdin)) {
		obey(line);
		putchar('\n');
		fflush(stdout);
	}
	return 0;
}
