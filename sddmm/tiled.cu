// The tiled kernels of package sddmm. They need sm_90a, and are empty elsewhere.

#include "sddmm/chunk.cuh"

struct ThirdsArgs {
  bf16* thirds;
  const float* from;
  Batch<1> rows;
  int64_t eights, rowEights, width;
};
SAME_LAYOUT(thirdsArgs, ThirdsArgs);

#if __CUDA_ARCH__ >= 900
#include "sddmm/staged.cuh"
#include "sddmm/tensorcore.cuh"

// splitRows follows the high thirds of each run of columns by the middle and the
// low ones, and pads the rows with zeros. Thread: eight columns.
DEVICE void splitRows(const ThirdsArgs& args) {
  constexpr int kRunEights = kThirdsRun / 8;
  const int64_t i = int64_t(blockIdx.x) * kEachThreads + threadIdx.x, first = i % args.rowEights * 8;
  awaitPriorGrid();
  if (i >= args.eights) return;
  const auto* from = reinterpret_cast<const Pack<float, 4>*>(args.from + args.rows.offset(0, i / args.rowEights) + first);
  const int within = args.width - first;
  const Pack<float, 4> packs[2] = {within > 0 ? loadOnce(from) : Pack<float, 4>{}, within > 4 ? loadOnce(from + 1) : Pack<float, 4>{}};
  const auto column = [&](int k) { return k < within ? packs[k / 4].at[k % 4] : 0; };
  Pack<uint32_t, 4> thirds[3];
#pragma unroll
  for (int k = 0; k < 8; k += 2) splitPair(column(k), column(k + 1), [&](int third, uint32_t pair) { thirds[third].at[k / 2] = pair; });
#pragma unroll
  for (int third = kHigh; third <= kLow; third++) {
    reinterpret_cast<Pack<uint32_t, 4>*>(args.thirds)[(i / kRunEights * 3 + third) * kRunEights + i % kRunEights] = thirds[third];
  }
}

#define ON_HOPPER(...) __VA_ARGS__
#else
#define ON_HOPPER(...) __trap()
#endif

KERNEL(sddmm_thirds, ThirdsArgs, kEachThreads, 1) { ON_HOPPER(splitRows(args)); }

#define STAGED_KERNEL(packs, stages) \
  KERNEL(sddmm_staged_##packs, TiledArgs<f32>, kStagedThreads, 1) { ON_HOPPER(Staged<packs, stages>{args}.run()); }
STAGED_VARIANTS(STAGED_KERNEL)

#define TENSOR_CORE_KERNEL(T, tiles, stages) \
  KERNEL(sddmm_tensorcore_##T, TiledArgs<T>, kTensorCoreThreads, 1) { ON_HOPPER(TensorCore<T, tiles, stages>{args}.run()); }
TENSOR_CORE_VARIANTS(TENSOR_CORE_KERNEL)
