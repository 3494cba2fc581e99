// flash_backward_WIDTH: the backward pass in five products, for heads of up to 128.
//
// Block:     stays on its multiprocessor, and takes one block of 128 keys after another, past which it streams
//            the bands of queries, for each head of the group. planner → loader → two consumer warpgroups → adders
// Warpgroup: 64 of the keys, with their dK and dV in registers. dS goes through shared memory, and a step later
//            each warpgroup multiplies it for half of the band's dQ, so that the two need not keep pace.
// Adder:     a lane that adds such a half to its float32 sums by TMA, once the block of keys before has
//            done so. The order is fixed, and so are the bits. The first block stores, and the last
//            fetches the sums and writes dQ itself, so no pass clears or rounds them.
//
// Bound by shared memory, which a step keeps busy for about 3,000 cycles where the products take 2,560.
//
// Trusts flash.go: as in forward.cu, and flash_statistics has run.
#include "attention/internal/flash/args.cuh"

#if __CUDA_ARCH__ >= 900
#include "attention/internal/flash/fragments.cuh"
#include "attention/internal/flash/plan.cuh"

// Share is a warpgroup's 64×64 sums of dQ, on their way to or from memory.
using Share = float4[8][kWarpgroup];

template <int Width, int Queries> struct BackwardStorage {
  static constexpr int kWidth = Width, kQueries = Queries, kWarps = 8, kConsumers = kWarps * kWarp;
  static_assert(Width * Queries == 2 * 64 * 64, "a band has two shares");

  Tiles<2, kBlockRows, Width> k;
  Tiles<1, kBlockRows, Width> v;
  Tiles<2, Queries, Width> q, dOut;
  Tiles<2, kBlockRows, Queries> dS;  // transposed
  Share shares[2];
  Statistics<Queries> statistics[2];
  Plan plan;
  Ring<2> keys, queries, dOuts;
  Ring<1> values, adders[2];  // An adder fills its ring when the warpgroup may have the share.
  uint64_t landed;
  uint64_t exchanged;  // Phase n ends when all have written dS of step n, and have read that of the step before.

  DEVICE void init() {
    plan.init(kConsumers + kWarp + 2), keys.init(kConsumers), values.init(kConsumers), queries.init(kConsumers), dOuts.init(kConsumers);
    adders[0].init(kWarpgroup, 1), adders[1].init(kWarpgroup, 1);
    initBarrier(sharedAddress(&landed), kWarp), initBarrier(sharedAddress(&exchanged), kConsumers), fenceAsyncProxy();
  }
};

// storeTile writes a warp's 16 rows of tile n.
template <int N, class To> DEVICE void storeTile(To& tiles, uint32_t n, int warp, const uint32_t (&fragments)[N][4]) {
  const uint32_t lane = laneIndex(), first = tiles.at(n, 16 * warp) + lane % 16 * 128 + (lane / 16 ^ lane % 8) * 16;
  EACH(k, N) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"((first ^ k % 4 * 32) + k / 4 * To::kSlabBytes),
                 "r"(fragments[k][0]), "r"(fragments[k][1]), "r"(fragments[k][2]), "r"(fragments[k][3]) : "memory");
  }
}

