// The three passes of attention by tiles. Scores are in base 2, for exp2.
// A pass returns false, and stores no sums, if it must be done again with guards.
#pragma once

#include <float.h>

#include "attention/step.cuh"

// A row is spread over a quad of lanes.
DEVICE float quadSum(float v) {
  v += __shfl_xor_sync(kAllLanes, v, 1);
  return v + __shfl_xor_sync(kAllLanes, v, 2);
}

DEVICE float quadMax(float v) {
  v = fmaxf(v, __shfl_xor_sync(kAllLanes, v, 1));
  return fmaxf(v, __shfl_xor_sync(kAllLanes, v, 2));
}

// totalOf is not finite if one of the sums is not. Four chains of additions overlap.
template <int Count> DEVICE float totalOf(const float (&sums)[Count]) {
  float chains[4] = {sums[0], sums[1], sums[2], sums[3]};
#pragma unroll
  for (int i = 4; i < Count; i++) chains[i % 4] += sums[i];
  return (chains[0] + chains[1]) + (chains[2] + chains[3]);
}

// A split row has, for each part, its weighted values, its reference and its sum.
DEVICE uint32_t partFloats(const TileArgs& args) { return args.valueWidth + 2; }

DEVICE double naturalLog(float top, float sum) { return (double(top) + __log2f(sum)) * (1 / kPreciseLog2E); }

// attend keeps for each row a reference score and the sum of exp2(score −
// reference). The reference follows the maximum only once that is kSlack ahead,
// so most steps neither exchange maxima nor rescale the output.
template <class S> DEVICE bool attend(const TileArgs& args, uint32_t number) {
  constexpr float kSlack = 6;
  const S sweep(args, number);
  auto q = sweep.template ownRows<0>(0);
  float out[S::kWidth / 2] = {}, top[2] = {-FLT_MAX, -FLT_MAX}, sum[2] = {};
  sweep.template run<Step<S>>([&](Step<S>& step) {
    float scores[S::kScores], most[2] = {-INFINITY, -INFINITY};
    q.compare(scores, step.panel(0));
    step.meanwhile();
    await<0>(scores);
    const float factor = step.prepare(scores);
    step.eachScore([&](int i) { most[halfOf(i)] = fmaxf(most[halfOf(i)], scores[i]); });
    if (__any_sync(kAllLanes, fmaxf(most[0] * factor - top[0], most[1] * factor - top[1]) > kSlack)) {
      float shrink[2];
#pragma unroll
      for (int half = 0; half < 2; half++) {
        const float next = fmaxf(top[half], quadMax(most[half]) * factor);
        shrink[half] = fast_exp2(top[half] - next), top[half] = next, sum[half] *= shrink[half];
      }
#pragma unroll
      for (int i = 0; i < S::kWidth / 2; i++) out[i] *= shrink[halfOf(i)];
    }
    step.eachScore([&](int i) { sum[halfOf(i)] += scores[i] = step.weight(scores[i], factor, top[halfOf(i)]); });
    typename S::Weights weights([&](int i) { return step.ifKept(i, scores[i]); });
    step.addWeights(out, weights);
    await<0>(out);
  });
  // A general sweep scales its scores before it subtracts.
  auto precise = [&](int half) { return S::kGeneral || top[half] == -FLT_MAX || !isLarge(top[half]); };
  if (!sweep.finish(isfinite(totalOf(out) + (sum[0] + sum[1])) && precise(0) && precise(1))) return false;

  const Visit& visit = sweep.visit();
  float share[2];
#pragma unroll
  for (int half = 0; half < 2; half++) {
    sum[half] = quadSum(sum[half]);
    share[half] = sum[half] == 0 ? 0 : __fdividef(S::kGeneral ? float(args.dropout.gain) : 1, sum[half]);
  }
  if (args.byQueries.parts.value == 1) {
    sweep.store(kOut, out, share[0], share[1]);
    const uint32_t half = threadIdx.x % 4, row = sweep.row(half);
    if (half < 2 && row < args.queries && args.operand[kLogSumExp].data) {
      args.logSumExp(visit.origin[kLogSumExp], row) = naturalLog(half ? top[1] : top[0], half ? sum[1] : sum[0]);
    }
    return true;
  }
#pragma unroll
  for (int half = 0; half < 2; half++) {
    const uint32_t row = sweep.row(half);
    if (row >= args.queries) continue;
    float* const part = args.scratch + ((uint64_t(visit.item) * args.queries + row) * args.byQueries.parts.value + visit.part) * partFloats(args);
#pragma unroll
    for (int i = 2 * half; i < S::kWidth / 2; i += 4) {
      if (i / 4 * 8 < args.valueWidth) *reinterpret_cast<float2*>(part + i / 4 * 8 + threadIdx.x % 4 * 2) = {out[i], out[i + 1]};
    }
    if (threadIdx.x % 4 == 0) *reinterpret_cast<float2*>(part + args.valueWidth) = {top[half], sum[half]};
  }
  return true;
}

