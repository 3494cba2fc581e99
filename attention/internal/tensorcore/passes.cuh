// The three passes of attention by tiles. Scores are in base 2, for exp2.
// A pass returns false, and stores no sums, if it must be done again with guards.
#pragma once

#include <float.h>

#include "attention/internal/tensorcore/step.cuh"
#include "internal/kernel/shuffle.cuh"

// A row is spread over a quad of lanes.
DEVICE float quadSum(float v) { return allReduceUp(v, 1, 4); }
DEVICE float quadMax(float v) { return allReduceUp(v, 1, 4, Larger{}); }

// totalOf is not finite if one of the sums is not. Four chains of additions overlap.
template <int Count> DEVICE float totalOf(const float (&sums)[Count]) {
  float chains[4] = {sums[0], sums[1], sums[2], sums[3]};
#pragma unroll
  for (int i = 4; i < Count; i++) chains[i % 4] += sums[i];
  return (chains[0] + chains[1]) + (chains[2] + chains[3]);
}

// A split row has, for each split, its weighted values, its reference and its sum.
DEVICE uint32_t splitFloats(const TileArgs& args) { return args.valueWidth + 2; }

DEVICE double naturalLog(float top, float sum) { return (double(top) + __log2f(sum)) * (1 / kPreciseLog2E); }

// startWithSinks has the softmax of a lane's rows start from their head's sink, if there is one.
// The heads of a group may have been stacked into the rows of one.
template <class S> DEVICE void startWithSinks(const S& loop, float (&top)[2], float (&sum)[2]) {
  const auto& modify = S::Modifier::argsOf(loop.args);
  if (!modify.sinks || loop.work().split > 0) return;
  const float* const sinks = static_cast<const float*>(modify.sinks) + loop.work().item * (loop.args.queries / modify.queries);
#pragma unroll
  for (int half = 0; half < 2; half++) {
    const float sink = __fmul_rn(sinks[min(loop.row(half), loop.args.queries - 1) / modify.queries], kLog2E);
    top[half] = fmaxf(top[half], sink), sum[half] = threadIdx.x % 4 ? 0 : fast_exp2(sink - top[half]);
  }
}

