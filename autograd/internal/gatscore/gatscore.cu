// The terms of GAT's scores, and their gradients. Both are bound by memory, and read
// z once.
//
// forward:  kGroup lanes take one head of one node.
// backward: a block takes a chunk of the nodes in a tile of 32 columns, a lane a
//           column, and its warps take turns at the nodes. The last block of a tile to
//           finish adds the chunks' sums in order, so results repeat bit for bit.
#include "autograd/internal/gatscore/cuda.go.cuh"
#include "internal/kernel/arrival.cuh"
#include "internal/kernel/shuffle.cuh"

constexpr int kWarps = kThreads / kWarp;
constexpr int kInFlight = 4;
static_assert(kTileColumns == kWarp, "a lane takes one column of a tile");

template <class T> struct TermsArgs {
  const T *z, *vectors;
  T *source, *target;  // the terms, or their gradients
  T *dz, *dVectors;    // either may be null
  Compute<T>* sums;    // [chunks, 2, tiles·32]
  unsigned* arrivals;  // of each tile
  int64_t nodes, heads, width, chunk;
  bool adds;
};
SAME_LAYOUT(termsArgs, TermsArgs<f32>);

template <class T> DEVICE void forward(const TermsArgs<T>& a) {
  const int64_t i = int64_t(blockIdx.x) * (kThreads / kGroup) + threadIdx.x / kGroup;
  const bool active = i < a.nodes * a.heads;
  const int64_t head = (i | a.heads) >> 32 ? i % a.heads : uint32_t(i) % uint32_t(a.heads);
  const T *z = a.z + i * a.width, *first = a.vectors + head * a.width, *second = first + a.heads * a.width;
  Compute<T> source = 0, target = 0;
#pragma unroll 8
  for (int k = threadIdx.x % kGroup; k < (active ? int(a.width) : 0); k += kGroup) {
    const Compute<T> v = widen(z[k]);
    source += v * widen(first[k]);
    target += v * widen(second[k]);
  }
  source = allReduce(source, kGroup), target = allReduce(target, kGroup);
  if (active && threadIdx.x % kGroup == 0) a.source[i] = narrow<T>(source), a.target[i] = narrow<T>(target);
}

// acrossWarps gives warp 0 each lane's sum of source, and warp 1 that of target.
template <class F> DEVICE F acrossWarps(F source, F target) {
  __shared__ F parts[2][kWarps][kWarp];
  const int warp = threadIdx.x / kWarp, lane = threadIdx.x % kWarp;
  parts[0][warp][lane] = source, parts[1][warp][lane] = target;
  __syncthreads();
  F sum = 0;
  for (int w = 0; w < kWarps && warp < 2; w++) sum += parts[warp][w][lane];
  return sum;
}

template <class T> DEVICE void backward(const TermsArgs<T>& a) {
  using F = Compute<T>;
  const int64_t inner = a.heads * a.width;
  const uint32_t tiles = (inner + kWarp - 1) / kWarp, tile = blockIdx.x % tiles, chunk = blockIdx.x / tiles, chunks = gridDim.x / tiles;
  const int warp = threadIdx.x / kWarp;
  const int64_t col = int64_t(tile) * kWarp + threadIdx.x % kWarp, pitch = int64_t(tiles) * kWarp;

  F source = 0, target = 0;
  if (col < inner) {
    const int64_t head = col / a.width, begin = chunk * a.chunk, end = begin + a.chunk < a.nodes ? begin + a.chunk : a.nodes;
    const F first = widen(a.vectors[col]), second = widen(a.vectors[inner + col]);
    for (int64_t from = begin + warp; from < end; from += kInFlight * kWarps) {
      F z[kInFlight], dz[kInFlight], dSource[kInFlight], dTarget[kInFlight];
#pragma unroll
      for (int k = 0; k < kInFlight; k++) {
        const int64_t node = from + k * kWarps < end ? from + k * kWarps : from;
        z[k] = widen(a.z[node * inner + col]);
        dz[k] = a.adds ? widen(a.dz[node * inner + col]) : 0;
        dSource[k] = widen(a.source[node * a.heads + head]);
        dTarget[k] = widen(a.target[node * a.heads + head]);
      }
#pragma unroll
      for (int k = 0; k < kInFlight; k++) {
        const int64_t node = from + k * kWarps;
        if (node >= end) break;
        source += dSource[k] * z[k];
        target += dTarget[k] * z[k];
        if (a.dz) a.dz[node * inner + col] = narrow<T>(dz[k] + dSource[k] * first + dTarget[k] * second);
      }
    }
  }
  if (!a.dVectors) return;

  const F sum = acrossWarps(source, target);
  if (warp < 2) a.sums[(2 * int64_t(chunk) + warp) * pitch + col] = sum;
  if (!blockArrivesLast(a.arrivals + tile, chunks - 1)) return;
  source = target = 0;
#pragma unroll 8
  for (int64_t other = warp; other < chunks; other += kWarps) {
    source += __ldcg(a.sums + 2 * other * pitch + col);
    target += __ldcg(a.sums + (2 * other + 1) * pitch + col);
  }
  const F total = acrossWarps(source, target);
  if (warp < 2 && col < inner) a.dVectors[warp * inner + col] = narrow<T>(total);
}

#define KERNELS(T)                                                           \
  KERNEL(gatscore_forward_##T, TermsArgs<T>, kThreads, 4) { forward(args); } \
  KERNEL(gatscore_backward_##T, TermsArgs<T>, kThreads, 4) { backward(args); }
FOR_EACH_FLOAT(KERNELS)
