// SPDX-License-Identifier: GPL-2.0

#include <linux/debugfs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include <drm/drm_file.h>

#include "vtile_ctx.h"
#include "vtile_debugfs.h"

/**
 * DOC: debugfs
 *
 * The files in ``/sys/kernel/debug/dri/0/`` consist of ``name value`` lines.
 *
 * ``counters``
 *     The sums over all finished jobs. Writing anything clears them, and leaves the
 *     contexts' own counters alone.
 * ``tiling``
 *     The inputs and the result of the last sizing, in whichever context.
 * ``contexts``
 *     A paragraph for each context: its owner and state, its tiling and its counters.
 */

static void vtile_debugfs_emit(void *out, const char *line)
{
	seq_puts(out, line);
}

/* Both of these print from a copy, so as not to keep interrupts off meanwhile. */
static int vtile_debugfs_print_counters(struct seq_file *m, const u64 *values)
{
	struct vtile_device *vdev = m->private;
	u64 *copy = kmalloc_array(vdev->counter_slots, sizeof(*copy), GFP_KERNEL);

	if (!copy)
		return -ENOMEM;

	spin_lock_irq(&vdev->stats_lock);
	memcpy(copy, values, vdev->counter_slots * sizeof(*copy));
	spin_unlock_irq(&vdev->stats_lock);

	vtile_print_counters(copy, vdev->counter_slots, vdev->facts[DRM_VTILE_PARAM_MODEL],
			     vtile_debugfs_emit, m);
	kfree(copy);
	return 0;
}

static void vtile_debugfs_print_tiling(struct seq_file *m, const struct vtile_tiling *tiling)
{
	struct vtile_device *vdev = m->private;
	u64 copy[VTILE_TILING_COUNT];

	spin_lock_irq(&vdev->stats_lock);
	memcpy(copy, tiling->values, sizeof(copy));
	spin_unlock_irq(&vdev->stats_lock);

	vtile_print_tiling(copy, vtile_debugfs_emit, m);
}

static int vtile_counters_show(struct seq_file *m, void *unused)
{
	struct vtile_device *vdev = m->private;

	return vtile_debugfs_print_counters(m, vdev->totals);
}

static ssize_t vtile_counters_write(struct file *file, const char __user *text, size_t size,
				    loff_t *offset)
{
	struct vtile_device *vdev = file_inode(file)->i_private;

	spin_lock_irq(&vdev->stats_lock);
	memset(vdev->totals, 0, sizeof(vdev->totals));
	spin_unlock_irq(&vdev->stats_lock);
	return size;
}
DEFINE_SHOW_STORE_ATTRIBUTE(vtile_counters);

static int vtile_tiling_show(struct seq_file *m, void *unused)
{
	struct vtile_device *vdev = m->private;

	vtile_debugfs_print_tiling(m, &vdev->last_tiling);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(vtile_tiling);

static int vtile_debugfs_print_ctx(struct seq_file *m, struct vtile_ctx *ctx)
{
	seq_printf(m, "context %u\npid %d\ncommand %*pE\npriority %u\nresets %d\n", ctx->hw_id,
		   ctx->pid, (int)strlen(ctx->comm), ctx->comm, ctx->priority,
		   atomic_read(&ctx->resets));
	vtile_debugfs_print_tiling(m, &ctx->tiling);
	return vtile_debugfs_print_counters(m, ctx->ledger->values);
}

static int vtile_contexts_show(struct seq_file *m, void *unused)
{
	struct vtile_device *vdev = m->private;
	int ret = 0;

	for (u32 id = 0; id < VTILE_MAX_CONTEXTS && !ret; id++) {
		struct vtile_ctx *ctx = vtile_ctx_lookup(&vdev->contexts, id);

		if (!ctx)
			continue;

		ret = vtile_debugfs_print_ctx(m, ctx);
		seq_putc(m, '\n');
		vtile_ctx_put(ctx);
	}
	return ret;
}
DEFINE_SHOW_ATTRIBUTE(vtile_contexts);

void vtile_debugfs_init(struct drm_minor *minor)
{
	struct vtile_device *vdev = to_vtile_device(minor->dev);

	debugfs_create_file("counters", 0600, minor->debugfs_root, vdev, &vtile_counters_fops);
	debugfs_create_file("tiling", 0400, minor->debugfs_root, vdev, &vtile_tiling_fops);
	debugfs_create_file("contexts", 0400, minor->debugfs_root, vdev, &vtile_contexts_fops);
}
