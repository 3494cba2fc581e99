// The passes around one by columns that keeps the gradients of the scores. keeping.go says when they run.
#pragma once

#include "attention/internal/entrywise/passes.cuh"

// Statistics is the backward pass by rows, without the entries.
template <class Variant> struct Statistics : Backward<Variant, false> {
  using Backward<Variant, false>::Backward;
  using Sum = RowStatistics<float>;

  DEVICE Sum sumSegment() const { return this->rowStatistics(this->loadRow(kDOut, this->head, this->segment.row, this->args.valueWidth)); }
  DEVICE bool join(Sum) const { return this->active(); }
  DEVICE void finish(Sum row) const { this->store(row); }
};

// Queries sums the gradient of q from those of the scores.
template <class Variant> struct Queries : LaneGroup<Variant> {
  using Base = LaneGroup<Variant>;
  using Base::Base, Base::args, Base::head, Base::isScalar, Base::kBatch, Base::V;
  using Sum = Totals<float, V>;

  DEVICE Sum sumSegment() const {
    const auto k = this->gathered(kK, args.group.divide(head), this->firstColumn);
    const auto dScores = this->template gathered<float>(kDScores, head, 0);
    Sum sum = {};
    if (isScalar()) {
      this->forEachBatch([&](const Entries<kBatch>& entries) { sum.at[0] += entries.listed() ? *dScores.row(entries.number) : 0; });
      sum.at[0] = this->overBatch(sum.at[0]);
    } else {
      this->forEachBatch([&](const Entries<kBatch>& entries) {
        const float dScore = entries.listed() ? *dScores.row(entries.number) : kUncounted;
        typename Base::Columns keys[kBatch];
        this->gather(keys, k, args.width, entries, this->vote(entries.listed()));
        const uint32_t counted = this->vote(__float_as_int(dScore) != __float_as_int(kUncounted));
        this->broadcast(dScore, counted, [&](int j, int i, float d) { sum.at[i] += d * keys[j][i]; });
      });
    }
    return sum;
  }

  DEVICE void finish(Sum sum) const { this->storeGradient(kDQ, sum.at); }
};
