// Gathers rows of a table in the host's pinned memory, as these launches in turn:
//
//   pinned_locate   thread: a row.        Finds its slot, and lists it if that is yet to be filled.
//   pinned_fetch    thread: some chunks.  Copies the listed rows over the bus. It has few blocks, so
//                                         it can run for long beside a step.
//   pinned_convert  lane group: a row.    Scales and rounds it, from its slot or else from the host.
//
// Atomics decide which rows get which staging slots, and that changes no result. Lanes are
// placed by the lines of the source, since a read of a part of a line takes the bus as long as one of all.

#include "internal/kernel/divisor.cuh"
#include "internal/num/num.go.cuh"
#include "internal/ops/pointwise/round.cuh"
#include "internal/sparse/each.cuh"
#include "sample/internal/pinned/cuda.go.cuh"

constexpr int kInFlight = 4;  // loads of a lane

struct Index {
  const int32_t* rank;  // of each row of the table
  uint32_t* filled;     // a bit for each slot that keeps a row
  int32_t* counts;      // of the rows that are missing, and of those that asked for a staging slot
  int2* missing;        // rows of the table, with their slots
  int32_t* slot;        // for each row of dst, or −1; null if there are no slots
};

struct GatherArgs {
  Index index;
  void* dst;
  const int32_t* nodes;  // null for all in order
  const char* values;
  const double *mean, *deviation, *divisors;  // each may be null
  int64_t rowBytes, slotBytes;
  Divisor64 lines;  // the most that a row touches
  Divisor slotsInPiece;
  int32_t count, width, kept, slots, laneBits, unused;
  ElementType from, to;
  char* pieces[kMostPieces];

  DEVICE const char* onHost(int32_t node) const { return values + node * rowBytes; }

  // A slot has all the chunks that its row touches.
  DEVICE char* slotAt(uint32_t slot) const {
    const uint32_t place = slotsInPiece.split(slot);
    return pieces[slot] + place * slotBytes;
  }
};
SAME_LAYOUT(gatherArgs, GatherArgs);

DEVICE int offsetIn(const char* p, int unit) { return reinterpret_cast<uintptr_t>(p) % unit; }

KERNEL(pinned_locate, GatherArgs, kEachThreads, 1) {
  const int64_t i = eachIndex();
  const int32_t node = i < args.count ? args.nodes[i] : -1;
  if (node < 0) return;
  const Index& index = args.index;
  uint32_t slot = index.rank[node];
  bool missing;
  if (slot < args.kept) {
    const uint32_t bit = 1u << slot % 32;
    missing = !(index.filled[slot / 32] & bit) && !(atomicOr(index.filled + slot / 32, bit) & bit);
  } else {
    slot = uint32_t(args.kept) + atomicAdd(index.counts + 1, 1);
    missing = slot < args.slots;
  }
  index.slot[i] = slot < args.slots ? int32_t(slot) : -1;
  if (missing) index.missing[atomicAdd(index.counts, 1)] = make_int2(node, slot);
}

KERNEL(pinned_fetch, GatherArgs, kFetchThreads, 1) {
  constexpr int kLanes = kLineBytes / kChunkBytes, kLines = kFetchThreads / kLanes;
  const int64_t lines = args.index.counts[0] * args.lines.value;
  for (int64_t first = blockIdx.x * kLines * kInFlight + threadIdx.x / kLanes; first < lines; first += gridDim.x * kLines * kInFlight) {
    const int4* from[kInFlight];
    int4 *to[kInFlight], chunk[kInFlight];
#pragma unroll
    for (int k = 0; k < kInFlight; k++) {
      int64_t item = min(first + k * kLines, lines - 1);
      const int64_t line = args.lines.split(item);
      const int2 row = args.index.missing[item];
      const char* start = args.onHost(row.x);
      const int64_t at = line * kLineBytes + threadIdx.x % kLanes * kChunkBytes - offsetIn(start, kLineBytes);
      from[k] = first + k * kLines < lines && at > -kChunkBytes && at < args.rowBytes ? reinterpret_cast<const int4*>(start + at) : nullptr;
      to[k] = reinterpret_cast<int4*>(args.slotAt(row.y) + offsetIn(start, kChunkBytes) + at);
    }
#pragma unroll
    for (int k = 0; k < kInFlight; k++) {
      if (from[k]) chunk[k] = __ldcs(from[k]);
    }
#pragma unroll
    for (int k = 0; k < kInFlight; k++) {
      if (from[k]) __stcs(to[k], chunk[k]);
    }
  }
}

