/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VTILE_DEBUGFS_H
#define VTILE_DEBUGFS_H

struct drm_minor;

void vtile_debugfs_init(struct drm_minor *minor);

#endif /* VTILE_DEBUGFS_H */
