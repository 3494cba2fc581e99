// pipeline_128xCOLS: c = alpha*a*b + beta*c on Hopper's tensor cores, for a batch, the segments
// of a matrix, or a table of unlike products.
//
// Block: stays on its multiprocessor, and takes one tile of 128 rows after another. Its
//        warps have roles, and hand on work through rings in shared memory:
//
//   scheduler → loaders → (splitters, in float32) → two consumer warpgroups of 64 rows each
//
// The loaders run ahead, so a tile's stores overlap the next tile's loads. pipeline_total adds
// the splits of long sums in a fixed order, so results repeat bit for bit.
//
// Trusts pipeline.go: the card is sm_90; sizes and steps in bytes are under 2³¹; the lines of an
// operand that is copied are whole words; only half precision has clusters; and with a Finish
// there is one member, without splits, whose bias is aligned pairs and whose n is a multiple of 4.
#include "blas/pipeline/args.cuh"

#if __CUDA_ARCH__ >= 900
#include "blas/pipeline/epilogue.cuh"
#include "blas/pipeline/halves.cuh"
#include "blas/pipeline/load.cuh"
#include "blas/pipeline/schedule.cuh"
#include "blas/pipeline/thirds.cuh"
#include "internal/kernel/shuffle.cuh"

template <class S, class T> DEVICE void consume(const PipelineArgs<T>& args, int warp) {
  std::conditional_t<S::kThirds, ThirdsConsumer<S>, HalfConsumer<S>> consumer{args, warp};
  awaitPriorGrid();
  S::eachJob([&](const Job<T>& job) {
    float sums[S::kCols / 2] = {};
    Epilogue<S>{args, job, warp}.prefetch();
    consumer.multiply(sums, job);
    Epilogue<S>{args, job, warp}.store(sums);
  });
}

template <class T, int Cols, int Threads, bool Once = false> DEVICE void pipeline(const PipelineArgs<T>& args) {
  using S = Storage<T, Cols, Once>;
  static_assert(Threads == 3 * kWarpgroup + S::kSplitters * kWarp);
  constexpr int kFewRegisters = 40, kManyRegisters = S::kSplitters ? 216 : 232;
  const int warp = uniform(threadIdx.x / kWarp);
  if (threadIdx.x == 0) S::init(args);
  args.cluster > 1 ? syncCluster() : __syncthreads();

  // No block may end while another can still arrive at its barriers.
  auto end = [&] { if (!S::kThirds && args.cluster > 1) __syncwarp(), syncCluster(); };
  if (warp < kConsumerWarps) {
    claimRegisters<kManyRegisters>();
    consume<S>(args, warp);
    end();
  } else {
    releaseRegisters<kFewRegisters>();
    if (const int role = warp - kConsumerWarps; role < kLoaderWarps) {
      load<S>(args, role);
    } else if (role == kLoaderWarps) {
      schedule<S>(args);
    } else if constexpr (S::kSplitters > 0) {
      splitStages<S>();
    }
    end();
  }
}

// In total each member has the same number of blocks. A group of lanes takes four sums of
// one consumer, and the lanes take the splits in turns.
template <class T, int Cols> DEVICE void total(const PipelineArgs<T>& args) {
  constexpr uint32_t kConsumers = kConsumerWarps * kWarp, kFours = kPipelineRows * Cols / 4;
  if (args.members != kByItems) awaitPriorGrid();
  const uint32_t blocks = gridDim.x / args.count, item = blockIdx.x / blocks, groups = kWarp / args.turns;
  const Member<T> m = args.member(item);
  if (m.splits == 1) return;
  const Product<T>& p = *m.product;
  const uint32_t turn = laneIndex() / groups, warp = (blockIdx.x % blocks * kTotalThreads + threadIdx.x) / kWarp;
  for (uint32_t at = warp * groups + laneIndex() % groups; at < m.tiles() * args.cluster * kFours; at += blocks * kTotalThreads / args.turns) {
    const uint32_t tile = at / kFours, four = at % kFours;
    const int row = tile / p.across * kPipelineRows + rowOfSum(four % kConsumers, 0);
    const int col = tile % p.across * Cols + colOfSum(four % kConsumers, four / kConsumers * 4);
    const float4* parts = args.parts + int64_t(m.firstPart + tile * m.splits) * kFours + four;
    float sums[4] = {};
    awaitPriorGrid();
    const uint32_t splits = row < m.rows && col < p.b.rows ? m.splits : 0;
#pragma unroll 1
    for (uint32_t first = turn; first < splits; first += kSplitsAtOnce * args.turns) {
      float4 loaded[kSplitsAtOnce] = {};
#pragma unroll
      for (uint32_t i = 0, split = first; i < kSplitsAtOnce; i++, split += args.turns) {
        if (split < splits) loaded[i] = parts[int64_t(split) * kFours];
      }
#pragma unroll
      for (const float4& part : loaded) sums[0] += part.x, sums[1] += part.y, sums[2] += part.z, sums[3] += part.w;
    }
    for (float& sum : sums) sum = allReduceUp(sum, groups, kWarp);
    if (turn > 0) continue;
    const Result<T> c = args.result(m, item, row, col);
    withBlender(c, Window{}, [&](const auto& blender) {
#pragma unroll
      for (int i = 0; i < 4; i++) {
        if (row + i / 2 * 8 < m.rows && col + i % 2 < p.b.rows) blender.template blend<1>(i / 2 * 8, i % 2, sums + i);
      }
    });
  }
}

template <int Cols> DEVICE void split(const PipelineArgs<f32>& args) { awaitPriorGrid(), splitOnce<Storage<f32, Cols>>(args); }
#else
template <int Cols> DEVICE void split(const PipelineArgs<f32>&) { __trap(); }
template <class T, int Cols, int Threads, bool Once = false> DEVICE void pipeline(const PipelineArgs<T>&) { __trap(); }
template <class T, int Cols> DEVICE void total(const PipelineArgs<T>&) { __trap(); }
#endif

#define PIPELINE(T, rows, cols, threads, blocks, cost)                                                        \
  KERNEL(pipeline_##rows##x##cols##_##T, PipelineArgs<T>, threads, blocks) { pipeline<T, cols, threads>(args); } \
  KERNEL(pipeline_total_##rows##x##cols##_##T, PipelineArgs<T>, kTotalThreads, 3) { total<T, cols>(args); }
PIPELINE_TILES(PIPELINE)

// pipeline_split makes the thirds of b for pipeline_once, which needs no splitters.
#define ONCE(cols)                                                                                                           \
  KERNEL(pipeline_split_128x##cols##_f32, PipelineArgs<f32>, 4 * cols, 2) { split<cols>(args); }                             \
  KERNEL(pipeline_once_128x##cols##_f32, PipelineArgs<f32>, kOnceThreads, 1) { pipeline<f32, cols, kOnceThreads, true>(args); }
ONCE(128) ONCE(64)