template <class T, class F, int N> DEVICE void store(void* dst, int64_t pack, const F (&values)[N]) {
  Pack<T, N> rounded;
#pragma unroll
  for (int e = 0; e < N; e++) rounded.at[e] = nearest<T>(values[e]);
  static_cast<Pack<T, N>*>(dst)[pack] = rounded;
}

// finish is num.ScaleRow for N elements from a column on, which are the given pack of dst.
template <class S, int N> DEVICE void finish(const GatherArgs& args, Pack<S, N> stored, int64_t pack, int64_t column, bool scaled, double divisor) {
  if (!scaled && args.from == args.to) {
    static_cast<Pack<S, N>*>(args.dst)[pack] = stored;
    return;
  }
  Compute<S> values[N];
#pragma unroll
  for (int e = 0; e < N; e++) {
    values[e] = widen(stored.at[e]);
    if (!scaled) continue;
    double v = values[e];
    if (args.mean) v -= args.mean[column + e];
    if (args.deviation) v /= args.deviation[column + e];
    if (args.divisors) v /= divisor;
    values[e] = v;
  }
  switch (args.to) {
    case kFloat32: return store<f32>(args.dst, pack, values);
    case kFloat64: return store<f64>(args.dst, pack, values);
    case kFloat16: return store<f16>(args.dst, pack, values);
    default: return store<bf16>(args.dst, pack, values);
  }
}

template <class S, int N> DEVICE void convert(const GatherArgs& args) {
  using Stored = Pack<S, N>;
  const int64_t i = eachIndex() >> args.laneBits, packs = args.width / N;
  if (i >= args.count) return;
  const int lanes = 1 << args.laneBits, lane = threadIdx.x & (lanes - 1);
  const int32_t node = args.nodes ? args.nodes[i] : i;
  if (node < 0) {
    for (int64_t p = lane; p < packs; p += lanes) finish(args, Stored{}, i * packs + p, 0, false, 1);
    return;
  }
  const int32_t slot = args.index.slot ? args.index.slot[i] : -1;
  const char* start = args.onHost(node);
  const int shift = slot < 0 ? offsetIn(start, kLineBytes) / sizeof(Stored) & (lanes - 1) : 0;
  const Stored* row = reinterpret_cast<const Stored*>(slot < 0 ? start : args.slotAt(slot) + offsetIn(start, kChunkBytes));
  const bool scaled = args.mean || args.deviation || args.divisors;
  const double divisor = args.divisors ? args.divisors[node] : 1;
  for (int64_t first = lane - shift; first < packs; first += kInFlight * lanes) {
    Stored stored[kInFlight];
#pragma unroll
    for (int k = 0; k < kInFlight; k++) {
      if (const int64_t p = first + k * lanes; p >= 0 && p < packs) stored[k] = row[p];
    }
#pragma unroll 1  // The loads move up in turn, so that there is one copy of the divisions.
    for (int64_t p = first; p < min(first + kInFlight * lanes, packs); p += lanes) {
      if (p >= 0) finish(args, stored[0], i * packs + p, p * N, scaled, divisor);
#pragma unroll
      for (int k = 1; k < kInFlight; k++) stored[k - 1] = stored[k];
    }
  }
}

#define CONVERT(S)                                                                  \
  KERNEL(pinned_convert_##S, GatherArgs, kEachThreads, 4) { convert<S, 1>(args); } \
  KERNEL(pinned_convert_##S##_wide, GatherArgs, kEachThreads, 4) { convert<S, kWide>(args); }
FOR_EACH_FLOAT(CONVERT)
