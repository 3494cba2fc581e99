// The shared memory of a block of the pipeline, and the rings through which its warps hand on work.
#pragma once

#include "blas/pipeline/args.cuh"
#include "blas/pipeline/cluster.cuh"
#include "internal/kernel/dependent.cuh"
#include "internal/kernel/tma.cuh"
#include "internal/kernel/wgmma.cuh"

constexpr int kConsumerWarps = kPipelineRows / 16, kLoaderWarps = 3, kSplitterWarps = 4;

// Side is what a job takes from one operand. As in slab.cuh both are seen as rows by k.
struct Side {
  const char* data;         // the first term of the first row
  int32_t step;             // in bytes, from one line of adjacent elements to the next
  int32_t rows;             // that the tile has, of the operand
  int32_t row, term, item;  // the same place as data, in the tensor map
  bool alongK;              // a line runs along k, and not down the rows,
  uint8_t run;              // and is whole, aligned runs of 16, 8 or 4 bytes
};

// Job is one tile of a result, over all of k or over one split of it.
template <class T> struct Job {
  Side sides[2];
  int32_t terms;  // −1 once there are no more jobs
  const char* maps;    // of both sides
  const char* planes;  // those of b, if it is split already
  float4* part;   // takes the sums of a split; else null
  Result<T> c;    // from the tile's corner on
};

extern __shared__ __align__(1024) char pipelineMemory[];

DEVICE uint32_t laneIndex() { return threadIdx.x % kWarp; }

// Ring is one warp's place in a circle of slots. A slot has two barriers: its writers
// arrive at `full`, and then its readers at `empty`.
template <int Slots> struct Ring {
  const uint32_t barriers;
  uint32_t slot = 0, lap = 0;

  DEVICE uint32_t full() const { return barriers + 16 * slot; }
  DEVICE uint32_t empty() const { return full() + 8; }
  DEVICE void awaitFull() const { awaitBarrier(full(), lap); }
  DEVICE void awaitEmpty() const { awaitBarrier(empty(), lap ^ 1); }

  DEVICE void advance() {
    if (++slot == Slots) slot = 0, lap ^= 1;
  }

  DEVICE void init(uint32_t writers, uint32_t readers) {
    for (slot = 0; slot < Slots; slot++) initBarrier(full(), writers), initBarrier(empty(), readers);
  }
};

// arriveAsWarp is for memory that wgmma reads. Elsewhere each lane arrives, as compute-sanitizer needs that.
DEVICE void arriveAsWarp(uint32_t barrier) {
  __syncwarp();
  if (laneIndex() == 0) arrive(barrier);
}

