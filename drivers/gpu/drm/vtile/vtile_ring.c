// SPDX-License-Identifier: GPL-2.0

#include <linux/dma-mapping.h>
#include <linux/interrupt.h>
#include <linux/pci.h>

#include <drm/drm_managed.h>
#include <drm/drm_print.h>

#include "vtile_job.h"
#include "vtile_ring.h"
#include "vtile_trace.h"
#include "vtile_vm.h"

/**
 * DOC: Hangs and resets
 *
 * While the ring has jobs, a watchdog reads the device's progress register. It
 * resets the device when that has not moved for ``hang_ms``, when one job has run
 * for ``job_limit_ms``, or when the device halts. The running job's fence then
 * carries ETIME, the rest of its context's jobs carry ECANCELED, and that context
 * takes no more. Other jobs had not started, so they are written to the ring again
 * and run as if nothing had happened, with the same counters.
 *
 * All this happens below the scheduler, which only sees hardware fences signal.
 * Its own time-out cannot tell a long job from a stuck one, and its recovery
 * cancels every job in the ring.
 *
 * If a reset fails, or the device is unbound, the ring is dead: all jobs end at
 * once, with EIO or ENODEV.
 */

#define VTILE_WATCHDOG_SAMPLES 4

/**
 * struct vtile_ring - The jobs that the device has been given.
 */
struct vtile_ring {
	/** @vdev: The device. */
	struct vtile_device *vdev;
	/** @entries: The ring itself. Like @results, it is gone once the device is unbound. */
	struct vtile_ring_entry *entries;
	/** @entries_dma: The device's address for @entries. */
	dma_addr_t entries_dma;
	/** @results: A &struct vtile_result for each entry. */
	void *results;
	/** @results_dma: The device's address for @results. */
	dma_addr_t results_dma;
	/** @result_size: The bytes in one. */
	size_t result_size;
	/** @watchdog_wq: Has a thread in reserve, since reclaim may be waiting for a hung job. */
	struct workqueue_struct *watchdog_wq;
	/** @watchdog: Looks for hangs, and is the only one to reset a live ring. */
	struct delayed_work watchdog;
	/** @watchdog_period: In jiffies. */
	unsigned long watchdog_period;

	/** @lock: Covers what follows. Taken in interrupts, and around the stats lock. */
	spinlock_t lock;
	/** @jobs: The unfinished jobs, by their sequence numbers modulo the depth. */
	struct vtile_job *jobs[VTILE_RING_DEPTH];
	/** @head: The sequence number of the oldest. It is also that job's fence value. */
	u64 head;
	/** @tail: The next sequence number. */
	u64 tail;
	/** @base: The sequence number that the device counts as 0. */
	u64 base;
	/** @stopped: The device is being reset, or is dead: do not talk to it. */
	bool stopped;
	/** @dead: The error that ends all jobs from now on, or 0. */
	int dead;
	/** @started_at: When the oldest job reached the head, in jiffies. */
	unsigned long started_at;
	/** @progress_at: When it was last seen to advance. */
	unsigned long progress_at;
	/** @progress: The progress register at that time. */
	u32 progress;
};

static struct vtile_job *vtile_ring_job(struct vtile_ring *ring, u64 seq)
{
	return ring->jobs[seq % VTILE_RING_DEPTH];
}

static size_t vtile_ring_result_offset(struct vtile_ring *ring, u64 seq)
{
	return seq % VTILE_RING_DEPTH * ring->result_size;
}

static void vtile_ring_start_clock(struct vtile_ring *ring)
{
	ring->started_at = jiffies;
	ring->progress_at = jiffies;
}

