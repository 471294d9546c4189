// SPDX-License-Identifier: MIT

/* What the engine refuses, and how a job is stopped. */

#include <kselftest_harness.h>
#include <math.h>
#include <pthread.h>
#include <sys/mman.h>

#include "rig.h"

#define SIZE 300

/* A valid job with one packet of each type, in the order of the members. */
struct sample_job {
	struct vtile_packet_fill fill;
	struct vtile_packet_copy copy;
	struct vtile_packet_invalidate invalidate;
	struct vtile_packet_begin_pass pass;
	struct vtile_packet_buffer buffer;
	struct vtile_packet_texture texture;
	struct vtile_packet_attribute attribute;
	struct vtile_packet_viewport viewport;
	struct vtile_packet_scissor scissor;
	struct vtile_packet_raster raster;
	struct vtile_packet_depth_stencil tests;
	struct vtile_packet_blend blend;
	struct vtile_packet_draw draw;
	struct vtile_packet_end_pass end;
	const char *fragment_shader;
};

FIXTURE(commands)
{
	struct rig *rig;
	struct sample_job job;
};

FIXTURE_SETUP(commands)
{
	static const float corners[3][4] = { { -1, -1, 0, 1 }, { 3, -1, 0, 1 }, { -1, 3, 0, 1 } };
	struct rig *rig = rig_create("threads=3,loop-limit=4000000000");
	struct vtile_surface image = rig_surface(rig, VTILE_FORMAT_RGBA8_UNORM, 8, 8, 1);
	struct vtile_surface color = rig_surface(rig, VTILE_FORMAT_RGBA8_UNORM, SIZE, SIZE, 4);

	self->rig = rig;
	self->job = (struct sample_job){
		.fill = { image.address, 256, { ~0u, ~0u, ~0u, ~0u } },
		.copy = { { image }, { color }, 8, 8, 1 },
		.invalidate = { image.address, 64 },
		.pass = { SIZE, SIZE, 1, .color = { { color, .load = VTILE_LOAD_CLEAR } },
			  .depth = { rig_surface(rig, VTILE_FORMAT_Z32_FLOAT, SIZE, SIZE, 4) } },
		.buffer = { .address = rig_alloc(rig, NULL, 16), .size = 16 },
		.texture = { VTILE_STAGE_FRAGMENT, .format = image.format, .levels = 1,
			     .address = image.address, .width = 8, .height = 8, .depth = 1,
			     .level = { { .stride = image.stride } } },
		.attribute = { .format = VTILE_FORMAT_RGBA32_FLOAT,
			       .size = sizeof(corners),
			       .address = rig_alloc(rig, corners, sizeof(corners)),
			       .stride = 16 },
		.viewport = { { 150, 150, 0.5f }, { 150, 150, 0.5f } },
		.scissor = { 0, 0, SIZE, SIZE },
		.draw = { .index_size = 2,
			  .indices = rig_alloc(rig, (uint16_t[]){ 0, 1, 2 }, 6),
			  .count = 3,
			  .instances = 1 },
		.fragment_shader = ".fragment; sample r0, t0, r4; mov out0, r0..3",
	};
}

FIXTURE_TEARDOWN(commands)
{
	rig_destroy(self->rig);
}

static void emit_job(struct rig *rig, const struct sample_job *job)
{
	rig_emit_fill(rig, &job->fill);
	rig_emit_copy(rig, &job->copy);
	rig_emit_invalidate(rig, &job->invalidate);
	rig_emit_begin_pass(rig, &job->pass);
	rig_shader(rig, ".vertex; fadd position, in0, c0[0..3]");
	rig_shader(rig, job->fragment_shader);
	rig_emit_buffer(rig, &job->buffer);
	rig_emit_texture(rig, &job->texture);
	rig_emit_attribute(rig, &job->attribute);
	rig_emit_viewport(rig, &job->viewport);
	rig_emit_scissor(rig, &job->scissor);
	rig_emit_raster(rig, &job->raster);
	rig_emit_depth_stencil(rig, &job->tests);
	rig_emit_blend(rig, &job->blend);
	rig_emit_draw(rig, &job->draw);
	rig_emit_end_pass(rig, &job->end);
}

static enum vtile_fault run_job(struct rig *rig, const struct sample_job *job)
{
	emit_job(rig, job);
	return rig_run(rig);
}

static bool draws_white(struct rig *rig, const struct sample_job *job)
{
	uint32_t *last = rig_at(rig, job->pass.color[0].surface.address +
					     (SIZE - 1) * (job->pass.color[0].surface.stride + 4));

	*last = 0;
	return !run_job(rig, job) && *last == UINT32_MAX;
}

