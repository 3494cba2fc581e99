// index_count: adds 1 to the count of each id. The sums are of integers, so their order changes nothing.
//
// Block: a run of ids. It counts the first kSharedBins values in shared memory.
// Warp:  adds once for all its lanes that have the same larger value.
#include "internal/kernel/common.cuh"
#include "internal/kernel/unroll.cuh"
#include "internal/ops/indexing/count.go.cuh"

struct CountArgs {
  int32_t* counts;
  const int32_t* ids;
  int64_t n;
  IndexCheck check;
};
SAME_LAYOUT(countArgs, CountArgs);

KERNEL(index_count, CountArgs, kCountThreads, 3) {
  __shared__ int32_t counts[kSharedBins];
  const int bins = min(args.check.bound, kSharedBins);
  const int64_t first = int64_t(blockIdx.x) * kCountThreads * kThreadIDs + threadIdx.x;
  int32_t ids[kThreadIDs];
  EACH(i, kThreadIDs) ids[i] = first + i * kCountThreads < args.n ? args.ids[first + i * kCountThreads] : 0;
  for (int bin = threadIdx.x; bin < bins; bin += kCountThreads) counts[bin] = 0;
  __syncthreads();
  EACH(i, kThreadIDs) {
    const int32_t id = first + i * kCountThreads < args.n && args.check.allows(ids[i]) ? ids[i] : -1;
    if (uint32_t(id) < bins) atomicAdd(&counts[id], 1);
    if (args.check.bound <= kSharedBins) continue;
    const unsigned alike = __match_any_sync(kAllLanes, id);
    if (id >= kSharedBins && alike >> threadIdx.x % kWarp == 1) atomicAdd(&args.counts[id], __popc(alike));
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += kCountThreads) {
    if (counts[bin] > 0) atomicAdd(&args.counts[bin], counts[bin]);
  }
}
