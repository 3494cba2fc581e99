// The plan of windows. Each kernel reads the columns of the entries once, and is
// bound by that.
//
// tiling_census: a block counts a window's entries by tile, and chooses its tiles.
// tiling_fill:   a warp sets a row's bits, and counts its other entries.
// tiling_rest:   a warp copies those.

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
  int32_t tiles, entries, rest, mostTiles, mostEntries;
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

constexpr int32_t kNoColumn = -1;

// eachColumn calls f(entry, column) in whole warps, with several loads in flight.
template <class F> DEVICE void eachColumn(const Rows& rows, uint32_t first, uint32_t end, uint32_t threads, F f) {
  constexpr int kLoads = 8;
  const uint32_t lane = threadIdx.x % kWarp;
  for (uint32_t e = first + threadIdx.x % threads - lane; e < end; e += kLoads * threads) {
    int32_t cols[kLoads];
    EACH(i, kLoads) cols[i] = e + i * threads + lane < end ? rows.col[e + i * threads + lane] : kNoColumn;
    EACH(i, kLoads) if (e + i * threads < end) f(e + i * threads + lane, cols[i]);
  }
}

// Run is a lane's place among its neighbours that have the same key.
struct Run {
  int before;
  bool last;

  DEVICE explicit Run(uint32_t key) {
    const int lane = threadIdx.x % kWarp;
    const uint32_t heads = __ballot_sync(kAllLanes, __shfl_up_sync(kAllLanes, key, 1) != key) | 1;
    before = __clz(heads << (kWarp - 1 - lane));
    last = lane == kWarp - 1 || heads >> lane & 2;
  }
};

KERNEL(tiling_census, TilingArgs, kCensusThreads, 2) {
  // A rest costs a window about as much as this many tiles.
  constexpr int kRestTiles = 6;
  __shared__ uint32_t counts[kTileReach], kept[kTileReach / kWarp], waste, tiles, entries, firstTile;
  const int64_t window = blockIdx.x * args.step, row = window * kWindowRows;
  const int height = min(args.rows.count - row, int64_t(kWindowRows)), padded = args.words() * kWarp;
  const uint32_t first = args.rows.ptr[row], end = args.rows.ptr[row + height], origin = args.origin(window);
  for (int t = threadIdx.x; t < padded; t += kCensusThreads) counts[t] = 0;
  if (threadIdx.x == 0) waste = tiles = entries = 0;
  __syncthreads();

  eachColumn(args.rows, first, end, kCensusThreads, [&](uint32_t, int32_t col) {
    const uint32_t t = uint32_t(col) / kTileCols - origin;
    if (const Run run(t); run.last && t < uint32_t(args.reach)) atomicAdd(counts + t, run.before + 1);
  });
  __syncthreads();

  // The light tiles are kept too if that wastes less than a rest would.
  const uint32_t full = (kFullTile * height + kWindowRows - 1) / kWindowRows;
  uint32_t lacking = 0;
  for (int t = threadIdx.x; t < padded; t += kCensusThreads) lacking += counts[t] > 0 && counts[t] < full ? full - counts[t] : 0;
  if (lacking > 0) atomicAdd(&waste, lacking);
  __syncthreads();
  const uint32_t least = waste <= kRestTiles * kFullTile ? 1 : full;
  for (int t = threadIdx.x; t < padded; t += kCensusThreads) {
    const uint32_t bits = __ballot_sync(kAllLanes, counts[t] >= least);
    if (counts[t] >= least) atomicAdd(&entries, counts[t]);
    if (t % kWarp == 0) kept[t / kWarp] = bits, atomicAdd(&tiles, __popc(bits));
  }
  __syncthreads();

  // Where a window's tiles lie depends on the order of the blocks, and no result on that.
  if (threadIdx.x == 0) {
    Totals& totals = *args.totals;
    firstTile = atomicAdd(&totals.tiles, tiles);
    atomicAdd(&totals.entries, entries), atomicAdd(&totals.rest, end - first - entries);
    atomicMax(&totals.mostTiles, tiles), atomicMax(&totals.mostEntries, entries);
    if (args.kept) args.windows.ranges[window] = make_int2(firstTile, tiles);
  }
  __syncthreads();
  if (!args.kept || threadIdx.x >= args.words()) return;
  int32_t number = firstTile;
  for (int word = 0; word < threadIdx.x; word++) number += __popc(kept[word]);
  args.kept[window * args.words() + threadIdx.x] = {kept[threadIdx.x], number};
}

