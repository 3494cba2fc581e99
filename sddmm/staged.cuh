// staged: float32 dot products on the CUDA cores, with the rows of b in shared memory.
//
// Block: its chunk, once for each pass of 32·Packs columns. A stage is a tile's bitmap and its rows of b.
// Group: eight lanes that keep two rows of a in registers while the window lasts, and walk
//        their bits. A group's load is one line of shared memory, so there are no bank conflicts.
// Lane:  every eighth pack of the columns. After four entries of each row a butterfly
//        leaves it with one whole product.
//
// Bound by shared memory, which gives four bytes for each multiply-add. A load takes as long
// when only one of a warp's four groups has an entry, so uneven rows are slower.
#pragma once

#include "internal/kernel/shuffle.cuh"
#include "sddmm/chunk.cuh"

template <int Packs, int Stages> struct Staged {
  static constexpr int kLanes = 8, kRun = kLanes / 2, kWarps = kStagedThreads / kWarp, kPassWidth = 4 * kLanes * Packs;
  static_assert(2 * kStagedThreads / kLanes == kWindowRows);
  struct alignas(128) Stage {
    float4 b[kTileCols][Packs][kLanes];
    Tile tile;
  };

  const TiledArgs<f32>& args;
  Stage* const stages = reinterpret_cast<Stage*>(sharedMemory);
  const Chunk<f32> chunk{args, stages + Stages, kWarps};
  const NearValues<f32> s = chunk.s(), scales = chunk.scales(), partial = chunk.partial();
  const uint32_t member = threadIdx.x % kLanes;
  float4 left[2][Packs];

  // The two rows are far apart, so that a band gives each warp the same work.
  static DEVICE uint32_t rowOf(uint32_t which) { return threadIdx.x / kLanes + which * kWindowRows / 2; }

  // fetch starts to load tile t of the pass from a column on. Past the last tile come those of the next pass.
  DEVICE void fetch(uint32_t stage, int t, int from) const {
#pragma unroll 1
    while (t >= chunk.count) t -= chunk.count, from += kPassWidth;
    if (from >= args.width) return;
    expectBytes(chunk.full(stage), sizeof(Stage));
    tmaLoad(sharedAddress(stages[stage].b), args.maps[1], make_int4(from, chunk.corner(t).col, chunk.control.inMaps[1], 0), chunk.full(stage));
    tmaLoad(&stages[stage].tile, &chunk.tile(t), sizeof(Tile), chunk.full(stage));
  }

  // The last warp to leave a stage fills it again. A warp that did nothing else would take registers from all.
  DEVICE void leave(Ring<Stages> ring, int t, int from) const {
    __syncwarp();
    if (threadIdx.x % kWarp == 0) {
      arrive(chunk.empty(ring.stage));
      if (atomicAdd(&chunk.control.left[ring.stage], 1) % kWarps == kWarps - 1) {
        awaitBarrier(chunk.empty(ring.stage), ring.phase);
        fetch(ring.stage, t + Stages, from);
      }
    }
    __syncwarp();
  }

  DEVICE void loadLeft(int32_t firstRow, int from) {
    const Dense<f32> a = chunk.a();
#pragma unroll
    for (int which = 0; which < 2; which++) {
      const float* row = a.row(min(firstRow + rowOf(which), args.rows - 1u)) + from + 4 * member;
      const int within = args.width - from - 4 * int(member);
#pragma unroll
      for (int p = 0; p < Packs; p++) {
        left[which][p] = 4 * kLanes * p < within ? __ldcs(reinterpret_cast<const float4*>(row) + kLanes * p) : float4{};
      }
    }
    if (args.width % 4 == 0) return;
#pragma unroll
    for (int i = 0; i < 2 * Packs; i++) {  // The padding of a row's last pack holds anything.
      float4& pack = left[i / Packs][i % Packs];
      const int within = args.width - from - 4 * int(member + i % Packs * kLanes);
      pack = {pack.x, within > 1 ? pack.y : 0, within > 2 ? pack.z : 0, within > 3 ? pack.w : 0};
    }
  }

  // part is the lane's part of the product of a row of a and one of b.
  static DEVICE float part(const float4 (&left)[Packs], const float4* right) {
    float4 sums = {};
#pragma unroll
    for (int p = 0; p < Packs; p++) {
      const float4 l = left[p], r = right[p * kLanes];
      sums.x += l.x * r.x, sums.y += l.y * r.y, sums.x += l.z * r.z, sums.y += l.w * r.w;
    }
    return sums.x + sums.y;
  }

  // multiply takes a tile. In each round a lane finds the column of one entry, and stores its product.
  DEVICE void multiply(const Stage& stage, int from) const {
    const uint32_t row = rowOf(member / kRun);
    uint64_t bits = stage.tile.bits[row];
    uint32_t e = stage.tile.start[row] + member % kRun;
#pragma unroll
    for (int i = 1; i < kRun; i++) bits &= bits - (member % kRun >= i);
#pragma unroll 1
    for (; __any_sync(kAllLanes, bits != 0); e += kRun) {
      const uint32_t ownCol = __popcll(~bits & (bits - 1));
      const bool stores = ownCol < kTileCols;
      const float earlier = stores && from > 0 ? partial[e] : 0;
      float dots[kLanes];
      uint32_t next = __shfl_sync(kAllLanes, ownCol, 0, kLanes);
#pragma unroll
      for (int i = 0; i < kLanes; i++) {
        const uint32_t col = next;
        if (i + 1 < kLanes) next = __shfl_sync(kAllLanes, ownCol, i + 1, kLanes);
        dots[i] = col < kTileCols ? part(left[i / kRun], &stage.b[col][0][member]) : 0;
      }
      const float dot = earlier + reduceScatter(dots);
#pragma unroll
      for (int i = 0; i < kRun; i++) bits &= bits - 1;
      if (!stores) continue;
      if (args.width - from > kPassWidth) {
        partial[e] = dot;
      } else {
        s[e] = args.alpha * (scales.data ? scales[e] : 1) * dot + (args.beta != 0 ? args.beta * s[e] : 0);
      }
    }
  }

  DEVICE void run() {
    if (threadIdx.x < Stages) fetch(threadIdx.x, threadIdx.x, 0);
    __syncwarp();
    Ring<Stages> ring;
    for (int from = 0; from < args.width; from += kPassWidth) {
      for (int t = 0, window = -1; t < chunk.count; t++, ring.advance()) {
        if (chunk.corner(t).row != window) loadLeft(window = chunk.corner(t).row, from);
        awaitBarrier(chunk.full(ring.stage), ring.phase);
        multiply(stages[ring.stage], from);
        leave(ring, t, from);
      }
    }
  }
};
