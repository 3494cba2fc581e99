// The arithmetic of the entry-wise kernels: the forward pass, and the backward
// pass by rows and by columns. walk.cuh says how the work is shared out.
//
// Each is bound by its gathers: two rows for an entry, or one with a scalar score.
#pragma once

#include "attention/internal/entrywise/lanes.cuh"

template <class Variant> struct Forward : LaneGroup<Variant> {
  using Base = LaneGroup<Variant>;
  using Base::Base, Base::args, Base::head, Base::segment, Base::isScalar, Base::kBatch, Base::kMinusInfinity, Base::V;
  using typename Base::F, typename Base::T, typename Base::Columns, typename Base::Wide;

  // Sum is the state of an online softmax: Σ exp(score − top), and the same with v.
  struct alignas(16) Sum {
    F values[V], top, total;

    DEVICE static Sum zero() { return {{}, kMinusInfinity, 0}; }
    DEVICE F weigh(F score) const { return exponential(score - (top == kMinusInfinity ? 0 : top)); }
    DEVICE void raise(F score) {
      const F before = top;
      top = fmax(top, score);
      const F factor = weigh(before);
      total *= factor;
#pragma unroll
      for (F& value : values) value *= factor;
    }
    DEVICE void merge(const Sum& other) {
      raise(other.top);
      const F factor = weigh(other.top);
      total += factor * other.total;
#pragma unroll
      for (int i = 0; i < V; i++) values[i] += factor * other.values[i];
    }
  };

  DEVICE Sum sumSegment() {
    this->follow(this->item);
    const uint32_t keyHead = args.group.divide(head);
    const Wide q = this->loadRow(kQ, head, segment.row, this->keyWidth()), weights = this->loadWeights(head);
    const F ownScalar = isScalar() ? widen(*this->at(kQ, head, segment.row)) : 0;
    const auto k = this->gathered(kK, keyHead, isScalar() ? 0 : this->firstColumn), v = this->gathered(kV, keyHead, this->firstColumn);
    T* bias = this->biasOf(head);
    const auto modifier = this->modifierOf(this->item);

    Sum sum = Sum::zero();
    this->forEachBatch([&](const Entries<kBatch>& entries) {
      const bool listed = entries.listed(), kept = listed && this->keeps(this->item, segment.row, entries.other);
      const uint32_t allListed = this->vote(listed), allKept = Base::kPlain ? allListed : this->vote(kept);
      const T otherScalar = isScalar() && listed ? *k.row(entries.other) : T(0.f), ownBias = this->loadBias(bias, entries);
      Columns keys[kBatch], values[kBatch];
      // The values go first, or the compiler would put them off until it has waited for the keys.
      this->gather(values, v, args.valueWidth, entries, allKept);
      this->gather(keys, k, this->keyWidth(), entries, allListed);

      const F plain = this->score({q, keys, weights, ownScalar + widen(otherScalar)}, widen(ownBias), listed);
      const F score = this->modified(modifier, plain, widen(ownBias), listed, segment.row, entries.other).value;
      sum.raise(this->overBatch(score, Larger{}));
      const F weight = sum.weigh(score);
      sum.total += weight;
      this->broadcast(weight, this->vote(kept && score != kMinusInfinity), [&](int j, int i, F w) { sum.values[i] += w * values[j][i]; });
    });
    sum.total = this->overBatch(sum.total);
    return sum;
  }

  DEVICE void finish(Sum sum) const {
    if constexpr (Base::kModified) {
      if (const F* sinks = static_cast<const F*>(this->modifyArgs().sinks)) sum.raise(sinks[this->item]), sum.total += sum.weigh(sinks[this->item]);
    }
    this->storeRow(kOut, args.valueWidth, sum.values, sum.total == 0 ? 0 : this->gain() / sum.total);
    if (this->has(kLogSumExp) && this->member == 0) {
      *this->template at<double>(kLogSumExp, head, segment.row) = double(sum.top) + logarithm(sum.total);
    }
  }
};

// RowStatistics is what the backward pass needs to know of a query's row. The
// log-sum-exp has two terms, because one would round away the sum beside a
// large maximum.
template <class F> struct alignas(16) RowStatistics {
  F high, low;
  F mean;  // Σ dOut∘out, the mean gradient of the probabilities, less the gradient of the log-sum-exp
  F q;     // for a scalar score, to save a gather
};
static_assert(sizeof(RowStatistics<float>) == kStatisticsLen * sizeof(float), "Go allocates them");
static_assert(offsetof(RowStatistics<float>, mean) == kStatisticsMean * sizeof(float), "Go reads it");

