#!/bin/bash
# SPDX-License-Identifier: MIT
# The PCI device in QEMU with no guest: the test plays the driver over QEMU's qtest protocol.
# Its numbers come from the manual, so that it also notices a change to the interface.

here=$(dirname "$(realpath "$0")")
. "$here/../tap.sh"

qemu=("$here/../../../build/bin/qemu-system-x86_64" -nodefaults -display none -machine pc
	-accel qtest -m 2G -name debug-threads=on)

readonly slot=4 regs=0xe0000000 msix=0xe0010000 bios=0xffff0000
readonly status_reg=$((regs + 0x100)) halt_cause=$((regs + 0x108)) progress=$((regs + 0x10c))
readonly ring=0x100000 record=0x101000 signals=0x102000 directory=0x104000 table=0x108000
# GPU page 0 leads to the commands, and page 1 to the target.
readonly commands=0x109000 target=0x10a000

# ask COMMAND...: leaves the value, if there is one, in $reply.
ask() {
	local verdict

	echo "$*" >&"${machine[1]}"
	read -rt 60 verdict reply <&"${machine[0]}"
	expect_equal OK "$verdict"
}

# expect_word WANTED ADDRESS
expect_word() {
	ask readl "$2"
	(($1 == reply)) || fail "line ${BASH_LINENO[0]}: expected $1 at $2, got $reply"
}

# await_word WANTED ADDRESS
await_word() {
	local deadline=$((SECONDS + 60))

	until ask readl "$2" && (($1 == reply)); do
		((SECONDS < deadline)) || fail "line ${BASH_LINENO[0]}: no $1 at $2, but $reply"
		sleep 0.01
	done
}

# monitor COMMAND [JSON-ARGUMENTS]: leaves the answer in the file "answer".
monitor() {
	local line=

	echo "{\"execute\": \"$1\", \"arguments\": {${2-}}}" >&"$qmp_in"
	until [[ $line == '{"return"'* || $line == '{"error"'* ]]; do
		read -rt 60 line <&"$qmp_out"
	done
	echo "$line" >answer
}

# configure SLOT OFFSET b|w|l VALUE
configure() {
	ask outl 0xcf8 $((0x80000000 | $1 << 11 | $2 & ~3))
	ask "out$3" $((0xcfc + ($2 & 3))) "$4"
}

# put ADDRESS WORD...
put() {
	local address=$1 word

	for word in "${@:2}"; do
		ask writel "$address" "$word"
		address=$((address + 4))
	done
}

# Each interrupt stores 1 in its word of $signals.
probe() {
	configure $slot 0x10 l $regs
	configure $slot 0x18 l $msix
	configure $slot 0x04 w 0x6
	configure $slot 0x42 w 0x8000
	put $msix $signals 0 1 0 $((signals + 4)) 0 1 0
	put $((regs + 0x200)) $ring 0 1
	put $directory $((table | 1))
	put $table $((commands | 1)) 0 $((target | 3))
	jobs=0
}

start() {
	mkfifo qmp.in qmp.out
	exec {qmp_in}<>qmp.in {qmp_out}<>qmp.out
	coproc machine {
		exec "${qemu[@]}" -qtest stdio -qtest-log none -qmp pipe:qmp -d guest_errors \
			-device vtile,id=gpu,addr=$slot,threads=2 "$@" 2>stderr
	}
	pid=$!
	trap 'kill -KILL "$pid"' EXIT
	monitor qmp_capabilities
	probe
}

finish() {
	monitor quit
	wait "$pid"
	trap - EXIT
}

# submit ADDRESS SIZE [RESULT]: of the commands
submit() {
	put $signals 0 0
	put $ring 0 0 0 "$1" "$2" 0 0 0 $directory 0 "${3-$record}" 0 $((++jobs)) 0 0 0
	put $((regs + 0x210)) "$jobs"
}

# put_fill SIZE PATTERN: a packet that fills from GPU page 1.
put_fill() {
	put $commands $((13 | 24 << 16)) 0x1000 "$1" "$2" "$2" "$2" "$2"
}

