// The first launch of a call: a block writes the slabs and the facts of one tile.
#pragma once

#include "attention/internal/thirds/args.cuh"
#include "internal/kernel/thirds.cuh"

// No product of two rows overflows on the tensor cores, if their elements are below kWildFrom.
// Any other element, such as a NaN, is left out of the slabs, where a factor of 0 would not stop it.
constexpr float kWildFrom = 0x1p36f;

struct Splitter {
  static constexpr int kRows = kTileRows / (kTileThreads / kWarp);  // of a warp
  using Pairs = float[kRows][2];

  const ThirdsArgs& args;
  const bool ofKeys = blockIdx.x >= args.queries.items * args.queries.tiles;
  const Side& side = ofKeys ? args.keys : args.queries;
  const uint32_t tile = blockIdx.x - (ofKeys ? args.queries.items * args.queries.tiles : 0);
  const uint32_t item = tile / side.tiles, firstRow = tile % side.tiles * kTileRows;
  const uint32_t lane = threadIdx.x % kWarp, top = threadIdx.x / kWarp * kRows;
  uint32_t wild = 0;  // a bit for each of the warp's rows

  DEVICE void load(Pairs& pairs, const HeadOf<float>& from, uint32_t slab, uint32_t width) const {
    const uint32_t col = slab * kSlabCols + 2 * lane;
    const float* const corner = &from.at(firstRow + top, col);
    EACH(i, kRows) EACH(j, 2) pairs[i][j] = firstRow + top + i < side.rows && col + j < width ? corner[i * from.rowStep + j * from.colStep] : 0;
  }

  DEVICE void store(const Pairs& pairs, uint32_t slab) {
    static_assert(kRows == 8, "the swizzle repeats after eight lines");
    Slab& to = side.slabs[uint64_t(tile) * side.tileSlabs + slab];
    EACH(i, kRows) {
      const bool tame = fabsf(pairs[i][0]) < kWildFrom && fabsf(pairs[i][1]) < kWildFrom;
      wild |= uint32_t(!tame) << i;
      splitPair(tame ? pairs[i][0] : 0, tame ? pairs[i][1] : 0, [&](int third, uint32_t pair) { to.pairs[third][top + i][lane ^ 4 * i] = pair; });
    }
  }

  // splitRows returns Σ dOut∘out of row lane % kRows, in a backward pass.
  DEVICE float splitRows() {
    const HeadOf<float> key = side.head(kKey, item), value = side.head(kValue, item), out = side.head(kValueSums, item);
    const uint32_t valueSlabs = side.tileSlabs - args.keySlabs;
    float dots[kRows] = {};
#pragma unroll 1
    for (uint32_t slab = 0; slab < max(args.keySlabs, valueSlabs); slab++) {
      Pairs keys, values, outs;
      load(keys, key, slab, args.width), load(values, value, slab, valueSlabs ? args.valueWidth : 0);
      load(outs, out, slab, valueSlabs && !ofKeys ? args.valueWidth : 0);
      if (slab < args.keySlabs) store(keys, slab);
      if (slab < valueSlabs) store(values, args.keySlabs + slab);
      EACH(i, kRows) EACH(j, 2) dots[i] += values[i][j] * outs[i][j];
    }
    return allReduceUp(reduceScatter(dots), kRows, kWarp);
  }

  // describeRows has the first lanes of a warp write the facts of one row each.
  DEVICE void describeRows(Facts& facts, float mean) {
    const uint32_t inTile = top + lane, row = firstRow + inTile;
    const bool isQuery = !ofKeys && lane < kRows && row < side.rows;
    float high = 0, low = 0;
    if (isQuery && args.means) {
      const uint64_t query = uint64_t(item) * side.rows + row;
      const double logSumExp = side.head<double>(kLogSumExp, item).at(row);
      high = logSumExp, low = logSumExp - high;
      args.means[query] = mean -= args.dLogSumExp ? args.dLogSumExp[query] : 0;
      if (!isfinite(high) || !isfinite(mean)) wild |= 1 << lane, high = low = mean = 0;
    }
    wild = __reduce_or_sync(kAllLanes, wild);
    if (lane == 0) reinterpret_cast<uint8_t*>(&facts.wild)[top / kRows] = wild;
    if (lane >= kRows) return;
    facts.high[inTile] = high, facts.low[inTile] = low, facts.mean[inTile] = mean;
    side.spoiled[uint64_t(tile) * kTileRows + inTile] = wild >> lane & 1;
  }

  // describeRanges is for one warp.
  DEVICE void describeRanges(Facts& facts) const {
    const Span* const ranges = args.ranges + uint64_t(args.planes.of(item / args.heads, item % args.heads)) * side.rows + firstRow;
    const Band<kTileRows> band([&](uint32_t inTile) { return facts.ranges[inTile] = !ofKeys && firstRow + inTile < side.rows ? ranges[inTile] : Span{}; });
    const auto [a, b] = band.ranges;
    const Span hull = band.hull(), common = {__reduce_max_sync(kAllLanes, max(a.lo, b.lo)), __reduce_min_sync(kAllLanes, min(a.hi, b.hi))};
    if (lane == 0) facts.item = item, facts.firstRow = firstRow, facts.hull = hull, facts.common = common;
    if (args.reaches) Reach::note<kTileRows>(args.reaches + item / args.group * args.keys.tiles, firstRow / kTileRows, hull);
  }

  DEVICE void run() {
    awaitPriorGrid();
    describeRows(side.facts[tile], splitRows());
    if (top == 0) describeRanges(side.facts[tile]);
  }
};
