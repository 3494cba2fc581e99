// The plan of windows. The first three kernels each read the columns of the entries
// once, and are bound by that, or by latency where rows are short.
//
// tiling_census:  a block counts a window's entries by tile, and chooses its tiles.
// tiling_fill:    a group of lanes sets a row's bits, and counts its other entries.
// tiling_rest:    a warp copies those.
// tiling_columns: a block transposes a tile.

#include "internal/kernel/shuffle.cuh"
#include "internal/kernel/unroll.cuh"
#include "internal/sparse/rows.cuh"
#include "internal/sparse/tiling.go.cuh"
#include "internal/sparse/windows.cuh"

// Kept is a window's choice among 32 tiles.
struct alignas(8) Kept {
  uint32_t bits;
  int32_t first;  // the number of the first that it keeps
};

struct Totals {
  int32_t tiles, entries, rest, mostTiles, mostEntries, longest;
};

struct TilingArgs {
  Rows rows, rest;
  Windows windows;
  Kept* kept;  // [windows][words]; null in a sample
  Totals* totals;
  int64_t across, reach;  // tiles in the width of the matrix, and those that a window counts
  int64_t step;           // from a window of the census to the next

  DEVICE int words() const { return (reach + kWarp - 1) / kWarp; }
  // origin is the first tile that a window counts.
  DEVICE int32_t origin(int64_t window) const {
    return across == reach ? 0 : min(max(window * kWindowRows * across / rows.count - reach / 2, int64_t(0)), across - reach);
  }
};
SAME_LAYOUT(tilingArgs, TilingArgs);

// eachColumn calls f(entry, column) for the entries in [first, end), which so many threads
// share. A thread takes its own in order, and stops early once `more` is false.
template <class F> DEVICE void eachColumn(const Rows& rows, uint32_t first, uint32_t end, uint32_t threads, const bool& more, F f) {
  constexpr int kOwn = 8;
  uint32_t e = first / kOwn * kOwn + threadIdx.x % threads * kOwn;
  if (e >= end) return;
  for (auto next = loadRun<kOwn>(rows.col, e, rows.entries); e < end && more; e += threads * kOwn) {
    const auto cols = next;
    if (e + threads * kOwn < end) next = loadRun<kOwn>(rows.col, e + threads * kOwn, rows.entries);
    EACH(i, kOwn) if (e + i - first < end - first) f(e + i, uint32_t(cols.at[i]));
  }
}

KERNEL(tiling_census, TilingArgs, kCensusThreads, 2) {
  // A rest costs a window about as much as this many tiles.
  constexpr int kRestTiles = 6;
  static_assert(kTileReach / kWarp <= kShortCensusThreads, "a thread stores a word of the choice");
  __shared__ uint32_t counts[kTileReach], kept[kTileReach / kWarp], waste, tiles, entries, firstTile;
  const int64_t window = blockIdx.x * args.step, row = window * kWindowRows;
  const int height = min(args.rows.count - row, int64_t(kWindowRows)), padded = args.words() * kWarp;
  const uint32_t first = args.rows.ptr[row], end = args.rows.ptr[row + height], origin = args.origin(window);
  for (int t = threadIdx.x; t < padded; t += blockDim.x) counts[t] = 0;
  if (threadIdx.x == 0) waste = tiles = entries = 0;
  __syncthreads();

  eachColumn(args.rows, first, end, blockDim.x, true, [&](uint32_t, uint32_t col) {
    if (const uint32_t t = col / kTileCols - origin; t < uint32_t(args.reach)) atomicAdd(counts + t, 1);
  });
  __syncthreads();

  // The light tiles are kept too if that wastes less than a rest would.
  const uint32_t full = (kFullTile * height + kWindowRows - 1) / kWindowRows;
  uint32_t lacking = 0;
  for (int t = threadIdx.x; t < padded; t += blockDim.x) lacking += counts[t] > 0 && counts[t] < full ? full - counts[t] : 0;
  if (lacking > 0) atomicAdd(&waste, lacking);
  __syncthreads();
  const uint32_t least = waste <= kRestTiles * kFullTile ? 1 : full;
  for (int t = threadIdx.x; t < padded; t += blockDim.x) {
    const uint32_t bits = __ballot_sync(kAllLanes, counts[t] >= least);
    if (counts[t] >= least) atomicAdd(&entries, counts[t]);
    if (t % kWarp == 0) kept[t / kWarp] = bits;
    if (t % kWarp == 0 && bits) atomicAdd(&tiles, __popc(bits));
  }
  __syncthreads();

  // Where a window's tiles lie depends on the order of the blocks, and no result on that.
  if (threadIdx.x == 0) {
    Totals& totals = *args.totals;
    firstTile = atomicAdd(&totals.tiles, tiles);
    atomicAdd(&totals.entries, entries), atomicAdd(&totals.rest, end - first - entries);
    atomicMax(&totals.mostTiles, tiles), atomicMax(&totals.mostEntries, entries), atomicMax(&totals.longest, end - first);
    if (args.kept) args.windows.ranges[window] = make_int2(firstTile, tiles);
  }
  __syncthreads();
  if (!args.kept || threadIdx.x >= args.words()) return;
  int32_t number = firstTile;
  for (int word = 0; word < threadIdx.x; word++) number += __popc(kept[word]);
  args.kept[window * args.words() + threadIdx.x] = {kept[threadIdx.x], number};
}

