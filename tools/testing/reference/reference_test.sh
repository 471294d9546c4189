#!/bin/bash
# SPDX-License-Identifier: MIT
# The reference simulator must agree with every line of the device's traces.

. "$(dirname "$0")/../tap.sh"
. "$(dirname "$0")/common.sh"

models=/usr/share/assimp/models

# check SETTINGS PARAMETERS ARGUMENT...: also check that the trace has the user's counters, and
# that the short cuts which the model takes without a trace change none.
check() {
	echo "$*"
	render host "$@"
	jq .counters result.json >untraced.json
	render host "$1${1:+,}trace=trace" "${@:2}"
	"$REFERENCE" <trace >>exercised
	jq .counters result.json | diff untraced.json -
	expect_equal "$(jq .counters.cycles result.json)" \
		"$(awk '$1 == "counter" && $2 == "cycles" { sum += $3 } END { print sum }' trace)"
}

test_real_scenes() {
	check '' '' --size 320x180
	check '' '' --size 640x360 "$models/OBJ/spider.obj"
	check '' '' --size 400x300 --msaa 4 "$models/glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb"
}

test_scenes_with_random_settings() {
	local scene
	for _ in 1 2 3 4 5 6; do
		pick_settings
		pick blending discard targets draws
		scene=$picked
		pick 1 4
		check "$settings" '' --size 101x77 --scene "$scene" --msaa "$picked"
	done
}

test_random_jobs_exercise_every_counter() {
	local job
	for job in $(seq "${SEEDS:-24}"); do
		pick_settings
		echo "$job $settings"
		"$RANDOM_JOBS" "$job" "$settings,trace=trace" >traced
		"$RANDOM_JOBS" "$job" "$settings" | cmp traced -
		"$REFERENCE" <trace >>exercised
	done
	awk '$1 == "counter" && $2 !~ /\./ { print $2 }' trace | sort -u >kept
	expect_equal '' "$(sort -u exercised | comm -13 - kept)"
}

test_a_wrong_trace_is_caught() {
	local edit
	"$RANDOM_JOBS" 1 trace=trace >traced
	"$REFERENCE" <trace >exercised
	for edit in '0,/^block.*hit$/s/hit$/miss/' '0,/^target/{/^target/d}' '0,/^assign/s/^assign 0/assign 1/' \
		's/^set dram-latency .*/set dram-latency 121/' 's/^set texel-ways .*/set texel-ways 1/' \
		's/^counter l2_tile_hits .*/&1/' '0,/^finish/{/^finish/d}' "\$d"; do
		sed "$edit" trace >edited
		run "$REFERENCE" <edited
		expect_equal "1 $edit" "$status $edit"
	done
}

run_tests "$@"
