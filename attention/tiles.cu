// tiles_PASS_WIDTH_TEAMS: attention of halves on the tensor cores, for a mask of 32×32 tiles.
//
// Block: 64 or 128 rows of one head. It visits only the strips of 32 columns in
//        which they have entries, wherever those lie, two to a step.
// Team:  64 of the rows. Its scores stay in registers, from one product to the next.
// Warp:  16 of those, within one tile of each strip. A full tile needs no test.
//
// The forward pass and the blocks for dQ go by queries, and those for dK and dV by
// keys. So each result has one writer and repeats bit for bit, at the price of
// computing the scores twice in the backward pass.
//
// Short rows are bound by memory. Long ones are bound by how many teams the
// registers let an SM hold, since a team's products and exp2 take turns.
//
// Trusts tiles.go: rows are whole, aligned packs, under 4 GiB apart; the scale is
// positive; and on sm_90 the operands are mapped and the mask is not ragged.
#include "attention/passes.cuh"

KERNEL(tiles_join_f16, TileArgs, 256, 1) { joinParts<f16>(args); }
KERNEL(tiles_join_bf16, TileArgs, 256, 1) { joinParts<bf16>(args); }
KERNEL(tiles_statistics_f16, TileArgs, 8 * kSide, 4) { noteStatistics<f16>(args); }
KERNEL(tiles_statistics_bf16, TileArgs, 8 * kSide, 4) { noteStatistics<bf16>(args); }

// The twin of tileKernels: the parameters of Sweep, and the resident blocks.
TILE_KERNELS(tiles, forward, 64, 1, 2, false, 5)
TILE_KERNELS(tiles, backward, 64, 1, 2, false, 3)
TILE_KERNELS(tiles, forward, 128, 2, 2, false, 2)
TILE_KERNELS(tiles, backward, 128, 1, 2, false, 2)
