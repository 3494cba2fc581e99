// The small kernels around the passes: the statistics of the rows, and the joins, which add partial
// results in a fixed order. Thread: four columns of a result. They are bound by memory.
#include <float.h>

#include "attention/internal/gathered/args.cuh"
#include "attention/internal/tensorcore/step.cuh"
#include "internal/kernel/shuffle.cuh"
#include "internal/sparse/bisect.cuh"
#include "internal/sparse/each.cuh"

namespace gathered {

// findStatistics has eight lanes for each query, and goes backwards, as L2 has what was written last.
template <class T> DEVICE void findStatistics(const GatherArgs& args) {
  const uint32_t perHead = (args.queries * 8ull + kEachThreads - 1) / kEachThreads, block = gridDim.x - 1 - blockIdx.x;
  const uint32_t wanted = block % perHead * (kEachThreads / 8) + threadIdx.x / 8, query = min(wanted, args.queries - 1);
  const uint32_t item = block / perHead / args.heads, head = block / perHead % args.heads;
  const auto* const out = reinterpret_cast<const Pack<T, 8>*>(args.rowOf(kAtOut, args.origin(kAtOut, item), head, query));
  const auto* const dOut = reinterpret_cast<const int4*>(args.rowOf(kAtDOut, args.origin(kAtDOut, item), head, query));
  const uint64_t number = args.numberOf(item, head, query);
  const double natural = args.logSumExp[number];
  float delta = 0;
#pragma unroll 2
  for (uint32_t pack = threadIdx.x % 8; pack < args.valueWidth / 8; pack += 8) {
    const auto a = loadOnce(out + pack), b = sameBits<Pack<T, 8>>(__ldcg(dOut + pack));
#pragma unroll
    for (int i = 0; i < 8; i++) delta += widen(a.at[i]) * widen(b.at[i]);
  }
  delta = allReduce(delta, 8);
  if (threadIdx.x % 8 > 0 || wanted != query) return;
  const float logSumExp = natural * kPreciseLog2E;
  args.statistics[number] = natural == -INFINITY ? INFINITY : isLarge(logSumExp) ? NAN : logSumExp;
  args.deltas[number] = natural == -INFINITY ? 0 : delta - (args.dLogSumExp ? args.dLogSumExp[number] : 0);
}

// Sum is four columns of a result, as foursOf has them.
struct Sum {
  float4 at = {};

  // add adds so many rows of a matrix, times their weights. Several are in flight at once.
  template <class Row, class Weight> DEVICE void add(const float4* parts, uint32_t fours, uint32_t count, Row rowOf, Weight weightOf) {
    constexpr int kAtOnce = 8;
#pragma unroll 1
    for (uint32_t first = 0; first < count; first += kAtOnce) {
      float4 terms[kAtOnce];
      float weights[kAtOnce];
#pragma unroll
      for (int n = 0; n < kAtOnce; n++) {
        const uint64_t row = rowOf(min(first + n, count - 1));
        terms[n] = __ldcs(parts + row * fours), weights[n] = weightOf(row);
      }
#pragma unroll
      for (int n = 0; n < kAtOnce; n++) {
        const float weight = weights[n];
        if (first + n < count) at.x += weight * terms[n].x, at.y += weight * terms[n].y, at.z += weight * terms[n].z, at.w += weight * terms[n].w;
      }
    }
  }

  template <class Row> DEVICE void add(const float4* parts, uint32_t fours, uint32_t count, Row rowOf) {
    add(parts, fours, count, rowOf, [](uint64_t) { return 1.f; });
  }

