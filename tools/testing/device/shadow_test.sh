#!/bin/bash
# SPDX-License-Identifier: MIT
# A guest whose pages the device cannot map must get the same picture and counters.

here=$(dirname "$(realpath "$0")")
. "$here/../tap.sh"

build=$(realpath "$here/../../../build")
vtile=$(realpath "$build/bin/vtile")
render="$vtile render --size 640x360 --json -o frame.png && sha256sum frame.png"

# render_in_vm PROPERTIES
render_in_vm() {
	run "$here/../../vtile-vm" --timeout 280 -d "$1" -- sh -c "$render"
	expect_equal 0 "$status"
}

# The root of vtile-vm needs shared RAM, so this guest brings its programs in an initramfs.
render_in_plain_ram() {
	local modules programs=(/bin/{sh,mount,sha256sum} /sbin/insmod "$vtile")
	local kernel release

	kernel=$(printf '%s\n' /boot/vmlinuz-* | sort --version-sort | tail -n 1)
	release=${kernel#/boot/vmlinuz-}
	mkdir lib && ln -s "$build/modules" lib/
	modules=$(modprobe --dirname "$PWD" --set-version "$release" --show-depends vtile |
		awk '$1 == "insmod" { print $2 }')
	mkdir -p root/{dev,proc,sys}
	{
		printf '%s\n' "${programs[@]}" "$modules"
		ldd "${programs[@]}" | grep -oP '/\S+(?= \(0x)'
	} | sort -u | xargs -d '\n' cp --parents --dereference --target-directory root
	cat >root/init <<-EOF
		#!/bin/sh
		mount -t devtmpfs none /dev && mount -t proc none /proc && mount -t sysfs none /sys
		for module in ${modules//$'\n'/ }; do insmod "\$module"; done
		{ $render; } >/dev/ttyS1
	EOF
	chmod +x root/init
	(cd root && find . | cpio --quiet --create --format newc) >initramfs

	timeout 280 "$build/bin/qemu-system-x86_64" -nodefaults -display none -no-reboot \
		-machine q35 -cpu Nehalem -m 2G -device vtile -kernel "$kernel" -initrd initramfs \
		-append 'console=ttyS0 quiet panic=-1 no_timer_check' \
		-serial file:stderr -serial file:output
	tr -d '\r' <output >stdout
}

# Reads the JSON report, and a last line with the picture's hash.
summarize() {
	head -n -1 stdout | jq --exit-status .counters
	tail -n 1 stdout | grep frame.png
}

test_shadowing_changes_no_pixel_or_counter() {
	render_in_vm mappings=32768
	summarize >mapped
	render_in_plain_ram
	summarize >plain
	diff mapped plain
	render_in_vm mappings=16
	summarize >mixed
	diff mapped mixed
}

run_tests "$@"
