// The test for symmetry. A thread takes an entry (i, j), and looks for (j, i) by
// bisection, so no transpose is built.

#include "internal/sparse/rows.cuh"

struct MirrorArgs {
  Rows rows;
  const uint16_t* values;  // null if only the pattern counts
  int32_t* lopsided;       // starts as 0
  int64_t words;           // of 16 bits, in a value
};

KERNEL(find_mirrors, MirrorArgs, kEachThreads, 1) {
  const Rows& rows = args.rows;
  const int64_t e = eachIndex();
  if (e >= rows.entries) return;
  const int32_t i = rows.rowOf(e), j = rows.col[e];
  const uint32_t end = rows.ptr[j + 1];
  uint32_t lo = rows.ptr[j], hi = end;
  while (lo < hi) {
    const uint32_t middle = (lo + hi) / 2;
    if (rows.col[middle] < i) {
      lo = middle + 1;
    } else {
      hi = middle;
    }
  }
  bool mirrored = lo < end && rows.col[lo] == i;
  for (int k = 0; mirrored && args.values && k < args.words; k++) {
    mirrored = args.values[e * args.words + k] == args.values[lo * args.words + k];
  }
  if (!mirrored) *args.lopsided = 1;
}
