#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: launcher_test.sh TRIANGLE [TEST...]
# shellcheck disable=SC2016 # the commands are for the shell inside the launcher

tools=$(realpath "$(dirname "$0")/../..")
. "$(dirname "$0")/../tap.sh"

host=$tools/vtile-host
TRIANGLE=$(realpath "$1")
export TRIANGLE DEBUGFS=/sys/kernel/debug/dri/0

test_arguments_streams_and_folder_pass_through() {
	mkdir 'a folder'
	cd 'a folder' || exit
	run "$host" -- sh -c 'cat; printf "[%s]" "$@" >&2; pwd >where; exit 7' - 'a b' '' -d <<<input
	expect_equal 7 "$status"
	expect_equal input "$(<stdout)"
	expect_equal '[a b][][-d]' "$(<stderr)"
	expect_equal "$PWD" "$(<where)"
}

test_signals_and_missing_commands_have_the_usual_status() {
	run "$host" -- sh -c 'kill -TERM $$'
	expect_equal 143 "$status"
	run "$host" -- no-such-command
	expect_equal 127 "$status"
}

# expect_refusal REGEX OPTION...
expect_refusal() {
	run "$host" "${@:2}" -- touch started
	expect_equal 125 "$status"
	expect_match "$1" stderr
	[[ ! -e started ]] || fail 'the command ran'
}

test_bad_settings_are_refused_first() {
	expect_refusal 'gpcs.* 1 to 16' -d model=off,gpcs=17
	expect_refusal 'colour' -d colour=red
	expect_refusal 'surface_factor.* 1 to 400' -m surface_factor=0
	expect_refusal 'missing/trace' -d trace=missing/trace
}

test_settings_reach_the_driver() {
	"$host" -d model=off -m fixed-width=64 -m fixed_height=32 -- \
		sh -c '"$TRIANGLE" >/dev/null && cat $DEBUGFS/tiling $DEBUGFS/counters' >out
	expect_match '^cache_tile_width 64$' out
	expect_match '^cache_tile_height 32$' out
	expect_equal 0 "$(grep -c '^cycles ' out || true)"
}

test_counters_sum_the_tree_and_a_write_clears_them() {
	"$host" -- bash -ec 'cd $DEBUGFS
		"$TRIANGLE" >/dev/null & "$TRIANGLE" >/dev/null; wait
		grep "^jobs " counters
		echo 0 >counters; grep "^jobs " <counters
		"$TRIANGLE" >/dev/null; sed -n "/^jobs /p" counters
		echo 0 | tee counters >/dev/null; cat counters | grep "^jobs "
		test -f counters -a -c /dev/dri/renderD128' >out
	expect_equal 'jobs 2 jobs 0 jobs 1 jobs 0' "$(xargs <out)"
}

test_launchers_are_independent() {
	"$host" -- sh -c '"$TRIANGLE" >/dev/null && "$0" -- cat $DEBUGFS/counters' "$host" >out
	expect_match '^jobs 0$' out
}

test_one_trace_holds_every_process() {
	"$host" -d trace=one -- "$TRIANGLE" >/dev/null
	"$host" -d trace=three -- sh -c 'for i in 1 2 3; do "$TRIANGLE" >/dev/null & done; wait'
	"$host" -d trace=none -- true
	local header one
	header=$(wc -l <none)
	one=$(($(wc -l <one) - header))
	((one > 0)) || fail 'the trace is empty'
	expect_equal $((header + 3 * one)) "$(wc -l <three)"
}

test_a_bystander_pays_nothing() {
	"$host" -- sh -c 'exec ls /proc/self/task /proc/self/fd -1' >inside
	sh -c 'exec ls /proc/self/task /proc/self/fd -1' >outside
	expect_equal "$(wc -l <outside)" "$(wc -l <inside)"
}

test_only_the_c_librarys_symbols_are_exported() {
	symbols() {
		nm --dynamic --defined-only --format=just-symbols --without-symbol-versions "$1" | sort -u
	}
	symbols "$tools/../build/lib/libvtile-host.so" >ours
	expect_match '^ioctl$' ours
	expect_equal '' "$(symbols "$(cc -print-file-name=libc.so.6)" | comm -23 ours -)"
}

test_ctrl_c_is_the_commands_to_handle() {
	echo 'trap "sleep 1; touch handled; exit 7" INT; echo >ready; while :; do sleep 1; done' >job
	mkfifo ready
	{
		timeout 60 cat ready >/dev/null
		printf '\3'
	} | SHELL=/bin/bash timeout 60 script -qec "exec ${host@Q} -- sh job" /dev/null || echo $? >status
	[[ -e handled ]] || fail 'the command was killed'
	expect_equal 7 "$(<status)"
}

test_nothing_outlives_the_command() {
	# cat ends only when every holder of the pipe has.
	"$host" -- sh -c 'sleep 1000 &' | timeout 60 cat
}

run_tests "${@:2}"
