// The last launch of a call computes the spoiled rows again, entry by entry and in float64.
// A thread looks at one row, and a warp computes it.
#pragma once

#include "attention/internal/thirds/steps.cuh"

// Row is a lane's columns.
struct Row {
  static constexpr int kCols = kMostSlabs * kSlabCols / kWarp;
  double at[kCols];

  static DEVICE uint32_t colOf(int i) { return i * kWarp + threadIdx.x % kWarp; }

  static DEVICE Row of(const HeadOf<float>& from, uint32_t row, uint32_t width) {
    Row r;
    EACH(i, kCols) r.at[i] = colOf(i) < width ? from.at(row, colOf(i)) : 0;
    return r;
  }

  DEVICE double dot(const Row& other) const {
    double sum = 0;
    EACH(i, kCols) sum += at[i] * other.at[i];
    return allReduce(sum, kWarp);
  }

  DEVICE void add(double factor, const Row& other) { EACH(i, kCols) at[i] += factor * other.at[i]; }
  DEVICE void scale(double factor) { EACH(i, kCols) at[i] *= factor; }

  // lost tells whether no further term can change the row, so that operands full of NaN cost little.
  DEVICE bool lost() const {
    bool all = true;
    EACH(i, kCols) all &= isnan(at[i]);
    return __all_sync(kAllLanes, all);
  }

  DEVICE void store(const Side& side, Role role, uint32_t item, uint32_t row, uint32_t width, double factor) const {
    if (!side.has(role)) return;
    const HeadOf<float> to = side.head(role, item);
    EACH(i, kCols) if (colOf(i) < width) to.at(row, colOf(i)) = factor * at[i];
  }
};

struct Redo {
  const ThirdsArgs& args;
  const Side& own;
  const uint32_t tile, inTile, item = tile / own.tiles, row = tile % own.tiles * kTileRows + inTile;
  const Row ownKey = Row::of(own.head(kKey, item), row, args.width);
  const Row ownValue = Row::of(own.head(kValue, item), row, own.has(kValue) ? args.valueWidth : 0);
  Row keySums = {}, valueSums = {};

  DEVICE float score(const Row& otherKey) const { return args.scale * ownKey.dot(otherKey); }
  DEVICE bool keeps(uint32_t ofItem, uint32_t query, uint32_t key) const { return !args.dropout.draw || args.dropout.keeps(ofItem, query, key); }

  DEVICE void forward() {
    const HeadOf<float> k = args.keys.head(kKey, item / args.group), v = args.keys.head(kValue, item / args.group);
    const Span range = own.facts[tile].ranges[inTile];
    double top = -INFINITY, total = 0;
    auto weigh = [&](double score) {
      if (score > top) {
        const double shrink = exp(top - score);
        top = score, total *= shrink, valueSums.scale(shrink);
      }
      const double weight = exp(score - top);
      return total += weight, weight;
    };
    if (args.sinks && args.sinks[item] != -INFINITY) weigh(args.sinks[item]);
    for (uint32_t key = range.lo; key < range.hi && !isnan(total); key++) {
      const Row value = Row::of(v, key, args.valueWidth);
      const float s = score(Row::of(k, key, args.width));
      if (s == -INFINITY) continue;
      if (const double weight = weigh(s); keeps(item, row, key)) valueSums.add(weight, value);
    }
    valueSums.store(own, kValueSums, item, row, args.valueWidth, total == 0 ? 0 : args.gain / total);
    if (own.has(kLogSumExp) && threadIdx.x % kWarp == 0) own.head<double>(kLogSumExp, item).at(row) = top + log(total);
  }

  // backward adds the entries of one head of the other side, from first on, for which has(row of that head).
  template <class Has> DEVICE void backward(bool byKeys, uint32_t queryItem, uint32_t first, uint32_t end, Has has) {
    const Side& other = byKeys ? args.queries : args.keys;
    const HeadOf<float> keys = other.head(kKey, byKeys ? queryItem : item / args.group), values = other.head(kValue, byKeys ? queryItem : item / args.group);
    const HeadOf<double> logSumExp = args.queries.head<double>(kLogSumExp, queryItem);
    for (uint32_t i = first; i < end && !(keySums.lost() && (!byKeys || valueSums.lost())); i++) {
      if (!has(i)) continue;
      const Row otherKey = Row::of(keys, i, args.width), otherValue = Row::of(values, i, args.valueWidth);
      const uint32_t query = byKeys ? i : row;
      const bool kept = keeps(queryItem, query, byKeys ? row : i);
      const float s = score(otherKey), mean = args.means[uint64_t(queryItem) * args.queries.rows + query];
      if (s == -INFINITY) continue;
      const double p = exp(s - logSumExp.at(query)), dP = kept ? args.gain * ownValue.dot(otherValue) : 0;
      keySums.add(p * (dP - mean), otherKey);
      if (kept) valueSums.add(p, otherValue);
    }
  }

  DEVICE void byQueries() {
    const Span range = own.facts[tile].ranges[inTile];
    backward(false, item, range.lo, range.hi, [](uint32_t) { return true; });
    keySums.store(own, kKeySums, item, row, args.width, args.scale);
  }

  DEVICE void byKeys() {
    AskingTiles asking(args, tile);
    for (int32_t next; (next = asking.next()) >= 0;) {
      const Facts& facts = args.queries.facts[next];
      backward(true, facts.item, facts.firstRow, facts.firstRow + min(args.queries.rows - facts.firstRow, kTileRows),
               [&](uint32_t query) { return facts.ranges[query % kTileRows].has(row); });
    }
    keySums.store(own, kKeySums, item, row, args.width, args.scale);
    valueSums.store(own, kValueSums, item, row, args.valueWidth, args.gain);
  }
};

// In redo the rows of the queries' tiles are followed by those of the keys', and the warps take them in turns.
DEVICE void redo(const ThirdsArgs& args) {
  const uint32_t queryTiles = args.queries.items * args.queries.tiles, keyTiles = args.reaches ? args.keys.items * args.keys.tiles : 0;
  auto rowOf = [](uint32_t lane) { return uint64_t(blockIdx.x) * kTileThreads + lane * (kTileThreads / kWarp) + threadIdx.x / kWarp; };
  const uint64_t own = rowOf(threadIdx.x % kWarp), firstKey = uint64_t(queryTiles) * kTileRows;
  awaitPriorGrid();
  const bool spoiled = own < firstKey ? (!args.means || args.queries.has(kKeySums)) && args.queries.spoiled[own]
                                      : own / kTileRows < queryTiles + keyTiles && args.keys.spoiled[own - firstKey];
  for (uint32_t lanes = __ballot_sync(kAllLanes, spoiled); lanes; lanes &= lanes - 1) {
    const uint64_t at = rowOf(__ffs(lanes) - 1);
    const bool ofKeys = at >= firstKey;
    Redo row{args, ofKeys ? args.keys : args.queries, uint32_t(at / kTileRows) - ofKeys * queryTiles, uint32_t(at % kTileRows)};
    ofKeys ? row.byKeys() : args.means ? row.byQueries() : row.forward();
  }
}
