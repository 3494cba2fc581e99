// The division of a mean.
#pragma once

#include "internal/kernel/common.cuh"

// quotient divides by a count. It is exact where the quotient is, as / is, but
// in float32 needs no call, which would be inlined for each entry.
DEVICE double quotient(double v, double count) { return v / count; }
DEVICE float quotient(float v, float count) {
  const float inverse = __fdividef(1, count), near = v * inverse;
  return isfinite(near) ? fmaf(fmaf(-near, count, v), inverse, near) : near;
}
