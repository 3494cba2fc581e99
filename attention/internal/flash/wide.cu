// flash_wide_RESULT: the backward pass for heads of up to 256, where the registers hold only one gradient.
//
// Block:     as in backward.cu, but it owns 128 keys for dK or for dV, or 128 queries for dQ, and streams tiles of 64.
// Warpgroup: 64 of the own rows. Each result has one writer, at the price of eight products in place of five.
//
// Bound by the tensor cores. Trusts flash.go, as backward.cu does.
#include "attention/internal/flash/args.cuh"

#if __CUDA_ARCH__ >= 900
#include "attention/internal/flash/fragments.cuh"
#include "attention/internal/flash/plan.cuh"

// The scores come from the first own tile and the first streamed one, and dP from the second of each. dV needs no dP.
template <Operand Result> struct WideStorage {
  static constexpr int kWarps = 8, kConsumers = kWarps * kWarp, kSecondDepth = Result == kDV ? 2 : 1;

  Tiles<Result == kDV ? 1 : 2, kBlockRows, kWideWidth> own;
  Tiles<2, kWideRows, kWideWidth> first;
  Tiles<kSecondDepth, kWideRows, kWideWidth> second;
  Statistics<kWideRows> statistics[2];
  Plan plan;
  Ring<Result == kDV ? 1 : 2> owns;
  Ring<2> firsts;
  Ring<kSecondDepth> seconds;
  uint64_t landed;

  DEVICE void init() {
    plan.init(kConsumers + kWarp), owns.init(kConsumers), firsts.init(kConsumers), seconds.init(kConsumers);
    initBarrier(sharedAddress(&landed), kWarp), fenceAsyncProxy();
  }
};

template <class T, bool Drops, Operand Result> DEVICE void consume(const FlashArgs& args, WideStorage<Result>& s, int warp) {
  constexpr int kScores = kWideRows / 2;
  constexpr bool kTransposed = ofKeys(Result);
  const int own = warp / 4;
  const Turns<2> turns(own);
  Dropper<Drops, kScores> dropper(args);
  const float gain = dropper.gain(args);
  float sums[kWideWidth / 2] = {}, logSumExp[2] = {}, delta[2] = {};
  Span ranges[2] = {};
  Step step = s.plan.take(0);
  bool ready = false;
  for (uint32_t n = 0, blocks = 0; !step.is(kEnd); n++) {
    const uint32_t firstRow = (kTransposed ? step.key : step.query) + 16 * warp, row = firstRow + laneIndex() / 4;
    const uint32_t tile = Result == kDV ? blocks : 2 * blocks;
    const auto& band = s.statistics[n % 2];
    if (!kTransposed && step.is(kFirst)) {
      EACH(half, 2) {
        const uint32_t query = min(row + 8 * half, args.queries - 1);
        const auto& from = args.statisticsOf<kWideRows>(step.item, query);
        ranges[half] = args.range(step.item, row + 8 * half), logSumExp[half] = from.logSumExp[placeOf(query % kWideRows)], delta[half] = from.delta[placeOf(query % kWideRows)];
      }
    }
    if (step.is(kFirst)) s.owns.await(tile), s.owns.await(tile + (Result != kDV));
    if (!ready) s.plan.await(n), s.firsts.await(n);
    s.seconds.await(n);
    const Step ahead = s.plan.at(n + 1);
    Columns<kWideRows> logSumExps, deltas;
    logSumExps.load(band.logSumExp);

    // dP goes first, since its tile has only one buffer.
    float p[kScores], dP[kScores];
    turns.await();
    if constexpr (Result != kDV) multiplyTransposed<T>(dP, s.own, 1, 64 * own, s.second, n);
    multiplyTransposed<T>(p, s.own, 0, 64 * own, s.first, n);
    turns.pass();
    if constexpr (Result != kDV) wgmmaWait<1>(dP), s.seconds.release(n);
    dropper.template find<kTransposed>(args, step.item, row, kTransposed ? step.query : step.key);
    wgmmaWait<0>(p);
    const Step next = ahead.forWarp();
    if (next.is(kFirst)) {
      s.owns.release(tile), blocks++;
      if (Result != kDV) s.owns.release(tile + 1);
    }

    if constexpr (kTransposed) {
      if (step.is(kEdge << own)) maskColumns(p, band, row);
      EACH(i, kScores) p[i] = fast_exp2(fmaf(p[i], args.factor(), -logSumExps.of(i)));
    } else {
      if (step.is(kEdge << own)) maskRows(p, ranges, step.key);
      EACH(i, kScores) p[i] = fast_exp2(fmaf(p[i], args.factor(), -logSumExp[halfOf(i)])) * (dropper.ifKept(i, dP[i]) * gain - delta[halfOf(i)]);
    }
    if constexpr (Result == kDK) {
      deltas.load(band.delta);
      EACH(i, kScores) p[i] *= dropper.ifKept(i, dP[i]) * gain - deltas.of(i);
    }
    uint32_t factors[kScores / 8][4];
    roundSums<T>(factors, [&](int i) { return Result == kDV ? dropper.ifKept(i, p[i]) : p[i]; });
    keepAlive(factors);
    if constexpr (Result == kDV) s.firsts.release(n);

    turns.await();
    if constexpr (Result == kDV) {
      multiply<T>(sums, factors, s.second, n, !step.is(kFirst));
    } else {
      multiply<T>(sums, factors, s.first, n, !step.is(kFirst));
    }
    turns.pass();
    ready = s.plan.has(n + 1) & s.firsts.has(n + 1);
    wgmmaWait<0>(sums), fenceRegisters(factors);
    Result == kDV ? s.seconds.release(n) : s.firsts.release(n);
    s.plan.release(n);
    if (next.is(kFirst)) storeRows<T, kWideWidth / 2>(args, Result, step.item, firstRow, 0, [&](int i) { return sums[i] * (Result == kDV ? gain : args.scale); });
    step = next;
  }
  turns.end();
}

