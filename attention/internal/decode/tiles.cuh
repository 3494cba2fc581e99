// Attention on the tensor cores, in half precision.
//
// Block: a tile of up to 64 rows. It streams the keys and values through a ring of stages in
//        shared memory, by cp.async, which clears what lies past a width.
// Warp:  16 of the rows, as the left operand of mma.sync. In decoding they are the heads of a group,
//        and the block has no other warp, so that nothing waits but for memory.
// Lane:  two rows, and of each two columns in every eight.
//
// A row's result owes nothing to the other rows: it keeps its own exact maximum, and a step
// in which it has no entry leaves its sums as they are. In an invariant call its steps start
// at its own first key too, so rows that disagree on that take separate passes.
//
// A weight of 0 does not stop a NaN or an infinity. So a block whose sums are not all finite does
// its piece again with guards, which leave the bits of the other rows as they were.
#pragma once

#include "attention/internal/decode/softmax.cuh"
#include "internal/kernel/ampere.cuh"

#if __CUDA_ARCH__ >= 800

extern __shared__ __align__(128) char ringMemory[];

// A lane's sum i belongs to its row rowOfSum(i), and to column colOfSum(i). sumOf is the jth of a row.
DEVICE int rowOfSum(int i) { return i / 2 % 2; }
DEVICE uint32_t colOfSum(int i) { return i / 4 * 8 + threadIdx.x % 4 * 2 + i % 2; }
DEVICE int sumOf(int half, int j) { return j / 2 * 4 + 2 * half + j % 2; }

DEVICE uint32_t warpLeast(uint32_t a, uint32_t b) { return __reduce_min_sync(kAllLanes, min(a, b)); }
DEVICE uint32_t warpMost(uint32_t a, uint32_t b) { return __reduce_max_sync(kAllLanes, max(a, b)); }

// blockLeast gives all threads the least of their warps' numbers. The ring must be idle.
DEVICE uint32_t blockLeast(uint32_t v) {
  if (blockDim.x == kWarp) return v;
  uint32_t* const ofWarps = reinterpret_cast<uint32_t*>(ringMemory);
  __syncthreads();
  if (threadIdx.x % kWarp == 0) ofWarps[threadIdx.x / kWarp] = v;
  __syncthreads();
  return warpLeast(v, ofWarps[min(threadIdx.x % kWarp, blockDim.x / kWarp - 1)]);
}

