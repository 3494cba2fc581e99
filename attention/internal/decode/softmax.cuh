// The parts of a row's softmax, and how they are joined. One kernel or another may join the same
// parts, and must get the same bits, so every rounding here is named.
#pragma once

#include <float.h>

#include "attention/internal/decode/work.cuh"

DEVICE float times(float a, float b) { return __fmul_rn(a, b); }
DEVICE double times(double a, double b) { return __dmul_rn(a, b); }

// shrinkBy is exp(−|x|). The error of the quick one grows with |x|, and the result falls faster.
DEVICE float shrinkBy(float x) { return __expf(-fabsf(x)); }
DEVICE double shrinkBy(double x) { return exp(-fabs(x)); }

// Blend adds a part's weighted values to those so far.
template <class F> struct Blend {
  F kept, added;

  DEVICE F operator()(F total, F part) const { return fma(part, added, times(total, kept)); }
};

// Softmax is the greatest of some scores, and Σ exp(score − top).
template <class F> struct alignas(2 * sizeof(F)) Softmax {
  F top, sum;

  static DEVICE Softmax empty() { return {sizeof(F) == sizeof(float) ? F(-FLT_MAX) : F(-DBL_MAX), 0}; }

  DEVICE Blend<F> join(Softmax part) {
    const F shrink = shrinkBy(part.top - top);
    const Blend<F> blend = {part.top > top ? shrink : 1, part.top > top ? 1 : shrink};
    top = fmax(top, part.top), sum = blend(sum, part.sum);
    return blend;
  }

  // finish adds any sink, and returns what the weighted values are to be multiplied by. One
  // thread of the row is the writer of its log-sum-exp.
  DEVICE F finish(const DecodeArgs& args, uint32_t sequence, const Row& row, bool writer) {
    const F kept = args.sinks ? join({static_cast<const F*>(args.sinks)[uint64_t(sequence) * args.heads() + row.head], 1}).kept : 1;
    if (writer && args.operands[kLogSumExp].data) *args.at<double>(kLogSumExp, sequence, row.head, row.token) = double(top) + log(sum);
    return sum == 0 ? 0 : kept / sum;
  }
};

// Partial is a row's result over some of its keys, in scratch.
template <class F> struct Partial {
  F* memory;

  DEVICE Partial(const DecodeArgs& args, uint32_t slot, uint32_t place)
      : memory(static_cast<F*>(args.partials) + (uint64_t(slot) * args.tileRows.value + place) * args.partialSize) {}

  DEVICE Softmax<F>& softmax() const { return *reinterpret_cast<Softmax<F>*>(memory); }
  template <int N> DEVICE Pack<F, N>& values(uint32_t col) const { return *reinterpret_cast<Pack<F, N>*>(memory + kPartialHead + col); }
};

// Scorer turns the products of a row into its scores. This one has no formula.
template <class F> struct Scorer {
  F scale;

  static DEVICE void declare(const DecodeArgs&) {}
  DEVICE Scorer(const DecodeArgs& args, uint32_t, const Row&) : scale(args.scale.as<F>()) {}
  DEVICE F operator()(F product, uint32_t) const { return times(product, scale); }
  DEVICE void report(F, uint32_t) const {}
};