# fill PATTERN FAULT
fill() {
	put_fill 0x1000 "$1"
	submit 0 28
	await_word 1 $signals
	expect_word "$jobs" $record
	expect_word "$2" $((record + 8))
}

# A page of packets, over and over, each of which fills the same page many times.
start_endless_job() {
	local packets

	printf -v packets '%.0s0d001800000000400000003001010101010101010101010101010101' {1..1024}
	ask write 0x200000 $((1024 * 28)) "0x$packets"
	alias_pages 1 0x110000 $((0x200000 | 1)) 7
	alias_pages 512 0x111000 $((0x400000 | 3)) 512
	submit 0x200000 $((511 * 4096 / 28 * 28))
	await_word 0x01010101 0x400000
}

# put_shader ADDRESS SOURCE: leaves its bytes in $size.
put_shader() {
	echo "$2" >shader.vts
	"$here/../../../build/bin/vtile" asm shader.vts -o shader.bin
	size=$(stat -c %s shader.bin)
	ask write "$1" "$size" "0x$(od -An -v -tx1 shader.bin | tr -d ' \n')"
}

# A pass without targets, whose vertex shader stores 1 to the target page for many minutes.
start_spinning_job() {
	local size vertex_size after_pass=$((commands + 4 + 452))

	put_shader $((commands + 0x800)) '.vertex; loop; load r0, b0, 1; store b0, r0, 1;
		cos r3, r3; cos r3, r3; flt r4, 2.0, r3; if r4; break; endif
		iadd r1, r1, 1; uge r2, r1, 0xfffffff0; if r2; break; endif; endloop'
	vertex_size=$size
	put_shader $((commands + 0xc00)) '.fragment; mov out0, 1.0'
	put $commands $((452 << 16)) 32 32 1
	put $after_pass $((3 | 12 << 16)) 0 0x800 "$vertex_size" $((3 | 12 << 16)) 1 0xc00 "$size" \
		$((4 | 12 << 16)) $((1 << 16)) 0x1000 0x1000 \
		$((2 | 28 << 16)) 0 0 3000 0 1 0 0 $((1 | 4 << 16)) 0
	put $ring 0 0 0 0 $((4 + 452 + 88)) 64 64 0 $directory 0 $record 0 1 0 0 0
	put $((regs + 0x210)) 1
	await_word 1 $target
}

# alias_pages FIRST-TABLE ADDRESS ENTRY PAGES: from that table on, pages repeat with that period.
alias_pages() {
	local entries='' tables='' word i

	for ((i = 0; i < 512; i++)); do
		little_endian $(($3 + i % $4 * 4096))
		entries+=$word
	done
	little_endian $(($2 | 1))
	for ((i = 0; i < 384; i++)); do
		tables+=$word
	done
	ask write "$2" 4096 "0x$entries"
	ask write $((directory + $1 * 8)) $((384 * 8)) "0x$tables"
}

little_endian() {
	printf -v word '%02x%02x%02x%02x00000000' $(($1 & 255)) $(($1 >> 8 & 255)) \
		$(($1 >> 16 & 255)) $(($1 >> 24))
}

readonly shared_ram=(-object 'memory-backend-memfd,id=ram,size=2G' -machine memory-backend=ram)

# refuse PROPERTIES REGEX
refuse() {
	run timeout 60 "${qemu[@]}" -device "vtile,$1"
	expect_equal 1 "$status"
	expect_match "$2" stderr
}

test_bad_property_names_what_is_valid() {
	refuse gpcs=17 'gpcs.* 1 to 16'
	refuse l2-size=lots 'l2-size.* 16K to 64M'
	refuse texel-index=hash 'texel-index.*xor.*add.*concat.*address'
	refuse sms-per-gpc=3 'sms-per-gpc.*even'
	refuse trace=missing/trace 'missing/trace.*No such file'
	run "${qemu[@]}" -device vtile,help
	expect_match 'gpcs=.*GPCs.*1 to 16' stdout
}

