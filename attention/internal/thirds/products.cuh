// A warpgroup's products of 64×64 matrices in thirds.
//
// The tensor cores truncate their sums. So each product starts from zero, takes its
// small terms first, and is then added to the others by ordinary additions.
#pragma once

#include "attention/internal/thirds/args.cuh"
#include "internal/kernel/thirds.cuh"
#include "internal/kernel/wgmma.cuh"

// kUnscale undoes the scaling of both factors.
constexpr float kUnscale = 1 / (kThirdsScale * kThirdsScale);

// Square is a lane's share of 64×64 numbers. Number i is in row rowOf(halfOf(i)) and column colOf(i).
constexpr int kShare = kTileRows * kSlabCols / kWarpgroup;
using Square = float[kShare];

DEVICE int halfOf(int i) { return i / 2 % 2; }
DEVICE int rowOf(int half) { return threadIdx.x / kWarp * 16 + threadIdx.x % kWarp / 4 + 8 * half; }
DEVICE int colOf(int i) { return i / 4 * 8 + i % 2 + threadIdx.x % 4 * 2; }

constexpr int kThirdBytes = kSlabBytes / 3, kLineBytes = kThirdBytes / kTileRows;

// inSixTerms runs multiply(third, other third, first of 16 terms, whether it adds), and waits for the sums.
template <class Multiply> DEVICE void inSixTerms(Square& sums, Multiply multiply) {
  constexpr Third kOrder[6][2] = {{kLow, kHigh}, {kHigh, kLow}, {kMiddle, kMiddle}, {kMiddle, kHigh}, {kHigh, kMiddle}, {kHigh, kHigh}};
  wgmmaFence();
  EACH(term, 6) EACH(k, kSlabCols / 16) multiply(kOrder[term][0], kOrder[term][1], 16 * k, term + k > 0);
  wgmmaCommit();
  wgmmaWait<0>(sums);
}

// multiplyTransposed sets sums = a·bᵀ, for slabs in shared memory. With Mirrored it
// gives the transpose of what it gives for b and a without, to the bit.
template <bool Mirrored> DEVICE void multiplyTransposed(Square& sums, uint32_t a, uint32_t b) {
  const uint64_t left = matrixDescriptor(a, 16), right = matrixDescriptor(b, 16);
  inSixTerms(sums, [&](Third x, Third y, int k, bool add) {
    auto from = [&](Third third) { return (third * kThirdBytes + k * sizeof(bf16)) / 16; };
    wgmma<bf16, kTileRows, Major::K, Major::K>(sums, left + from(Mirrored ? y : x), right + from(Mirrored ? x : y), add);
  });
}

// Factors is a Square in thirds. It is already laid out as the left operand of a product.
struct Factors {
  uint32_t fragments[3][kTileRows / 16][4];

  DEVICE explicit Factors(const Square& v) {
    EACH(i, kShare / 2) splitPair(v[2 * i], v[2 * i + 1], [&](int third, uint32_t pair) { fragments[third][i / 4][i % 4] = pair; });
  }

  // multiply sets sums = this·b.
  DEVICE void multiply(Square& sums, uint32_t b) {
    const uint64_t right = matrixDescriptor(b, kThirdBytes);
    EACH(third, 3) fenceRegisters(fragments[third]);
    inSixTerms(sums, [&](Third x, Third y, int k, bool add) {
      wgmma<bf16, kSlabCols, Major::K, Major::MN>(sums, fragments[x][k / 16], right + (y * kThirdBytes + k * kLineBytes) / 16, add);
    });
  }
};