template <class T, Operand Result> DEVICE void load(const FlashArgs& args, WideStorage<Result>& s) {
  constexpr bool kTransposed = ofKeys(Result);
  Loader<T> loader{args, sharedAddress(&s.landed)};
  for (uint32_t n = 0, tiles = 0;; n++) {
    const Step step = s.plan.take(n);
    if (step.is(kEnd)) return;
    const uint32_t own = kTransposed ? step.key : step.query, streamed = kTransposed ? step.query : step.key;
    loader.load(s.firsts, s.first, n, kTransposed ? kQ : kK, step.item, streamed, kTransposed ? &s.statistics[n % 2] : nullptr);
    loader.load(s.seconds, s.second, n, kTransposed ? kDOut : kV, step.item, streamed);
    if (step.is(kFirst)) {
      loader.load(s.owns, s.own, tiles++, kTransposed ? kK : kQ, step.item, own);
      if (Result != kDV) loader.load(s.owns, s.own, tiles++, kTransposed ? kV : kDOut, step.item, own);
    }
    s.plan.release(n);
  }
}

template <class T, bool Drops, Operand Result> DEVICE void wide(const FlashArgs& args) {
  using S = WideStorage<Result>;
  runRoles<S, 232>(args, [&](S& s, int warp) { consume<T, Drops>(args, s, warp); }, [&](S& s, int role) {
    if (role == 1) load<T>(args, s);
    if (role != 0) return;
    if constexpr (Result == kDQ) {
      Planner(args, s.plan).byQueries<kBlockRows, kWideRows>(kDQ);
    } else {
      Planner(args, s.plan).byKeys<kWideRows>();
    }
  });
}
#else
template <class T, bool Drops, Operand Result> DEVICE void wide(const FlashArgs&) { __trap(); }
#endif

#define WIDE(name, T, drops)                                              \
  KERNEL(name##_dq_##T, FlashArgs, kBackwardThreads, 1) { wide<T, drops, kDQ>(args); } \
  KERNEL(name##_dk_##T, FlashArgs, kBackwardThreads, 1) { wide<T, drops, kDK>(args); } \
  KERNEL(name##_dv_##T, FlashArgs, kBackwardThreads, 1) { wide<T, drops, kDV>(args); }
WIDE(flash_wide, bf16, false)
WIDE(flash_wide, f16, false)
WIDE(flash_wide_dropout, bf16, true)
WIDE(flash_wide_dropout, f16, true)
