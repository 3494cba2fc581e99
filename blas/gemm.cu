// gemm_ROWSxCOLS: c = alpha*a*b + beta*c, for a batch of strided matrices.
//
// Block:  one tile of one item of c, over all of k or over one split of it.
//         Blocks that run together share rows of a, or a split, through L2.
// Step:   16 terms (8 in float64) from double-buffered slabs in shared memory.
// Thread: up to 8x8 sums in registers, each added in order of k. Splits are
//         merged in a fixed order, so results repeat bit for bit.
//
// The wide tiles are bound by arithmetic, and the thin ones by reads of a.
//
// 128x128  8x8 a thread is 64 multiply-adds for 4 reads of shared memory, and
//          128 registers let one block compute while another is at a barrier.
// 128xN    The same rows for a c of up to 64, 32 or 16 columns.
// 32x32    Small items, and products too small to fill the GPU otherwise.
//
// Trusts cuda.go: the packed flags are true, and depth is a multiple of 16.
#include "blas/tile.cuh"

template <class T> struct GemmArgs {
  Operand<T> a, b;
  Result<T> c;
  Batch<3> batch;  // of c, a and b
  Compute<T>* parts;
  uint32_t* counters;
  int64_t k;
  uint32_t down, across;  // tiles in an item
  uint32_t splits, depth;  // of k, and the terms in each but the last
};

template <class Tile, class T> DEVICE void gemm(const GemmArgs<T>& args) {
  const uint32_t tiles = args.down * args.across, index = blockIdx.x % tiles;
  const uint32_t split = blockIdx.x / tiles % args.splits, item = blockIdx.x / tiles / args.splits;
  const int64_t row = int64_t(index / args.across) * Tile::kRows, col = int64_t(index % args.across) * Tile::kCols;
  const int64_t k = int64_t(split) * args.depth;

  // Three threads find the item. What is needed after the loop over k waits
  // here too, which leaves that loop the registers.
  __shared__ struct {
    int64_t item[3], corner;
    uint32_t first_part, split;
    int rows, cols;
  } block;
  if (threadIdx.x < 3) block.item[threadIdx.x] = args.batch.offset(threadIdx.x, item);
  if (threadIdx.x == 0) {
    block.corner = row * args.c.row_step + col * args.c.col_step;
    block.first_part = (item * tiles + index) * args.splits;
    block.split = split;
    block.rows = min(args.a.rows - row, int64_t(Tile::kRows));
    block.cols = min(args.b.rows - col, int64_t(Tile::kCols));
  }
  __syncthreads();

  Tile tile;
  accumulate(tile, args.a, {block.item[1], row}, args.b, {block.item[2], col}, k, min(args.k - k, int64_t(args.depth)));
  auto* parts = args.parts + int64_t(block.first_part) * Tile::kRows * Tile::kCols;
  if (merge(tile, parts, args.counters + block.first_part, block.split, args.splits)) {
    store(tile, args.c, block.item[0] + block.corner, block.rows, block.cols);
  }
}

// The sums of float64 take twice the registers, so half the blocks fit.
#define GEMM(T, rows, cols, thread_rows, thread_cols, blocks)                                  \
  KERNEL(gemm_##rows##x##cols##_##T, GemmArgs<T>, rows * cols / (thread_rows * thread_cols), \
         sizeof(T) == 8 ? (blocks + 1) / 2 : blocks) {                                         \
    gemm<FmaTile<T, rows, cols, thread_rows, thread_cols>>(args);                              \
  }

// The twin of tiles in plan.go.
#define GEMM_TILES(T)        \
  GEMM(T, 128, 128, 8, 8, 2) \
  GEMM(T, 128, 64, 8, 8, 3)  \
  GEMM(T, 128, 32, 8, 4, 4)  \
  GEMM(T, 128, 16, 4, 4, 4)  \
  GEMM(T, 32, 32, 4, 4, 8)

FOR_EACH_FLOAT(GEMM_TILES)
