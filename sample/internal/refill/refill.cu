// refill: each array gets a shorter one, and a constant in the rest. Block: a part of one array.
// The arrays are those of a small batch, so the launch takes longer than the copies.
#include "internal/sparse/each.cuh"
#include "sample/internal/refill/refill.go.cuh"

struct CopyArgs {
  void* dst;
  const void* src;
  int64_t copied, units;
  uint32_t firstBlock;
  int32_t rest;
  bool halves;
};
SAME_LAYOUT(copyArgs, CopyArgs);

struct RefillArgs {
  CopyArgs copies[kMostCopies];
  int64_t count;
};
SAME_LAYOUT(refillArgs, RefillArgs);

template <class Unit> DEVICE void refillUnit(const CopyArgs& copy) {
  const int64_t i = eachIndex() - int64_t(copy.firstBlock) * kEachThreads;
  if (i < copy.units) static_cast<Unit*>(copy.dst)[i] = i < copy.copied ? static_cast<const Unit*>(copy.src)[i] : copy.rest;
}

KERNEL(refill, RefillArgs, kEachThreads, 1) {
  int k = args.count - 1;
  while (args.copies[k].firstBlock > blockIdx.x) k--;
  args.copies[k].halves ? refillUnit<int16_t>(args.copies[k]) : refillUnit<int32_t>(args.copies[k]);
}