// Stage is the keys of a step, and then its values. The packs of a row are swizzled, so that
// the same pack of eight rows lies in eight different banks.
template <class T, int Width, int Keys> struct Stage {
  static constexpr uint32_t kRowBytes = Width * sizeof(T), kValues = Keys * kRowBytes, kBytes = 2 * kValues;
  using Pair = typename KeyRows<T>::Pair;

  uint32_t start;  // in the ring

  static DEVICE uint32_t offset(uint32_t row, uint32_t pack) { return row * kRowBytes + (pack ^ row % 8) * 16; }
  DEVICE uint32_t address() const { return __cvta_generic_to_shared(ringMemory) + start; }
  DEVICE T& element(uint32_t part, uint32_t row, uint32_t col) const { return reinterpret_cast<T*>(ringMemory + start + part + offset(row, col / 8))[col % 8]; }

  // fill starts to load the rows, of which each lane of a warp has looked up one. Those of a bad page are zeros.
  DEVICE void fill(const DecodeArgs& args, Pair own) const {
    const uint32_t found = __ballot_sync(kAllLanes, own.found), warp = threadIdx.x / kWarp;
    if (RARE(!args.inPacks | (found != kAllLanes))) return fillByElements(args, own, found, warp);
    if (blockDim.x == kWarp) return fillRows<Keys>(args, own, 0);
#pragma unroll 1
    for (uint32_t part = warp; part < kMostWarps; part += blockDim.x / kWarp) fillRows<Keys / kMostWarps>(args, own, part * (Keys / kMostWarps));
  }

  // In fillRows eight lanes take 128 bytes of a row.
  template <int Rows> DEVICE void fillRows(const DecodeArgs& args, Pair own, uint32_t first) const {
    const uint32_t pack = threadIdx.x % 8, row = first + threadIdx.x % kWarp / 8;
    const T *keys[Rows / 4], *values[Rows / 4];
    EACH(i, Rows / 4) keys[i] = fromLane(own.key, row + 4 * i) + 8 * pack, values[i] = fromLane(own.value, row + 4 * i) + 8 * pack;
    EACH(i, Rows / 4) EACH(line, Width / 64) {
      const uint32_t to = address() + offset(row + 4 * (i % 2), pack) + i / 2 * 8 * kRowBytes + line * 128, col = line * 64 + 8 * pack;
      copy_async<16>(to, keys[i] + line * 64, col < args.width ? 16 : 0);
      copy_async<16>(to + kValues, values[i] + line * 64, col < args.valueWidth ? 16 : 0);
    }
  }

  DEVICE void fillByElements(const DecodeArgs& args, Pair own, uint32_t found, uint32_t warp) const {
#pragma unroll 1
    for (uint32_t row = warp; row < Keys; row += blockDim.x / kWarp) {
      const T *const key = fromLane(own.key, row), *const value = fromLane(own.value, row);
#pragma unroll 1
      for (uint32_t col = threadIdx.x % kWarp; col < Width; col += kWarp) {
        const T k = found >> row & 1 && col < args.width ? key[col * args.operands[kK].colStep] : T();
        const T v = found >> row & 1 && col < args.valueWidth ? value[col * args.operands[kV].colStep] : T();
        element(0, row, col) = k, element(kValues, row, col) = v;
      }
    }
  }

  // fragment reads 16×16 elements as the right operands of two products.
  template <bool OfValues> DEVICE void fragment(uint32_t (&to)[4], int row, int col) const {
    const uint32_t minor = threadIdx.x / 8 % 2, major = threadIdx.x / 16 % 2;
    const uint32_t own = address() + offset(threadIdx.x % 8 + 8 * (OfValues ? minor : major), OfValues ? major : minor);
    load_square<OfValues>(to, (own ^ col % 64 * 2) + col / 64 * 128 + row * kRowBytes + (OfValues ? kValues : 0));
  }
};

template <class T> DEVICE uint32_t roundedPair(float a, float b) {
  return std::is_same_v<T, f16> ? sameBits<uint32_t>(__floats2half2_rn(a, b)) : sameBits<uint32_t>(__floats2bfloat162_rn(a, b));
}

