// spmm_staged: float32 on the CUDA cores, from the rows of x in shared memory.
//
// Warp: every 16th row, so that a band or a block of entries is shared out evenly.
//       It takes a row's entries one by one, from the last, since a highest bit is quick to find.
// Lane: two packs of the slab.
//
// Bound by shared memory: an entry reads 4 bytes for each multiply-add. A load takes
// as long with some lanes off as with all, which is why a warp has one row at a time.
#pragma once

#include "spmm/tiled.cuh"

DEVICE uint32_t highestBit(uint32_t bits) {
  asm("bfind.u32 %0, %0;" : "+r"(bits));
  return bits;
}

template <class T, int Width, bool ByColumns, int Stages> DEVICE void staged(const TiledArgs<T>& args) {
  constexpr int kConsumers = 16, kRows = kWindowRows / kConsumers, V = kPack<T>, kPacks = Width / V / kWarp;
  using Sums = Pack<float, V>;
  using Step = Stage<T, Width, T, 1, 1, Stages, kConsumers>;
  const uint32_t warp = Step::prepare(args), lane = threadIdx.x % kWarp;
  if (warp >= kConsumers) return Step::template produce<ByColumns>(args, warp - kConsumers);
  awaitPriorGrid();

  const auto rowOf = [&](int r) { return warp + r * kConsumers; };
  const auto colOf = [&](int p) { return int(p * kWarp + lane) * V; };
  Step stage;
  for (uint32_t index = blockIdx.x; index < args.pieces; index += gridDim.x) {
    const Piece<T, Width> piece{args, index};
    Sums sums[kRows][kPacks] = {};
    const uint32_t rests = __ballot_sync(kAllLanes, lane < kRows && piece.hasRest(rowOf(lane)));
    EACH(r, kRows) EACH(p, kPacks) {
      if (rests >> r & 1 && colOf(p) < piece.columns()) sums[r][p] = *reinterpret_cast<const Sums*>(piece.part(rowOf(r)) + colOf(p));
    }
    for (int32_t left = __shfl_sync(kAllLanes, piece.end - piece.first, 0); left > 0; left--, stage = stage.next()) {
      stage.acquire();
      // By rows, a lane fetches one of the warp's runs. By columns it takes a column of each.
      Run own = stage.run(rowOf(lane / 2 % kRows), lane % 2);
      own.values += __popc(own.bits) * sizeof(T);
      const uint32_t filled = ByColumns ? kAllLanes : __ballot_sync(kAllLanes, own.bits);
      EACH(r, kRows) EACH(half, 2) {
        if (!(filled >> (2 * r + half) & 1)) continue;
        Run run;
        float ofColumn;
        if constexpr (ByColumns) {
          const Run column = stage.run(r * kConsumers / kTileCols * kTileCols + half * kWarp + lane, r * kConsumers / kWarp % 2);
          const bool has = column.bits >> rowOf(r) % kWarp & 1;
          run.bits = __ballot_sync(kAllLanes, has);
          if (!run.bits) continue;
          ofColumn = has ? sharedAt<float>(column.at<T>(rowOf(r) % kWarp)) : 0;
        } else {
          run = {__shfl_sync(kAllLanes, own.bits, 2 * r + half), __shfl_sync(kAllLanes, own.values, 2 * r + half)};
        }
        const uint32_t panel = stage.panel() + (half * kWarp * Width + colOf(0)) * sizeof(T);
#pragma unroll 1
        do {
          const uint32_t col = highestBit(run.bits);
          run.bits ^= 1u << col;
          Sums x[kPacks];
          EACH(p, kPacks) x[p] = sharedAt<Sums>(panel + col * Width * sizeof(T) + p * kWarp * sizeof(Sums));
          const float value = ByColumns ? __shfl_sync(kAllLanes, ofColumn, col) : sharedAt<float>(run.values -= sizeof(T));
          EACH(p, kPacks) EACH(k, V) sums[r][p].at[k] += value * x[p].at[k];
        } while (run.bits);
      }
      stage.release();
    }
    const Dense<T> y = piece.y();
    EACH(r, kRows) {
      float* to = y.data ? y.row(rowOf(r)) : piece.part(rowOf(r));
      EACH(p, kPacks) if (piece.hasRow(rowOf(r)) && colOf(p) < piece.columns()) *reinterpret_cast<Sums*>(to + colOf(p)) = sums[r][p];
    }
  }
}
