// Prefix sums, and one pass of a stable radix sort, on int32.
//
// Block: a tile of kSortTile elements.
// Warp:  an equal run of those, in coalesced rounds held in registers.
//
// A sort pass counts each tile's digits; the counts, by row, digit and tile, are
// scanned; and each key moves to its count plus its rank in the tile. A tile is
// first sorted in shared memory, so that keys with one digit leave together.
// Where a row has few tiles each block adds up their counts itself, and one tile needs none.

#include "internal/kernel/dependent.cuh"
#include "internal/kernel/scan.cuh"
#include "internal/sparse/digits.cuh"

constexpr int kWarps = kSortThreads / kWarp;
constexpr int kRounds = kSortTile / kSortThreads;
static_assert(kSortTile % kSortThreads == 0, "a tile is whole rounds");
static_assert(kDigits == kSortThreads, "a thread looks after each digit");

DEVICE int placeOf(int round) { return (threadIdx.x / kWarp * kRounds + round) * kWarp + threadIdx.x % kWarp; }

DEVICE int64_t elementOf(int round) { return int64_t(blockIdx.x) * kSortTile + placeOf(round); }

struct ScanArgs {
  int32_t* data;
  int32_t* tileSums;  // null if there is one tile
  int64_t n;
};
SAME_LAYOUT(scanArgs, ScanArgs);

// scanTile gives each element the sum of those before it in the tile, and
// returns the sum of the tile.
DEVICE int32_t scanTile(const ScanArgs& args, int32_t (&before)[kRounds]) {
  EACH(r, kRounds) before[r] = elementOf(r) < args.n ? args.data[elementOf(r)] : 0;
  int32_t sum = 0;
  EACH(r, kRounds) {
    const Prefix<int32_t> round = lanePrefix(before[r], kWarp);
    before[r] = sum + round.before, sum += round.total;
  }
  // The last lane speaks for its warp.
  const Prefix<int32_t> warps = groupPrefix(threadIdx.x % kWarp == kWarp - 1 ? sum : 0, kSortThreads);
  EACH(r, kRounds) before[r] += warps.before;
  return warps.total;
}

KERNEL(scan_sums, ScanArgs, kSortThreads, 1) {
  awaitPriorGrid();
  int32_t before[kRounds];
  const int32_t total = scanTile(args, before);
  if (threadIdx.x == 0) args.tileSums[blockIdx.x] = total;
}

// scan_tiles expects the tiles' sums to have been scanned.
KERNEL(scan_tiles, ScanArgs, kSortThreads, 1) {
  awaitPriorGrid();
  int32_t before[kRounds];
  scanTile(args, before);
  const int32_t earlier = args.tileSums ? args.tileSums[blockIdx.x] : 0;
#pragma unroll
  for (int r = 0; r < kRounds; r++) {
    if (elementOf(r) < args.n) args.data[elementOf(r)] = earlier + before[r];
  }
}

struct SortArgs {
  const uint32_t* keys;
  const int32_t* values;  // null values are 0, 1, 2, ... in each row
  uint32_t* sortedKeys;
  int32_t* sortedValues;
  int32_t* counts;        // [row][digit][tile] if they are scanned, and else [row][tile][digit]
  const int32_t* wanted;  // how many keys of a row are sorted; null for all
  uint32_t length, tiles, shift;

  DEVICE bool scanned() const { return tiles > kFewTiles; }
  DEVICE int digitOf(uint32_t key) const { return key >> shift & (kDigits - 1); }
};
SAME_LAYOUT(sortArgs, SortArgs);

// SortTile is a block's part of a row. It is filled out with keys that sort last.
struct SortTile {
  uint32_t index, tiles;  // its place in its row, and how many there have keys
  uint32_t inRow, first;  // where it starts in its row, and among all keys
  int size;
  int32_t* count;  // of the thread's digit
  uint32_t keys[kRounds];