// Totals is a partial sum of N numbers.
template <class F, int N> struct alignas(16) Totals {
  F at[N];

  DEVICE static Totals zero() { return {}; }
  DEVICE void merge(const Totals& other) {
#pragma unroll
    for (int i = 0; i < N; i++) at[i] += other.at[i];
  }
};

// Among the gradients of the scores that are kept, this stands for an entry that does not count.
constexpr float kUncounted = -0.f;

// Backward by rows gives the gradients of q, the bias and the weights, the
// probabilities, and the statistics. By columns, where a segment is a key's and the
// heads are the key heads, it reads those, and gives the gradients of k and v, and if asked
// those of the scores. With GathersOut it needs no statistics.
template <class Variant, bool ByColumns, bool GathersOut = false> struct Backward : LaneGroup<Variant> {
  using Base = LaneGroup<Variant>;
  using Base::Base, Base::args, Base::head, Base::segment, Base::has, Base::isScalar, Base::kBatch, Base::kMinusInfinity, Base::V;
  using typename Base::F, typename Base::T, typename Base::Columns, typename Base::Wide;
  static constexpr bool kTwoSums = ByColumns || Base::Scores::kMayBeWeighted;

  // Sum is the gradient of q or k, and then that of the weights or v.
  using Sum = Totals<F, kTwoSums ? 2 * V : V>;
  static DEVICE F* second(Sum& sum) { return sum.at + (kTwoSums ? V : 0); }

  RowStatistics<F> own = {};  // By columns only its q is used, for the k of a scalar score.

  DEVICE RowStatistics<F> rowStatistics(const Wide& dOut) const {
    const Wide out = this->loadRow(kOut, head, segment.row, args.valueWidth);
    const double logSumExp = *this->template at<double>(kLogSumExp, head, segment.row);
    const F q = isScalar() ? widen(*this->at(kQ, head, segment.row)) : 0, high = logSumExp;
    F mean = 0;
#pragma unroll
    for (int i = 0; i < V; i++) mean += dOut.at[i] * out.at[i];
    RowStatistics<F> row = {high, F(logSumExp - high), this->sumFrom(1, mean), q};
    if constexpr (Base::kModified) {
      const auto& modify = this->modifyArgs();
      if (modify.dLogSumExp) row.mean -= static_cast<const F*>(modify.dLogSumExp)[uint64_t(this->item) * modify.queries + segment.row];
    }
    return row;
  }

  // learns tells whether the pass is for the gradient of a table.
  static DEVICE bool learns() {
    if constexpr (Base::kModified && !ByColumns) {
      return Variant::Modifier::learns();
    } else {
      return false;
    }
  }

  DEVICE auto newTally() const {
    if constexpr (Base::kModified) {
      return typename Variant::Modifier::Tally{this->modifyArgs().sums};
    } else {
      return Unmodified{};
    }
  }

  // add adds the segment's entries for one query head. ownKey is the segment's row of
  // q or k, and ownValue that of dOut or v.
  DEVICE void add(Sum& sum, uint32_t queryHead, uint32_t item, const Wide& ownKey, const Wide& ownValue) const {
    const uint32_t otherHead = ByColumns ? queryHead : args.group.divide(head);
    const auto otherKeys = this->gathered(ByColumns ? kQ : kK, otherHead, isScalar() ? 0 : this->firstColumn);
    const auto otherValues = this->gathered(ByColumns ? kDOut : kV, otherHead, this->firstColumn);
    const auto statistics = this->template gathered<F>(kStatistics, queryHead, 0);
    const auto otherOuts = this->gathered(kOut, queryHead, this->firstColumn);
    double* const logSumExps = this->template at<double>(kLogSumExp, queryHead, 0);
    const auto dScores = this->template gathered<F>(kDScores, queryHead, 0);
    const Wide weights = this->loadWeights(queryHead);
    T* bias = this->biasOf(queryHead);
    const Role perEntry = has(kDBias) ? kDBias : kProbabilities;
    const bool writes = !ByColumns && !Base::kPlain && has(perEntry);
    T* written = writes ? this->at(perEntry, head, 0) : nullptr;
    const auto modifier = this->modifierOf(item);
    [[maybe_unused]] auto tally = newTally();

    this->forEachBatch([&](const Entries<kBatch>& entries) {
      const bool listed = entries.listed();
      const bool kept = listed && (ByColumns ? this->keeps(item, entries.other, segment.row) : this->keeps(item, segment.row, entries.other));
      const uint32_t allListed = this->vote(listed), allKept = Base::kPlain ? allListed : this->vote(kept);
      RowStatistics<F> query = ByColumns ? RowStatistics<F>{} : own;
      const double logSumExp = GathersOut && listed ? stepped(logSumExps, entries.other, args.operands[kLogSumExp].rowStride) : 0;
      if (ByColumns && !GathersOut && listed) query = *reinterpret_cast<const RowStatistics<F>*>(statistics.row(entries.other));
      const T otherScalar = !ByColumns && isScalar() && listed ? *otherKeys.row(entries.other) : T(0.f), ownBias = this->loadBias(bias, entries);
      Columns keys[kBatch], values[kBatch], outs[kBatch];
      this->gather(keys, otherKeys, this->keyWidth(), entries, allListed);
      this->gather(values, otherValues, args.valueWidth, entries, allKept);
      if constexpr (GathersOut) {
        this->gather(outs, otherOuts, args.valueWidth, entries, allListed);
        query.high = logSumExp, query.low = logSumExp - query.high;
      }

      const typename Base::ScoreOperands x = {ownKey, keys, weights, query.q + (ByColumns ? own.q : widen(otherScalar))};
      const auto m = this->modified(modifier, this->score(x, widen(ownBias), listed), widen(ownBias), listed, ByColumns ? entries.other : segment.row,
                                    ByColumns ? segment.row : entries.other);
      const F score = m.value;
      const bool counts = score != kMinusInfinity;
      const F p = counts ? exponential(score - query.high - query.low) : 0;
      auto lessMean = [&](int j, int i, F sum) { return fma(values[j][i], ownValue.at[i], fma(-values[j][i], outs[j][i], sum)); };
      const F dP = GathersOut ? this->sumColumns(lessMean) : this->gain() * this->dot(ownValue, values);
      F dScore = counts ? p * ((kept ? dP : 0) - query.mean) : 0;
      if constexpr (Base::kModified) {
        if (learns() && this->member < kBatch) tally.add(m.element, m.term(dScore));
        if (counts) dScore *= m.slope;
      }
      this->withScore([&](auto s) {
        if constexpr (s.kActivated) dScore *= s.derivative(*this, x, widen(ownBias));
      });
      if (writes && listed && this->member < kBatch) {
        stepped(written, entries.number, args.operands[perEntry].rowStride) = narrow<T>(perEntry == kDBias ? dScore : p);
      }
      if (ByColumns && !Base::kModified && !Base::Scores::kMayBeWeighted && has(kDScores) && listed && this->member < kBatch) {
        *dScores.row(entries.place) = counts ? dScore + 0 : kUncounted;  // −0 + 0 is 0.
      }

      const uint32_t allCounted = this->vote(counts);
      this->withScore([&](auto s) { s.template addGradient<!ByColumns>(*this, x, dScore, allCounted, sum.at, second(sum)); });
      if (ByColumns) {
        this->broadcast(p, Base::kPlain ? allCounted : this->vote(counts && kept), [&](int j, int i, F w) { second(sum)[i] += w * values[j][i]; });
      }
    });
    if constexpr (Base::kModified) {
      if (learns()) tally.finish();
    }
  }

  DEVICE Sum sumSegment() {
    const Wide ownKey = this->loadRow(ByColumns ? kK : kQ, head, segment.row, this->keyWidth());
    const Wide ownValue = this->loadRow(ByColumns ? kV : kDOut, head, segment.row, args.valueWidth);
    Sum sum = Sum::zero();
    if constexpr (ByColumns) {
      if (isScalar()) own.q = widen(*this->at(kK, head, segment.row));
#pragma unroll 1
      for (uint32_t i = 0, group = args.group.value; i < group; i++) {
        this->follow(this->item * group + i);
        add(sum, head * group + i, this->item * group + i, ownKey, ownValue);
      }
    } else {
      this->follow(this->item);
      own = rowStatistics(ownValue);
      if (has(kDQ) || has(kDBias) || has(kDWeights) || has(kProbabilities) || learns()) add(sum, head, this->item, ownKey, ownValue);
    }
    if (isScalar()) sum.at[0] = this->overBatch(sum.at[0]);
    return sum;
  }

  DEVICE void finish(Sum sum) const {
    this->storeGradient(ByColumns ? kDK : kDQ, sum.at);
    if (ByColumns) {
      this->storeRow(kDV, args.valueWidth, second(sum), this->gain());
      return;
    }
    if (this->isWeighted()) this->template storeRow<F>(kDWeights, args.width, second(sum), 1);
    if (has(kStatistics)) store(own);
  }

  DEVICE void store(const RowStatistics<F>& row) const {
    if (this->member == 0) *reinterpret_cast<RowStatistics<F>*>(this->template at<F>(kStatistics, head, segment.row)) = row;
  }
};
