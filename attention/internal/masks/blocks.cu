// masks_tidy_blocks: fills the arrays of a mask of chosen blocks. Lane group: one list, and the
// ranges of its queries. blocks.go does the same on the CPU.
#include "attention/internal/masks/blocks.go.cuh"
#include "attention/internal/masks/device.go.cuh"
#include "internal/kernel/shuffle.cuh"
#include "internal/sparse/each.cuh"

struct BlocksArgs {
  int2* ranges;
  int32_t* blocks;
  const int32_t *index, *order, *positions;  // the last may be null
  int64_t lists;
  IndexCheck check;
  int32_t queries, keys, firstQuery, groups;
  int32_t group, size, count, lanes;
  int32_t within, causal;
};
SAME_LAYOUT(blocksArgs, BlocksArgs);

KERNEL(masks_tidy_blocks, BlocksArgs, kEachThreads, 4) {
  const int64_t list = eachIndex() >> (__ffs(args.lanes) - 1);
  const bool active = list < args.lists;
  const int32_t member = threadIdx.x & (args.lanes - 1), first = uint32_t(list) % args.groups * args.group;
  int32_t least = args.keys, most = 0;
  for (int32_t query = first + member; active && query < min(first + args.group, args.queries); query += args.lanes) {
    const int64_t row = int64_t(uint32_t(list) / args.groups) * args.queries + query;
    int2 range = args.within ? args.ranges[row] : make_int2(0, args.keys);
    if (args.causal) range.y = max(min(range.y, (args.positions ? args.positions[row] : args.firstQuery + query) + 1), range.x);
    args.ranges[row] = range;
    if (range.x < range.y) least = min(least, range.x), most = max(most, range.y);
  }
  least = allReduce(least, args.lanes, [](int32_t a, int32_t b) { return min(a, b); });
  most = allReduce(most, args.lanes, [](int32_t a, int32_t b) { return max(a, b); });

  const int64_t start = list * args.count;
  auto sorted = [&](int64_t place) { return active && place >= 0 && place < args.count ? args.index[start + args.order[start + place]] : -1; };
  int64_t kept = 0;
  for (int64_t place = member; place - member < args.count; place += args.lanes) {
    const int32_t block = sorted(place);
    const bool keeps = block != sorted(place - 1) && block != -1 && args.check.allows(block) && block * args.size < most && (block + 1) * args.size > least;
    const uint32_t votes = __ballot_sync(kAllLanes, keeps) >> (threadIdx.x % kWarp - member) & kAllLanes >> (kWarp - args.lanes);
    if (keeps) args.blocks[start + kept + __popc(votes & ((1u << member) - 1))] = block;
    kept += __popc(votes);
  }
  for (int64_t place = kept + member; active && place < args.count; place += args.lanes) args.blocks[start + place] = kNoBlock;
}
