/* SPDX-License-Identifier: MIT */
/* The host processes of a virtual machine. They leave no file behind and die with their parent. */
#ifndef VM_MACHINE_H
#define VM_MACHINE_H

#include <stdbool.h>
#include <sys/types.h>

#define EXIT_TIMEOUT 124
#define EXIT_MACHINE 125

struct machine {
	pid_t qemu; /* 0 once it has ended */
	int qemu_status;
	pid_t file_server;
	int channel;
	int console;
};

/* Runs QEMU's @argc arguments, adding the root file system, the channel and the console. */
void machine_start(struct machine *machine, int argc, char **argv);
bool machine_running(struct machine *machine);
void machine_stop(struct machine *machine);

bool machine_panicked(const struct machine *machine);

/* Copies the console's last lines to stderr. */
void machine_show_console(const struct machine *machine);

#endif /* VM_MACHINE_H */
