// float32 on the tensor cores. Each number is split into three bfloat16 "thirds", high,
// middle and low, which add up to it exactly. Of the nine products of thirds the three
// smallest come to about 2⁻²⁷ of the whole, and are left out.
//
// The numbers are scaled up first, so that even the thirds of a subnormal one are normal.
// All that can then go wrong is an overflow, or a NaN or an infinity in an operand. Each
// leaves a sum that is not finite, and such a sum must be computed again.
#pragma once

#include "internal/kernel/common.cuh"

constexpr float kThirdsScale = 0x1p23f;
enum Third { kHigh, kMiddle, kLow };

// splitPair gives each third of two numbers to put(third, pair).
template <class Put> DEVICE void splitPair(float x, float y, Put put) {
  x *= kThirdsScale, y *= kThirdsScale;
#pragma unroll
  for (int third = kHigh; third < kLow; third++) {
    uint32_t pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(y), "f"(x));
    put(third, pair);
    x -= __uint_as_float(pair << 16), y -= __uint_as_float(pair & 0xffff0000);
  }
  put(kLow, __byte_perm(__float_as_uint(x), __float_as_uint(y), 0x7632));
}
