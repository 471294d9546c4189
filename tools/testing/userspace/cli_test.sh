#!/bin/bash
# SPDX-License-Identifier: MIT
# The vtile command's options, reports and errors. Runs with a device.

. "$(dirname "$0")/common.sh"

small=(--scene overdraw --size 64x48)

test_help_and_version() {
	for command in '' info render stat asm disasm; do
		vtile $command --help >help
		expect_match "^Usage: vtile $command" help
		vtile $command --version >version
		expect_match '^vtile [0-9]+\.[0-9]+\.[0-9]+$' version
	done
}

test_usage_errors() {
	refuses 2 'name a command' vtile
	refuses 2 "unknown command 'draw'" vtile draw
	refuses 2 "unknown option '--jsno'" vtile info --jsno
	refuses 2 "unknown option '-x'" vtile stat -x
	refuses 2 "unexpected argument 'more'" vtile info more
	refuses 2 'name a file' vtile asm
	refuses 2 '--size needs a value' vtile render --size
	for size in 0x1 16385x1 640 640x480x2 -1x5 1.5x2 4294967297x1; do
		refuses 2 'from 1 to 16384' vtile render --size "$size"
	done
	refuses 2 '1 or 4' vtile render --msaa 2
	refuses 2 'from 1 to' vtile render --frames 0
	refuses 2 '8, 20 or 40' vtile render --pixel-bytes 16
	refuses 2 'linear or tiled' vtile render --layout or
	refuses 2 'nearest, bilinear or trilinear' vtile render --filter ''
	refuses 2 'choose from pavilion, ' vtile render --scene teapot
	refuses 2 'not both' vtile render model.obj --scene draws
	refuses 2 'needs a file' vtile render -o -
	for name in a.jpg model.OBJ a.png.3ds; do
		refuses 2 'is a PNG' vtile render -o $name
	done
	refuses 2 'needs a model' vtile render --up z
	expect_equal 'stderr stdout' "$(echo *)"
}

test_asm_round_trip() {
	printf '.fragment\nfmul.sat out0.xy, in1.yx, 0.1\n' >a.vts
	vtile asm a.vts -o a.bin
	expect_equal 60 "$(stat -c %s a.bin)"
	vtile disasm a.bin >b.vts
	expect_match '^fmul.sat out0.y, in1.x, 0.1$' b.vts
	vtile asm - <b.vts | cmp - a.bin
}

test_asm_errors_keep_the_output() {
	echo precious >out
	printf '.vertex\n\nfrob r0\n' >bad.vts
	refuses 1 "bad.vts:3: unknown instruction 'frob'" vtile asm bad.vts -o out
	refuses 1 'none.vts: No such file' vtile asm none.vts -o out
	refuses 1 'Is a directory' vtile asm . -o out
	refuses 1 'larger than the limit' vtile asm /dev/zero -o out
	refuses 1 'not a valid shader' vtile disasm bad.vts -o out
	refuses 1 'it is the input' vtile asm out -o ./out
	expect_equal precious "$(<out)"
}

test_output_keeps_links_modes_and_pipes() {
	echo .vertex >a.vts
	install -m 600 /dev/null target
	ln -s target link
	vtile asm a.vts -o link
	expect_equal 'symbolic link 28 600' "$(stat -c %F link) $(stat -c '%s %a' target)"
	mkfifo pipe
	vtile asm a.vts -o pipe &
	timeout 60 cmp pipe target
	wait $!
	[[ -p pipe ]]
}

test_output_through_a_link_to_nothing() {
	echo .vertex >a.vts
	ln -s new link
	vtile asm a.vts -o link
	expect_equal 'symbolic link 28' "$(stat -c %F link) $(stat -c %s new)"
	ln -s loop loop
	refuses 1 'Too many levels' vtile asm a.vts -o loop
}

test_output_to_a_redirected_stream_keeps_the_rest() {
	echo .vertex | vtile asm - -o a.bin
	{ echo first && vtile disasm a.bin -o /dev/stdout && echo last; } >log
	expect_equal 'first .vertex .registers 0 last' "$(xargs <log)"
	{ echo first && vtile disasm a.bin -o /dev/stderr >/dev/null && echo last; } >log 2>&1
	expect_equal 'first .vertex .registers 0 last' "$(xargs <log)"
	refuses 2 'needs a file' vtile render -o /dev/stdout
	vtile render "${small[@]}" -o /dev/null >/dev/null
}

test_unwritable_outputs() {
	touch plain
	refuses 1 'plain/a.png: Not a directory' vtile render -o plain/a.png
	refuses 1 'cannot write none/a.png: No such file' vtile render -o none/a.png
	refuses 1 'Is a directory' vtile render -o .
	refuses 1 'No space left' sh -c 'vtile --help >/dev/full'
}

test_targets_too_large_for_the_gpu() {
	refuses 1 '16384x16384 image of 16 bytes a pixel does not fit' \
		vtile render --scene overdraw --size 16384x16384 --msaa 4
}

