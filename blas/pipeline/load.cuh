// The loaders: three warps, which fill the stages.
//
// An operand with a tensor map comes by TMA. The others come by cp.async, into the
// same layout. So does the end of a segment, where TMA would read on into the next.
#pragma once

#include "blas/pipeline/args.cuh"
#include "blas/pipeline/storage.cuh"

// copyOrClear starts to copy, or unless wanted to store zeros.
template <int Bytes> DEVICE void copyOrClear(uint32_t to, const void* from, bool wanted) {
#define COPY(cache) \
  asm volatile("{ .reg .pred p; setp.eq.b32 p, %2, 0; cp.async." cache ".shared.global.L2::128B [%0], [%1], %3, p; }" ::"r"(to), "l"(from), "r"(int(wanted)), "n"(Bytes))
  if constexpr (Bytes == 16) COPY("cg"); else COPY("ca");
#undef COPY
}

constexpr int kCopiedLines = 32;

// copyLines has a warp copy kCopiedLines of a side's stage, from a line on. What lies outside the side becomes 0.
template <class S, int Bytes> DEVICE void copyLines(uint32_t to, int line, const Side& side, int first, int terms) {
  constexpr int kLanes = kLineBytes / Bytes, kLinesAtOnce = kWarp / kLanes, kSize = sizeof(typename S::T);
  const int byte = laneIndex() % kLanes * Bytes, own = laneIndex() / kLanes, inBox = line & (S::kDepth - 1), step = side.step;
  const bool alongK = side.alongK;
  const int down = own + (alongK ? line : first + inBox), across = (alongK ? first : line - inBox) + byte / kSize;
  const int lines = across < (alongK ? terms : side.rows) ? (alongK ? side.rows : terms) - down : 0;
  const char* const from = side.data + int64_t(down) * step + int64_t(across) * kSize;
  to += (line + own) * kLineBytes + (byte ^ own * 16);
#pragma unroll
  for (int i = 0; i < kCopiedLines; i += kLinesAtOnce) copyOrClear<Bytes>((to ^ i % 8 * 16) + i * kLineBytes, from + int64_t(i) * step, i < lines);
}

// loadBoxes is for one lane. The blocks of a cluster each load a share of b's boxes for all.
template <class S> DEVICE void loadBoxes(uint32_t to, int count, const void* map, const Side& side, int first, uint32_t cluster, uint32_t barrier) {
  const int term = side.term + first, top = side.row, item = side.item;
  const bool alongK = side.alongK;
  expectBytes(barrier, count * kLineBytes);
#pragma unroll 1
  for (int row = (blockIdx.x & (cluster - 1)) * S::kDepth; row < count; row += cluster * S::kDepth) {
    const int4 corner = alongK ? make_int4(term, top + row, item, 0) : make_int4(top + row, term, item, 0);
    if (cluster > 1) {
      tmaMulticast(to + row * kLineBytes, map, corner, barrier, (1 << cluster) - 1);
    } else {
      tmaLoad(to + row * kLineBytes, map, corner, barrier);
    }
  }
}

template <class S, class T> DEVICE void load(const PipelineArgs<T>& args, int warp) {
  constexpr int kSides = S::kOnce ? 1 : 2;
  auto ring = S::stageRing();
  if (warp < kSides && args.mapped[warp] && args.members != kByTable && electOne()) asm volatile("prefetch.tensormap [%0];" ::"l"(args.maps[warp]) : "memory");
  awaitPriorGrid();
  int line = warp * kCopiedLines;  // The warps take turns, which go on from one side and one stage to the next.
  const char* map = nullptr;
  S::eachJob([&](const Job<T>& job) {
    const int terms = job.terms;
    if (const char* const before = map; (map = job.maps + warp * sizeof args.maps[0]) != before && args.entryMaps && warp < kSides) {
      // TMA may still have in its cache what an earlier table had at this address.
      asm volatile("fence.proxy.tensormap::generic.acquire.sys [%0], 128;" ::"l"(map) : "memory");
    }
    // Boxes outside the result are left out, but not in float32, where a stray NaN would take time.
    auto lines = [&](int side) { return !S::kThirds ? max(job.sides[side].rows + S::kDepth - 1, 0) & -S::kDepth : side ? S::kCols : kPipelineRows; };
#pragma unroll 1
    for (int first = 0; first < terms; first += S::kDepth, ring.advance()) {
      const bool cut = args.members == kByTerms && terms - first < S::kDepth;
      auto byTMA = [&](int side) { return side < kSides && args.mapped[side] && !cut; };
      ring.awaitEmpty();
      if (args.copies) {
#pragma unroll 1
        for (int i = 0; i < kSides; i++) {
          if (byTMA(i)) continue;
          const Side& side = job.sides[i];
          const uint32_t to = S::stage(ring.slot, i);
          const int count = lines(i);
#pragma unroll 1
          for (; line < count; line += kLoaderWarps * kCopiedLines) {
            if (side.run == 16) copyLines<S, 16>(to, line, side, first, terms);
            else if (S::kThirds && side.run == 8) copyLines<S, 8>(to, line, side, first, terms);
            else copyLines<S, 4>(to, line, side, first, terms);
          }
          line -= count;
        }
        arriveAfterCopies(ring.full());
      }
      __syncwarp();
      if (!electOne()) continue;
      if (byTMA(warp)) {
        loadBoxes<S>(S::stage(ring.slot, warp), lines(warp), map, job.sides[warp], first, warp ? args.cluster : 1, ring.full());
      } else if (S::kOnce && warp == 1) {
        constexpr int kBytes = 3 * S::kPlaneBytes;
        expectBytes(ring.full(), kBytes);
        tmaLoad(__cvta_shared_to_generic(S::stage(ring.slot, 1)), job.planes + int64_t(first / S::kDepth) * kBytes, kBytes, ring.full());
      } else {
        arrive(ring.full());
      }
    }
  });
}
