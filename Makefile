# SPDX-License-Identifier: MIT
# Everything runs in the Debian root, which tools/vtile-env makes on first use.

ENV := tools/vtile-env
unexport MAKEFLAGS MAKELEVEL
.NOTPARALLEL:
.PHONY: all run test test-full unit bench study userspace module qemu lint format docs clean distclean help

all: qemu module ## build QEMU with the device, the driver and userspace

run: all ## boot a VM, load the driver and render build/frame.png
	@echo 'vtile: booting the VM' >&2
	@VTILE_NO_BUILD=1 tools/vtile-vm --timeout 300 -- vtile render --msaa 4 -o build/frame.png

test: all ## run the tests
	@tools/testing/run quick

test-full: all ## run the tests and the long suites
	@tools/testing/run full

unit: ## run the unit tests, or those in T="NAME..."
	@$(ENV) tools/setup/build-userspace sanitize build.ninja
	@$(ENV) meson test -C build/sanitize --print-errorlogs $(T)

bench: all ## time vtile beside llvmpipe; BENCH=--help shows the options
	@VTILE_NO_BUILD=1 $(ENV) tools/testing/bench/bench.py $(BENCH)

study: userspace ## measure each mechanism, and rewrite Documentation/results/
	@$(ENV) tools/study/study.py $(STUDY)

userspace: ## build the GPU library and userspace, or the ninja targets in TARGETS
	@$(ENV) tools/setup/build-userspace release $(TARGETS)

module: ## build the driver, passing KBUILD to the kernel's make
	@$(ENV) tools/setup/build-module $(KBUILD)

qemu: userspace ## build QEMU with the device
	@$(ENV) tools/setup/build-qemu

lint: ## run the formatters' checks and the linters, on everything or on FILES
	@$(ENV) tools/lint $(FILES)

format: ## format everything, or FILES
	@$(ENV) tools/lint --format $(FILES)

docs: ## build the manual in build/docs
	@$(ENV) sphinx-build --quiet --fail-on-warning --fresh-env Documentation build/docs

clean: ## remove this checkout's build
	rm -rf build

distclean: clean ## also remove the root and QEMU, which all checkouts share
	@bash -c '. tools/setup/common.sh && remove_cache'

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 12
