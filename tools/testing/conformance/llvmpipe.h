/* SPDX-License-Identifier: MIT */
#ifndef LLVMPIPE_H
#define LLVMPIPE_H

/* The reference renderer. These functions exit on failure. */

#include <epoxy/gl.h>

enum llvmpipe_api {
	LLVMPIPE_GL,
	LLVMPIPE_ES
};

/* Makes a surfaceless context current, and makes sure that it is llvmpipe's. */
void llvmpipe_start(enum llvmpipe_api api);

/* The sources have no #version line. @prefix goes before both. */
GLuint llvmpipe_program(const char *prefix, const char *vertex, const char *fragment);

/* Gives the bound framebuffer a new renderbuffer, which it then owns. */
void llvmpipe_attach(GLenum attachment, GLenum format, int width, int height, int samples);

void llvmpipe_check_errors(void);

#endif /* LLVMPIPE_H */
