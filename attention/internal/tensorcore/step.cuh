// A warp's view of one step of a main loop: its mask, its bias, its formula and its dropout.
#pragma once

#include "attention/internal/tensorcore/mainloop.cuh"

constexpr double kPreciseLog2E = 1.4426950408889634;
constexpr float kLog2E = kPreciseLog2E;

// A score is scaled and has its row's reference subtracted in one rounding, so the
// top score gives what the reference lost to its own rounding, and not 0. That is
// too much if the reference is large, and such a row takes a guarded main loop.
DEVICE bool isLarge(float reference) { return fabsf(reference) > 0x1p20f; }

// PreciseLogSumExp is a log-sum-exp in base 2, as two terms.
struct PreciseLogSumExp {
  float high, low;

  DEVICE PreciseLogSumExp(double natural) {
    const double precise = natural * kPreciseLog2E;
    high = precise, low = fabsf(high) < 0x1p44f ? precise - high : 0;  // Past that the rest is noise.
  }

  DEVICE float probability(float score, float factor) const { return fast_exp2(__fmul_rn(score, factor) - high - low); }
};

// Step is one or two strips whose columns are in shared memory. A lane has 16
// scores of each.
template <class S> class Step {
  using T = typename S::T;
  using Weights = typename S::Weights;
  static constexpr int kStrips = S::kStrips, kScores = S::kScores;

  const S& loop;
  const TileArgs& args = loop.args;
  const typename S::Cursor& at;
  const typename S::StageMetadata& stage = S::metadata().stages[at.step % 2];
  uint32_t shape[kStrips];  // of the warp's tiles
  uint32_t kept = ~0u;      // a bit for each score that dropout leaves
  uint32_t counted = ~0u;   // and, in a guarded main loop, for each that is an entry above −Inf
  // With a formula: a bit for each score whose bias is −Inf, and the positions of the
  // lane's first row and of its first column in each strip.
  uint32_t barred = 0;
  float rowAt, columnAt[kStrips];
  float queryAt[S::kTransposed ? kScores / 2 : 2];  // of each of the lane's queries, if the mask places them

  static DEVICE int stripOf(int score) { return score / 16; }
  static DEVICE uint32_t inStrip(int score) { return colOf(score % 16); }

  DEVICE char* originOf(Operand o) const { return loop.work().origin[o] + at.groupHead * args.operands[o].headStep; }

  DEVICE void drawDropout() {
    const uint32_t item = loop.work().item + at.groupHead, row = loop.row(0);
    kept = 0;
#pragma unroll S::kCompact ? 1 : 2
    for (int pair = 0; pair < kScores / 4; pair++) {
      const int i = pair / 2 * 8 + pair % 2;
      const uint32_t col = stage.strips[0][stripOf(i)].columns.first + inStrip(i);
      const auto four = S::kTransposed ? args.dropout.words(item, col, row) : args.dropout.words(item, row, col);
#pragma unroll
      for (int w = 0; w < 4; w++) kept |= uint32_t(args.dropout.keeps(four.at[w])) << (S::kTransposed ? 2 * w : w / 2 * 2 + w % 2 * 4) << i;
    }
  }

  template <int Count> DEVICE void add(float (&sums)[Count], Weights& factors, int i, int firstCol, uint32_t present) const {
    if constexpr (S::kGuarded) {
      factors.addGuarded(sums, panel(i), firstCol, present);
    } else {
      factors.addProduct(sums, panel(i), firstCol);
    }
  }

  // eachInTile calls f with each score of a strip, and whether it is an entry.
  template <class F> DEVICE void eachInTile(int s, F f) const {
    const uint32_t* rows = S::schedule(args).shapes + uint64_t(shape[s]) * kSide + loop.inBand(0);
    const uint32_t own[2] = {__ldg(rows) >> colOf(0), __ldg(rows + 8) >> colOf(0)};
    UNROLL_UNLESS(S::kCompact)
    for (int i = 0; i < 16; i++) f(16 * s + i, own[halfOf(i)] >> (i / 4 * 8 + i % 2) & 1);
  }

  DEVICE void findPositions() {
    const int32_t first = S::Modifier::argsOf(args).firstQuery;
    rowAt = int32_t(loop.row(0)) + (S::kTransposed ? 0 : first);
#pragma unroll
    for (int s = 0; s < kStrips; s++) columnAt[s] = int32_t(stage.strips[0][s].columns.first + colOf(0)) + (S::kTransposed ? first : 0);
    if (!S::Modifier::placed()) return;
    UNROLL_UNLESS(S::kCompact)
    for (int j = 0; j < sizeof queryAt / sizeof(float); j++) {
      const int i = j / 2 * 4 + j % 2;
      queryAt[j] = at.modifier.position(S::Modifier::argsOf(args), S::kTransposed ? stage.strips[0][stripOf(i)].columns.first + inStrip(i) : loop.row(j));
    }
  }

 public:
  DEVICE Step(const S& loop, const typename S::Cursor& at) : loop(loop), at(at) {}

  // wanted tells whether the warpgroup has an entry in this step.
  DEVICE bool wanted() const {
    const uint2 shapes = stage.strips[0][threadIdx.x % kStrips].shapes[loop.warp / 4];
    return __any_sync(kAllLanes, (shapes.x | shapes.y) != kEmpty);
  }

  DEVICE typename S::Streamed panel(int i) const { return S::streamed(at.step % 2, i); }
  DEVICE float logSumExp(int score) const { return stage.statistics[stripOf(score)].logSumExp[inStrip(score)]; }
  DEVICE float delta(int score) const { return stage.statistics[stripOf(score)].delta[inStrip(score)]; }

  // overlap does the work that needs no score, while the products run. Every step calls it.
  DEVICE void overlap() {
    loop.fetchAfter(at);
#pragma unroll
    for (int s = 0; s < kStrips; s++) shape[s] = (&stage.strips[0][s].shapes[0].x)[loop.warp / 2];
    if (S::kGeneral && args.dropout.draw) drawDropout();
    if constexpr (S::kModified) findPositions();
  }

  // ifKept returns v, or 0 if dropout takes the score out.
  DEVICE float ifKept(int score, float v) const { return !S::kGeneral || kept >> score & 1 ? v : 0; }

  // ifCounted returns v. In a guarded main loop it returns 0 for a score that takes no part.
  DEVICE float ifCounted(int score, float v) const { return !S::kGuarded || counted >> score & 1 ? v : 0; }

  // weight is exp2(score·factor − reference).
  DEVICE float weight(float score, float factor, float reference) const {
    return fast_exp2(S::kGuarded && isLarge(reference) ? __fmul_rn(score, factor) - reference : fmaf(score, factor, -reference));
  }

  // probability is the weight of score i, given its row's Statistics::logSumExp.
  // For a large one a float is too coarse, so a guarded main loop goes back to the double.
  DEVICE float probability(int i, float score, float factor, float logSumExp) const {
    if (!S::kGuarded || !isnan(logSumExp) || !(counted >> i & 1)) return fast_exp2(fmaf(score, factor, -logSumExp));
    const uint32_t query = S::kTransposed ? stage.strips[0][stripOf(i)].columns.first + inStrip(i) : loop.row(halfOf(i));
    return PreciseLogSumExp(args.logSumExp(originOf(kLogSumExp), query)).probability(score, factor);
  }

  // addWeights starts sums += weights·panel(1), for probabilities after dropout.
  template <int Count> DEVICE void addWeights(float (&sums)[Count], Weights& weights, int firstCol = 0) const {
    add(sums, weights, 1, firstCol, counted & kept);
  }

  // addGradients starts sums += dS·panel(0), for the gradients of the scores.
  template <int Count> DEVICE void addGradients(float (&sums)[Count], Weights& dS, int firstCol = 0) const { add(sums, dS, 0, firstCol, counted); }

  // eachEntry calls f with each score, whether it is an entry, and its place in an operand.
  template <class F> DEVICE void eachEntry(Operand o, F f) const {
    char* const origin = originOf(o);
    const RowOfTile* const entries = S::schedule(args).entries + (uint64_t(at.strip) * 2 * S::kWarpgroups + loop.warp / 2) * kSide;
    UNROLL_UNLESS(S::kCompact)
    for (int i = 0; i < kScores; i++) {
      const uint32_t own = loop.inBand(halfOf(i)), query = S::kTransposed ? inStrip(i) : own, key = S::kTransposed ? own : inStrip(i);
      const auto [before, keys] = sameBits<RowOfTile>(__ldg(reinterpret_cast<const uint2*>(entries + stripOf(i) * S::kRows + query)));
      const uint32_t entry = before + __popc(keys & ((1u << key) - 1));
      f(i, keys >> key & 1, reinterpret_cast<T*>(origin + entry * args.operands[o].step));
    }
  }

  // eachScore calls f with each score of the tiles that are not empty.
  template <class F> DEVICE void eachScore(F f) const {
    auto each = [&](int begin, int end) {
      UNROLL_UNLESS(S::kCompact)
      for (int i = begin; i < end; i++) f(i);
    };
    // Two tiles in one run of code overlap better than one after the other.
    if (kStrips == 2 && shape[0] != kEmpty && shape[kStrips - 1] != kEmpty) return each(0, kScores);
    UNROLL_UNLESS(S::kCompact)
    for (int s = 0; s < kStrips; s++) {
      if (shape[s] != kEmpty) each(16 * s, 16 * s + 16);
    }
  }

  // eachLeftOut calls f with each score that is no entry.
  template <class F> DEVICE void eachLeftOut(F f) const {
    UNROLL_UNLESS(S::kCompact)
    for (int s = 0; s < kStrips; s++) {
      if (shape[s] != kFull) eachInTile(s, [&](int i, bool entry) { if (!entry) f(i); });
    }
  }

  // beforeFormula readies the products for it, and returns what takes its values to base 2.
  DEVICE float beforeFormula(float (&products)[kScores]) {
    if constexpr (S::kGeneral) {
      UNROLL_UNLESS(S::kCompact)
      for (float& product : products) product *= args.scale;
      if (args.operands[kBias].data) {
        eachEntry(kBias, [&](int i, bool present, const T* at) {
          const float bias = widen(present ? *at : T());
          barred |= uint32_t(bias == -INFINITY) << i, products[i] = bias == -INFINITY ? 0 : products[i] + bias;
        });
      }
    }
    if constexpr (S::kGuarded) {
      counted = ~barred;
      eachLeftOut([&](int i) { counted &= ~(1u << i); });
    }
    return S::Modifier::argsOf(args).gain * kLog2E;
  }

  // modified is the formula at score i, whether or not that is an entry.
  DEVICE auto modified(int i, float product) {
    // Scores on one diagonal get the same distance, and share what is computed from it.
    const int down = 8 * halfOf(i), across = i % 16 / 4 * 8 + i % 2;
    const float row = rowAt + down, column = columnAt[stripOf(i)] + across, below = (rowAt - columnAt[stripOf(i)]) + (down - across);
    const bool placed = S::Modifier::placed();
    const float query = placed ? queryAt[S::kTransposed ? i / 4 * 2 + i % 2 : halfOf(i)] : S::kTransposed ? column : row, key = S::kTransposed ? row : column;
    if constexpr (S::kGuarded) {
      const auto m = at.modifier.checkedAt(S::Modifier::argsOf(args), counted >> i & 1, product, query, key);
      counted &= ~(uint32_t(m.value == -INFINITY) << i);
      return m;
    } else {
      auto m = at.modifier.at(product, query, key, placed ? query - key : S::kTransposed ? 0 - below : below);
      if (S::kGeneral && barred >> i & 1) m.value = -INFINITY;
      return m;
    }
  }

  // elementOn returns the element of the table that is read on a diagonal of a strip, by
  // queries. Diagonal 0 starts at the first of the warp's rows.
  DEVICE uint32_t elementOn(int s, int diagonal) const {
    const float query = rowAt - threadIdx.x % kWarp / 4, key = (s ? columnAt[kStrips - 1] : columnAt[0]) + (diagonal - int(colOf(0)));
    return at.modifier.at(0, query, key, query - key).element;
  }

  // differentiate turns the products into probabilities, given each one's Statistics::logSumExp,
  // and returns those that dropout leaves. With a formula, p is then multiplied by its slope.
  template <class LogSumExp> DEVICE Weights differentiate(float (&p)[kScores], LogSumExp logSumExp) {
    if constexpr (S::kModified) {
      const float factor = beforeFormula(p);
      return Weights([&](int i) {
        const auto m = modified(i, p[i]);
        const float weight = probability(i, m.value, factor, logSumExp(i));
        p[i] = weight * m.slope;
        return ifCounted(i, ifKept(i, weight));
      });
    } else {
      const float factor = prepare(p);
      eachScore([&](int i) { p[i] = probability(i, p[i], factor, logSumExp(i)); });
      return Weights([&](int i) { return ifCounted(i, ifKept(i, p[i])); });
    }
  }

  // clearLeftOut follows differentiate, which applies a formula to all pairs. Masking last keeps
  // no slope in a register, and a formula may be NaN where there is no entry.
  template <class... Operands> DEVICE void clearLeftOut(Operands&... operands) const {
    if constexpr (S::kModified && !S::kGuarded) eachLeftOut([&](int i) { (operands.clear(i), ...); });
  }

  // prepare masks the products, and returns what takes them to scores in base 2.
  // In an empty tile they become 0, which stays when eachScore turns the others into weights.
  DEVICE float prepare(float (&scores)[kScores]) {
    float factor = args.scale * kLog2E;
    if constexpr (S::kModified) {
      factor = beforeFormula(scores);
      UNROLL_UNLESS(S::kCompact)
      for (int i = 0; i < kScores; i++) scores[i] = modified(i, scores[i]).value;
    } else if constexpr (S::kGeneral) {
#pragma unroll
      for (float& score : scores) score *= factor;
      factor = 1;
      if (args.operands[kBias].data) {
        eachEntry(kBias, [&](int i, bool present, const T* at) {
          const float bias = widen(present ? *at : T());
          scores[i] = S::kGuarded && bias == -INFINITY ? bias : fmaf(bias, kLog2E, scores[i]);
        });
      }
    }
    UNROLL_UNLESS(S::kCompact)
    for (int s = 0; s < kStrips; s++) {
      if (shape[s] == kFull) continue;
      if (shape[s] == kEmpty) {
        UNROLL_UNLESS(S::kCompact)
        for (int i = 0; i < 16; i++) scores[16 * s + i] = 0;
        continue;
      }
      eachInTile(s, [&](int i, bool entry) { scores[i] = entry ? scores[i] : -INFINITY; });
    }
    if constexpr (S::kGuarded) {
      counted = 0;
      UNROLL_UNLESS(S::kCompact)
      for (int i = 0; i < kScores; i++) counted |= uint32_t(shape[stripOf(i)] != kEmpty && scores[i] != -INFINITY) << i;
    }
    return factor;
  }
};