static void vtile_ring_write_entry(struct vtile_ring *ring, u64 seq)
{
	struct vtile_job *job = vtile_ring_job(ring, seq);
	const struct vtile_mmu *mmu = &job->memory->vm->mmu;

	/* It still takes its turn, as an empty job, so that a context's jobs end in order. */
	if (READ_ONCE(job->ctx->cancelled)) {
		job->outcome.fault = VTILE_FAULT_CANCELLED;
		job->commands_size = 0;
	}
	if (!job->ctx->caches_valid)
		job->ring_flags |= VTILE_JOB_NEW_CONTEXT;
	job->ctx->caches_valid = true;

	ring->entries[(seq - ring->base) % VTILE_RING_DEPTH] = (struct vtile_ring_entry){
		.flags = cpu_to_le32(job->ring_flags),
		.context = cpu_to_le32(job->ctx->hw_id),
		.space = cpu_to_le32(mmu->space),
		.commands = cpu_to_le32(job->commands),
		.commands_size = cpu_to_le32(job->commands_size),
		.cache_tile_width = cpu_to_le32(job->tile_width),
		.cache_tile_height = cpu_to_le32(job->tile_height),
		.page_directory = cpu_to_le64(mmu->directory_dma),
		.result = cpu_to_le64(ring->results_dma + vtile_ring_result_offset(ring, seq)),
		.fence = cpu_to_le64(seq),
	};
	trace_vtile_job_run(job);
}

/* Gives the device the jobs from @first on. */
static void vtile_ring_kick(struct vtile_ring *ring, u64 first)
{
	lockdep_assert_held(&ring->lock);

	if (first == ring->head)
		vtile_ring_start_clock(ring);
	for (u64 seq = first; seq != ring->tail; seq++)
		vtile_ring_write_entry(ring, seq);

	vtile_write(ring->vdev, VTILE_REG_RING_TAIL, ring->tail - ring->base);
	queue_delayed_work(ring->watchdog_wq, &ring->watchdog, ring->watchdog_period);
}

static void vtile_ring_fail_head(struct vtile_ring *ring, int error)
{
	struct vtile_job *job = vtile_ring_job(ring, ring->head++);

	/* The device may have run all of the job, or not even have seen its flags. */
	job->ctx->caches_valid = false;
	job->outcome.fault = VTILE_FAULT_CANCELLED;
	vtile_job_finish(job, NULL, error);
}

static void vtile_ring_finish_head(struct vtile_ring *ring, struct vtile_result *result)
{
	struct vtile_job *job = vtile_ring_job(ring, ring->head++);
	u64 *counters = (__force u64 *)result->counters;

	if (job->outcome.fault == VTILE_FAULT_NONE) {
		job->outcome.fault = le32_to_cpu(result->fault);
		job->outcome.fault_address = le32_to_cpu(result->fault_address);
	}
	for (u32 slot = 0; slot < ring->vdev->counter_slots; slot++)
		le64_to_cpus(&counters[slot]);

	vtile_ring_start_clock(ring);
	vtile_job_finish(job, counters, vtile_fault_errno(job->outcome.fault));
}

/* Finishes the jobs whose results have arrived. */
static void vtile_ring_retire(struct vtile_ring *ring)
{
	lockdep_assert_held(&ring->lock);

	while (ring->head != ring->tail) {
		struct vtile_result *result = ring->results +
					      vtile_ring_result_offset(ring, ring->head);

		if (le64_to_cpu(READ_ONCE(result->fence)) != ring->head)
			break;

		/* The device writes the fence last. */
		dma_rmb();
		vtile_ring_finish_head(ring, result);
	}
}

static void vtile_ring_kill(struct vtile_ring *ring, int error)
{
	lockdep_assert_held(&ring->lock);

	WRITE_ONCE(ring->dead, error);
	while (ring->head != ring->tail)
		vtile_ring_fail_head(ring, error);
}

bool vtile_ring_is_dead(struct vtile_ring *ring)
{
	return READ_ONCE(ring->dead);
}

/* The scheduler's credits see to it that there is room. */
void vtile_ring_push(struct vtile_ring *ring, struct vtile_job *job)
{
	spin_lock_irq(&ring->lock);
	ring->jobs[ring->tail++ % VTILE_RING_DEPTH] = job;
	if (ring->dead)
		vtile_ring_fail_head(ring, ring->dead);
	else if (!ring->stopped)
		vtile_ring_kick(ring, ring->tail - 1);
	spin_unlock_irq(&ring->lock);
}

static void vtile_ring_begin_reset(struct vtile_ring *ring)
{
	lockdep_assert_held(&ring->lock);

	ring->stopped = true;
	vtile_write(ring->vdev, VTILE_REG_RESET, 1);
}