// Sums is the online softmax of a warp's rows over a chunk. Those of a row that takes no part hold anything.
template <class T, int Width, int Keys, class Scorer, bool Guarded> struct Sums {
  static constexpr int kScores = Keys / 2, kSums = Width / 2;
  using Stage = ::Stage<T, Width, Keys>;

  const Row (&rows)[2];
  const Scorer scorers[2];
  uint32_t q[Width / 16][4];
  float out[kSums] = {};
  Softmax<float> part[2] = {Softmax<float>::empty(), Softmax<float>::empty()};  // the sums are a lane's own

  DEVICE void loadQueries(const DecodeArgs& args, uint32_t sequence) {
    EACH(half, 2) {
      const uint32_t width = rows[half].lo < rows[half].hi ? args.width : 0;
      const uint32_t* const from = reinterpret_cast<const uint32_t*>(args.at<T>(kQ, sequence, rows[half].head, rows[half].token)) + threadIdx.x % 4;
      EACH(i, Width / 8) q[i / 2][i % 2 * 2 + half] = 8 * i < width ? from[4 * i] : 0;
    }
  }

  static DEVICE float weight(float score, float top) { return fast_exp2((score - top) * 1.44269504f); }

  // findScores gives −Inf to the pairs that are no entries, of which only a step at an edge has any that matter.
  DEVICE void findScores(float (&scores)[kScores], Stage stage, uint32_t first, bool edge) const {
    float products[kScores] = {};
    EACH(k, Width / 16) EACH(n, Keys / 16) {
      uint32_t b[4];
      stage.template fragment<false>(b, 16 * n, 16 * k);
      mma<T>(products + 8 * n, q[k], b[0], b[1]), mma<T>(products + 8 * n + 4, q[k], b[2], b[3]);
    }
    EACH(i, kScores) scores[i] = scorers[rowOfSum(i)](products[i], first + colOfSum(i));
    if (Guarded || RARE(edge)) {
      EACH(i, kScores) {
        const Row& row = rows[rowOfSum(i)];
        if (first + colOfSum(i) - row.lo >= row.hi - row.lo) scores[i] = -INFINITY;
      }
    }
    if constexpr (Guarded) {
#pragma unroll 1
      for (int i = 0; i < kScores; i++) {
        if (isnan(pick(scores, i))) (rowOfSum(i) ? scorers[1] : scorers[0]).report(pick(products, i), first + colOfSum(i));
      }
    }
  }

  // pick compares, since an index would move the array out of the registers.
  static DEVICE float pick(const float (&values)[kScores], int index) {
    float value = 0;
    EACH(i, kScores) value = i == index ? values[i] : value;
    return value;
  }

  // addNotFinite adds the values that are not finite, only where there is an entry.
  DEVICE void addNotFinite(const float (&scores)[kScores], Stage stage) {
#pragma unroll 1
    for (int key = 0; key < Keys; key++) {
      EACH(half, 2) {
        const float score = __shfl_sync(kAllLanes, pick(scores, sumOf(half, key / 8 * 2 + key % 2)), key % 8 / 2, 4);
        const float factor = widen(narrow<T>(weight(score, part[half].top)));
        EACH(j, kSums / 2) {
          const float x = widen(stage.element(Stage::kValues, key, colOfSum(sumOf(half, j))));
          if (score != -INFINITY && !isfinite(x)) out[sumOf(half, j)] += factor * x;
        }
      }
    }
  }

  // step adds the keys of a stage, which start at first.
  DEVICE void step(Stage stage, uint32_t first, bool edge) {
    float scores[kScores], most[2] = {part[0].top, part[1].top};
    findScores(scores, stage, first, edge);
    EACH(i, kScores) most[rowOfSum(i)] = fmaxf(most[rowOfSum(i)], scores[i]);
    // The vote only saves time: a row whose maximum stays is multiplied by 1.
    if (__any_sync(kAllLanes, (most[0] > part[0].top) | (most[1] > part[1].top))) {
      float shrink[2];
      EACH(half, 2) {
        const float top = allReduceUp(most[half], 1, 4, Larger{});
        shrink[half] = weight(part[half].top, top), part[half] = {top, times(part[half].sum, shrink[half])};
      }
      EACH(i, kSums) out[i] *= shrink[rowOfSum(i)];
    }
    uint32_t weights[Keys / 16][4], leftOut = 0;
    EACH(pair, kScores / 2) {
      Softmax<float>& own = part[pair % 2];
      const float a = weight(scores[2 * pair], own.top), b = weight(scores[2 * pair + 1], own.top);
      own.sum += a + b, weights[pair / 4][pair % 4] = roundedPair<T>(a, b);
    }
    EACH(k, Keys / 16) EACH(n, Width / 16) {
      uint32_t b[4];
      stage.template fragment<true>(b, 16 * k, 16 * n);
      if constexpr (Guarded) {
        constexpr uint32_t kExponents = std::is_same_v<T, f16> ? 0x7c007c00 : 0x7f807f80, kSigns = 0x80008000;
        for (uint32_t& pair : b) {
          const uint32_t notFinite = ((pair & kExponents) + (kSigns - kExponents)) & kSigns;
          leftOut |= notFinite, pair &= ~(notFinite - (notFinite >> 15));
        }
      }
      mma<T>(out + 8 * n, weights[k], b[0], b[1]), mma<T>(out + 8 * n + 4, weights[k], b[2], b[3]);
    }
    if (Guarded && __any_sync(kAllLanes, leftOut)) addNotFinite(scores, stage);
  }

  // finite is false if one of a row's sums is not. Four chains of additions overlap.
  DEVICE bool finite(int half) const {
    float chains[4] = {part[half].sum};
    EACH(j, kSums / 2) chains[j % 4] += out[sumOf(half, j)];
    return isfinite((chains[0] + chains[1]) + (chains[2] + chains[3]));
  }

  DEVICE void clear(int half) {
    part[half] = Softmax<float>::empty();
    EACH(j, kSums / 2) out[sumOf(half, j)] = 0;
  }
};

