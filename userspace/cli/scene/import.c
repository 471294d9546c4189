// SPDX-License-Identifier: MIT
/* Turns what Assimp reads into a scene: its meshes, and a draw for each use of one. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include <assimp/cimport.h>
#include <assimp/postprocess.h>

#include "import.h"

#define IMPORT_STEPS                                                                       \
	(aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_GenNormals |  \
	 aiProcess_JoinIdenticalVertices | aiProcess_SortByPType | aiProcess_GenUVCoords | \
	 aiProcess_FindInvalidData)

#define NO_TRIANGLES "no triangles were found in it"

/* A draw without its instance, and the middle of its vertices. */
struct part {
	struct scene_draw draw;
	vec3 centre;
};

/* Blended draws come after the others, and from the furthest. */
struct ranked_draw {
	struct scene_draw draw;
	bool blended;
	float nearness;
};

void import_warn(const struct importer *importer, const char *format, ...)
{
	g_autofree char *text = NULL, *message = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	message = g_strdup_printf("%s: %s", importer->path, text);
	importer->options->warn(message);
}

static bool fail(const struct importer *importer, const char *cause)
{
	g_set_error_literal(importer->error, SCENE_ERROR, SCENE_ERROR_OTHER, cause);
	return false;
}

static struct scene_vertex read_vertex(const struct aiMesh *mesh, unsigned int i,
				       const struct uv_mapping *mapping, bool linear)
{
	const struct aiVector3D *uvs = mesh->mTextureCoords[mapping->set];
	struct scene_vertex vertex = { .color = GLM_VEC4_ONE_INIT };

	memcpy(vertex.position, &mesh->mVertices[i], sizeof(vertex.position));
	if (mesh->mNormals)
		memcpy(vertex.normal, &mesh->mNormals[i], sizeof(vertex.normal));
	for (int c = 0; uvs && c < 2; c++) {
		const float *row = mapping->transform[c];

		/* Assimp's v runs up the image. */
		vertex.uv[c] = row[0] * uvs[i].x + row[1] * (1 - uvs[i].y) + row[2];
	}
	if (mesh->mColors[0]) {
		memcpy(vertex.color, &mesh->mColors[0][i], sizeof(vertex.color));
		for (int c = 0; c < 3 && !linear; c++)
			vertex.color[c] = import_srgb_to_linear(vertex.color[c]);
	}
	return vertex;
}

static bool add_mesh(struct importer *importer, const struct aiMesh *mesh, struct part *part)
{
	bool linear = import_is_gltf(importer->model->mMaterials[mesh->mMaterialIndex]);
	struct scene *scene = importer->scene;
	uint32_t base = scene->vertices.count;
	struct scene_material material;
	struct uv_mapping mapping;

	if (!import_material(importer, mesh, &material, &mapping))
		return false;
	for (unsigned int i = 0; i < mesh->mNumVertices; i++) {
		struct scene_vertex vertex = read_vertex(mesh, i, &mapping, linear);

		APPEND(scene->vertices, vertex);
		if (material.alpha == SCENE_ALPHA_BLEND)
			glm_vec3_muladds(vertex.position, 1 / (float)mesh->mNumVertices,
					 part->centre);
	}
	part->draw.material = scene_add_material(scene, material);
	part->draw.mesh = (struct scene_mesh){ scene->indices.count, 3 * mesh->mNumFaces };
	for (unsigned int i = 0; i < mesh->mNumFaces; i++)
		for (int corner = 0; corner < 3; corner++)
			APPEND(scene->indices, base + mesh->mFaces[i].mIndices[corner]);
	return true;
}

static void add_use(struct scene *scene, struct part part, mat4 transform, GArray *draws)
{
	struct ranked_draw ranked = {
		.draw = part.draw,
		.blended = scene->materials.items[part.draw.material].alpha == SCENE_ALPHA_BLEND,
	};
	vec3 centre, to_eye;

	ranked.draw.first_instance = scene->instances.count;
	ranked.draw.instance_count = 1;
	ranked.draw.clockwise = signbit(glm_mat4_det(transform));
	scene_add_instance(scene, transform, NULL);
	glm_mat4_mulv3(transform, part.centre, 1, centre);
	scene_camera_direction(&scene->camera, 0, to_eye);
	ranked.nearness = ranked.blended ? glm_vec3_dot(centre, to_eye) : 0;
	g_array_append_val(draws, ranked);
}

static void add_nodes(struct importer *importer, const struct part *parts, GArray *draws)
{
	struct visit {
		const struct aiNode *node;
		struct aiMatrix4x4 transform;
	} visit = { importer->model->mRootNode, importer->model->mRootNode->mTransformation };
	g_autoptr(GArray) queue = g_array_new(false, false, sizeof(visit));
	mat4 z_to_y = { { 1, 0, 0, 0 }, { 0, 0, -1, 0 }, { 0, 1, 0, 0 }, { 0, 0, 0, 1 } };

	g_array_append_val(queue, visit);
	for (unsigned int next = 0; next < queue->len; next++) {
		mat4 transform;

		visit = g_array_index(queue, struct visit, next);
		memcpy(transform, &visit.transform, sizeof(transform));
		glm_mat4_transpose(transform);
		if (importer->options->z_up)
			glm_mat4_mul(z_to_y, transform, transform);
		for (unsigned int i = 0; i < visit.node->mNumMeshes; i++)
			if (parts[visit.node->mMeshes[i]].draw.mesh.index_count)
				add_use(importer->scene, parts[visit.node->mMeshes[i]], transform,
					draws);
		for (unsigned int i = 0; i < visit.node->mNumChildren; i++) {
			struct visit child = { visit.node->mChildren[i], visit.transform };

			aiMultiplyMatrix4(&child.transform, &child.node->mTransformation);
			g_array_append_val(queue, child);
		}
	}
}

