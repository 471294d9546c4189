// SPDX-License-Identifier: MIT
/* Drives LLVM. */

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "gpu/shader/compiler/compile.h"
#include "gpu/shader/compiler/kernels.h"
#include "gpu/util.h"

#define TRIPLE "x86_64-unknown-linux-gnu"
#define MAX_STACK_BYTES "262144"

/* The builder has already hoisted, scalarised and masked, which leaves little to do. */
#define EARLY_PASSES "function(mem2reg,early-cse,adce)"
#define LATE_PASSES "function(simplifycfg,early-cse)"

static const struct {
	const char *signature;
	void (*build)(struct ir *ir, const struct vt_kernel_key *key,
		      const struct vt_shader *shader);
} kinds[] = {
	[VT_KERNEL_VERTEX] = { "pp", vertex_kernel },
	[VT_KERNEL_PROBE] = { "pp", fragment_kernel },
	[VT_KERNEL_COLOR] = { "pp", fragment_kernel },
	[VT_KERNEL_PACK] = { "pp", pack_kernel },
	[VT_KERNEL_RESOLVE] = { "ppi", resolve_kernel },
};

static LLVMTargetMachineRef create_machine(bool avx2)
{
	LLVMInitializeX86TargetInfo();
	LLVMInitializeX86Target();
	LLVMInitializeX86TargetMC();
	LLVMInitializeX86AsmPrinter();
	return LLVMCreateTargetMachine(LLVMGetTargetFromName("x86-64"), TRIPLE,
				       avx2 ? "x86-64-v3" : "x86-64-v2", "", LLVMCodeGenLevelLess,
				       LLVMRelocPIC, LLVMCodeModelSmall);
}

/* The one warning that is asked for, of a large stack frame, refuses the kernel. */
static void diagnose(LLVMDiagnosticInfoRef info, void *unused)
{
	if (LLVMGetDiagInfoSeverity(info) <= LLVMDSWarning)
		errx(EXIT_FAILURE, "%s", LLVMGetDiagInfoDescription(info));
}

static void set_attributes(struct ir *ir)
{
	static const char *const options[][2] = {
		{ "denormal-fp-math", "preserve-sign,preserve-sign" },
		{ "no-jump-tables", "true" },
		{ "probe-stack", "inline-asm" },
		{ "warn-stack-size", MAX_STACK_BYTES },
	};
	unsigned int nounwind = LLVMGetEnumAttributeKindForName("nounwind", strlen("nounwind"));

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		LLVMAddTargetDependentFunctionAttr(ir->function, options[i][0], options[i][1]);
	LLVMAddAttributeAtIndex(ir->function, LLVMAttributeFunctionIndex,
				LLVMCreateEnumAttribute(ir->context, nounwind, 0));
}

static void optimise(struct ir *ir, LLVMTargetMachineRef machine, const char *passes)
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
	LLVMErrorRef error = LLVMRunPasses(ir->module, passes, machine, options);

	if (error)
		errx(EXIT_FAILURE, "%s", LLVMGetErrorMessage(error));
	LLVMDisposePassBuilderOptions(options);
}

static struct flat_code emit(struct ir *ir, LLVMTargetMachineRef machine)
{
	LLVMMemoryBufferRef object;
	struct flat_code code;
	char *error;

	if (LLVMTargetMachineEmitToMemoryBuffer(machine, ir->module, LLVMObjectFile, &error,
						&object))
		errx(EXIT_FAILURE, "%s", error);
	code = link_object(LLVMGetBufferStart(object));
	LLVMDisposeMemoryBuffer(object);
	return code;
}

struct flat_code compile_kernel(const struct vt_kernel_key *key, const struct vt_shader *shader,
				bool avx2)
{
	static LLVMTargetMachineRef machine;
	static LLVMTargetDataRef layout;
	struct flat_code code;
	struct ir ir;

	if (key->kind >= ARRAY_SIZE(kinds))
		errx(EXIT_FAILURE, "unknown kind of kernel");
	if (!machine) {
		machine = create_machine(avx2);
		layout = LLVMCreateTargetDataLayout(machine);
	}

	ir_init(&ir, avx2, kinds[key->kind].signature);
	LLVMContextSetDiagnosticHandler(ir.context, diagnose, NULL);
	LLVMSetTarget(ir.module, TRIPLE);
	LLVMSetModuleDataLayout(ir.module, layout);
	set_attributes(&ir);
	kinds[key->kind].build(&ir, key, shader);
	LLVMBuildRetVoid(ir.builder);
	LLVMVerifyModule(ir.module, LLVMAbortProcessAction, NULL);

	optimise(&ir, machine, EARLY_PASSES);
	ir_stages_close(&ir);
	optimise(&ir, machine, LATE_PASSES);
	code = emit(&ir, machine);
	ir_destroy(&ir);
	return code;
}
