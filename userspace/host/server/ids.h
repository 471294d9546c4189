/* SPDX-License-Identifier: MIT */
#ifndef VTILE_HOST_IDS_H
#define VTILE_HOST_IDS_H

#include "device.h"

/* Numbers objects from 1, and like DRM gives out the lowest free number. */
struct ids {
	GPtrArray *objects;
	GDestroyNotify close;
	uint32_t count;
	uint32_t known_used; /* no number up to this one is free */
};

void ids_init(struct ids *ids, GDestroyNotify close);
void ids_finish(struct ids *ids);
uint32_t ids_add(struct ids *ids, void *object);
void *ids_find(const struct ids *ids, uint32_t id);

/* Closes the object; false if there is none. */
bool ids_remove(struct ids *ids, uint32_t id);

#endif /* VTILE_HOST_IDS_H */
