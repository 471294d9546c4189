/* SPDX-License-Identifier: MIT */
#ifndef ISA_REFERENCE_H
#define ISA_REFERENCE_H

/* The instruction set and the formats in plain C, written from the manual. */

#include <vtile/isa.h>

/* Whether @op is a function of one invocation's sources, which reference_op() then computes. */
bool reference_has(enum vtile_op op);
uint32_t reference_op(enum vtile_op op, uint32_t a, uint32_t b, uint32_t c);

/* A float with five bits of exponent and no sign. */
float reference_small_float(uint32_t bits, unsigned int mantissa);
uint32_t reference_to_small_float(float magnitude, unsigned int mantissa);

/* Integers are given by value. */
void reference_unpack(enum vtile_format format, const void *texel, double rgba[4]);

#endif /* ISA_REFERENCE_H */
