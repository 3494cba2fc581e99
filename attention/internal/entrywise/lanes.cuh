// What the entry-wise passes share: the score of an entry, and sums over a lane group.
#pragma once

#include "attention/internal/entrywise/walk.cuh"
#include "attention/internal/score/scores.cuh"
#include "internal/kernel/shuffle.cuh"

DEVICE float exponential(float x) { return __expf(x); }
DEVICE double exponential(double x) { return exp(x); }
DEVICE float logarithm(float x) { return logf(x); }
DEVICE double logarithm(double x) { return log(x); }

template <class Variant> struct LaneGroup : Walker<Variant> {
  using Base = Walker<Variant>;
  using Base::Base, Base::args, Base::kBatch, Base::kPlain, Base::V;
  using typename Base::F, typename Base::T, typename Base::Columns, typename Base::Wide;
  static constexpr F kMinusInfinity = -INFINITY;

  // ScoreOperands is what the scores of a batch are computed from.
  struct ScoreOperands {
    const Wide& own;                  // the segment's row of q or k
    const Columns (&others)[kBatch];  // the gathered rows of the other one
    const Wide& weights;
    F scalars;  // q + k of the lane's own entry, for a scalar score
  };

  template <class Body> DEVICE auto withScore(Body body) const { return Base::Scores::with(args.score, body); }
  DEVICE bool isWeighted() const { return withScore([](auto s) { return s.kWeighted; }); }
  // The q and k of a scalar score are not gathered as rows: the lane of an entry reads them.
  DEVICE bool isScalar() const { return withScore([](auto s) { return s.kScalar; }); }
  DEVICE uint32_t keyWidth() const { return isScalar() ? 0 : args.width; }
  DEVICE F slopeAt(F x) const { return x > 0 ? 1 : args.slope.template as<F>(); }
  DEVICE F scale() const { return args.scale.template as<F>(); }

  DEVICE Wide loadWeights(uint32_t head) const { return isWeighted() ? this->loadRow(kWeights, head, 0, args.width) : Wide{}; }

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

  // overBatch reduces the values that the lanes have for their own entries.
  template <class Op = Plus> DEVICE F overBatch(F value, Op op = {}) const { return allReduceUp(value, 1, kBatch, op); }

  // sumFrom adds a value over the group's lanes that are a multiple of step apart.
  DEVICE F sumFrom(int step, F value) const {
#pragma unroll
    for (int d = step; d < kWarp; d *= 2) {
      if (d < this->lanes) value = butterfly(value, d);
    }
    return value;
  }

  // sumColumns returns the sum over all columns i for the lane's own entry j, where
  // term(j, i, sum) adds one.
  template <class Term> DEVICE F sumColumns(Term term) const {
    F sums[kBatch];
#pragma unroll
    for (int j = 0; j < kBatch; j++) {
      sums[j] = 0;
#pragma unroll
      for (int i = 0; i < V; i++) sums[j] = term(j, i, sums[j]);
    }
    return sumFrom(kBatch, reduceScatter(sums));
  }

  DEVICE F dot(const Wide& own, const Columns (&rows)[kBatch]) const {
    return sumColumns([&](int j, int i, F sum) { return fma(own.at[i], rows[j][i], sum); });
  }

  // score is that of the lane's own entry.
  DEVICE F score(const ScoreOperands& x, F bias, bool listed) const {
    const F value = withScore([&](auto s) { return s.value(*this, x, bias); });
    return listed && bias != kMinusInfinity ? value : kMinusInfinity;
  }

  DEVICE const auto& modifyArgs() const { return Variant::Modifier::argsOf(args); }

  // modifierOf returns the formula of an item of the queries.
  DEVICE auto modifierOf(uint32_t item) const {
    if constexpr (Variant::kModified) {
      return Variant::Modifier::of(modifyArgs(), 1, item / modifyArgs().heads, item % modifyArgs().heads);
    } else {
      return Unmodified{};
    }
  }

  // modified is the formula at the lane's own entry.
  DEVICE auto modified(const typename Variant::Modifier& modifier, F score, F bias, bool listed, int32_t query, int32_t key) const {
    if constexpr (Variant::kModified) {
      return modifier.checkedAt(modifyArgs(), listed && bias != kMinusInfinity, score, modifier.position(modifyArgs(), query), key);
    } else {
      return Unmodified::Score<F>{score};
    }
  }

  // storeGradient writes that of q or k, if the role is there.
  DEVICE void storeGradient(Role role, const F* sums) const {
    if (!isScalar()) {
      this->storeRow(role, args.width, sums, scale());
    } else if (this->has(role) && this->member == 0) {
      *this->at(role, this->head, this->segment.row) = narrow<T>(sums[0]);
    }
  }

  // broadcast calls add(j, i, factor of entry j) for the columns i of the entries
  // that were voted for. So a NaN in any other entry reaches no sum.
  template <class Add> DEVICE void broadcast(F ownFactor, uint32_t voted, Add add) const {
#pragma unroll
    for (int j = 0; j < kBatch; j++) {
      const F factor = __shfl_sync(kAllLanes, ownFactor, j, kBatch);
      if (!(voted >> j & 1)) continue;
#pragma unroll
      for (int i = 0; i < V; i++) add(j, i, factor);
    }
  }
};
