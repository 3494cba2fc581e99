#pragma once

#include "internal/kernel/common.cuh"

// Divisor is the twin of divisor: it divides by a multiplication and a shift.
struct Divisor {
  uint32_t value, inverse, shift, unused;

  DEVICE uint32_t divide(uint32_t n) const { return (uint64_t(__umulhi(n, inverse)) + n) >> shift; }

  // split divides n, and returns the remainder.
  DEVICE uint32_t split(uint32_t& n) const {
    const uint32_t quotient = divide(n), rest = n - quotient * value;
    return n = quotient, rest;
  }
};