#define EXPECT_FAULT(fault, member, value)                               \
	do {                                                             \
		struct sample_job job = self->job;                       \
                                                                         \
		job.member = value;                                      \
		EXPECT_EQ(VTILE_FAULT_##fault, run_job(self->rig, &job)) \
		TH_LOG("with " #member " = " #value);                    \
	} while (0)

TEST_F(commands, each_bad_pass_field_is_refused)
{
	ASSERT_TRUE(draws_white(self->rig, &self->job));
	EXPECT_FAULT(PACKET, pass.width, 0);
	EXPECT_FAULT(PACKET, pass.height, VTILE_MAX_SIZE + 1);
	EXPECT_FAULT(PACKET, pass.samples, 2);
	EXPECT_FAULT(PACKET, pass.color[0].surface.format, VTILE_FORMAT_Z32_FLOAT);
	EXPECT_FAULT(PACKET, pass.color[0].surface.format, VTILE_FORMAT_COUNT);
	EXPECT_FAULT(PACKET, pass.color[0].surface.layout, VTILE_LAYOUT_COUNT);
	EXPECT_FAULT(PACKET, pass.color[0].surface.stride, 4 * SIZE - 4);
	EXPECT_FAULT(PACKET, pass.color[0].surface.address, RIG_START + 2);
	EXPECT_FAULT(PACKET, pass.color[0].load, VTILE_LOAD_COUNT);
	EXPECT_FAULT(PACKET, pass.color[0].store, VTILE_STORE_COUNT);
	EXPECT_FAULT(PACKET, pass.color[0].resolve, job.pass.color[0].surface);
	EXPECT_FAULT(PACKET, pass.color[4], job.pass.color[0]);
	EXPECT_FAULT(PACKET, pass.depth.surface.format, VTILE_FORMAT_R32_FLOAT);
	EXPECT_FAULT(PACKET, pass.stencil, job.pass.depth);
	EXPECT_FAULT(PACKET, end.flags, 1);
	EXPECT_TRUE(draws_white(self->rig, &self->job));
}

TEST_F(commands, each_bad_state_field_is_refused)
{
	EXPECT_FAULT(PACKET, buffer.stage, VTILE_STAGE_COUNT);
	EXPECT_FAULT(PACKET, buffer.slot, VTILE_MAX_BUFFERS);
	EXPECT_FAULT(PACKET, buffer.flags, 2);
	EXPECT_FAULT(PACKET, buffer.address, RIG_START + 1);
	EXPECT_FAULT(PACKET, texture.stage, VTILE_STAGE_COUNT);
	EXPECT_FAULT(PACKET, texture.slot, VTILE_MAX_TEXTURES);
	EXPECT_FAULT(PACKET, texture.levels, 0);
	EXPECT_FAULT(PACKET, attribute.slot, VTILE_MAX_ATTRIBUTES);
	EXPECT_FAULT(PACKET, attribute.flags, 2);
	EXPECT_FAULT(PACKET, attribute.format, VTILE_FORMAT_COUNT);
	EXPECT_FAULT(PACKET, viewport.scale[0], NAN);
	EXPECT_FAULT(PACKET, viewport.translate[1], VTILE_MAX_VIEWPORT);
	EXPECT_FAULT(PACKET, raster.flags, VTILE_RASTER_FLAGS + 1);
	EXPECT_FAULT(PACKET, raster.samples_off, 16);
	EXPECT_FAULT(PACKET, raster.offset_scale, INFINITY);
	EXPECT_FAULT(PACKET, tests.flags, 8);
	EXPECT_FAULT(PACKET, tests.depth_compare, VTILE_COMPARE_COUNT);
	EXPECT_FAULT(PACKET, tests.stencil[1].depth_fail, VTILE_STENCIL_OP_COUNT);
	EXPECT_FAULT(PACKET, blend.target[7].enable, 2);
	EXPECT_FAULT(PACKET, blend.target[0].alpha.dst, VTILE_FACTOR_COUNT);
}

TEST_F(commands, each_bad_draw_and_copy_field_is_refused)
{
	EXPECT_FAULT(PACKET, draw.topology, VTILE_TOPOLOGY_COUNT);
	EXPECT_FAULT(PACKET, draw.flags, 2);
	EXPECT_FAULT(PACKET, draw.index_size, 3);
	EXPECT_FAULT(PACKET, draw.indices, RIG_START + 1);
	EXPECT_FAULT(PACKET, fragment_shader, ".vertex; mov position, in0");
	EXPECT_FAULT(PACKET, copy.width, 0);
	EXPECT_FAULT(PACKET, copy.samples, 3);
	EXPECT_FAULT(PACKET, copy.src.x, UINT32_MAX);
	EXPECT_FAULT(PACKET, copy.dst.surface.format, VTILE_FORMAT_R8_UINT);
	EXPECT_FAULT(PACKET, invalidate.size, UINT32_MAX);
}

TEST_F(commands, each_range_is_checked_against_the_mapping)
{
	EXPECT_FAULT(PAGE_WRITE, fill.size, UINT32_MAX);
	EXPECT_FAULT(PAGE_READ, copy.src.y, 1 << 20);
	EXPECT_FAULT(PAGE_WRITE, copy.dst.y, 1 << 30);
	EXPECT_FAULT(PAGE_WRITE, pass.depth.surface.stride, 1 << 30);
	EXPECT_FAULT(PAGE_READ, buffer.size, 1 << 30);
	EXPECT_FAULT(PAGE_READ, texture.level[0].stride, 1 << 24);
	EXPECT_FAULT(PAGE_READ, attribute.size, 1 << 30);
	EXPECT_FAULT(PAGE_READ, draw.count, 3 << 28);
	EXPECT_FAULT(PAGE_READ, draw.indices, 0x100);
	EXPECT_EQ(0x100, self->rig->result.fault_address);
}

TEST_F(commands, packets_out_of_place_are_refused)
{
	struct rig *rig = self->rig;

	rig_emit_draw(rig, &self->job.draw);
	EXPECT_EQ(VTILE_FAULT_PACKET, rig_run(rig));
	rig_emit_end_pass(rig, &self->job.end);
	EXPECT_EQ(VTILE_FAULT_PACKET, rig_run(rig));
	rig_emit_begin_pass(rig, &self->job.pass);
	EXPECT_EQ(VTILE_FAULT_PACKET, rig_run(rig));

	rig_emit_begin_pass(rig, &self->job.pass);
	rig_emit_fill(rig, &self->job.fill);
	rig_emit_end_pass(rig, &self->job.end);
	EXPECT_EQ(VTILE_FAULT_PACKET, rig_run(rig));
	EXPECT_EQ(rig->job.commands + 4 + sizeof(self->job.pass), rig->result.fault_address);

	emit_job(rig, &self->job);
	EXPECT_EQ(VTILE_FAULT_PACKET, run_job(rig, &self->job));
}

TEST_F(commands, bad_headers_and_jobs_are_refused)
{
	struct rig *rig = self->rig;

	rig_emit(rig, VTILE_PACKET_COUNT, &self->job.fill, sizeof(self->job.fill));
	EXPECT_EQ(VTILE_FAULT_PACKET, rig_run(rig));
	rig_emit(rig, VTILE_PACKET_FILL, &self->job.fill, sizeof(self->job.fill) - 4);
	EXPECT_EQ(VTILE_FAULT_PACKET, rig_run(rig));
	rig_emit_fill(rig, &self->job.fill);
	rig->job.commands_size -= 4;
	EXPECT_EQ(VTILE_FAULT_PACKET, rig_run(rig));
	EMIT(rig, shader, VTILE_STAGE_VERTEX, self->job.buffer.address, 16);
	EXPECT_EQ(VTILE_FAULT_SHADER, rig_run(rig));

	rig->job.commands_size = 2;
	EXPECT_EQ(VTILE_FAULT_JOB, rig_run(rig));
	rig->job.commands_size = VTILE_MAX_COMMANDS_SIZE + 4;
	EXPECT_EQ(VTILE_FAULT_JOB, rig_run(rig));
	for (size_t i = 0; i < 3; i++) {
		rig->job.cache_tile_height = (uint32_t[]){ 0, 264, 4 * VT_RASTER_TILE_MAX + 16 }[i];
		EXPECT_EQ(VTILE_FAULT_JOB, run_job(rig, &self->job));
	}
}

TEST_F(commands, a_store_needs_a_writable_buffer)
{
	for (uint16_t writable = 0; writable < 2; writable++) {
		self->job.buffer.flags = writable;
		rig_emit_begin_pass(self->rig, &self->job.pass);
		rig_shader(self->rig, ".vertex; store b0, vertex_id, 42");
		rig_shader(self->rig, ".fragment");
		rig_emit_buffer(self->rig, &self->job.buffer);
		rig_emit_draw(self->rig, &self->job.draw);
		rig_emit_end_pass(self->rig, &self->job.end);
		EXPECT_EQ(writable ? VTILE_FAULT_NONE : VTILE_FAULT_PACKET, rig_run(self->rig));
		EXPECT_EQ(42 * writable,
			  *(uint32_t *)rig_at(self->rig, self->job.buffer.address + 8));
	}
}

TEST(a_missing_or_broken_compiler_is_named)
{
	char error[VT_ERROR_SIZE];
	struct rig *rig;

	setenv("SHADER_COMPILER", "/bin/true", true);
	rig = rig_create("");
	EXPECT_EQ(NULL, vt_engine_create(&rig->settings, "/nonexistent", error));
	EXPECT_STREQ("cannot run the shader compiler '/nonexistent': No such file or directory",
		     error);

	EMIT(rig, begin_pass, 4, 4, 1,
	     .color = { { rig_surface(rig, VTILE_FORMAT_R8_UNORM, 4, 4, 1),
			  .load = VTILE_LOAD_CLEAR } });
	EXPECT_EQ(VTILE_FAULT_COMPILER, rig_run(rig));
	EXPECT_STREQ("the shader compiler gave no answer: it exited", rig->result.cause);
	rig_destroy(rig);
}

/* The sanitizers and the unmapped window catch what the checks miss. */
TEST_F_TIMEOUT(commands, damaged_jobs_do_no_harm, 600)
{
	struct rig *rig = self->rig;
	unsigned int refused = 0;
	uint64_t seed = 3;

	self->job.pass.width = 40;
	self->job.pass.height = 40;
	for (int round = 0; round < 1500; round++) {
		struct sample_job job = self->job;

		for (int i = 0; i < 3; i++)
			((uint8_t *)&job)[rig_random(&seed, offsetof(struct sample_job, end))] ^=
				1 << rig_random(&seed, 8);
		job.draw.instances &= 15;
		job.draw.count &= 1023;
		refused += run_job(rig, &job) != VTILE_FAULT_NONE;
	}
	EXPECT_GT(refused, 300);
	EXPECT_LT(refused, 1400);
}

static void *run_in_thread(void *rig)
{
	rig_run(rig);
	return NULL;
}

TEST_F_TIMEOUT(commands, a_cancel_stops_an_endless_shader, 120)
{
	struct sample_job job = self->job;
	uint32_t progress;
	pthread_t thread;

	job.fragment_shader = ".fragment; loop; sin r0, r0; endloop; mov out0, r0";
	emit_job(self->rig, &job);
	ASSERT_EQ(0, pthread_create(&thread, NULL, run_in_thread, self->rig));
	do {
		progress = vt_engine_progress(self->rig->engine);
		usleep(300000);
	} while (!progress || progress != vt_engine_progress(self->rig->engine));
	vt_engine_set_cancel(self->rig->engine, true);
	pthread_join(thread, NULL);

	EXPECT_EQ(VTILE_FAULT_CANCELLED, self->rig->result.fault);
	EXPECT_EQ(VTILE_FAULT_CANCELLED, run_job(self->rig, &self->job));
	vt_engine_set_cancel(self->rig->engine, false);
	EXPECT_TRUE(draws_white(self->rig, &self->job));
}

/* While the job is paused its memory is unreadable, so any access would crash. */
TEST_F_TIMEOUT(commands, a_paused_job_touches_nothing_and_then_finishes, 120)
{
	struct rig *rig = self->rig;
	pthread_t thread;

	ASSERT_TRUE(draws_white(rig, &self->job));
	self->job.draw.instances = 1000;
	emit_job(rig, &self->job);
	vt_engine_set_pause(rig->engine, true);
	ASSERT_EQ(0, pthread_create(&thread, NULL, run_in_thread, rig));
	for (int i = 0; i < 10; i++) {
		vt_engine_set_pause(rig->engine, false);
		usleep(1000);
		vt_engine_set_pause(rig->engine, true);
		mprotect(rig_at(rig, RIG_START), rig->top - RIG_START, PROT_NONE);
		usleep(5000);
		mprotect(rig_at(rig, RIG_START), rig->top - RIG_START, PROT_READ | PROT_WRITE);
	}
	vt_engine_set_pause(rig->engine, false);
	pthread_join(thread, NULL);

	EXPECT_EQ(VTILE_FAULT_NONE, rig->result.fault);
	EXPECT_EQ(1000 * SIZE * SIZE, rig->result.counters[VTILE_COUNTER_samples_passed]);
}

TEST_HARNESS_MAIN