// Storage lays out the shared memory.
//
// A stage has kDepth terms of the tile's rows of a, and then of b, as square boxes of
// swizzled lines of 128 bytes. Planes are a stage of b, split into thirds. They have a
// ring of their own, or if b was split Once beforehand, they take its place in the stage.
template <class Element, int Cols, bool Once = false> struct Storage {
  using T = Element;
  static constexpr bool kThirds = sizeof(T) == 4, kOnce = Once;
  static constexpr int kSplitters = kThirds && !Once ? kSplitterWarps : 0;
  static constexpr int kCols = Cols, kJobs = 4, kPlanes = 3;
  static constexpr int kDepth = kLineBytes / sizeof(T), kBoxBytes = kDepth * kLineBytes;
  static constexpr int kPlaneBytes = Cols * kDepth * 2, kStageBytes = kPipelineRows * kLineBytes + (Once ? 3 * kPlaneBytes : Cols * kLineBytes);
  static constexpr int kSliceBytes = 16 * kLineBytes, kOtherBytes = kConsumerWarps * kSliceBytes + (kSplitters ? kPlanes * 3 * kPlaneBytes : 0);
  static constexpr int kStages = (kPipelineShared - kOtherBytes - 1024) / kStageBytes;

  struct Layout {
    char stages[kStages][kStageBytes];
    char slicesAndPlanes[kOtherBytes];
    uint64_t stageBarriers[kStages][2], planeBarriers[kPlanes][2], jobBarriers[kJobs][2];
    Job<T> jobs[kJobs];
  };
  static_assert(sizeof(Layout) <= kPipelineShared, "the launch gives that much");

  static DEVICE uint32_t at(uint32_t offset) { return __cvta_generic_to_shared(pipelineMemory) + offset; }
  static DEVICE uint32_t stage(uint32_t slot, int side) { return at(slot * kStageBytes + side * kPipelineRows * kLineBytes); }
  static DEVICE uint32_t slice(uint32_t warp) { return at(offsetof(Layout, slicesAndPlanes) + warp * kSliceBytes); }
  static DEVICE uint32_t planes(uint32_t slot) { return slice(kConsumerWarps) + slot * 3 * kPlaneBytes; }
  static DEVICE Job<T>& job(uint32_t slot) { return reinterpret_cast<Layout*>(pipelineMemory)->jobs[slot]; }

  static DEVICE Ring<kStages> stageRing() { return {at(offsetof(Layout, stageBarriers))}; }
  static DEVICE Ring<kPlanes> planeRing() { return {at(offsetof(Layout, planeBarriers))}; }
  static DEVICE Ring<kJobs> jobRing() { return {at(offsetof(Layout, jobBarriers))}; }

  // init is for one thread. The blocks of a cluster fill each other's stages.
  static DEVICE void init(const PipelineArgs<T>& args) {
    constexpr int kReaders = kConsumerWarps + kSplitters;
    stageRing().init(kLoaderWarps + args.copies * kLoaderWarps * kWarp, kReaders * (kThirds ? kWarp : args.cluster));
    if (kSplitters) planeRing().init(kSplitters, kConsumerWarps);
    jobRing().init(1, (kLoaderWarps + kReaders) * kWarp);
    fenceAsyncProxy();
  }

  // eachJob has a warp call body with the block's jobs.
  template <class Body> static DEVICE void eachJob(Body body) {
    for (auto jobs = jobRing();; jobs.advance()) {
      jobs.awaitFull();
      const Job<T>& next = job(jobs.slot);
      if (next.terms < 0) return;
      body(next);
      arrive(jobs.empty());
    }
  }
};

// uniform tells the compiler that all lanes have the same value.
template <class V> DEVICE V uniform(V value) { return __shfl_sync(kAllLanes, value, 0); }

template <Major M> using MajorIs = std::integral_constant<Major, M>;

// withMajors calls body with the major axes of a job's two sides, as constants.
template <class T, class Body> DEVICE void withMajors(const Job<T>& job, Body body) {
  const uint32_t alongK = uniform(job.sides[0].alongK + 2 * job.sides[1].alongK);
  auto withA = [&](auto a) { alongK & 2 ? body(a, MajorIs<Major::K>()) : body(a, MajorIs<Major::MN>()); };
  alongK & 1 ? withA(MajorIs<Major::K>()) : withA(MajorIs<Major::MN>());
}

// These access shared memory by address.
DEVICE float loadWord(uint32_t from) {
  float v;
  asm volatile("ld.shared.f32 %0, [%1];" : "=f"(v) : "r"(from) : "memory");
  return v;
}

template <int N> DEVICE void loadWords(float* v, uint32_t from) {
  if constexpr (N == 4) asm volatile("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4];" : "=f"(v[0]), "=f"(v[1]), "=f"(v[2]), "=f"(v[3]) : "r"(from) : "memory");
  if constexpr (N == 2) asm volatile("ld.shared.v2.f32 {%0, %1}, [%2];" : "=f"(v[0]), "=f"(v[1]) : "r"(from) : "memory");
  if constexpr (N == 1) v[0] = loadWord(from);
}

// These are the place in the tile of a consumer's sum i.
DEVICE int rowOfSum(uint32_t thread, int i) { return thread / kWarp * 16 + thread % kWarp / 4 + i / 2 % 2 * 8; }
DEVICE int colOfSum(uint32_t thread, int i) { return i / 4 * 8 + thread % 4 * 2 + i % 2; }
