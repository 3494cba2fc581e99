// The shared memory of a block of the tile kernels, and the two ways to fill it.
#pragma once

#include "attention/panel.cuh"
#include "attention/visit.cuh"

enum Pass { kForward, kByQueries, kByKeys };

// Room has two stages for steps, the own panels, and then Notes.
// tileKernel.sharedBytes is the twin.
//
//   Width   the columns of every panel; narrower heads are padded with zeros
//   Teams   in a block, which share the streamed panels
//   Strips  in a step
template <Pass ThePass, int Width, int Teams, int Strips> struct Room {
  static constexpr int kWidth = Width, kTeams = Teams, kStrips = Strips, kRows = Teams * kTeamRows, kCols = Strips * kSide;
  static constexpr bool kTransposed = ThePass == kByKeys;
  static constexpr int kOwnPanels = ThePass == kForward ? 1 : 2;
  using Own = Panel<kRows, Width>;
  using Streamed = Panel<kCols, Width>;
  static constexpr int kStageBytes = 2 * Streamed::kBytes;

  // Extras come with the panels of a stage.
  struct alignas(16) Extras {
    uint2 strips[2][Strips][1 + Teams];  // of this step, and of the next
    Statistics statistics[kTransposed ? Strips : 1];
  };
  struct Notes {
    Extras extras[2];
    Visit visit;
    uint64_t filled[2];  // the copy engine's barriers
  };
  static_assert(sizeof(Notes) <= 2048, "the launch leaves that much");

  static DEVICE Streamed streamed(uint32_t stage, int i) { return {panelBase() + stage * kStageBytes + i * Streamed::kBytes}; }
  static DEVICE Own own(int i) { return {panelBase() + 2 * kStageBytes + i * Own::kBytes}; }
  static DEVICE Notes& notes() { return *reinterpret_cast<Notes*>(panelMemory + 2 * kStageBytes + kOwnPanels * Own::kBytes); }
  static DEVICE const Visit& visit() { return notes().visit; }

  static DEVICE Operand ownOperand(int i) { return kTransposed ? (i ? kV : kK) : (i ? kDOut : kQ); }
  static DEVICE Operand streamedOperand(int i) { return kTransposed ? (i ? kDOut : kQ) : (i ? kV : kK); }
  static DEVICE const Itinerary& itinerary(const TileArgs& args) { return kTransposed ? args.byKeys : args.byQueries; }
  static DEVICE const uint2* stripWords(const TileArgs& args, uint32_t strip) { return itinerary(args).strips + uint64_t(strip) * (1 + Teams); }
};

// A feed fetches the own rows together with step 0, and step n into stage n % 2.
// `columns` gives those of each strip of the step. Rows that are not live become
// zeros, since they may hold NaN, or lie past the end.

// ThreadFeed has every thread copy: eight of them take 128 bytes of a row.
template <class R> struct ThreadFeed {
  const TileArgs& args;
  const int warp;

  template <class P> DEVICE void copyBand(P to, int band, Operand o, char* origin, uint2 rows) const {
    const uint32_t row = threadIdx.x / 8, firstCol = threadIdx.x % 8 * 8, address = to.at(row, firstCol) + band * kSide * 128;
    origin += 2 * firstCol;
    asm("" : "+l"(origin));  // Else its terms are added again for each copy.
#pragma unroll
    for (int down = 0; down < kSide; down += R::kTeams * kTeam / 8) {
      const char* source = args.rowOf(o, origin, rows.x + row + down);
#pragma unroll
      for (int col = 0; col < R::kWidth; col += 64) {
        const bool wanted = rows.y & (1u << down << row) && col + firstCol < args.widthOf(o);
        copy_async<16>(address + P{0}.at(down, col), source + 2 * col, wanted ? 16 : 0);
      }
    }
  }

  DEVICE void prepare() const {}

  DEVICE void fetchOwn() const {
    const Leg leg = R::visit().leg;
#pragma unroll
    for (int i = 0; i < R::kOwnPanels; i++) {
      char* const origin = R::visit().origin[R::ownOperand(i)];
#pragma unroll
      for (int band = 0; band < 2 * R::kTeams; band++) copyBand(R::own(i), band, R::ownOperand(i), origin, {leg.row + band * kSide, leg.live[band]});
    }
  }

  template <class Columns> DEVICE void fetch(uint32_t step, uint32_t strip, uint32_t member, Columns columns) const {
    const uint2 rows[2] = {columns(0), columns(R::kStrips - 1)};
    const uint32_t lane = threadIdx.x % kWarp;
#pragma unroll
    for (int i = 0; i < 2; i++) {
      const Operand o = R::streamedOperand(i);
      char* const origin = R::visit().origin[o] + member * args.operand[o].headStep;
#pragma unroll
      for (int s = 0; s < R::kStrips; s++) copyBand(R::streamed(step % 2, i), s, o, origin, rows[s]);
    }
    auto& to = R::notes().extras[step % 2];
    if (warp == 1 && lane < sizeof to.strips / 16) {
      copy_async<16>(__cvta_generic_to_shared(to.strips) + lane * 16, R::stripWords(args, strip) + lane * 2, 16);
    }
    if (R::kTransposed && warp == 2 && lane < sizeof to.statistics / 16) {
      const Statistics* from = args.statistics(R::visit().item + member) + (lane < 16 ? rows[0].x : rows[1].x) / kSide;
      copy_async<16>(__cvta_generic_to_shared(to.statistics) + lane * 16, reinterpret_cast<const int4*>(from) + lane % 16, 16);
    }
    commit_copies();
  }

  // await returns once the block has a step, and has finished the one before.
  DEVICE void await(uint32_t) const { await_copies<0>(), publish(), __syncthreads(); }
};

