// The arithmetic of the entry-wise kernels: the forward pass, and the backward
// pass by rows and by columns. entries_walk.cuh says how the work is shared out.
//
// Each is bound by its gathers: two rows for an entry, or one with GAT.
#pragma once

#include "attention/entries_walk.cuh"

DEVICE float exponential(float x) { return __expf(x); }
DEVICE double exponential(double x) { return exp(x); }
DEVICE float logarithm(float x) { return logf(x); }
DEVICE double logarithm(double x) { return log(x); }

// Summary is what the backward pass needs to know of a query's row. The
// log-sum-exp has two terms, because one would round away the sum beside a
// large maximum.
template <class F> struct alignas(16) Summary {
  F high, low;
  F mean;  // Σ dOut∘out, which is the mean gradient of the probabilities
  F q;     // for GAT, to save a gather
};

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
  DEVICE F loadBias(T* bias, const Entries<kBatch>& entries) const {
    return !kPlain && this->has(kBias) && entries.listed() ? widen(stepped(bias, entries.number, args.operands[kBias].rowStride)) : 0;
  }

  // keeps tells whether dropout leaves an entry in.
  DEVICE bool keeps(uint32_t item, uint32_t row, uint32_t col) const {
    return kPlain || !args.dropout.draw || args.dropout.keeps(item, row, col);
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

  // sumColumns adds term(j, i) over all columns i, for the lane's own entry j.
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
    return sumColumns([&](int j, int i, F sum) { return fma(own.at[i], widen(rows[j].at[i]), sum); });
  }

  // score is that of the lane's own entry. It is the same to the bit whether own
  // is the query or the key. `scalars` is q + k of GAT.
  DEVICE F score(const Wide& own, const Columns (&rows)[kBatch], const Wide& weights, F scalars, F bias, bool listed) const {
    F s;
    if (is(kGAT)) {
      s = fma(scalars + bias, slopeAt(scalars + bias), F(0));
    } else if (is(kGATv2)) {
      s = bias + sumColumns([&](int j, int i, F sum) {
            const F x = own.at[i] + widen(rows[j].at[i]);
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

template <class Variant> struct Forward : Scorer<Variant> {
  using Base = Scorer<Variant>;
  using Base::Base, Base::args, Base::head, Base::piece, Base::is, Base::kBatch, Base::kNever, Base::V;
  using typename Base::F, typename Base::T, typename Base::Columns, typename Base::Wide;

  // Sum is Σ exp(score − top), and the same with v.
  struct alignas(16) Sum {
    F values[V], top, total;

    DEVICE static Sum zero() { return {{}, kNever, 0}; }
    DEVICE F weigh(F score) const { return exponential(score - (top == kNever ? 0 : top)); }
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

  DEVICE void run() const {
    const uint32_t keyHead = args.group.divide(head);
    const Wide q = this->loadRow(kQ, head, piece.row, this->keyWidth()), weights = this->loadWeights(head);
    const F ownScalar = is(kGAT) ? widen(*this->at(kQ, head, piece.row)) : 0;
    const auto k = this->gathered(kK, keyHead, is(kGAT) ? 0 : this->firstColumn), v = this->gathered(kV, keyHead, this->firstColumn);
    T* bias = this->biasOf(head);

    Sum sum = Sum::zero();
    this->forEachBatch([&](const Entries<kBatch>& entries) {
      const bool listed = entries.listed();
      Columns keys[kBatch], values[kBatch];
      const F otherScalar = is(kGAT) && listed ? widen(*k.row(entries.other)) : 0, ownBias = this->loadBias(bias, entries);
      this->gather(keys, k, this->keyWidth(), entries);
      const bool kept = listed && this->keeps(this->item, piece.row, entries.other);
      this->gather(values, v, args.valueWidth, entries, Base::kPlain ? kAllLanes : this->vote(kept));

      const F score = this->score(q, keys, weights, ownScalar + otherScalar, ownBias, listed);
      sum.raise(this->overBatch(score, [](F a, F b) { return fmax(a, b); }));
      const F weight = sum.weigh(score);
      sum.total += weight;
      this->spread(weight, Base::kPlain ? kAllLanes : this->vote(kept && score != kNever), [&](int j, int i, F w) { sum.values[i] += w * widen(values[j].at[i]); });
    });
    sum.total = this->sumOverBatch(sum.total);

    if (!this->join(sum)) return;
    this->storeRow(kOut, args.valueWidth, sum.values, sum.total == 0 ? 0 : this->gain() / sum.total);
    if (this->has(kLogSumExp) && this->member == 0) {
      *this->template at<double>(kLogSumExp, head, piece.row) = double(sum.top) + logarithm(sum.total);
    }
  }
};

// Backward by rows gives the gradients of q, the bias and the weights, the
// probabilities, and the summaries. By columns, where a piece is a key's and the
// heads are the key heads, it reads those, and gives the gradients of k and v.
template <class Variant, bool ByColumns> struct Backward : Scorer<Variant> {
  using Base = Scorer<Variant>;
  using Base::Base, Base::args, Base::head, Base::piece, Base::has, Base::is, Base::kBatch, Base::kNever, Base::V;
  using typename Base::F, typename Base::T, typename Base::Columns, typename Base::Wide;
  static constexpr bool kTwoSums = ByColumns || Base::kForm == kGATv2 || Base::kForm == kAnyForm;

  // Sum is the gradient of q or k, and then that of the weights or v.
  struct alignas(16) Sum {
    F at[kTwoSums ? 2 * V : V];

    DEVICE static Sum zero() { return {}; }
    DEVICE F* second() { return at + (kTwoSums ? V : 0); }
    DEVICE void merge(const Sum& other) {
#pragma unroll
      for (int i = 0; i < sizeof(at) / sizeof(F); i++) at[i] += other.at[i];
    }
  };

  DEVICE Summary<F> summarise(const Wide& dOut) const {
    const Wide out = this->loadRow(kOut, head, piece.row, args.valueWidth);
    const double logSumExp = *this->template at<double>(kLogSumExp, head, piece.row);
    const F q = is(kGAT) ? widen(*this->at(kQ, head, piece.row)) : 0, high = logSumExp;
    F mean = 0;
#pragma unroll
    for (int i = 0; i < V; i++) mean += dOut.at[i] * out.at[i];
    return {high, F(logSumExp - high), this->sumFrom(1, mean), q};
  }

  // add adds the piece's entries for one query head. ownKey is the piece's row of
  // q or k, and ownValue that of dOut or v.
  DEVICE void add(Sum& sum, uint32_t queryHead, uint32_t item, const Wide& ownKey, const Wide& ownValue, const Summary<F>& own) const {
    const uint32_t otherHead = ByColumns ? queryHead : args.group.divide(head);
    const auto otherKeys = this->gathered(ByColumns ? kQ : kK, otherHead, is(kGAT) ? 0 : this->firstColumn);
    const auto otherValues = this->gathered(ByColumns ? kDOut : kV, otherHead, this->firstColumn);
    const auto summaries = this->template gathered<F>(kSummary, queryHead, 0);
    const Wide weights = this->loadWeights(queryHead);
    T* bias = this->biasOf(queryHead);
    const Role perEntry = has(kDBias) ? kDBias : kProbabilities;
    const bool writes = !ByColumns && !Base::kPlain && has(perEntry);
    T* written = writes ? this->at(perEntry, head, 0) : nullptr;

    this->forEachBatch([&](const Entries<kBatch>& entries) {
      const bool listed = entries.listed();
      Columns keys[kBatch], values[kBatch];
      Summary<F> query = ByColumns ? Summary<F>{} : own;
      if (ByColumns && listed) query = *reinterpret_cast<const Summary<F>*>(summaries.row(entries.other));
      const F k = ByColumns ? own.q : is(kGAT) && listed ? widen(*otherKeys.row(entries.other)) : 0;
      const F ownBias = this->loadBias(bias, entries);
      this->gather(keys, otherKeys, this->keyWidth(), entries);
      const bool kept = listed && (ByColumns ? this->keeps(item, entries.other, piece.row) : this->keeps(item, piece.row, entries.other));
      this->gather(values, otherValues, args.valueWidth, entries, Base::kPlain ? kAllLanes : this->vote(kept));

      const F score = this->score(ownKey, keys, weights, query.q + k, ownBias, listed);
      const bool counts = score != kNever;
      const F p = counts ? exponential(score - query.high - query.low) : 0, dP = this->gain() * this->dot(ownValue, values);
      F dScore = counts ? p * ((kept ? dP : 0) - query.mean) : 0;
      if (is(kGAT)) dScore *= this->slopeAt(query.q + k + ownBias);
      if (writes && listed && this->member < kBatch) {
        stepped(written, entries.number, args.operands[perEntry].rowStride) = narrow<T>(perEntry == kDBias ? dScore : p);
      }

      const uint32_t allCounted = this->vote(counts);
      if (is(kGAT)) {
        sum.at[0] += dScore;
      } else if (is(kGATv2)) {
        this->spread(dScore, allCounted, [&](int j, int i, F d) {
          const F x = ownKey.at[i] + widen(keys[j].at[i]), dx = d * this->slopeAt(x);
          sum.at[i] += dx * weights.at[i];
          if (!ByColumns) sum.second()[i] += dx * x;
        });
      } else {
        this->spread(dScore, allCounted, [&](int j, int i, F d) { sum.at[i] += d * widen(keys[j].at[i]); });
      }
      if (ByColumns) {
        this->spread(p, Base::kPlain ? allCounted : this->vote(counts && kept), [&](int j, int i, F w) { sum.second()[i] += w * widen(values[j].at[i]); });
      }
    });
  }

  DEVICE void run() const {
    const Wide ownKey = this->loadRow(ByColumns ? kK : kQ, head, piece.row, this->keyWidth());
    const Wide ownValue = this->loadRow(ByColumns ? kV : kDOut, head, piece.row, args.valueWidth);
    Sum sum = Sum::zero();
    Summary<F> own = {};
    if constexpr (ByColumns) {
      if (is(kGAT)) own.q = widen(*this->at(kK, head, piece.row));
#pragma unroll 1
      for (uint32_t i = 0, group = args.group.value; i < group; i++) add(sum, head * group + i, this->item * group + i, ownKey, ownValue, own);
    } else {
      own = summarise(ownValue);
      if (has(kDQ) || has(kDBias) || has(kDWeights) || has(kProbabilities)) add(sum, head, this->item, ownKey, ownValue, own);
    }
    if (is(kGAT)) sum.at[0] = this->sumOverBatch(sum.at[0]);

    if (!this->join(sum)) return;
    constexpr Role kFirst = ByColumns ? kDK : kDQ;
    if (!is(kGAT)) {
      this->storeRow(kFirst, args.width, sum.at, this->scale());
    } else if (has(kFirst) && this->member == 0) {
      *this->at(kFirst, head, piece.row) = narrow<T>(sum.at[0]);
    }
    if (ByColumns) {
      this->storeRow(kDV, args.valueWidth, sum.second(), this->gain());
      return;
    }
    if (is(kGATv2)) this->template storeRow<F>(kDWeights, args.width, sum.second(), 1);
    if (has(kSummary) && this->member == 0) *reinterpret_cast<Summary<F>*>(this->template at<F>(kSummary, head, piece.row)) = own;
  }
};
