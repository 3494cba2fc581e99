// The three passes over gathered lines. Their arithmetic is that of package tensorcore, but
// each row has a head and bounds of its own. Scores are in base 2, for exp2.
// A pass returns false, and stores no sums, if it must be done again with guards.
#pragma once

#include "attention/internal/gathered/stream.cuh"

namespace gathered {

// Pairs is a lane's pairs of an own line and a streamed one, in one step.
template <class S> class Pairs {
  using Weights = typename S::Weights;
  static constexpr int kScores = S::kScores;

  const GatherArgs& args;
  const typename S::StreamedLines& streamed;
  const typename S::OwnLines& own = S::metadata().own;
  uint32_t counted = ~0u;  // a bit for each that is an entry, and in a guarded main loop above −Inf
  uint32_t kept = ~0u;     // and for each that dropout leaves
  bool full;               // whether all the warp's pairs are entries

  DEVICE const auto& queries() const {
    if constexpr (S::kTransposed) return streamed; else return own;
  }
  static DEVICE uint32_t queryLine(int i) { return S::kTransposed ? colOf(i) : S::row(halfOf(i)); }
  DEVICE int32_t query(int i) const { return queries().at[queryLine(i)]; }
  DEVICE int32_t key(int i) const { return S::kTransposed ? own.at[S::row(halfOf(i))] : streamed.at[colOf(i)]; }
  DEVICE uint32_t item(int i) const { return S::metadata().work.item * args.heads + queries().head[queryLine(i)]; }

  // Keys rise, so a query that has the first and the last has them all.
  DEVICE void findEntries() {
    const uint32_t lane = threadIdx.x % kWarp, top = threadIdx.x / kWarp * 16;
    const int32_t first = S::kTransposed ? own.at[top] : streamed.at[0], last = S::kTransposed ? own.at[top + 15] : streamed.at[S::kCols - 1];
    const int2 a = queries().ranges[S::kTransposed ? lane : top + lane % 16], b = S::kTransposed ? queries().ranges[S::kCols - 1 - lane] : a;
    if ((full = __all_sync(kAllLanes, first >= max(a.x, b.x) && last < min(a.y, b.y)))) return;
    counted = 0;
    UNROLL_UNLESS(S::kGuarded)
    for (int i = 0; i < kScores; i++) {
      const int2 range = queries().ranges[queryLine(i)];
      counted |= uint32_t(key(i) >= range.x && key(i) < range.y) << i;
    }
  }

  // Four pairs that are 8 lines apart share their random words, if groups and blocks are multiples of 16.
  DEVICE void drawDropout() {
    Pack<uint32_t, 4> words;
    uint32_t drawn[3] = {0, ~0u, 0};
    kept = 0;
#pragma unroll 1
    for (int n = 0; n < kScores; n++) {
      const int i = n / 8 * 8 + n % 4 * 2 + n / 4 % 2;
      const uint32_t of = item(i), row = query(i), col = key(i);
      if (of != drawn[0] || (row & ~8u) != drawn[1] || (col & ~8u) != drawn[2]) {
        words = args.dropout.words(drawn[0] = of, drawn[1] = row & ~8u, drawn[2] = col & ~8u);
      }
      kept |= uint32_t(args.dropout.keeps(row & 8 ? (col & 8 ? words.at[3] : words.at[2]) : (col & 8 ? words.at[1] : words.at[0]))) << i;
    }
  }

  // modified is the formula at pair i, with the value −Inf if that is no entry.
  DEVICE auto modified(int i, float product) {
    const auto& modify = S::Modifier::argsOf(args);
    const uint32_t batch = item(i) / modify.heads;
    const auto modifier = S::Modifier::of(modify, args.scale, batch, item(i) - batch * modify.heads);
    const float at = modifier.position(modify, min(uint32_t(query(i)), args.queries - 1)), to = key(i);
    if constexpr (S::kGuarded) {
      return modifier.checkedAt(modify, counted >> i & 1, product, at, to);
    } else {
      auto m = modifier.at(product, at, to, at - to);
      if (!(counted >> i & 1)) m.value = -INFINITY, m.slope = 0;
      return m;
    }
  }

  // score is that of a product. It is still to be multiplied by factor().
  DEVICE float score(int i, float product, float& slope) {
    if constexpr (S::kModified) {
      const auto m = modified(i, product);
      product = m.value, slope = m.slope;
    }
    if (S::kGuarded && product == -INFINITY) counted &= ~(1u << i);
    return product;
  }

  DEVICE void mask(float (&products)[kScores]) const {
    if (full) return;
    UNROLL_UNLESS(S::kGuarded)
    for (int i = 0; i < kScores; i++) products[i] = counted >> i & 1 ? products[i] : -INFINITY;
  }

  DEVICE float probability(int i, float score) const {
    const float logSumExp = queries().logSumExp[queryLine(i)];
    if (!S::kGuarded || !isnan(logSumExp) || !(counted >> i & 1)) return fast_exp2(fmaf(score, factor(), -logSumExp));
    return PreciseLogSumExp(args.logSumExp[uint64_t(item(i)) * args.queries + query(i)]).probability(score, factor());
  }

  DEVICE float ifCounted(int i, float v) const { return !S::kGuarded || counted >> i & 1 ? v : 0; }

  template <int Count> DEVICE void add(float (&sums)[Count], Weights& factors, typename S::Streamed panel, int firstCol, uint32_t present) const {
    if constexpr (S::kGuarded) {
      factors.addGuarded(sums, panel, firstCol, present);
    } else {
      factors.addProduct(sums, panel, firstCol);
    }
  }

 public:
  const uint32_t step;

  // Pairs does the work of a step that needs no score, while the products run.
  DEVICE Pairs(S& stream, uint32_t step) : args(stream.args), streamed(S::linesOf(step)), step(step) {
    stream.fetchAfter(step);
    findEntries();
    if (S::kModified && args.dropout.draw) drawDropout();
  }

  DEVICE float factor() const {
    if constexpr (S::kModified) return S::Modifier::argsOf(args).gain * kLog2E; else return args.scale * kLog2E;
  }

  DEVICE float ifKept(int i, float v) const { return !S::kModified || kept >> i & 1 ? v : 0; }

  // toScores takes the products to scores, which are −Inf where there is no entry.
  DEVICE void toScores(float (&products)[kScores]) {
    if constexpr (!S::kModified) mask(products);
    UNROLL_UNLESS(S::kGuarded)
    for (int i = 0; i < kScores; i++) {
      float slope;
      products[i] = score(i, products[i], slope);
    }
  }

  // differentiate takes the products to probabilities times the formula's slopes, and returns the probabilities that dropout leaves.
  DEVICE Weights differentiate(float (&p)[kScores]) {
    if constexpr (!S::kModified) mask(p);
    return Weights([&](int i) {
      float slope = 1;
      const float weight = probability(i, score(i, p[i], slope));
      p[i] = weight * slope;
      return ifCounted(i, ifKept(i, weight));
    });
  }

  // gradients returns those of the scores: p∘(dOut·vᵀ − delta).
  DEVICE Weights gradients(const float (&p)[kScores], const float (&dP)[kScores]) const {
    const float gain = S::kModified ? args.dropout.gain : 1;
    return Weights([&](int i) { return ifCounted(i, p[i] * (ifKept(i, dP[i] * gain) - queries().delta[queryLine(i)])); });
  }

  template <int Count> DEVICE void addWeights(float (&sums)[Count], Weights& weights, int firstCol = 0) const {
    add(sums, weights, S::streamed(step, 1), firstCol, counted & kept);
  }

  template <int Count> DEVICE void addGradients(float (&sums)[Count], Weights& dS, int firstCol = 0) const {
    add(sums, dS, S::streamed(step, 0), firstCol, counted);
  }
};

template <class S> DEVICE float dropoutGain(const GatherArgs& args) { return S::kModified ? args.dropout.gain : 1; }

// attend is an online softmax, whose reference follows the maximum only once that is kSlack ahead.
template <class S> DEVICE bool attend(S& stream) {
  constexpr float kSlack = 6;
  const GatherArgs& args = stream.args;
  auto q = stream.ownRows(0);
  float out[S::kWidth / 2] = {}, top[2] = {-FLT_MAX, -FLT_MAX}, sum[2] = {};
  if (args.sinks && !args.segments) {
#pragma unroll
    for (int half = 0; half < 2; half++) {
      const float sink = __fmul_rn(args.sinks[S::metadata().work.item * args.heads + S::metadata().own.head[S::row(half)]], kLog2E);
      top[half] = fmaxf(top[half], sink), sum[half] = threadIdx.x % 4 ? 0 : fast_exp2(sink - top[half]);
    }
  }
  stream.run([&](uint32_t step) {
    float scores[S::kScores], most[2] = {-INFINITY, -INFINITY};
    if (!S::kGuarded) q.keep();
    q.multiplyTransposed(scores, S::streamed(step, 0));
    Pairs<S> pairs(stream, step);
    wgmmaWait<0>(scores);
    pairs.toScores(scores);
    const float factor = pairs.factor();
    UNROLL_UNLESS(S::kGuarded)
    for (int i = 0; i < S::kScores; i++) most[halfOf(i)] = fmaxf(most[halfOf(i)], scores[i]);
    if (__any_sync(kAllLanes, fmaxf(most[0] * factor - top[0], most[1] * factor - top[1]) > kSlack)) {
      float shrink[2];
#pragma unroll
      for (int half = 0; half < 2; half++) {
        const float next = fmaxf(top[half], quadMax(most[half]) * factor);
        shrink[half] = fast_exp2(top[half] - next), top[half] = next, sum[half] = __fmul_rn(sum[half], shrink[half]);
      }
      UNROLL_UNLESS(S::kGuarded)
      for (int i = 0; i < S::kWidth / 2; i++) out[i] *= shrink[halfOf(i)];
    }
    UNROLL_UNLESS(S::kGuarded)
    for (int i = 0; i < S::kScores; i++) {
      const float reference = top[halfOf(i)];
      scores[i] = fast_exp2(S::kGuarded && isLarge(reference) ? __fmul_rn(scores[i], factor) - reference : fmaf(scores[i], factor, -reference));
      sum[halfOf(i)] += scores[i];
    }
    typename S::Weights weights([&](int i) { return pairs.ifKept(i, scores[i]); });
    pairs.addWeights(out, weights);
    stream.describeAfter(step);
    wgmmaWait<0>(out);
  });
  auto precise = [&](int half) { return top[half] == -FLT_MAX || !isLarge(top[half]); };
  if (!stream.finish(S::kGuarded || isfinite(totalOf(out) + (sum[0] + sum[1])) && precise(0) && precise(1))) return false;

  float share[2];
#pragma unroll
  for (int half = 0; half < 2; half++) {
    sum[half] = quadSum(sum[half]);
    share[half] = sum[half] == 0 ? 0 : __fdividef(dropoutGain<S>(args), sum[half]);
  }
  stream.store(0, args.valueWidth, out, share[0], share[1]);
  const uint32_t half = threadIdx.x % 2;
  double* const logSumExp = reinterpret_cast<double*>(S::metadata().destinations[1][S::row(half)]);
  if (threadIdx.x % 4 < 2 && logSumExp) *logSumExp = naturalLog(half ? top[1] : top[0], half ? sum[1] : sum[0]);
  return true;
}

// sumQueries sums dQ = dS·k.
template <class S> DEVICE bool sumQueries(S& stream) {
  const GatherArgs& args = stream.args;
  auto q = stream.ownRows(0), dOut = stream.ownRows(1);
  float dQ[S::kWidth / 2] = {};
  stream.run([&](uint32_t step) {
    float p[S::kScores], dP[S::kScores];
    if (!S::kGuarded) q.keep(), dOut.keep();
    q.multiplyTransposed(p, S::streamed(step, 0)), dOut.multiplyTransposed(dP, S::streamed(step, 1));
    Pairs<S> pairs(stream, step);
    wgmmaWait<1>(p);
    pairs.differentiate(p);
    wgmmaWait<0>(dP);
    auto dS = pairs.gradients(p, dP);
    pairs.addGradients(dQ, dS);
    stream.describeAfter(step);
    wgmmaWait<0>(dQ);
  });
  if (!stream.finish(S::kGuarded || isfinite(totalOf(dQ)))) return false;
  stream.store(0, args.width, dQ, args.scale, args.scale);
  return true;
}

// sumKeys sums dK = dSᵀ·q and dV = pᵀ·dOut.
template <class S> DEVICE bool sumKeys(S& stream) {
  constexpr int kCols = S::kWidth / S::kSplits;
  const GatherArgs& args = stream.args;
  const uint32_t firstCol = blockIdx.x % S::kSplits * kCols;
  auto k = stream.ownRows(0), v = stream.ownRows(1);
  float dK[kCols / 2] = {}, dV[kCols / 2] = {};
  stream.run([&](uint32_t step) {
    float p[S::kScores], dP[S::kScores];
    k.multiplyTransposed(p, S::streamed(step, 0)), v.multiplyTransposed(dP, S::streamed(step, 1));
    Pairs<S> pairs(stream, step);
    wgmmaWait<1>(p);
    auto weights = pairs.differentiate(p);
    wgmmaWait<0>(dP);
    auto dS = pairs.gradients(p, dP);
    pairs.addWeights(dV, weights, firstCol);
    pairs.addGradients(dK, dS, firstCol);
    stream.describeAfter(step);
    wgmmaWait<0>(dV), wgmmaWait<0>(dK);
  });
  if (!stream.finish(S::kGuarded || isfinite(totalOf(dK) + totalOf(dV)))) return false;
  stream.store(0, args.width, dK, args.scale, args.scale, firstCol);
  stream.store(1, args.valueWidth, dV, dropoutGain<S>(args), dropoutGain<S>(args), firstCol);
  return true;
}

template <class S> DEVICE bool runPass(const GatherArgs& args) {
  S stream(args);
  if (stream.idle) return true;
  if constexpr (S::kTransposed) {
    return sumKeys(stream);
  } else if constexpr (S::kOwnPanels == 1) {
    return attend(stream);
  } else {
    return sumQueries(stream);
  }
}

// runGuarded is a call, so that its needs do not weigh on the registers of the unguarded main loop.
template <class S> __device__ __noinline__ void runGuarded(const GatherArgs& args) {
  if constexpr (S::kModified) S::Modifier::argsOf(args).tables.declare();
  runPass<S>(args);
}

template <class T, Pass ThePass, int Width, int Cols, int ColsWithoutWgmma, bool Whole, class Modifier> DEVICE void runBlock(const GatherArgs& args) {
#ifdef WITH_WGMMA
  using S = Stream<T, ThePass, Width, Cols, Whole, Modifier>;
#else
  using S = Stream<T, ThePass, Width, ColsWithoutWgmma, false, Modifier>;
#endif
  if (!runPass<S>(args)) runGuarded<typename S::WithGuards>(args);
}

constexpr Pass kPassOf_attend = kForward, kPassOf_sumQueries = kByQueries, kPassOf_sumKeys = kByKeys;

}  // namespace gathered