static int compare_draws(const void *first, const void *second)
{
	const struct ranked_draw *a = first, *b = second;

	if (a->blended != b->blended)
		return a->blended - b->blended;
	return (a->nearness > b->nearness) - (a->nearness < b->nearness);
}

static bool convert(struct importer *importer)
{
	const struct aiScene *model = importer->model;
	g_autoptr(GArray) parts = g_array_new(false, false, sizeof(struct part));
	g_autoptr(GArray) draws = g_array_new(false, false, sizeof(struct ranked_draw));
	unsigned int skipped = 0;

	for (unsigned int i = 0; i < model->mNumMeshes; i++) {
		const struct aiMesh *mesh = model->mMeshes[i];
		struct part part = { 0 };

		if (!mesh->mNumFaces || mesh->mFaces[0].mNumIndices != 3)
			skipped += mesh->mNumFaces;
		else if (!add_mesh(importer, mesh, &part))
			return false;
		g_array_append_val(parts, part);
	}
	add_nodes(importer, (const struct part *)parts->data, draws);
	if (!draws->len)
		return fail(importer, NO_TRIANGLES);
	g_array_sort(draws, compare_draws);
	for (unsigned int i = 0; i < draws->len; i++)
		APPEND(importer->scene->draws, g_array_index(draws, struct ranked_draw, i).draw);
	if (!scene_frame(importer->scene, importer->options->aspect))
		return fail(importer, "its vertices have no finite extent");
	if (skipped)
		import_warn(importer, "%u points and lines are not drawn", skipped);
	return true;
}

/* Assimp goes on without a material library that it cannot find, and says so only in its log. */
static void collect_missing_files(const char *message, char *user)
{
	const char *cause = strstr(message, "Unable to locate");

	if (cause && g_str_has_prefix(message, "Error") && !strstr(cause, "fallback"))
		g_ptr_array_add((GPtrArray *)user, g_strchomp(g_strdup(cause)));
}

static bool is_lfs_pointer(const char *path)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
	static const char start[] = "version https://git-lfs";

	return file && g_mapped_file_get_length(file) >= strlen(start) &&
	       !memcmp(g_mapped_file_get_contents(file), start, strlen(start));
}

static bool check_file(const struct importer *importer)
{
	struct stat status;

	if (stat(importer->path, &status) || access(importer->path, R_OK))
		return fail(importer, strerror(errno));
	if (!S_ISREG(status.st_mode))
		return fail(importer, "not a regular file");
	if (is_lfs_pointer(importer->path))
		return fail(importer, "only a Git LFS pointer: fetch the model with git lfs pull");
	return status.st_size || fail(importer, "the file is empty");
}

/* A point cloud or an empty scene is common, and Assimp's words for it are obscure. */
static const char *assimp_error(void)
{
	const char *text = aiGetErrorString();

	if (strstr(text, "No meshes remaining"))
		return "every mesh has a position that is not finite, or lies in one point";
	return strstr(text, "mNumMeshes is 0") || strstr(text, "contains no faces") ? NO_TRIANGLES :
										      text;
}

static bool import(struct importer *importer)
{
	g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
	struct aiLogStream log = { collect_missing_files, (char *)missing };
	struct aiFileIO io = import_file_io();

	if (!check_file(importer))
		return false;
	aiAttachLogStream(&log);
	importer->model = aiImportFileEx(importer->path, IMPORT_STEPS, &io);
	aiDetachLogStream(&log);
	if (importer->model && importer->model->mNumMaterials &&
	    !import_is_gltf(importer->model->mMaterials[0]))
		importer->model = aiApplyPostProcessing(importer->model,
							aiProcess_TransformUVCoords);
	if (!importer->model)
		return fail(importer, assimp_error());
	if (!convert(importer))
		return false;
	for (unsigned int i = 0; i < missing->len; i++)
		import_warn(importer, "%s", (char *)missing->pdata[i]);
	return true;
}

struct scene *scene_import(const char *path, const struct scene_import_options *options,
			   GError **error)
{
	g_autoptr(GHashTable)
		textures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	struct importer importer = {
		.path = path,
		.options = options,
		.scene = scene_new(),
		.textures = textures,
		.error = error,
	};

	if (!import(&importer)) {
		g_prefix_error(error, "%s: ", path);
		g_clear_pointer(&importer.scene, scene_free);
	}
	aiReleaseImport(importer.model);
	return importer.scene;
}
