// Which entries dropout takes out. dropout.go has the twin, and the reasons.
#pragma once

#include "internal/ops/philox/philox.cuh"

// DropoutArgs is the twin of dropoutArgs.
struct DropoutArgs {
  const uint32_t* draw;  // null without dropout
  uint64_t threshold;
  double gain;

  // words returns those of an entry's four: row and col with bit 3 clear, then
  // col with it set, then the same for row with it set.
  DEVICE Pack<uint32_t, 4> words(uint32_t item, uint32_t row, uint32_t col) const {
    return philox(row & ~8u, col & ~8u, item, draw[2], ~draw[0], ~draw[1] + draw[3]);
  }

  DEVICE bool keeps(uint32_t word) const { return word >= threshold; }

  DEVICE bool keeps(uint32_t item, uint32_t row, uint32_t col) const {
    const auto four = words(item, row, col);
    return keeps(row & 8 ? (col & 8 ? four.at[3] : four.at[2]) : (col & 8 ? four.at[1] : four.at[0]));
  }
};
