/* SPDX-License-Identifier: MIT */
#ifndef SCENE_IMPORT_H
#define SCENE_IMPORT_H

#include <assimp/cfileio.h>
#include <assimp/scene.h>

#include "build.h"

struct importer {
	const char *path;
	const struct scene_import_options *options;
	const struct aiScene *model;
	struct scene *scene;
	GHashTable *textures; /* from a name in the model to what import_texture() gives */
	GError **error;
};

struct imported_texture {
	uint32_t index; /* as a material holds it; 0 if it was skipped */
	bool has_alpha;
};

__attribute__((format(printf, 2, 3))) void import_warn(const struct importer *importer,
						       const char *format, ...);

/* Returns the file that a model in @folder means by @name, or NULL. */
char *import_find_file(const char *folder, const char *name);

/* How Assimp should read files. */
struct aiFileIO import_file_io(void);

/* Loads the image @color, with its alpha from the image @opacity. Either name may be empty. */
const struct imported_texture *import_texture(struct importer *importer, const char *color,
					      const char *opacity);

/* Which of a mesh's texture coordinates its material uses, and the rows that transform them. */
struct uv_mapping {
	unsigned int set;
	float transform[2][3];
};

bool import_material(struct importer *importer, const struct aiMesh *mesh,
		     struct scene_material *material, struct uv_mapping *mapping);

/* glTF defines what other formats leave to custom. */
bool import_is_gltf(const struct aiMaterial *material);

float import_srgb_to_linear(float value);

#endif /* SCENE_IMPORT_H */
