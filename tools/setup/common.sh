# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Paths and helpers for the launchers and the set-up scripts.

VTILE_SOURCE=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
VTILE_CACHE=$(realpath -m "${VTILE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vtile}")
export VTILE_SOURCE VTILE_CACHE

suite=trixie
root=$VTILE_CACHE/root-$suite

# Launchers return their command's status, so their own failures use the one that env(1) does.
die() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 125
}

# digest: a short hash of standard input, to key cached results by their inputs.
digest() {
	local sum
	sum=$(sha256sum)
	echo "${sum:0:16}"
}

# locked FILE CMD...: run CMD while no other process runs one under the same FILE.
locked() {
	local lock
	mkdir -p "${1%/*}"
	exec {lock}>"$1"
	if ! flock --wait 10 "$lock"; then
		echo "vtile: waiting for another process that holds $1" >&2
		flock "$lock"
	fi
	"${@:2}"
	exec {lock}>&-
}

# Keeps the newest line of standard input on the terminal's last row.
show_progress() {
	local line
	if [[ ! -t 2 ]]; then
		cat >/dev/null
		return
	fi
	while IFS= read -r line; do
		printf '\r\033[K  %.76s' "${line//[^[:print:]]/}" >&2
	done
	printf '\r\033[K' >&2
}

# step LOG TITLE CMD...: announce a long step and keep its output in build/logs/LOG.log.
step() {
	local log=$VTILE_SOURCE/build/logs/$1.log title=$2 status
	mkdir -p "${log%/*}"
	echo "vtile: $title (log: $log)" >&2
	# A tested command ignores errexit, so the status is collected with errexit off outside.
	set +e
	(
		set -e
		"${@:3}"
	) </dev/null 2>&1 | tee "$log" | show_progress
	status=${PIPESTATUS[0]}
	set -e
	if ((status)); then
		tail -n 20 "$log" >&2
		die "$title failed; run the command again to resume"
	fi
}

# The release of the newest kernel in the root.
kernel_release() {
	local images
	images=$(printf '%s\n' "$root"/boot/vmlinuz-* | sort --version-sort)
	echo "${images##*/vmlinuz-}"
}

# The user may have pointed VTILE_CACHE at a folder that holds other things too.
remove_cache() {
	rm -rf "$root"{,.new,.lock} "$VTILE_CACHE"/qemu-????????????????{,.new,.lock}
	rmdir --ignore-fail-on-non-empty "$VTILE_CACHE" 2>/dev/null || true
}
