// The kernels for the tiles of a matrix, on sm_90a. tiled.cuh has what they share.

#include "spmm/tiled.cuh"

#if __CUDA_ARCH__ >= 900
#include "spmm/staged.cuh"
#include "spmm/tensor.cuh"
#endif

TILED_VARIANTS(TILED_KERNEL)
