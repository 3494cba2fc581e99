// The SpMM operations for reduceRows, which says how the work is shared out.
//
// Bound by the gather of rows of x: an entry costs a tile's bytes from L1, L2 or
// memory, for one multiply-add a column. So a lane loads 16 bytes at a time
// where it can, and the lanes of a group fetch one entry each and pass it round.
#pragma once

#include "internal/sparse/columns.cuh"
#include "internal/sparse/walk.cuh"
#include "spmm/cuda.go.cuh"
#include "spmm/quotient.cuh"
#include "spmm/variants.go.cuh"

template <class T> struct ProductArgs {
  Walk walk;
  Values<T> values;
  Dense<T> y, x;
  Batch<3> batch;  // of the three above
  int64_t width;
  Scalar alpha, beta;
  int32_t mean, alignedY;
};
SAME_LAYOUT(productArgs, ProductArgs<f32>);

// widenAt takes one instruction for the upper bfloat16 of a word, where widen takes two.
template <class T, int V> DEVICE Compute<T> widenAt(const Pack<T, V>& pack, int k) {
  if constexpr (std::is_same_v<T, bf16> && V % 2 == 0) {
    const uint32_t pair = sameBits<Pack<uint32_t, V / 2>>(pack).at[k / 2];
    return __uint_as_float(k % 2 ? pair & 0xffff0000 : pair << 16);
  } else {
    return widen(pack.at[k]);
  }
}

// Gatherer fetches entries and gathers their rows of x. Operations build on it.
// With Lanes 0 the launch says how many a group has: at least Batch.
template <class T, class Columns, int Batch, int Lanes = 0> struct Gatherer {
  using F = Compute<T>;
  static constexpr int Own = Lanes && Lanes < Batch ? Batch / Lanes : 1;
  static constexpr int kBatch = Batch, kOwn = Own, kLanes = Lanes, V = Columns::kCount;

  struct Keys {
    Pack<int32_t, Own> cols;
    Pack<T, Own> values;
  };
  struct Terms {
    Pack<T, V> x[Batch];
    F weights[Own];
  };

  const ProductArgs<T>& args;
  const Rows& rows = args.walk.rows;
  const Split& split = args.walk.split;
  const Place<Lanes> place{split};
  const Columns columns{split.tile(), place.lanes, place.member, args.width};
  const Values<T> values = args.values.from(args.batch.offset(0, split.item()));
  const Dense<T> y = columns.from(args.y.from(args.batch.offset(1, split.item())));
  const Dense<T> x = columns.from(args.x.from(args.batch.offset(2, split.item())));

  DEVICE explicit Gatherer(const ProductArgs<T>& args) : args(args) {}

  DEVICE Keys fetch(uint32_t e) const { return {loadRun<Own>(rows.col, e, rows.entries), values.template run<Own>(rows, e)}; }

  DEVICE Terms gather(const Keys& keys, uint32_t) const {
    Terms terms;
#pragma unroll
    for (int j = 0; j < Batch; j++) terms.x[j] = columns.load(x, ofBatch<Batch>(keys.cols.at, j));
#pragma unroll
    for (int k = 0; k < Own; k++) terms.weights[k] = widen(keys.values.at[k]);
    return terms;
  }

  DEVICE F weight(const Terms& terms, int j) const { return ofBatch<Batch>(terms.weights, j); }

  DEVICE void write(int32_t row, const Pack<T, V>& pack, bool aligned) const {
    if constexpr (Columns::kAdjacent) {
      if (aligned) return columns.store(y, row, pack);
    }
#pragma unroll
    for (int k = 0; k < V; k++) {
      if (columns.has(k)) columns.at(y, row, k) = pack.at[k];
    }
  }
};

// Plain is y = a·x where y is laid out as its Columns want: the common case, which
// has a kernel to itself because a row's store is inlined for each entry.
template <class T, class Columns, int Batch, int Lanes = 0> struct Plain : Gatherer<T, Columns, Batch, Lanes> {
  using Base = Gatherer<T, Columns, Batch, Lanes>;
  using Base::Base, Base::V, typename Base::F;
  // Half precision is bound by instructions, so it branches around the ends of rows. See walk.cuh.
  static constexpr bool kBranches = sizeof(T) == 2 && Columns::kAdjacent && Lanes >= 8;
  struct Sum {
    F at[V];
  };

  DEVICE Sum zero() const { return {}; }
  DEVICE void merge(Sum& sum, const Sum& other) const {
#pragma unroll
    for (int k = 0; k < V; k++) sum.at[k] += other.at[k];
  }
  DEVICE void add(Sum& sum, const typename Base::Terms& terms, int j) const {
    const F weight = this->weight(terms, j);
#pragma unroll
    for (int k = 0; k < V; k++) sum.at[k] += weight * widenAt(terms.x[j], k);
  }
  DEVICE void store(int32_t row, const Sum& sum) const {
    Pack<T, V> pack;
#pragma unroll
    for (int k = 0; k < V; k++) pack.at[k] = narrow<T>(sum.at[k]);
    this->write(row, pack, true);
  }
  DEVICE void storeEmpty(int32_t row) const { store(row, zero()); }
};

// Summed adds beta, the mean and any layout of y.
template <class T, class Columns, int Batch, int Lanes = 0> struct Summed : Plain<T, Columns, Batch, Lanes> {
  using Base = Plain<T, Columns, Batch, Lanes>;
  using Base::Base, Base::V, typename Base::F, typename Base::Sum;

  DEVICE void store(int32_t row, const Sum& sum) const {
    const auto& args = this->args;
    const F beta = args.beta.template as<F>();
    F out[V];
#pragma unroll
    for (int k = 0; k < V; k++) out[k] = args.alpha.template as<F>() * sum.at[k];
    if (args.mean) {
      const F length = max(this->rows.lengthOf(row), 1);
#pragma unroll
      for (int k = 0; k < V; k++) out[k] = quotient(out[k], length);
    }
    if (beta != 0) {
#pragma unroll
      for (int k = 0; k < V; k++) out[k] += this->columns.has(k) ? beta * widen(this->columns.at(this->y, row, k)) : 0;
    }
    Pack<T, V> pack;
#pragma unroll
    for (int k = 0; k < V; k++) pack.at[k] = narrow<T>(out[k]);
    this->write(row, pack, args.alignedY);
  }
  DEVICE void storeEmpty(int32_t row) const { store(row, this->zero()); }
};

// PRODUCT_KERNEL takes a row of variants.go, whose family the source must define.
#define PRODUCT_KERNEL(T, family, lanes, batch, resident) \
  KERNEL(spmm_##family##_##lanes##_##T, ProductArgs<T>, resident, 1) { \
    using Op = family<T, batch, lanes>; \
    reduceRows<Op::kBranches>(Op(args), args.walk); \
  }