// forwardPass is an online softmax. It keeps for each row a reference score and the sum
// of exp2(score − reference). The reference follows the maximum only once that is kSlack ahead,
// so most steps neither exchange maxima nor rescale the output.
template <class S> DEVICE bool forwardPass(const TileArgs& args, uint32_t number) {
  constexpr float kSlack = 6;
  const S loop(args, number);
  auto q = loop.template ownRows<0>(0);
  float out[S::kWidth / 2] = {}, top[2] = {-FLT_MAX, -FLT_MAX}, sum[2] = {};
  if constexpr (S::kModified) startWithSinks(loop, top, sum);
  loop.template run<Step<S>>([&](Step<S>& step) {
    float scores[S::kScores], most[2] = {-INFINITY, -INFINITY};
    q.multiplyTransposed(scores, step.panel(0));
    step.overlap();
    wgmmaWait<0>(scores);
    const float factor = step.prepare(scores);
    step.eachScore([&](int i) { most[halfOf(i)] = fmaxf(most[halfOf(i)], scores[i]); });
    if (__any_sync(kAllLanes, fmaxf(most[0] * factor - top[0], most[1] * factor - top[1]) > kSlack)) {
      float shrink[2];
#pragma unroll
      for (int half = 0; half < 2; half++) {
        const float next = fmaxf(top[half], quadMax(most[half]) * factor);
        shrink[half] = fast_exp2(top[half] - next), top[half] = next, sum[half] *= shrink[half];
      }
      UNROLL_UNLESS(S::kCompact)
      for (int i = 0; i < S::kWidth / 2; i++) out[i] *= shrink[halfOf(i)];
    }
    step.eachScore([&](int i) { sum[halfOf(i)] += scores[i] = step.weight(scores[i], factor, top[halfOf(i)]); });
    typename S::Weights weights([&](int i) { return step.ifKept(i, scores[i]); });
    step.addWeights(out, weights);
    wgmmaWait<0>(out);
  });
  // A general main loop without a formula scales its scores before it subtracts.
  auto precise = [&](int half) { return S::kGeneral && !S::kModified || top[half] == -FLT_MAX || !isLarge(top[half]); };
  if (!loop.finish(isfinite(totalOf(out) + (sum[0] + sum[1])) && precise(0) && precise(1))) return false;

  const WorkItem& work = loop.work();
  float share[2];
#pragma unroll
  for (int half = 0; half < 2; half++) {
    sum[half] = quadSum(sum[half]);
    share[half] = sum[half] == 0 ? 0 : __fdividef(S::kGeneral ? float(args.dropout.gain) : 1, sum[half]);
  }
  if (args.byQueries.splits.value == 1) {
    loop.store(kOut, out, share[0], share[1]);
    const uint32_t half = threadIdx.x % 4, row = loop.row(half);
    if (half < 2 && row < args.queries && args.operands[kLogSumExp].data) {
      args.logSumExp(work.origin[kLogSumExp], row) = naturalLog(half ? top[1] : top[0], half ? sum[1] : sum[0]);
    }
    return true;
  }
#pragma unroll
  for (int half = 0; half < 2; half++) {
    const uint32_t row = loop.row(half);
    if (row >= args.queries) continue;
    float* const split = args.scratch + ((uint64_t(work.item) * args.queries + row) * args.byQueries.splits.value + work.split) * splitFloats(args);
    UNROLL_UNLESS(S::kCompact)
    for (int i = 2 * half; i < S::kWidth / 2; i += 4) {
      if (i / 4 * 8 < args.valueWidth) *reinterpret_cast<float2*>(split + i / 4 * 8 + threadIdx.x % 4 * 2) = {out[i], out[i + 1]};
    }
    if (threadIdx.x % 4 == 0) *reinterpret_cast<float2*>(split + args.valueWidth) = {top[half], sum[half]};
  }
  return true;
}

// joinSplits has a block for each split row, and a thread for each column.
template <class T> DEVICE void joinSplits(const TileArgs& args) {
  const uint32_t item = blockIdx.x / args.queries, row = blockIdx.x % args.queries;
  const float* const splits = args.scratch + uint64_t(blockIdx.x) * args.byQueries.splits.value * splitFloats(args);
  awaitPriorGrid();
  float top = -FLT_MAX, total = 0, out = 0;
  for (uint32_t p = threadIdx.x % kWarp; p < args.byQueries.splits.value; p += kWarp) top = fmaxf(top, splits[p * splitFloats(args) + args.valueWidth]);
  top = allReduceUp(top, 1, kWarp, Larger{});
  if (threadIdx.x >= args.valueWidth) return;
#pragma unroll 8
  for (uint32_t p = 0; p < args.byQueries.splits.value; p++) {
    const float* const split = splits + p * splitFloats(args);
    const float shrink = fast_exp2(split[args.valueWidth] - top);
    total += shrink * split[args.valueWidth + 1], out += shrink * split[threadIdx.x];
  }
  T* const to = reinterpret_cast<T*>(args.rowOf(kOut, args.origin(kOut, item), row));
  to[threadIdx.x] = narrow<T>(total == 0 ? 0 : out * float(args.dropout.gain) / total);
  if (threadIdx.x == 0 && args.operands[kLogSumExp].data) args.logSumExp(args.origin(kLogSumExp, item), row) = naturalLog(top, total);
}