// joinParts has a block for each split row, and a thread for each column.
template <class T> DEVICE void joinParts(const TileArgs& args) {
  const uint32_t item = blockIdx.x / args.queries, row = blockIdx.x % args.queries;
  const float* const parts = args.scratch + uint64_t(blockIdx.x) * args.byQueries.parts.value * partFloats(args);
  awaitEarlier();
  float top = -FLT_MAX, total = 0, out = 0;
  for (uint32_t p = threadIdx.x % kWarp; p < args.byQueries.parts.value; p += kWarp) top = fmaxf(top, parts[p * partFloats(args) + args.valueWidth]);
#pragma unroll
  for (int d = 1; d < kWarp; d *= 2) top = fmaxf(top, __shfl_xor_sync(kAllLanes, top, d));
  if (threadIdx.x >= args.valueWidth) return;
#pragma unroll 8
  for (uint32_t p = 0; p < args.byQueries.parts.value; p++) {
    const float* const part = parts + p * partFloats(args);
    const float shrink = fast_exp2(part[args.valueWidth] - top);
    total += shrink * part[args.valueWidth + 1], out += shrink * part[threadIdx.x];
  }
  T* const to = reinterpret_cast<T*>(args.rowOf(kOut, args.origin(kOut, item), row));
  to[threadIdx.x] = narrow<T>(total == 0 ? 0 : out * float(args.dropout.gain) / total);
  if (threadIdx.x == 0 && args.operand[kLogSumExp].data) args.logSumExp(args.origin(kLogSumExp, item), row) = naturalLog(top, total);
}

// noteStatistics has a block for each band of queries, and eight lanes for each query.
// It goes backwards: L2 then has what the forward pass wrote last, and keeps what is read next.
template <class T> DEVICE void noteStatistics(const TileArgs& args) {
  using Run = Pack<T, 8>;
  const uint32_t number = gridDim.x - 1 - blockIdx.x, item = number / args.queryBands(), band = number % args.queryBands();
  const uint32_t inBand = threadIdx.x / 8, row = min(band * kSide + inBand, args.queries - 1);
  const Run* const out = reinterpret_cast<const Run*>(args.rowOf(kOut, args.origin(kOut, item), row));
  const Run* const dOut = reinterpret_cast<const Run*>(args.rowOf(kDOut, args.origin(kDOut, item), row));
  awaitEarlier();
  const double natural = args.logSumExp(args.origin(kLogSumExp, item), row);
  float delta = 0;
#pragma unroll 2
  for (uint32_t run = threadIdx.x % 8; run < args.valueWidth / 8; run += 8) {
    const Run a = loadOnce(out + run), b = sameBits<Run>(__ldcg(reinterpret_cast<const int4*>(dOut + run)));
#pragma unroll
    for (int i = 0; i < 8; i++) delta += widen(a.at[i]) * widen(b.at[i]);
  }
  delta = quadSum(delta + __shfl_xor_sync(kAllLanes, delta, 4));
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
  const S sweep(args, number);
  // A band past the last query has no entries, and stores nothing.
  const Statistics& band = args.statistics(sweep.visit().item)[min(sweep.row(0) / kSide, args.queryBands() - 1)];
  const float logSumExp[2] = {band.logSumExp[sweep.inBand(0)], band.logSumExp[sweep.inBand(1)]};
  const float delta[2] = {band.delta[sweep.inBand(0)], band.delta[sweep.inBand(1)]};
  auto q = sweep.template ownRows<S::kWidth>(0), dOut = sweep.template ownRows<S::kWidth>(1);
  sweep.awaitOwn(), q.load(), dOut.load();
  float dQ[S::kWidth / 2] = {};
  sweep.template run<Step<S>>([&](Step<S>& step) {
    float p[S::kScores], dP[S::kScores];
    q.keep(), dOut.keep();
    q.compare(p, step.panel(0)), dOut.compare(dP, step.panel(1));
    step.meanwhile();
    await<1>(p);
    const float factor = step.prepare(p);
    step.eachScore([&](int i) { p[i] = step.probability(i, p[i], factor, logSumExp[halfOf(i)]); });
    await<0>(dP);
    auto dS = [&](int i) { return step.ifCounted(i, p[i] * (step.ifKept(i, dP[i] * gain) - delta[halfOf(i)])); };
    if (S::kGeneral && args.operand[kDBias].data) {
      step.eachEntry(kDBias, [&](int i, bool present, T* dBias) {
        if (present) *dBias = narrow<T>(dS(i));
      });
    }
    typename S::Weights rounded(dS);
    step.addGradients(dQ, rounded);
    await<0>(dQ);
  });
  if (!sweep.finish(isfinite(totalOf(dQ)))) return false;
  sweep.store(kDQ, dQ, args.scale, args.scale);
  return true;
}

