// Patterns from dense matrices, and values to and from dense matrices.

#include "csr/build_cuda.go.cuh"
#include "internal/sparse/count.cuh"

template <class T> struct PickArgs {
  Dense<T> x;
  int32_t* pointers;
  int32_t* columns;  // if null, each row's count replaces its pointer
  int64_t rows, cols;
  int64_t k;  // 0 picks the non-zeros
};
SAME_LAYOUT(pickArgs, PickArgs<f32>);

// orderedKey maps a value to an integer of the same order, with NaN the largest
// and −0 equal to 0.
DEVICE uint32_t orderedKey(float v) {
  const uint32_t bits = __float_as_uint(v == 0 ? 0 : v);
  return v != v ? UINT32_MAX : v < 0 ? ~bits : bits | 1u << 31;
}
DEVICE uint64_t orderedKey(double v) {
  const uint64_t bits = __double_as_longlong(v == 0 ? 0 : v);
  return v != v ? UINT64_MAX : v < 0 ? ~bits : bits | 1ull << 63;
}

// kthKey returns the key of a row's k-th largest element, which it finds a byte
// at a time. It lowers k to the number of elements with that key that are wanted.
template <class T> DEVICE auto kthKey(const PickArgs<T>& args, int32_t row, int32_t& k) {
  constexpr int kDigits = 256;
  __shared__ int32_t allCounts[kEachThreads / kWarp][kDigits];
  int32_t(&counts)[kDigits] = allCounts[threadIdx.x / kWarp];
  const int lane = threadIdx.x % kWarp;
  decltype(orderedKey(Compute<T>())) found = 0, known = 0;
  for (int shift = 8 * sizeof(found) - 8; shift >= 0; shift -= 8) {
    for (int digit = lane; digit < kDigits; digit += kWarp) counts[digit] = 0;
    __syncwarp();
#pragma unroll 4
    for (int64_t col = lane; col < args.cols; col += kWarp) {
      const auto key = orderedKey(widen(args.x.at(row, col)));
      if ((key & known) == found) atomicAdd(&counts[key >> shift & (kDigits - 1)], 1);
    }
    __syncwarp();
    int digit = kDigits - 1;
    for (; counts[digit] < k; digit--) k -= counts[digit];
    __syncwarp();
    found |= decltype(found)(digit) << shift;
    known |= decltype(found)(kDigits - 1) << shift;
  }
  return found;
}

// pick gives a warp a row, whose picked columns it writes in order. To count the k
// largest it need not know which they are.
template <class T> DEVICE void pick(const PickArgs<T>& args) {
  const int64_t row = eachIndex() / kWarp;
  if (row >= args.rows) return;
  const int lane = threadIdx.x % kWarp;
  const unsigned below = (1u << lane) - 1;
  int32_t ties = args.k, next = args.columns ? args.pointers[row] : 0;
  const bool ranks = args.k && args.columns, countsToK = args.k && !args.columns;
  const auto threshold = ranks ? kthKey(args, row, ties) : 0;
  for (int64_t first = 0; first < args.cols && !(countsToK && next >= args.k); first += kWarp) {
    const bool real = first + lane < args.cols;
    const Compute<T> v = real ? widen(args.x.at(row, first + lane)) : 0;
    bool picked = args.k ? real && v != -INFINITY : v != 0;
    if (ranks) {
      const bool tie = real && orderedKey(v) == threshold;
      const unsigned tied = __ballot_sync(kAllLanes, tie);
      picked = picked && (tie ? __popc(tied & below) < ties : orderedKey(v) > threshold);
      ties -= __popc(tied);
    }
    const unsigned pickers = __ballot_sync(kAllLanes, picked);
    if (picked && args.columns) args.columns[next + __popc(pickers & below)] = first + lane;
    next += __popc(pickers);
  }
  if (!args.columns && lane == 0) args.pointers[row] = countsToK ? min(next, int32_t(args.k)) : next;
}

template <class T> struct MoveArgs {
  Rows rows;
  Count count;
  Values<T> values;
  Dense<T> grid;
  Batch<2> batch;  // of the two above
  int32_t blocks;  // for an item
  int32_t toDense;
};
SAME_LAYOUT(moveArgs, MoveArgs<f32>);

// move has a thread for each entry.
template <class T> DEVICE void move(const MoveArgs<T>& args) {
  const uint32_t item = blockIdx.x / args.blocks, e = blockIdx.x % args.blocks * kEachThreads + threadIdx.x;
  if (e >= args.rows.entries) return;
  const Values<T> values = args.values.from(args.batch.offset(0, item));
  if (e >= args.count.of(args.rows)) {
    if (!args.toDense) values[e] = narrow<T>(0);
    return;
  }
  T& element = args.grid.from(args.batch.offset(1, item)).at(args.rows.rowOf(e), args.rows.col[e]);
  if (args.toDense) {
    element = values.data ? values[e] : narrow<T>(1);
  } else {
    values[e] = element;
  }
}

#define BUILD_KERNELS(T)                                         \
  KERNEL(pick_##T, PickArgs<T>, kEachThreads, 1) { pick(args); } \
  KERNEL(move_##T, MoveArgs<T>, kEachThreads, 1) { move(args); }

FOR_EACH_FLOAT(BUILD_KERNELS)
