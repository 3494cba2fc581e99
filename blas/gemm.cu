// gemm_ROWSxCOLS: c = alpha*a*b + beta*c, for a batch of strided matrices.
//
// Block:  one tile of one item of c, over all of k or over one split of it.
//         Blocks that run together share rows of a, or a split, through L2.
// Step:   16 terms (8 in float64) from double-buffered slabs in shared memory.
// Thread: up to 8x8 sums in registers, each added in order of k. gemm_total
//         adds the splits in a fixed order, so results repeat bit for bit.
//
// From sm_80 on, halves go to the tensor cores instead: a step is 32 terms from
// a ring of 3 or 4 stages that cp.async fills, and a warp has up to 64x64 sums.
//
// Wide tiles of float32 are bound by arithmetic, and the rest by reads of a.
//
// 128x128  8x8 a thread is 64 multiply-adds for 4 reads of shared memory, and
//          128 registers let one block compute while another is at a barrier.
// 128xN    The same rows for a c of up to 64, 32 or 16 columns.
// 32x32    Small items, and products too small to fill the GPU otherwise.
//
// Trusts cuda.go: alignments and widths are true, and depth is a multiple of 16.
#include "blas/tile.cuh"

template <class T> struct GemmArgs {
  Product<T> product;
  Compute<T>* parts;
  int64_t team;    // of gemm_total: 1 or kTotalWarps
  Batch<3> batch;  // of c, a and b
};

template <class Tile, class T> DEVICE void gemm(const GemmArgs<T>& args) {
  const Product<T>& p = args.product;
  const uint32_t blocks = p.down * p.across * p.splits, item = blockIdx.x / blocks;
  const int64_t offset = args.batch.offset(threadIdx.x % kWarp % 3, item);
  auto of = [&](int operand) { return __shfl_sync(kAllLanes, offset, operand); };
  compute<Tile>(p, {of(0), of(1), of(2), item * blocks}, blockIdx.x % blocks, [&](Tile& tile, uint32_t first_part, uint32_t split) {
    set_aside(tile, args.parts, first_part + split);
    return false;
  });
}

// In gemm_total a team of warps takes 32 sums of one tile. The warps take the
// splits in turns, and the first then adds what the others have, in order.
constexpr int kTotalWarps = 8;

template <class Tile, class T> DEVICE void gemm_total(const GemmArgs<T>& args) {
  using F = Compute<T>;
  constexpr uint32_t kSums = Tile::kRows * Tile::kCols;
  const Product<T>& p = args.product;
  const uint32_t warp = threadIdx.x / kWarp, lane = threadIdx.x % kWarp, size = args.team, turn = warp % size;
  const uint32_t team = blockIdx.x * (kTotalWarps / size) + warp / size, tiles = p.down * p.across;
  const uint32_t tile = team / (kSums / kWarp), index = team % (kSums / kWarp) * kWarp + lane;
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
  with_blender(p.c, window, [&](const auto& blender) { blender.template blend<1>(row, col, &sum); });
}

#define GEMM(T, rows, cols, threads, blocks)                                      \
  TILE_KERNEL(gemm, GemmArgs, T, rows, cols, threads, blocks)                     \
  KERNEL(gemm_total_##rows##x##cols##_##T, GemmArgs<T>, kTotalWarps * kWarp, 8) { \
    gemm_total<TileOf<T, rows, cols, threads, blocks>::Type>(args);               \
  }

// The twin of gemmTiles in tiles.go. The last four numbers count resident blocks.
#define GEMMS(T, widest_threads, widest, wide, thin, small)                                         \
  GEMM(T, 128, 128, widest_threads, widest) GEMM(T, 128, 64, 128, wide) GEMM(T, 128, 32, 128, thin) \
  GEMM(T, 128, 16, 128, thin) GEMM(T, 32, 32, 64, small)

GEMMS(f32, 256, 2, 3, 4, 8)
GEMMS(f64, 256, 1, 2, 2, 4)
GEMMS(f16, 128, 3, 4, 4, 8)
GEMMS(bf16, 128, 3, 4, 4, 8)
