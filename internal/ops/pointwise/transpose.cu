// transpose_tiles: dst = src, where the rows of dst and the columns of src are
// close in memory. The name ends in the bytes of an element.
//
// Block: a tile of kTile elements of one matrix. It reads the tile into shared
//        memory down the columns, and writes it out along the rows, so both
//        sides are coalesced. The sides of a tile are powers of two, from 4 up,
//        that cuda.go fits to the matrix.
//
// Bound by memory. An odd pitch in shared memory spreads a column over the banks.
#include "internal/kernel/common.cuh"
#include "internal/ops/pointwise/cuda.go.cuh"
#include "internal/ops/pointwise/units.go.cuh"

constexpr int kTile = 1 << kTileBits;
constexpr int kEach = kTile / kThreads;

struct TransposeArgs {
  void* dst;
  const void* src;
  Batch<2> batch;
  int64_t height, width;
  int64_t dstRow, dstCol, srcRow, srcCol;
  uint32_t down, across, rowsBits;
};
SAME_LAYOUT(transposeArgs, TransposeArgs);

template <class T> DEVICE void transposeTile(const TransposeArgs& args) {
  __shared__ T tile[kTile + kTile / 4];
  const int rowsBits = args.rowsBits, colsBits = kTileBits - rowsBits;
  const int rows = 1 << rowsBits, cols = 1 << colsBits, pitch = cols + 1;
  const uint32_t band = blockIdx.x / args.across, item = band / args.down;
  const int64_t top = int64_t(band % args.down) << rowsBits, left = int64_t(blockIdx.x % args.across) << colsBits;
  const int height = args.height - top < rows ? args.height - top : rows;
  const int width = args.width - left < cols ? args.width - left : cols;
  T* dst = static_cast<T*>(args.dst) + args.batch.offset(0, item) + top * args.dstRow + left * args.dstCol;
  const T* src = static_cast<const T*>(args.src) + args.batch.offset(1, item) + top * args.srcRow + left * args.srcCol;

  T held[kEach];
#pragma unroll
  for (int i = 0; i < kEach; i++) {
    const int at = i * kThreads + threadIdx.x, row = at & (rows - 1), col = at >> rowsBits;
    held[i] = row < height && col < width ? src[row * args.srcRow + col * args.srcCol] : T(0);
  }
#pragma unroll
  for (int i = 0; i < kEach; i++) {
    const int at = i * kThreads + threadIdx.x;
    tile[(at & (rows - 1)) * pitch + (at >> rowsBits)] = held[i];
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kEach; i++) {
    const int at = i * kThreads + threadIdx.x, row = at >> colsBits, col = at & (cols - 1);
    if (row < height && col < width) dst[row * args.dstRow + col * args.dstCol] = tile[row * pitch + col];
  }
}

KERNEL(transpose_tiles_2, TransposeArgs, kThreads, 4) { transposeTile<uint16_t>(args); }
KERNEL(transpose_tiles_4, TransposeArgs, kThreads, 4) { transposeTile<uint32_t>(args); }
KERNEL(transpose_tiles_8, TransposeArgs, kThreads, 3) { transposeTile<uint64_t>(args); }
