// spmm_tensor: the tensor cores, with the tiles taken as dense.
//
// Warpgroup: 64 rows. It expands a tile into registers, as the left operand of wgmma.
// Lane:      two columns in each eight, of two rows.
//
// float32 takes six products of thirds, of which x has a plane each. See thirds.cuh.
// The tensor cores round toward zero, so there they sum only one tile at a time.
//
// A padding zero makes NaN of an infinity in x, so a warp whose sums are not all
// finite computes them again.
#pragma once

#include "internal/kernel/thirds.cuh"
#include "spmm/tiled.cuh"

// fragmentRow is one of a lane's two rows. By columns they are neighbours, so that one count finds both.
template <bool ByColumns> DEVICE uint32_t fragmentRow(uint32_t warp, int r) {
  const uint32_t quad = threadIdx.x % kWarp / 4;
  return warp * 16 + (ByColumns ? quad * 2 + r : quad + r * 8);
}

// pairAt returns the bits of a run's values at places own + shift and the next, or 0 for none.
template <class T> DEVICE uint2 pairAt(Run run, uint32_t own, uint32_t shift) {
  using Word = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
  const uint32_t second = run.at<T>(own + shift + 1), bits = run.bits >> own;
  return {bits & 1u << shift ? sharedAt<Word>(second - sizeof(T)) : 0u, bits & 2u << shift ? sharedAt<Word>(second) : 0u};
}

// Fragments is a lane's elements of a tile, as the left operands of four products for each plane.
template <class T> struct Fragments {
  static constexpr int kCount = sizeof(T) == 4 ? kLow + 1 : 1;
  uint32_t planes[kCount][4][4];

  DEVICE void set(int eighth, int r, uint32_t low, uint32_t high) {
    if constexpr (kCount == 1) {
      planes[0][eighth / 2][eighth % 2 * 2 + r] = __byte_perm(low, high, 0x5410);
    } else {
      splitPair(__uint_as_float(low), __uint_as_float(high), [&](int third, uint32_t pair) { planes[third][eighth / 2][eighth % 2 * 2 + r] = pair; });
    }
  }

  template <bool ByColumns, class Step> DEVICE void expand(Step stage, uint32_t warp) {
    const uint32_t col = threadIdx.x % 4 * 2;
    stage.acquire();
    if constexpr (ByColumns) {
      const uint32_t row = fragmentRow<true>(warp, 0) % kWarp;
      EACH(eighth, 8) {
        const auto runs = *reinterpret_cast<const Pack<Run, 2>*>(&stage.run(warp / 4 * kTileCols + eighth * 8 + col, warp / 2 % 2));
        const uint2 left = pairAt<T>(runs.at[0], row, 0), right = pairAt<T>(runs.at[1], row, 0);
        set(eighth, 0, left.x, right.x), set(eighth, 1, left.y, right.y);
      }
    } else {
      EACH(eighth, 8) EACH(r, 2) {
        const uint2 pair = pairAt<T>(stage.run(fragmentRow<false>(warp, r), eighth / 4), col, eighth % 4 * 8);
        set(eighth, r, pair.x, pair.y);
      }
    }
  }

  // multiply starts sums = this·panel, or with add sums += this·panel. Small terms go first.
  template <int N> DEVICE void multiply(float (&sums)[N], uint32_t panel, bool add) {
    using Half = std::conditional_t<kCount == 1, T, bf16>;
    constexpr int kBoxBytes = kTileCols * 128, kPlaneBytes = 2 * N / 64 * kBoxBytes;
    const uint64_t x = matrixDescriptor(sharedAddress(panel), kBoxBytes);
    EACH(p, kCount) fenceRegisters(planes[p]);
    fenceRegisters(sums), wgmmaFence();
    EACH(order, kCount) EACH(p, kCount - order) EACH(k, 4) {
      const uint64_t from = x + ((kCount - 1 - order - p) * kPlaneBytes + k * 16 * 128) / 16;
      wgmma<Half, 2 * N, Major::K, Major::MN>(sums, planes[p][k], from, add || order + p + k > 0);
    }
    wgmmaCommit();
  }
};

// addTiles adds the products of so many tiles, from a stage on, and returns the stage after them.
template <class T, bool ByColumns, class Step, int N> DEVICE Step addTiles(float (&sums)[N], Step stage, int32_t tiles, uint32_t warp) {
  Fragments<T> a;
  if constexpr (sizeof(T) == 4) {
    // One warpgroup expands while the other multiplies.
    for (; tiles > 0; tiles--, stage = stage.next()) {
      float ofTile[N];
      a.template expand<ByColumns>(stage, warp);
      a.multiply(ofTile, stage.panel(), false);
      wgmmaWait<0>(ofTile);
      stage.release();
      EACH(i, N) sums[i] += ofTile[i] * (1 / kThirdsScale / kThirdsScale);
    }
  } else {
    // Expanding takes longer than the other warpgroup's product, so it overlaps this one's too.
    const auto turn = [&](Fragments<T>& now, Fragments<T>& later) {
      now.multiply(sums, stage.panel(), true);
      if (--tiles > 0) later.template expand<ByColumns>(stage.next(), warp);
      wgmmaWait<0>(sums), fenceRegisters(now.planes[0]);
      stage.release(), stage = stage.next();
    };
    if (tiles > 0) a.template expand<ByColumns>(stage, warp);
    for (Fragments<T> b; tiles > 0;) {
      turn(a, b);
      if (tiles > 0) turn(b, a);
    }
  }
  return stage;
}

