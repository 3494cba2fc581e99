// modified_gathered_PASS_WIDTH: the kernels of plain.cu with a formula, dropout, a scale of any sign, and the widest heads.
#define WITH_FORMULA
#include "attention/internal/gathered/passes.cuh"
#include "attention/internal/modify/modify.cuh"

using ModifiedGatherArgs = Extended<GatherArgs>;
SAME_LAYOUT(modifiedGatherArgs, ModifiedGatherArgs);

#if __CUDA_ARCH__ >= 800
#define MODIFIED_KERNEL(T, pass, width, cols, colsWithoutWgmma, blocksPerSM)                                                \
  KERNEL(modified_gathered_##pass##_##width##_##T, ModifiedGatherArgs, gathered::kThreads, launchBound(blocksPerSM)) {   \
    args.modify.tables.declare();                                                                                                   \
    gathered::runBlock<T, gathered::kPassOf_##pass, width, cols, colsWithoutWgmma, false, Modifier<float>>(args.plain);            \
  }
#define MODIFIED_KERNELS(...) MODIFIED_KERNEL(f16, __VA_ARGS__) MODIFIED_KERNEL(bf16, __VA_ARGS__)
MODIFIED_GATHER_VARIANTS(MODIFIED_KERNELS)
#endif
