// general_tiles_PASS_WIDTH_TEAMS: the kernels of tiles.cu with a bias, dropout, a
// scale of any sign and any mask, and for the widest heads.
#include "attention/passes.cuh"

// The twin of tileKernels: the parameters of Sweep, and the resident blocks.
TILE_KERNELS(general_tiles, forward, 64, 1, 2, true, 3)
TILE_KERNELS(general_tiles, backward, 64, 1, 2, true, 2)
TILE_KERNELS(general_tiles, forward, 128, 1, 2, true, 2)
TILE_KERNELS(general_tiles, backward, 128, 1, 1, true, 2)
TILE_KERNELS(general_tiles, forward, 256, 1, 1, true, 2)
TILE_KERNELS(general_tiles, backward, 256, 1, 1, true, 1)
