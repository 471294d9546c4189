// SPDX-License-Identifier: MIT
/* The registers and the ring, over the real engine, with the test standing where the driver does. */

#include <kselftest_harness.h>
#include <pthread.h>
#include <vtile/packets.h>

#include "fake_bus.h"
#include "gpu/frontend/frontend.h"

#define RING_ENTRIES 4
#define COMMANDS 0x100000u
#define COMMANDS_PAGES 512
#define BUFFER 0x1000000u
#define BUFFER_SIZE (8u << 20)
#define FIRST_FENCE 0xfe00000000000001ull
#define JOB_IRQ (1u << VTILE_VECTOR_JOB)
#define HALT_IRQ (1u << VTILE_VECTOR_HALT)

FIXTURE(device)
{
	struct vt_settings settings;
	struct vt_engine *engine;
	struct vt_frontend *frontend;
	struct fake_bus *fake;
	pthread_t thread;
	uint64_t ring, results;
	uint32_t tail;
	/* The job being built. */
	struct vtile_ring_entry job;
};

typedef FIXTURE_DATA(device) device_t;

static uint32_t get(device_t *d, uint32_t offset)
{
	uint32_t value;

	vt_frontend_read(d->frontend, offset, &value);
	return value;
}

static bool set(device_t *d, uint32_t offset, uint32_t value)
{
	return vt_frontend_write(d->frontend, offset, value);
}

static void set_ring(device_t *d, uint64_t base, uint32_t entries)
{
	set(d, VTILE_REG_RING_BASE_LO, base);
	set(d, VTILE_REG_RING_BASE_HI, base >> 32);
	set(d, VTILE_REG_RING_ENTRIES, entries);
	d->tail = 0;
}

static void restart(device_t *d)
{
	vt_frontend_reset(d->frontend);
	set_ring(d, d->ring, RING_ENTRIES);
}

static void emit(device_t *d, uint32_t type, const void *packet, uint32_t size)
{
	uint8_t *to = fake_byte(d->fake, d->job.page_directory, COMMANDS + d->job.commands_size);
	uint32_t header = VTILE_PACKET_HEADER(type, size);

	memcpy(mempcpy(to, &header, sizeof(header)), packet, size);
	d->job.commands_size += sizeof(header) + size;
}

static void emit_fill(device_t *d, uint32_t address, uint32_t size, uint8_t value)
{
	struct vtile_packet_fill fill = { address, size, {} };

	memset(fill.pattern, value, sizeof(fill.pattern));
	emit(d, VTILE_PACKET_FILL, &fill, sizeof(fill));
}

static void emit_copy(device_t *d, uint32_t to, uint32_t from, uint32_t size)
{
	struct vtile_packet_copy copy = {
		.src.surface = { from, size, VTILE_FORMAT_R8_UINT, VTILE_LAYOUT_LINEAR },
		.dst.surface = { to, size, VTILE_FORMAT_R8_UINT, VTILE_LAYOUT_LINEAR },
		.width = size,
		.height = 1,
		.samples = 1,
	};

	emit(d, VTILE_PACKET_COPY, &copy, sizeof(copy));
}

/* Clears the first 256 KiB of the buffer to 0xff. */
static void emit_pass(device_t *d)
{
	struct vtile_packet_begin_pass begin = { .width = 256, .height = 256, .samples = 1 };
	struct vtile_packet_end_pass end = {};

	begin.color[0] = (struct vtile_attachment){
		.surface = { BUFFER, 1024, VTILE_FORMAT_RGBA8_UNORM, VTILE_LAYOUT_LINEAR },
		.load = VTILE_LOAD_CLEAR,
		.clear.f = { 1, 1, 1, 1 },
	};
	emit(d, VTILE_PACKET_BEGIN_PASS, &begin, sizeof(begin));
	emit(d, VTILE_PACKET_END_PASS, &end, sizeof(end));
	d->job.cache_tile_width = 32 * get(d, VTILE_REG_TILE_COLUMNS);
	d->job.cache_tile_height = 32 * get(d, VTILE_REG_TILE_ROWS);
}

