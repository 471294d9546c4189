// SPDX-License-Identifier: MIT
#include <assimp/GltfMaterial.h>
#include <assimp/material.h>

#include "import.h"

struct texture_use {
	struct aiString name;
	unsigned int uv_set;
	enum aiTextureMapMode wrap[3];
};

float import_srgb_to_linear(float value)
{
	return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

bool import_is_gltf(const struct aiMaterial *material)
{
	struct aiString mode;

	return aiGetMaterialString(material, AI_MATKEY_GLTF_ALPHAMODE, &mode) == AI_SUCCESS;
}

static float get_number(const struct aiMaterial *material, const char *key, unsigned int type,
			unsigned int index, float otherwise)
{
	aiGetMaterialFloatArray(material, key, type, index, &otherwise, NULL);
	return otherwise;
}

static bool get_flag(const struct aiMaterial *material, const char *key, unsigned int type,
		     unsigned int index)
{
	int value = 0;

	aiGetMaterialIntegerArray(material, key, type, index, &value, NULL);
	return value;
}

/* Only glTF says that its colours are linear. The others' were picked on a screen. */
static void get_color(const struct aiMaterial *material, const char *key, unsigned int type,
		      unsigned int index, vec4 color)
{
	struct aiColor4D value;

	if (aiGetMaterialColor(material, key, type, index, &value) != AI_SUCCESS)
		return;
	glm_vec4_copy((vec4){ value.r, value.g, value.b, value.a }, color);
	for (int i = 0; i < 3 && !import_is_gltf(material); i++)
		color[i] = import_srgb_to_linear(color[i]);
}

static bool get_texture(const struct aiMaterial *material, enum aiTextureType type,
			struct texture_use *use)
{
	aiGetMaterialTexture(material, type, 0, &use->name, NULL, &use->uv_set, NULL, NULL,
			     use->wrap, NULL);
	/* Assimp makes this name up for formats that name no texture. */
	if (g_str_has_prefix(use->name.data, "$texture_dummy"))
		use->name = (struct aiString){ 0 };
	return use->name.length;
}

static enum scene_wrap convert_wrap(enum aiTextureMapMode mode)
{
	if (mode == aiTextureMapMode_Clamp || mode == aiTextureMapMode_Decal)
		return SCENE_WRAP_CLAMP;
	return mode == aiTextureMapMode_Mirror ? SCENE_WRAP_MIRROR : SCENE_WRAP_REPEAT;
}

/*
 * Assimp restates KHR_texture_transform in terms that its own processing step
 * applies wrongly, so this recovers the file's offset and follows the extension.
 */
static void read_uv_transform(const struct aiMaterial *source, float rows[2][3])
{
	struct aiUVTransform uv = { .mScaling = { 1, 1 } };
	float c, s, x, y;

	aiGetMaterialUVTransform(source, AI_MATKEY_UVTRANSFORM_DIFFUSE(0), &uv);
	c = cosf(uv.mRotation);
	s = -sinf(uv.mRotation);
	x = uv.mScaling.x;
	y = uv.mScaling.y;
	glm_vec3_copy((vec3){ c * x, s * y, uv.mTranslation.x - x * (s - c + 1) / 2 }, rows[0]);
	glm_vec3_copy((vec3){ -s * x, c * y, y * (s + c - 3) / 2 + 1 - uv.mTranslation.y },
		      rows[1]);
}

static void read_gltf(const struct aiMaterial *source, struct scene_material *material)
{
	float roughness = glm_clamp(get_number(source, AI_MATKEY_ROUGHNESS_FACTOR, 1), 0.15f, 1);
	struct aiString mode;

	aiGetMaterialString(source, AI_MATKEY_GLTF_ALPHAMODE, &mode);
	if (!strcmp(mode.data, "MASK"))
		material->alpha = SCENE_ALPHA_MASK;
	if (!strcmp(mode.data, "BLEND"))
		material->alpha = SCENE_ALPHA_BLEND;
	material->two_sided = get_flag(source, AI_MATKEY_TWOSIDED);
	material->unlit = get_flag(source, "$mat.gltf.unlit", 0, 0);
	material->surface.cutoff = get_number(source, AI_MATKEY_GLTF_ALPHACUTOFF, 0.5f);
	material->surface.shininess = 8 / (roughness * roughness);
	material->surface.specular = 0.6f - 0.5f * roughness;
}

static void read_classic(const struct aiMaterial *source, struct scene_material *material,
			 bool colored, bool has_alpha)
{
	float opacity = get_number(source, AI_MATKEY_OPACITY, 1);
	float shininess = get_number(source, AI_MATKEY_SHININESS, 0);
	vec4 specular = { 0 };

	/* Exporters leave a default grey or black where a texture or the vertices give the colour. */
	if (colored)
		glm_vec3_one(material->surface.color);
	/* They also disagree on which way opacity runs, and none means to hide a surface. */
	material->surface.color[3] = opacity > 0 ? opacity : 1;
	if (material->surface.color[3] < 1)
		material->alpha = SCENE_ALPHA_BLEND;
	else if (has_alpha)
		material->alpha = SCENE_ALPHA_MASK;
	material->two_sided = true;
	material->surface.cutoff = 0.5f;
	get_color(source, AI_MATKEY_COLOR_SPECULAR, specular);
	material->surface.shininess = glm_clamp(shininess, 8, 256);
	material->surface.specular = shininess > 0 ? glm_min(glm_vec3_max(specular), 0.5f) : 0;
}

bool import_material(struct importer *importer, const struct aiMesh *mesh,
		     struct scene_material *material, struct uv_mapping *mapping)
{
	const struct aiMaterial *source = importer->model->mMaterials[mesh->mMaterialIndex];
	struct texture_use color = { 0 }, opacity = { 0 }, *use = &color;
	vec4 base = { 0.6f, 0.6f, 0.6f, 1 }, emission = { 0 };
	const struct imported_texture *texture;

	get_texture(source, aiTextureType_OPACITY, &opacity);
	if (!get_texture(source, aiTextureType_DIFFUSE, &color) &&
	    !get_texture(source, aiTextureType_BASE_COLOR, &color))
		use = &opacity;
	texture = import_texture(importer, color.name.data, opacity.name.data);
	if (!texture)
		return false;
	*material = (struct scene_material){
		.texture = texture->index,
		.wrap = { convert_wrap(use->wrap[0]), convert_wrap(use->wrap[1]) },
	};
	mapping->set = 0;
	if (use->uv_set < AI_MAX_NUMBER_OF_TEXTURECOORDS && mesh->mTextureCoords[use->uv_set])
		mapping->set = use->uv_set;
	read_uv_transform(source, mapping->transform);

	get_color(source, AI_MATKEY_COLOR_DIFFUSE, base);
	memcpy(material->surface.color, base, sizeof(base));
	/* Without its map, the factor would light the whole surface. */
	if (!aiGetMaterialTextureCount(source, aiTextureType_EMISSIVE))
		get_color(source, AI_MATKEY_COLOR_EMISSIVE, emission);
	glm_vec3_copy(emission, material->surface.emission);

	if (import_is_gltf(source))
		read_gltf(source, material);
	else
		read_classic(source, material,
			     (texture->index && use == &color) || mesh->mColors[0],
			     texture->has_alpha);
	return true;
}
