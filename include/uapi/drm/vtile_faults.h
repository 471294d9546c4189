/* SPDX-License-Identifier: MIT */
#ifndef _VTILE_FAULTS_H_
#define _VTILE_FAULTS_H_

/* Why a job failed: X(name, meaning). */
#define VTILE_FAULTS(X)                                                     \
	X(NONE, "no fault")                                                 \
	X(PAGE_READ, "read of an unmapped GPU address")                     \
	X(PAGE_WRITE, "write to an unmapped or read-only GPU address")      \
	X(JOB, "bad job descriptor or tile size")                           \
	X(PACKET, "bad packet")                                             \
	X(SHADER, "invalid shader")                                         \
	X(COMPILER, "the shader compiler failed or exceeded its limits")    \
	X(LOOP_LIMIT, "a shader exceeded the loop limit")                   \
	X(MEMORY, "the job needs more host memory than the device may use") \
	X(CANCELLED, "stopped by a reset")

#define VTILE_FAULT_ENUM(name, meaning) VTILE_FAULT_##name,
enum vtile_fault {
	VTILE_FAULTS(VTILE_FAULT_ENUM) VTILE_FAULT_COUNT
};

#endif /* _VTILE_FAULTS_H_ */