/* Queues the job. Each result lies across two pages. */
static struct vtile_result *submit(device_t *d)
{
	struct vtile_ring_entry *entry = fake_host(d->fake, d->ring);
	uint64_t result = d->results + d->tail % RING_ENTRIES * 4 * PAGE + PAGE - 16;

	entry += d->tail % RING_ENTRIES;
	*entry = d->job;
	entry->result = d->job.result ? d->job.result : result;
	entry->fence = FIRST_FENCE + d->tail;
	d->job.commands_size = 0;
	memset(fake_host(d->fake, result), 0, sizeof(struct vtile_result));
	set(d, VTILE_REG_RING_TAIL, ++d->tail);
	return fake_host(d->fake, result);
}

static unsigned int wait_for_interrupts(device_t *d)
{
	unsigned int vectors;

	while (!(vectors = vt_frontend_take_interrupts(d->frontend)))
		sem_wait(&d->fake->notified);
	return vectors;
}

static void wait_until_idle(device_t *d)
{
	while (get(d, VTILE_REG_STATUS) ||
	       get(d, VTILE_REG_RING_HEAD) != get(d, VTILE_REG_RING_TAIL))
		sem_wait(&d->fake->notified);
}

static struct vtile_result *run(device_t *d)
{
	struct vtile_result *result = submit(d);

	wait_until_idle(d);
	return result;
}

static bool filled(device_t *d, uint32_t address, uint32_t size, uint8_t value)
{
	return fake_filled(d->fake, d->job.page_directory, address, size, value);
}

static void invalidate(device_t *d, uint32_t address, uint32_t pages)
{
	set(d, VTILE_REG_TLB_FIRST_PAGE, address / PAGE);
	set(d, VTILE_REG_TLB_PAGES, pages);
	set(d, VTILE_REG_TLB_INVALIDATE, d->job.space);
}

/* Starts a job that fills the buffer's second page with 1, and holds it as it maps that page. */
static struct vtile_result *submit_held(device_t *d)
{
	struct vtile_result *result;

	d->fake->gate = fake_dma(d->fake, d->job.page_directory, BUFFER + PAGE);
	emit_fill(d, BUFFER + PAGE, PAGE, 1);
	result = submit(d);
	sem_wait(&d->fake->at_gate);
	return result;
}

/* Starts a job that writes 512 GiB, far more than it can before the test times out. */
static struct vtile_result *submit_endless(device_t *d)
{
	struct vtile_result *result;

	d->fake->gate = fake_dma(d->fake, d->job.page_directory, BUFFER);
	for (uint32_t i = 0; i < 65536; i++)
		emit_fill(d, BUFFER, BUFFER_SIZE, 1 + i % 255);
	result = submit(d);
	sem_wait(&d->fake->at_gate);
	sem_post(&d->fake->gate_open);
	return result;
}

static void *serve(void *frontend)
{
	vt_frontend_serve(frontend);
	return NULL;
}

