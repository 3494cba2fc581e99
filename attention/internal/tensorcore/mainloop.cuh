// How a block of the tensor-core kernels goes through its part of a mask. It owns some
// rows (queries, or in the transpose keys), and streams the tiles' columns past them.
#pragma once

#include "attention/internal/modify/none.cuh"
#include "attention/internal/tensorcore/stages.cuh"
#include "internal/kernel/dependent.cuh"

// Mainloop is a thread's view of its block's work. General is with bias, dropout, a
// scale of any sign, and operands that TMA cannot take.
//
// A pair that is no entry has the weight 0, and 0 times a NaN or an infinity is NaN.
// A Guarded main loop keeps such pairs out of its sums. It is several times slower, so
// a block takes it only after sums that were not all finite, or for very large scores.
template <class Elem, Pass ThePass, int Width, int Warpgroups, int Strips, bool General, class TheModifier, bool Guarded = false>
class Mainloop : public SharedStorage<ThePass, Width, Warpgroups, Strips> {
  using R = SharedStorage<ThePass, Width, Warpgroups, Strips>;
  static constexpr bool kCpAsync = General || Guarded;

 public:
  // With a formula, a guarded main loop would take most of the time that the driver compiles for.
  static constexpr bool kCompact = Guarded && TheModifier::kModifies;
  using R::kTransposed, R::work;
  using T = Elem;
  using Weights = RegisterOperand<T, R::kCols, kCompact>;
  using Modifier = TheModifier;
  using WithGuards = Mainloop<T, ThePass, Width, Warpgroups, Strips, General, Modifier, true>;
  static constexpr Pass kPass = ThePass;
  static constexpr int kScores = R::kCols / 2;
  static constexpr bool kGeneral = General, kGuarded = Guarded, kModified = Modifier::kModifies;

  const TileArgs& args;
  const int warp = uniform(threadIdx.x / kWarp);

  // Cursor is the step that a block is at.
  struct Cursor {
    uint32_t step, strip, end, groupHead;
    Modifier modifier;  // of that head
  };

 private:
  const std::conditional_t<kCpAsync, CpAsyncLoader<R, kCompact>, TMALoader<R>> loader{args, warp};

  static DEVICE uint32_t uniform(uint32_t v) { return __shfl_sync(kAllLanes, v, 0); }
  DEVICE uint32_t groupHeads() const { return kTransposed ? args.group : 1; }
  DEVICE bool headsDiffer() const { return kTransposed && args.byKeys.headEnds; }

  // plan lets the first warp fill in the work item.
  DEVICE void plan(WorkItem& v, uint32_t number) const {
    args.describe(v, R::schedule(args), number, threadIdx.x);
    const uint32_t splits = R::schedule(args).splits.value;
    if (ThePass == kForward && splits > 1 && threadIdx.x == 0) {
      const uint32_t length = ((v.rowBlock.end - v.rowBlock.begin) / Strips + splits - 1) / splits * Strips;
      v.rowBlock.begin = min(v.rowBlock.begin + v.split * length, v.rowBlock.end), v.rowBlock.end = min(v.rowBlock.begin + length, v.rowBlock.end);
#pragma unroll
      for (int s = 0; s < Strips; s++) v.rowBlock.columns[s] = sameBits<Lines>(__ldg(R::stripWords(args, v.rowBlock.begin + s)));
    }
  }

 public:
  // A Mainloop starts to copy the own rows and the first step of a work item.
  DEVICE Mainloop(const TileArgs& args, uint32_t number) : args(args) {
    if (warp == 0) plan(R::metadata().work, number);
    loader.prepare();
    awaitPriorGrid();
    __syncthreads();
    const RowBlock& rowBlock = work().rowBlock;
    if (uniform(rowBlock.begin == rowBlock.end)) return;
    loader.fetchOwn();
    loader.fetch(0, rowBlock.begin, 0, [&](int s) { return rowBlock.columns[s]; });
  }

  // ownRows returns an own panel, with Held columns in registers where TMA loads it.
  template <int Held> DEVICE auto ownRows(int i) const { return OwnRows<T, R::kRows, Width, kCpAsync ? 0 : Held, Guarded, kCompact>{R::own(i), warp}; }

  // awaitOwn returns once the own panels are there, if the work item has any step.
  DEVICE void awaitOwn() const {
    if (!kCpAsync && !uniform(work().rowBlock.begin == work().rowBlock.end)) loader.await(0);
  }