// OwnRow is the row of a warp. It is empty past the last.
struct OwnRow {
  const TilingArgs& args;
  const int64_t index = eachIndex() / kWarp, window = index / kWindowRows;
  const uint32_t lane = threadIdx.x % kWarp, origin = args.origin(window);
  const uint32_t first = args.rows.ptr[min(index, int64_t(args.rows.count))], end = args.rows.ptr[min(index + 1, int64_t(args.rows.count))];

  // tileAt returns the number of the t-th tile from the origin, or −1 if it is not kept.
  DEVICE int32_t tileAt(uint32_t t) const {
    if (t >= uint32_t(args.reach)) return -1;
    const Kept kept = args.kept[window * args.words() + t / kWarp];
    return kept.bits >> t % kWarp & 1 ? kept.first + __popc(kept.bits & ((1u << t % kWarp) - 1)) : -1;
  }
  DEVICE int32_t tileOf(int32_t col) const { return tileAt(uint32_t(col) / kTileCols - origin); }
};

// The tiles start as zeros.
KERNEL(tiling_fill, TilingArgs, kEachThreads, 4) {
  const OwnRow row{args};
  const int inWindow = row.index % kWindowRows;
  for (uint32_t t = inWindow * kWarp + row.lane; t < args.reach; t += kWindowRows * kWarp) {
    if (const int32_t tile = row.tileAt(t); tile >= 0) args.windows.cols[tile] = (row.origin + t) * kTileCols, args.windows.owners[tile] = row.window;
  }
  int32_t rest = 0;
  eachColumn(args.rows, row.first, row.end, kWarp, [&](uint32_t e, int32_t col) {
    const int32_t number = row.tileOf(col);
    const uint32_t tiled = __ballot_sync(kAllLanes, number >= 0);
    rest += min(row.end - (e - row.lane), kWarp) - __popc(tiled);
    if (!tiled) return;
    const Run run(uint32_t(col) / kWarp);
    uint32_t bits = 1u << (col & (kWarp - 1));
    EACH(step, 5) bits |= __shfl_up_sync(kAllLanes, bits, min(1 << step, run.before));
    if (number < 0) return;
    Tile& tile = args.windows.tiles[number];
    if (run.last) atomicOr(reinterpret_cast<uint32_t*>(tile.bits + inWindow) + col / kWarp % 2, bits);
    if (run.before == 0 && (e == row.first || (args.rows.col[e - 1] ^ col) >= kTileCols)) tile.start[inWindow] = e;
  });
  if (!args.rest.ptr || row.lane > 0 || row.index >= args.rows.count) return;
  int32_t* lengths = const_cast<int32_t*>(args.rest.ptr);
  lengths[row.index] = rest;
  if (row.index == 0) lengths[args.rows.count] = 0;
}

KERNEL(tiling_rest, TilingArgs, kEachThreads, 4) {
  const OwnRow row{args};
  if (row.index >= args.rows.count || args.rest.lengthOf(row.index) == 0) return;
  uint32_t next = args.rest.ptr[row.index];
  eachColumn(args.rows, row.first, row.end, kWarp, [&](uint32_t e, int32_t col) {
    const bool left = col != kNoColumn && row.tileOf(col) < 0;
    const uint32_t lanes = __ballot_sync(kAllLanes, left), place = next + __popc(lanes & ((1u << row.lane) - 1));
    if (left) const_cast<int32_t*>(args.rest.col)[place] = col, const_cast<int32_t*>(args.rest.number)[place] = e;
    next += __popc(lanes);
  });
}
