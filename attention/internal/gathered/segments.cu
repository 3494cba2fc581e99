// The kernels that measure the lists of a mask, and cut their transposes into segments. Thread: one
// list, one block of keys or one segment. An item here is one of the mask.
#include "attention/internal/gathered/args.cuh"
#include "internal/sparse/bisect.cuh"
#include "internal/sparse/each.cuh"

struct ListArgs {
  const int32_t* lists;
  const int2* ranges;
  int32_t *lengths, *pointers;
  int32_t* firsts;  // [item][block + 1]: how many segments each block has, and after a scan how many come before
  BlockSegment* segments;
  uint32_t items, groups, planeGroups, slots, groupSize, queries;
  uint32_t blocks, blockSize, perItem, rows, length, keys;
};
SAME_LAYOUT(listArgs, ListArgs);

// A few queries, as in decoding, then read nothing of a cache past their last key.
constexpr uint32_t kFewQueries = 16;

KERNEL(gathered_measure, ListArgs, kEachThreads, 4) {
  const uint32_t n = eachIndex(), first = n % args.planeGroups * args.groupSize;
  if (n >= args.items * args.groups) return;
  const int2* const ranges = args.ranges + uint64_t(n / args.planeGroups) * args.queries;
  const int32_t *const list = args.lists + n * args.slots, count = firstFrom(list, 0, args.slots, args.blocks), size = args.blockSize;
  int32_t most = 0;
  if (args.groupSize > kFewQueries) {
    most = args.keys;
  } else {
    for (uint32_t query = first; query < min(first + args.groupSize, args.queries); query++) most = max(most, ranges[query].y);
  }
  // Every choice counts, also in the zeros that a captured mask holds until its replay.
  args.lengths[n] = count == 0 ? 0 : (count - 1) * size + max(min(most - list[count - 1] * size, size), 1);
}

// The lists are those of an item, sorted as one.
KERNEL(gathered_point, ListArgs, kEachThreads, 4) {
  const int64_t n = eachIndex(), item = n / (args.blocks + 1), choices = args.groups * args.slots;
  if (item < args.items) args.pointers[n] = firstFrom(args.lists + item * choices, 0, choices, n - item * (args.blocks + 1));
}

// A block that nobody chose has one segment, which gives zeros.
KERNEL(gathered_count_segments, ListArgs, kEachThreads, 4) {
  const uint32_t n = eachIndex();
  if (n >= args.items * (args.blocks + 1)) return;
  args.firsts[n] = n % (args.blocks + 1) == args.blocks ? 0 : max(((args.pointers[n + 1] - args.pointers[n]) * args.rows + args.length - 1) / args.length, 1u);
}

// The spare segments of an item have no keys and no rows.
KERNEL(gathered_list_segments, ListArgs, kEachThreads, 4) {
  const uint32_t n = eachIndex(), item = n / args.perItem, place = n % args.perItem;
  if (item >= args.items) return;
  const int32_t *const firsts = args.firsts + item * (args.blocks + 1), *const pointers = args.pointers + item * (args.blocks + 1);
  BlockSegment s = {uint32_t(firstFrom(firsts, 1, args.blocks + 1, firsts[0] + place + 1) - 1)};
  if (s.block < args.blocks) {
    const uint32_t first = firsts[s.block] - firsts[0];
    s.index = place - first, s.count = firsts[s.block + 1] - firsts[s.block], s.firstChooser = pointers[s.block];
    s.begin = s.index * args.length, s.end = min(s.begin + args.length, (pointers[s.block + 1] - s.firstChooser) * args.rows);
    s.firstPart = 2 * (first - s.block);  // Several segments are at most twice as many as those beyond the first.
  }
  args.segments[n] = s;
}