  DEVICE SortTile(const SortArgs& args) {
    awaitPriorGrid();
    const uint32_t row = blockIdx.x / args.tiles, length = args.wanted ? *args.wanted : args.length;
    index = blockIdx.x % args.tiles, tiles = (length + kSortTile - 1) / kSortTile;
    inRow = index * kSortTile, first = row * args.length + inRow, size = min(int(length - inRow), kSortTile);
    count = args.counts + (args.scanned() ? (int64_t(row) * kDigits + threadIdx.x) * args.tiles + index : int64_t(blockIdx.x) * kDigits + threadIdx.x);
    const uint32_t* from = args.keys + first;
    EACH(r, kRounds) keys[r] = placeOf(r) < size ? from[placeOf(r)] : ~0u;
  }
};

KERNEL(sort_count, SortArgs, kSortThreads, 4) {
  __shared__ int32_t counts[kDigits];
  const SortTile tile(args);
  counts[threadIdx.x] = 0;
  __syncthreads();
  EACH(r, kRounds) if (placeOf(r) < tile.size) atomicAdd(&counts[args.digitOf(tile.keys[r])], 1);
  __syncthreads();
  *tile.count = counts[threadIdx.x];
}

// sumCounts returns the keys of the tile's row that have the thread's digit, in the earlier tiles and in all.
DEVICE Prefix<int32_t> sumCounts(const SortArgs& args, const SortTile& tile) {
  Prefix<int32_t> sum = {};
  const int32_t* counts = tile.count - tile.index * kDigits;
#pragma unroll 16
  for (uint32_t t = 0; t < tile.tiles; t++) {
    const int32_t count = counts[t * kDigits];
    sum.before += t < tile.index ? count : 0, sum.total += count;
  }
  return sum;
}

KERNEL(sort_move, SortArgs, kSortThreads, 3) {
  __shared__ int32_t starts[kWarps][kDigits];  // of a warp's keys with a digit, in the sorted tile
  __shared__ int32_t distances[kDigits];       // from there to the sorted array
  __shared__ uint32_t keys[kSortTile];
  __shared__ int32_t values[kSortTile];
  const SortTile tile(args);
  if (tile.size <= 0) return;
  int32_t earlier = 0;
  if (args.scanned()) {
    earlier = *tile.count;
  } else if (args.tiles > 1) {
    const Prefix<int32_t> tiles = sumCounts(args, tile);
    earlier = tile.first - tile.inRow + groupPrefix(tiles.total, kSortThreads).before + tiles.before;
  }
  int32_t own[kRounds], ranks[kRounds];
  EACH(r, kRounds) own[r] = args.values && placeOf(r) < tile.size ? (args.values + tile.first)[placeOf(r)] : tile.inRow + placeOf(r);
  EACH(w, kWarps) starts[w][threadIdx.x] = 0;
  __syncthreads();

  int32_t(&ofWarp)[kDigits] = starts[threadIdx.x / kWarp];
  EACH(r, kRounds) {
    const int digit = args.digitOf(tile.keys[r]);
    ranks[r] = takeRank(ofWarp[digit], lanesWith(digit));
  }
  __syncthreads();

  int32_t count = 0;
  EACH(w, kWarps) count += starts[w][threadIdx.x];
  int32_t start = groupPrefix(count, kSortThreads).before;
  distances[threadIdx.x] = args.tiles > 1 ? earlier - start : tile.first;
  EACH(w, kWarps) {
    const int32_t run = starts[w][threadIdx.x];
    starts[w][threadIdx.x] = start;
    start += run;
  }
  __syncthreads();

  EACH(r, kRounds) {
    const int place = ofWarp[args.digitOf(tile.keys[r])] + ranks[r];
    keys[place] = tile.keys[r], values[place] = own[r];
  }
  __syncthreads();
  EACH(r, kRounds) {
    if (const int place = r * kSortThreads + threadIdx.x; place < tile.size) {
      const int32_t to = distances[args.digitOf(keys[place])] + place;
      args.sortedKeys[to] = keys[place], args.sortedValues[to] = values[place];
    }
  }
}
