#!/bin/bash
# SPDX-License-Identifier: MIT
# The guest's root needs shared RAM, so the mapping budget is what makes the device shadow here.

here=$(dirname "$(realpath "$0")")
. "$here/../tap.sh"

test_shadowing_changes_no_pixel_or_counter() {
	local mappings

	for mappings in 32768 16 0; do
		mkdir "$mappings"
		(
			cd "$mappings" || exit
			"$here/../../vtile-vm" --timeout 280 -d "mappings=$mappings" -- \
				vtile render --size 640x360 --json -o frame.png |
				jq --exit-status .counters >counters
		)
		diff -r 32768 "$mappings"
	done
}

run_tests "$@"
