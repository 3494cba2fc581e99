// [whole_]gathered_PASS_WIDTH: half-precision attention on the tensor cores, for chosen blocks of keys.
//
// Block:  one warpgroup, which owns 64 lines and streams others past them. The lines are rows
//         of groups on one side, and keys on the other. gathered.go says which go together.
// Warp:   16 of the own lines. Its scores stay in registers, from one product to the next.
// Thread: copies 16 bytes of some lines by cp.async, so a line may lie anywhere. That is nearly
//         half of its instructions, so whole steps come by TMA.
//
// A step reads 32 KiB from L2 for 64×64 pairs of width 128. So the tensor cores have time to
// spare, and a tile that has few rows costs little more than its keys take to load.
//
// Trusts gathered.go: rows are whole, aligned packs, and the scale is positive.
#define WITH_FORMULA  // for compact guarded loops
#include "attention/internal/gathered/passes.cuh"

#if __CUDA_ARCH__ >= 800
#define PLAIN_KERNEL(name, whole, T, pass, width, cols, colsWithoutWgmma, blocksPerSM)                      \
  KERNEL(name##_##pass##_##width##_##T, GatherArgs, gathered::kThreads, launchBound(blocksPerSM)) {         \
    gathered::runBlock<T, gathered::kPassOf_##pass, width, cols, colsWithoutWgmma, whole, Unmodified>(args); \
  }
#define GATHERING_KERNELS(...) PLAIN_KERNEL(gathered, false, f16, __VA_ARGS__) PLAIN_KERNEL(gathered, false, bf16, __VA_ARGS__)
GATHER_VARIANTS(GATHERING_KERNELS)
#endif

#ifdef WITH_WGMMA
#define WHOLE_KERNELS(...) PLAIN_KERNEL(whole_gathered, true, f16, __VA_ARGS__) PLAIN_KERNEL(whole_gathered, true, bf16, __VA_ARGS__)
#else
#define NO_KERNEL(T, pass, width, ...) KERNEL(whole_gathered_##pass##_##width##_##T, GatherArgs, gathered::kThreads, 1) { __trap(); }
#define WHOLE_KERNELS(...) NO_KERNEL(f16, __VA_ARGS__) NO_KERNEL(bf16, __VA_ARGS__)
#endif
GATHER_VARIANTS(WHOLE_KERNELS)