FIXTURE_VARIANT(device)
{
	bool shared;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(device, shared_ram) { true };
FIXTURE_VARIANT_ADD(device, private_ram) { false };
/* clang-format on */

FIXTURE_SETUP(device)
{
	char error[VT_ERROR_SIZE];

	vt_settings_init(&self->settings);
	self->settings.threads = 2;
	self->settings.gpcs = 3;
	self->engine = vt_engine_create(&self->settings, getenv("SHADER_COMPILER"), error);
	ASSERT_NE(NULL, self->engine) TH_LOG("%s", error);
	self->fake = fake_bus_create(variant->shared);
	self->frontend = vt_frontend_create(&self->fake->bus, self->engine, &self->settings);
	ASSERT_EQ(0, pthread_create(&self->thread, NULL, serve, self->frontend));

	self->ring = fake_alloc(self->fake, 1);
	self->results = fake_alloc(self->fake, 4 * RING_ENTRIES);
	self->job = (struct vtile_ring_entry){
		.context = VTILE_MAX_CONTEXTS - 1,
		.space = VTILE_MAX_SPACES - 1,
		.commands = COMMANDS,
		.page_directory = fake_directory(self->fake),
	};
	fake_map(self->fake, self->job.page_directory, COMMANDS, COMMANDS_PAGES, READ_ONLY, false);
	fake_map(self->fake, self->job.page_directory, BUFFER, BUFFER_SIZE / PAGE, WRITABLE, true);
	set_ring(self, self->ring, RING_ENTRIES);
}

FIXTURE_TEARDOWN(device)
{
	vt_frontend_stop(self->frontend);
	pthread_join(self->thread, NULL);
	EXPECT_EQ(0, fake_count_mappings());
	vt_frontend_destroy(self->frontend);
	vt_engine_destroy(self->engine);
	vt_settings_finish(&self->settings);
	fake_bus_destroy(self->fake);
}

TEST_F(device, registers)
{
	uint32_t value = 1;

	EXPECT_FALSE(set(self, VTILE_REG_GPCS, 9));
	EXPECT_EQ(3, get(self, VTILE_REG_GPCS));
	EXPECT_EQ(self->settings.sms_per_gpc, get(self, VTILE_REG_SMS_PER_GPC));
	EXPECT_EQ(self->settings.l2_size, get(self, VTILE_REG_L2_SIZE));
	EXPECT_EQ(vt_settings_tile_portion(&self->settings), get(self, VTILE_REG_L2_TILE_PORTION));
	EXPECT_EQ(self->settings.texel_size, get(self, VTILE_REG_TEXEL_CACHE_SIZE));
	EXPECT_EQ(1, get(self, VTILE_REG_MODEL));
	EXPECT_EQ(2, get(self, VTILE_REG_THREADS));
	EXPECT_EQ(self->ring >> 32, get(self, VTILE_REG_RING_BASE_HI));
	EXPECT_FALSE(vt_frontend_read(self->frontend, 0x400, &value));
	EXPECT_EQ(0, value);
}

TEST_F(device, fill_and_copy)
{
	struct vtile_result *result;

	emit_fill(self, BUFFER + 5, 3 * PAGE, 0x5a);
	emit_copy(self, BUFFER + 600 * PAGE, BUFFER + 5, 3 * PAGE + 1);
	result = submit(self);
	EXPECT_EQ(JOB_IRQ, wait_for_interrupts(self));
	EXPECT_EQ(FIRST_FENCE, result->fence);
	EXPECT_EQ(VTILE_FAULT_NONE, result->fault);
	EXPECT_TRUE(filled(self, BUFFER, 5, 0));
	EXPECT_TRUE(filled(self, BUFFER + 600 * PAGE, 3 * PAGE, 0x5a));
	EXPECT_TRUE(filled(self, BUFFER + 603 * PAGE, PAGE, 0));
	EXPECT_TRUE(self->fake->dirty[((uint8_t *)result - self->fake->ram) / PAGE]);
}

TEST_F(device, cleared_pass)
{
	__le64 *counters = fake_host(self->fake, self->results + PAGE + 16);
	size_t slots = VTILE_COUNTER_SLOTS(3 * self->settings.sms_per_gpc);

	counters[slots - 1] = counters[slots] = 77;
	emit_pass(self);
	EXPECT_EQ(VTILE_FAULT_NONE, run(self)->fault);
	EXPECT_TRUE(filled(self, BUFFER, 256 << 10, 0xff));
	EXPECT_TRUE(filled(self, BUFFER + (256 << 10), PAGE, 0));
	EXPECT_EQ(1, counters[VTILE_COUNTER_passes]);
	EXPECT_NE(77, counters[slots - 1]);
	EXPECT_EQ(77, counters[slots]);
}

TEST_F(device, full_ring_wraps)
{
	for (uint32_t lap = 0; lap < 3; lap++) {
		struct vtile_result *results[RING_ENTRIES];
		uint32_t progress = get(self, VTILE_REG_PROGRESS);

		vt_frontend_set_pause(self->frontend, true);
		for (uint32_t i = 0; i < RING_ENTRIES; i++)
			results[i] = submit(self);
		EXPECT_EQ(lap * RING_ENTRIES, get(self, VTILE_REG_RING_HEAD));
		vt_frontend_set_pause(self->frontend, false);
		wait_until_idle(self);
		for (uint32_t i = 0; i < RING_ENTRIES; i++) {
			EXPECT_EQ(FIRST_FENCE + lap * RING_ENTRIES + i, results[i]->fence);
		}
		EXPECT_NE(progress, get(self, VTILE_REG_PROGRESS));
	}
}

TEST_F(device, fault_spares_the_next_job)
{
	struct vtile_result *result;

	emit_fill(self, COMMANDS + PAGE, 4, 1);
	result = run(self);
	EXPECT_EQ(VTILE_FAULT_PAGE_WRITE, result->fault);
	EXPECT_EQ(COMMANDS + PAGE, result->fault_address);
	emit_copy(self, BUFFER, BUFFER + BUFFER_SIZE - 4, 8);
	result = run(self);
	EXPECT_EQ(VTILE_FAULT_PAGE_READ, result->fault);
	EXPECT_EQ(BUFFER + BUFFER_SIZE, result->fault_address);
	emit_fill(self, BUFFER, 4, 1);
	EXPECT_EQ(VTILE_FAULT_NONE, run(self)->fault);
}

TEST_F(device, bad_entry_fails_its_job)
{
	const struct vtile_ring_entry good = self->job;
	struct vtile_ring_entry bad[] = { good, good, good, good, good, good };

	bad[0].flags = 2;
	bad[1].context++;
	bad[2].space++;
	bad[3].page_directory += 8;
	bad[4].reserved0 = 1;
	bad[5].reserved1 = 1;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		self->job = bad[i];
		EXPECT_EQ(VTILE_FAULT_JOB, run(self)->fault) TH_LOG("entry %zu", i);
	}
	self->job = good;
	EXPECT_EQ(VTILE_FAULT_NONE, run(self)->fault);
}

