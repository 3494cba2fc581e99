// Which entries dropout takes out. dropout.go does the same on the CPU, and has the reasons.
#pragma once

#include "attention/internal/problem/dropout.go.cuh"
#include "internal/ops/philox/philox.cuh"

struct DropoutArgs {
  const uint32_t* draw;  // null without dropout
  uint64_t threshold;
  double gain;

  // words returns the random words of the four entries that differ from (row, col) at
  // most in bit 3 of each, in row-major order.
  DEVICE Pack<uint32_t, 4> words(uint32_t item, uint32_t row, uint32_t col) const {
    return philox(row & ~8u, col & ~8u, item, draw[2], ~draw[0], ~draw[1] + draw[3]);
  }

  DEVICE bool keeps(uint32_t word) const { return word >= threshold; }

  DEVICE bool keeps(uint32_t item, uint32_t row, uint32_t col) const {
    const auto four = words(item, row, col);
    return keeps(row & 8 ? (col & 8 ? four.at[3] : four.at[2]) : (col & 8 ? four.at[1] : four.at[0]));
  }
};
SAME_LAYOUT(DropoutArgs, DropoutArgs);
