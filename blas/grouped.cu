// grouped_ROWSxCOLS: d = alpha*a*b + beta*c, for a table of unlike products.
//
// Block: looks up its product, and then works as in gemm.cu, on one tile over all
//        of k or over one split of it. Splits are merged within the launch.
//
// All products share the tile, which plan.go chooses for the table as a whole.
#include "blas/entry.cuh"
#include "internal/kernel/arrival.cuh"

template <class T> struct GroupedArgs {
  const Entry<T>* entries;
  const int32_t* owners;  // the entry of each block
  Compute<T>* parts;
  uint32_t* counters;
};
SAME_LAYOUT(groupedArgs, GroupedArgs<f32>);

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
    setAside(tile, parts, split);
    // No two nodes have the same second child, so that names the counter.
    if (!blockArrivesLast(counters + first + span, siblings)) return false;

    tile = Tile();
#pragma unroll 1
    for (int child = first; child < end; child += span) {
      eachSum(tile, parts, child, [](auto& sum, auto* part) { sum += __ldcg(part); });  // L1 does not see other blocks' stores
    }
    split = first;
  }
  return true;
}

template <class Tile, class T> DEVICE void workOn(const Entry<T>& entry, const GroupedArgs<T>& args) {
  const Product<T>& p = entry.product;
  compute<Tile>(p, {0, 0, 0, entry.firstPart}, blockIdx.x - entry.firstBlock, [&](Tile& tile, uint32_t firstPart, uint32_t split) {
    return merge(tile, args.parts + int64_t(firstPart) * Tile::kRows * Tile::kCols, args.counters + firstPart, split, p.splits);
  });
}

template <class Tile, class T> DEVICE void grouped(const GroupedArgs<T>& args) {
  const Entry<T>& entry = args.entries[args.owners[blockIdx.x]];
  if constexpr (Tile::kFillsShared) {
    workOn<Tile>(entry, args);
  } else {  // The loop over k reads the steps again and again.
    __shared__ Entry<T> copy;
    constexpr int kWords = sizeof copy / sizeof(int32_t);
    static_assert(kWords <= Tile::kThreads, "a thread copies one word");
    if (threadIdx.x < kWords) reinterpret_cast<int32_t*>(&copy)[threadIdx.x] = reinterpret_cast<const int32_t*>(&entry)[threadIdx.x];
    __syncthreads();
    workOn<Tile>(copy, args);
  }
}

#define GROUPED(T, rows, cols, threads, blocks, cost) TILE_KERNEL(grouped, GroupedArgs, T, rows, cols, threads, blocks)
GROUPED_TILES(GROUPED)
