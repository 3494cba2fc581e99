// The twin of Go's Lines.
#pragma once

#include "internal/kernel/divisor.cuh"
#include "internal/ops/lines/lines.go.cuh"
#include "internal/ops/lines/plan.go.cuh"

// The operands are numbered from the destination, and the inputs follow.
struct Lines {
  void* data[3];
  int64_t step[3];  // along a line
  // The axes that number the lines, the last first.
  Divisor64 shape[kMaxRank - 1];
  int64_t stride[3][kMaxRank - 1];
  int64_t count, length;
  void* states;    // each line's fold, from kFoldPhase to kMapPhase
  void* partials;  // [pieces, count] folds
  uint32_t* arrivals;
  Divisor pieces, team;  // the blocks of a line, and the threads of a team
  Divisor packs;         // of a staged line
  int32_t rank, pitch;   // that of staged lines
  int32_t teams, lanes, acrossShift, rounds;
  int32_t stashed, stashStart;  // a thread's accesses in the stash, and where that starts
  Phase phase;
  int32_t reversed;

  DEVICE uint32_t block() const { return reversed ? gridDim.x - 1 - blockIdx.x : blockIdx.x; }

  template <class U> DEVICE U* start(int operand, int64_t line) const {
    U* at = static_cast<U*>(data[operand]);
    if (rank == 1) return at + line * stride[operand][0];
#pragma unroll 1
    for (int axis = 0; axis < rank - 1; axis++) at += shape[axis].split(line) * stride[operand][axis];
    return at + line * stride[operand][rank - 1];
  }
};
SAME_LAYOUT(Lines, Lines);

// kLinesOf is how many lines a thread has at a time.
template <class T, Access kAccess> constexpr int kLinesOf = kAccess == kAcross ? kPack<T> : 1;

extern __shared__ __align__(kPackBytes) char lineMemory[];
