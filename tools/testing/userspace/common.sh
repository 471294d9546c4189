# SPDX-License-Identifier: MIT
# shellcheck shell=bash

. "$(dirname "${BASH_SOURCE[0]}")/../tap.sh"

# refuses STATUS REGEX CMD...: CMD fails with that status and one line that matches.
refuses() {
	run "${@:3}"
	expect_equal "$1: ${*:3}" "$status: ${*:3}"
	expect_equal 1 "$(wc -l <stderr)"
	expect_match "^vtile: .*$2" stderr
	expect_equal '' "$(<stdout)"
}

# pixels PNG: print the red, green and blue of each pixel on a line.
pixels() {
	pngtopam "$1" | pamtable -tuple | tr -s '(), \n' '\n' | grep . | paste - - -
}