#ifdef WITH_WGMMA
// EngineFeed has the copy engine do it, at the word of one lane in each warp.
// A band must be live in all its rows that exist, or in none.
template <class R> struct EngineFeed {
  static constexpr int kWarps = 4 * R::kTeams, kSlabs = R::kWidth / 64;
  const TileArgs& args;
  const int warp;

  static DEVICE uint32_t filled(uint32_t step) { return __cvta_generic_to_shared(&R::notes().filled[step % 2]); }

  template <class P> DEVICE void copyBox(P to, int band, int slab, Operand o, uint32_t member, uint2 rows, uint32_t barrier) const {
    const Visit& v = R::visit();
    const int4 corner = make_int4(64 * slab, rows.y ? int(rows.x) : -kSide, TileArgs::ofKeys(o) ? v.keyHead : v.head + member, v.batch);
    engineCopy(to.address + slab * to.kSlabBytes + band * kSide * 128, &args.maps[o], corner, barrier);
  }

  DEVICE void prepare() const {
    if (threadIdx.x == kWarp) makeBarrier(filled(0)), makeBarrier(filled(1)), publish();
  }

  DEVICE void fetchOwn() const {
    constexpr int kBands = 2 * R::kTeams;
    if (!elected()) return;
#pragma unroll
    for (int first = 0; first < kBands * kSlabs * R::kOwnPanels; first += kWarps) {
      const uint32_t box = first + warp, band = box % kBands, i = box / kBands / kSlabs;
      const uint2 rows = {R::visit().leg.row + band * kSide, R::visit().leg.live[band]};
      if (i < R::kOwnPanels) copyBox(R::own(i), band, box / kBands % kSlabs, R::ownOperand(i), 0, rows, filled(0));
    }
  }

  template <class Columns> DEVICE void fetch(uint32_t step, uint32_t strip, uint32_t member, Columns columns) const {
    static_assert(R::kStrips == 2, "a warp has one strip of one operand");
    if (!elected()) return;
    const uint32_t s = warp % 2, i = warp / 2 % 2, barrier = filled(step);
    const uint2 rows = columns(s);
#pragma unroll
    for (int first = 0; first < kSlabs; first += R::kTeams) {
      if (first + warp / 4 < kSlabs) copyBox(R::streamed(step % 2, i), s, first + warp / 4, R::streamedOperand(i), member, rows, barrier);
    }
    auto& to = R::notes().extras[step % 2];
    if (warp == 0) {
      expectBytes(barrier, R::kStageBytes + sizeof to.strips + R::kTransposed * sizeof to.statistics + (step ? 0 : R::kOwnPanels * R::Own::kBytes));
    } else if (warp == 1) {
      engineCopy(to.strips, R::stripWords(args, strip), sizeof to.strips, barrier);
    } else if (R::kTransposed && warp < 4) {
      engineCopy(&to.statistics[s], args.statistics(R::visit().item + member) + rows.x / kSide, sizeof(Statistics), barrier);
    }
  }

  DEVICE void await(uint32_t step) const { awaitBarrier(filled(step), step / 2 % 2), __syncthreads(); }
};
#else
template <class R> using EngineFeed = ThreadFeed<R>;
#endif
