// Attention on the tensor cores, in half precision.
//
// Block: a tile of up to 64 rows. It streams the keys and values through a ring of stages in
//        shared memory, by cp.async, which clears what lies past a range or a width.
// Warp:  16 of the rows, as the left operand of mma.sync. In decoding they are the heads of a group,
//        and the block has no other warp, so that nothing waits but for memory.
// Lane:  two rows, and of each two columns in every eight.
//
// A row's result owes nothing to the other rows: it keeps its own exact maximum, and a step
// in which it has no entry leaves its sums as they are. In an invariant call its steps start
// at its own first key too, so rows that disagree on that take separate passes.
#pragma once

#include "attention/internal/decode/softmax.cuh"
#include "internal/kernel/ampere.cuh"

extern __shared__ __align__(128) char ringMemory[];

// A lane's sum i belongs to its row rowOfSum(i), and to column colOfSum(i).
DEVICE int rowOfSum(int i) { return i / 2 % 2; }
DEVICE uint32_t colOfSum(int i) { return i / 4 * 8 + threadIdx.x % 4 * 2 + i % 2; }

// Stage is the keys of a step, and then its values. The packs of a row are swizzled, so that
// the same pack of eight rows lies in eight different banks.
template <class T, int Width, int Keys> struct Stage {
  static constexpr uint32_t kRowBytes = Width * sizeof(T), kValues = Keys * kRowBytes, kBytes = 2 * kValues;

  uint32_t start;  // in the ring

  static DEVICE uint32_t offset(uint32_t row, uint32_t pack) { return row * kRowBytes + (pack ^ row % 8) * 16; }
  DEVICE uint32_t address() const { return __cvta_generic_to_shared(ringMemory) + start; }
  DEVICE T& element(uint32_t part, uint32_t row, uint32_t col) const { return reinterpret_cast<T*>(ringMemory + start + part + offset(row, col / 8))[col % 8]; }

  // fill starts to load the rows, of which each lane has found one. Eight lanes take 128 bytes of a row.
  DEVICE void fill(const DecodeArgs& args, typename KeyRows<T>::Pair own) const {
    const uint32_t pack = threadIdx.x % 8;
    if (!args.inPacks) return fillByElements(args, own);
#pragma unroll 2
    for (uint32_t row = threadIdx.x / 8; row < Keys; row += blockDim.x / 8) {
      const T *const key = fromLane(own.key, row), *const value = fromLane(own.value, row);
      const uint32_t to = address() + offset(row, pack);
      EACH(line, Width / 64) {
        const uint32_t col = line * 64 + pack * 8;
        copy_async<16>(to + line * 128, key + col, key && col < args.width ? 16 : 0);
        copy_async<16>(to + line * 128 + kValues, value + col, value && col < args.valueWidth ? 16 : 0);
      }
    }
  }

  DEVICE void fillByElements(const DecodeArgs& args, typename KeyRows<T>::Pair own) const {
#pragma unroll 1
    for (uint32_t row = threadIdx.x / kWarp; row < Keys; row += blockDim.x / kWarp) {
      const T *const key = fromLane(own.key, row), *const value = fromLane(own.value, row);
#pragma unroll 2
      for (uint32_t col = threadIdx.x % kWarp; col < Width; col += kWarp) {
        element(0, row, col) = key && col < args.width ? key[col * args.operands[kK].colStep] : T();
        element(kValues, row, col) = value && col < args.valueWidth ? value[col * args.operands[kV].colStep] : T();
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

template <class T> DEVICE uint32_t pairOf(T a, T b) { return sameBits<uint32_t>(Pack<T, 2>{a, b}); }

template <class T> DEVICE uint32_t roundedPair(float a, float b) {
  return std::is_same_v<T, f16> ? sameBits<uint32_t>(__floats2half2_rn(a, b)) : sameBits<uint32_t>(__floats2bfloat162_rn(a, b));
}

// Pass is the online softmax of some of a warp's rows, which are live until their last key.
// The sums of the others hold anything.
template <class T, int Width, int Keys, class Scorer> struct Pass {
  static constexpr int kScores = Keys / 2, kSums = Width / 2;
  using Stage = ::Stage<T, Width, Keys>;

  const Row (&rows)[2];
  const Scorer (&scorers)[2];
  bool live[2];
  uint32_t q[Width / 16][4];
  float out[kSums] = {};
  Softmax<float> part[2] = {Softmax<float>::empty(), Softmax<float>::empty()};  // the sums are a lane's own

  DEVICE void loadQueries(const DecodeArgs& args, uint32_t sequence) {
    EACH(half, 2) {
      const T* const from = args.at<T>(kQ, sequence, rows[half].head, rows[half].token);
      const auto element = [&](uint32_t col) { return live[half] && col < args.width ? from[col] : T(); };
      EACH(i, Width / 8) q[i / 2][i % 2 * 2 + half] = pairOf(element(colOfSum(4 * i)), element(colOfSum(4 * i + 1)));
    }
  }

  static DEVICE float weight(float score, float top) { return fast_exp2((score - top) * 1.44269504f); }
  DEVICE bool takes(int half, uint32_t key) const { return key - rows[half].lo < rows[half].hi - rows[half].lo; }

  // findScores gives −Inf to the pairs of live rows that are no entries.
  DEVICE void findScores(float (&scores)[kScores], Stage stage, uint32_t first) const {
    float products[kScores] = {};
    EACH(k, Width / 16) EACH(n, Keys / 16) {
      uint32_t b[4];
      stage.template fragment<false>(b, 16 * n, 16 * k);
      mma<T>(products + 8 * n, q[k], b[0], b[1]), mma<T>(products + 8 * n + 4, q[k], b[2], b[3]);
    }
    EACH(i, kScores) scores[i] = scorers[rowOfSum(i)](products[i], first + colOfSum(i));
    const auto partly = [&](int half) { return live[half] && (first < rows[half].lo || first + Keys > rows[half].hi); };
    if (partly(0) || partly(1)) {
      EACH(i, kScores) scores[i] = takes(rowOfSum(i), first + colOfSum(i)) ? scores[i] : -INFINITY;
    }
    if constexpr (Scorer::kModifies) {
      bool suspect = false;
      EACH(i, kScores) suspect |= live[rowOfSum(i)] && isnan(scores[i]);
      if (!suspect) return;
      float inMemory[kScores];
      EACH(i, kScores) inMemory[i] = products[i];
      EACH(half, 2) {
#pragma unroll 1
        for (int j = 0; j < kScores / 2; j++) {
          const int i = j / 2 * 4 + 2 * half + j % 2;
          if (live[half] && takes(half, first + colOfSum(i))) scorers[half].report(inMemory[i], first + colOfSum(i));
        }
      }
    }
  }

  template <class Filter> DEVICE void addValues(const uint32_t (&weights)[Keys / 16][4], Stage stage, Filter filter) {
    EACH(k, Keys / 16) EACH(n, Width / 16) {
      uint32_t b[4];
      stage.template fragment<true>(b, 16 * k, 16 * n);
      mma<T>(out + 8 * n, weights[k], filter(b[0]), filter(b[1])), mma<T>(out + 8 * n + 4, weights[k], filter(b[2]), filter(b[3]));
    }
  }

  // addNotFinite adds the values that are not finite, only where there is an entry.
  DEVICE void addNotFinite(const float (&scores)[kScores], Stage stage) {
    float inMemory[kScores];
    EACH(i, kScores) inMemory[i] = scores[i];
#pragma unroll 1
    for (int key = 0; key < Keys; key++) {
      EACH(half, 2) {
        const float score = __shfl_sync(kAllLanes, inMemory[key / 8 * 4 + 2 * half + key % 2], key % 8 / 2, 4);
        if (score == -INFINITY) continue;
        const float factor = widen(narrow<T>(weight(score, part[half].top)));
        EACH(j, kSums / 2) {
          const int i = j / 2 * 4 + 2 * half + j % 2;
          const float x = widen(stage.element(Stage::kValues, key, colOfSum(i)));
          if (!isfinite(x)) out[i] += factor * x;
        }
      }
    }
  }

  // step adds the keys of a stage, which start at first.
  DEVICE void step(Stage stage, uint32_t first) {
    float scores[kScores], most[2] = {part[0].top, part[1].top}, least[2] = {};
    findScores(scores, stage, first);
    EACH(i, kScores) most[rowOfSum(i)] = fmaxf(most[rowOfSum(i)], scores[i]), least[rowOfSum(i)] = fminf(least[rowOfSum(i)], scores[i]);
    // The vote only saves time: a row whose maximum stays is multiplied by 1.
    if (__any_sync(kAllLanes, most[0] > part[0].top || most[1] > part[1].top)) {
      float shrink[2];
      EACH(half, 2) {
        const float top = allReduceUp(most[half], 1, 4, Larger{});
        shrink[half] = weight(part[half].top, top), part[half] = {top, times(part[half].sum, shrink[half])};
      }
      EACH(i, kSums) out[i] *= shrink[rowOfSum(i)];
    }
    uint32_t weights[Keys / 16][4];
    EACH(pair, kScores / 2) {
      Softmax<float>& own = part[pair % 2];
      const float a = weight(scores[2 * pair], own.top), b = weight(scores[2 * pair + 1], own.top);
      own.sum += a + b, weights[pair / 4][pair % 4] = roundedPair<T>(a, b);
    }
    if (!__any_sync(kAllLanes, live[0] && least[0] == -INFINITY || live[1] && least[1] == -INFINITY)) {
      return addValues(weights, stage, [](uint32_t pair) { return pair; });
    }
    // A weight of 0 would not stop a NaN or an infinity.
    constexpr uint32_t kExponents = std::is_same_v<T, f16> ? 0x7c007c00 : 0x7f807f80, kSigns = 0x80008000;
    uint32_t leftOut = 0;
    addValues(weights, stage, [&](uint32_t pair) {
      const uint32_t notFinite = ((pair & kExponents) + (kSigns - kExponents)) & kSigns;
      leftOut |= notFinite;
      return pair & ~(notFinite - (notFinite >> 15));
    });
    if (__any_sync(kAllLanes, leftOut)) addNotFinite(scores, stage);
  }
};

// blockLeast gives all threads the least of their numbers. The ring must be idle.
DEVICE uint32_t blockLeast(uint32_t v) {
  const auto least = [](uint32_t a, uint32_t b) { return min(a, b); };
  v = allReduce(v, kWarp, least);
  if (blockDim.x == kWarp) return __syncwarp(), v;
  uint32_t* const ofWarps = reinterpret_cast<uint32_t*>(ringMemory);
  __syncthreads();
  if (threadIdx.x % kWarp == 0) ofWarps[threadIdx.x / kWarp] = v;
  __syncthreads();
  v = allReduce(ofWarps[min(threadIdx.x % kMostWarps, blockDim.x / kWarp - 1)], kMostWarps, least);
  __syncthreads();
  return v;
}

// inPhase reorders the tokens under a sliding window, each of which would need a pass of its own.
// A tile gets tokens that lie a step apart, whose steps therefore start at the same keys.
template <int Keys> DEVICE uint32_t inPhase(const DecodeArgs& args, const Piece& piece, uint32_t head, uint32_t token) {
  if (!args.invariant || args.partials || token >= piece.span.count) return token;
  const uint32_t most = max(args.group.divide(args.tileRows.value), 1), past = token % (most * Keys), first = token - past;
  const uint32_t together = min(most, (piece.span.count - first) / Keys), tokens = together * Keys;
  const auto slides = [&](uint32_t at) {
    return rowOf(args, piece.sequence, piece.span, head, first + at).lo == rowOf(args, piece.sequence, piece.span, head, first + at - 1).lo + 1;
  };
  return past < tokens && (slides(tokens / 2) || slides(tokens - 1)) ? first + past % together * Keys + past / together : token;
}

template <class T, int Width, int Keys, class Scorer> DEVICE void attendTiles(const DecodeArgs& args) {
  using Pass = ::Pass<T, Width, Keys, Scorer>;
  using Stage = typename Pass::Stage;
  eachPiece(args, [&](const Piece& piece) {
    const auto place = [](int half) { return threadIdx.x / kWarp * kWarpRows + threadIdx.x % kWarp / 4 + 8 * half; };
    const auto order = [&](uint32_t head, uint32_t token) { return inPhase<Keys>(args, piece, head, token); };
    const Row rows[2] = {piece.row(args, place(0), order), piece.row(args, place(1), order)};
    const auto scorerOf = [&](const Row& row) { return Scorer(args, piece.sequence, row); };
    const Scorer scorers[2] = {scorerOf(rows[0]), scorerOf(rows[1])};
    const KeyRows<T> cache(args, piece);

    // What is joined so far lies in local memory, and only if the keys are not split.
    Pack<float, 4> total[2][Width / 16];
    Softmax<float> whole[2] = {Softmax<float>::empty(), Softmax<float>::empty()};
    if (!args.partials) {
#pragma unroll 1
      for (int i = 0; i < Width / 16; i++) total[0][i] = total[1][i] = {};
    }

    // endChunk hands on a row's sums over the chunk that has a key, and starts the next.
    const auto endChunk = [&](Pass& pass, int half, uint32_t key, float sum) {
      const Softmax<float> part = {pass.part[half].top, sum};
      const auto out = [&](int j) -> float& { return pass.out[j / 2 * 4 + 2 * half + j % 2]; };
      if (args.partials) {
        const Partial<float> partial(args, piece.slot + (args.invariant ? (key - rows[half].lo) / kChunkKeys : 0), place(half));
        EACH(j, Width / 8) if (8 * j < args.partialWidth()) partial.values<2>(colOfSum(4 * j)) = {out(2 * j), out(2 * j + 1)};
        if (threadIdx.x % 4 == 0) partial.softmax(args) = part;
      } else {
        const Blend<float> blend = whole[half].join(part);
        EACH(j, Width / 4) total[half][j / 4].at[j % 4] = blend(total[half][j / 4].at[j % 4], out(j));
      }
      pass.part[half] = Softmax<float>::empty();
      EACH(j, Width / 4) out(j) = 0;
    };

    bool waits[2] = {rows[0].lo < rows[0].hi, rows[1].lo < rows[1].hi};
    for (uint32_t begin; (begin = blockLeast(min(waits[0] ? rows[0].lo : UINT32_MAX, waits[1] ? rows[1].lo : UINT32_MAX))) != UINT32_MAX;) {
      const auto joins = [&](int half) { return waits[half] && (!args.invariant || (rows[half].lo - begin) % Keys == 0); };
      Pass pass = {rows, scorers, {joins(0), joins(1)}};
      EACH(half, 2) waits[half] &= !pass.live[half];
      const uint32_t end = ~blockLeast(~max(pass.live[0] ? rows[0].hi : 0, pass.live[1] ? rows[1].hi : 0));

      // A lane looks up one key of each step, a step before it loads it.
      uint32_t ahead = begin, filled = 0;
      const auto own = [&] { return ahead + threadIdx.x % Keys; };
      int32_t page = cache.pageOf(own(), own() < end);
      const auto next = [&](uint32_t start) { return start + Stage::kBytes == args.stages * Stage::kBytes ? 0 : start + Stage::kBytes; };
      const auto fetch = [&] {
        const auto pair = cache.pairOf(own(), own() < end, page);
        const bool wanted = ahead < end;
        ahead += Keys, page = cache.pageOf(own(), own() < end);
        if (wanted) Stage{filled}.fill(args, pair);
        commit_copies(), filled = next(filled);
      };
#pragma unroll 1
      for (int i = 1; i < args.stages; i++) fetch();
      pass.loadQueries(args, piece.sequence);

#pragma unroll 1
      for (uint32_t first = begin, start = 0; first < end; first += Keys, start = next(start)) {
        args.stages == 2 ? await_copies<0>() : args.stages == 3 ? await_copies<1>() : await_copies<2>();
        __syncthreads();
        fetch();
        const auto begun = [&](int half) { return pass.live[half] && rows[half].lo < first + Keys; };
        if (!__any_sync(kAllLanes, begun(0) || begun(1))) continue;
        pass.step(Stage{start}, first);
        const auto last = [&](int half) { return first + Keys >= rows[half].hi; };
        const auto ends = [&](int half) { return begun(half) && (last(half) || args.invariant && (first + Keys - rows[half].lo) % kChunkKeys == 0); };
        if (!__any_sync(kAllLanes, ends(0) || ends(1))) continue;
        EACH(half, 2) {
          const float sum = allReduceUp(pass.part[half].sum, 1, 4);
          if (ends(half)) endChunk(pass, half, first, sum), pass.live[half] = !last(half);
        }
      }
    }

    if (args.partials) return;
    EACH(half, 2) {
      const Row& row = rows[half];
      if (row.token >= args.tokens) continue;
      const float share = whole[half].finish(args, piece.sequence, row, threadIdx.x % 4 == 0);
      T* const to = args.at<T>(kOut, piece.sequence, row.head, row.token);
#pragma unroll 1
      for (int i = 0; 16 * i < args.valueWidth; i++) {
        const Pack<float, 4> four = total[half][i];
        EACH(j, 4) {
          const uint32_t col = 16 * i + colOfSum(j / 2 * 4 + j % 2);
          if (col < args.valueWidth) to[col * args.operands[kOut].colStep] = narrow<T>(times(four.at[j], share));
        }
      }
    }
  });
}
