// float32 as the exact sum of three bfloat16 planes, for the tensor cores.
#pragma once

#include "internal/kernel/unroll.cuh"
#include "internal/sparse/rows.cuh"

constexpr int kPlanes = 3;

// Scaled by this, the last bit of the smallest float32 is within bfloat16's range. What
// overflows instead makes its sums NaN, and those are computed again.
constexpr float kPlaneScale = 0x1p16f;

// toPlanes returns a pair of numbers for each plane, the largest first.
DEVICE Pack<uint32_t, kPlanes> toPlanes(float low, float high) {
  Pack<uint32_t, kPlanes> planes;
  low *= kPlaneScale, high *= kPlaneScale;
  EACH(p, kPlanes) {
    planes.at[p] = sameBits<uint32_t>(__floats2bfloat162_rn(low, high));
    low -= __uint_as_float(planes.at[p] << 16), high -= __uint_as_float(planes.at[p] & 0xffff0000);
  }
  return planes;
}
