// Radix selection keeps the k first keys, in the order that they had. It finds the key of
// rank k a byte at a time, from a histogram of the keys that share the bytes so far.
//
// order_select: keeps k of each chunk of a row, which it reads once.
// order_sift:   keeps k of the whole row, in a launch for each byte and two more.
//
// Block: a chunk, in registers.
// Warp:  a run of the chunk, in coalesced rounds.
#pragma once

#include "internal/ops/order/order.cuh"
#include "internal/kernel/scan.cuh"

template <class W> struct SelectArgs {
  OrderArgs<W> order;
  uint32_t chunk, chunks, kept;
};
SAME_LAYOUT(selectArgs, SelectArgs<uint32_t>);

constexpr int kLaneBins = kBins / kWarp;

// Bin is the one that holds a rank, with how many keys come before it, and are in it.
struct Bin {
  int digit, before, count;
};

// findBin is done by every warp for itself, which saves a barrier. Ranks count from 1.
DEVICE Bin findBin(const int* histogram, int rank) {
  const int lane = threadIdx.x % kWarp;
  const Pack<int, kLaneBins> counts = reinterpret_cast<const Pack<int, kLaneBins>*>(histogram)[lane];
  int sum = 0;
  EACH(i, kLaneBins) sum += counts.at[i];
  int before = lanePrefix(sum, kWarp).before, digit = lane * kLaneBins, through = before;
  const int holder = __popc(__ballot_sync(kAllLanes, before < rank)) - 1;
  EACH(i, kLaneBins - 1) {
    if (through += counts.at[i]; through < rank) digit++, before = through;
  }
  digit = __shfl_sync(kAllLanes, digit, holder);
  return {digit, __shfl_sync(kAllLanes, before, holder), histogram[digit]};
}

// Cut keeps all keys below lo, and the first `wanted` of the ties, which are those from lo to lo + span.
template <class W> struct Cut {
  int wanted;
  Key<W> lo = 0, span = kLastKey<W>;

  DEVICE bool ties(Key<W> key) const { return key - lo <= span; }

  // narrow takes the histogram of a byte of the ties, and tells whether all that still tie are wanted.
  DEVICE bool narrow(const int* histogram, int byte) {
    const Bin bin = findBin(histogram, wanted);
    lo += Key<W>(bin.digit) << 8 * byte, span >>= 8, wanted -= bin.before;
    return bin.count == wanted;
  }
};

// One sum counts both the keys below a cut and its ties.
constexpr uint32_t kTie = 1 << 16;
static_assert(kMostThreads * kSelectItems < kTie, "the counts stay apart");

template <class W> struct Chunk {
  const OrderArgs<W>& a;
  uint32_t row, index, first;  // first is the thread's place in the row
  int size;
  Key<W> keys[kSelectItems];

  DEVICE Chunk(const SelectArgs<W>& args) : a(args.order), row(blockIdx.x / args.chunks), index(blockIdx.x % args.chunks) {
    const int lane = threadIdx.x % kWarp, own = (threadIdx.x - lane) * kSelectItems + lane;
    first = index * args.chunk + own, size = min(args.chunk, a.n - index * args.chunk);
    const W* x = a.x + int64_t(row) * a.n + first;
    EACH(r, kSelectItems) keys[r] = r * kWarp < size - own ? x[r * kWarp] : 0;
    EACH(r, kSelectItems) keys[r] = r * kWarp < size - own ? a.ordering.key(W(keys[r])) : kLastKey<W>;
  }

  DEVICE void count(int* histogram, const Cut<W>& cut, int byte) const {
    EACH(r, kSelectItems) if (cut.ties(keys[r])) atomicAdd(&histogram[(keys[r] - cut.lo) >> 8 * byte], 1);
    __syncthreads();
  }

  DEVICE Prefix<uint32_t> tally(const Cut<W>& cut) const {
    uint32_t counts = 0;
    EACH(r, kSelectItems) counts += keys[r] < cut.lo ? 1 : cut.ties(keys[r]) ? kTie : 0;
    return groupPrefix(counts, blockDim.x);
  }

  // keep writes what the cut keeps from the offset `to` on, after that of so many keys below it and ties.
  DEVICE void keep(const Cut<W>& cut, int64_t to, uint32_t below, uint32_t ties) const {
    const uint32_t before = __shfl_sync(kAllLanes, tally(cut).before, 0), earlier = (1u << threadIdx.x % kWarp) - 1;
    ties += before / kTie;
    to += below + before % kTie + min(ties, uint32_t(cut.wanted));
    EACH(r, kSelectItems) {
      if (!__any_sync(kAllLanes, keys[r] <= cut.lo + cut.span)) continue;
      const unsigned tied = __ballot_sync(kAllLanes, cut.ties(keys[r]));
      const bool keeps = keys[r] < cut.lo || (cut.ties(keys[r]) && ties + __popc(tied & earlier) < cut.wanted);
      const unsigned keeping = __ballot_sync(kAllLanes, keeps);
      if (keeps) a.take(to + __popc(keeping & earlier), row, first + r * kWarp);
      ties += __popc(tied), to += __popc(keeping);
    }
  }
};

template <class W> DEVICE void selectChunk(const SelectArgs<W>& args) {
  __shared__ alignas(32) int histograms[sizeof(W)][kBins];
  for (int i = threadIdx.x; i < sizeof(W) * kBins; i += blockDim.x) histograms[i / kBins][i % kBins] = 0;
  const Chunk<W> chunk(args);
  Cut<W> cut{min(int(args.order.k), chunk.size)};
  __syncthreads();
#pragma unroll 1
  for (int byte = sizeof(W) - 1; byte >= 0; byte--) {
    chunk.count(histograms[byte], cut, byte);
    if (cut.narrow(histograms[byte], byte)) break;
  }
  chunk.keep(cut, int64_t(chunk.row) * args.kept + chunk.index * args.order.k, 0, 0);
}

template <class W> struct SiftArgs {
  SelectArgs<W> selection;
  int* histograms;    // [row][byte][bin]
  uint32_t* tallies;  // [row][below, ties][chunk], which are scanned before the last step
  int32_t step;       // the byte to count, or what comes after the lowest
};
SAME_LAYOUT(siftArgs, SiftArgs<uint32_t>);

template <class W> DEVICE void siftRow(const SiftArgs<W>& args) {
  __shared__ int histogram[kBins];
  const uint32_t chunks = args.selection.chunks;
  const int64_t row = blockIdx.x / chunks;
  int* const histograms = args.histograms + row * sizeof(W) * kBins;
  Cut<W> cut{int(args.selection.order.k)};
  bool settled = false;
#pragma unroll 1
  for (int byte = sizeof(W) - 1; byte > max(args.step, -1) && !settled; byte--) settled = cut.narrow(histograms + byte * kBins, byte);
  if (settled && args.step >= 0) return;

  const Chunk<W> chunk(args.selection);
  uint32_t *const below = args.tallies + row * 2 * chunks, *const ties = below + chunks;
  if (args.step >= 0) {
    histogram[threadIdx.x] = 0;
    __syncthreads();
    chunk.count(histogram, cut, args.step);
    if (histogram[threadIdx.x] > 0) atomicAdd(&histograms[args.step * kBins + threadIdx.x], histogram[threadIdx.x]);
  } else if (args.step == kTallyStep) {
    const uint32_t total = chunk.tally(cut).total;
    if (threadIdx.x == 0) below[chunk.index] = total % kTie, ties[chunk.index] = total / kTie;
  } else {
    chunk.keep(cut, row * args.selection.kept, below[chunk.index] - below[0], ties[chunk.index] - ties[0]);
  }
}
