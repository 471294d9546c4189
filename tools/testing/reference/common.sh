# SPDX-License-Identifier: MIT
# shellcheck shell=bash

export VTILE_NO_BUILD=1

# render LAUNCHER SETTINGS PARAMETERS ARGUMENT...: write frame.png and result.json.
render() {
	"$VTILE_SOURCE/tools/vtile-$1" ${2:+-d "$2"} ${3:+-m "$3"} -- \
		vtile render --json -o frame.png "${@:4}" >result.json
}

# Bash's own generator differs between versions.
seed=1
# pick VALUE...: set $picked to one of them.
pick() {
	seed=$(((seed * 1103515245 + 12345) % 2 ** 31))
	picked=${*:(seed >> 16) % $# + 1:1}
}

# Set $settings to a valid choice of every setting of the model.
pick_settings() {
	local choice
	settings=threads=2
	while read -ra choice; do
		pick "${choice[@]:1}"
		settings+=,${choice[0]}=$picked
	done <<-EOF
		compression on on off
		merge-writes on off
		merge-reads on off
		merge-adjacent on off
		texel-index xor add concat address
		allocator adaptive adaptive spatial balance round-robin
		gpcs 1 2 3 4
		sms-per-gpc 2 4 6
		sm-quads 1 4 7
		step-size 5 16 64
		tile-cycles 0 64 500
		gpc-cycles 0 256 3000
		l2-size 16K 40K 128K 1M
		l2-tile-percent 5 33 50 85
		l2-ways 1 3 8 16 32
		l2-latency 0 24
		dram-bandwidth 3 16 500
		dram-latency 0 120
		dram-burst 64 256 4096
		dram-overhead 0 16 50
		texel-size 2K 4K 16K 128K
		texel-ways 1 2 4 8
		texel-banks 1 2 4 8 16
		queue-length 8 11
		allocation-threshold 4 6
		loading-threshold 1 2 3
	EOF
}
