/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VTILE_FENCE_H
#define VTILE_FENCE_H

#include <linux/dma-fence.h>

struct drm_device;
struct vtile_timeline;

int vtile_fence_module_init(void);
void vtile_fence_module_exit(void);

struct vtile_timeline *vtile_timeline_create(struct drm_device *drm);
void vtile_timeline_put(struct vtile_timeline *timeline);

void vtile_fence_init(struct dma_fence *fence, struct vtile_timeline *timeline, u64 seqno);
void vtile_fence_signal(struct dma_fence *fence, int error);

#endif /* VTILE_FENCE_H */