/* Resets the device. Afterwards it touches no memory, even if that failed. */
static int vtile_ring_stop(struct vtile_ring *ring)
{
	spin_lock_irq(&ring->lock);
	vtile_ring_begin_reset(ring);
	spin_unlock_irq(&ring->lock);

	return vtile_device_wait(ring->vdev, VTILE_STATUS_RESETTING);
}

static void vtile_ring_start(struct vtile_ring *ring)
{
	struct vtile_device *vdev = ring->vdev;

	pci_set_master(to_pci_dev(vdev->drm.dev));
	vtile_write(vdev, VTILE_REG_RING_BASE_LO, lower_32_bits(ring->entries_dma));
	vtile_write(vdev, VTILE_REG_RING_BASE_HI, upper_32_bits(ring->entries_dma));
	vtile_write(vdev, VTILE_REG_RING_ENTRIES, VTILE_RING_DEPTH);

	spin_lock_irq(&ring->lock);
	ring->stopped = false;
	ring->base = ring->head;
	if (ring->head != ring->tail)
		vtile_ring_kick(ring, ring->head);
	spin_unlock_irq(&ring->lock);
}

static void vtile_ring_blame_head(struct vtile_ring *ring, const char *cause)
{
	struct vtile_job *job = vtile_ring_job(ring, ring->head);
	struct vtile_ctx *ctx = job->ctx;

	drm_warn(&ring->vdev->drm, "reset: job %llu \"%*pE\" of %s[%d] %s\n", job->number,
		 (int)strlen(job->label), job->label, ctx->comm, ctx->pid, cause);
	trace_vtile_job_hang(job);
	atomic_inc(&ctx->resets);
	WRITE_ONCE(ctx->cancelled, true);
	vtile_ring_fail_head(ring, -ETIME);
}

/* @hung was the head, and @tail the tail, when the reset began. */
static void vtile_ring_recover(struct vtile_ring *ring, u64 hung, u64 tail, const char *cause)
{
	int ret = vtile_device_wait(ring->vdev, VTILE_STATUS_RESETTING);

	spin_lock_irq(&ring->lock);
	vtile_ring_retire(ring);
	if (ring->head == hung)
		vtile_ring_blame_head(ring, cause);
	else if (ring->head != tail)
		/* It finished after all. The next may have begun, and must not run twice. */
		vtile_ring_fail_head(ring, -ECANCELED);
	if (ret)
		vtile_ring_kill(ring, ret);
	spin_unlock_irq(&ring->lock);

	if (!ret)
		vtile_ring_start(ring);
}

/* Says what is wrong with the oldest job, or returns NULL. */
static const char *vtile_ring_diagnose(struct vtile_ring *ring)
{
	const struct vtile_params *params = ring->vdev->params;
	u32 progress = vtile_read(ring->vdev, VTILE_REG_PROGRESS);

	if (progress != ring->progress) {
		ring->progress = progress;
		ring->progress_at = jiffies;
	}

	if (vtile_read(ring->vdev, VTILE_REG_STATUS) & VTILE_STATUS_HALTED)
		return "was running when the device halted";
	if (time_is_before_jiffies(ring->progress_at + msecs_to_jiffies(params->hang_ms)))
		return "made no progress for hang_ms";
	if (time_is_before_jiffies(ring->started_at + msecs_to_jiffies(params->job_limit_ms)))
		return "ran for more than job_limit_ms";
	return NULL;
}

static void vtile_ring_watchdog(struct work_struct *work)
{
	struct vtile_ring *ring = container_of(work, struct vtile_ring, watchdog.work);
	bool cookie = dma_fence_begin_signalling();
	const char *cause = NULL;
	u64 head, tail;

	spin_lock_irq(&ring->lock);
	vtile_ring_retire(ring);
	head = ring->head;
	tail = ring->tail;
	if (head != tail) {
		cause = vtile_ring_diagnose(ring);
		if (cause)
			vtile_ring_begin_reset(ring);
		else
			queue_delayed_work(ring->watchdog_wq, &ring->watchdog,
					   ring->watchdog_period);
	}
	spin_unlock_irq(&ring->lock);

	if (cause)
		vtile_ring_recover(ring, head, tail, cause);
	dma_fence_end_signalling(cookie);
}

