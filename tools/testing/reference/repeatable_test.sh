#!/bin/bash
# SPDX-License-Identifier: MIT
# Counters depend only on the jobs and the settings, and pixels only on the jobs.

. "$(dirname "$0")/../tap.sh"
. "$(dirname "$0")/common.sh"

scene=(--size 480x270 --msaa 4 --frames 2)

keep_first() {
	render host '' '' "${scene[@]}"
	jq '{tiling, counters}' result.json >first.json
	mv frame.png first.png
	jq -e '.counters | .texel_misses > 0 and .l2_tile_hits > 0' first.json
}

# expect_same LAUNCHER SETTINGS
expect_same() {
	render "$1" "$2" '' "${scene[@]}"
	jq '{tiling, counters}' result.json | diff first.json -
	cmp first.png frame.png
}

test_ten_runs() {
	keep_first
	for _ in {2..10}; do
		expect_same host ''
	done
}

test_threads_and_vector_units() {
	keep_first
	expect_same host threads=1
	expect_same host threads=2
	expect_same host threads=7
	expect_same host simd=baseline
}

test_vm_and_host() {
	keep_first
	expect_same vm ''
}

test_no_setting_changes_a_pixel() {
	keep_first
	render host model=off '' "${scene[@]}"
	cmp first.png frame.png
	for _ in {1..8}; do
		pick_settings
		pick surface_factor=10 aa_factor=100 surface_factor=100
		echo "$settings $picked"
		render host "$settings" "$picked" "${scene[@]}"
		cmp first.png frame.png
		jq -e --slurpfile first first.json '.counters.cycles != $first[0].counters.cycles' result.json
	done
}

run_tests "$@"
