// Division by a number that is fixed for a launch, as a multiplication by its
// reciprocal. Package divisor prepares the numbers.
#pragma once

#include "internal/kernel/common.cuh"

// Divisor is divisor.Uint32.
struct Divisor {
  uint32_t value, inverse, shift, unused;

  DEVICE uint32_t divide(uint32_t n) const { return (uint64_t(__umulhi(n, inverse)) + n) >> shift; }

  // split divides n in place, and returns the remainder.
  DEVICE uint32_t split(uint32_t& n) const {
    const uint32_t quotient = divide(n), rest = n - quotient * value;
    return n = quotient, rest;
  }
};

// Divisor64 is divisor.Int64. It takes no negative number.
struct Divisor64 {
  int64_t value;
  uint64_t inverse;

  DEVICE int64_t divide(int64_t n) const {
    const int64_t q = __umul64hi(n, inverse);  // at most one too small
    return q + (n - q * value >= value);
  }

  DEVICE int64_t split(int64_t& n) const {
    const int64_t before = n;
    n = divide(n);
    return before - n * value;
  }
};
