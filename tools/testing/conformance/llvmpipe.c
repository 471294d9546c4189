// SPDX-License-Identifier: MIT

#include "llvmpipe.h"

#include <epoxy/egl.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

void llvmpipe_start(enum llvmpipe_api api)
{
	const EGLint attributes[] = { EGL_CONTEXT_MAJOR_VERSION, api == LLVMPIPE_GL ? 4 : 3,
				      EGL_CONTEXT_MINOR_VERSION, api == LLVMPIPE_GL ? 5 : 2,
				      EGL_NONE };
	const char *renderer;
	EGLDisplay display;
	EGLContext context;

	setenv("LIBGL_ALWAYS_SOFTWARE", "1", true);
	setenv("GALLIUM_DRIVER", "llvmpipe", true);
	display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	if (!eglInitialize(display, NULL, NULL) ||
	    !eglBindAPI(api == LLVMPIPE_GL ? EGL_OPENGL_API : EGL_OPENGL_ES_API))
		errx(1, "cannot start EGL: error %#x", eglGetError());
	context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
	if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
		errx(1, "cannot make a context: error %#x", eglGetError());

	renderer = (const char *)glGetString(GL_RENDERER);
	if (!strstr(renderer, "llvmpipe"))
		errx(1, "the renderer is %s, not llvmpipe", renderer);

	/* ES always encodes sRGB. */
	if (api == LLVMPIPE_GL)
		glEnable(GL_FRAMEBUFFER_SRGB);
	glDisable(GL_DITHER);
}

static void attach_shader(GLuint program, GLenum stage, const char *prefix, const char *source)
{
	const char *version = epoxy_is_desktop_gl() ? "#version 450 core\n" :
						      "#version 320 es\nprecision highp float;\n"
						      "precision highp sampler2D;\n"
						      "precision highp sampler2DShadow;\n";
	GLuint shader = glCreateShader(stage);
	char log[1024];
	GLint compiled;

	glShaderSource(shader, 3, (const char *[]){ version, prefix, source }, NULL);
	glCompileShader(shader);
	glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
	glGetShaderInfoLog(shader, sizeof(log), NULL, log);
	if (!compiled)
		errx(1, "%s", log);
	glAttachShader(program, shader);
	glDeleteShader(shader);
}

GLuint llvmpipe_program(const char *prefix, const char *vertex, const char *fragment)
{
	GLuint program = glCreateProgram();
	char log[1024];
	GLint linked;

	attach_shader(program, GL_VERTEX_SHADER, prefix, vertex);
	attach_shader(program, GL_FRAGMENT_SHADER, prefix, fragment);
	glLinkProgram(program);
	glGetProgramiv(program, GL_LINK_STATUS, &linked);
	glGetProgramInfoLog(program, sizeof(log), NULL, log);
	if (!linked)
		errx(1, "%s", log);
	return program;
}

void llvmpipe_attach(GLenum attachment, GLenum format, int width, int height, int samples)
{
	GLuint buffer;
	GLint framebuffer;

	glGenRenderbuffers(1, &buffer);
	glBindRenderbuffer(GL_RENDERBUFFER, buffer);
	glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples > 1 ? samples : 0, format, width,
					 height);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);

	/* Deleting a name detaches it from the bound framebuffer only. */
	glGetIntegerv(GL_FRAMEBUFFER_BINDING, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
	glDeleteRenderbuffers(1, &buffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
}

void llvmpipe_check_errors(void)
{
	GLenum error = glGetError();

	if (error)
		errx(1, "GL error %#x", error);
}
