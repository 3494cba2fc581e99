// Work on the rows of a pattern, in up to two launches.
//
// rows_dot, rows_max, rows_exp: reduce each row with reduceRows, a lane to a
//   group, into perRow, or into stats for the second launch.
// rows_spread: gives each entry, in the order of the values, a function of its
//   operands and of what its row has.
//
// Both stream the values once, and are bound by memory.

#include "csr/rows.go.cuh"
#include "csr/rows_cuda.go.cuh"
#include "internal/sparse/walk.cuh"

template <class T> struct RowArgs {
  Walk walk;
  Values<T> dst, a, b, perRow;
  Values<int32_t> winners;
  Batch<5> batch;              // of the five above
  Pack<Compute<T>, 2>* stats;  // [item][row]
  int64_t statRows;
  uint32_t blocks;  // for an item of rows_spread
  RowOp op;
  int32_t transposed, unused;
};
SAME_LAYOUT(rowArgs, RowArgs<f32>);

// Item is the operands of one head.
template <class T> struct Item {
  Values<T> dst, a, b, perRow;
  Values<int32_t> winners;
  Pack<Compute<T>, 2>* stats;

  DEVICE Item(const RowArgs<T>& args, uint32_t item)
      : dst(args.dst.from(args.batch.offset(0, item))),
        a(args.a.from(args.batch.offset(1, item))),
        b(args.b.from(args.batch.offset(2, item))),
        perRow(args.perRow.from(args.batch.offset(3, item))),
        winners(args.winners.from(args.batch.offset(4, item))),
        stats(args.stats ? args.stats + item * args.statRows : nullptr) {}
};

// Reader fetches the values of a and b. The reductions build on it.
template <class T> struct Reader : Item<T> {
  using F = Compute<T>;
  static constexpr int kBatch = kRowBatch, kOwn = kRowBatch, kLanes = 1;
  struct Terms {
    Pack<T, kBatch> a, b;
    uint32_t first;
  };
  const Rows& rows;

  DEVICE explicit Reader(const RowArgs<T>& args) : Item<T>(args, args.walk.split.item()), rows(args.walk.rows) {}
  DEVICE Terms fetch(uint32_t e) const { return {this->a.template run<kOwn>(rows, e), this->b.template run<kOwn>(rows, e), e}; }
  DEVICE Terms gather(const Terms& terms, uint32_t) const { return terms; }
};

// Dot is the sum of a·b, where an absent operand is all ones.
template <class T> struct Dot : Reader<T> {
  using Reader<T>::Reader;
  using Sum = Compute<T>;

  DEVICE Sum zero() const { return 0; }
  DEVICE void merge(Sum& sum, Sum other) const { sum += other; }
  DEVICE void add(Sum& sum, const typename Reader<T>::Terms& t, int j) const { sum += widen(t.a.at[j]) * widen(t.b.at[j]); }
  DEVICE void store(int32_t row, Sum sum) const {
    if (this->stats) {
      this->stats[row].at[0] = sum;
    } else {
      this->perRow[row] = narrow<T>(sum);
    }
  }
  DEVICE void storeEmpty(int32_t row) const { store(row, 0); }
};

template <class T> struct Max : Reader<T> {
  using Reader<T>::Reader;
  using Sum = Best<Compute<T>>;

  DEVICE Sum zero() const { return Sum::none(); }
  DEVICE void merge(Sum& sum, const Sum& other) const { sum.merge(other); }
  DEVICE void add(Sum& sum, const typename Reader<T>::Terms& t, int j) const { sum.merge({widen(t.a.at[j]), t.first + j}); }
  DEVICE void store(int32_t row, const Sum& sum) const { write(row, sum.value, this->rows.numberOf(sum.entry)); }
  DEVICE void storeEmpty(int32_t row) const { write(row, 0, -1); }
  DEVICE void write(int32_t row, Compute<T> value, int32_t winner) const {
    this->perRow[row] = narrow<T>(value);
    if (this->winners.data) this->winners[row] = winner;
  }
};

// Exp is the largest value so far, and the sum of exp(value − largest).
template <class T> struct Exp : Reader<T> {
  using Reader<T>::Reader, typename Reader<T>::F;
  struct Sum {
    F largest, powers;
  };

  DEVICE Sum zero() const { return {F(-INFINITY), 0}; }
  DEVICE void merge(Sum& sum, const Sum& other) const {
    const bool larger = other.largest > sum.largest;
    const Sum high = larger ? other : sum, low = larger ? sum : other;
    const F ratio = low.largest == high.largest ? 1 : exp(low.largest - high.largest);
    sum = {high.largest, high.powers + ratio * low.powers};
  }
  DEVICE void add(Sum& sum, const typename Reader<T>::Terms& t, int j) const {
    // A masked entry adds nothing. For NaN and +Inf, v − v spoils the row.
    const F v = widen(t.a.at[j]);
    if (v != F(-INFINITY)) merge(sum, {v, 1 + (v - v)});
  }
  // store leaves what to subtract, and what to multiply by.
  DEVICE void store(int32_t row, const Sum& sum) const {
    this->stats[row] = sum.powers == 0 ? Pack<F, 2>{0, 0} : Pack<F, 2>{sum.largest, 1 / sum.powers};
  }
  DEVICE void storeEmpty(int32_t) const {}
};

template <class T> DEVICE Compute<T> spreadTo(const Item<T>& item, RowOp op, int32_t e, int32_t row) {
  switch (op) {
    case kRowMaxGrad:
      return item.winners[row] == e ? widen(item.perRow[row]) : 0;
    case kScaleRows:
      return item.a.of(e) * widen(item.perRow[row]);
    case kSoftmax:
      return exp(item.a.of(e) - item.stats[row].at[0]) * item.stats[row].at[1];
    case kSoftmaxGrad:
      return item.a.of(e) * (item.b.of(e) - item.stats[row].at[0]);
    default:
      __trap();
      return 0;
  }
}

template <class T> DEVICE void spread(const RowArgs<T>& args) {
  const Rows& rows = args.walk.rows;
  const Item<T> item(args, blockIdx.x / args.blocks);
  const uint32_t first = blockIdx.x % args.blocks * (kEachThreads * kSpreadEntries) + threadIdx.x;
  // All loads come before the stores, which may alias them.
  const uint32_t entries = args.walk.split.count.of(rows);
  Compute<T> out[kSpreadEntries] = {};
#pragma unroll
  for (int k = 0; k < kSpreadEntries; k++) {
    const uint32_t e = first + k * kEachThreads;
    if (e < entries) out[k] = spreadTo(item, args.op, e, args.transposed ? __ldg(rows.col + e) : rows.rowOf(e));
  }
#pragma unroll
  for (int k = 0; k < kSpreadEntries; k++) {
    const uint32_t e = first + k * kEachThreads;
    if (e < rows.entries) item.dst[e] = narrow<T>(out[k]);
  }
}

#define ROW_KERNELS(T)                                                                     \
  KERNEL(rows_dot_##T, RowArgs<T>, kRowResident, 1) { reduceRows(Dot<T>(args), args.walk); } \
  KERNEL(rows_max_##T, RowArgs<T>, kRowResident, 1) { reduceRows(Max<T>(args), args.walk); } \
  KERNEL(rows_exp_##T, RowArgs<T>, kRowResident, 1) { reduceRows(Exp<T>(args), args.walk); } \
  KERNEL(rows_spread_##T, RowArgs<T>, kEachThreads, 1) { spread(args); }

FOR_EACH_FLOAT(ROW_KERNELS)
