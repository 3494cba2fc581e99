// All the making of a small structure, in one launch of one block. It is bound by latency.
//
// small_edges:     checks, sorts and merges a list of edges, plans the result, and transposes it.
// small_transpose: transposes a planned structure, and plans the result.
//
// What is sorted is words in shared memory, with a row or a column above the index of its edge or entry.

#include "internal/sparse/digits.cuh"
#include "internal/sparse/edges.cuh"
#include "internal/sparse/plan.cuh"
#include "internal/sparse/small.go.cuh"

constexpr int kThreads = kStretchThreads, kWarps = kThreads / kWarp, kRounds = kSmallEntries / kThreads, kIndexBits = 16;
constexpr int kPitch = kWarps + 2;  // An odd number of banks parts one digit's counts from the next.
static_assert(kSmallEntries % kThreads == 0 && kSmallEntries < 1 << kIndexBits && kSmallSide < 1 << 2 * kDigitBits, "a word has room, and two passes sort it");

extern __shared__ uint32_t words[];
__shared__ uint16_t counts[kDigits * kPitch];  // of each warp's keys with a digit

DEVICE uint32_t wordOf(uint32_t key, uint32_t index) { return key << kIndexBits | index; }

struct Words {
  DEVICE static uint32_t row(uint32_t at) { return words[at] >> kIndexBits; }
  DEVICE static uint32_t edge(uint32_t at) { return words[at] & ((1 << kIndexBits) - 1); }
};

// eachBelow calls f for the numbers below n, which the block shares, and is a barrier.
template <class F> DEVICE void eachBelow(uint32_t n, F f) {
#pragma unroll 2
  for (uint32_t i = threadIdx.x; i < n; i += kThreads) f(i);
  __syncthreads();
}

// sortByDigit is a stable pass over n words. Each warp takes a run of them.
DEVICE void sortByDigit(uint32_t n, int shift, int bits) {
  const uint32_t warp = threadIdx.x / kWarp, lane = threadIdx.x % kWarp, rounds = (n + kThreads - 1) / kThreads, digits = 1 << bits;
  const auto placeOf = [&](int round) { return (warp * rounds + round) * kWarp + lane; };
  const auto digitOf = [&](uint32_t word) { return word >> shift & (digits - 1); };
  for (uint32_t digit = lane; digit < digits; digit += kWarp) counts[digit * kPitch + warp] = 0;
  __syncwarp();
  uint32_t own[kRounds], ranks[kRounds];
  EACH(r, kRounds) {
    if (r == rounds) break;
    const bool real = placeOf(r) < n;
    own[r] = real ? words[placeOf(r)] : 0;
    const unsigned alike = lanesWith(digitOf(own[r]), bits) & __ballot_sync(kAllLanes, real);
    ranks[r] = takeRank(counts[digitOf(own[r]) * kPitch + warp], real ? alike : 0);
  }
  __syncthreads();

  constexpr int kOwn = kDigits * kWarps / kThreads;
  const uint32_t digit = threadIdx.x * kOwn / kWarps;
  uint16_t* const run = counts + digit * kPitch + threadIdx.x * kOwn % kWarps;
  uint32_t lengths[kOwn] = {}, start = 0;
  if (digit < digits) EACH(k, kOwn) lengths[k] = run[k], start += lengths[k];
  start = groupPrefix(start, kThreads).before;
  if (digit < digits) EACH(k, kOwn) run[k] = start, start += lengths[k];
  __syncthreads();

  EACH(r, kRounds) {
    if (r == rounds) break;
    if (placeOf(r) < n) words[counts[digitOf(own[r]) * kPitch + warp] + ranks[r]] = own[r];
  }
  __syncthreads();
}

// sortWords sorts n words, stably, by keys that are at most the largest.
__device__ __noinline__ void sortWords(uint32_t n, uint32_t largest) {
  const int keyBits = 32 - __clz(largest), bits = keyBits > kDigitBits ? (keyBits + 1) / 2 : keyBits;
#pragma unroll 1
  for (int done = 0; done < keyBits; done += bits) sortByDigit(n, kIndexBits + done, bits);
}

// pointRows sets the row pointers of n entries with rising rows.
template <class RowOf> DEVICE void pointRows(const Rows& rows, uint32_t n, RowOf rowOf) {
  eachBelow(rows.count + 1, [&](uint32_t row) {
    uint32_t before = 0;
    for (uint32_t step = n ? 1u << (31 - __clz(n)) : 0; step > 0; step /= 2) {
      if (before + step <= n && rowOf(before + step - 1) < row) before += step;
    }
    const_cast<int32_t*>(rows.ptr)[row] = before;
  });
}

__device__ __noinline__ void plan(const Rows& rows) { planRows(rows, Stretches::one(rows.count)); }

// transpose makes t of the n entries of direct.
DEVICE void transpose(const Rows& t, const Rows& direct, uint32_t n) {
  eachBelow(n, [&](uint32_t e) { words[e] = wordOf(direct.col[e], e); });
  sortWords(n, t.count);
#pragma unroll 2
  for (uint32_t at = threadIdx.x; at < t.entries; at += kThreads) {
    const uint32_t e = at < n ? Words::edge(at) : at;
    const int32_t rank = Mark{__ldcg(direct.ends + e / kWarp), direct.ranks[e / kWarp]}.rankOf(e);
    const_cast<int32_t*>(t.number)[at] = e;
    const_cast<int32_t*>(t.col)[at] = at >= n ? 0 : direct.order ? direct.order[rank] : rank;
  }
  pointRows(t, n, Words::row);
  plan(t);
}

struct SmallArgs {
  Rows direct, transposed;
  Edges edges;
};
SAME_LAYOUT(smallArgs, SmallArgs);

KERNEL(small_transpose, SmallArgs, kThreads, 1) {
  awaitPriorGrid();
  transpose(args.transposed, args.direct, args.direct.ptr[args.direct.count]);
}

KERNEL(small_edges, SmallArgs, kThreads, 1) {
  __shared__ int32_t sinceBadEdge;
  const Edges& edges = args.edges;
  int32_t* const col = const_cast<int32_t*>(args.direct.col);
  if (threadIdx.x == 0) sinceBadEdge = 0;
  __syncthreads();
  awaitPriorGrid();
  eachBelow(edges.n, [&](uint32_t k) {
    const bool inside = edges.inside(k);
    words[k] = wordOf(inside ? edges.j[k] : 0, k), col[k] = 0;
    if (!inside) edges.refuse(k, &sinceBadEdge);
  });
  sortWords(edges.n, edges.cols);
  eachBelow(edges.n, [&](uint32_t at) { words[at] = wordOf(edges.rowOf(Words::edge(at)), Words::edge(at)); });
  sortWords(edges.n, edges.rows);

  static_assert(sizeof(counts) >= kSmallEntries * sizeof(uint16_t), "between sorts it has the row of each entry");
  const Merger<Words> merger{edges};
  const int32_t n = Stretches::one(edges.n).scan([&](uint32_t at) { return merger.isFirst(at); }, [&](uint32_t at, int32_t before, int32_t first) {
    if (at < edges.n) merger.keep(at, before, first, counts, col, sinceBadEdge > 0);
  });
  if (edges.findings && threadIdx.x == kThreads - 1) __stwt(reinterpret_cast<int2*>(edges.findings), make_int2(n, sinceBadEdge));
  pointRows(args.direct, n, [](uint32_t e) { return counts[e]; });
  plan(args.direct);
  transpose(args.transposed, args.direct, n);
}
