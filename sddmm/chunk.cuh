// What the tiled kernels share. A block takes a chunk of consecutive tiles for one
// item, and TMA streams their dense rows through a ring of stages in shared memory.
#pragma once

#include "internal/sparse/rows.cuh"
#include "internal/sparse/windows.cuh"
#include "sddmm/tiled.go.cuh"

template <class T> struct alignas(64) TiledArgs {
  char maps[2][128];  // of a and b, or of their thirds
  Windows windows;
  const int32_t* col;
  Values<T> s, scales;
  Values<float> partial;  // the sums of earlier passes
  Dense<T> a, b;
  Batch<7> batch;  // of the five above, and of the maps in their own steps
  float alpha, beta;
  int32_t rows, width, chunk, chunks;
};
SAME_LAYOUT(tiledArgs, TiledArgs<f32>);

#if __CUDA_ARCH__ >= 900
#include "internal/kernel/tma.cuh"
#include "internal/kernel/wgmma.cuh"

extern __shared__ __align__(1024) char sharedMemory[];
DEVICE uint32_t sharedAddress(const void* p) { return __cvta_generic_to_shared(p); }

// Corner is the first row and column of a tile.
struct alignas(8) Corner {
  int32_t row, col;
};

// Control lies after all else in shared memory.
struct Control {
  Corner corners[kLongestChunk];
  uint64_t full[kMostStages], empty[kMostStages];
  uint32_t left[kMostStages];  // counts the warps that have left each stage
  int32_t inMaps[2];           // the item's place on the third axis of each map
};
static_assert(sizeof(Control) <= kControlBytes);

// Ring is a place in the ring of stages.
template <int Stages> struct Ring {
  static_assert(Stages <= kMostStages);
  uint32_t stage = 0, phase = 0;

  DEVICE void advance() {
    if (++stage == Stages) stage = 0, phase ^= 1;
  }
};

// NearValues are under 4 GiB apart, so that an address takes one instruction.
template <class T> struct NearValues {
  T* data;
  uint32_t pitch;

  DEVICE NearValues(const Values<T>& values) : data(values.data), pitch(values.stride * sizeof(T)) {}
  DEVICE T& operator[](uint32_t e) const { return *reinterpret_cast<T*>(reinterpret_cast<char*>(data) + uint64_t(e) * pitch); }
};

template <class T> struct Chunk {
  const TiledArgs<T>& args;
  Control& control;
  const uint32_t item;
  const int first, count;

  // The whole block makes a chunk. So many warps read each stage.
  DEVICE Chunk(const TiledArgs<T>& args, void* place, int readers)
      : args(args), control(*static_cast<Control*>(place)), item(blockIdx.x / args.chunks),
        first(blockIdx.x % args.chunks * args.chunk), count(min(args.chunk, args.windows.tileCount - first)) {
    const int i = threadIdx.x;
    if (i < count) control.corners[i] = {args.windows.owners[first + i] * kWindowRows, args.windows.cols[first + i]};
    if (i < kMostStages) initBarrier(full(i)), initBarrier(empty(i), readers), control.left[i] = 0, fenceAsyncProxy();
    // Another warp does this, while those wait for their loads.
    if (const uint32_t map = i - kLongestChunk; map < 2) control.inMaps[map] = args.batch.offset(5 + map, item);
    __syncthreads();
    awaitPriorGrid();
  }

  DEVICE uint32_t full(uint32_t stage) const { return sharedAddress(&control.full[stage]); }
  DEVICE uint32_t empty(uint32_t stage) const { return sharedAddress(&control.empty[stage]); }
  DEVICE Corner corner(int t) const { return control.corners[t]; }
  DEVICE const Tile& tile(int t) const { return args.windows.tiles[first + t]; }

  template <class Array> DEVICE Array ofItem(int operand, const Array& array) const { return array.from(args.batch.offset(operand, item)); }
  DEVICE NearValues<T> s() const { return ofItem(0, args.s); }
  DEVICE NearValues<T> scales() const { return ofItem(1, args.scales); }
  DEVICE NearValues<float> partial() const { return ofItem(2, args.partial); }
  DEVICE Dense<T> a() const { return ofItem(3, args.a); }
  DEVICE Dense<T> b() const { return ofItem(4, args.b); }
};
#endif
