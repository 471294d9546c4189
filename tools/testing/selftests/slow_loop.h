/* SPDX-License-Identifier: MIT */
#ifndef SLOW_LOOP_H
#define SLOW_LOOP_H

/*
 * Shader text for a loop that must outlast a test. An empty loop reaches even the greatest
 * loop-limit in a second or two. This chain takes minutes, and cannot be optimised away.
 */
#define SLOW_ITERATION "cos r8, r8; cos r8, r8; cos r8, r8; flt r9, 2.0, r8; if r9; break; endif;"

#endif /* SLOW_LOOP_H */
