// SPDX-License-Identifier: MIT
/* vtile-shader-compiler: answers the requests of protocol.h on its standard input. */

#include <malloc.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "gpu/shader/compiler/alloc.h"
#include "gpu/shader/compiler/compile.h"
#include "gpu/shader/protocol.h"
#include "gpu/util.h"

#define MAX_MEMORY (1ul << 30)
#define MAX_CPU_SECONDS 20 /* for one kernel */
#define KEPT_HEAP (32 << 20)

/* Sets the soft limit, so that it can be set again. */
static void limit(int resource, rlim_t value)
{
	struct rlimit limits;

	if (getrlimit(resource, &limits))
		err(EXIT_FAILURE, "getrlimit");
	limits.rlim_cur = MIN(value, limits.rlim_max);
	if (setrlimit(resource, &limits))
		err(EXIT_FAILURE, "setrlimit");
}

static bool receive(void *data, size_t size)
{
	return !size || recv(STDIN_FILENO, data, size, MSG_WAITALL) == (ssize_t)size;
}

static void reply(const void *data, size_t size)
{
	if (send(STDIN_FILENO, data, size, 0) != (ssize_t)size)
		err(EXIT_FAILURE, "replying");
}

static void serve(const struct vt_compile_request *request)
{
	void *source = allocate(request->shader_size, 1);
	struct vt_shader shader = { .header = source };
	struct vtile_shader_error error;
	struct flat_code code;
	uint32_t size;

	if (!receive(source, request->shader_size))
		errx(EXIT_FAILURE, "the request is cut short");
	if (request->shader_size &&
	    !vtile_shader_validate(source, request->shader_size, &shader.info, &error))
		errx(EXIT_FAILURE, "%s", error.cause);

	limit(RLIMIT_CPU, clock() / CLOCKS_PER_SEC + MAX_CPU_SECONDS);
	code = compile_kernel(&request->key, &shader, request->avx2);
	size = code.size;
	reply(&size, sizeof(size));
	reply(code.bytes, size);
	free(code.bytes);
	free(source);
}

int main(void)
{
	struct vt_compile_request request;

	if (isatty(STDIN_FILENO))
		errx(EXIT_FAILURE, "this program is started by the vtile device");

	/* A parent that died before this has closed the socket, which ends the loop below. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	limit(RLIMIT_CORE, 0);
#ifndef __SANITIZE_ADDRESS__ /* whose shadow memory is terabytes */
	limit(RLIMIT_AS, MAX_MEMORY);
#endif
	/* Faulting the heap in again for every kernel is a good part of the time it takes. */
	mallopt(M_TRIM_THRESHOLD, KEPT_HEAP);
	mallopt(M_MMAP_THRESHOLD, KEPT_HEAP);

	while (receive(&request, sizeof(request)))
		serve(&request);
	return EXIT_SUCCESS;
}
