# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Checks that hold for every launcher. A test file sets the array "launch" and sources this.

. "$(dirname "${BASH_SOURCE[0]}")/../tap.sh"

# wait_for CMD...: until CMD succeeds.
wait_for() {
	local deadline=$((SECONDS + 200))

	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*"
		sleep 0.1
	done
}

# Every process that a test starts has the test's folder in its environment.
no_process_is_marked() {
	! grep -qsazxF "MARK=$PWD" /proc/[0-9]*/environ
}

test_keeps_arguments_environment_folder_and_status() {
	local arguments=('' 'two words' $'new\nline' '*' "\$HOME" '"'\' -d -- $'\xff') outside=$PWD

	echo above >above
	mkdir 'a folder, spaced'
	cd 'a folder, spaced'
	umask 027
	# shellcheck disable=SC2016
	GREETING='a b' run "${launch[@]}" sh -c '
		printf "%s\0" "$@" >arguments
		echo "$GREETING"; cat ../above "$0/above"; pwd
		echo complaint >&2
		exit 42' "$outside" "${arguments[@]}"
	expect_equal 42 "$status"
	expect_equal $'a b\nabove\nabove\n'"$(pwd -P)" "$(<stdout)"
	expect_equal complaint "$(<stderr)"
	printf '%s\0' "${arguments[@]}" | cmp - arguments
	expect_equal "640 $EUID" "$(stat -c '%a %u' arguments)"
}

test_streams_are_binary_safe_and_survive_a_slow_reader() {
	head -c 8M /dev/urandom >input
	"${launch[@]}" tee /dev/stderr <input 2>copy | { head -c 1 && sleep 2 && cat; } >output
	cmp input output
	cmp input copy
}

test_missing_command_is_127() {
	run "${launch[@]}" no-such-command
	expect_equal 127 "$status"
	expect_match 'no-such-command.*No such file' stderr
}

test_merged_streams_keep_order_and_a_signal_is_reported() {
	status=0
	# shellcheck disable=SC2016
	yes | "${launch[@]}" bash -c 'for i in {1..200}; do echo $i >&$((i % 2 + 1)); done
		kill -TERM $$' >output 2>&1 || status=${PIPESTATUS[1]}
	expect_equal 143 "$status"
	seq 200 | cmp - output
}

test_closed_output_ends_the_command() {
	MARK=$PWD "${launch[@]}" yes | head -n 1 >output || status=${PIPESTATUS[0]}
	expect_equal '141 y' "$status $(<output)"
	wait_for no_process_is_marked
}

test_signals_leave_no_process() {
	local signal pid

	for signal in INT KILL; do
		MARK=$PWD env --default-signal=INT "${launch[@]}" \
			sh -c "setsid sleep 900 & touch $signal; wait" &
		pid=$!
		wait_for test -e "$signal"
		! no_process_is_marked || fail 'the processes cannot be seen'
		kill "-$signal" "$pid"
		run wait "$pid"
		expect_equal $((128 + $(kill -l "$signal"))) "$status"
		wait_for no_process_is_marked
	done
}

test_shell_has_a_working_terminal() {
	{
		echo 'stty size >size; sh -c "touch sleeping; exec sleep 900"'
		wait_for test -e sleeping
		printf '\003'
		sleep 1
		echo 'echo $? >interrupted; exit 7'
		wait_for test -e interrupted
	} | SHELL=/bin/bash HISTFILE='' script -qec "stty rows 33 cols 111; stty -g >before
		${launch[*]@Q}; echo \$? >status; stty -g >after" /dev/null
	expect_equal '33 111' "$(<size)"
	expect_equal '130 7' "$(<interrupted) $(<status)"
	cmp before after
}
