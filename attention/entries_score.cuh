// What the entry-wise passes share: the score of an entry, and sums over a group.
#pragma once

#include "attention/entries_walk.cuh"

DEVICE float exponential(float x) { return __expf(x); }
DEVICE double exponential(double x) { return exp(x); }
DEVICE float logarithm(float x) { return logf(x); }
DEVICE double logarithm(double x) { return log(x); }

template <class Variant> struct Scorer : Walker<Variant> {
  using Base = Walker<Variant>;
  using Base::Base, Base::args, Base::kBatch, Base::kPlain, Base::V;
  using typename Base::F, typename Base::T, typename Base::Columns, typename Base::Wide;
  static constexpr F kNever = -INFINITY;

  DEVICE bool is(Form form) const { return (Base::kForm == kAnyForm ? args.form : Base::kForm) == form; }
  // GAT's q and k are scalars, which the lane of an entry reads for itself.
  DEVICE uint32_t keyWidth() const { return is(kGAT) ? 0 : args.width; }
  DEVICE F slopeAt(F x) const { return x > 0 ? 1 : args.slope.template as<F>(); }
  DEVICE F scale() const { return args.scale.template as<F>(); }

  DEVICE Wide loadWeights(uint32_t head) const { return is(kGATv2) ? this->loadRow(kWeights, head, 0, args.width) : Wide{}; }

  DEVICE T* biasOf(uint32_t head) const { return !kPlain && this->has(kBias) ? this->at(kBias, head, 0) : nullptr; }
  DEVICE T loadBias(T* bias, const Entries<kBatch>& entries) const {
    return !kPlain && this->has(kBias) && entries.listed() ? stepped(bias, entries.number, args.operands[kBias].rowStride) : T(0.f);
  }

  // keeps tells whether dropout leaves an entry in.
  DEVICE bool keeps(uint32_t item, uint32_t row, uint32_t col) const {
    if (kPlain || !args.dropout.draw) return true;
    if (args.nodes) row = args.nodes[row], col = args.nodes[col];
    return args.dropout.keeps(item, row, col);
  }
  DEVICE F gain() const { return kPlain ? 1 : args.gain.template as<F>(); }

  // overBatch combines the values that the lanes have for their own entries.
  template <class Op> DEVICE F overBatch(F value, Op op) const {
#pragma unroll
    for (int d = 1; d < kBatch; d *= 2) value = op(value, __shfl_xor_sync(kAllLanes, value, d));
    return value;
  }
  DEVICE F sumOverBatch(F value) const {
    return overBatch(value, [](F a, F b) { return a + b; });
  }
  // sumFrom adds a value over the group's lanes that are a multiple of step apart.
  DEVICE F sumFrom(int step, F value) const {
#pragma unroll
    for (int d = step; d < kWarp; d *= 2) {
      if (d < this->lanes) value += __shfl_xor_sync(kAllLanes, value, d);
    }
    return value;
  }

  // sumColumns returns the sum over all columns i for the lane's own entry j, where
  // term(j, i, sum) adds one. A butterfly halves the sums that a lane has at each step.
  template <class Term> DEVICE F sumColumns(Term term) const {
    F sums[kBatch];
#pragma unroll
    for (int j = 0; j < kBatch; j++) {
      sums[j] = 0;
#pragma unroll
      for (int i = 0; i < V; i++) sums[j] = term(j, i, sums[j]);
    }
#pragma unroll
    for (int half = kBatch / 2; half > 0; half /= 2) {
      const bool upper = this->slot & half;
#pragma unroll
      for (int j = 0; j < half; j++) {
        const F kept = upper ? sums[j + half] : sums[j], sent = upper ? sums[j] : sums[j + half];
        sums[j] = kept + __shfl_xor_sync(kAllLanes, sent, half);
      }
    }
    return sumFrom(kBatch, sums[0]);
  }

  DEVICE F dot(const Wide& own, const Columns (&rows)[kBatch]) const {
    return sumColumns([&](int j, int i, F sum) { return fma(own.at[i], rows[j][i], sum); });
  }

  // score is that of the lane's own entry. It is the same to the bit whether own
  // is the query or the key. `scalars` is q + k of GAT.
  DEVICE F score(const Wide& own, const Columns (&rows)[kBatch], const Wide& weights, F scalars, F bias, bool listed) const {
    F s;
    if (is(kGAT)) {
      s = fma(scalars + bias, slopeAt(scalars + bias), F(0));
    } else if (is(kGATv2)) {
      s = bias + sumColumns([&](int j, int i, F sum) {
            const F x = own.at[i] + rows[j][i];
            return fma(weights.at[i], x * slopeAt(x), sum);
          });
    } else {
      s = fma(scale(), dot(own, rows), bias);
    }
    return listed && bias != kNever ? s : kNever;
  }

  // spread calls add(j, i, factor of entry j) for the columns i of the entries
  // that were voted for. So no NaN comes of those that are out.
  template <class Add> DEVICE void spread(F ownFactor, uint32_t voted, Add add) const {
#pragma unroll
    for (int j = 0; j < kBatch; j++) {
      const F factor = __shfl_sync(kAllLanes, ownFactor, j, kBatch);
      if (!(voted >> j & 1)) continue;
#pragma unroll
      for (int i = 0; i < V; i++) add(j, i, factor);
    }
  }
};
