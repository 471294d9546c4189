// SPDX-License-Identifier: MIT
/*
 * kselftest_harness.h ends each test's process with _exit(), which would skip the search for
 * leaks. The linker sends those calls here.
 */

void __lsan_do_leak_check(void);
_Noreturn void __real__exit(int status);
_Noreturn void __wrap__exit(int status);

void __wrap__exit(int status)
{
	__lsan_do_leak_check();
	__real__exit(status);
}
