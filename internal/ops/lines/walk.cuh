// Walk takes lines of any length. See lines.cuh for its methods.
//
// Thread: one lane of a line, or with kAcross of a pack of adjacent lines. It takes
//         every lanes-th access, a round of them at a time.
// Team:   the lanes of `across` adjacent lines, or packs of them, so that adjacent threads
//         read adjacent memory. It is a power of two within a warp, or else a block.
// Block:  one piece of the lines of its teams. The last block of a line merges the pieces,
//         or else all the blocks do, if they are a cluster.
//
// Bound by memory, so a line is read once where it fits on the chip. Between the fold and
// the map one round stays in registers, and a stash in shared memory has the next ones.
//
// With kAlong a line need not start or end at a multiple of 16 bytes. Each element
// outside its packs, an edge, is taken by one lane.
#pragma once

#include "internal/kernel/arrival.cuh"
#include "internal/kernel/dependent.cuh"
#include "internal/ops/lines/args.cuh"
#include "internal/ops/lines/run.cuh"

// byWords returns the V whose word i is word(i).
template <class V, class Word, class Source> DEVICE V byWords(Source word) {
  Word words[sizeof(V) / sizeof(Word)];
  EACH(i, int(sizeof(V) / sizeof(Word))) words[i] = word(i);
  V v;
  memcpy(&v, words, sizeof v);
  return v;
}

// storePack is one instruction. Left to itself the compiler stores a pack word by word.
template <class V> DEVICE void storePack(void* to, const V& pack) {
  static_assert(sizeof(V) == kPackBytes, "a pack");
  uint4 w;
  memcpy(&w, &pack, sizeof w);
  asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(w.x), "r"(w.y), "r"(w.z), "r"(w.w) : "memory");
}

