#!/bin/bash
# SPDX-License-Identifier: MIT

here=$(dirname "$(realpath "$0")")
launch=("$here/../../vtile-env")
. "$here/common.sh"

test_system_is_debian_13_and_read_only() {
	run "${launch[@]}" sh -c 'cat /etc/debian_version; touch /usr/file'
	expect_match '^13\.' stdout
	expect_match 'Read-only file system' stderr
}

test_works_through_a_link_and_below_a_system_folder() {
	local folder
	folder=$(mktemp -d -p /var/tmp)

	ln -s "${launch[0]}" link
	env -C "$folder" "$PWD/link" touch made
	rm "$folder/made"
	rmdir "$folder"
}

test_unknown_option_is_refused() {
	run "${launch[@]}" --frobnicate
	expect_equal 125 "$status"
	expect_match "unknown option '--frobnicate'" stderr
}

run_tests "$@"
