// flash_forward_WIDTH: the forward pass in half precision on Hopper, for one range of keys for each query.
//
// Block:     stays on its multiprocessor, and takes one block of queries after another.
//            planner → loader → two or three consumer warpgroups
// Warpgroup: 64 of the queries. It starts the scores of a step together with the values of the step
//            before, and computes the softmax while those, and then another warpgroup's, are multiplied.
//            The steps of successive blocks follow each other without a pause.
//
// A row's bits depend only on its own query and keys, which a guarded launch relies on.
// Bound by the tensor cores, and with heads of 64 equally by exp2.
//
// Trusts flash.go: the card is sm_90; rows are whole, aligned packs; the scale is positive.
#include "attention/internal/flash/args.cuh"

#if __CUDA_ARCH__ >= 900
#include "attention/internal/flash/fragments.cuh"
#include "attention/internal/flash/plan.cuh"

template <int Width, int Queries, int Keys> struct ForwardStorage {
  static constexpr int kWidth = Width, kKeys = Keys, kWarpgroups = Queries / 64, kWarps = 4 * kWarpgroups, kConsumers = kWarps * kWarp;
  static constexpr int kQueryDepth = Width > 128 ? 1 : 2, kKeyDepth = Width > 64 ? 2 : 4, kValueDepth = Width > 64 ? 3 : 4;

  Tiles<kQueryDepth, Queries, Width> q;
  Tiles<kKeyDepth, Keys, Width> k;
  Tiles<kValueDepth, Keys, Width> v;  // Tile n has those of step n − 1.
  Plan plan;
  Ring<kQueryDepth> queries;
  Ring<kKeyDepth> keys;
  Ring<kValueDepth> values;
  uint64_t landed;

  DEVICE void init() {
    plan.init(kConsumers + kWarp), queries.init(kConsumers), keys.init(kConsumers), values.init(kConsumers);
    initBarrier(sharedAddress(&landed), kWarp), fenceAsyncProxy();
  }
};

// Softmax has for each of a lane's rows a reference score, and the lane's sum of exp2(score − reference).
// The reference is the greatest score of the first step, and moves only when a later step's weights grow too large.
// So most steps look for no maximum and rescale nothing.
struct Softmax {
  static constexpr float kMostWeight = 1024;  // of a lane's part of a row in one step
  float top[2] = {-FLT_MAX, -FLT_MAX}, sum[2] = {};

  // follow moves to these scores the references of the rows whose weights were too large, and gives what the earlier weights shrink by.
  template <int Count> DEVICE void follow(const float (&scores)[Count], float factor, const float (&weight)[2], float (&shrink)[2]) {
    float chains[8];
    EACH(i, Count) chains[i % 8] = i < 8 ? scores[i] : fmaxf(chains[i % 8], scores[i]);
    EACH(half, 2) {
      const float most = fmaxf(fmaxf(chains[2 * half], chains[2 * half + 1]), fmaxf(chains[2 * half + 4], chains[2 * half + 5]));
      const float greatest = __fmul_rn(allReduceUp(most, 1, 4, Larger{}), factor);
      const bool moves = __ballot_sync(kAllLanes, weight[half] > kMostWeight) >> (laneIndex() & ~3) & 15;
      const float next = moves ? fmaxf(greatest, top[half]) : top[half];
      shrink[half] = fast_exp2(top[half] - next), top[half] = next, sum[half] = __fmul_rn(sum[half], shrink[half]);
    }
  }

  // finish stores a warp's rows.
  template <class T, int Count> DEVICE void finish(const FlashArgs& args, const float (&out)[Count], float gain, const Step& last, int warp) {
    const uint32_t item = last.item, row = last.query + 16 * warp;
    float share[2];
    bool doubts = false;
    EACH(half, 2) {
      sum[half] = allReduceUp(sum[half], 1, 4), share[half] = gain;
      if (args.sinks) {
        const float sink = __fmul_rn(args.sinks[item], kLog2E), next = fmaxf(top[half], sink), shrink = fast_exp2(top[half] - next);
        top[half] = next, sum[half] = sum[half] * shrink + fast_exp2(sink - next), share[half] *= shrink;
      }
      share[half] = sum[half] == 0 ? 0 : __fdividef(share[half], sum[half]);
      doubts |= top[half] != -FLT_MAX && !isModerate(top[half]);
    }
    if (!storeRows<T, Count>(args, kOut, item, row, 0, [&](int i) { return out[i] * share[halfOf(i)]; }, doubts)) return;
    const uint32_t half = laneIndex() % 4, query = row + laneIndex() / 4 + 8 * half;
    if (half < 2 && query < args.queries && args.operands[kLogSumExp].data) args.logSumExp(item, query) = naturalLog(half ? top[1] : top[0], half ? sum[1] : sum[0]);
  }
};