template <class T, Access kAccess, int kInputs> struct Walk {
  using F = Compute<T>;
  static constexpr bool kWide = kAccess != kSingle;
  static constexpr int kRun = kWide ? kPack<T> : 1, kDepth = kWide ? kWideDepth / kInputs : kNarrowDepth;
  // Of the elements of an access, so many are in different lines, or in the same.
  static constexpr int kLines = kLinesOf<T, kAccess>, kSpan = kRun / kLines;
  using Unit = Run<T, kRun>;
  int64_t line;

  DEVICE explicit Walk(const Lines& lines) : a(lines) {
    group = a.block(), piece = a.pieces.split(group);
    uint32_t team = threadIdx.x;
    const uint32_t member = a.team.split(team);
    lane = member >> acrossShift(), column = member - (lane << acrossShift());
    line = (((int64_t(group) * a.teams + team) << acrossShift()) + column) * kLines;
    awaitPriorGrid();
  }

  DEVICE bool present() const { return line < a.count; }
  DEVICE bool leads() const { return present() && lane == 0; }
  DEVICE F element(int64_t i) const { return widen(inputs[0][(i - first) * step(1)]); }
  DEVICE void fetch() { load(0, false), holds = true; }

  DEVICE void open(int64_t from, bool read) {
    source = from, reads = read && present();
    EACH(in, kInputs) inputs[in] = a.start<const T>(1 + in, source);
    int64_t accesses = a.length;
    if constexpr (kAccess == kAlong) {
      const int head = -(uint32_t(reinterpret_cast<uintptr_t>(inputs[0])) / sizeof(T)) % kRun;
      accesses = uint64_t(a.length - head) / kRun;
      edge = lane < head ? lane : lane + accesses * kRun;
      hasEdge = present() && piece == 0 && edge < a.length;
      EACH(in, kInputs) edges[in] = reads && hasEdge ? inputs[in][edge] : T();
      first = head;
    }
    const int most = a.rounds * kDepth * a.lanes;
    const int64_t before = int64_t(piece) * most;
    left = present() ? int(min(accesses - before, int64_t(most))) - lane : 0;
    first += (before + lane) * kSpan;
    EACH(in, kInputs) inputs[in] += first * step(1 + in);
  }

  template <class U> DEVICE void put(const U (&results)[kLines]) const {
    U* const to = a.start<U>(0, line);
    if constexpr (sizeof results == kPackBytes) {
      if (a.stride[0][0] == 1 && reinterpret_cast<uintptr_t>(to) % kPackBytes == 0) return storePack(to, results);
    }
    EACH(i, kLines) to[i * a.stride[0][0]] = results[i];
  }

  // kHolds keeps what the thread has read for map.
  template <bool kHolds = false, class R> DEVICE bool fold(R (&folds)[kLines]) {
#pragma unroll 1
    for (int round = a.rounds - 1; round >= 0; round--) {  // The one that stays is a full one.
      if constexpr (kAccess != kAlong) EACH(in, kInputs) EACH(k, kDepth) held[in][k] = Unit::all(R::padding());
      load(round, false);
      add(folds, round);
      if constexpr (kHolds) stash(round);
    }
    if (kAccess == kAlong && hasEdge) {
      F x[kInputs][1];
      EACH(in, kInputs) x[in][0] = widen(edges[in]);
      folds[0].add(x, edge, 1);
    }
    mergeLanes(folds);
    return a.pieces.value == 1 || mergePieces(folds, kHolds && a.phase == kWholePhase);
  }

  template <class R> DEVICE bool settle(R (&folds)[kLines]) {
    R* const states = static_cast<R*>(a.states) + line;
    if (a.phase == kMapPhase) {
      if (present()) EACH(i, kLines) folds[i] = states[i];
      return true;
    }
    const bool whole = fold<true>(folds);
    if (a.phase == kWholePhase) return holds = true;
    if (whole && leads()) EACH(i, kLines) states[i] = folds[i];
    return false;
  }

  template <class Map> DEVICE void map(Map f) {
    T* const dst = a.start<T>(0, source);
    if (kAccess == kAlong && hasEdge) {
      F x[kInputs];
      EACH(in, kInputs) x[in] = widen(edges[in]);
      dst[edge] = narrow<T>(f(0, x, edge));
    }
#pragma unroll 1
    for (int round = 0; round < a.rounds; round++) {
      if (round > 0 || !holds) load(round, holds);
      T* to = dst + (first + int64_t(round * kDepth * a.lanes * kSpan)) * step(0);
      EACH(k, kDepth) {
        if (has(round, k)) {
          F y[kRun];
          EACH(i, kRun) {
            F x[kInputs];
            EACH(in, kInputs) x[in] = held[in][k][i];
            y[i] = f(i % kLines, x, index(round, k) + i % kSpan);
          }
          if constexpr (kWide) {
            storePack(to, Unit::of(y));
          } else {
            *to = narrow<T>(y[0]);
          }
        }
        to += jump(0);
      }
    }
  }

 private:
  const Lines& a;
  uint32_t group, piece;  // group numbers the blocks of a piece
  int lane, column;
  int64_t source, first = 0;  // first is the index of the thread's first element
  const T* inputs[kInputs];   // at that element
  int left;                   // the piece's accesses, from the thread's first on
  bool reads, holds = false, hasEdge = false;
  int64_t edge = 0;
  T edges[kInputs];
  Unit held[kInputs][kDepth] = {};

  DEVICE int acrossShift() const { return kAccess == kAlong ? 0 : a.acrossShift; }
  DEVICE int64_t step(int operand) const { return kAccess == kAlong ? 1 : a.step[operand]; }
  DEVICE int64_t jump(int operand) const { return a.lanes * kSpan * step(operand); }
  DEVICE bool has(int round, int k) const { return k * a.lanes < left - round * kDepth * a.lanes; }
  DEVICE uint32_t index(int round, int k) const { return uint32_t(first) + (round * kDepth + k) * a.lanes * kSpan; }
  DEVICE bool inStash(int round, int k) const { return round > 0 && (round - 1) * kDepth + k < a.stashed; }

  DEVICE Unit& stashPlace(int round, int k, int in) const {
    return reinterpret_cast<Unit*>(lineMemory + a.stashStart)[(((round - 1) * kDepth + k) * kInputs + in) * blockDim.x + threadIdx.x];
  }

  DEVICE void stash(int round) {
    if (round == 0) return;
    EACH(k, kDepth) EACH(in, kInputs) {
      if (inStash(round, k)) stashPlace(round, k, in) = held[in][k];
    }
  }

  // load leaves what is beyond the piece as it is.
  DEVICE void load(int round, bool again) {
    EACH(in, kInputs) {
      const T* from = inputs[in] + int64_t(round * kDepth * a.lanes * kSpan) * step(1 + in);
      EACH(k, kDepth) {
        const bool stashed = again && inStash(round, k);
        if (stashed) held[in][k] = stashPlace(round, k, in);
        if (!stashed & reads & has(round, k)) held[in][k] = *reinterpret_cast<const Unit*>(from);
        from += jump(1 + in);
      }
    }
  }

  template <class R> DEVICE void add(R (&folds)[kLines], int round) const {
    if constexpr (kAccess == kAlong) {
      EACH(k, kDepth) {
        F x[kInputs][kRun];
        EACH(in, kInputs) EACH(i, kRun) x[in][i] = held[in][k][i];
        if (has(round, k)) folds[0].add(x, index(round, k), 1);
      }
    } else {
      EACH(i, kLines) {
        F x[kInputs][kDepth];
        EACH(in, kInputs) EACH(k, kDepth) x[in][k] = held[in][k][i];
        folds[i].add(x, index(round, 0), a.lanes);
      }
    }
  }

  template <class R> DEVICE void mergeInWarp(R (&folds)[kLines]) const {
#pragma unroll 1
    for (int distance = 1 << acrossShift(); distance < min(a.team.value, kWarp); distance *= 2) {
      EACH(i, kLines) {
        uint32_t own[sizeof(R) / 4];
        memcpy(own, &folds[i], sizeof(R));
        folds[i].merge(byWords<R, uint32_t>([&](int w) { return __shfl_xor_sync(kAllLanes, own[w], distance); }));
      }
    }
  }

  template <class R> DEVICE void mergeLanes(R (&folds)[kLines]) const {
    static_assert(sizeof(R) <= 2 * sizeof(F), "Go allots the room for folds");
    mergeInWarp(folds);
    if (a.team.value <= kWarp) return;
    // Every warp merges the warps' results, so that one barrier is enough.
    const auto place = [&](int warp, int i) -> R& { return reinterpret_cast<R*>(lineMemory)[((warp * kLines + i) << acrossShift()) + column]; };
    const int lanesInWarp = kWarp >> acrossShift(), laneInWarp = lane & (lanesInWarp - 1);
    if (laneInWarp == 0) EACH(i, kLines) place(threadIdx.x / kWarp, i) = folds[i];
    __syncthreads();
    EACH(i, kLines) folds[i] = R();
#pragma unroll 1
    for (int warp = laneInWarp; warp < blockDim.x / kWarp; warp += lanesInWarp) EACH(i, kLines) folds[i].merge(place(warp, i));
    mergeInWarp(folds);
  }

  template <class R> DEVICE bool mergePieces(R (&folds)[kLines], bool clustered) const {
    using Part = Pack<R, kLines>;
    using Word = std::conditional_t<sizeof(Part) % 16 == 0, uint4, std::conditional_t<sizeof(Part) == 8, uint2, uint32_t>>;
    R* const partials = static_cast<R*>(a.partials) + line;
    const int pieces = a.pieces.value;
    if (leads()) EACH(i, kLines) partials[piece * a.count + i] = folds[i];
    if (clustered) {
#if __CUDA_ARCH__ >= 900
      asm volatile("barrier.cluster.arrive.release; barrier.cluster.wait.acquire;" ::: "memory");
#endif
    } else {
      __syncwarp();  // The first thread's fence then covers all that lead, as they are in its warp.
      if (!blockArrivesLast<Writers::kFirstThread>(a.arrivals + group, pieces - 1)) return false;
    }
    EACH(i, kLines) folds[i] = R();
    constexpr int kInFlight = sizeof(Part) > 32 ? 1 : 4;
#pragma unroll 1
    for (int p = lane; p < pieces && present(); p += kInFlight * a.lanes) {
      Part parts[kInFlight];
      EACH(k, kInFlight) {
        const Word* const words = reinterpret_cast<const Word*>(partials + (p + k * a.lanes) * a.count);
        if (p + k * a.lanes < pieces) parts[k] = byWords<Part, Word>([&](int w) { return __ldcg(words + w); });
      }
      EACH(k, kInFlight) EACH(i, kLines) folds[i].merge(parts[k].at[i]);
    }
    mergeLanes(folds);
    return true;
  }
};