// computeStatistics has a block for each band of queries, and eight lanes for each query.
// It goes backwards: L2 then has what the forward pass wrote last, and keeps what is read next.
template <class T> DEVICE void computeStatistics(const TileArgs& args) {
  using Run = Pack<T, 8>;
  const uint32_t number = gridDim.x - 1 - blockIdx.x, item = number / args.queryBands(), band = number % args.queryBands();
  const uint32_t inBand = threadIdx.x / 8, row = min(band * kSide + inBand, args.queries - 1);
  const Run* const out = reinterpret_cast<const Run*>(args.rowOf(kOut, args.origin(kOut, item), row));
  const Run* const dOut = reinterpret_cast<const Run*>(args.rowOf(kDOut, args.origin(kDOut, item), row));
  awaitPriorGrid();
  const double natural = args.logSumExp(args.origin(kLogSumExp, item), row);
  float delta = 0;
#pragma unroll 2
  for (uint32_t run = threadIdx.x % 8; run < args.valueWidth / 8; run += 8) {
    const Run a = loadOnce(out + run), b = sameBits<Run>(__ldcg(reinterpret_cast<const int4*>(dOut + run)));
#pragma unroll
    for (int i = 0; i < 8; i++) delta += widen(a.at[i]) * widen(b.at[i]);
  }
  delta = quadSum(butterfly(delta, 4));
  if (threadIdx.x % 8 > 0) return;
  const bool zeros = natural == -INFINITY || row != band * kSide + inBand;
  Statistics& to = args.statistics(item)[band];
  const float logSumExp = natural * kPreciseLog2E;
  to.logSumExp[inBand] = zeros ? INFINITY : isLarge(logSumExp) ? NAN : logSumExp, to.delta[inBand] = zeros ? 0 : delta;
}

// byQueries sums dQ = dS·k, where dS = p∘(dOut·vᵀ − delta) is also the bias's gradient.
template <class S> DEVICE bool byQueries(const TileArgs& args, uint32_t number) {
  using T = typename S::T;
  const float gain = S::kGeneral ? args.dropout.gain : 1;
  const S loop(args, number);
  // A band past the last query has no entries, and stores nothing.
  const Statistics& band = args.statistics(loop.work().item)[min(loop.row(0) / kSide, args.queryBands() - 1)];
  const float logSumExp[2] = {band.logSumExp[loop.inBand(0)], band.logSumExp[loop.inBand(1)]};
  const float delta[2] = {band.delta[loop.inBand(0)], band.delta[loop.inBand(1)]};
  auto q = loop.template ownRows<S::kWidth>(0), dOut = loop.template ownRows<S::kWidth>(1);
  loop.awaitOwn(), q.load(), dOut.load();
  float dQ[S::kWidth / 2] = {};
  loop.template run<Step<S>>([&](Step<S>& step) {
    float p[S::kScores], dP[S::kScores];
    q.keep(), dOut.keep();
    q.multiplyTransposed(p, step.panel(0)), dOut.multiplyTransposed(dP, step.panel(1));
    step.overlap();
    wgmmaWait<1>(p);
    step.differentiate(p, [&](int i) { return logSumExp[halfOf(i)]; });
    wgmmaWait<0>(dP);
    auto dS = [&](int i) { return step.ifCounted(i, p[i] * (step.ifKept(i, dP[i] * gain) - delta[halfOf(i)])); };
    if (S::kGeneral && args.operands[kDBias].data) {
      step.eachEntry(kDBias, [&](int i, bool present, T* dBias) {
        if (present) *dBias = narrow<T>(dS(i));
      });
    }
    typename S::Weights rounded(dS);
    step.clearLeftOut(rounded);
    step.addGradients(dQ, rounded);
    wgmmaWait<0>(dQ);
  });
  if (!loop.finish(isfinite(totalOf(dQ)))) return false;
  loop.store(kDQ, dQ, args.scale, args.scale);
  return true;
}

