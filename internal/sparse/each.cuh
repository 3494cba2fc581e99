// The kernels that have a thread for each of n things, on the grid of sparse.EachOf.
#pragma once

#include "internal/kernel/common.cuh"
#include "internal/sparse/each.go.cuh"

DEVICE int64_t eachIndex() { return int64_t(blockIdx.x) * kEachThreads + threadIdx.x; }
