// How the warps of a block hand on work: rings of buffers in shared memory, and turns at the tensor cores.
#pragma once

#include "attention/internal/flash/args.cuh"
#include "internal/kernel/tma.cuh"
#include "internal/kernel/wgmma.cuh"

extern __shared__ __align__(1024) char sharedMemory[];

DEVICE uint32_t sharedAddress(const void* p) { return __cvta_generic_to_shared(p); }

// uniform tells the compiler that all lanes have the same value.
DEVICE uint32_t uniform(uint32_t v) { return __reduce_or_sync(kAllLanes, v); }

// runRoles is a kernel whose shared memory is an S. Its first warps consume, with so many registers
// each, and those of the last warpgroup produce with what is left.
template <class S, int Registers, class Consume, class Produce> DEVICE void runRoles(const FlashArgs& args, Consume consume, Produce produce) {
  static_assert(sizeof(S) <= kSharedBytes);
  constexpr int kWarpgroups = S::kWarps / 4, kPool = 512 / (kWarpgroups + 1) / 8 * 8 * (kWarpgroups + 1);
  S& s = *reinterpret_cast<S*>(sharedMemory);
  const int warp = uniform(threadIdx.x / kWarp);
  if (threadIdx.x == 0) s.init();
  __syncthreads();
  awaitPriorGrid();
  if (uniform(args.idle())) return;
  if (warp < S::kWarps) {
    claimRegisters<Registers>();
    consume(s, warp);
  } else {
    releaseRegisters<kPool - kWarpgroups * Registers>();
    produce(s, warp - S::kWarps);
  }
}

// hasEnded tells whether an even or an odd phase has. While wgmma keeps shared memory busy an answer takes
// hundreds of cycles, so a consumer asks early, and of several barriers at once.
DEVICE bool hasEnded(uint32_t barrier, uint32_t parity) {
  uint32_t ended;
  asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }" : "=r"(ended) : "r"(barrier), "r"(parity) : "memory");
  return ended;
}

// Ring is the barriers of Depth buffers. Load n goes to buffer n % Depth.
// Each lane arrives for itself, as racecheck does not follow one that arrives for its warp.
template <int Depth> struct Ring {
  uint64_t filled[Depth], freed[Depth];

  DEVICE void init(int readers, int writers = kWarp) { EACH(i, Depth) initBarrier(barrier(i), writers), initBarrier(sharedAddress(freed + i), readers); }
  DEVICE void release(uint32_t n) { arrive(sharedAddress(freed + n % Depth)); }
  DEVICE uint32_t barrier(uint32_t n) { return sharedAddress(filled + n % Depth); }
  DEVICE bool has(uint32_t n) { return hasEnded(barrier(n), n / Depth % 2); }
  DEVICE void await(uint32_t n) { awaitBarrier(barrier(n), n / Depth % 2); }
  DEVICE void awaitRoom(uint32_t n) { awaitBarrier(sharedAddress(freed + n % Depth), ~(n / Depth) % 2); }
};

// Turns has the consumer warpgroups start their products in rotation, so that one's run during another's exponentials.
template <int Warpgroups> struct Turns {
  const int own;

  DEVICE explicit Turns(int own) : own(own) {
    if (own == Warpgroups - 1) pass();
  }

  DEVICE void await() const { asm volatile("bar.sync %0, 256;" ::"r"(1 + own) : "memory"); }
  DEVICE void pass() const { asm volatile("bar.arrive %0, 256;" ::"r"(own == Warpgroups - 1 ? 1 : 2 + own) : "memory"); }

  DEVICE void end() const {
    if (own == 0) await();
  }
};

// Tiles is Depth matrices as wgmma reads them: slabs of 64 columns, with the packs of a row swizzled.
template <int Depth, int Rows, int Cols> struct alignas(1024) Tiles {
  static constexpr int kRows = Rows, kCols = Cols, kSlabBytes = Rows * 128, kBytes = Cols / 64 * kSlabBytes;
  uint4 packs[Depth][kBytes / 16];

  // at takes multiples of 8 and of 64.
  DEVICE uint32_t at(uint32_t n, uint32_t row = 0, uint32_t col = 0) const { return sharedAddress(packs[n % Depth]) + col / 64 * kSlabBytes + row * 128; }
};

// Loader is the warp that fills tiles by TMA. In a guarded launch it turns what is not finite
// into zeros before the consumers see it.
template <class T> struct Loader {
  const FlashArgs& args;
  const uint32_t landed;  // a barrier of its own
  uint32_t loads = 0;

  // load fills tile n with the rows of an operand from a row on, and brings their statistics if there is a place for them.
  template <int Depth, int Rows, int Cols>
  DEVICE void load(Ring<Depth>& ring, Tiles<Depth, Rows, Cols>& tiles, uint32_t n, Operand o, uint32_t item, uint32_t row, Statistics<Rows>* statistics = nullptr) {
    const uint32_t barrier = args.guarded ? landed : ring.barrier(n);
    int4 corner = args.corner(o, item, row);
    ring.awaitRoom(n);
    expectBytes(barrier, (tiles.kBytes + (statistics ? sizeof *statistics : 0)) / kWarp);
    if (electOne()) {
      EACH(slab, Cols / 64) corner.x = 64 * slab, tmaLoad(tiles.at(n, 0, 64 * slab), args.maps[o], corner, barrier);
      if (statistics) tmaLoad(statistics, &args.statisticsOf<Rows>(item, row), sizeof *statistics, barrier);
    }
    if (!args.guarded) return;
    awaitBarrier(landed, loads++ % 2);
#pragma unroll 1
    for (uint32_t i = laneIndex(); i < tiles.kBytes / 16; i += kWarp) {
      uint4& pack = tiles.packs[n % Depth][i];
      pack = {finitePair(pack.x), finitePair(pack.y), finitePair(pack.z), finitePair(pack.w)};
    }
#pragma unroll 1
    for (uint32_t i = laneIndex(); statistics && i < Rows; i += kWarp) {
      if (!isfinite(statistics->logSumExp[i] + statistics->delta[i])) statistics->logSumExp[i] = statistics->delta[i] = 0;
    }
    fenceAsyncProxy();
    arrive(ring.barrier(n));
  }

 private:
  static DEVICE uint32_t finitePair(uint32_t pair) {
    constexpr uint32_t kExponents = std::is_same_v<T, f16> ? 0x7c007c00 : 0x7f807f80;
    return pair & ~__vcmpeq2(pair & kExponents, kExponents);
  }
};