static irqreturn_t vtile_ring_job_irq(int irq, void *data)
{
	struct vtile_ring *ring = data;

	spin_lock(&ring->lock);
	vtile_ring_retire(ring);
	spin_unlock(&ring->lock);
	return IRQ_HANDLED;
}

static irqreturn_t vtile_ring_halt_irq(int irq, void *data)
{
	struct vtile_ring *ring = data;

	mod_delayed_work(ring->watchdog_wq, &ring->watchdog, 0);
	return IRQ_HANDLED;
}

/* Stops the device for good, and ends every job, now and later, with ENODEV. */
void vtile_ring_unplug(struct vtile_ring *ring)
{
	disable_delayed_work_sync(&ring->watchdog);
	vtile_ring_stop(ring);
	pci_clear_master(to_pci_dev(ring->vdev->drm.dev));

	spin_lock_irq(&ring->lock);
	vtile_ring_retire(ring);
	vtile_ring_kill(ring, -ENODEV);
	spin_unlock_irq(&ring->lock);
}

static int vtile_ring_alloc(struct vtile_ring *ring)
{
	struct device *dev = ring->vdev->drm.dev;

	ring->result_size = struct_size_t(struct vtile_result, counters, ring->vdev->counter_slots);
	ring->entries = dmam_alloc_coherent(dev, VTILE_RING_DEPTH * sizeof(*ring->entries),
					    &ring->entries_dma, GFP_KERNEL);
	ring->results = dmam_alloc_coherent(dev, VTILE_RING_DEPTH * ring->result_size,
					    &ring->results_dma, GFP_KERNEL);
	return ring->entries && ring->results ? 0 : -ENOMEM;
}

static void vtile_ring_destroy_wq(struct drm_device *drm, void *wq)
{
	destroy_workqueue(wq);
}

static int vtile_ring_init_watchdog(struct vtile_ring *ring)
{
	const struct vtile_params *params = ring->vdev->params;
	u32 shortest_ms = min(params->hang_ms, params->job_limit_ms);

	ring->watchdog_period = msecs_to_jiffies(shortest_ms / VTILE_WATCHDOG_SAMPLES);
	INIT_DELAYED_WORK(&ring->watchdog, vtile_ring_watchdog);
	ring->watchdog_wq = alloc_ordered_workqueue("vtile-watchdog", WQ_MEM_RECLAIM);
	if (!ring->watchdog_wq)
		return -ENOMEM;

	return drmm_add_action_or_reset(&ring->vdev->drm, vtile_ring_destroy_wq, ring->watchdog_wq);
}

static int vtile_ring_request_irqs(struct vtile_ring *ring)
{
	struct pci_dev *pdev = to_pci_dev(ring->vdev->drm.dev);
	int ret;

	ret = devm_request_irq(&pdev->dev, pci_irq_vector(pdev, VTILE_VECTOR_JOB),
			       vtile_ring_job_irq, 0, "vtile-job", ring);
	if (ret)
		return ret;

	return devm_request_irq(&pdev->dev, pci_irq_vector(pdev, VTILE_VECTOR_HALT),
				vtile_ring_halt_irq, 0, "vtile-halt", ring);
}

int vtile_ring_init(struct vtile_device *vdev)
{
	struct vtile_ring *ring;
	int ret;

	ring = drmm_kzalloc(&vdev->drm, sizeof(*ring), GFP_KERNEL);
	if (!ring)
		return -ENOMEM;

	ring->vdev = vdev;
	/* A fence value of 0 would match the zeroed results. */
	ring->head = 1;
	ring->tail = 1;
	spin_lock_init(&ring->lock);
	vdev->ring = ring;

	ret = vtile_ring_init_watchdog(ring);
	if (ret)
		return ret;

	ret = vtile_ring_alloc(ring);
	if (ret)
		return ret;

	ret = vtile_ring_stop(ring);
	if (ret)
		return ret;

	ret = vtile_ring_request_irqs(ring);
	if (ret)
		return ret;

	vtile_ring_start(ring);
	return 0;
}
