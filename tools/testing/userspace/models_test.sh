#!/bin/bash
# SPDX-License-Identifier: MIT
# vtile render on models as people save them. Runs with a device.

. "$(dirname "$0")/common.sh"

models=/usr/share/assimp/models

draw() {
	vtile render "$1" --size 100x100 --filter nearest -o "${2-out.png}" "${@:3}" >/dev/null
}

# Prints the strong channels in each quarter of out.png in reading order, or "-" for background.
quarters() {
	pixels out.png | awk '{ x = (NR - 1) % 100; y = int((NR - 1) / 100) }
		(x == 35 || x == 65) && (y == 33 || y == 66) {
			name = ($1 > 100 ? "r" : "") ($2 > 100 ? "g" : "") ($3 > 100 ? "b" : "")
			print name ? name : "-"
		}' | xargs
}

# square TEXTURE [MATERIAL-LINE...]: square.obj, which has no normals, and its material.
square() {
	printf '%s\n' 'mtllib square.mtl' 'v 0 0 0' 'v 1 0 0' 'v 1 1 0' 'v 0 1 0' \
		'vt 0 0' 'vt 1 0' 'vt 1 1' 'vt 0 1' 'usemtl m' 'f 1/1 2/2 3/3 4/4' >square.obj
	printf '%s\n' 'newmtl m' "${1:+map_Kd $1}" "${@:2}" >square.mtl
}

# Red and green above blue and white.
texture() {
	echo 'P3 2 2 255 255 0 0 0 255 0 0 0 255 255 255 255' | pamtopng
}

# gltf JQ: the same square as square.gltf, with its texture embedded, after an edit.
gltf() {
	local o='\x00\x00\x00\x00' l='\x00\x00\x80\x3f' two='\x00\x00\x00\x40'
	local half='\x00\x00\x00\x3f' more='\x00\x00\xc0\x3f'
	local positions="$o$o$o$l$o$o$l$l$o$o$l$o" uvs="$o$l$l$l$l$o$o$o"
	local moved="$half$two$more$two$more$l$half$l"

	echo 'P2 2 2 255 255 0 160 255' >alpha.pgm
	jq -n --arg buffer "$(printf %b "$positions$uvs$moved" | base64 -w 0)" \
		--arg image "$(texture | pngtopam | pnmtopng -alpha alpha.pgm | base64 -w 0)" '
		def floats($offset; $type):
			{bufferView: 0, byteOffset: $offset, componentType: 5126, count: 4, type: $type};
		def pbr: .materials[0].pbrMetallicRoughness;
		{
			asset: {version: "2.0"}, scene: 0, scenes: [{nodes: [0]}], nodes: [{mesh: 0}],
			meshes: [{primitives: [{mode: 6, material: 0,
				attributes: {POSITION: 0, TEXCOORD_0: 1, TEXCOORD_1: 2}}]}],
			materials: [{pbrMetallicRoughness: {baseColorTexture: {index: 0}}}],
			textures: [{source: 0, sampler: 0}], samplers: [{}],
			images: [{uri: ("data:image/png;base64," + $image)}],
			accessors: [floats(0; "VEC3"), floats(48; "VEC2"), floats(80; "VEC2")],
			bufferViews: [{buffer: 0, byteLength: 112}],
			buffers: [{byteLength: 112, uri: ("data:application/octet-stream;base64," + $buffer)}]
		} | '"$1" >square.gltf
}

# gltf_shows QUARTERS JQ
gltf_shows() {
	gltf "$2"
	draw square.gltf
	expect_equal "$1 after $2" "$(quarters) after $2"
}

test_textures_are_upright() {
	texture >t.png
	square t.png
	draw square.obj
	expect_equal 'r g b rgb' "$(quarters)"
	gltf_shows 'r g b rgb' .
}

test_texture_paths() {
	mkdir -p model/Maps
	cd model || return
	texture >'Maps/Old Wood.png'
	for name in 'Maps/Old Wood.png' '.\maps\OLD WOOD.PNG' 'C:\Users\me\Maps\Old Wood.png' \
		'/gone/Maps/Old Wood.png' 'Maps/Old%20Wood.png' "$PWD/Maps/Old Wood.png" \
		'../model/Maps/Old Wood.png'; do
		square "$name"
		(cd .. && draw model/square.obj model/out.png)
		expect_equal "$name: r g b rgb" "$name: $(quarters)"
	done
}

