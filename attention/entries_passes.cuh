// The arithmetic of the entry-wise kernels: the forward pass, and the backward
// pass by rows and by columns. entries_walk.cuh says how the work is shared out.
//
// Each is bound by its gathers: two rows for an entry, or one with GAT.
#pragma once

#include "attention/entries_score.cuh"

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
      const bool listed = entries.listed(), kept = listed && this->keeps(this->item, piece.row, entries.other);
      const uint32_t allListed = this->vote(listed), allKept = Base::kPlain ? allListed : this->vote(kept);
      const T otherScalar = is(kGAT) && listed ? *k.row(entries.other) : T(0.f), ownBias = this->loadBias(bias, entries);
      Columns keys[kBatch], values[kBatch];
      this->gather(keys, k, this->keyWidth(), entries, allListed);
      this->gather(values, v, args.valueWidth, entries, allKept);

      const F score = this->score(q, keys, weights, ownScalar + widen(otherScalar), widen(ownBias), listed);
      sum.raise(this->overBatch(score, [](F a, F b) { return fmax(a, b); }));
      const F weight = sum.weigh(score);
      sum.total += weight;
      this->spread(weight, this->vote(kept && score != kNever), [&](int j, int i, F w) { sum.values[i] += w * values[j][i]; });
    });
    sum.total = this->sumOverBatch(sum.total);

    if (!this->join(sum)) return;
    this->storeRow(kOut, args.valueWidth, sum.values, sum.total == 0 ? 0 : this->gain() / sum.total);
    if (this->has(kLogSumExp) && this->member == 0) {
      *this->template at<double>(kLogSumExp, head, piece.row) = double(sum.top) + logarithm(sum.total);
    }
  }
};

// Summary is what the backward pass needs to know of a query's row. The
// log-sum-exp has two terms, because one would round away the sum beside a
// large maximum.
template <class F> struct alignas(16) Summary {
  F high, low;
  F mean;  // Σ dOut∘out, which is the mean gradient of the probabilities
  F q;     // for GAT, to save a gather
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
      const bool kept = listed && (ByColumns ? this->keeps(item, entries.other, piece.row) : this->keeps(item, piece.row, entries.other));
      const uint32_t allListed = this->vote(listed), allKept = Base::kPlain ? allListed : this->vote(kept);
      Summary<F> query = ByColumns ? Summary<F>{} : own;
      if (ByColumns && listed) query = *reinterpret_cast<const Summary<F>*>(summaries.row(entries.other));
      const T otherScalar = !ByColumns && is(kGAT) && listed ? *otherKeys.row(entries.other) : T(0.f), ownBias = this->loadBias(bias, entries);
      Columns keys[kBatch], values[kBatch];
      this->gather(keys, otherKeys, this->keyWidth(), entries, allListed);
      this->gather(values, otherValues, args.valueWidth, entries, allKept);

      const F scalars = query.q + (ByColumns ? own.q : widen(otherScalar));
      const F score = this->score(ownKey, keys, weights, scalars, widen(ownBias), listed);
      const bool counts = score != kNever;
      const F p = counts ? exponential(score - query.high - query.low) : 0, dP = this->gain() * this->dot(ownValue, values);
      F dScore = counts ? p * ((kept ? dP : 0) - query.mean) : 0;
      if (is(kGAT)) dScore *= this->slopeAt(scalars + widen(ownBias));
      if (writes && listed && this->member < kBatch) {
        stepped(written, entries.number, args.operands[perEntry].rowStride) = narrow<T>(perEntry == kDBias ? dScore : p);
      }

      const uint32_t allCounted = this->vote(counts);
      if (is(kGAT)) {
        sum.at[0] += dScore;
      } else if (is(kGATv2)) {
        this->spread(dScore, allCounted, [&](int j, int i, F d) {
          const F x = ownKey.at[i] + keys[j][i], dx = d * this->slopeAt(x);
          sum.at[i] += dx * weights.at[i];
          if (!ByColumns) sum.second()[i] += dx * x;
        });
      } else {
        this->spread(dScore, allCounted, [&](int j, int i, F d) { sum.at[i] += d * keys[j][i]; });
      }
      if (ByColumns) {
        this->spread(p, Base::kPlain ? allCounted : this->vote(counts && kept), [&](int j, int i, F w) { sum.second()[i] += w * values[j][i]; });
      }
    });
  }

  DEVICE void run() const {
    const Wide ownKey = this->loadRow(ByColumns ? kK : kQ, head, piece.row, this->keyWidth());
    const Wide ownValue = this->loadRow(ByColumns ? kV : kDOut, head, piece.row, args.valueWidth);
    Sum sum = Sum::zero();
    Summary<F> own = {};  // By columns only its q is used, for the k of GAT.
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
