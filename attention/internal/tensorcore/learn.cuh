// The pass that gives the gradient of a table, for one place where the formula reads it.
//
// It goes by queries, computes the gradients of the scores as that pass does, and adds each
// entry's term to a fixed-point sum. It is a launch of its own, since a block of the others
// may have to start again. It multiplies nothing by 0, so it needs no guards itself.
#pragma once

#include "attention/internal/modify/modify.cuh"
#include "attention/internal/tensorcore/modified.go.cuh"
#include "attention/internal/tensorcore/passes.cuh"

// Diagonals adds up the terms of a warp's tiles along their diagonals, which takes 47 atomics
// for a tile's 512. A lane first adds its second row to its first, 8 columns to the left.
// That leaves 8 rows of 40 columns, which lie in shared memory with zeros between them.
template <class S> struct Diagonals {
  static constexpr int kMargin = 8, kPitch = (kDiagonalFloats - kMargin) / 8;
  static_assert(kPitch >= 40 + kMargin && kPitch % 16 == 8, "rows are apart, and four of them share no bank");

  const int lane = threadIdx.x % kWarp;
  float* const memory = reinterpret_cast<float*>(reinterpret_cast<char*>(&S::metadata()) + kMetadataBytes) + threadIdx.x / kWarp * S::kStrips * kDiagonalFloats;

  DEVICE void clear() const {
    for (int i = lane; i < S::kStrips * kDiagonalFloats; i += kWarp) memory[i] = 0;
  }

  DEVICE float* at(int s, int row, int column) const { return memory + s * kDiagonalFloats + kMargin + row * kPitch + 8 + column; }

  DEVICE void add(Tally<float>& tally, const Step<S>& step, const float (&terms)[S::kScores]) const {
    __syncwarp();
#pragma unroll
    for (int s = 0; s < S::kStrips; s++) {
#pragma unroll
      for (int eighth = -1; eighth < 4; eighth++) {
        auto pair = [&](int j) {
          const int i = 16 * s + 4 * eighth + j;
          return eighth < 0 ? terms[i + 6] : eighth < 3 ? terms[i] + terms[i + 6] : terms[i];
        };
        *reinterpret_cast<float2*>(at(s, lane / 4, 8 * eighth + lane % 4 * 2)) = {pair(0), pair(1)};
      }
    }
    __syncwarp();
    auto addOne = [&](int s, int diagonal) {
      float sum = *at(s, 0, diagonal);
#pragma unroll
      for (int row = 1; row < 8; row++) sum += *at(s, row, diagonal + row);
      tally.add(step.elementOn(s, diagonal), sum);
    };
#pragma unroll
    for (int s = 0; s < S::kStrips; s++) addOne(s, lane - 15);
    if (lane / 16 < S::kStrips) addOne(lane / 16, 17 + lane % 16);
  }
};

template <class T, int Width, int Warpgroups, int Strips, bool General, class Modifier> DEVICE void learn(const TileArgs& args) {
  using S = Mainloop<T, kByQueries, Width, Warpgroups, Strips, General, Modifier>;
  const float gain = General ? args.dropout.gain : 1;
  const S loop(args, blockIdx.x);
  const uint32_t rows[2] = {min(loop.row(0), args.queries - 1), min(loop.row(1), args.queries - 1)};
  const Statistics* const bands = args.statistics(loop.work().item);
  const float delta[2] = {bands[rows[0] / kSide].delta[rows[0] % kSide], bands[rows[1] / kSide].delta[rows[1] % kSide]};
  const PreciseLogSumExp logSumExp[2] = {args.logSumExp(loop.work().origin[kLogSumExp], rows[0]), args.logSumExp(loop.work().origin[kLogSumExp], rows[1])};
  auto q = loop.template ownRows<0>(0), dOut = loop.template ownRows<0>(1);
  Tally<float> tally{Modifier::argsOf(args).sums};
  const Diagonals<S> diagonals;
  if (Modifier::alongDiagonals()) diagonals.clear();
  loop.template run<Step<S>>([&](Step<S>& step) {
    float p[S::kScores], terms[S::kScores];
    uint32_t elements[S::kScores];
    q.multiplyTransposed(p, step.panel(0)), dOut.multiplyTransposed(terms, step.panel(1));
    step.overlap();
    wgmmaWait<0>(p), wgmmaWait<0>(terms);
    const float factor = step.beforeFormula(p);
#pragma unroll
    for (int i = 0; i < S::kScores; i++) {
      const auto m = step.modified(i, p[i]);
      terms[i] = m.term(logSumExp[halfOf(i)].probability(m.value, factor) * (step.ifKept(i, terms[i] * gain) - delta[halfOf(i)]));
      elements[i] = m.element;
    }
    step.eachLeftOut([&](int i) { terms[i] = 0; });
    if (Modifier::alongDiagonals()) return diagonals.add(tally, step, terms);
    // A row's terms go together. The loop is not unrolled, as the driver would take long over it.
    float rowTerms[S::kScores];
    uint32_t rowElements[S::kScores];
#pragma unroll
    for (int i = 0; i < S::kScores; i++) {
      const int place = halfOf(i) * S::kScores / 2 + i / 4 * 2 + i % 2;
      rowTerms[place] = terms[i], rowElements[place] = elements[i];
    }
#pragma unroll 1
    for (int i = 0; i < S::kScores; i++) tally.add(rowElements[i], rowTerms[i]);
  });
  tally.finish();
}