test_info() {
	vtile info --json | jq -e '.driver.name == "vtile" and .device.gpcs == 2'
	vtile info >text
	expect_match '^ +l2_size +1048576$' text
}

test_render_reports() {
	vtile render "${small[@]}" >text
	expect_match '^ +cache_tile_width +[0-9]+ pixels$' text
	expect_match '^ +dram_write_bytes +[1-9][0-9]* bytes$' text
	pngtopam frame.png >frame.ppm
	expect_equal '64 48' "$(pamfile -size frame.ppm)"
	vtile render "${small[@]}" --frames 3 -o third.png --json >json
	jq -e '.frame_counters | .frames == 3 and .jobs == 3 and .primitives == 3 * 16 * 32' json
	jq -e '.counters.jobs > 3 and .timing.ms_per_frame > 0' json
	run cmp frame.png third.png
	expect_equal 1 "$status"
}

test_targets_change_the_tiling_and_not_the_picture() {
	for bytes in 8 20 40; do
		vtile render "${small[@]}" --pixel-bytes $bytes -o $bytes.png --json >json
		expect_equal $bytes "$(jq .tiling.bytes_per_pixel json)"
		cmp 8.png $bytes.png
	done
	vtile render "${small[@]}" --msaa 4 --json | jq -e '.tiling.samples == 4'
}

test_layout_changes_no_pixel_and_filters_do() {
	vtile render "${small[@]}" --layout linear -o linear.png
	for filter in nearest bilinear trilinear; do
		vtile render "${small[@]}" --filter $filter -o $filter.png
	done
	cmp linear.png trilinear.png
	expect_equal 3 "$(md5sum ./*.png | cut -c -32 | sort -u | wc -l)"
}

test_backdrop_is_loaded_and_shows_around_the_model() {
	for samples in 1 4; do
		vtile render /usr/share/assimp/models/OBJ/box.obj --size 64x64 --msaa $samples \
			--backdrop --json >json
		pixels frame.png | tr '\t' ' ' >colors
		expect_equal '128 192 255, 254 255 255' "$(head -n 1 colors), $(tail -n 1 colors)"
		jq -e '.frame_counters | .l2_tile_forwards > 0 and .samples_passed > 0' json
	done
}

test_every_scene_has_content() {
	for scene in $(vtile render --help | sed '1,/^Scenes/d' | awk '{ print $1 }'); do
		vtile render --scene "$scene" --size 160x90 -o "$scene.png" --json >"$scene.json"
		pixels "$scene.png" | sort | uniq -c | sort -rn >histogram
		awk 'NR == 1 { commonest = $1 } END { exit NR < 500 || commonest > 160 * 90 * 0.75 }' \
			histogram || fail "$scene is nearly blank"
	done
	expect_equal 8 "$(md5sum ./*.png | cut -c -32 | sort -u | wc -l)"
	jq -e '.frame_counters.primitives == 1000000' triangles.json
	jq -e '.frame_counters.draws == 5000' draws.json
	jq -e '.tiling.targets == 5' targets.json
	jq -e '.frame_counters.samples_passed > 1.5 * 160 * 90' pavilion.json
}

test_stat_gives_what_a_command_added() {
	vtile render "${small[@]}"
	vtile stat --json -o stat.json -- vtile render "${small[@]}" --json >render.json
	diff <(jq '.tiling, .counters' render.json) <(jq '.tiling, .counters' stat.json)
	vtile stat --json | jq -e '.counters.frames >= 2'
	vtile stat -- true >text
	expect_match '^ +sm0.tiles +0 tiles$' text
}

test_stat_returns_the_status() {
	run vtile stat -- sh -c 'exit 42'
	expect_equal 42 "$status"
	run vtile stat -- sh -c 'kill $$'
	expect_equal 143 "$status"
	refuses 127 'cannot run ./none' vtile stat -- ./none
	touch plain
	refuses 126 'Permission denied' vtile stat -- ./plain
}

test_stat_notices_a_clear() {
	vtile render "${small[@]}"
	run vtile stat --json -- sh -c 'echo >/sys/kernel/debug/dri/0/counters'
	expect_match 'were cleared' stderr
	jq -e '.counters.jobs == 0' stdout
}

test_triangle_example() {
	"$TRIANGLE" >triangle.pam
	pamcut 128 128 1 1 triangle.pam | pamtable -tuple >middle
	expect_match '^\(12[67],6[34],6[45],255\)$' middle
	(($(wc -l <"$VTILE_SOURCE/userspace/libvtile/examples/triangle.c") < 100))
}

test_example_builds_with_pkg_config() {
	pkg-config --cflags --libs vtile |
		xargs cc -o triangle "$VTILE_SOURCE/userspace/libvtile/examples/triangle.c"
	./triangle >triangle.pam
	"$TRIANGLE" | cmp - triangle.pam
}

run_tests "$@"
