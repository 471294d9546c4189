/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* All that the files which are also compiled outside the kernel need from around them. */
#ifndef VTILE_PORTABLE_H
#define VTILE_PORTABLE_H

#ifdef __KERNEL__

#include <linux/errno.h>
#include <linux/math64.h>
#include <linux/sprintf.h>
#include <linux/stddef.h>
#include <linux/string.h>
#include <linux/types.h>

#else

#include <errno.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

static inline __u64 div_u64(__u64 dividend, __u32 divisor)
{
	return dividend / divisor;
}

#endif

#endif /* VTILE_PORTABLE_H */