test_material_library_in_the_wrong_case() {
	square '' 'Kd 1 1 0'
	mv square.mtl Square.MTL
	draw square.obj
	expect_equal 'rg rg rg rg' "$(quarters)"
}

test_windows_text() {
	texture >t.png
	square t.png
	gltf .
	draw square.obj obj.png
	draw square.gltf gltf.png
	sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' square.*
	for format in obj gltf; do
		draw square.$format
		cmp out.png $format.png
	done
}

test_utf16_text() {
	texture >t.png
	square t.png
	gltf .
	for order in LE BE; do
		mkdir $order
		cp t.png $order
		for file in square.*; do
			sed '1s/^/\xef\xbb\xbf/; s/$/\r/' "$file" | iconv -t UTF-16$order >"$order/$file"
		done
		for model in square.obj square.gltf; do
			draw $model clean.png
			draw $order/$model
			cmp clean.png out.png
		done
	done
	draw $models/Collada/cube_UTF8BOM.dae clean.png
	draw $models/Collada/cube_UTF16LE.dae
	cmp clean.png out.png
}

test_binary_model_that_starts_like_utf16() {
	draw $models/STL/Spider_binary.stl clean.png
	{ printf '\xff\xfe' && tail -c +3 $models/STL/Spider_binary.stl; } >marked.stl
	draw marked.stl
	cmp clean.png out.png
}

test_material_and_vertex_colours() {
	square '' 'Kd 1 1 0'
	draw square.obj
	expect_equal 'rg rg rg rg' "$(quarters)"
	printf '%s\n' 'v 0 0 0 0 1 1' 'v 1 0 0 0 1 1' 'v 1 1 0 0 1 1' 'v 0 1 0 0 1 1' 'f 1 2 3 4' >c.obj
	draw c.obj
	expect_equal 'gb gb gb gb' "$(quarters)"
	gltf_shows 'r - b rb' 'pbr.baseColorFactor = [1, 0, 1, 1]'
}

# Half of the light is 188 in sRGB, and a texel of 188 stands for the same.
test_colours_are_srgb() {
	gltf 'pbr = {baseColorFactor: [0.5, 0.5, 0.5, 1]} |
		.extensionsUsed = ["KHR_materials_unlit"] | .materials[0].extensions.KHR_materials_unlit = {}'
	draw square.gltf
	expect_equal '188 188 188' "$(pixels out.png | sed -n 5050p | xargs)"
	echo 'P3 1 1 255 188 188 188' | pamtopng >t.png
	square t.png
	draw square.obj texel.png
	square '' 'Kd 0.73725 0.73725 0.73725'
	draw square.obj
	expect_equal "$(pixels texel.png | sed -n 5050p)" "$(pixels out.png | sed -n 5050p)"
}

test_alpha() {
	gltf_shows 'r - b rgb' '.materials[0].alphaMode = "MASK"'
	gltf_shows 'r - - rgb' '.materials[0] += {alphaMode: "MASK", alphaCutoff: 0.7}'
	gltf_shows 'r - b rgb' '.materials[0].alphaMode = "BLEND"'
	texture >t.png
	pnmtopng alpha.pgm >alpha.png
	square t.png 'map_d alpha.png'
	draw square.obj
	expect_equal 'r - b rgb' "$(quarters)"
}

test_blended_meshes_are_drawn_last() {
	gltf_shows 'rb rb rb rb' '
		.materials = [[1, 0, 0, 0.5], [0, 0, 1, 1] | {pbrMetallicRoughness: {baseColorFactor: .}}] |
		.materials[0].alphaMode = "BLEND" | .meshes[1] = (.meshes[0] | .primitives[0].material = 1) |
		.nodes = [{mesh: 0, children: [1]}, {mesh: 1, translation: [0, 0, -0.01]}]'
}

