// cumsum_rows: running sums along contiguous rows, in one pass over memory.
//
// Block:  whole rows, or one tile of a long row. They pass through shared memory, so
//         that global accesses are coalesced at any length and alignment.
// Group:  a power of two of threads, for one row.
// Thread: kThreadTerms adjacent terms.
//
// The tiles of a long row publish their totals in a tree with a fan-in of 32, and each
// adds up the nodes to its left. The tree is fixed, so timing changes no bit. Blocks take
// their tiles in the order in which they start, so one waits only for blocks that are running.
//
// cumsum_columns: Thread: one line of any stride, kThreadTerms at a time.
#include "internal/kernel/scan.cuh"
#include "internal/kernel/shuffle.cuh"
#include "internal/kernel/unroll.cuh"
#include "internal/ops/cumsum/cuda.go.cuh"

template <class T> using Sum = std::conditional_t<std::is_same_v<T, i32>, int64_t, Compute<T>>;

template <class T> DEVICE Sum<T> termOf(T v) { return widen(v); }
template <> DEVICE int64_t termOf(i32 v) { return v; }

template <class T> DEVICE T resultOf(Sum<T> v, const IndexCheck&) { return narrow<T>(v); }
template <> DEVICE i32 resultOf<i32>(int64_t v, const IndexCheck& overflow) {
  if (v != i32(v)) overflow.allows(0);
  return min(max(v, int64_t(INT32_MIN)), int64_t(INT32_MAX));
}

// Slot passes a sum from one block to others. Each 32 bits of it travel with a flag of
// their own, so no fence is needed.
struct Slot {
  volatile uint64_t words[2];

  template <class S> DEVICE void publish(S sum) {
    uint32_t parts[sizeof sum / 4];
    memcpy(parts, &sum, sizeof sum);
    EACH(i, sizeof sum / 4) words[i] = uint64_t(1) << 32 | parts[i];
  }

  template <class S> DEVICE S await() const {
    uint32_t parts[sizeof(S) / 4];
    EACH(i, sizeof(S) / 4) {
      uint64_t word;
      while ((word = words[i]) == 0) continue;
      parts[i] = word;
    }
    S sum;
    memcpy(&sum, parts, sizeof sum);
    return sum;
  }
};
static_assert(sizeof(Slot) == kSlotBytes, "Go allocates the slots");

// sumOfEarlier publishes a tile's total, and returns the sum of the tiles before it. One warp calls it.
template <class S> DEVICE S sumOfEarlier(Slot* level, uint32_t node, uint32_t nodes, S total) {
  const uint32_t lane = threadIdx.x;
  S earlier = 0;
  for (bool endsNode = true; nodes > 1; level += nodes, nodes = (nodes + kWarp - 1) / kWarp, node /= kWarp) {
    const uint32_t siblings = node % kWarp;
    if (endsNode && lane == 0) level[node].publish(earlier + total);
    __syncwarp();
    earlier += allReduce(lane < siblings ? level[node - siblings + lane].await<S>() : S(0), kWarp);
    endsNode &= siblings == kWarp - 1;
  }
  return earlier;
}

template <class T> struct RowsArgs {
  T* dst;
  const T* x;
  Slot* slots;  // zeros: one that counts the blocks, and then twice its tiles for each row
  int64_t rows, n;
  IndexCheck overflow;
  uint32_t tiles, group;
  bool backward;
};
SAME_LAYOUT(rowsArgs, RowsArgs<f32>);

