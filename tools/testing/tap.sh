# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# TAP for tests of commands. A test file sources this, defines test_* functions, calls run_tests.

# run CMD...: keep CMD's exit status in $status and its output in the files stdout and stderr.
# shellcheck disable=SC2034
run() {
	status=0
	"$@" >stdout 2>stderr || status=$?
}

fail() {
	echo "$*"
	[[ ! -s stderr ]] || tail -n 30 stderr
	exit 1
}

# expect_equal WANTED ACTUAL
expect_equal() {
	[[ $1 == "$2" ]] || fail "line ${BASH_LINENO[0]}: expected '$1', got '$2'"
}

# expect_match REGEX FILE
expect_match() {
	grep -Eq -- "$1" "$2" || fail "line ${BASH_LINENO[0]}: no '$1' in $2"
}

# run_tests [NAME...]: run the named tests, or all, each in an empty folder and under errexit.
run_tests() {
	local names=("$@") number=0 failed=0 name scratch result

	((${#names[@]})) || mapfile -t names < <(compgen -A function test_ | cut -c 6-)
	scratch=$(mktemp -d)
	printf 'TAP version 13\n1..%d\n' "${#names[@]}"
	set +e
	for name in "${names[@]}"; do
		mkdir "$scratch/$name"
		(
			set -eEuo pipefail
			trap 'fail "line $LINENO: $BASH_COMMAND"' ERR
			cd "$scratch/$name"
			"test_$name"
		) </dev/null &>"$scratch/$name.log"
		result=$?
		if ((result)); then
			sed 's/^/# /' "$scratch/$name.log"
			printf 'not '
			failed=1
		fi
		echo "ok $((++number)) $name"
	done
	rm -rf "$scratch"
	return "$failed"
}
