// The test for symmetry. A thread takes an entry (i, j), and looks for (j, i) by
// bisection, so no transpose is built.

#include "internal/sparse/bisect.cuh"
#include "internal/sparse/mirror.go.cuh"
#include "internal/sparse/rows.cuh"

struct MirrorArgs {
  Rows rows;
  const uint16_t* values;  // null if only the pattern counts
  int32_t* lopsided;       // starts as 0
  int64_t words;           // of 16 bits, in a value
};
SAME_LAYOUT(mirrorArgs, MirrorArgs);

KERNEL(find_mirrors, MirrorArgs, kEachThreads, 1) {
  const Rows& rows = args.rows;
  const int64_t e = eachIndex();
  if (e >= rows.entries) return;
  const int32_t i = rows.rowOf(e), j = rows.col[e];
  const int32_t end = rows.ptr[j + 1], mirror = firstFrom(rows.col, rows.ptr[j], end, i);
  bool mirrored = mirror < end && rows.col[mirror] == i;
  for (int k = 0; mirrored && args.values && k < args.words; k++) {
    mirrored = args.values[e * args.words + k] == args.values[mirror * args.words + k];
  }
  if (!mirrored) *args.lopsided = 1;
}