template <int kStep, class T> DEVICE void sumRows(const RowsArgs<T>& args, T* staged) {
  using S = Sum<T>;
  constexpr int kTile = kThreads * kThreadTerms;
  __shared__ uint32_t ticket;
  __shared__ S carried;
  auto at = [&](uint32_t i) -> T& { return staged[i + i / kWarp]; };  // The gaps keep the threads' runs in different banks.
  auto inTurn = [&](int i) -> T& { return (&at(threadIdx.x))[i * (kThreads + kThreads / kWarp)]; };

  const uint32_t shift = __ffs(args.group) - 1;
  int64_t row = int64_t(blockIdx.x) * (kThreads >> shift);
  uint32_t tile = 0;
  if (args.tiles > 1) {
    if (threadIdx.x == 0) ticket = atomicAdd(reinterpret_cast<uint32_t*>(args.slots), 1);
    __syncthreads();
    row = ticket / args.tiles, tile = ticket % args.tiles;
  }
  const int length = min(args.n - int64_t(tile) * kTile, int64_t(kTile));
  const int size = min(args.rows - row, int64_t(kThreads >> shift)) * length;
  // Backward the whole array is mirrored, which mirrors each row.
  const int64_t ahead = row * args.n + int64_t(tile) * kTile + threadIdx.x, start = kStep > 0 ? ahead : args.rows * args.n - 1 - ahead;

  T held[kThreadTerms];
  EACH(i, kThreadTerms) held[i] = i * kThreads + threadIdx.x < size ? (args.x + start)[kStep * i * kThreads] : T{};
  EACH(i, kThreadTerms) inTurn(i) = held[i];
  __syncthreads();

  const int inRow = (threadIdx.x & (args.group - 1)) * kThreadTerms, first = (threadIdx.x >> shift) * length + inRow;
  S sum = 0;
  const int terms = min(length - inRow, kThreadTerms);
#pragma unroll 4
  for (int i = 0; i < terms; i++) sum += termOf(at(first + i));
  Prefix<S> prefix = groupPrefix(sum, args.group);
  if (args.tiles > 1) {
    if (threadIdx.x < kWarp) {
      const S earlier = sumOfEarlier(args.slots + 1 + 2 * row * args.tiles, tile, args.tiles, prefix.total);
      if (threadIdx.x == 0) carried = earlier;
    }
    __syncthreads();
    prefix.before += carried;
  }
  sum = 0;
#pragma unroll 4
  for (int i = 0; i < terms; i++) at(first + i) = resultOf<T>(prefix.before + (sum += termOf(at(first + i))), args.overflow);
  __syncthreads();
  EACH(i, kThreadTerms) if (i * kThreads + threadIdx.x < size) (args.dst + start)[kStep * i * kThreads] = inTurn(i);
}

template <class T> DEVICE void sumRows(const RowsArgs<T>& args) {
  __shared__ T staged[kThreads * kThreadTerms / kWarp * (kWarp + 1)];
  args.backward ? sumRows<-1>(args, staged) : sumRows<1>(args, staged);
}

template <class T> struct ColumnsArgs {
  T* dst;
  const T* x;
  Batch<2> lines;
  int64_t count, n, dstStep, xStep;
  IndexCheck overflow;
  bool backward;
};
SAME_LAYOUT(columnsArgs, ColumnsArgs<f32>);

template <class T> DEVICE void sumColumns(const ColumnsArgs<T>& args) {
  const int64_t line = int64_t(blockIdx.x) * kThreads + threadIdx.x, first = args.backward ? args.n - 1 : 0;
  if (line >= args.count) return;
  T* dst = args.dst + args.lines.offset(0, line) + first * args.dstStep;
  const T* x = args.x + args.lines.offset(1, line) + first * args.xStep;
  const int64_t dstStep = args.backward ? -args.dstStep : args.dstStep, xStep = args.backward ? -args.xStep : args.xStep;
  Sum<T> before = 0;
  for (int left = args.n; left > 0; left -= kThreadTerms) {
    T held[kThreadTerms];
    Sum<T> sum = 0;
    EACH(i, kThreadTerms) held[i] = i < left ? *x : T{}, x += xStep;
    EACH(i, kThreadTerms) if (i < left) *dst = resultOf<T>(before + (sum += termOf(held[i])), args.overflow), dst += dstStep;
    before += sum;
  }
}

#define CUMSUM(T)                                                                         \
  KERNEL(cumsum_rows_##T, RowsArgs<T>, kThreads, sizeof(T) < 8 ? 6 : 4) { sumRows(args); } \
  KERNEL(cumsum_columns_##T, ColumnsArgs<T>, kThreads, 2) { sumColumns(args); }
FOR_EACH_FLOAT(CUMSUM)
CUMSUM(i32)