TEST_F(device, bad_ring_halts_until_reset)
{
	const struct {
		uint64_t base, result;
		uint32_t entries, skip, cause;
	} cases[] = {
		{ self->ring, 0, 0, 0, VTILE_HALT_RING_SETUP },
		{ self->ring, 0, 3, 0, VTILE_HALT_RING_SETUP },
		{ self->ring, 0, 2 * VTILE_MAX_RING_ENTRIES, 0, VTILE_HALT_RING_SETUP },
		{ self->ring + 32, 0, 4, 0, VTILE_HALT_RING_SETUP },
		{ self->ring, 0, 4, 4, VTILE_HALT_RING_OVERRUN },
		{ self->ring, 0, 4, -2, VTILE_HALT_RING_OVERRUN },
		{ NOT_RAM, 0, 4, 0, VTILE_HALT_RING_READ },
		{ self->ring, NOT_RAM, 4, 0, VTILE_HALT_RESULT_WRITE },
		{ self->ring, FAKE_RAM_END - 64, 4, 0, VTILE_HALT_RESULT_WRITE },
		{ self->ring, self->results + 4, 4, 0, VTILE_HALT_RESULT_WRITE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		set_ring(self, cases[i].base, cases[i].entries);
		self->tail = cases[i].skip;
		self->job.result = cases[i].result;
		submit(self);
		EXPECT_EQ(HALT_IRQ, wait_for_interrupts(self));
		EXPECT_EQ(cases[i].cause, get(self, VTILE_REG_HALT_CAUSE)) TH_LOG("case %zu", i);
		EXPECT_EQ(VTILE_STATUS_HALTED, get(self, VTILE_REG_STATUS));
		EXPECT_EQ(0, get(self, VTILE_REG_RING_HEAD));
		set(self, VTILE_REG_RESET, 1);
	}
	self->job.result = 0;
	set_ring(self, self->ring, RING_ENTRIES);
	EXPECT_EQ(FIRST_FENCE, run(self)->fence);
}

/* The cycles of a copy, which is quicker when the modelled L2 holds its source. */
static uint64_t copy_cycles(device_t *d, uint32_t context, uint32_t flags)
{
	d->job.context = context;
	d->job.flags = flags;
	emit_copy(d, BUFFER + 16 * PAGE, BUFFER, 8 * PAGE);
	return run(d)->counters[VTILE_COUNTER_cycles];
}

TEST_F(device, contexts_keep_their_caches)
{
	uint64_t cold = copy_cycles(self, 0, 0);
	uint64_t warm = copy_cycles(self, 0, 0);

	EXPECT_LT(warm, cold);
	EXPECT_EQ(cold, copy_cycles(self, 5, 0));
	EXPECT_EQ(cold, copy_cycles(self, 0, VTILE_JOB_NEW_CONTEXT));
	EXPECT_EQ(warm, copy_cycles(self, 5, 0));
	set(self, VTILE_REG_RESET, 1);
	set_ring(self, self->ring, RING_ENTRIES);
	EXPECT_EQ(warm, copy_cycles(self, 5, 0));
	restart(self);
	EXPECT_EQ(cold, copy_cycles(self, 5, 0));
}

TEST_F(device, ways_to_drop_translations)
{
	for (int way = 0; way < 4; way++) {
		emit_fill(self, BUFFER, PAGE, 1);
		run(self);
		fake_map(self->fake, self->job.page_directory, BUFFER, 1, WRITABLE, false);
		if (way == 0)
			invalidate(self, BUFFER, UINT32_MAX);
		else if (way == 1)
			restart(self);
		else if (way == 2)
			vt_frontend_memory_changed(self->frontend);
		else
			vt_frontend_abort_dma(self->frontend);
		EXPECT_EQ(0, get(self, VTILE_REG_STATUS));
		emit_fill(self, BUFFER, PAGE, 2);
		run(self);
		EXPECT_TRUE(filled(self, BUFFER, PAGE, 2)) TH_LOG("way %d", way);
	}
}

TEST_F(device, reset_does_not_move_a_half_written_invalidation)
{
	set(self, VTILE_REG_TLB_FIRST_PAGE, 7);
	set(self, VTILE_REG_TLB_PAGES, 3);
	set(self, VTILE_REG_RESET, 1);
	EXPECT_EQ(7, get(self, VTILE_REG_TLB_FIRST_PAGE));
	EXPECT_EQ(3, get(self, VTILE_REG_TLB_PAGES));
	restart(self);
	EXPECT_EQ(0, get(self, VTILE_REG_TLB_FIRST_PAGE));
	EXPECT_EQ(0, get(self, VTILE_REG_TLB_PAGES));
}

TEST_F(device, job_is_not_disturbed_by_other_pages)
{
	struct vtile_result *result = submit_held(self);

	invalidate(self, BUFFER, 1);
	invalidate(self, BUFFER + 2 * PAGE, UINT32_MAX);
	vt_frontend_memory_changed(self->frontend);
	EXPECT_EQ(VTILE_STATUS_BUSY, get(self, VTILE_REG_STATUS));
	EXPECT_EQ(-1, sem_trywait(&self->fake->released));
	sem_post(&self->fake->gate_open);
	sem_wait(&self->fake->released);
	EXPECT_EQ(FIRST_FENCE, result->fence);
	EXPECT_EQ(VTILE_FAULT_NONE, result->fault);
	EXPECT_TRUE(filled(self, BUFFER + PAGE, PAGE, 1));
}

TEST_F(device, invalidating_a_used_page_stops_the_job)
{
	struct vtile_result *result = submit_held(self);

	invalidate(self, BUFFER, 2);
	EXPECT_EQ(VTILE_STATUS_BUSY | VTILE_STATUS_INVALIDATING, get(self, VTILE_REG_STATUS));
	sem_post(&self->fake->gate_open);
	wait_until_idle(self);
	EXPECT_EQ(VTILE_FAULT_PAGE_READ, result->fault);
	EXPECT_EQ(BUFFER + PAGE, result->fault_address);
	emit_fill(self, BUFFER, 2 * PAGE, 2);
	EXPECT_EQ(VTILE_FAULT_NONE, run(self)->fault);
}

TEST_F(device, reset_discards_running_and_queued_jobs)
{
	struct vtile_result *running = submit_held(self);
	struct vtile_result *queued = submit(self);

	set(self, VTILE_REG_RESET, 1);
	EXPECT_EQ(VTILE_STATUS_BUSY | VTILE_STATUS_RESETTING, get(self, VTILE_REG_STATUS));
	EXPECT_EQ(0, get(self, VTILE_REG_RING_TAIL));
	sem_post(&self->fake->gate_open);
	wait_until_idle(self);
	EXPECT_EQ(0, running->fence);
	EXPECT_EQ(0, queued->fence);
	EXPECT_EQ(0, vt_frontend_take_interrupts(self->frontend));
}

TEST_F(device, reset_ends_an_endless_job)
{
	for (int paused = 0; paused < 2; paused++) {
		submit_endless(self);
		vt_frontend_set_pause(self->frontend, paused);
		restart(self);
		EXPECT_EQ(0, get(self, VTILE_REG_STATUS));
		vt_frontend_set_pause(self->frontend, false);
		emit_fill(self, BUFFER, BUFFER_SIZE, 0);
		EXPECT_EQ(VTILE_FAULT_NONE, run(self)->fault);
		EXPECT_TRUE(filled(self, BUFFER, BUFFER_SIZE, 0));
		restart(self);
	}
}

TEST_F(device, pause_holds_a_job)
{
	uint32_t progress;

	submit_endless(self);
	vt_frontend_set_pause(self->frontend, true);
	progress = get(self, VTILE_REG_PROGRESS);
	usleep(20000);
	EXPECT_EQ(progress, get(self, VTILE_REG_PROGRESS));
	vt_frontend_set_pause(self->frontend, false);
	while (get(self, VTILE_REG_PROGRESS) == progress)
		usleep(1000);
	/* The teardown has to stop it. */
	EXPECT_EQ(VTILE_STATUS_BUSY, get(self, VTILE_REG_STATUS));
}

TEST_F(device, losing_the_bus_stops_the_job)
{
	struct vtile_result *result = submit_endless(self);

	self->fake->master = false;
	vt_frontend_abort_dma(self->frontend);
	EXPECT_EQ(VTILE_STATUS_HALTED, get(self, VTILE_REG_STATUS));
	EXPECT_EQ(0, result->fence);
}

/* Mostly values that make sense for some register, so that jobs do run. */
static uint32_t random_value(const device_t *d, unsigned int *seed)
{
	const uint32_t values[] = { 0, 1, 2, 4, d->ring, d->ring >> 32, d->job.space, -1 };
	uint32_t pick = rand_r(seed) % (ARRAY_SIZE(values) + 1);

	return pick < ARRAY_SIZE(values) ? values[pick] : (uint32_t)rand_r(seed);
}

TEST_F(device, random_register_writes)
{
	unsigned int seed = 1, seen = 0;

	emit_fill(self, BUFFER, 8 * PAGE, 1);
	for (uint32_t size = self->job.commands_size; self->tail < RING_ENTRIES; run(self))
		self->job.commands_size = size;
	vt_frontend_take_interrupts(self->frontend);

	for (int step = 0; step < 4000; step++) {
		uint32_t offset = (1 + rand_r(&seed) % 3) * 0x100 + rand_r(&seed) % 5 * 4;

		if (step % 16 == 0) {
			set(self, VTILE_REG_RESET, 1);
			set_ring(self, self->ring, RING_ENTRIES);
			set(self, VTILE_REG_RING_TAIL, RING_ENTRIES);
		}
		if (step % 64 == 0)
			seen |= wait_for_interrupts(self);
		set(self, offset, random_value(self, &seed));
		get(self, rand_r(&seed) % VTILE_REGS_SIZE);
		usleep(rand_r(&seed) % 100);
	}
	EXPECT_TRUE(seen & JOB_IRQ);

	restart(self);
	emit_fill(self, BUFFER, 8 * PAGE, 2);
	EXPECT_EQ(VTILE_FAULT_NONE, run(self)->fault);
	EXPECT_TRUE(filled(self, BUFFER, 8 * PAGE, 2));
}

TEST_HARNESS_MAIN
