// tiles_PASS_WIDTH_WARPGROUPS: half-precision attention on the tensor cores, for a mask of 32×32 tiles.
//
// Block:     one work item, which is a row block of 64 or 128 rows for one head. It
//            loads only the strips of 32 columns in which they have entries, wherever
//            those lie, two to a step.
// Warpgroup: 64 of the rows. Its scores stay in registers, from one product to the next.
// Warp:      16 of those, within one tile of each strip. A full tile needs no masking.
//
// The forward pass and the blocks for dQ go by queries, and those for dK and dV by
// keys. So each result has one writer and repeats bit for bit, at the price of
// computing the scores twice in the backward pass.
//
// Short rows are bound by memory. Long ones are bound by how many warpgroups the
// registers let an SM hold, since one warpgroup's products and exp2 do not overlap.
//
// Trusts tensorcore.go: rows are whole, aligned packs, under 4 GiB apart; the scale is
// positive; and on sm_90 the operands have tensor maps and the mask is not ragged.
#include "attention/internal/tensorcore/passes.cuh"

KERNEL(tiles_join_f16, TileArgs, 256, 1) { joinSplits<f16>(args); }
KERNEL(tiles_join_bf16, TileArgs, 256, 1) { joinSplits<bf16>(args); }
KERNEL(tiles_statistics_f16, TileArgs, kStatisticsThreads, 4) { computeStatistics<f16>(args); }
KERNEL(tiles_statistics_bf16, TileArgs, kStatisticsThreads, 4) { computeStatistics<bf16>(args); }

#define FAST_KERNELS(...) TILE_KERNELS(tiles, __VA_ARGS__)
FAST_VARIANTS(FAST_KERNELS)
