// grouped_ROWSxCOLS: d = alpha*a*b + beta*c, for a table of unlike products.
//
// Block: looks up its product, and then works as in gemm.cu, on one tile over all
//        of k or over one split of it. Splits are merged within the launch.
//
// All products share the tile, which plan.go chooses for the table as a whole.
//
// Trusts grouped_cuda.go as gemm.cu does cuda.go, and that owners has every block.
#include "blas/tile.cuh"

template <class T> struct Entry {
  Product<T> product;
  uint32_t first_block, first_part;
};

template <class T> struct GroupedArgs {
  const Entry<T>* entries;
  const int32_t* owners;  // the entry of each block
  Compute<T>* parts;
  uint32_t* counters;
};

// merge adds up the tiles of the blocks that split one sum, and tells whether
// this block now holds the total. They form a fixed tree: the last of a node's
// children to finish adds them all in order, so timing changes no bit, and no
// block waits for another.
//
// parts has room for a tile, and counters a zero, for each split.
template <class Tile> DEVICE bool merge(Tile& tile, typename Tile::F* parts, uint32_t* counters, int split, int splits) {
  constexpr int kFanIn = 8;

  // The tile is the sum of span splits, starting at split.
  for (int span = 1; span < splits; span *= kFanIn) {
    int first = split - split % (span * kFanIn), end = min(first + span * kFanIn, splits);
    uint32_t siblings = (end - first - 1) / span;
    if (siblings == 0) continue;
    set_aside(tile, parts, split);
    __threadfence();
    __syncthreads();
    // No two nodes have the same second child. The count wraps back to zero.
    if (!__syncthreads_or(threadIdx.x == 0 && atomicInc(counters + first + span, siblings) == siblings)) return false;
    __threadfence();

    tile = Tile();
#pragma unroll 1
    for (int child = first; child < end; child += span) {
      each_sum(tile, parts, child, [](auto& sum, auto* part) { sum += __ldcg(part); });  // L1 does not see other blocks' stores
    }
    split = first;
  }
  return true;
}

template <class Tile, class T> DEVICE void work_on(const Entry<T>& entry, const GroupedArgs<T>& args) {
  const Product<T>& p = entry.product;
  compute<Tile>(p, {0, 0, 0, entry.first_part}, blockIdx.x - entry.first_block, [&](Tile& tile, uint32_t first_part, uint32_t split) {
    return merge(tile, args.parts + int64_t(first_part) * Tile::kRows * Tile::kCols, args.counters + first_part, split, p.splits);
  });
}

template <class Tile, class T> DEVICE void grouped(const GroupedArgs<T>& args) {
  const Entry<T>& entry = args.entries[args.owners[blockIdx.x]];
  if constexpr (Tile::kFillsShared) {
    work_on<Tile>(entry, args);
  } else {  // The loop over k reads the steps again and again.
    __shared__ Entry<T> copy;
    constexpr int kWords = sizeof copy / sizeof(int32_t);
    static_assert(kWords <= Tile::kThreads, "a thread copies one word");
    if (threadIdx.x < kWords) reinterpret_cast<int32_t*>(&copy)[threadIdx.x] = reinterpret_cast<const int32_t*>(&entry)[threadIdx.x];
    __syncthreads();
    work_on<Tile>(copy, args);
  }
}

#define GROUPED(...) TILE_KERNEL(grouped, GroupedArgs, __VA_ARGS__)

// The twin of groupedTiles in tiles.go. Here steps are no constants, and take the
// registers that 128x128 would need in float32.
#define HALF_TILES(T) GROUPED(T, 128, 128, 128, 3) GROUPED(T, 128, 64, 128, 4) GROUPED(T, 32, 32, 64, 8)

GROUPED(f32, 128, 64, 128, 3) GROUPED(f32, 32, 32, 64, 8)
GROUPED(f64, 128, 64, 128, 2) GROUPED(f64, 32, 32, 64, 4)
HALF_TILES(f16)
HALF_TILES(bf16)
