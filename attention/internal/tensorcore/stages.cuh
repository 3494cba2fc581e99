// The shared memory of a block of the tensor-core kernels, and the two ways to fill it.
#pragma once

#include "attention/internal/tensorcore/panel.cuh"
#include "attention/internal/tensorcore/variants.go.cuh"

enum Pass { kForward, kByQueries, kByKeys };

// SharedStorage has two pipeline stages, the own panels, and then Metadata.
// Go computes its size, in variant.sharedBytes.
//
//   Width       the columns of every panel; narrower heads are padded with zeros
//   Warpgroups  in a block, which share the streamed panels
//   Strips      in a step
template <Pass ThePass, int Width, int Warpgroups, int Strips> struct SharedStorage {
  static constexpr int kWidth = Width, kWarpgroups = Warpgroups, kStrips = Strips, kRows = Warpgroups * kWarpgroupRows, kCols = Strips * kSide;
  static constexpr bool kTransposed = ThePass == kByKeys;
  static constexpr int kOwnPanels = ThePass == kForward ? 1 : 2;
  using Own = Panel<kRows, Width>;
  using Streamed = Panel<kCols, Width>;
  static constexpr int kStageBytes = 2 * Streamed::kBytes;

  // StageMetadata comes with the panels of a stage.
  struct alignas(16) StageMetadata {
    Strip<Warpgroups> strips[2][Strips];  // of this step, and of the next
    Statistics statistics[kTransposed ? Strips : 1];
  };
  struct Metadata {
    StageMetadata stages[2];
    WorkItem work;
    uint64_t filled[2];  // TMA's barriers
  };
  static_assert(sizeof(Metadata) <= kMetadataBytes, "the launch leaves that much");

  static DEVICE Streamed streamed(uint32_t stage, int i) { return {panelBase() + stage * kStageBytes + i * Streamed::kBytes}; }
  static DEVICE Own own(int i) { return {panelBase() + 2 * kStageBytes + i * Own::kBytes}; }
  static DEVICE Metadata& metadata() { return *reinterpret_cast<Metadata*>(panelMemory + 2 * kStageBytes + kOwnPanels * Own::kBytes); }
  static DEVICE const WorkItem& work() { return metadata().work; }

  static DEVICE Operand ownOperand(int i) { return kTransposed ? (i ? kV : kK) : (i ? kDOut : kQ); }
  static DEVICE Operand streamedOperand(int i) { return kTransposed ? (i ? kDOut : kQ) : (i ? kV : kK); }
  static DEVICE const Schedule& schedule(const TileArgs& args) { return kTransposed ? args.byKeys : args.byQueries; }
  static DEVICE const uint2* stripWords(const TileArgs& args, uint32_t strip) { return schedule(args).strips + uint64_t(strip) * (1 + Warpgroups); }
};

// A loader fetches the own rows together with step 0, and step n into stage n % 2.
// `columns` gives those of each strip of the step. Rows that are not live become
// zeros, since they may hold NaN, or lie past the end.

// CpAsyncLoader has every thread copy by cp.async: eight of them take 128 bytes of a row.
template <class R, bool Compact = false> struct CpAsyncLoader {
  const TileArgs& args;
  const int warp;

  template <class P> DEVICE void copyBand(P to, int band, Operand o, char* origin, Lines rows) const {
    const uint32_t row = threadIdx.x / 8, firstCol = threadIdx.x % 8 * 8, address = to.at(row, firstCol) + band * kSide * 128;
    origin += 2 * firstCol;
    asm("" : "+l"(origin));  // Else its terms are added again for each copy.
    UNROLL_UNLESS(Compact)
    for (int down = 0; down < kSide; down += R::kWarpgroups * kWarpgroupThreads / 8) {
      const char* source = args.rowOf(o, origin, rows.first + row + down);
#pragma unroll
      for (int col = 0; col < R::kWidth; col += 64) {
        const bool wanted = rows.live & (1u << down << row) && col + firstCol < args.widthOf(o);
        copy_async<16>(address + P{0}.at(down, col), source + 2 * col, wanted ? 16 : 0);
      }
    }
  }

  DEVICE void prepare() const {}

  DEVICE void fetchOwn() const {
    const RowBlock rowBlock = R::work().rowBlock;
    UNROLL_UNLESS(Compact)
    for (int i = 0; i < R::kOwnPanels; i++) {
      char* const origin = R::work().origin[R::ownOperand(i)];
      UNROLL_UNLESS(Compact)
      for (int band = 0; band < 2 * R::kWarpgroups; band++) {
        copyBand(R::own(i), band, R::ownOperand(i), origin, {rowBlock.row + band * kSide, rowBlock.live[band]});
      }
    }
  }

  template <class Columns> DEVICE void fetch(uint32_t step, uint32_t strip, uint32_t groupHead, Columns columns) const {
    const Lines rows[2] = {columns(0), columns(R::kStrips - 1)};
    const uint32_t lane = threadIdx.x % kWarp;
    UNROLL_UNLESS(Compact)
    for (int i = 0; i < 2; i++) {
      const Operand o = R::streamedOperand(i);
      char* const origin = R::work().origin[o] + groupHead * args.operands[o].headStep;
      UNROLL_UNLESS(Compact)
      for (int s = 0; s < R::kStrips; s++) copyBand(R::streamed(step % 2, i), s, o, origin, rows[s]);
    }
    auto& to = R::metadata().stages[step % 2];
    if (warp == 1 && lane < sizeof to.strips / 16) {
      copy_async<16>(__cvta_generic_to_shared(to.strips) + lane * 16, R::stripWords(args, strip) + lane * 2, 16);
    }
    if (R::kTransposed && warp == 2 && lane < sizeof to.statistics / 16) {
      const Statistics* from = args.statistics(R::work().item + groupHead) + (lane < 16 ? rows[0].first : rows[1].first) / kSide;
      copy_async<16>(__cvta_generic_to_shared(to.statistics) + lane * 16, reinterpret_cast<const int4*>(from) + lane % 16, 16);
    }
    commit_copies();
  }

  // await returns once the block has a step, and has finished the one before.
  DEVICE void await(uint32_t) const { await_copies<0>(), fenceAsyncProxy(), __syncthreads(); }
};

