// What the tiled kernels share: their work, and the pipeline that feeds it.
//
// Piece:    a window's rows, a slab of the columns of one batch item, and one of
//           `splits` equal parts of the window's tiles. The blocks take pieces in turn.
// Producer: a warp that fills a stage with a tile's rows of x, by TMA, and with its
//           values. The producers take tiles in turn, which hides the plan's latency.
// Consumer: a warp that sums some rows of the piece in registers.
//
// The sums start from those of the rest, and go to y, or to the parts that spmm_join
// adds up. Each has one writer and a fixed order, so results repeat bit for bit.
#pragma once

#include "internal/kernel/unroll.cuh"
#include "internal/sparse/rows.cuh"
#include "internal/sparse/windows.cuh"
#include "spmm/tiled.go.cuh"

template <class T> struct TiledArgs {
  alignas(64) uint8_t source[128];  // its tensor map: columns, rows, steps of itemStep elements, and planes
  Windows windows;
  const int32_t* restPtr;  // null if there is no rest
  const int32_t* number;   // an entry's place among the values, if those are by columns
  const T* values;         // contiguous; null if every entry is 1
  Dense<T> y, x;           // y is null if the sums go to the parts
  Batch<4> batch;          // of the three above, and of the source, which is x or its planes
  float* parts;            // [splits][items][rows][pitch]; the first starts with the rest's sums
  int64_t itemStep, width, pitch;
  uint32_t rows, splits, slabs, items, pieces;
};
SAME_LAYOUT(tiledArgs, TiledArgs<f32>);

