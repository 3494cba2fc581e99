// Prefix sums, and one pass of a stable radix sort, on int32.
//
// Block: a tile of kSortTile elements.
// Warp:  an equal run of those, in coalesced rounds held in registers.
//
// A sort pass counts each tile's digits; the counts, digit by digit and tile by
// tile, are scanned; and each key moves to its count plus its rank in the tile.

#include "internal/kernel/common.cuh"
#include "internal/sparse/sort.go.cuh"

constexpr int kWarps = kSortThreads / kWarp;
constexpr int kRounds = kSortTile / kSortThreads;
constexpr int kDigits = 1 << kDigitBits;
static_assert(kSortTile % kSortThreads == 0, "a tile is whole rounds");
static_assert(kDigits == kSortThreads, "a thread looks after each digit");

DEVICE int64_t elementOf(int round) {
  const int warp = threadIdx.x / kWarp, lane = threadIdx.x % kWarp;
  return ((int64_t(blockIdx.x) * kWarps + warp) * kRounds + round) * kWarp + lane;
}

struct ScanArgs {
  int32_t* data;
  int32_t* tileSums;  // null if there is one tile
  int64_t n;
};
SAME_LAYOUT(scanArgs, ScanArgs);

// scanTile gives each element the sum of those before it in the tile, and
// returns the sum of the tile.
DEVICE int32_t scanTile(const ScanArgs& args, int32_t (&before)[kRounds]) {
  __shared__ int32_t warpSums[kWarps];
  const int warp = threadIdx.x / kWarp, lane = threadIdx.x % kWarp;
#pragma unroll
  for (int r = 0; r < kRounds; r++) before[r] = elementOf(r) < args.n ? args.data[elementOf(r)] : 0;
  int32_t sum = 0;
#pragma unroll
  for (int r = 0; r < kRounds; r++) {
    int32_t through = before[r];
    for (int d = 1; d < kWarp; d *= 2) {
      const int32_t below = __shfl_up_sync(kAllLanes, through, d);
      if (lane >= d) through += below;
    }
    before[r] = sum + through - before[r];
    sum += __shfl_sync(kAllLanes, through, kWarp - 1);
  }
  if (lane == 0) warpSums[warp] = sum;
  __syncthreads();
  int32_t total = 0, earlier = 0;
  for (int w = 0; w < kWarps; w++) {
    if (w == warp) earlier = total;
    total += warpSums[w];
  }
#pragma unroll
  for (int r = 0; r < kRounds; r++) before[r] += earlier;
  return total;
}

KERNEL(scan_sums, ScanArgs, kSortThreads, 1) {
  int32_t before[kRounds];
  const int32_t total = scanTile(args, before);
  if (threadIdx.x == 0) args.tileSums[blockIdx.x] = total;
}

// scan_tiles expects the tiles' sums to have been scanned.
KERNEL(scan_tiles, ScanArgs, kSortThreads, 1) {
  int32_t before[kRounds];
  scanTile(args, before);
  const int32_t earlier = args.tileSums ? args.tileSums[blockIdx.x] : 0;
#pragma unroll
  for (int r = 0; r < kRounds; r++) {
    if (elementOf(r) < args.n) args.data[elementOf(r)] = earlier + before[r];
  }
}

struct SortArgs {
  const int32_t *keys, *values;  // null values are 0, 1, 2, ...
  int32_t *sortedKeys, *sortedValues;
  int32_t* counts;  // [digit][tile]
  int64_t n, shift;

  DEVICE int digitOf(int32_t key) const { return key >> shift & (kDigits - 1); }
  DEVICE int32_t& count(int digit) const { return counts[int64_t(digit) * gridDim.x + blockIdx.x]; }
};
SAME_LAYOUT(sortArgs, SortArgs);

// countDigits loads the tile's keys, and counts each warp's digits.
DEVICE void countDigits(const SortArgs& args, int32_t (&keys)[kRounds], int32_t (&counts)[kWarps][kDigits]) {
  for (int w = 0; w < kWarps; w++) counts[w][threadIdx.x] = 0;
#pragma unroll
  for (int r = 0; r < kRounds; r++) keys[r] = elementOf(r) < args.n ? args.keys[elementOf(r)] : -1;
  __syncthreads();
#pragma unroll
  for (int r = 0; r < kRounds; r++) {
    if (keys[r] >= 0) atomicAdd(&counts[threadIdx.x / kWarp][args.digitOf(keys[r])], 1);
  }
  __syncthreads();
}

KERNEL(sort_count, SortArgs, kSortThreads, 1) {
  __shared__ int32_t counts[kWarps][kDigits];
  int32_t keys[kRounds];
  countDigits(args, keys, counts);
  int32_t sum = 0;
  for (int w = 0; w < kWarps; w++) sum += counts[w][threadIdx.x];
  args.count(threadIdx.x) = sum;
}

KERNEL(sort_move, SortArgs, kSortThreads, 1) {
  __shared__ int32_t next[kWarps][kDigits];  // where a warp puts its next key with a digit
  int32_t keys[kRounds];
  countDigits(args, keys, next);
  int32_t place = args.count(threadIdx.x);
  for (int w = 0; w < kWarps; w++) {
    const int32_t count = next[w][threadIdx.x];
    next[w][threadIdx.x] = place;
    place += count;
  }
  __syncthreads();

  const int warp = threadIdx.x / kWarp, lane = threadIdx.x % kWarp;
#pragma unroll
  for (int r = 0; r < kRounds; r++) {
    const bool real = keys[r] >= 0;
    const int digit = args.digitOf(keys[r]);
    const unsigned alike = __match_any_sync(kAllLanes, real ? digit : -1);
    const int rank = __popc(alike & ((1u << lane) - 1));
    const int32_t first = next[warp][digit];
    __syncwarp();
    if (real) {
      if (rank == 0) next[warp][digit] = first + __popc(alike);
      args.sortedKeys[first + rank] = keys[r];
      args.sortedValues[first + rank] = args.values ? args.values[elementOf(r)] : int32_t(elementOf(r));
    }
    __syncwarp();
  }
}
