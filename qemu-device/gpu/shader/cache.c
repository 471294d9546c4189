// SPDX-License-Identifier: MIT
/* Shaders are found by their contents, and each holds its kernels, found by their keys. */

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/user.h>

#include "gpu/shader/cache.h"
#include "gpu/shader/client.h"
#include "gpu/util.h"

#define MAX_SHADER_SIZE                       \
	(sizeof(struct vtile_shader_header) + \
	 VTILE_MAX_INSTRUCTIONS * sizeof(struct vtile_instruction))

struct kernel {
	struct vt_kernel_key key; /* first, so that a key can stand for its kernel in a search */
	struct vt_code code;
};

struct cached_shader {
	struct vt_shader shader;
	size_t shader_size;
	size_t bytes; /* that it and its kernels take */
	void *kernels; /* a tree */
	TAILQ_ENTRY(cached_shader) link;
};

struct vt_shader_cache {
	struct vt_compiler compiler;
	bool avx2;
	void *entries; /* a tree */
	TAILQ_HEAD(, cached_shader) by_use; /* the same, the least recently used first */
	struct cached_shader shaderless; /* a few kernels for each format, never dropped */
	size_t bytes;
	struct vtile_shader_header *incoming; /* room for the largest shader */
};

static int compare_entries(const void *left, const void *right)
{
	const struct cached_shader *a = left, *b = right;

	if (a->shader_size != b->shader_size)
		return a->shader_size < b->shader_size ? -1 : 1;
	return memcmp(a->shader.header, b->shader.header, a->shader_size);
}

static int compare_keys(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct vt_kernel_key));
}

static void free_kernel(void *node)
{
	struct kernel *kernel = node;

	munmap(kernel->code.start, kernel->code.size);
	free(kernel);
}

static void free_entry(void *node)
{
	struct cached_shader *entry = node;

	tdestroy(entry->kernels, free_kernel);
	free(entry);
}

struct vt_shader_cache *vt_shader_cache_create(const char *compiler, bool avx2,
					       _Atomic uint32_t *fault, _Atomic uint32_t *progress)
{
	struct vt_shader_cache *cache = calloc(1, sizeof(*cache));

	if (!cache)
		return NULL;
	cache->compiler.path = strdup(compiler);
	cache->compiler.fault = fault;
	cache->compiler.progress = progress;
	cache->avx2 = avx2;
	cache->incoming = malloc(MAX_SHADER_SIZE);
	TAILQ_INIT(&cache->by_use);
	if (cache->compiler.path && cache->incoming)
		return cache;
	vt_shader_cache_destroy(cache);
	return NULL;
}

void vt_shader_cache_destroy(struct vt_shader_cache *cache)
{
	if (!cache)
		return;
	vt_compiler_stop(&cache->compiler);
	tdestroy(cache->entries, free_entry);
	tdestroy(cache->shaderless.kernels, free_kernel);
	free(cache->compiler.path);
	free(cache->incoming);
	free(cache);
}

static void charge(struct vt_shader_cache *cache, struct cached_shader *entry, size_t bytes)
{
	entry->bytes += bytes;
	cache->bytes += bytes;
}

static struct cached_shader *add_entry(struct vt_shader_cache *cache,
				       const struct cached_shader *wanted)
{
	size_t bytes = sizeof(*wanted) + wanted->shader_size;
	struct cached_shader *entry = cache->bytes < VT_SHADER_CACHE_LIMIT ? malloc(bytes) : NULL;

	if (!entry)
		return NULL;
	*entry = *wanted;
	entry->shader.header = memcpy(entry + 1, wanted->shader.header, wanted->shader_size);
	if (!tsearch(entry, &cache->entries, compare_entries)) {
		free(entry);
		return NULL;
	}
	charge(cache, entry, bytes);
	return entry;
}

enum vtile_fault vt_shader_cache_load(struct vt_shader_cache *cache, const void *code, size_t size,
				      const struct vt_shader **shader, const char **cause)
{
	struct cached_shader wanted = { .shader.header = cache->incoming, .shader_size = size };
	struct vtile_shader_error error;
	struct cached_shader **found, *entry;

	if (size > MAX_SHADER_SIZE) {
		*cause = "the shader is too large";
		return VTILE_FAULT_SHADER;
	}
	if (size)
		memcpy(cache->incoming, code, size);

	found = (struct cached_shader **)tfind(&wanted, &cache->entries, compare_entries);
	if (found) {
		entry = *found;
		TAILQ_REMOVE(&cache->by_use, entry, link);
	} else if (vtile_shader_validate(cache->incoming, size, &wanted.shader.info, &error)) {
		entry = add_entry(cache, &wanted);
	} else {
		*cause = error.cause;
		return VTILE_FAULT_SHADER;
	}
	if (!entry) {
		*cause = "no room for another shader";
		return VTILE_FAULT_MEMORY;
	}
	TAILQ_INSERT_TAIL(&cache->by_use, entry, link);
	*shader = &entry->shader;
	return VTILE_FAULT_NONE;
}

static enum vtile_fault add_kernel(struct vt_shader_cache *cache, struct cached_shader *entry,
				   const struct vt_kernel_key *key, union vt_kernel *result)
{
	struct vt_compile_request request = { entry->shader_size, cache->avx2, *key };
	struct kernel *kernel;
	enum vtile_fault fault;

	kernel = cache->bytes < VT_SHADER_CACHE_LIMIT ? malloc(sizeof(*kernel)) : NULL;
	if (!kernel)
		return VTILE_FAULT_MEMORY;
	kernel->key = *key;
	fault = vt_compiler_run(&cache->compiler, &request, entry->shader.header, &kernel->code);
	if (fault) {
		free(kernel);
		return fault;
	}
	if (!tsearch(kernel, &entry->kernels, compare_keys)) {
		free_kernel(kernel);
		return VTILE_FAULT_MEMORY;
	}
	charge(cache, entry, sizeof(*kernel) + ALIGN_UP(kernel->code.size, PAGE_SIZE));
	result->code = kernel->code.start;
	return VTILE_FAULT_NONE;
}

enum vtile_fault vt_shader_cache_kernel(struct vt_shader_cache *cache,
					const struct vt_shader *shader,
					const struct vt_kernel_key *key, union vt_kernel *kernel)
{
	struct cached_shader *entry = shader ? container_of(shader, struct cached_shader, shader) :
					       &cache->shaderless;
	struct kernel **found = (struct kernel **)tfind(key, &entry->kernels, compare_keys);

	if (!found)
		return add_kernel(cache, entry, key, kernel);
	kernel->code = (*found)->code.start;
	return VTILE_FAULT_NONE;
}

const char *vt_shader_cache_cause(const struct vt_shader_cache *cache)
{
	return cache->compiler.cause;
}

void vt_shader_cache_trim(struct vt_shader_cache *cache)
{
	while (cache->bytes > VT_SHADER_CACHE_KEPT && !TAILQ_EMPTY(&cache->by_use)) {
		struct cached_shader *oldest = TAILQ_FIRST(&cache->by_use);

		TAILQ_REMOVE(&cache->by_use, oldest, link);
		tdelete(oldest, &cache->entries, compare_entries);
		cache->bytes -= oldest->bytes;
		free_entry(oldest);
	}
}