// TILED_KERNEL takes a row of tiled.go, whose family the source must define. Other cards get kernels that trap.
#define TILED_KERNEL(T, family, width, stages, warps, ...) \
  IN_ORDER(spmm_##family##_##width##_rows_##T, T, warps, family<T, width, false, stages>(args)) \
  IN_ORDER(spmm_##family##_##width##_columns_##T, T, warps, family<T, width, true, stages>(args))
#if __CUDA_ARCH__ < 900
#define IN_ORDER(name, T, warps, ...) KERNEL(name, TiledArgs<T>, kWarp * warps, 1) { __trap(); }
#else
#define IN_ORDER(name, T, warps, ...) KERNEL(name, TiledArgs<T>, kWarp * warps, 1) { __VA_ARGS__; }

#include "internal/kernel/tma.cuh"
#include "internal/kernel/wgmma.cuh"

template <class T, int Width> struct Piece {
  const TiledArgs<T>& args;
  const uint32_t index;
  const uint32_t split = index % args.splits, window = index / args.splits % args.windows.count, sweep = index / args.splits / args.windows.count;
  const uint32_t item = sweep / args.slabs, row = window * kWindowRows, col = sweep % args.slabs * Width;
  const int2 range = __ldg(args.windows.ranges + window);
  const int32_t first = range.x + range.y * split / args.splits, end = range.x + range.y * (split + 1) / args.splits;

  DEVICE int columns() const { return min(args.width - col, int64_t(Width)); }
  DEVICE const T* values() const { return args.values + args.batch.offset(0, item); }
  DEVICE Dense<T> y() const { return args.y.from(args.batch.offset(1, item) + row * args.y.rowStride + col); }
  // These take a row of the window.
  DEVICE bool hasRow(uint32_t r) const { return row + r < args.rows; }
  DEVICE bool hasRest(uint32_t r) const { return args.restPtr && split == 0 && hasRow(r) && args.restPtr[row + r] < args.restPtr[row + r + 1]; }
  DEVICE float* part(uint32_t r) const { return args.parts + ((int64_t(split) * args.items + item) * args.rows + row + r) * args.pitch + col; }
};

extern __shared__ __align__(1024) char stageMemory[];

template <class V> DEVICE V& sharedAt(uint32_t offset) { return *reinterpret_cast<V*>(stageMemory + offset); }
DEVICE uint32_t sharedAddress(uint32_t offset) { return __cvta_generic_to_shared(stageMemory) + offset; }

// Run is 32 places of a row of a tile, or of a column if the values are by columns.
struct alignas(8) Run {
  uint32_t bits;
  uint32_t values;  // the offset of the first in shared memory

  // at is the offset of the value at a place, or of the next if it has none.
  template <class T> DEVICE uint32_t at(uint32_t place) const { return values + __popc(bits & ((1u << place) - 1)) * sizeof(T); }
};

// Stage is where step n of a block's tiles lies: a panel of x, a tile's runs, and a slot for
// the values of each of its rows. The panel has Planes of Width columns, in Boxes of TMA
// each. Go computes the size, in tiledVariant.sharedBytes.
template <class T, int Width, class Element, int Planes, int Boxes, int Stages, int Consumers> struct Stage {
  // Values come as aligned packs, so they may take one more.
  static constexpr int kSlotBytes = kTileCols * sizeof(T) + 16, kPlaneBytes = kTileCols * Width * sizeof(Element);
  static constexpr int kRunsAt = Planes * kPlaneBytes, kSlotsAt = kRunsAt + 2 * kWindowRows * sizeof(Run), kBytes = kSlotsAt + kWindowRows * kSlotBytes;
  static constexpr int kProducers = Stages < 4 ? Stages : 4;
  static_assert(kBytes % 1024 == 0, "the swizzle needs that");
  static_assert(Stages % kProducers == 0, "a stage has one producer");

  uint32_t step = 0;

  DEVICE Stage next() const { return {step + 1}; }
  DEVICE uint32_t panel() const { return step % Stages * kBytes; }
  DEVICE Run& run(uint32_t place, uint32_t half) const { return sharedAt<Run>(panel() + kRunsAt + (half * kWindowRows + place) * sizeof(Run)); }

  // A consumer reads a stage between these two.
  DEVICE void acquire() const { awaitBarrier(filled(), step / Stages % 2); }
  DEVICE void release() const { asm volatile("bar.arrive %0, %1;" ::"r"(1 + step % Stages), "n"((Consumers + 1) * kWarp) : "memory"); }

  // prepare is for the whole block, and returns the thread's warp.
  static DEVICE uint32_t prepare(const TiledArgs<T>& args) {
    if (threadIdx.x < Stages) initBarrier(Stage{threadIdx.x}.filled(), kWarp + 1), fenceAsyncProxy();
    if (threadIdx.x == kWarp) asm volatile("prefetch.tensormap [%0];" ::"l"(args.source) : "memory");
    Pack<T, kPack<T>> ones;
    EACH(k, kPack<T>) ones.at[k] = narrow<T>(1);
#pragma unroll 1
    for (uint32_t stage = 0; !args.values && stage < Stages; stage++) {
#pragma unroll 1
      for (uint32_t at = kSlotsAt + threadIdx.x * 16; at < kBytes; at += blockDim.x * 16) sharedAt<decltype(ones)>(stage * kBytes + at) = ones;
    }
    __syncthreads();
    return __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0);
  }

  template <bool ByColumns> static DEVICE void produce(const TiledArgs<T>& args, uint32_t producer) {
    if (producer >= kProducers) return;
    uint32_t before = 0;  // steps of the earlier pieces
    Stage stage{producer};
    for (uint32_t index = blockIdx.x; index < args.pieces; index += gridDim.x) {
      const Piece<T, Width> piece{args, index};
      const T* values = piece.values();
      const int4 corner = make_int4(piece.col, 0, args.items > 1 ? args.batch.offset(3, piece.item) / args.itemStep : 0, 0);
      for (int32_t tile; (tile = piece.first + (stage.step - before)) < piece.end; stage.step += kProducers) {
        stage.fill(args, tile, (ByColumns ? args.windows.byColumns : args.windows.tiles)[tile], values, corner);
      }
      before += piece.end - piece.first;
    }
    for (; stage.step < before + Stages; stage.step += kProducers) stage.awaitRelease();
  }

 private:
  DEVICE uint32_t filled() const { return sharedAddress(Stages * kBytes + step % Stages * 8); }
  DEVICE void awaitRelease() const {
    if (step >= Stages) asm volatile("bar.sync %0, %1;" ::"r"(1 + step % Stages), "n"((Consumers + 1) * kWarp) : "memory");
  }

  DEVICE void fill(const TiledArgs<T>& args, int32_t tile, const Tile& runs, const T* values, int4 corner) const {
    constexpr int kOwn = kWindowRows / kWarp;
    const uint32_t lane = threadIdx.x % kWarp;
    uint64_t bits[kOwn];
    uint32_t start[kOwn];
    EACH(i, kOwn) bits[i] = __ldg(runs.bits + i * kWarp + lane), start[i] = __ldg(runs.start + i * kWarp + lane);
    corner.y = __ldg(args.windows.cols + tile);
    if (step < kProducers) awaitPriorGrid();
    awaitRelease();

    const auto slot = [&](int i) { return panel() + kSlotsAt + (i * kWarp + lane) * kSlotBytes; };
    const auto skew = [&](int i) { return uint32_t(uintptr_t(values + start[i])) % 16; };
    EACH(i, kOwn) {
      const uint32_t low = bits[i], first = slot(i) + skew(i);
      run(i * kWarp + lane, 0) = {low, first}, run(i * kWarp + lane, 1) = {uint32_t(bits[i] >> 32), first + __popc(low) * uint32_t(sizeof(T))};
    }
    __syncwarp();
    if (electOne()) {
      expectBytes(filled(), kRunsAt);
      EACH(plane, Planes) EACH(box, Boxes) {
        const int4 from = make_int4(corner.x + box * Width / Boxes, corner.y, corner.z, plane);
        tmaLoad(sharedAddress(panel() + (plane * Boxes + box) * kPlaneBytes / Boxes), args.source, from, filled());
      }
    }
    EACH(i, kOwn) {
      const char* from = reinterpret_cast<const char*>(values + start[i]) - skew(i);
      const int bytes = args.values && bits[i] ? skew(i) + __popcll(bits[i]) * sizeof(T) : 0;
#pragma unroll 1
      for (int at = 0; at < bytes; at += 16) copy_async<16>(sharedAddress(slot(i) + at), from + at, min(bytes - at, 16));
    }
    arriveAfterCopies(filled());
  }
};

#endif
