// thirds_PASS_SLABS: float32 attention on Hopper's tensor cores, for a mask of ranges.
//
// Block: one warpgroup, which takes a tile of 64 queries or keys of one head, and steps through
//        the tiles of the other side that it meets. So each result has one writer, and repeats
//        bit for bit, at the price of computing the scores again in each pass.
// Warp:  16 of the rows. Its scores stay in registers, from one product to the next.
//
// A product is six on the tensor cores, which therefore bound all passes but the forward one of
// narrow heads, where L2 does. That leaves little to gain from warps with roles.
//
// thirds_split comes first, and thirds_redo last.
//
// Trusts thirds.go: the card is sm_90; no size is 0; the tiles of all items number under 2³¹;
// and the scale is 0 or within a factor of 2⁴⁰ of 1.
#include "attention/internal/thirds/args.cuh"
#include "attention/internal/thirds/variants.go.cuh"

#if __CUDA_ARCH__ >= 900
#include "attention/internal/thirds/pass.cuh"
#include "attention/internal/thirds/redo.cuh"
#include "attention/internal/thirds/split.cuh"
#define ON_HOPPER(...) __VA_ARGS__
#else
#define ON_HOPPER(...) __trap()
#endif

KERNEL(thirds_split, ThirdsArgs, kTileThreads, 2) { ON_HOPPER(Splitter{args}.run()); }
KERNEL(thirds_redo, ThirdsArgs, kTileThreads, 2) { ON_HOPPER(redo(args)); }

#define PASS(name, byKeys, keySums, valueSums, slabs, kept, ring)                                      \
  KERNEL(thirds_##name##_##slabs, ThirdsArgs, kPassThreads, 1) {                                       \
    ON_HOPPER(awaitPriorGrid(), Pass<Variant<byKeys, keySums, valueSums, slabs, kept, ring>>{args}.run()); \
  }
PASS_VARIANTS(PASS)
