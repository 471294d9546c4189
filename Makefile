# SPDX-License-Identifier: MIT
# Every command runs in the Debian root, which tools/vtile-env makes on first use.

ENV := tools/vtile-env
MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: all module qemu userspace unit format clean

all: userspace

userspace:
	@$(ENV) tools/setup/build-userspace release $(TARGETS)

module:
	@$(ENV) tools/setup/build-module $(KBUILD)

qemu: userspace
	@$(ENV) tools/setup/build-qemu

unit:
	@$(ENV) tools/setup/build-userspace sanitize $(T:%=tools/testing/unit/%_test)
	@$(ENV) meson test -C build/sanitize --no-rebuild --print-errorlogs $(T)

format:
	@$(ENV) tools/lint format $(FILES)

clean:
	rm -rf build
