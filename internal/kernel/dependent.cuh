// Programmatic dependent launch: on sm_90, a kernel launched with Grid.Dependent starts
// while the kernel before it in the stream is still ending.
#pragma once

#include "internal/kernel/common.cuh"

// awaitPriorGrid waits for that kernel, and lets the next one start as this one's
// blocks end. Before it only memory that never changes may be read, such as a
// pattern. For the same reason only that may be read by __ldg, which the compiler
// is free to move.
DEVICE void awaitPriorGrid() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}