// byKeys sums dV = pᵀ·dOut and dK = dSᵀ·q over the query heads of a group.
// Registers hold 128 columns of both, so the widest heads take two parts.
template <class S> DEVICE bool byKeys(const TileArgs& args, uint32_t number) {
  constexpr int kPartCols = S::kWidth < 128 ? S::kWidth : 128;
  const float gain = S::kGeneral ? args.dropout.gain : 1;
  const S sweep(args, number);
  const uint32_t firstCol = S::kWidth > kPartCols ? sweep.visit().part * kPartCols : 0;
  auto k = sweep.template ownRows<0>(0), v = sweep.template ownRows<0>(1);
  float dK[kPartCols / 2] = {}, dV[kPartCols / 2] = {};
  sweep.template run<Step<S>>([&](Step<S>& step) {
    float p[S::kScores], dP[S::kScores];
    k.compare(p, step.panel(0)), v.compare(dP, step.panel(1));
    step.meanwhile();
    await<1>(p);
    const float factor = step.prepare(p);
    step.eachScore([&](int i) { p[i] = step.probability(i, p[i], factor, step.logSumExp(i)); });
    typename S::Weights weights([&](int i) { return step.ifCounted(i, step.ifKept(i, p[i])); });
    await<0>(dP);
    typename S::Weights dS([&](int i) { return step.ifCounted(i, p[i] * (step.ifKept(i, dP[i] * gain) - step.delta(i))); });
    step.addWeights(dV, weights, firstCol);
    step.addGradients(dK, dS, firstCol);
    await<0>(dV), await<0>(dK);
  });
  if (!sweep.finish(isfinite(totalOf(dK) + totalOf(dV)))) return false;
  sweep.store(kDK, dK, args.scale, args.scale, firstCol);
  sweep.store(kDV, dV, gain, gain, firstCol);
  return true;
}

template <class S> DEVICE bool runPass(const TileArgs& args, uint32_t number) {
  if constexpr (S::kPass == kForward) {
    return attend<S>(args, number);
  } else if constexpr (S::kPass == kByQueries) {
    return byQueries<S>(args, number);
  } else {
    return byKeys<S>(args, number);
  }
}

// runGuarded is a call, so that its needs do not weigh on the registers of the first try.
template <class S> __device__ __noinline__ void runGuarded(const TileArgs& args, uint32_t number) { runPass<typename S::WithGuards>(args, number); }

template <class S> DEVICE void runBlock(const TileArgs& args, uint32_t number) {
  if (!runPass<S>(args, number)) runGuarded<S>(args, number);
}

template <class T, int Width, int Teams, int Strips, bool General> DEVICE void forward(const TileArgs& args) {
  runBlock<Sweep<T, kForward, Width, Teams, Strips, General>>(args, blockIdx.x);
}

// backward has blocks by keys and by queries in turns. Near the diagonal both
// then read the same rows at the same time, and memory sends them once.
template <class T, int Width, int Teams, int Strips, bool General> DEVICE void backward(const TileArgs& args) {
  const uint32_t pairs = min(args.byQueries.visits, args.byKeys.visits);
  const bool paired = blockIdx.x < 2 * pairs;
  const uint32_t number = paired ? blockIdx.x / 2 : blockIdx.x - pairs;
  if (paired ? blockIdx.x % 2 : args.byQueries.visits > pairs) {
    runBlock<Sweep<T, kByQueries, Width, Teams, Strips, General>>(args, number);
  } else {
    runBlock<Sweep<T, kByKeys, Width, Teams, Strips, General>>(args, number);
  }
}

// Only sm_80 and later have the instructions. Without wgmma a lane needs more
// registers, so a multiprocessor holds a block less than `resident`.
#if __CUDA_ARCH__ < 800
#define TILE_KERNEL(...)
#else
__host__ __device__ constexpr int residentHere(int resident) { return __CUDA_ARCH__ >= 900 || resident == 1 ? resident : resident - 1; }
#define TILE_KERNEL(name, T, pass, width, teams, strips, general, resident)                                        \
  KERNEL(name##_##pass##_##width##_##teams##_##T, TileArgs, teams * kTeam, residentHere(resident)) {               \
    pass<T, width, teams, strips, general>(args);                                                                  \
  }
#endif
#define TILE_KERNELS(name, ...) TILE_KERNEL(name, f16, __VA_ARGS__) TILE_KERNEL(name, bf16, __VA_ARGS__)