template <class T, bool Drops, class S> DEVICE void consume(const FlashArgs& args, S& s, int warp) {
  constexpr int kScores = S::kQueries / 2;
  constexpr int kEarly = 64, kEarlyDeltas = Drops ? 32 : 64;  // queries whose statistics the registers can hold ahead of their use
  const int own = warp / 4, shareRow = S::kWidth == 64 ? 64 * own : 0, shareCol = S::kWidth == 64 ? 0 : 64 * own;
  const uint32_t exchanged = sharedAddress(&s.exchanged);
  Dropper<Drops, kScores> dropper(args);
  const float gain = dropper.gain(args);
  float dK[S::kWidth / 2] = {}, dV[S::kWidth / 2] = {};
  uint32_t n = 0, blocks = 0;  // those that have ended
  uint32_t before = 0;         // the flags of step n − 1

  // These two are for step n − 1. In step 0 they multiply what is not there, and drop it.
  auto startShare = [&](float (&dQ)[32], uint32_t block) __attribute__((always_inline)) {
    const uint64_t left = matrixDescriptor(s.dS.at(n - 1, 0, shareRow), s.dS.kSlabBytes), right = matrixDescriptor(s.k.at(block, 0, shareCol), s.k.kSlabBytes);
    wgmmaFence();
    EACH(k, kBlockRows / 16) wgmma<T, 64, Major::MN, Major::MN>(dQ, left + k * 128, right + k * 128, k > 0);
    wgmmaCommit();
  };
  auto handOn = [&](const float (&dQ)[32]) __attribute__((always_inline)) {
    if (n == 0) return fenceAsyncProxy(), arrive(exchanged);
    float4* const share = &s.shares[own][0][threadIdx.x % kWarpgroup];
    auto release = [&] { fenceAsyncProxy(), s.adders[own].release(n - 1), s.plan.release(n - 1), arrive(exchanged); };
    if (!(before & kCloses)) {
      EACH(i, 8) share[i * kWarpgroup] = {dQ[4 * i], dQ[4 * i + 1], dQ[4 * i + 2], dQ[4 * i + 3]};
      return release();
    }
    const Step step = s.plan.at(n - 1);
    float sums[32] = {};
    if (before >> Step::kFlagBits) {
      EACH(i, 8) reinterpret_cast<float4*>(sums)[i] = share[i * kWarpgroup];
    }
    EACH(i, 32) sums[i] += dQ[i];
    release();
    storeRows<T, 32>(args, kDQ, step.item, step.query + shareRow + warp % 4 * 16, shareCol, [&](int i) { return sums[i] * args.scale; });
  };

  bool ready = false;
  for (uint32_t flags = s.plan.take(0).flags; !(flags & kEnd); n++) {
    const bool adds = !(flags & kFirst);
    const auto& band = s.statistics[n % 2];
    auto key = [&] { return s.plan.at(n).key + 16 * warp + laneIndex() / 4; };
    float p[kScores], dP[kScores], dQ[32];
    if (!ready || !adds) {
      if (!ready) s.plan.await(n), s.queries.await(n), s.dOuts.await(n);
      if (!adds) s.keys.await(blocks), s.values.await(blocks);
    }
    const uint32_t ahead = s.plan.at(n + 1).flags;
    if constexpr (Drops) dropper.template find<true>(args, s.plan.at(n).item, key(), s.plan.at(n).query);
    Columns<S::kQueries> logSumExps;
    logSumExps.load(band.logSumExp, 0, kEarly);
    multiplyTransposed<T>(p, s.k, blocks, 64 * own, s.q, n);
    multiplyTransposed<T>(dP, s.v, 0, 64 * own, s.dOut, n);

    wgmmaWait<1>(p);
    if (flags & kEdge << own) maskColumns(p, band, key());
    logSumExps.load(band.logSumExp, kEarly, S::kQueries);
    EACH(i, kScores) p[i] = fast_exp2(fmaf(p[i], args.factor(), -logSumExps.of(i)));
    Columns<S::kQueries> deltas;
    deltas.load(band.delta, 0, kEarlyDeltas);
    settle(p);
    deltas.load(band.delta, kEarlyDeltas, S::kQueries);
    const uint32_t next = uniform(ahead);
    const bool shared = hasEnded(exchanged, (n - 1) % 2), free = n == 0 || s.adders[own].has(n - 1);
    wgmmaWait<0>(dP);
    if (next & kFirst) s.values.release(blocks);
    uint32_t weights[kScores / 8][4], dS[kScores / 8][4];
    EACH(pair, kScores / 2) {
      auto gradient = [&](int i) { return p[i] * (dropper.keeps(i) ? fmaf(dP[i], gain, -deltas.of(i)) : -deltas.of(i)); };
      dS[pair / 4][pair % 4] = roundPair<T>(gradient(2 * pair), gradient(2 * pair + 1));
      weights[pair / 4][pair % 4] = roundPair<T>(dropper.ifKept(2 * pair, p[2 * pair]), dropper.ifKept(2 * pair + 1, p[2 * pair + 1]));
    }

    // keepAlive settles them, at no cost where the branch is not taken.
    if (!shared) awaitBarrier(exchanged, (n - 1) % 2), keepAlive(dS), keepAlive(weights);
    storeTile(s.dS, n, warp, dS);
    startShare(dQ, blocks - !adds);
    multiply<T>(dK, dS, s.q, n, adds);
    multiply<T>(dV, weights, s.dOut, n, adds);
    if (!free) s.adders[own].await(n - 1);
    wgmmaWait<2>(dQ);
    if (!adds && n > 0) s.keys.release(blocks - 1);
    ready = s.plan.has(n + 1) & s.queries.has(n + 1) & s.dOuts.has(n + 1);
    handOn(dQ);
    wgmmaWait<1>(dK), fenceRegisters(dS);
    s.queries.release(n);
    wgmmaWait<0>(dV), fenceRegisters(weights);
    s.dOuts.release(n);
    before = flags, flags = next;
    if (!(next & kFirst)) continue;
    const Step& last = s.plan.at(n);
    storeRows<T, S::kWidth / 2>(args, kDK, last.item, last.key + 16 * warp, 0, [&](int i) { return dK[i] * args.scale; });
    storeRows<T, S::kWidth / 2>(args, kDV, last.item, last.key + 16 * warp, 0, [&](int i) { return dV[i] * gain; });
    blocks++;
  }
  if (n == 0) return;
  float dQ[32];
  awaitBarrier(exchanged, (n - 1) % 2), s.adders[own].await(n - 1);
  startShare(dQ, blocks - 1);
  wgmmaWait<0>(dQ);
  handOn(dQ);
}

