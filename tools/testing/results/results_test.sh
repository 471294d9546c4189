#!/bin/bash
# SPDX-License-Identifier: MIT
# The findings of Documentation/results.rst must hold, on one quick model.

. "$(dirname "$0")/../tap.sh"
. "$(dirname "$0")/../reference/common.sh"

spider=/usr/share/assimp/models/OBJ/spider.obj

# measure EXPRESSION SETTINGS PARAMETERS ARGUMENT...: evaluate it on the frame's counters.
measure() {
	run render host "${@:2}"
	expect_equal 0 "$status"
	jq ".frame_counters | $1" result.json
}

# holds EXPRESSION
holds() {
	(($1)) || fail "line ${BASH_LINENO[0]}: false: $1"
}

# check_sizing ARGUMENT...
check_sizing() {
	local side cycles=() best choice
	for side in 16 64 96 128 512; do
		cycles+=("$(measure .cycles '' "fixed_width=$side" "$@")")
	done
	best=$(printf '%s\n' "${cycles[@]}" | sort -n | sed -n 1p)
	choice=$(measure .cycles '' '' "$@")
	holds "100 * ${cycles[0]} > 120 * $best"
	holds "100 * ${cycles[-1]} > 120 * $best"
	holds "100 * $choice <= 105 * $best"
}

test_the_choice_is_near_the_bottom_of_a_curve_that_rises_at_both_ends() {
	check_sizing "$spider" --pixel-bytes 20
}

test_the_same_holds_with_msaa() {
	check_sizing "$spider" --msaa 4
}

test_the_allocator_switches_both_ways_and_beats_spatial_mode() {
	local adaptive spatial
	adaptive=$(measure .cycles '' '' "$spider")
	jq -e '.frame_counters | .switches_to_balance > 0 and .switches_to_spatial > 0' result.json
	spatial=$(measure .cycles allocator=spatial '' "$spider")
	holds "$adaptive < $spatial"
}

test_coordinates_miss_less_than_addresses() {
	local address xor
	address=$(measure .texel_misses texel-index=address '' "$spider" --layout linear)
	xor=$(measure .texel_misses '' '' "$spider" --layout linear)
	holds "$xor < $address"
}

# A request reads 64 bytes, and so does a miss.
test_texel_caches_flatten_by_16_kib_and_save_3_to_15_times() {
	local small large misses requests
	small=$(measure .texel_misses texel-size=1K '' "$spider")
	large=$(measure .texel_misses texel-size=128K '' "$spider")
	misses=$(measure .texel_misses texel-size=16K '' "$spider")
	requests=$(jq .frame_counters.texel_requests result.json)
	holds "5 * ($misses - $large) < $small - $large"
	holds "3 * $misses <= $requests && $requests <= 15 * $misses"
}

run_tests "$@"
