// One block's work on one tile of a product. Nothing here reads blockIdx, so a
// kernel is free in how it deals out tiles.
#pragma once

#include "blas/fma.cuh"
#include "blas/plan.go.cuh"
#include "blas/tiles.go.cuh"

// TileOf has the tile for a type, and how many of its blocks share a
// multiprocessor. Both kinds of tile take the same threads, so a launch need not
// know which code the card runs.
template <class T, int Rows, int Cols, int Threads, int Blocks, int Bytes = sizeof(T)> struct TileOf {
  static constexpr int kSums = Rows * Cols / Threads, kThreadCols = kSums < 64 ? 4 : 8;
  using Type = FmaTile<T, Rows, Cols, kSums / kThreadCols, kThreadCols>;
  static constexpr int kBlocks = Bytes == 2 ? (Blocks + 1) / 2 : Blocks;  // Slabs take more registers than stages.
};

#if __CUDA_ARCH__ >= 800
#include "blas/mma.cuh"

template <class T, int Rows, int Cols, int Threads, int Blocks> struct TileOf<T, Rows, Cols, Threads, Blocks, 2> {
  using Type = MmaTile<T, Rows, Cols, Threads>;
  static constexpr int kBlocks = Blocks;
};
#endif

// TILE_KERNEL declares name_ROWSxCOLS_T, which calls name<Tile>(args).
#define TILE_KERNEL(name, Args, T, rows, cols, threads, blocks)                                               \
  KERNEL(name##_##rows##x##cols##_##T, Args<T>, threads, (TileOf<T, rows, cols, threads, blocks>::kBlocks)) { \
    name<TileOf<T, rows, cols, threads, blocks>::Type>(args);                                                 \
  }

// Product is cutProduct in cuda.go.
template <class T> struct Product {
  Operand<T> a, b;
  Result<T> c;
  int64_t k;
  uint32_t down, across;   // tiles in an item
  uint32_t splits, depth;  // of k, and the terms in each but the last
};

// Item says where one matrix of a batch starts in each operand, and which part,
// of those that hold the tiles of split sums, is its first.
struct Item {
  int64_t c, a, b;
  uint32_t firstPart;
};

// Place is where a tile is in c.
template <class Tile> struct Place {
  int64_t row, col;

  template <class T> DEVICE Place(const Product<T>& p, uint32_t tile)
      : row(int64_t(tile / p.across) * Tile::kRows), col(int64_t(tile % p.across) * Tile::kCols) {}

  template <class T> DEVICE Window window(const Product<T>& p, int64_t item) const {
    auto corner = [&](const auto& matrix) { return item + row * matrix.rowStep + col * matrix.colStep; };
    const int rows = min(p.a.rows - row, int64_t(Tile::kRows)), cols = min(p.b.rows - col, int64_t(Tile::kCols));
    return {corner(p.c.to), corner(p.c.addend), rows, cols};
  }
};

// eachSum calls body with each sum of the tile and its address in a part. Sums
// move one at a time: packs would pin them to the register banks of the factors
// that they meet in multiply, and slow that down.
template <class Tile, class Body> DEVICE void eachSum(Tile& tile, typename Tile::F* parts, int64_t part, Body body) {
  auto* own = parts + part * Tile::kRows * Tile::kCols + threadIdx.x;
#pragma unroll
  for (int i = 0; i < Tile::kRuns * Tile::kRun; i++) body(tile.sums[i / Tile::kRun].at[i % Tile::kRun], own + i * Tile::kThreads);
}

template <class Tile> DEVICE void setAside(Tile& tile, typename Tile::F* parts, int64_t part) {
  eachSum(tile, parts, part, [](auto sum, auto* to) { *to = sum; });
}

// park keeps a value that the whole block shares until after the next barrier.
// Where shared memory has room, that leaves the registers to the loop over k.
template <class Tile, class Value> DEVICE decltype(auto) park(Value value) {
  if constexpr (Tile::kFillsShared) {
    return Value(value);
  } else {
    __shared__ Value parked;
    if (threadIdx.x == 0) parked = value;
    return static_cast<const Value&>(parked);
  }
}

// compute does the work of one of an item's blocks. Neighbours take the tiles of
// one split, and so share rows of a through L2.
//
// A tile of a split sum goes to join(tile, firstPart, split), which tells whether
// it has become the total.
template <class Tile, class T, class Join> DEVICE void compute(const Product<T>& p, Item item, uint32_t block, Join join) {
  static_assert(kSlabDepth % kPack<T> == 0, "a split starts on a pack");
  static_assert(kMostDepth <= INT32_MAX - kSlabDepth, "a tile counts its terms in an int");
  const uint32_t tiles = p.down * p.across, index = block % tiles, split = block / tiles;
  const Place<Tile> place(p, index);
  const int64_t k = int64_t(split) * p.depth;

  struct Later {
    Window window;
    uint32_t firstPart, split;
  };
  const Later& later = park<Tile>(Later{place.window(p, item.c), item.firstPart + index * p.splits, split});

  Tile tile;
  tile.accumulate(p.a, {item.a, place.row}, p.b, {item.b, place.col}, k, min(p.k - k, int64_t(p.depth)));
  if (p.splits == 1 || join(tile, later.firstPart, later.split)) tile.store(p.c, later.window);
}
