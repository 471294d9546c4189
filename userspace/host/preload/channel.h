/* SPDX-License-Identifier: MIT */
#ifndef VTILE_HOST_CHANNEL_H
#define VTILE_HOST_CHANNEL_H

#include "protocol.h"

/* Asks the server and returns its result. @fd receives the reply's descriptor, or -1. */
int channel_call(const struct host_request *request, int *fd);

#endif /* VTILE_HOST_CHANNEL_H */
