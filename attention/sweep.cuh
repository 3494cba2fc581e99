// How a block of the tile kernels goes through its part of a mask. It owns some
// rows (queries, or in the transpose keys), and streams the tiles' columns past them.
#pragma once

#include "attention/stages.cuh"

// Sweep is a thread's view of its block's work. General is with bias, dropout, a
// scale of any sign, and operands that the copy engine cannot take.
//
// A pair that is no entry has the weight 0, and 0 times a NaN or an infinity is NaN.
// A Guarded sweep keeps such pairs out of its sums. It is several times slower, so
// a block takes it only after sums that were not all finite, or for very large scores.
template <class Elem, Pass ThePass, int Width, int Teams, int Strips, bool General, bool Guarded = false>
class Sweep : public Room<ThePass, Width, Teams, Strips> {
  using R = Room<ThePass, Width, Teams, Strips>;
  static constexpr bool kByThreads = General || Guarded;

 public:
  using R::kTransposed, R::visit;
  using T = Elem;
  using Weights = Factor<T, R::kCols>;
  using WithGuards = Sweep<T, ThePass, Width, Teams, Strips, General, true>;
  static constexpr Pass kPass = ThePass;
  static constexpr int kScores = R::kCols / 2;
  static constexpr bool kGeneral = General, kGuarded = Guarded;

  const TileArgs& args;
  const int warp = uniform(threadIdx.x / kWarp);

  // Cursor is the step that a block is at.
  struct Cursor {
    uint32_t step, strip, end, member;
  };

 private:
  const std::conditional_t<kByThreads, ThreadFeed<R>, EngineFeed<R>> feed{args, warp};

  static DEVICE uint32_t uniform(uint32_t v) { return __shfl_sync(kAllLanes, v, 0); }
  DEVICE uint32_t members() const { return kTransposed ? args.group : 1; }

  // plan lets the first warp note the visit.
  DEVICE void plan(Visit& v, uint32_t number) const {
    args.describe(v, R::itinerary(args), number, threadIdx.x);
    const uint32_t parts = R::itinerary(args).parts.value;
    if (ThePass == kForward && parts > 1 && threadIdx.x == 0) {
      const uint32_t length = ((v.leg.end - v.leg.begin) / Strips + parts - 1) / parts * Strips;
      v.leg.begin = min(v.leg.begin + v.part * length, v.leg.end), v.leg.end = min(v.leg.begin + length, v.leg.end);
#pragma unroll
      for (int s = 0; s < Strips; s++) v.leg.columns[s] = __ldg(R::stripWords(args, v.leg.begin + s));
    }
  }

 public:
  // A Sweep starts to copy the own rows and the first step of a visit.
  DEVICE Sweep(const TileArgs& args, uint32_t number) : args(args) {
    if (warp == 0) plan(R::notes().visit, number);
    feed.prepare();
    awaitEarlier();
    __syncthreads();
    const Leg& leg = visit().leg;
    if (uniform(leg.begin == leg.end)) return;
    feed.fetchOwn();
    feed.fetch(0, leg.begin, 0, [&](int s) { return leg.columns[s]; });
  }

  // ownRows returns an own panel, with Held columns in registers where the copy engine feeds it.
  template <int Held> DEVICE auto ownRows(int i) const { return OwnRows<T, R::kRows, Width, kByThreads ? 0 : Held, Guarded>{R::own(i), warp}; }

  // awaitOwn returns once the own panels are there, if the visit has any step.
  DEVICE void awaitOwn() const {
    if (!kByThreads && !uniform(visit().leg.begin == visit().leg.end)) feed.await(0);
  }

  // A lane has two rows, 8 apart. inBand and row give the first or the second.
  DEVICE uint32_t inBand(int half) const { return threadIdx.x / kWarp % 2 * 16 + threadIdx.x % kWarp / 4 + 8 * half; }
  DEVICE uint32_t row(int half) const { return visit().leg.row + threadIdx.x / kWarp / 2 * kSide + inBand(half); }

  // fetchAfter starts to copy the step after a cursor's, if the visit has one.
  DEVICE void fetchAfter(const Cursor& at) const {
    const bool last = at.strip + Strips >= at.end;
    if (last && at.member + 1 == members()) return;
    const bool again = kTransposed && last;  // with the next query head
    const Leg& leg = visit().leg;
    feed.fetch(at.step + 1, again ? leg.begin : at.strip + Strips, at.member + again,
               [&](int s) { return *(again ? &leg.columns[s] : R::notes().extras[at.step % 2].strips[1][s]); });
  }

  // run calls body with each Step in which the team has entries. While it works
  // the next one is on its way, and a step has one barrier.
  template <class Step, class Body> DEVICE void run(Body body) const {
    const uint32_t begin = uniform(visit().leg.begin);
    Cursor at = {0, begin, uniform(visit().leg.end), 0};
#pragma unroll 1
    for (; at.member < members(); at.member++) {
#pragma unroll 1
      for (at.strip = begin; at.strip < at.end; at.strip += Strips, at.step++) {
        feed.await(at.step);
        Step step(*this, at);
        if (Teams == 1 || step.wanted()) {
          body(step);
        } else {
          fetchAfter(at);
        }
      }
    }
  }

  // finish follows run, and frees the stages. It tells whether the block's sums
  // stand, given whether each lane's are sound.
  DEVICE bool finish(bool sound) const { return __syncthreads_and(Guarded || sound); }

  // store writes a warp's sums, times a factor for each of a lane's rows. They
  // pass through a stage, which finish has freed, and leave in whole lines.
  template <int Count> DEVICE void store(Operand o, const float (&sums)[Count], float factor0, float factor1, uint32_t firstCol = 0) const {
    using Rows = Panel<16, 2 * Count>;
    static_assert(4 * Teams * Rows::kBytes <= R::kStageBytes, "all warps have room");
    if (!args.operand[o].data) return;
    const Rows panel{uint32_t(warp) * Rows::kBytes};
    const uint32_t lane = threadIdx.x % kWarp, copyCol = lane % 8 * 8;
    __syncwarp();
#pragma unroll
    for (int i = 0; i < Count; i += 2) {
      const float factor = halfOf(i) ? factor1 : factor0;
      char* const to = panelMemory + panel.at(lane / 4, i / 4 * 8) + halfOf(i) * 8 * 128 + lane % 4 * 4;
      *reinterpret_cast<uint32_t*>(to) = roundPair<T>(sums[i] * factor, sums[i + 1] * factor);
    }
    __syncwarp();
    char* const origin = visit().origin[o] + (firstCol + copyCol) * sizeof(T);
    const uint32_t firstRow = visit().leg.row + 16 * warp + lane / 8;
#pragma unroll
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