test_properties_reach_the_registers_and_are_then_fixed() {
	start -global vtile.gpcs=3 -global vtile.l2-size=2M
	expect_word 3 $regs
	expect_word $((2 << 20)) $((regs + 8))
	monitor qom-set '"path": "gpu", "property": "gpcs", "value": "4"'
	expect_match 'after it was realized' answer
	monitor migrate '"uri": "file:state"'
	expect_match 'non-migratable.*vtile' answer
	finish
}

# expect_fill_works MAPPINGS-OF-RAM QEMU-ARGUMENT...
expect_fill_works() {
	start "${@:2}"
	fill 0x12345678 0
	expect_word 0x12345678 $((target + 4092))
	expect_word 0 $((target + 4096))
	expect_equal "$1" "$(grep -cE "memory-backend-memfd|$PWD/ram" "/proc/$pid/maps" || true)"
	finish
}

test_plain_ram_is_shadowed() {
	expect_fill_works 0
}

test_shared_ram_is_mapped() {
	expect_fill_works 3 "${shared_ram[@]}"
}

test_private_file_is_shadowed() {
	expect_fill_works 1 -machine memory-backend=ram \
		-object memory-backend-file,id=ram,size=2G,mem-path=ram,share=off
}

test_file_offset_is_followed() {
	expect_fill_works 3 -machine memory-backend=ram \
		-object memory-backend-file,id=ram,size=2G,mem-path=ram,share=on,offset=2M
}

test_dma_reaches_only_ram() {
	start "${shared_ram[@]}"
	for page in $regs $msix $bios 0xd0000000; do
		put $((table + 8)) $((page | 3))
		fill 1 2
	done
	expect_match 'DMA address 0xe0000000 is not RAM' stderr

	submit 0 0 $((regs + 0x100))
	await_word 1 $((signals + 4))
	expect_word 4 $halt_cause
	put $((regs + 0x104)) 1
	put $((regs + 0x200)) $regs 0 1
	put $((regs + 0x210)) 1
	await_word 3 $halt_cause
	finish
}

# The host bridge's PAM registers switch the addresses from 0xd0000 between RAM and PCI.
test_memory_map_change_drops_translations() {
	start "${shared_ram[@]}"
	configure 0 0x5c b 0x33
	put $((table + 8)) $((0xd0000 | 3))
	fill 1 0
	configure 0 0x5c b 0
	fill 2 2
	finish
}

test_bus_master_off_stops_a_job() {
	start "${shared_ram[@]}"
	start_endless_job
	configure $slot 0x04 w 0x2
	expect_word 2 $status_reg
	finish
}

test_stop_holds_a_job_and_reset_ends_it() {
	start "${shared_ram[@]}"
	start_endless_job
	monitor stop
	put 0x400000 0
	ask readl $progress
	local before=$reply
	sleep 0.2
	expect_word "$before" $progress
	expect_word 0 0x400000
	monitor cont
	await_word 0x01010101 0x400000

	monitor system_reset
	await_word 0 $status_reg
	probe
	expect_word 0 $status_reg
	fill 1 0
	finish
}

test_quit_does_not_wait_for_a_shader() {
	start "${shared_ram[@]}" -global vtile.model=off -global vtile.loop-limit=4294967295
	start_spinning_job
	kill -TERM "$pid"
	timeout 10 tail --pid="$pid" -f /dev/null || fail 'QEMU is still running'
	trap - EXIT
}

test_unplug_under_a_job_leaves_nothing() {
	start "${shared_ram[@]}"
	start_endless_job
	expect_match vtile-jobs <(cat "/proc/$pid"/task/*/comm)
	# ACPI's eject register.
	ask outl 0xae08 $((1 << slot))
	expect_equal 0 "$(cat "/proc/$pid"/task/*/comm | grep -c vtile || true)"
	expect_equal 1 "$(grep -c memory-backend-memfd "/proc/$pid/maps")"

	monitor device_add "\"driver\": \"vtile\", \"addr\": \"$slot\""
	expect_match return answer
	probe
	fill 1 0
	finish
}

run_tests "$@"