template <class T, class S> DEVICE void load(const FlashArgs& args, S& s) {
  Loader<T> loader{args, sharedAddress(&s.landed)};
  for (uint32_t n = 0, blocks = 0;; n++) {
    const Step step = s.plan.take(n);
    if (step.is(kEnd)) return;
    if (step.is(kFirst)) loader.load(s.keys, s.k, blocks, kK, step.item, step.key);
    loader.load(s.queries, s.q, n, kQ, step.item, step.query, &s.statistics[n % 2]);
    loader.load(s.dOuts, s.dOut, n, kDOut, step.item, step.query);
    if (step.is(kFirst)) loader.load(s.values, s.v, blocks++, kV, step.item, step.key);
    s.plan.release(n);
  }
}

DEVICE void fenceGlobalProxy() { asm volatile("fence.proxy.async.global;" ::: "memory"); }

// Adder is one lane, which moves a warpgroup's shares.
template <class S> class Adder {
  const FlashArgs& args;
  S& s;
  const int own;
  uint32_t* owed = nullptr;  // the turn to pass on when the last share has arrived
  uint32_t next = 0;

  DEVICE uint64_t shareOf(const Step& step) const { return (uint64_t(step.item) * args.bands + step.query / S::kQueries) * 2 + own; }

  DEVICE bool isTurn(const Step& step) const {
    uint32_t now = 0;
    if (step.after()) asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(now) : "l"(args.turns + shareOf(step)) : "memory");
    return now == step.after();
  }

  DEVICE void passTurn() {
    if (!owed) return;
    asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
    fenceGlobalProxy();
    asm volatile("st.release.gpu.global.u32 [%0], %1;" ::"l"(owed), "r"(next) : "memory");
    owed = nullptr;
  }

 public:
  DEVICE Adder(const FlashArgs& args, S& s, int own) : args(args), s(s), own(own) {}

  // The waits of a step would add up to more than it lasts, so the next turn is looked at while TMA reads the share.
  DEVICE void run() {
    Ring<1>& ring = s.adders[own];
    const uint32_t share = sharedAddress(s.shares[own]);
    s.plan.await(0);
    Step step = s.plan.at(0);
    bool inTurn = false;
    for (uint32_t n = 0; !step.is(kEnd); n++) {
      const bool closes = step.is(kCloses), fetches = closes && step.after();
      uint32_t* const turn = args.turns + shareOf(step);
      float4* const sums = args.sums + shareOf(step) * (sizeof(Share) / sizeof(float4));
      if (!fetches) arrive(ring.barrier(n));
      if (!fetches || !inTurn) passTurn();
      while (!inTurn) inTurn = isTurn(step);
      fenceGlobalProxy();
      if (fetches) {
        expectBytes(ring.barrier(n), sizeof(Share)), tmaLoad(s.shares[own], sums, sizeof(Share), ring.barrier(n));
        *turn = 0;  // for a guarded launch
        passTurn();
      } else if (!closes) {
        ring.awaitRoom(n + 1);
        if (step.after()) {
          asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [%0], [%1], %2;" ::"l"(sums), "r"(share), "n"(sizeof(Share)) : "memory");
        } else {
          asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(sums), "r"(share), "n"(sizeof(Share)) : "memory");
        }
        asm volatile("cp.async.bulk.commit_group;" ::: "memory");
        owed = turn, next = step.key / kBlockRows + 1;
      }
      s.plan.await(n), step = s.plan.at(n + 1), s.plan.release(n);
      inTurn = isTurn(step);
      if (closes) ring.awaitRoom(n + 1);
      asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    }
    passTurn();
  }
};

template <class T, bool Drops, int Width, int Queries> DEVICE void backward(const FlashArgs& args) {
  using S = BackwardStorage<Width, Queries>;
  runRoles<S, 240>(args, [&](S& s, int warp) { consume<T, Drops>(args, s, warp); }, [&](S& s, int role) {
    if (role == 0) {
      Planner(args, s.plan).byKeys<Queries>();
    } else if (role == 1) {
      load<T>(args, s);
    } else if (electOne()) {
      Adder<S>(args, s, role % 2).run();
    }
  });
}
#else
template <class T, bool Drops, int Width, int Queries> DEVICE void backward(const FlashArgs&) { __trap(); }
#endif

#define BACKWARD(name, T, drops, width, queries, keys) \
  KERNEL(name##_##width##_##T, FlashArgs, kBackwardThreads, 1) { backward<T, drops, width, queries>(args); }
#define BACKWARD_OF(T, ...) BACKWARD(flash_backward, T, false, __VA_ARGS__) BACKWARD(flash_backward_dropout, T, true, __VA_ARGS__)
#define BACKWARD_KERNELS(...) BACKWARD_OF(f16, __VA_ARGS__) BACKWARD_OF(bf16, __VA_ARGS__)
BACKWARD_VARIANTS(BACKWARD_KERNELS)
