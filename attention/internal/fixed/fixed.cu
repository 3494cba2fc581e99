// fixed_round: each sum as a float. Thread: one element.
#include "attention/internal/fixed/fixed.cuh"

struct RoundArgs {
  FixedSums sums;
  float* to;
};
SAME_LAYOUT(roundArgs, RoundArgs);

KERNEL(fixed_round, RoundArgs, kRoundThreads, 1) {
  const uint32_t element = blockIdx.x * kRoundThreads + threadIdx.x;
  if (element >= args.sums.elements) return;
  const unsigned long long* const words = args.sums.words + element;
  double sum = 0;
#pragma unroll
  for (int bin = kBins - 1; bin > 0; bin--) sum = sum * (1 << kBinExponents) + int64_t(words[uint64_t(bin) * args.sums.elements]);
  args.to[element] = ldexp(sum, kLowestUnit + int(args.sums.lost)) + (*words & kHasPlusInf ? INFINITY : 0) - (*words & kHasMinusInf ? INFINITY : 0);
}
