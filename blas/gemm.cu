// gemm_ROWSxCOLS: c = alpha*a*b + beta*c, for a batch of strided matrices.
//
// Block:  one tile of one item of c, over all of k or over one split of it.
//         Blocks that run together share rows of a, or a split, through L2.
// Step:   16 terms (8 in float64) from double-buffered slabs in shared memory.
// Thread: up to 8x8 sums in registers, each added in order of k. gemm_total
//         adds the splits in a fixed order, so results repeat bit for bit.
//
// From sm_80 on, half precision goes to the tensor cores: a step is 32 terms from
// a ring of 3 or 4 stages that cp.async fills, and a warp has up to 64x64 sums.
//
// Wide tiles of float32 are bound by arithmetic, and the rest by reads of a.
//
// 128x128  8x8 a thread is 64 multiply-adds for 4 reads of shared memory, and
//          128 registers let one block compute while another is at a barrier.
// 128xN    The same rows for a c of up to 64, 32 or 16 columns.
// 32x32    Small items, and products too small to fill the GPU otherwise.
#include "blas/cuda.go.cuh"
#include "blas/tile.cuh"

template <class T> struct GemmArgs {
  Product<T> product;
  Compute<T>* parts;
  int64_t warpsPerSum;  // in gemm_total: 1 or kTotalWarps
  Batch<3> batch;       // of c, a and b
};
SAME_LAYOUT(gemmArgs, GemmArgs<f32>);

template <class Tile, class T> DEVICE void gemm(const GemmArgs<T>& args) {
  const Product<T>& p = args.product;
  const uint32_t blocks = p.down * p.across * p.splits, item = blockIdx.x / blocks;
  const int64_t offset = args.batch.offset(threadIdx.x % kWarp % 3, item);
  auto of = [&](int operand) { return __shfl_sync(kAllLanes, offset, operand); };
  compute<Tile>(p, {of(0), of(1), of(2), item * blocks}, blockIdx.x % blocks, [&](Tile& tile, uint32_t firstPart, uint32_t split) {
    setAside(tile, args.parts, firstPart + split);
    return false;
  });
}

// In gemm_total a group of warps takes 32 sums of one tile. The warps take the
// splits in turns, and the first then adds what the others have, in order.
template <class Tile, class T> DEVICE void gemm_total(const GemmArgs<T>& args) {
  using F = Compute<T>;
  constexpr uint32_t kSums = Tile::kRows * Tile::kCols;
  const Product<T>& p = args.product;
  const uint32_t warp = threadIdx.x / kWarp, lane = threadIdx.x % kWarp, size = args.warpsPerSum, turn = warp % size;
  const uint32_t group = blockIdx.x * (kTotalWarps / size) + warp / size, tiles = p.down * p.across;
  const uint32_t tile = group / (kSums / kWarp), index = group % (kSums / kWarp) * kWarp + lane;
  const uint32_t i = index / Tile::kThreads, thread = index % Tile::kThreads;
  const int row = Tile::row(i, thread), col = Tile::col(i, thread);
  const Window window = Place<Tile>(p, tile % tiles).window(p, args.batch.offset(0, tile / tiles));
  const bool inside = row < window.rows && col < window.cols;

  F sum = 0;
  const F* parts = args.parts + int64_t(tile) * p.splits * kSums + index;
#pragma unroll 8
  for (uint32_t split = turn; split < (inside ? p.splits : 0); split += size) sum += parts[int64_t(split) * kSums];
  __shared__ F sums[kTotalWarps][kWarp];
  sums[warp][lane] = sum;
  __syncthreads();
  if (turn > 0 || !inside) return;
#pragma unroll 1
  for (uint32_t other = 1; other < size; other++) sum += sums[warp + other][lane];
  withBlender(p.c, window, [&](const auto& blender) { blender.template blend<1>(row, col, &sum); });
}

#define GEMM(T, rows, cols, threads, blocks, cost)                                \
  TILE_KERNEL(gemm, GemmArgs, T, rows, cols, threads, blocks)                     \
  KERNEL(gemm_total_##rows##x##cols##_##T, GemmArgs<T>, kTotalWarps * kWarp, 8) { \
    gemm_total<TileOf<T, rows, cols, threads, blocks>::Type>(args);               \
  }
GEMM_TILES(GEMM)
