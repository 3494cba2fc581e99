// Bisection of a rising list.
#pragma once

#include "internal/kernel/common.cuh"

// firstFrom returns the first place in [lo, hi) of a rising list that holds at
// least value, or else hi.
DEVICE int32_t firstFrom(const int32_t* list, uint32_t lo, uint32_t hi, int32_t value) {
  while (lo < hi) {
    const uint32_t middle = (lo + hi) / 2;
    if (list[middle] < value) {
      lo = middle + 1;
    } else {
      hi = middle;
    }
  }
  return lo;
}
