// The row pointers and the plan of a structure, and the last steps of its transpose. All
// are bound by memory, or by latency where the structure is small.

#include "internal/sparse/bisect.cuh"
#include "internal/sparse/count.cuh"
#include "internal/sparse/padded.go.cuh"
#include "internal/sparse/plan.cuh"
#include "internal/sparse/plan.go.cuh"
#include "internal/sparse/transpose.go.cuh"

struct PlanArgs {
  Rows rows;
  Stretches stretches;
};
SAME_LAYOUT(planArgs, PlanArgs);

KERNEL(plan_sums, PlanArgs, kStretchThreads, 1) {
  awaitPriorGrid();
  clearEnds(args.rows);
  args.stretches.sum([&](uint32_t row) { return hasEntries(args.rows, row); });
}

KERNEL(plan_scan, PlanArgs, kStretchThreads, 1) {
  awaitPriorGrid();
  planRows(args.rows, args.stretches);
}

struct LengthsArgs {
  int32_t* ptr;
  Stretches stretches;  // of the pointers, which are one more than the lengths
  int64_t capacity;
  IndexCheck check;

  DEVICE int64_t lengthOf(uint32_t row) const { return row + 1 < stretches.n ? ptr[row] : 0; }
};
SAME_LAYOUT(lengthsArgs, LengthsArgs);

KERNEL(lengths_sums, LengthsArgs, kStretchThreads, 1) {
  awaitPriorGrid();
  args.stretches.sum([&](uint32_t row) { return args.lengthOf(row); });
}

KERNEL(lengths_scan, LengthsArgs, kStretchThreads, 1) {
  awaitPriorGrid();
  const uint32_t end = args.stretches.end();
  const int64_t total = args.stretches.scan([&](uint32_t row) { return args.lengthOf(row); }, [&](uint32_t row, int64_t before, int64_t) {
    if (row < end) args.ptr[row] = before;
  });
  if (total <= args.capacity) return;
  if (blockIdx.x == 0 && threadIdx.x == 0) args.check.allows(min(total, int64_t(INT32_MAX)));
  for (uint32_t row = args.stretches.first() + threadIdx.x; row < end; row += kStretchThreads) args.ptr[row] = 0;
}

struct RowsOfArgs {
  Rows rows;
  Count count;
  int32_t *entries, *dst;
};
SAME_LAYOUT(rowsOfArgs, RowsOfArgs);

// rows_of finds the row of each entry of a permutation, which it continues through the padding.
KERNEL(rows_of, RowsOfArgs, kEachThreads, 1) {
  awaitPriorGrid();
  const int64_t i = eachIndex();
  if (i < args.count.of(args.rows)) {
    args.dst[i] = args.rows.rowOf(args.entries[i]);
  } else if (i < args.rows.entries) {
    args.dst[i] = 0, args.entries[i] = i;
  }
}

struct RowPointersArgs {
  const int32_t* sortedRows;
  const int32_t* count;  // null if all the entries count
  int32_t* ptr;
  int64_t entries, rows;
};
SAME_LAYOUT(rowPointersArgs, RowPointersArgs);

// row_pointers finds where each row starts, by bisection.
KERNEL(row_pointers, RowPointersArgs, kEachThreads, 1) {
  awaitPriorGrid();
  const int64_t row = eachIndex();
  if (row <= args.rows) args.ptr[row] = firstFrom(args.sortedRows, 0, args.count ? *args.count : args.entries, int32_t(row));
}