// OwnRow is the row of a group of lanes. It is empty past the last.
template <int Lanes> struct OwnRow {
  const TilingArgs& args;
  const int64_t index = eachIndex() / Lanes, window = index / kWindowRows;
  const uint32_t lane = threadIdx.x % Lanes, origin = args.origin(window);
  const uint32_t first = args.rows.ptr[min(index, int64_t(args.rows.count))], end = args.rows.ptr[min(index + 1, int64_t(args.rows.count))];

  const Kept* const choices = args.kept + window * args.words();

  // tileAt returns the number of the t-th tile from the origin, or −1 if it is not kept.
  DEVICE int32_t tileAt(uint32_t t) const {
    if (t >= uint32_t(args.reach)) return -1;
    const Kept kept = choices[t / kWarp];
    return kept.bits >> t % kWarp & 1 ? kept.first + __popc(kept.bits & ((1u << t % kWarp) - 1)) : -1;
  }
};

// The block's rows of some tiles at a time gather in shared memory, so that it writes whole sectors.
template <int Lanes> DEVICE void fill(const TilingArgs& args) {
  constexpr int kRows = kEachThreads / Lanes, kTiles = 8 * Lanes;
  static_assert(kRows <= kWindowRows && kTileReach / kWarp <= kWindowRows * Lanes);
  struct Row {
    uint32_t bits[2], notStart;  // The complement lets zeros stand for no entry.
  };
  __shared__ Row staged[kRows][kTiles + 1];
  const OwnRow<Lanes> row{args};
  const int inWindow = row.index % kWindowRows;
  if (const int word = row.lane * kWindowRows + inWindow; word < args.words()) {
    for (auto [bits, tile] = row.choices[word]; bits; bits &= bits - 1, tile++) {
      args.windows.cols[tile] = (row.origin + word * kWarp + __ffs(bits) - 1) * kTileCols, args.windows.owners[tile] = row.window;
    }
  }
  Row* const own = staged[inWindow % kRows];
  const int2 range = args.windows.ranges[row.window];
  uint32_t next = row.first, tiled = 0;
  for (int32_t first = range.x; first < range.x + range.y; first += kTiles) {
    const int count = min(range.x + range.y - first, kTiles);
    for (int t = row.lane; t < count; t += Lanes) own[t] = {};
    __syncwarp();
    uint32_t later = row.end;
    bool more = true;
    eachColumn(args.rows, next, row.end, Lanes, more, [&](uint32_t e, uint32_t col) {
      const int32_t t = row.tileAt(col / kTileCols - row.origin) - first;
      if (t >= count) later = min(later, e), more = false;
      if (t >= 0 && t < count) atomicOr(own[t].bits + col / kWarp % 2, 1u << col % kWarp), atomicMax(&own[t].notStart, ~e), tiled++;
    });
    next = allReduce(later, Lanes, [](uint32_t a, uint32_t b) { return min(a, b); });
    __syncthreads();
    for (int t = threadIdx.x / kRows; t < count; t += Lanes) {
      const Row from = staged[threadIdx.x % kRows][t];
      const int r = inWindow / kRows * kRows + threadIdx.x % kRows;
      args.windows.tiles[first + t].bits[r] = uint64_t(from.bits[1]) << 32 | from.bits[0];
      args.windows.tiles[first + t].start[r] = from.notStart ? ~from.notStart : 0;
    }
    __syncthreads();
  }
  tiled = allReduce(tiled, Lanes);
  if (row.lane > 0 || row.index >= args.rows.count) return;
  int32_t* lengths = const_cast<int32_t*>(args.rest.ptr);
  lengths[row.index] = row.end - row.first - tiled;
  if (row.index == 0) lengths[args.rows.count] = 0;
}

KERNEL(tiling_fill, TilingArgs, kEachThreads, 4) { fill<kWarp>(args); }
KERNEL(tiling_fill_short, TilingArgs, kEachThreads, 4) { fill<kShortLanes>(args); }

KERNEL(tiling_rest, TilingArgs, kEachThreads, 4) {
  const OwnRow<kWarp> row{args};
  if (row.index >= args.rows.count || args.rest.lengthOf(row.index) == 0) return;
  uint32_t next = args.rest.ptr[row.index];
  constexpr int kLoads = 8;
  for (uint32_t e = row.first + row.lane; e - row.lane < row.end; e += kLoads * kWarp) {
    uint32_t cols[kLoads];
    bool left[kLoads];
    EACH(i, kLoads) cols[i] = args.rows.col[min(e + i * kWarp, row.end - 1)];
    EACH(i, kLoads) left[i] = e + i * kWarp < row.end && row.tileAt(cols[i] / kTileCols - row.origin) < 0;
    EACH(i, kLoads) {
      const uint32_t lanes = __ballot_sync(kAllLanes, left[i]), place = next + __popc(lanes & ((1u << row.lane) - 1));
      if (left[i]) const_cast<int32_t*>(args.rest.col)[place] = cols[i], const_cast<int32_t*>(args.rest.number)[place] = e + i * kWarp;
      next += __popc(lanes);
    }
  }
}

KERNEL(tiling_columns, TilingArgs, kWindowRows, 8) {
  const Tile& tile = args.windows.tiles[blockIdx.x];
  const int top = threadIdx.x / kTileCols * kTileCols, col = threadIdx.x % kTileCols;
  uint64_t bits = 0;
  EACH(i, kTileCols) bits |= (tile.bits[top + i] >> col & 1) << i;
  const int row = top + __ffsll(bits) - 1;
  Tile& transposed = args.windows.byColumns[blockIdx.x];
  transposed.bits[threadIdx.x] = bits;
  transposed.start[threadIdx.x] = bits ? args.rows.number[tile.start[row] + __popcll(tile.bits[row] & ((1ull << col) - 1))] : 0;
}