// inPhase reorders the tokens under a sliding window, each of which would need a pass of its own.
// A tile gets tokens that lie a step apart, whose steps therefore start at the same keys.
__device__ __noinline__ uint32_t inPhase(const DecodeArgs& args, uint32_t sequence, Span span, uint32_t head, uint32_t token, uint32_t step) {
  if (token >= span.count) return token;
  const uint32_t most = max(args.group.divide(args.tileRows.value), 1), past = token % (most * step), first = token - past;
  const uint32_t together = min(most, (span.count - first) / step), tokens = together * step;
  const auto slides = [&](uint32_t at) { return rowOf(args, sequence, span, head, first + at).lo == rowOf(args, sequence, span, head, first + at - 1).lo + 1; };
  return past < tokens && (slides(tokens / 2) || slides(tokens - 1)) ? first + past % together * step + past / together : token;
}

// Total is what a lane has joined of its two rows, if the keys are not split. It lies in local memory.
template <int Width> using Total = Pack<float, 4>[2][Width / 16];

// Tile is a block's work on a piece.
template <class T, int Width, int Keys, class Scorer, bool Guarded> struct Tile {
  using Sums = ::Sums<T, Width, Keys, Scorer, Guarded>;
  using Stage = typename Sums::Stage;
  static constexpr uint32_t kNever = UINT32_MAX;

  const DecodeArgs& args;
  const Piece& piece;
  Total<Width>& total;
  const Row rows[2] = {rowAt(place(0)), rowAt(place(1))};
  Softmax<float> whole[2] = {Softmax<float>::empty(), Softmax<float>::empty()};
  bool finite = true;

  static DEVICE uint32_t place(int half) { return threadIdx.x / kWarp * kWarpRows + threadIdx.x % kWarp / 4 + 8 * half; }

  DEVICE Row rowAt(uint32_t place) const {
    return piece.row(args, place, [&](uint32_t head, uint32_t token) {
      return RARE(args.invariant && !args.partials) ? inPhase(args, piece.sequence, piece.span, head, token, Keys) : token;
    });
  }

  // endChunk hands on a row's sums over the chunk that has a key.
  DEVICE void endChunk(const Sums& sums, int half, uint32_t key, Softmax<float> part) {
    finite &= sums.finite(half);
    if (args.partials) {
      const Partial<float> partial(args, piece.slot + (args.invariant ? (key - rows[half].lo) / kChunkKeys : 0), place(half));
      EACH(j, Width / 8) partial.values<2>(colOfSum(4 * j)) = {sums.out[sumOf(half, 2 * j)], sums.out[sumOf(half, 2 * j + 1)]};
      if (threadIdx.x % 4 == 0) partial.softmax() = part;
    } else {
      const Blend<float> blend = whole[half].join(part);
      EACH(i, Width / 16) {
        Pack<float, 4> four = total[half][i];
        EACH(j, 4) four.at[j] = blend(four.at[j], sums.out[sumOf(half, 4 * i + j)]);
        total[half][i] = four;
      }
    }
  }

  // pass takes the live rows through their keys, of which the first is begin. It counts keys from there.
  DEVICE void pass(uint32_t begin, const bool (&live)[2]) {
    const auto ofLive = [&](int half, uint32_t key, uint32_t otherwise) { return live[half] ? key - begin : otherwise; };
    const uint32_t end = warpMost(ofLive(0, rows[0].hi, 0), ofLive(1, rows[1].hi, 0)), length = ~blockLeast(~end);

    KeyRows<T> cache(args, piece, begin, begin + length - 1);

    // The warp has work from start up to end, and between the edges all its rows take every key.
    const uint32_t start = min(warpLeast(ofLive(0, rows[0].lo, kNever), ofLive(1, rows[1].lo, kNever)) / Keys * Keys, end);
    const uint32_t edges[2] = {warpMost(ofLive(0, rows[0].lo, 0), ofLive(1, rows[1].lo, 0)), warpLeast(ofLive(0, rows[0].hi, kNever), ofLive(1, rows[1].hi, kNever))};
    // A row's chunk is due at the step that ends it.
    const auto lastOf = [&](int half) { return (rows[half].hi - 1 - begin) / Keys * Keys; };
    uint32_t due[2];
    EACH(half, 2) due[half] = live[half] ? min(lastOf(half), args.invariant ? rows[half].lo - begin + kChunkKeys - Keys : kNever) : kNever;
    uint32_t firstDue = warpLeast(due[0], due[1]);

    awaitPriorGrid();
    Sums sums = {rows, {Scorer(args, piece.sequence, rows[0]), Scorer(args, piece.sequence, rows[1])}};
    sums.loadQueries(args, piece.sequence);

    constexpr uint32_t kLag = (kStages - 1) * Keys;
    Stage stage = {0};
#pragma unroll 1
    for (uint32_t ahead = 0; ahead < length + kLag; ahead += Keys) {
      await_copies<kStages - 2>();
      __syncthreads();
      if (ahead < length) stage.fill(args, cache.pairOf(begin + ahead, threadIdx.x % Keys));
      commit_copies();
      stage.start = stage.start + Stage::kBytes == kStages * Stage::kBytes ? 0 : stage.start + Stage::kBytes;
      const uint32_t at = ahead - kLag;
      if (at - start >= end - start) continue;
      sums.step(stage, begin + at, (at < edges[0]) | (at + Keys > edges[1]));
      if (!RARE(at == firstDue)) continue;
      EACH(half, 2) {
        const Softmax<float> part = {sums.part[half].top, allReduceUp(sums.part[half].sum, 1, 4)};
        if (due[half] != at) continue;
        endChunk(sums, half, begin + at, part), sums.clear(half);
        due[half] = at == lastOf(half) ? kNever : min(at + kChunkKeys, lastOf(half));
      }
      firstDue = warpLeast(due[0], due[1]);
    }
    cache.reportBadPage();
  }

  DEVICE void store() {
    awaitPriorGrid();
    EACH(half, 2) {
      const Row& row = rows[half];
      if (row.token >= args.tokens) continue;
      const float share = whole[half].finish(args, piece.sequence, row, threadIdx.x % 4 == 0);
      uint32_t* const to = reinterpret_cast<uint32_t*>(args.at<T>(kOut, piece.sequence, row.head, row.token)) + threadIdx.x % 4;
#pragma unroll 2
      for (int i = 0; 16 * i < args.valueWidth; i++) {
        const Pack<float, 4> four = total[half][i];
        to[8 * i] = roundedPair<T>(times(four.at[0], share), times(four.at[1], share));
        if (16 * i + 8 < args.valueWidth) to[8 * i + 4] = roundedPair<T>(times(four.at[2], share), times(four.at[3], share));
      }
    }
  }

  // run returns false if the piece must be done again with guards.
  DEVICE bool run() {
    if (!args.partials) {
#pragma unroll 1
      for (int i = 0; i < Width / 16; i++) total[0][i] = total[1][i] = {};
    }
    uint32_t firsts[2];  // of the rows that wait for a pass
    EACH(half, 2) firsts[half] = rows[half].lo < rows[half].hi ? rows[half].lo : kNever;
    for (uint32_t begin; (begin = blockLeast(warpLeast(firsts[0], firsts[1]))) != kNever;) {
      bool live[2];
      EACH(half, 2) {
        live[half] = (firsts[half] != kNever) & (!args.invariant | ((firsts[half] - begin) % Keys == 0));
        firsts[half] = live[half] ? kNever : firsts[half];
      }
      pass(begin, live);
    }
    if (!Guarded && !__syncthreads_and(finite)) return false;
    if (!args.partials) store();
    return true;
  }
};

// runGuarded is a call, so that its needs do not weigh on the registers of the unguarded main loop.
template <class T, int Width, int Keys, class Scorer> __device__ __noinline__ void runGuarded(const DecodeArgs& args, Piece piece, Total<Width>& total) {
  Scorer::declare(args);
  Tile<T, Width, Keys, Scorer, true>{args, piece, total}.run();
}

template <class T, int Width, int Keys, class Scorer> DEVICE void attendTiles(const DecodeArgs& args) {
  Total<Width> total;
  eachPiece(args, [&](const Piece& piece) {
    if (RARE(!(Tile<T, Width, Keys, Scorer, false>{args, piece, total}.run()))) runGuarded<T, Width, Keys, Scorer>(args, piece, total);
  });
}

#endif