template <class T, bool Drops, class S> DEVICE void consume(const FlashArgs& args, S& s, int warp) {
  constexpr bool kWaitsEarly = S::kWarpgroups > 2;  // They have no registers for two steps' weights.
  const Turns<S::kWarpgroups> turns(warp / 4);
  Dropper<Drops, S::kKeys / 2> dropper(args);
  float out[S::kWidth / 2] = {};
  uint32_t weights[S::kKeys / 16][4] = {}, n = 0, blocks = 0;
  Softmax softmax;
  Span ranges[2] = {};
  bool adds = false, ready = false;
  for (Step step = s.plan.take(0); !step.is(kEnd); n++) {
    const uint32_t row = step.query + 16 * warp + laneIndex() / 4;
    const bool first = step.is(kFirst);
    if (first || !ready) {
      if (first) ranges[0] = args.range(step.item, row), ranges[1] = args.range(step.item, row + 8), s.queries.await(blocks);
      if (!ready) s.plan.await(n), s.keys.await(n), s.values.await(n);
    }
    const Step ahead = s.plan.at(n + 1);

    // Step 0 multiplies values that are not there, and nothing uses that product.
    float scores[S::kKeys / 2];
    turns.await();
    multiplyTransposed<T>(scores, s.q, blocks, warp / 4 * 64, s.k, n);
    multiply<T>(out, weights, s.v, n, adds);
    turns.pass();
    dropper.template find<false>(args, step.item, row, step.key);
    const bool full = !step.is(kEdge << warp / 4);
    wgmmaWait<1>(scores);
    s.keys.release(n);
    if constexpr (kWaitsEarly) awaitSums<0>(out), fenceRegisters(weights), s.values.release(n);

    // The weights are computed again, once, if they were too large.
    Softmax before;
    uint32_t fresh[S::kKeys / 16][4];
    float weight[2] = {INFINITY, INFINITY}, shrink[2];
    bool moves = first;
    for (;; moves = true) {
      if (moves || !full) {
        if (!full) maskRows(scores, ranges, uniform(step.key));
        if (first) before = softmax, softmax = {};
        if (moves) softmax.follow(scores, args.factor(), weight, shrink);
      }
      roundSums<T>(fresh, [&](int i) {
        const float p = fast_exp2(fmaf(scores[i], args.factor(), -softmax.top[halfOf(i)]));
        weight[halfOf(i)] = i == 2 * halfOf(i) ? p : weight[halfOf(i)] + p;
        return p;
      });
      if (!__any_sync(kAllLanes, !moves && fmaxf(weight[0], weight[1]) > Softmax::kMostWeight)) break;
    }
    EACH(half, 2) softmax.sum[half] += weight[half];
    step = ahead.forWarp();
    if (step.is(kFirst)) s.queries.release(blocks++);
    ready = s.plan.has(n + 1) & s.keys.has(n + 1) & s.values.has(n + 1);
    if constexpr (!kWaitsEarly) awaitSums<0>(out), fenceRegisters(weights), s.values.release(n);
    EACH(i, S::kKeys / 4) weights[i / 4][i % 4] = dropper.keptOfPair(2 * i, fresh[i / 4][i % 4]);
    if (moves) {
      if (!first) {
        EACH(i, S::kWidth / 2) out[i] *= shrink[halfOf(i)];
      } else if (n > 0) {
        before.finish<T>(args, out, dropper.gain(args), s.plan.at(n - 1), warp);
      }
    }
    if (n > 0) s.plan.release(n - 1);
    adds = !first;
  }
  turns.end();
  if (n == 0) return;
  s.values.await(n);
  multiply<T>(out, weights, s.v, n, adds);
  awaitSums<0>(out);
  softmax.finish<T>(args, out, dropper.gain(args), s.plan.at(n - 1), warp);
}

// load keeps the values a step behind the keys, as the consumers take them.
template <class T, class S> DEVICE void load(const FlashArgs& args, S& s) {
  Loader<T> loader{args, sharedAddress(&s.landed)};
  arrive(s.values.barrier(0));
  for (uint32_t n = 0, blocks = 0;; n++) {
    const Step step = s.plan.take(n);
    if (!step.is(kEnd)) {
      loader.load(s.keys, s.k, n, kK, step.item, step.key);
      if (step.is(kFirst)) loader.load(s.queries, s.q, blocks++, kQ, step.item, step.query);
    }
    if (n > 0) loader.load(s.values, s.v, n, kV, s.plan.at(n - 1).item, s.plan.at(n - 1).key), s.plan.release(n - 1);
    if (step.is(kEnd)) return;
  }
}

template <class T, bool Drops, int Width, int Queries, int Keys> DEVICE void forward(const FlashArgs& args) {
  using S = ForwardStorage<Width, Queries, Keys>;
  runRoles<S, S::kWarpgroups == 2 ? 232 : 160>(args, [&](S& s, int warp) { consume<T, Drops>(args, s, warp); }, [&](S& s, int role) {
    if (role == 0) Planner(args, s.plan).byQueries<Queries, Keys>(kOut);
    if (role == 1) load<T>(args, s);
  });
}
#else
template <class T, bool Drops, int Width, int Queries, int Keys> DEVICE void forward(const FlashArgs&) { __trap(); }
#endif

#define FORWARD(name, T, drops, width, queries, keys) \
  KERNEL(name##_##width##_##T, FlashArgs, 2 * queries + 128, 1) { forward<T, drops, width, queries, keys>(args); }
#define FORWARD_OF(T, ...) FORWARD(flash_forward, T, false, __VA_ARGS__) FORWARD(flash_forward_dropout, T, true, __VA_ARGS__)
#define FORWARD_KERNELS(...) FORWARD_OF(f16, __VA_ARGS__) FORWARD_OF(bf16, __VA_ARGS__)
FORWARD_VARIANTS(FORWARD_KERNELS)
