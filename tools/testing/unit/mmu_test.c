// SPDX-License-Identifier: MIT
/* The MMU, with the test standing where the engine does. */

#include <fcntl.h>
#include <kselftest_harness.h>

#include "fake_bus.h"
#include "gpu/frontend/mmu.h"

#define SPACE 7
/* Three pages short of the end of a page table. */
#define BUFFER 0x401fd000u
#define SHADOW_LIMIT 1024

struct machine {
	struct fake_bus *fake;
	struct vt_mmu *mmu;
	struct vt_memory *memory;
	uint64_t directory;
	uint32_t fault_address;
};

static void start(struct machine *m, bool shared, uint32_t mappings)
{
	m->fake = fake_bus_create(shared);
	m->mmu = vt_mmu_create(&m->fake->bus, (struct vt_mmu_limits){ mappings, SHADOW_LIMIT });
	m->directory = fake_directory(m->fake);
	m->memory = vt_mmu_begin_job(m->mmu, SPACE, m->directory);
}

static void stop(struct machine *m)
{
	vt_mmu_end_job(m->mmu);
	vt_mmu_flush(m->mmu);
	vt_mmu_destroy(m->mmu);
	fake_bus_destroy(m->fake);
}

static void next_job_in(struct machine *m, uint32_t space, uint64_t directory)
{
	vt_mmu_end_job(m->mmu);
	m->memory = vt_mmu_begin_job(m->mmu, space, directory);
}

static void next_job(struct machine *m)
{
	next_job_in(m, SPACE, m->directory);
}

static enum vtile_fault acquire(struct machine *m, uint32_t address, uint64_t size, bool write)
{
	return m->memory->acquire(m->memory, address, size, write, &m->fault_address);
}

static enum vtile_fault fill(struct machine *m, uint32_t address, uint32_t size, uint8_t value)
{
	enum vtile_fault fault = acquire(m, address, size, true);

	if (!fault)
		memset(m->memory->base + address, value, size);
	return fault;
}

/* The byte that a job sees, or -1 after a fault. */
static int peek(struct machine *m, uint32_t address)
{
	return acquire(m, address, 1, false) ? -1 : m->memory->base[address];
}

static void map(struct machine *m, uint32_t address, uint32_t pages, uint64_t flags)
{
	fake_map(m->fake, m->directory, address, pages, flags, true);
}

static uint64_t *entry(struct machine *m, uint32_t address)
{
	return fake_entry(m->fake, m->directory, address);
}

static uint8_t *guest(struct machine *m, uint32_t address)
{
	return fake_byte(m->fake, m->directory, address);
}

static bool filled(struct machine *m, uint32_t address, uint32_t size, uint8_t value)
{
	return fake_filled(m->fake, m->directory, address, size, value);
}

static bool invalidate(struct machine *m, uint32_t space, uint32_t address, uint32_t pages)
{
	return vt_mmu_invalidate(m->mmu, space,
				 (struct vt_pages){ address / PAGE, address / PAGE + pages },
				 &m->fault_address);
}

/* What must hold however the pages get into the window. */
FIXTURE(mmu)
{
	struct machine m;
};

