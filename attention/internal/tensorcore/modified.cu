// modified_[general_]tiles_PASS_WIDTH_WARPGROUPS: the kernels of tiles.cu and general.cu with
// a formula and sinks, and those for the gradients of the formula's tables.
#define WITH_FORMULA
#include "attention/internal/tensorcore/learn.cuh"

using ModifiedArgs = Extended<TileArgs>;
SAME_LAYOUT(modifiedArgs, ModifiedArgs);

#if __CUDA_ARCH__ >= 800
#define PREFIX_false(rest) modified_tiles_##rest
#define PREFIX_true(rest) modified_general_tiles_##rest
#define MODIFIED_KERNEL(T, pass, width, warpgroups, strips, general, blocksPerSM)                                                   \
  KERNEL(PREFIX_##general(pass##_##width##_##warpgroups##_##T), ModifiedArgs, warpgroups * kWarpgroupThreads, launchBound(blocksPerSM)) { \
    args.modify.tables.declare();                                                                                                   \
    pass<T, width, warpgroups, strips, general, Modifier<float>>(args.plain);                                                       \
  }
#define MODIFIED_KERNELS(...) MODIFIED_KERNEL(f16, __VA_ARGS__) MODIFIED_KERNEL(bf16, __VA_ARGS__)
MODIFIED_VARIANTS(MODIFIED_KERNELS)
#endif