  template <class T> DEVICE void store(const GatherArgs& args, int side, uint32_t width, uint32_t item, uint32_t head, uint32_t row, uint32_t four) const {
    uint32_t* const pairs = reinterpret_cast<uint32_t*>(args.rowOf(kAtFirst + side, args.origin(kAtFirst + side, item), head, row)) + four / 4 * 8 + four % 4;
    pairs[0] = roundPair<T>(at.x, at.y);
    if (four / 4 * 16 + 8 < width) pairs[4] = roundPair<T>(at.z, at.w);
  }
};

DEVICE const float4* partsOf(const GatherArgs& args, int side, uint32_t four) { return reinterpret_cast<const float4*>(args.parts[side]) + four; }

// Place is a thread's four columns of one of so many rows in each item.
struct Place {
  uint32_t inLaunch, row, four;

  DEVICE Place(uint32_t rows, uint32_t fours) {
    const uint32_t perItem = (uint64_t(rows) * fours + kEachThreads - 1) / kEachThreads;
    const uint64_t n = uint64_t(blockIdx.x % perItem) * kEachThreads + threadIdx.x;
    inLaunch = blockIdx.x / perItem, row = n / fours, four = n % fours;
  }
};

// ChoiceRows is the partial results of a query in one head, one for each choice of its group.
struct ChoiceRows {
  uint32_t item, head, query, count, step;
  uint64_t first;

  DEVICE ChoiceRows(const GatherArgs& args, const Place& place) : item(args.firstItem + place.inLaunch), head(place.row / args.queries), query(place.row % args.queries) {
    uint32_t group = query;
    const uint32_t within = (args.planes > 1 ? 0 : head) * args.groupSize.value + args.groupSize.split(group);
    group += args.planes > 1 ? head * args.planeGroups.value : 0;
    count = args.chosen(uint64_t(args.maskItem(item)) * args.groups + group), step = args.rows.value;
    first = (uint64_t(place.inLaunch) * args.groups + group) * args.slots.value * step + within;
  }

  DEVICE uint64_t operator()(uint32_t n) const { return first + uint64_t(n) * step; }
};

// weighChoices replaces the log-sum-exps of a query's choices by their shares of its softmax, as floats.
DEVICE void weighChoices(const GatherArgs& args) {
  const Place place(args.heads * args.queries, 1);
  if (place.row >= args.heads * args.queries) return;
  const ChoiceRows rows(args, place);
  double* const logs = reinterpret_cast<double*>(args.parts[1]);
  const double sink = args.sinks ? args.sinks[rows.item * args.heads + rows.head] : -INFINITY;
  double top = fmax(sink, -DBL_MAX);
#pragma unroll 4
  for (uint32_t n = 0; n < rows.count; n++) top = fmax(top, logs[rows(n)]);
  float total = __expf(sink - top);
#pragma unroll 4
  for (uint32_t n = 0; n < rows.count; n++) total += __expf(logs[rows(n)] - top);
  const float share = total == 0 ? 0 : 1 / total;
#pragma unroll 1
  for (uint32_t n = 0; n < rows.count; n++) logs[rows(n)] = sameBits<double>(make_float2(share * __expf(logs[rows(n)] - top), 0));
  if (args.logSumExp) args.logSumExp[args.numberOf(rows.item, rows.head, rows.query)] = top + logf(total);
}

// joinChoices adds up a row of dQ over its choices, or one of out by their weights.
template <class T> DEVICE void joinChoices(const GatherArgs& args) {
  const float* const weights = args.parts[1];
  const uint32_t width = weights ? args.valueWidth : args.width;
  const Place place(args.heads * args.queries, foursOf(width));
  if (place.row >= args.heads * args.queries) return;
  const ChoiceRows rows(args, place);
  Sum sum;
  sum.add(partsOf(args, 0, place.four), foursOf(width), rows.count, rows, [&](uint64_t row) { return weights ? weights[2 * row] : 1; });
  sum.store<T>(args, 0, width, rows.item, rows.head, rows.query, place.four);
}

// KeyColumns is four columns of dK or of dV, given their place in both side by side.
struct KeyColumns {
  int side;
  uint32_t width, fours, four;