// transposeQuad gives lane i of each four the i-th word of them all.
DEVICE void transposeQuad(uint32_t (&words)[4]) {
  EACH(step, 2) EACH(i, 4) {
    const int distance = 1 << step;
    if (i & distance) continue;
    const bool upper = threadIdx.x & distance;
    const uint32_t got = __shfl_xor_sync(kAllLanes, upper ? words[i] : words[i + distance], distance);
    words[i] = upper ? got : words[i], words[i + distance] = upper ? words[i + distance] : got;
  }
}

// redo computes 16 rows of a piece entry by entry. A lane has a pack of the columns.
// That is slow, so it stops at NaN, which in a run that has diverged is at once.
template <class T, int Width> DEVICE void redo(const TiledArgs<T>& args, const Piece<T, Width>& piece, uint32_t firstRow) {
  constexpr int V = kPack<T>;
  const int col = threadIdx.x % kWarp * V;
  if (col >= piece.columns()) return;
  const Dense<T> x = args.x.from(args.batch.offset(2, piece.item) + piece.col + col);
  const T* values = piece.values();
#pragma unroll 1
  for (uint32_t r = firstRow; r < firstRow + 16 && piece.hasRow(r); r++) {
    Pack<float, V> sums = {};
    Pack<float, V>* part = reinterpret_cast<Pack<float, V>*>(piece.part(r) + col);
    if (piece.hasRest(r)) sums = *part;
#pragma unroll 1
    for (int32_t tile = piece.first; tile < piece.end; tile++) {
      uint32_t e = args.windows.tiles[tile].start[r];
#pragma unroll 1
      for (uint64_t bits = args.windows.tiles[tile].bits[r]; bits; bits &= bits - 1, e++) {
        const auto pack = *reinterpret_cast<const Pack<T, V>*>(x.row(args.windows.cols[tile] + __ffsll(bits) - 1));
        const float value = args.values ? widen(values[args.number ? args.number[e] : e]) : 1;
        EACH(k, V) sums.at[k] += value * widen(pack.at[k]);
      }
      bool allNaN = true;
      EACH(k, V) allNaN &= isnan(sums.at[k]);
      if (allNaN) break;
    }
    if (args.y.data) {
      Pack<T, V> rounded;
      EACH(k, V) rounded.at[k] = narrow<T>(sums.at[k]);
      *reinterpret_cast<Pack<T, V>*>(piece.y().row(r) + col) = rounded;
    } else {
      *part = sums;
    }
  }
}

template <class T, int Width, bool ByColumns, int Stages> DEVICE void tensor(const TiledArgs<T>& args) {
  constexpr int kConsumers = kWindowRows / 16;
  constexpr bool kManyRegisters = Width * sizeof(T) == 512;
  using Step = Stage<T, Width, bf16, Fragments<T>::kCount, Width / 64, Stages, kConsumers>;
  const uint32_t warp = Step::prepare(args);
  if (warp >= kConsumers) {
    if constexpr (kManyRegisters) releaseRegisters<56>();
    return Step::template produce<ByColumns>(args, warp - kConsumers);
  }
  if constexpr (kManyRegisters) claimRegisters<224>();
  awaitPriorGrid();

  const auto rowOf = [&](int r) { return fragmentRow<ByColumns>(warp, r); };
  const int member = threadIdx.x % 4;
  Step stage;
  for (uint32_t index = blockIdx.x; index < args.pieces; index += gridDim.x) {
    const Piece<T, Width> piece{args, index};
    const int columns = piece.columns(), left = columns - 2 * member;
    float sums[Width / 2] = {};
    EACH(r, 2) {
      if (!piece.hasRest(rowOf(r))) continue;
      // Past the width the parts hold anything, which must not decide whether sums are redone.
      const float* from = piece.part(rowOf(r)) + 2 * member;
      EACH(pack, Width / 8) EACH(i, 2) if (pack * 8 + i < left) sums[pack * 4 + r * 2 + i] = from[pack * 8 + i];
    }
    stage = addTiles<T, ByColumns>(sums, stage, __shfl_sync(kAllLanes, piece.end - piece.first, 0), warp);

    float spoiled[4] = {};
    EACH(i, Width / 2) spoiled[i % 4] += 0 * sums[i];
    const Dense<T> y = piece.y();
    if (__any_sync(kAllLanes, spoiled[0] + spoiled[1] + spoiled[2] + spoiled[3] != 0)) {
      redo(args, piece, warp * 16);
      __syncwarp();
    } else if (sizeof(T) == 2 && y.data) {
      if constexpr (sizeof(T) == 2) EACH(r, 2) EACH(run, Width / 32) {
        uint32_t words[4];
        EACH(i, 4) words[i] = sameBits<uint32_t>(Pack<T, 2>{narrow<T>(sums[run * 16 + i * 4 + r * 2]), narrow<T>(sums[run * 16 + i * 4 + r * 2 + 1])});
        transposeQuad(words);
        const int col = run * 32 + member * 8;
        if (piece.hasRow(rowOf(r)) && col < columns) __stcs(reinterpret_cast<uint4*>(y.row(rowOf(r)) + col), sameBits<uint4>(words));
      }
    } else {
      EACH(r, 2) {
        if (!piece.hasRow(rowOf(r))) continue;
        float2* to = (y.data ? reinterpret_cast<float2*>(y.row(rowOf(r))) : reinterpret_cast<float2*>(piece.part(rowOf(r)))) + member;
        EACH(pack, Width / 8) if (pack * 8 < left) to[pack * 4] = make_float2(sums[pack * 4 + r * 2], sums[pack * 4 + r * 2 + 1]);
      }
    }
  }
}
