// tensorcore: dense products of whole tiles by wgmma, from which the entries are picked.
//
// Block:     its chunk, a few tiles of one window at a time. A stage has a line of
//            128 bytes from each of their rows of a and of b.
// Warpgroup: 64 rows of those tiles. A third one only issues the loads.
// Warp:      16 rows. Its lanes move the sums that are entries to the front of each
//            row in shared memory, and store them from there in runs.
//
// A sum holds only its own row of a and of b, so a NaN elsewhere does no harm.
// Bound by the tensor cores and by L2 alike, and on narrow operands by the picking.
#pragma once

#include "internal/kernel/thirds.cuh"
#include "sddmm/chunk.cuh"

// A run of so many columns has its high, middle and low thirds side by side.
constexpr int kThirdsRun = kLineCols / 2;

template <class T, int Tiles, int Stages> struct TensorCore {
  static constexpr bool kInThirds = std::is_same_v<T, f32>;
  static constexpr int kWarpRows = 16, kReaders = kWindowRows / kWarpRows, kTileSums = kTileCols / 2;
  static constexpr int kLeftBytes = 2 * kLineCols * kWindowRows, kTileBytes = 2 * kLineCols * kTileCols, kStageBytes = kLeftBytes + Tiles * kTileBytes;
  static_assert(kTensorCoreThreads == kReaders * kWarp + kWarpgroup);
  using Picked = float[kWarpRows][kPickedPitch];
  using Sums = float[Tiles * kTileSums];

  const TiledArgs<T>& args;
  Picked* const picked = reinterpret_cast<Picked*>(sharedMemory + Stages * kStageBytes);
  const Chunk<T> chunk{args, picked + kReaders, kReaders};
  const int warp = __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0), lane = threadIdx.x % kWarp;
  const int lines = (args.width + kLineCols - 1) / kLineCols * (kInThirds ? 3 : 1);
  Ring<Stages> ring;

  DEVICE uint32_t stageAddress() const { return sharedAddress(sharedMemory) + ring.stage * kStageBytes; }

  // together is how many tiles from t on make one product.
  DEVICE int together(int t) const {
    int count = 1;
    while (count < Tiles && t + count < chunk.count && chunk.corner(t + count).row == chunk.corner(t).row) count++;
    return count;
  }

  DEVICE void load() {
    const int32_t inA = chunk.control.inMaps[0], inB = chunk.control.inMaps[1];
    for (int t = 0, count; t < chunk.count; t += count) {
      count = together(t);
      for (int line = 0; line < lines; line++, ring.advance()) {
        const uint32_t full = chunk.full(ring.stage);
        awaitBarrier(chunk.empty(ring.stage), ring.phase ^ 1);
        expectBytes(full, kLeftBytes + count * kTileBytes);
        tmaLoad(stageAddress(), args.maps[0], make_int4(line * kLineCols, chunk.corner(t).row, inA, 0), full);
        for (int i = 0; i < count; i++) {
          tmaLoad(stageAddress() + kLeftBytes + i * kTileBytes, args.maps[1], make_int4(line * kLineCols, chunk.corner(t + i).col, inB, 0), full);
        }
      }
    }
  }

  // multiply starts a product of 16 terms, which start at the given bytes from the stage's lines.
  template <class Half, int Count> DEVICE void multiply(float* sums, int left, int right, bool add) const {
    const uint64_t a = matrixDescriptor(stageAddress() + warp / 4 * kLeftBytes / 2, 16), b = matrixDescriptor(stageAddress() + kLeftBytes, 16);
    wgmma<Half, Count * kTileCols, Major::K, Major::K>(sums, a + left / 16, b + right / 16, add);
  }

  DEVICE void leave(uint32_t stage) const {
    if (lane == 0) arrive(chunk.empty(stage));
  }

  template <int Count> DEVICE void multiplyHalves(Sums& sums) {
    uint32_t before = 0;
#pragma unroll 1
    for (int line = 0; line < lines; line++, ring.advance()) {
      awaitBarrier(chunk.full(ring.stage), ring.phase);
      wgmmaFence();
#pragma unroll
      for (int k = 0; k < kLineCols; k += 16) multiply<T, Count>(sums, 2 * k, 2 * k, line > 0 || k > 0);
      wgmmaCommit();
      wgmmaWait<1>(sums);
      if (line > 0) leave(before);
      before = ring.stage;
    }
    wgmmaWait<0>(sums);
    leave(before);
  }

  // Three lines hold the thirds of 64 terms, as tiled.cu lays them out. The tensor cores truncate
  // their sums, so the small products come first, and a sum leaves them after each run of terms.
  template <int Count> DEVICE void multiplyThirds(Sums& sums) {
    static_assert(Stages % 3 == 0);
    constexpr Third kPairs[6][2] = {{kLow, kHigh}, {kHigh, kLow}, {kMiddle, kMiddle}, {kMiddle, kHigh}, {kHigh, kMiddle}, {kHigh, kHigh}};
#pragma unroll
    for (float& sum : sums) sum = 0;
#pragma unroll 1
    for (int line = 0; line < lines; line += 3, ring.advance(), ring.advance(), ring.advance()) {
      awaitBarrier(chunk.full(ring.stage), ring.phase);
#pragma unroll
      for (int run = 0; run < 2; run++) {
        const auto bytesTo = [&](Third third, int k) { return (3 * run + third) / 2 * kStageBytes + (3 * run + third) % 2 * 2 * kThirdsRun + 2 * k; };
        float part[Count * kTileSums];
        awaitBarrier(chunk.full(ring.stage + 1 + run), ring.phase);
        wgmmaFence();
#pragma unroll
        for (int i = 0; i < 12; i++) multiply<bf16, Count>(part, bytesTo(kPairs[i / 2][0], i % 2 * 16), bytesTo(kPairs[i / 2][1], i % 2 * 16), i > 0);
        wgmmaCommit();
        wgmmaWait<0>(part);
        leave(ring.stage + run);
        if (run == 1) leave(ring.stage + 2);
#pragma unroll
        for (int i = 0; i < Count * kTileSums; i++) sums[i] += part[i];
      }
    }
  }

  template <int Count> DEVICE void multiplyTiles(Sums& sums, int count) {
    if constexpr (Count > 1) {
      if (count < Count) return multiplyTiles<Count - 1>(sums, count);
    }
    if constexpr (kInThirds) {
      multiplyThirds<Count>(sums);
    } else {
      multiplyHalves<Count>(sums);
    }
  }

  // compact takes a tile's sums. Of two rows a lane has two adjacent columns in every eight.
  DEVICE void compact(const float* sums, uint64_t ownBits) const {
    const uint32_t firstBit = 1u << lane % 4 * 2;
#pragma unroll
    for (int half = 0; half < 2; half++) {
      const int row = lane / 4 + 8 * half;
      const uint64_t bits = __shfl_sync(kAllLanes, ownBits, row);
#pragma unroll
      for (int eight = 0; eight < 8; eight++) {
        const uint32_t word = bits >> eight / 4 * 32, bit = firstBit << eight % 4 * 8;
        float* to = picked[warp][row] + (eight < 4 ? 0 : __popc(uint32_t(bits))) + __popc(word & (bit - 1));
        if (word & bit) *to++ = sums[4 * eight + 2 * half];
        if (word & 2 * bit) *to = sums[4 * eight + 2 * half + 1];
      }
    }
  }

  // exact is for a sum of thirds that is not finite. It stops at a NaN, so that operands full of them cost little.
  __device__ __noinline__ static float exact(const TiledArgs<T>& args, uint32_t item, int32_t row, uint32_t e) {
    const T *left = args.a.from(args.batch.offset(3, item)).row(row), *right = args.b.from(args.batch.offset(4, item)).row(args.col[e]);
    double sum = 0;
    for (int k = 0; k < args.width && sum == sum; k++) sum += double(widen(left[k])) * widen(right[k]);
    return sum;
  }

  // pick stores the entries of a tile. A lane has the bits and the start of row lane % 16.
  DEVICE void pick(NearValues<T> s, NearValues<T> scales, const float* sums, int32_t firstRow, uint64_t ownBits, uint32_t ownStart) const {
    constexpr int kLanes = 8, kRows = kWarpRows * kLanes / kWarp;  // of a group
    const int ownCount = __popcll(ownBits), most = __reduce_max_sync(kAllLanes, ownCount), first = lane / kLanes * kRows;
    if (most == 0) return;
    compact(sums, ownBits);
    uint32_t start[kRows];
    int count[kRows];
#pragma unroll
    for (int r = 0; r < kRows; r++) start[r] = __shfl_sync(kAllLanes, ownStart, first + r), count[r] = __shfl_sync(kAllLanes, ownCount, first + r);
    __syncwarp();
#pragma unroll 1
    for (int i = lane % kLanes; i < most; i += kLanes) {
      float dots[kRows];
#pragma unroll
      for (int r = 0; r < kRows; r++) dots[r] = i < count[r] ? picked[warp][first + r][i] : 0;
      if constexpr (kInThirds) {
#pragma unroll
        for (int r = 0; r < kRows; r++) {
          dots[r] = isfinite(dots[r]) ? dots[r] * (1 / (kThirdsScale * kThirdsScale)) : exact(args, chunk.item, firstRow + kWarpRows * warp + first + r, start[r] + i);
        }
      }
      if (scales.data || args.beta != 0) {
        T scale[kRows], old[kRows];  // All these loads are in flight at once.
#pragma unroll
        for (int r = 0; r < kRows; r++) {
          scale[r] = i < count[r] && scales.data ? scales[start[r] + i] : narrow<T>(1);
          old[r] = i < count[r] && args.beta != 0 ? s[start[r] + i] : narrow<T>(0);
        }
#pragma unroll
        for (int r = 0; r < kRows; r++) dots[r] = args.alpha * widen(scale[r]) * dots[r] + args.beta * widen(old[r]);
      } else {
#pragma unroll
        for (float& dot : dots) dot = args.alpha * dot + 0;
      }
#pragma unroll
      for (int r = 0; r < kRows; r++) {
        const T result = narrow<T>(dots[r]);
        if (T* to = &s[start[r] + i]; i < count[r]) *to = result;
      }
    }
    __syncwarp();
  }

  DEVICE void compute() {
    const NearValues<T> s = chunk.s(), scales = chunk.scales();
    const int ownRow = kWarpRows * warp + lane % kWarpRows;
    Sums sums = {};
#pragma unroll 1
    for (int t = 0, count; t < chunk.count; t += count) {
      count = __shfl_sync(kAllLanes, together(t), 0);
      uint64_t bits[Tiles];
      uint32_t start[Tiles];
#pragma unroll
      for (int i = 0; i < Tiles; i++) {
        const Tile& tile = chunk.tile(t + min(i, count - 1));
        bits[i] = tile.bits[ownRow], start[i] = tile.start[ownRow];
      }
      multiplyTiles<Tiles>(sums, count);
#pragma unroll
      for (int i = 0; i < Tiles; i++) {
        if (i < count) pick(s, scales, sums + i * kTileSums, chunk.corner(t).row, bits[i], start[i]);
      }
    }
  }

  DEVICE void run() {
    if (warp >= kReaders) {
      releaseRegisters<40>();
      if (warp == kReaders && electOne()) load();
    } else {
      claimRegisters<232>();
      compute();
    }
  }
};
