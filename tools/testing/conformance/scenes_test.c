// SPDX-License-Identifier: MIT
/*
 * Draws every scene with vtile and with llvmpipe. A failure leaves a PNG in the working folder,
 * and so does every case if VTILE_KEEP_PICTURES is set.
 */

#include <kselftest_harness.h>

#include "difference.h"
#include "llvmpipe.h"
#include "stage.h"
#include "twin.h"

/* Neither side is a whole number of tiles. */
#define WIDTH 998
#define HEIGHT 562
#define FRAME 7
#define TIMEOUT 300

static uint8_t *draw_on_vtile(const struct stage *stage, unsigned int frame)
{
	require(renderer_draw(stage->renderer, frame));
	return stage_pixels(stage);
}

static uint8_t *draw_on_llvmpipe(const struct stage *stage, enum llvmpipe_api api)
{
	struct twin *twin;
	uint8_t *pixels;

	llvmpipe_start(api);
	twin = twin_create(stage->scene, &stage->options, stage->renderer);
	twin_draw(twin, FRAME);
	pixels = twin_pixels(twin);
	twin_destroy(twin);
	return pixels;
}

static bool alike(const struct stage *stage, const uint8_t *ours, const uint8_t *theirs)
{
	const struct pictures pictures = { ours, theirs, WIDTH, HEIGHT };
	bool small;

	printf("# ");
	small = difference_judge(&pictures, stage->scene);
	printf("\n");
	return small;
}

FIXTURE(scene)
{
	struct stage stage;
};

FIXTURE_VARIANT(scene)
{
	const char *name;
	uint32_t samples;
};

#define SCENES(X)    \
	X(pavilion)  \
	X(overdraw)  \
	X(blending)  \
	X(discard)   \
	X(targets)   \
	X(triangles) \
	X(draws)     \
	X(terrain)   \
	X(spider)    \
	X(engine)

#define ADD_VARIANTS(name)                            \
	FIXTURE_VARIANT_ADD(scene, name){ #name, 1 }; \
	FIXTURE_VARIANT_ADD(scene, name##_msaa){ #name, 4 };
SCENES(ADD_VARIANTS)

FIXTURE_SETUP(scene)
{
	stage_open(&self->stage, variant->name, WIDTH, HEIGHT, variant->samples);
}

FIXTURE_TEARDOWN(scene)
{
	stage_close(&self->stage);
}

TEST_F_TIMEOUT(scene, matches_llvmpipe, TIMEOUT)
{
	g_autofree char *path = g_strdup_printf("%s-%ux.png", variant->name, variant->samples);
	g_autofree uint8_t *theirs = draw_on_llvmpipe(&self->stage, LLVMPIPE_GL);
	g_autofree uint8_t *ours = draw_on_vtile(&self->stage, FRAME);
	g_autofree uint8_t *next = draw_on_vtile(&self->stage, FRAME + 1);
	bool matches = alike(&self->stage, ours, theirs);

	if (!matches || getenv("VTILE_KEEP_PICTURES"))
		difference_save(&(struct pictures){ ours, theirs, WIDTH, HEIGHT }, path);
	EXPECT_TRUE(matches) TH_LOG("see %s", path);

	/* Two empty pictures would match as well. */
	EXPECT_FALSE(alike(&self->stage, next, theirs));
}

TEST(every_scene_is_listed)
{
#define NAME(name) #name,
	static const char *const names[] = { SCENES(NAME) NULL };

	for (unsigned int i = 0; stage_scene_name(i); i++) {
		EXPECT_TRUE(g_strv_contains(names, stage_scene_name(i)));
	}
}

/* Small faults in a renderer, which the limits must not let through. */
FIXTURE(limits)
{
	struct stage stage;
	uint8_t *reference;
};

FIXTURE_SETUP(limits)
{
	self->reference = NULL;
}

static void draw_reference(FIXTURE_DATA(limits) * self, const char *scene)
{
	stage_open(&self->stage, scene, WIDTH, HEIGHT, 1);
	self->reference = draw_on_llvmpipe(&self->stage, LLVMPIPE_ES);
}

FIXTURE_TEARDOWN(limits)
{
	g_free(self->reference);
	stage_close(&self->stage);
}

TEST_F_TIMEOUT(limits, catch_damaged_pixels, TIMEOUT)
{
	const size_t size = (size_t)WIDTH * HEIGHT * 4;
	g_autofree uint8_t *good = NULL;
	g_autofree uint8_t *bad = NULL;

	draw_reference(self, "engine");
	good = draw_on_vtile(&self->stage, FRAME);
	bad = g_memdup2(good, size);
	ASSERT_TRUE(alike(&self->stage, good, self->reference));

	/* One lost 4x4 block. */
	for (size_t y = 280; y < 284; y++)
		memset(bad + (y * WIDTH + 496) * 4, 0xff, sizeof(uint32_t[4]));
	EXPECT_FALSE(alike(&self->stage, bad, self->reference));

	/* Everything one pixel to the left. */
	memcpy(bad, good + 4, size - 4);
	EXPECT_FALSE(alike(&self->stage, bad, self->reference));

	/* Truncation where there should be rounding: every other pixel is a step darker. */
	memcpy(bad, good, size);
	for (size_t i = 0; i < size; i++)
		bad[i] -= bad[i] && i / 4 % 2;
	EXPECT_FALSE(alike(&self->stage, bad, self->reference));
}

static bool alike_with(const struct stage *stage, const struct renderer_options *options,
		       const uint8_t *reference)
{
	struct stage altered = *stage;
	g_autofree uint8_t *pixels = NULL;

	altered.renderer = renderer_create(stage->device, stage->context, stage->scene, options);
	require(altered.renderer);
	pixels = draw_on_vtile(&altered, FRAME);
	renderer_destroy(altered.renderer);
	return alike(stage, pixels, reference);
}

TEST_F_TIMEOUT(limits, catch_wrong_state, TIMEOUT)
{
	struct renderer_options options;

	draw_reference(self, "spider");
	options = self->stage.options;
	ASSERT_TRUE(alike_with(&self->stage, &options, self->reference));
	options.filter = RENDERER_NEAREST;
	EXPECT_FALSE(alike_with(&self->stage, &options, self->reference));
	options = self->stage.options;
	options.samples = 4;
	EXPECT_FALSE(alike_with(&self->stage, &options, self->reference));
}

TEST_HARNESS_MAIN
