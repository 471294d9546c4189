// SPDX-License-Identifier: MIT
#include "gpu/engine.h"

#include <xmmintrin.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpu/commands/decoder.h"
#include "gpu/util.h"

#define MAX_DEFAULT_THREADS 64

struct vt_engine {
	struct vt_control control;
	struct vt_units units;
	struct vt_trace *trace;
	unsigned int threads;
	bool avx2;
};

struct vt_context {
	struct vt_model *model;
};

static unsigned int count_cpus(void)
{
	cpu_set_t cpus;

	/* It fails only where there are more CPUs than the set holds. */
	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return MAX_DEFAULT_THREADS;
	return MIN(CPU_COUNT(&cpus), MAX_DEFAULT_THREADS);
}

static bool create_units(struct vt_engine *engine, const char *compiler)
{
	struct vt_units *units = &engine->units;
	struct vt_control *control = &engine->control;
	bool avx2 = units->settings->simd == VT_SIMD_AUTO && __builtin_cpu_supports("x86-64-v3");

	engine->avx2 = avx2;
	units->control = control;
	units->workers = vt_workers_create(engine->threads, control);
	units->shaders = vt_shader_cache_create(compiler, avx2, &control->fault,
						&control->progress);
	units->renderer = vt_renderer_create(units->settings, avx2, engine->threads, units->workers,
					     control);
	return units->workers && units->shaders && units->renderer &&
	       vt_arena_init(&units->draws, VT_MAX_DRAWS * sizeof(struct vt_draw)) &&
	       vt_arena_init(&units->state, VT_MAX_STATE_SIZE);
}

struct vt_engine *vt_engine_create(const struct vt_settings *settings, const char *compiler,
				   char error[VT_ERROR_SIZE])
{
	struct vt_engine *engine;

	if (!vt_settings_check(settings, error))
		return NULL;
	if (access(compiler, X_OK)) {
		snprintf(error, VT_ERROR_SIZE, "cannot run the shader compiler '%.160s': %m",
			 compiler);
		return NULL;
	}
	snprintf(error, VT_ERROR_SIZE, "not enough memory or threads for the GPU");
	engine = aligned_alloc(_Alignof(struct vt_engine), sizeof(*engine));
	if (!engine)
		return NULL;

	*engine = (struct vt_engine){
		.units.settings = settings,
		.threads = settings->threads ? settings->threads : count_cpus(),
	};
	vt_control_init(&engine->control);
	if (settings->trace)
		engine->trace = vt_trace_open(settings, error);
	if ((settings->trace && !engine->trace) || !create_units(engine, compiler)) {
		vt_engine_destroy(engine);
		return NULL;
	}
	return engine;
}

void vt_engine_destroy(struct vt_engine *engine)
{
	if (!engine)
		return;

	vt_workers_destroy(engine->units.workers);
	vt_renderer_destroy(engine->units.renderer);
	if (engine->units.shaders)
		vt_shader_cache_destroy(engine->units.shaders);
	vt_arena_finish(&engine->units.draws);
	vt_arena_finish(&engine->units.state);
	if (engine->trace)
		vt_trace_close(engine->trace);
	vt_control_finish(&engine->control);
	free(engine);
}

unsigned int vt_engine_threads(const struct vt_engine *engine)
{
	return engine->threads;
}

struct vt_context *vt_context_create(struct vt_engine *engine)
{
	struct vt_context *context = calloc(1, sizeof(*context));

	if (!context || !engine->units.settings->model)
		return context;
	context->model = vt_model_create(engine->units.settings, engine->trace, engine->avx2,
					 &engine->control);
	if (!context->model) {
		free(context);
		return NULL;
	}
	return context;
}

void vt_context_destroy(struct vt_context *context)
{
	if (context && context->model)
		vt_model_destroy(context->model);
	free(context);
}

void vt_engine_run(struct vt_engine *engine, struct vt_context *context, struct vt_memory *memory,
		   const struct vt_job *job, struct vt_job_result *result)
{
#define FAULT_MEANING(name, meaning) meaning,
	static const char *const meanings[] = { VTILE_FAULTS(FAULT_MEANING) };
	unsigned int float_mode = vt_set_float_mode();
	struct vt_control *control = &engine->control;
	struct vt_model *model = context->model;

	memset(result, 0, sizeof(*result));
	vt_control_begin_job(control);
	if (model)
		vt_model_begin_job(model, result->counters);

	vt_control_enter(control);
	if (vt_control_checkpoint(control))
		vt_decode_job(&engine->units, memory, model, job, result);
	vt_control_leave(control);

	result->fault = control->fault;
	if (result->fault && !result->cause)
		result->cause = meanings[result->fault];
	if (model)
		vt_model_end_job(model, result->fault);
	/* How far a failed job got may depend on timing, and counters must not. */
	if (result->fault)
		memset(result->counters, 0, sizeof(result->counters));
	vt_shader_cache_trim(engine->units.shaders);
	_mm_setcsr(float_mode);
}

void vt_engine_set_cancel(struct vt_engine *engine, bool cancel)
{
	vt_control_set_cancel(&engine->control, cancel);
}

void vt_engine_set_pause(struct vt_engine *engine, bool pause)
{
	vt_control_set_pause(&engine->control, pause);
}

uint32_t vt_engine_progress(const struct vt_engine *engine)
{
	return engine->control.progress;
}
