// fitted is nearest for a result of arithmetic: one that does not fit in an int32 is reported.
#pragma once

#include "internal/ops/pointwise/round.cuh"

template <class T, class F> DEVICE T fitted(F v, const IndexCheck& overflow) {
  if constexpr (std::is_same_v<T, i32>) {
    if (v < INT32_MIN || v > INT32_MAX) overflow.allows(0);
  }
  return nearest<T>(v);
}
