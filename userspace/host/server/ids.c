// SPDX-License-Identifier: MIT

#include "ids.h"

void ids_init(struct ids *ids, GDestroyNotify close)
{
	*ids = (struct ids){ .objects = g_ptr_array_new(), .close = close };
}

void ids_finish(struct ids *ids)
{
	for (uint32_t id = 1; id <= ids->objects->len; id++)
		ids_remove(ids, id);
	g_ptr_array_unref(ids->objects);
}

void *ids_find(const struct ids *ids, uint32_t id)
{
	return id && id <= ids->objects->len ? ids->objects->pdata[id - 1] : NULL;
}

uint32_t ids_add(struct ids *ids, void *object)
{
	uint32_t id = ids->known_used + 1;

	while (ids_find(ids, id))
		id++;
	if (id > ids->objects->len)
		g_ptr_array_add(ids->objects, object);
	else
		ids->objects->pdata[id - 1] = object;
	ids->known_used = id;
	ids->count++;
	return id;
}

bool ids_remove(struct ids *ids, uint32_t id)
{
	void *object = ids_find(ids, id);

	if (!object)
		return false;
	ids->objects->pdata[id - 1] = NULL;
	ids->known_used = MIN(ids->known_used, id - 1);
	ids->count--;
	ids->close(object);
	return true;
}