// byKeys sums dV = pᵀ·dOut and dK = dSᵀ·q over the query heads of a group.
// Registers hold kSplitColumns of both, so the widest heads take two splits.
template <class S> DEVICE bool byKeys(const TileArgs& args, uint32_t number) {
  constexpr int kCols = S::kWidth < kSplitColumns ? S::kWidth : kSplitColumns;
  const float gain = S::kGeneral ? args.dropout.gain : 1;
  const S loop(args, number);
  const uint32_t firstCol = S::kWidth > kCols ? loop.work().split * kCols : 0;
  auto k = loop.template ownRows<0>(0), v = loop.template ownRows<0>(1);
  float dK[kCols / 2] = {}, dV[kCols / 2] = {};
  loop.template run<Step<S>>([&](Step<S>& step) {
    float p[S::kScores], dP[S::kScores];
    k.multiplyTransposed(p, step.panel(0)), v.multiplyTransposed(dP, step.panel(1));
    step.overlap();
    wgmmaWait<1>(p);
    auto weights = step.differentiate(p, [&](int i) { return step.logSumExp(i); });
    wgmmaWait<0>(dP);
    typename S::Weights dS([&](int i) { return step.ifCounted(i, p[i] * (step.ifKept(i, dP[i] * gain) - step.delta(i))); });
    step.clearLeftOut(weights, dS);
    step.addWeights(dV, weights, firstCol);
    step.addGradients(dK, dS, firstCol);
    wgmmaWait<0>(dV), wgmmaWait<0>(dK);
  });
  if (!loop.finish(isfinite(totalOf(dK) + totalOf(dV)))) return false;
  loop.store(kDK, dK, args.scale, args.scale, firstCol);
  loop.store(kDV, dV, gain, gain, firstCol);
  return true;
}

template <class S> DEVICE bool runPass(const TileArgs& args, uint32_t number) {
  if constexpr (S::kPass == kForward) {
    return forwardPass<S>(args, number);
  } else if constexpr (S::kPass == kByQueries) {
    return byQueries<S>(args, number);
  } else {
    return byKeys<S>(args, number);
  }
}

// runGuarded is a call, so that its needs do not weigh on the registers of the unguarded main loop.
template <class S> __device__ __noinline__ void runGuarded(const TileArgs& args, uint32_t number) {
  if constexpr (S::kModified) S::Modifier::argsOf(args).tables.declare();
  runPass<typename S::WithGuards>(args, number);
}

template <class S> DEVICE void runBlock(const TileArgs& args, uint32_t number) {
  if (!runPass<S>(args, number)) runGuarded<S>(args, number);
}

template <class T, int Width, int Warpgroups, int Strips, bool General, class Modifier = Unmodified> DEVICE void forward(const TileArgs& args) {
  runBlock<Mainloop<T, kForward, Width, Warpgroups, Strips, General, Modifier>>(args, blockIdx.x);
}

// backward has blocks by keys and by queries alternating. Near the diagonal both
// then read the same rows at the same time, and memory sends them once.
template <class T, int Width, int Warpgroups, int Strips, bool General, class Modifier = Unmodified> DEVICE void backward(const TileArgs& args) {
  const uint32_t pairs = min(args.byQueries.workItems, args.byKeys.workItems);
  const bool paired = blockIdx.x < 2 * pairs;
  const uint32_t number = paired ? blockIdx.x / 2 : blockIdx.x - pairs;
  if (paired ? blockIdx.x % 2 : args.byQueries.workItems > pairs) {
    runBlock<Mainloop<T, kByQueries, Width, Warpgroups, Strips, General, Modifier>>(args, number);
  } else {
    runBlock<Mainloop<T, kByKeys, Width, Warpgroups, Strips, General, Modifier>>(args, number);
  }
}

// Only sm_80 and later have the instructions. Without wgmma a lane needs more
// registers, so a multiprocessor holds a block less than blocksPerSM.
#if __CUDA_ARCH__ < 800
#define TILE_KERNEL(...)
#else
__host__ __device__ constexpr int launchBound(int blocksPerSM) { return __CUDA_ARCH__ >= 900 || blocksPerSM == 1 ? blocksPerSM : blocksPerSM - 1; }
#define TILE_KERNEL(name, T, pass, width, warpgroups, strips, general, blocksPerSM)                                          \
  KERNEL(name##_##pass##_##width##_##warpgroups##_##T, TileArgs, warpgroups * kWarpgroupThreads, launchBound(blocksPerSM)) { \
    pass<T, width, warpgroups, strips, general>(args);                                                                       \
  }
#endif
#define TILE_KERNELS(name, ...) TILE_KERNEL(name, f16, __VA_ARGS__) TILE_KERNEL(name, bf16, __VA_ARGS__)