  static DEVICE uint32_t inBoth(const GatherArgs& args) { return foursOf(args.width) + foursOf(args.valueWidth); }
  DEVICE KeyColumns(const GatherArgs& args, uint32_t n)
      : side(n >= foursOf(args.width)), width(side ? args.valueWidth : args.width), fours(foursOf(width)), four(n - side * foursOf(args.width)) {}
};

// joinChoosers adds up a key's rows of dK and dV over the launch's groups that chose it.
template <class T> DEVICE void joinChoosers(const GatherArgs& args) {
  const Place place(args.keys, KeyColumns::inBoth(args));
  const KeyColumns of(args, place.four);
  if (place.row >= args.keys || !args.parts[of.side]) return;
  const uint32_t item = args.firstItem + place.inLaunch, endGroup = args.firstGroup + args.units.value, firstChoice = args.firstGroup * args.slots.value;
  uint32_t block = place.row;
  const uint32_t within = args.blockSize.split(block);
  const uint64_t maskItem = args.maskItem(item);
  const int32_t *const choosers = args.choosers + maskItem * args.choices(), *const pointers = args.pointers + maskItem * (args.blocks + 1) + block;
  const bool starts = args.firstGroup == 0, ends = endGroup == args.groups;
  const uint32_t begin = starts ? pointers[0] : firstFrom(choosers, pointers[0], pointers[1], firstChoice);
  const uint32_t end = ends ? pointers[1] : firstFrom(choosers, begin, min(uint32_t(pointers[1]), begin + args.units.value), endGroup * args.slots.value);
  if (begin == end && !starts && !ends) return;
  float4* const carry = args.carries + uint64_t(place.row) * KeyColumns::inBoth(args) + place.four;
  Sum sum;
  if (!starts) sum.at = *carry;
  const uint64_t before = uint64_t(place.inLaunch) * args.choices() - firstChoice;
  sum.add(partsOf(args, of.side, of.four), of.fours, end - begin, [&](uint32_t n) { return (before + choosers[begin + n]) * args.blockSize.value + within; });
  if (ends) {
    sum.store<T>(args, of.side, of.width, item, 0, place.row, of.four);
  } else {
    *carry = sum.at;
  }
}

// joinSegments has a block for each segment. Those of a block of keys share out the sums over all of them.
template <class T> DEVICE void joinSegments(const GatherArgs& args) {
  uint32_t item = blockIdx.x;
  const uint32_t unit = args.units.split(item), blockSize = args.blockSize.value, fours = KeyColumns::inBoth(args);
  const BlockSegment s = args.segments[uint64_t(args.maskItem(item)) * args.units.value + unit];
  if (s.count < 2) return;
  for (uint32_t n = s.index * kEachThreads + threadIdx.x; n < blockSize * fours; n += s.count * kEachThreads) {
    const KeyColumns of(args, n % fours);
    const uint32_t key = s.block * blockSize + n / fours;
    if (key >= args.keys || !args.parts[of.side]) continue;
    Sum sum;
    sum.add(partsOf(args, of.side, of.four), of.fours, s.count, [&](uint32_t i) { return (uint64_t(item) * args.partSlots + s.firstPart + i) * blockSize + n / fours; });
    sum.store<T>(args, of.side, of.width, item, 0, key, of.four);
  }
}

}  // namespace gathered

KERNEL(gathered_weigh_choices, GatherArgs, kEachThreads, 4) { gathered::weighChoices(args); }

#define JOINS(T)                                                                                       \
  KERNEL(gathered_statistics_##T, GatherArgs, kEachThreads, 4) { gathered::findStatistics<T>(args); }  \
  KERNEL(gathered_join_choices_##T, GatherArgs, kEachThreads, 4) { gathered::joinChoices<T>(args); }   \
  KERNEL(gathered_join_choosers_##T, GatherArgs, kEachThreads, 4) { gathered::joinChoosers<T>(args); } \
  KERNEL(gathered_join_segments_##T, GatherArgs, kEachThreads, 4) { gathered::joinSegments<T>(args); }
JOINS(f16)
JOINS(bf16)
