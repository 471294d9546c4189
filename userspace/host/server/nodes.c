// SPDX-License-Identifier: MIT
/* Fills the empty folders that the launcher mounts with what libdrm and people look for. */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "device.h"
#include "protocol.h"
#include "vtile_regs.h"

#define NODE "renderD" G_STRINGIFY(HOST_NODE_MINOR)
#define NODE_NUMBER G_STRINGIFY(HOST_NODE_MAJOR) ":" G_STRINGIFY(HOST_NODE_MINOR)
#define SYSFS_NODE "/sys/dev/char/" NODE_NUMBER
#define SYSFS_DEVICE SYSFS_NODE "/device"
#define DEBUGFS "/sys/kernel/debug/dri/0"
#define PCI_SLOT "0000:00:01.0"

static void make_parent(const char *path)
{
	g_autofree char *parent = g_path_get_dirname(path);

	if (g_mkdir_with_parents(parent, 0755))
		die_errno(parent);
}

static G_GNUC_PRINTF(2, 3) void make_file(const char *path, const char *format, ...)
{
	va_list arguments;
	int fd;

	make_parent(path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
	va_start(arguments, format);
	if (fd < 0 || vdprintf(fd, format, arguments) < 0)
		die_errno(path);
	va_end(arguments);
	close(fd);
}

static void make_link(const char *path, const char *target)
{
	make_parent(path);
	if (symlink(target, path))
		die_errno(path);
}

static void make_node(const char *path, enum host_node node, mode_t mode)
{
	const struct timespec mark[] = { { .tv_nsec = UTIME_NOW }, { HOST_MARK, node } };

	make_parent(path);
	if (mknod(path, S_IFSOCK, 0) || chmod(path, mode) || utimensat(AT_FDCWD, path, mark, 0))
		die_errno(path);
}

void nodes_create(void)
{
	make_node("/dev/dri/" NODE, HOST_NODE_RENDER, 0666);
	make_link("/dev/dri/by-path/pci-" PCI_SLOT "-render", "../" NODE);
	make_node(DEBUGFS "/counters", HOST_NODE_COUNTERS, 0644);
	make_node(DEBUGFS "/tiling", HOST_NODE_TILING, 0444);

	make_file(SYSFS_NODE "/dev", NODE_NUMBER "\n");
	make_file(SYSFS_NODE "/uevent", "MAJOR=%d\nMINOR=%d\nDEVNAME=dri/" NODE "\n",
		  HOST_NODE_MAJOR, HOST_NODE_MINOR);
	make_link(SYSFS_DEVICE "/drm/" NODE, SYSFS_NODE);
	make_link(SYSFS_DEVICE "/subsystem", "/sys/bus/pci");
	make_file(SYSFS_DEVICE "/uevent", "DRIVER=%s\nPCI_ID=%04X:%04X\nPCI_SLOT_NAME=%s\n",
		  VTILE_DRIVER_NAME, VTILE_PCI_VENDOR_ID, VTILE_PCI_DEVICE_ID, PCI_SLOT);
	make_file(SYSFS_DEVICE "/vendor", "0x%04x\n", VTILE_PCI_VENDOR_ID);
	make_file(SYSFS_DEVICE "/device", "0x%04x\n", VTILE_PCI_DEVICE_ID);
	make_file(SYSFS_DEVICE "/revision", "0x%02x\n", VTILE_PCI_REVISION);
	make_file(SYSFS_DEVICE "/subsystem_vendor", "0x0000\n");
	make_file(SYSFS_DEVICE "/subsystem_device", "0x0000\n");

#define MAKE_PARAMETER(name, ...) \
	make_file("/sys/module/vtile/parameters/" #name, "%u\n", device.params.name);
	VTILE_PARAMS(MAKE_PARAMETER)
}