FIXTURE_VARIANT(mmu)
{
	bool shared;
	uint32_t mappings;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(mmu, mapped) { true, 32768 };
FIXTURE_VARIANT_ADD(mmu, over_budget) { true, 6 };
FIXTURE_VARIANT_ADD(mmu, private_ram) { false, 32768 };
/* clang-format on */

FIXTURE_SETUP(mmu)
{
	start(&self->m, variant->shared, variant->mappings);
}

FIXTURE_TEARDOWN(mmu)
{
	stop(&self->m);
}

#define M (&self->m)

TEST_F(mmu, scattered_pages_are_contiguous)
{
	map(M, BUFFER, 600, WRITABLE);
	for (uint32_t page = 0; page < 600; page++)
		memcpy(guest(M, BUFFER + page * PAGE), &page, sizeof(page));

	ASSERT_EQ(0, acquire(M, BUFFER, 600 * PAGE, false));
	for (uint32_t page = 0; page < 600; page++) {
		ASSERT_EQ(page, *(uint32_t *)(M->memory->base + BUFFER + page * PAGE));
	}
	EXPECT_LE(fake_count_mappings(), variant->shared ? variant->mappings : 0);
}

TEST_F(mmu, first_and_last_page)
{
	map(M, 0, 1, WRITABLE);
	map(M, -PAGE, 1, WRITABLE);
	ASSERT_EQ(0, fill(M, 0, 1, 1));
	ASSERT_EQ(0, fill(M, -PAGE, PAGE, 2));
	next_job(M);
	EXPECT_EQ(1, *guest(M, 0));
	EXPECT_TRUE(filled(M, -PAGE, PAGE, 2));
	EXPECT_EQ(VTILE_FAULT_PAGE_READ, acquire(M, 0, VT_WINDOW_SIZE, false));
	EXPECT_EQ(PAGE, M->fault_address);
}

TEST_F(mmu, hole_faults_and_is_not_cached)
{
	map(M, BUFFER, 8, WRITABLE);
	*entry(M, BUFFER + 5 * PAGE) &= ~VTILE_PTE_VALID;
	EXPECT_EQ(VTILE_FAULT_PAGE_READ, acquire(M, BUFFER + 9, 7 * PAGE, false));
	EXPECT_EQ(BUFFER + 5 * PAGE, M->fault_address);
	EXPECT_EQ(VTILE_FAULT_PAGE_WRITE, acquire(M, BUFFER + 5 * PAGE - 1, 2, true));
	EXPECT_EQ(BUFFER + 5 * PAGE, M->fault_address);
	EXPECT_EQ(0, acquire(M, BUFFER, 5 * PAGE, true));

	*entry(M, BUFFER + 5 * PAGE) |= VTILE_PTE_VALID;
	next_job(M);
	EXPECT_EQ(0, acquire(M, BUFFER, 8 * PAGE, true));
}

TEST_F(mmu, read_only_page_in_a_contiguous_run)
{
	fake_map(M->fake, M->directory, BUFFER, 3, WRITABLE, false);
	*entry(M, BUFFER + PAGE) &= ~VTILE_PTE_WRITE;
	EXPECT_EQ(0, acquire(M, BUFFER, 3 * PAGE, false));
	EXPECT_EQ(VTILE_FAULT_PAGE_WRITE, acquire(M, BUFFER, 3 * PAGE, true));
	EXPECT_EQ(BUFFER + PAGE, M->fault_address);
	EXPECT_EQ(0, fill(M, BUFFER + 2 * PAGE, PAGE, 1));
}

TEST_F(mmu, invalidation_takes_away_the_right_to_write)
{
	map(M, BUFFER, 1, WRITABLE);
	ASSERT_EQ(0, fill(M, BUFFER, PAGE, 1));
	next_job(M);
	*entry(M, BUFFER) &= ~VTILE_PTE_WRITE;
	invalidate(M, SPACE, BUFFER, 1);
	next_job(M);
	EXPECT_EQ(1, peek(M, BUFFER));
	EXPECT_EQ(VTILE_FAULT_PAGE_WRITE, acquire(M, BUFFER, 1, true));
}

TEST_F(mmu, only_ram_is_reached)
{
	uint64_t *table = (uint64_t *)fake_host(M->fake, M->directory) + (BUFFER >> 21);

	*entry(M, BUFFER) = (FAKE_RAM_END - PAGE) | WRITABLE;
	*entry(M, BUFFER + PAGE) = FAKE_RAM_END | WRITABLE;
	*entry(M, BUFFER + 2 * PAGE) = ~0ull;
	EXPECT_EQ(VTILE_FAULT_PAGE_READ, acquire(M, BUFFER, 2 * PAGE, false));
	EXPECT_EQ(BUFFER + PAGE, M->fault_address);
	EXPECT_EQ(-1, peek(M, BUFFER + 2 * PAGE));

	map(M, BUFFER - PAGE, 1, WRITABLE);
	*table &= ~VTILE_PTE_VALID;
	EXPECT_EQ(-1, peek(M, BUFFER - PAGE));
	*table = NOT_RAM | VTILE_PTE_VALID;
	EXPECT_EQ(-1, peek(M, BUFFER - PAGE));
	next_job_in(M, SPACE, NOT_RAM);
	EXPECT_EQ(-1, peek(M, BUFFER));
}

TEST_F(mmu, only_written_pages_are_dirty)
{
	map(M, BUFFER, 16, WRITABLE);
	ASSERT_EQ(0, acquire(M, BUFFER, 16 * PAGE, false));
	/* The second job finds its pages already in the window. */
	for (int job = 0; job < 2; job++) {
		memset(M->fake->dirty, 0, sizeof(M->fake->dirty));
		ASSERT_EQ(0, fill(M, BUFFER + 3 * PAGE - 1, 6 * PAGE, job + 1));
		next_job(M);
		for (uint32_t page = 0; page < 16; page++) {
			EXPECT_EQ(page >= 2 && page <= 8,
				  M->fake->dirty[(guest(M, BUFFER + page * PAGE) - M->fake->ram) /
						 PAGE]);
		}
	}
}

TEST_F(mmu, guest_writes_beside_a_job_survive)
{
	map(M, BUFFER, 16, WRITABLE);
	ASSERT_EQ(0, acquire(M, BUFFER, 16 * PAGE, true));
	M->memory->base[BUFFER + 15 * PAGE + 1] = 1;
	*guest(M, BUFFER + 15 * PAGE + 2) = 2;
	/* Asking again must not fetch the page over what the job wrote. */
	EXPECT_EQ(1, peek(M, BUFFER + 15 * PAGE + 1));
	next_job(M);
	EXPECT_EQ(0, memcmp(guest(M, BUFFER + 15 * PAGE), "\0\1\2\0", 4));
	EXPECT_EQ(2, peek(M, BUFFER + 15 * PAGE + 2));
}

TEST_F(mmu, translations_last_until_invalidated)
{
	unsigned int translations;

	map(M, BUFFER, 8, WRITABLE);
	ASSERT_EQ(0, fill(M, BUFFER, 8 * PAGE, 1));
	next_job(M);
	map(M, BUFFER, 8, WRITABLE);
	translations = M->fake->translations;
	EXPECT_EQ(1, peek(M, BUFFER + 4 * PAGE));
	EXPECT_EQ(translations, (unsigned int)M->fake->translations);
	next_job(M);

	EXPECT_FALSE(invalidate(M, SPACE + 1, BUFFER, 8));
	EXPECT_FALSE(invalidate(M, SPACE, BUFFER + 2 * PAGE, 3));
	next_job(M);
	for (uint32_t page = 0; page < 8; page++) {
		EXPECT_EQ(page < 2 || page > 4, peek(M, BUFFER + page * PAGE));
	}
}

TEST_F(mmu, invalidation_under_a_job)
{
	map(M, BUFFER, 8, WRITABLE);
	ASSERT_EQ(0, acquire(M, BUFFER, 8 * PAGE, false));
	next_job(M);
	ASSERT_EQ(0, fill(M, BUFFER + 4 * PAGE, PAGE, 1));

	EXPECT_FALSE(invalidate(M, SPACE, BUFFER, 4));
	EXPECT_EQ(-1, peek(M, BUFFER + 3 * PAGE));
	EXPECT_TRUE(invalidate(M, SPACE, BUFFER, 8));
	EXPECT_EQ(BUFFER + 4 * PAGE, M->fault_address);
	EXPECT_EQ(1, M->memory->base[BUFFER + 4 * PAGE]);
}

TEST_F(mmu, spaces_are_apart)
{
	uint64_t directories[VT_MMU_CACHED_SPACES + 2];

	for (uint32_t id = 0; id < ARRAY_SIZE(directories); id++) {
		directories[id] = fake_directory(M->fake);
		fake_map(M->fake, directories[id], BUFFER, 1, WRITABLE, false);
		next_job_in(M, id, directories[id]);
		ASSERT_EQ(0, fill(M, BUFFER, PAGE, id));
	}
	for (uint32_t id = 0; id < ARRAY_SIZE(directories); id++) {
		next_job_in(M, id, directories[id]);
		EXPECT_EQ(id, peek(M, BUFFER));
	}
	EXPECT_LE(fake_count_mappings(), VT_MMU_CACHED_SPACES);

	/* A new directory under an old id inherits nothing. */
	next_job_in(M, VT_MMU_CACHED_SPACES, M->directory);
	EXPECT_EQ(-1, peek(M, BUFFER));
}

/* Remaps, invalidates, reads and writes at random, and follows along in a plain array. */
TEST_F(mmu, random_use)
{
	enum {
		PAGES = 96
	};
	static uint8_t expected[PAGES * PAGE];
	unsigned int seed = 1;

	map(M, BUFFER, PAGES, WRITABLE);
	for (int step = 0; step < 1500; step++) {
		uint32_t at = rand_r(&seed) % sizeof(expected);
		uint32_t size = 1 + rand_r(&seed) % (sizeof(expected) - at) % (12 * PAGE);
		uint32_t first = at / PAGE, pages = (size + PAGE - 1) / PAGE;

		switch (rand_r(&seed) % 6) {
		case 0:
			next_job(M);
			fake_map(M->fake, M->directory, BUFFER + first * PAGE, pages, WRITABLE,
				 step % 2);
			memset(expected + first * PAGE, 0, pages * PAGE);
			ASSERT_FALSE(invalidate(M, SPACE, BUFFER + first * PAGE, pages));
			next_job(M);
			break;
		case 1:
			next_job(M);
			ASSERT_EQ(expected[at], *guest(M, BUFFER + at));
			*guest(M, BUFFER + at) = ++expected[at];
			break;
		case 2:
		case 3:
			ASSERT_EQ(0, fill(M, BUFFER + at, size, step));
			memset(expected + at, step, size);
			break;
		default:
			ASSERT_EQ(0, acquire(M, BUFFER + at, size, false));
			ASSERT_EQ(0, memcmp(M->memory->base + BUFFER + at, expected + at, size));
		}
	}
	EXPECT_LE(fake_count_mappings(), variant->mappings);
}

/* What the guest can make the host hold. */
FIXTURE(limits)
{
	struct machine m;
};

#define BUDGET 64

FIXTURE_SETUP(limits)
{
	start(M, true, BUDGET);
}

FIXTURE_TEARDOWN(limits)
{
	stop(M);
}

TEST_F(limits, contiguous_pages_share_a_mapping)
{
	fake_map(M->fake, M->directory, 0, 200, WRITABLE, false);
	ASSERT_EQ(0, fill(M, 0, 200 * PAGE, 1));
	EXPECT_EQ(1, fake_count_mappings());
	EXPECT_TRUE(filled(M, 0, 200 * PAGE, 1));
}

TEST_F(limits, freed_buffers_give_back_their_mappings)
{
	for (uint32_t address = 0; address < 4 * BUDGET * 8 * PAGE; address += 8 * PAGE) {
		map(M, address, 4, WRITABLE);
		ASSERT_EQ(0, fill(M, address, 4 * PAGE, 1));
		ASSERT_EQ(4, fake_count_mappings());
		next_job(M);
		invalidate(M, SPACE, address, 4);
		next_job(M);
	}
}

TEST_F(limits, holes_do_not_exceed_the_budget)
{
	fake_map(M->fake, M->directory, 0, 400, WRITABLE, false);
	ASSERT_EQ(0, fill(M, 0, 400 * PAGE, 1));
	next_job(M);
	for (uint32_t page = 0; page < 400; page += 2)
		invalidate(M, SPACE, page * PAGE, 1);
	next_job(M);
	EXPECT_LE(fake_count_mappings(), BUDGET);
	EXPECT_EQ(1, peek(M, 399 * PAGE));
}

TEST_F(limits, idle_space_gives_way)
{
	map(M, BUFFER, 50, WRITABLE);
	ASSERT_EQ(0, fill(M, BUFFER, 50 * PAGE, 1));
	next_job_in(M, SPACE + 1, M->directory);
	ASSERT_EQ(0, fill(M, BUFFER, 50 * PAGE, 2));
	/* Only mapped pages show a write before the job ends. */
	EXPECT_TRUE(filled(M, BUFFER, 50 * PAGE, 2));
	EXPECT_EQ(50, fake_count_mappings());
}

TEST_F(limits, shadows_are_limited_for_each_job)
{
	const uint32_t half = SHADOW_LIMIT * PAGE;

	map(M, 0, 2 * SHADOW_LIMIT, WRITABLE);
	EXPECT_EQ(VTILE_FAULT_MEMORY, acquire(M, 0, 2 * half, false));
	for (uint32_t job = 0; job < 4; job++) {
		next_job(M);
		EXPECT_EQ(0, fill(M, job % 2 * half, half, job));
	}
	next_job(M);
	EXPECT_TRUE(filled(M, 0, half, 2));
	EXPECT_TRUE(filled(M, half, half, 3));
}

TEST_F(limits, refused_mapping_fails_only_its_job)
{
	int fd = M->fake->fd;

	map(M, BUFFER, 1, WRITABLE);
	M->fake->fd = open("/dev/null", O_RDWR);
	EXPECT_EQ(VTILE_FAULT_MEMORY, fill(M, BUFFER, PAGE, 1));
	close(M->fake->fd);
	M->fake->fd = fd;
	next_job(M);
	EXPECT_EQ(0, fill(M, BUFFER, PAGE, 1));
}

TEST_F(limits, cancel_stops_a_walk)
{
	map(M, BUFFER, 1, WRITABLE);
	vt_mmu_set_cancel(M->mmu, true);
	EXPECT_EQ(VTILE_FAULT_CANCELLED, acquire(M, BUFFER, 1, false));
	EXPECT_EQ(0, (unsigned int)M->fake->translations);
}

TEST_HARNESS_MAIN