#ifdef WITH_WGMMA
// TMALoader has one lane of each warp issue TMA loads.
// A band must be live in all its rows that exist, or in none.
template <class R> struct TMALoader {
  static constexpr int kWarps = 4 * R::kWarpgroups, kSlabs = R::kWidth / 64;
  const TileArgs& args;
  const int warp;

  static DEVICE uint32_t filled(uint32_t step) { return __cvta_generic_to_shared(&R::metadata().filled[step % 2]); }

  template <class P> DEVICE void copyBox(P to, int band, int slab, Operand o, uint32_t groupHead, Lines rows, uint32_t barrier) const {
    const WorkItem& v = R::work();
    const int4 corner = make_int4(64 * slab, rows.live ? int(rows.first) : -kSide, TileArgs::ofKeys(o) ? v.keyHead : v.head + groupHead, v.batch);
    tmaLoad(to.address + slab * to.kSlabBytes + band * kSide * 128, &args.maps[o], corner, barrier);
  }

  DEVICE void prepare() const {
    if (threadIdx.x == kWarp) initBarrier(filled(0)), initBarrier(filled(1)), fenceAsyncProxy();
  }

  DEVICE void fetchOwn() const {
    constexpr int kBands = 2 * R::kWarpgroups;
    if (!electOne()) return;
#pragma unroll
    for (int first = 0; first < kBands * kSlabs * R::kOwnPanels; first += kWarps) {
      const uint32_t box = first + warp, band = box % kBands, i = box / kBands / kSlabs;
      const Lines rows = {R::work().rowBlock.row + band * kSide, R::work().rowBlock.live[band]};
      if (i < R::kOwnPanels) copyBox(R::own(i), band, box / kBands % kSlabs, R::ownOperand(i), 0, rows, filled(0));
    }
  }

  template <class Columns> DEVICE void fetch(uint32_t step, uint32_t strip, uint32_t groupHead, Columns columns) const {
    static_assert(R::kStrips == 2, "a warp has one strip of one operand");
    if (!electOne()) return;
    const uint32_t s = warp % 2, i = warp / 2 % 2, barrier = filled(step);
    const Lines rows = columns(s);
#pragma unroll
    for (int first = 0; first < kSlabs; first += R::kWarpgroups) {
      if (first + warp / 4 < kSlabs) copyBox(R::streamed(step % 2, i), s, first + warp / 4, R::streamedOperand(i), groupHead, rows, barrier);
    }
    auto& to = R::metadata().stages[step % 2];
    if (warp == 0) {
      expectBytes(barrier, R::kStageBytes + sizeof to.strips + R::kTransposed * sizeof to.statistics + (step ? 0 : R::kOwnPanels * R::Own::kBytes));
    } else if (warp == 1) {
      tmaLoad(to.strips, R::stripWords(args, strip), sizeof to.strips, barrier);
    } else if (R::kTransposed && warp < 4) {
      tmaLoad(&to.statistics[s], args.statistics(R::work().item + groupHead) + rows.first / kSide, sizeof(Statistics), barrier);
    }
  }

  DEVICE void await(uint32_t step) const { awaitBarrier(filled(step), step / 2 % 2), __syncthreads(); }
};
#else
template <class R> using TMALoader = CpAsyncLoader<R>;
#endif
