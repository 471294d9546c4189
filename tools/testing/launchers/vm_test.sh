#!/bin/bash
# SPDX-License-Identifier: MIT

here=$(dirname "$(realpath "$0")")
launch=("$here/../../vtile-vm" --timeout 300)
. "$here/common.sh"

# expect_refusal REGEX ARGUMENT...
expect_refusal() {
	run "${launch[@]}" "${@:2}" -- touch ran
	expect_equal 125 "$status"
	expect_match "$1" stderr
	[[ ! -e ran && ! -s stdout ]]
}

test_guest_has_the_driver_and_can_reload_it() {
	run "${launch[@]}" sh -ec '
		test -c /dev/dri/renderD128
		test -e /sys/kernel/debug/dri/0/counters
		modprobe -r vtile
		test ! -e /dev/dri/renderD128
		modprobe vtile
		vtile info'
	expect_equal 0 "$status"
}

test_several_machines_run_at_once() {
	local pid

	# Neither can end until the other has started.
	"${launch[@]}" sh -c 'touch a; until test -e b; do sleep 1; done' &
	pid=$!
	"${launch[@]}" sh -c 'touch b; until test -e a; do sleep 1; done'
	wait "$pid"
}

test_panic_shows_the_console() {
	run "${launch[@]}" sh -c 'echo c >/proc/sysrq-trigger'
	expect_equal 125 "$status"
	expect_match 'Kernel panic - not syncing: sysrq' stderr
}

test_kernel_warning_is_a_failure() {
	# This is the taint that WARN() adds.
	run "${launch[@]}" sh -c 'echo 512 >/proc/sys/kernel/tainted'
	expect_equal 125 "$status"
	expect_match 'kernel warned or panicked' stderr
}

test_time_out_leaves_no_process() {
	MARK=$PWD run "${launch[@]}" --timeout 2 sleep 900
	expect_equal 124 "$status"
	expect_match 'timed out after 2 seconds' stderr
	wait_for no_process_is_marked
}

test_bad_options_are_refused() {
	expect_refusal "unknown option '--frobnicate'" --frobnicate
	expect_refusal "unknown kernel 'other'" --kernel=other
	expect_refusal 'whole seconds' --timeout soon
	expect_refusal 'KEY=VALUE' -d threads
	expect_refusal 'frobnicate' -d frobnicate=1
	expect_refusal 'l2-size' -d l2-size=1
	expect_refusal "unknown driver parameter 'frobnicate'" -m frobnicate=1
	expect_refusal 'surface_factor must be' -m surface_factor=0
}

test_settings_reach_the_device_and_the_driver() {
	run "${launch[@]}" -d gpcs=3,trace=accesses -m aa_factor=61 -m surface_factor=62 \
		cat /sys/module/vtile/parameters/{aa,surface}_factor
	expect_equal $'61\n62' "$(<stdout)"
	test -e accesses
}

test_settings_are_listed() {
	run "${launch[0]}" --list
	expect_match '^  l2-size: ' stdout
	expect_match '^  surface_factor: ' stdout
}

run_tests "$@"
