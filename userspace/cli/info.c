// SPDX-License-Identifier: MIT
#include <xf86drm.h>

#include "report.h"

static void print_help(void)
{
	puts("Usage: vtile info [--json]\n\n"
	     "Describe the driver and the device. Sizes are in bytes.\n\n"
	     "  --json    print JSON");
}

static void add_driver(json_object *section, int fd)
{
	g_autofree char *node = drmGetDeviceNameFromFd2(fd), *number = NULL;
	drmVersionPtr version = drmGetVersion(fd);

	if (!node || !version)
		die("cannot identify the driver");
	number = g_strdup_printf("%d.%d.%d", version->version_major, version->version_minor,
				 version->version_patchlevel);
	json_object_object_add(section, "name", json_object_new_string(version->name));
	json_object_object_add(section, "version", json_object_new_string(number));
	json_object_object_add(section, "node", json_object_new_string(node));
	drmFreeVersion(version);
}

static void add_device(json_object *section, const struct vtile_device *device)
{
	static const char *const names[] = {
		[DRM_VTILE_PARAM_GPCS] = "gpcs",
		[DRM_VTILE_PARAM_SMS_PER_GPC] = "sms_per_gpc",
		[DRM_VTILE_PARAM_L2_SIZE] = "l2_size",
		[DRM_VTILE_PARAM_L2_TILE_PORTION] = "l2_tile_portion",
		[DRM_VTILE_PARAM_TEXEL_CACHE_SIZE] = "texel_cache_size",
		[DRM_VTILE_PARAM_MODEL] = "model",
		[DRM_VTILE_PARAM_THREADS] = "threads",
		[DRM_VTILE_PARAM_VA_START] = "va_start",
		[DRM_VTILE_PARAM_VA_END] = "va_end",
	};

	for (size_t param = 0; param < G_N_ELEMENTS(names); param++) {
		uint64_t value;

		check(!vtile_device_param(device, param, &value));
		report_add(section, names[param], value);
	}
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' },
						 COMMON_OPTIONS };
	g_autoptr(json_object) report = json_object_new_object();
	struct vtile_device *device;
	bool json = false;

	while (next_option(argc, argv, COMMON_LETTERS, options) != -1)
		json = true;
	operand(argc, argv, 0);

	device = vtile_device_open();
	check(device);
	add_driver(report_section(report, "driver"), vtile_device_fd(device));
	add_device(report_section(report, "device"), device);
	vtile_device_destroy(device);
	report_write(report, json, "-");
	return EXIT_SUCCESS;
}

const struct command info_command = { "info", "describe the device", print_help, run };