  // A lane has two rows, 8 apart. inBand and row give the first or the second.
  DEVICE uint32_t inBand(int half) const { return threadIdx.x / kWarp % 2 * 16 + threadIdx.x % kWarp / 4 + 8 * half; }
  DEVICE uint32_t row(int half) const { return work().rowBlock.row + threadIdx.x / kWarp / 2 * kSide + inBand(half); }

  // fetchAfter starts to copy the step after a cursor's, if the work item has one.
  DEVICE void fetchAfter(const Cursor& at) const {
    const bool last = at.strip + Strips >= at.end;
    if (last && at.groupHead + 1 == groupHeads()) return;
    const bool nextHead = kTransposed && last, again = nextHead && !headsDiffer();
    const RowBlock& rowBlock = work().rowBlock;
    loader.fetch(at.step + 1, again ? rowBlock.begin : at.strip + Strips, at.groupHead + nextHead,
               [&](int s) { return *(again ? &rowBlock.columns[s] : &R::metadata().stages[at.step % 2].strips[1][s].columns); });
  }

  // run calls body with each Step in which the warpgroup has entries. While it works
  // the next one is being loaded, and a step has one barrier.
  template <class Step, class Body> DEVICE void run(Body body) const {
    const uint32_t begin = uniform(work().rowBlock.begin);
    Cursor at = {0, begin, uniform(work().rowBlock.end), 0};
#pragma unroll 1
    for (; at.groupHead < groupHeads(); at.groupHead++) {
      // A general main loop scales the products itself.
      if constexpr (kModified) at.modifier = Modifier::of(Modifier::argsOf(args), General ? 1 : args.scale, work().batch, work().head + at.groupHead);
      if (headsDiffer()) {
        at.end = uniform(__ldg(args.byKeys.headEnds + work().rowBlock.heads + at.groupHead));
      } else {
        at.strip = begin;
      }
#pragma unroll 1
      for (; at.strip < at.end; at.strip += Strips, at.step++) {
        loader.await(at.step);
        Step step(*this, at);
        if (Warpgroups == 1 || step.wanted()) {
          body(step);
        } else {
          fetchAfter(at);
        }
      }
    }
  }

  // finish follows run, and frees the stages. It tells whether the block's sums
  // can be stored, given whether each lane's can.
  DEVICE bool finish(bool usable) const { return __syncthreads_and(Guarded || usable); }

  // store writes a warp's sums, times a factor for each of a lane's rows. They
  // pass through a stage, which finish has freed, and leave in whole lines.
  template <int Count> DEVICE void store(Operand o, const float (&sums)[Count], float factor0, float factor1, uint32_t firstCol = 0) const {
    using Rows = Panel<16, 2 * Count>;
    static_assert(4 * Warpgroups * Rows::kBytes <= R::kStageBytes, "all warps have room");
    if (!args.operands[o].data) return;
    const Rows panel{uint32_t(warp) * Rows::kBytes};
    const uint32_t lane = threadIdx.x % kWarp, copyCol = lane % 8 * 8;
    __syncwarp();
    UNROLL_UNLESS(kCompact)
    for (int i = 0; i < Count; i += 2) {
      const float factor = halfOf(i) ? factor1 : factor0;
      char* const to = panelMemory + panel.at(lane / 4, i / 4 * 8) + halfOf(i) * 8 * 128 + lane % 4 * 4;
      *reinterpret_cast<uint32_t*>(to) = roundPair<T>(sums[i] * factor, sums[i + 1] * factor);
    }
    __syncwarp();
    char* const origin = work().origin[o] + (firstCol + copyCol) * sizeof(T);
    const uint32_t firstRow = work().rowBlock.row + 16 * warp + lane / 8;
    UNROLL_UNLESS(kCompact)
    for (int down = 0; down < 16; down += 4) {
#pragma unroll
      for (int col = 0; col < 2 * Count; col += 64) {
        const int4 pack = *reinterpret_cast<const int4*>(panelMemory + panel.at(down + lane / 8, copyCol) + Rows{0}.at(0, col));
        if (firstRow + down < (kTransposed ? args.keys : args.queries) && firstCol + col + copyCol < args.widthOf(o)) {
          __stcs(reinterpret_cast<int4*>(args.rowOf(o, origin, firstRow + down) + col * sizeof(T)), pack);
        }
      }
    }
  }
};