test_sides_and_transforms() {
	gltf_shows '- - - -' '.nodes[0].rotation = [0, 1, 0, 0]'
	gltf_shows 'g r rgb b' '.nodes[0].rotation = [0, 1, 0, 0] | .materials[0].doubleSided = true'
	gltf_shows 'g r rgb b' '.nodes[0].scale = [-1, 1, 1]'
	gltf_shows 'b r rgb g' '.nodes = [{rotation: [0, 0, -0.7071068, 0.7071068], children: [1]},
		{mesh: 0, translation: [500, 0, 0]}]'
	gltf_shows 'r g b rgb' '.nodes[0].scale = [1e-12, 1e-12, 1e-12]'
	gltf_shows 'r g b rgb' '.nodes[0].scale = [1e15, 1e15, 1e15]'
}

# The second set of coordinates is the first plus (0.5, 1).
test_uv_sets_and_wrap_modes() {
	local moved='pbr.baseColorTexture.texCoord = 1'

	gltf_shows 'g r rgb b' "$moved"
	gltf_shows 'rgb rgb rgb rgb' "$moved | .samplers[0] = {wrapS: 33071, wrapT: 33071}"
	gltf_shows 'g g rgb rgb' "$moved | .samplers[0] = {wrapS: 33648}"
}

# A quarter turn takes (u, v) to (v, -u), after the scale and before the offset.
test_uv_transforms() {
	local set='.extensionsUsed = ["KHR_texture_transform"] |
		pbr.baseColorTexture.extensions.KHR_texture_transform'

	gltf_shows 'g r rgb b' "$set = {offset: [0.5, 0]}"
	gltf_shows 'b r rgb g' "$set = {rotation: 1.5707963}"
	gltf_shows 'r r g g' "$set = {rotation: 1.5707963, scale: [0.5, 1], offset: [0, 0.5]}"
}

test_z_up() {
	texture >t.png
	square t.png
	draw square.obj y.png
	sed -i -E 's/^v (.) (.) 0/v \1 0 \2/' square.obj
	draw square.obj z.png --up z
	cmp y.png z.png
}

test_bad_textures_are_never_ignored() {
	square t.png
	refuses 1 "square.obj: texture 't.png': no such file" draw square.obj
	texture | head -c 50 >t.png
	refuses 1 "texture 't.png': cannot decode" draw square.obj
	ppmmake red 16385 1 | pamtopng >t.png
	refuses 1 '16385x1, and the limit is 16384' draw square.obj
	[[ ! -e out.png ]]
	run draw square.obj out.png --skip-bad-textures
	expect_equal 0 "$status"
	expect_match "warning: .*skipping texture 't.png'" stderr
	rm square.mtl
	run draw square.obj
	expect_match 'warning: .*square.mtl' stderr
}

test_broken_models_keep_the_output() {
	echo precious >out.png
	touch empty.obj
	echo 'not a model' >notes.txt
	head -c 1000 $models/glTF2/BoxTextured-glTF-Binary/BoxTextured.glb >cut.glb
	printf '%s\n' 'version https://git-lfs.github.com/spec/v1' 'size 12' >pointer.glb
	printf '%s\n' 'v nan 0 0' 'v 1 0 0' 'v 0 1 0' 'f 1 2 3' >nan.obj
	refuses 1 'pointer.glb: only a Git LFS pointer' draw pointer.glb
	refuses 1 'nan.obj: .*not finite' draw nan.obj
	refuses 1 'none.obj: No such file' draw none.obj
	refuses 1 'not a regular file' draw .
	refuses 1 'empty.obj: the file is empty' draw empty.obj
	refuses 1 'notes.txt: No suitable reader' draw notes.txt
	refuses 1 'cut.glb: ' draw cut.glb
	refuses 1 'no triangles' draw $models/OBJ/testline.obj
	refuses 1 'BoxTextured0.bin' draw $models/glTF2/MissingBin/BoxTextured.gltf
	refuses 1 'it is the input' draw out.png
	expect_equal precious "$(<out.png)"
}

# Each fills the picture one way, touches no edge, and is shaded.
test_real_models_are_framed() {
	for model in OBJ/spider.obj glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb \
		Collada/duck.dae FBX/huesitos.fbx PLY/Wuson.ply STL/Spider_binary.stl; do
		draw $models/$model
		pngtopam out.png | pnmcrop -sides >cropped.ppm
		pamfile -size cropped.ppm >size
		awk '{ most = $1 > $2 ? $1 : $2; exit most < 75 || most > 92 }' size ||
			fail "$model covers $(<size)"
		(($(pixels out.png | sort -u | wc -l) > 100)) || fail "$model is flat"
	done
}

run_tests "$@"
