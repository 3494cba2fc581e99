// general_tiles_PASS_WIDTH_WARPGROUPS: the kernels of tiles.cu with a bias, dropout, a
// scale of any sign and any mask, and for the widest heads.
#include "attention/internal/tensorcore/passes.cuh"

#define GENERAL_KERNELS(...) TILE_KERNELS(general_tiles, __VA_ARGS__)
GENERAL_VARIANTS(GENERAL_KERNELS)
