// The scheduler: one warp, which finds the block's jobs and runs ahead of the others.
//
// The jobs of all members are numbered, and dealt to the clusters in waves. Every
// other wave goes backwards, which evens out lengths that rise or fall.
#pragma once

#include "blas/pipeline/args.cuh"
#include "blas/pipeline/storage.cuh"

template <class T> DEVICE void describeSide(Side& side, const Operand<T>& o, uint32_t k, int64_t itemStep, uint32_t item, int32_t row, int32_t rows, int32_t term) {
  side.data = reinterpret_cast<const char*>(o.data + item * itemStep + row * o.rowStep + term * o.kStep);
  side.step = (o.alongK ? o.rowStep : o.kStep) * sizeof(T);
  side.rows = rows, side.row = row, side.term = term, side.item = itemStep ? item : 0;
  side.alongK = o.alongK, side.run = o.packed ? 16 : o.alignment > 1 && (o.alongK ? k : o.rows) % 2 == 0 ? 2 * sizeof(T) : sizeof(T);
}

// describe writes a member's job of the given index. Neighbours take the tiles of one
// split, down the columns of a band of rows, so that a wave shares most of a and b through L2.
template <class S, class T> DEVICE void describe(Job<T>& job, const PipelineArgs<T>& args, const Member<T>& m, uint32_t item, uint32_t index) {
  constexpr uint32_t kBand = 16;  // A wave of 128×256 tiles is then about square.
  const Product<T>& p = *m.product;
  const uint32_t split = index / m.tiles(), tile = index % m.tiles(), band = kBand / args.cluster;
  const uint32_t top = tile / (band * p.across) * band, height = min(band, m.down - top), inBand = tile - top * p.across;
  const uint32_t down = (top + inBand % height) * args.cluster + (blockIdx.x & (args.cluster - 1));
  const uint32_t across = args.shape == kZerosAbove ? p.across - 1 - inBand / height : inBand / height;  // the shortest sums first
  const int32_t row = down * kPipelineRows, col = across * S::kCols;

  int32_t first = split * p.depth, end = first + min(uint32_t(m.terms - first), p.depth);
  if (args.shape == kZerosAbove) first = max(first, col);
  if (args.shape == kZerosBelow) end = min(end, col + S::kCols);
  job.terms = max(end - first, 0);
  describeSide(job.sides[0], p.a, p.k, args.itemSteps[1], item, m.firstRow + row, min(m.rows - row, kPipelineRows), m.firstTerm + first);
  describeSide(job.sides[1], p.b, p.k, args.itemSteps[2], item, col, min(int32_t(p.b.rows) - col, S::kCols), m.firstTerm + first);
  const int64_t part = m.firstPart + (down * p.across + across) * m.splits + split;
  job.part = m.splits > 1 ? args.parts + part * (kPipelineRows * S::kCols / 4) : nullptr;
  job.maps = args.members == kByTable ? args.entryMaps + item * sizeof args.maps : args.maps[0];
  if constexpr (S::kOnce) {
    const int64_t steps = uint32_t(p.k + S::kDepth - 1) / S::kDepth;
    job.planes = args.planes + ((job.sides[1].item * p.across + across) * steps + first / S::kDepth) * (3 * S::kPlaneBytes);
  }
  job.c = args.result(m, item, row, col);
}

// schedule walks through the members 32 at a time, one in each lane.
template <class S, class T> DEVICE void schedule(const PipelineArgs<T>& args) {
  const uint32_t clusters = gridDim.x / args.cluster, own = blockIdx.x / args.cluster, lane = laneIndex();
  uint32_t seen = 0, jobsSeen = 0;  // the members so far, and their jobs
  uint32_t first = 0, jobs = 0;     // of the lane's member
  Member<T> member = {};
  auto ring = S::jobRing();
  if (args.members != kByItems) awaitPriorGrid();
  for (uint32_t wave = 0;; wave++, ring.advance()) {
    const uint32_t index = wave * clusters + (wave % 2 ? clusters - 1 - own : own);
    for (; index >= jobsSeen && seen < args.count; seen += kWarp) {
      jobs = 0;
      if (seen + lane < args.count) member = args.member(seen + lane), jobs = member.tiles() * member.splits;
      uint32_t end = jobs;
      for (int distance = 1; distance < kWarp; distance *= 2) {
        const uint32_t before = __shfl_up_sync(kAllLanes, end, distance);
        if (lane >= distance) end += before;
      }
      first = jobsSeen + end - jobs;
      jobsSeen += __shfl_sync(kAllLanes, end, kWarp - 1);
    }
    ring.awaitEmpty();
    if (index >= jobsSeen) break;
    if (index - first < jobs) describe<S>(S::job(ring.slot), args, member, seen - kWarp + lane, index - first), arrive(ring.full());
    __syncwarp();
  }
  if (lane == 0) S::job(ring.slot).terms = -1, arrive(ring.full());
}
