// SPDX-License-Identifier: MIT
#include <kselftest_harness.h>

#include <drm/vtile_counters.h>

#include "gpu/settings.h"
#include "gpu/util.h"

FIXTURE(settings)
{
	struct vt_settings values;
	char error[VT_ERROR_SIZE];
};

FIXTURE_SETUP(settings)
{
	vt_settings_init(&self->values);
}

FIXTURE_TEARDOWN(settings)
{
	vt_settings_finish(&self->values);
}

#define SET(name, value) vt_settings_set(&self->values, name, value, self->error)

TEST_F(settings, defaults_are_valid_and_read_back)
{
	struct vt_settings before = self->values;
	char help[VT_ERROR_SIZE];
	const char *name;
	unsigned int count;

	for (count = 0; vt_settings_describe(count, &name, help); count++) {
		char *value = vt_settings_get(&self->values, name);

		EXPECT_TRUE(SET(name, value));
		EXPECT_EQ(')', help[strlen(help) - 1]);
		free(value);
	}
	EXPECT_GT(count, 20);
	EXPECT_EQ(0, memcmp(&before, &self->values, offsetof(struct vt_settings, trace)));
	EXPECT_TRUE(vt_settings_check(&self->values, self->error));
	EXPECT_EQ(512 << 10, vt_settings_tile_portion(&self->values));
	EXPECT_EQ(NULL, vt_settings_get(&self->values, "l3-size"));
}

TEST_F(settings, numbers_take_suffixes)
{
	ASSERT_TRUE(SET("l2-size", "3M"));
	EXPECT_EQ(3 << 20, self->values.l2_size);
	ASSERT_TRUE(SET("l2-size", "96k"));
	EXPECT_EQ(96 << 10, self->values.l2_size);
	ASSERT_TRUE(SET("gpcs", "010"));
	EXPECT_EQ(10, self->values.gpcs);
}

TEST_F(settings, a_bad_value_names_the_range_and_changes_nothing)
{
	static const char *const bad[] = {
		"",    "1",  "65M",	"-1M",	 " 1M",
		"1MM", "1G", "0x10000", "4097M", "18446744073710600192"
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_FALSE(SET("l2-size", bad[i]));
		EXPECT_NE(NULL, strstr(self->error, "l2-size must be from 16K to 64M, not"));
	}
	EXPECT_EQ(1 << 20, self->values.l2_size);

	EXPECT_FALSE(SET("texel-index", "xor|add"));
	EXPECT_STREQ("texel-index must be one of xor|add|concat|address, not 'xor|add'",
		     self->error);
	EXPECT_FALSE(SET("model", ""));
	EXPECT_FALSE(SET("l3-size", "1"));
	EXPECT_STREQ("there is no setting 'l3-size'", self->error);
}

TEST_F(settings, settings_are_checked_against_each_other)
{
	static const char *const cases[][5] = {
		{ "texel-banks", "3", "gpcs", "2",
		  "texel-banks must be a power of two from 1 to 16, not 3" },
		{ "sms-per-gpc", "3", "gpcs", "2",
		  "sms-per-gpc must be an even number from 2 to 16, not 3" },
		{ "sms-per-gpc", "16", "gpcs", "5",
		  "gpcs must be from 1 to 4 with sms-per-gpc=16, not 5" },
		{ "texel-size", "1K", "texel-ways", "8",
		  "texel-size must be at least 2048 with texel-ways=8, not 1024" },
		{ "queue-length", "7", "allocation-threshold", "6",
		  "allocation-threshold must be from 2 to 5 with queue-length=7, not 6" },
		{ "allocation-threshold", "2", "loading-threshold", "2",
		  "loading-threshold must be from 1 to 1 with allocation-threshold=2, not 2" },
		{ "model", "off", "trace", "file", "trace needs model=on" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		vt_settings_init(&self->values);
		ASSERT_TRUE(SET(cases[i][0], cases[i][1]) && SET(cases[i][2], cases[i][3]));
		EXPECT_FALSE(vt_settings_check(&self->values, self->error));
		EXPECT_STREQ(cases[i][4], self->error);
		vt_settings_finish(&self->values);
	}
}

TEST_F(settings, the_grid_has_a_group_for_each_pair)
{
	static const uint32_t cases[][4] = {
		{ 1, 2, 2, 2 }, { 2, 4, 4, 4 }, { 3, 4, 6, 4 }, { 7, 2, 14, 2 }, { 16, 4, 16, 8 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		uint32_t columns, rows;

		self->values.gpcs = cases[i][0];
		self->values.sms_per_gpc = cases[i][1];
		vt_settings_tile_grid(&self->values, &columns, &rows);
		EXPECT_EQ(cases[i][2], columns);
		EXPECT_EQ(cases[i][3], rows);
	}
}

TEST(every_counter_has_a_slot_of_its_own)
{
	struct vtile_counter_info info;
	uint32_t kept = 0;

	for (uint32_t slot = 0; slot < VTILE_COUNTER_SLOTS(8); slot++)
		kept += vtile_counter_info(slot, true, &info);
	EXPECT_EQ(VTILE_COUNTER_COUNT + 8 * VTILE_SM_COUNTER_COUNT + 4 * VTILE_TEXEL_COUNTER_COUNT,
		  kept);

	ASSERT_TRUE(vtile_counter_info(VTILE_SM_SLOT(5, VTILE_SM_COUNTER_quads), true, &info));
	EXPECT_STREQ("quads", info.name);
	EXPECT_EQ(5, info.index);
	EXPECT_FALSE(vtile_counter_info(VTILE_COUNTER_cycles, false, &info));
	EXPECT_TRUE(vtile_counter_info(VTILE_COUNTER_primitives, false, &info));
}

TEST_HARNESS_MAIN
