// The plan of a structure, and the last steps of its transpose. Each kernel has
// a thread for each row or entry, and is bound by memory.

#include "internal/sparse/bisect.cuh"
#include "internal/sparse/plan.go.cuh"
#include "internal/sparse/rows.cuh"
#include "internal/sparse/transpose.go.cuh"

struct PlanArgs {
  Rows rows;
  int64_t cols;
};
SAME_LAYOUT(planArgs, PlanArgs);

// An entry is local if its column is this close to the diagonal: so many rows
// of a gathered operand stay in the caches.
constexpr int kLocalReach = 2048;

// plan_marks sets the ends, counts them in ranks, and after those counts the
// rows whose sampled entry is local. All start as zeros.
KERNEL(plan_marks, PlanArgs, kEachThreads, 1) {
  const Rows& rows = args.rows;
  const int64_t row = eachIndex();
  bool local = false;
  if (row < rows.count && rows.lengthOf(row) > 0) {
    const uint32_t last = rows.ptr[row + 1] - 1;
    atomicOr(rows.ends + last / kWarp, 1u << last % kWarp);
    atomicAdd(rows.ranks + last / kWarp, 1);
    const uint32_t sample = last - __umulhi(uint32_t(row) * 0x9e3779b9u, rows.lengthOf(row));
    const int64_t distance = rows.col[sample] - row * args.cols / rows.count;
    local = -kLocalReach < distance && distance < kLocalReach;
  }
  const int locals = __syncthreads_count(local);
  if (threadIdx.x == 0) atomicAdd(rows.ranks + (rows.entries + kWarp - 1) / kWarp + 1, locals);
}

KERNEL(plan_order, PlanArgs, kEachThreads, 1) {
  const Rows& rows = args.rows;
  const int64_t row = eachIndex();
  if (row >= rows.count) return;
  const int32_t filledBefore = rows.mark(rows.ptr[row]).rankOf(rows.ptr[row]);
  rows.order[rows.lengthOf(row) > 0 ? filledBefore : rows.filled + (row - filledBefore)] = row;
}

struct RowsOfArgs {
  Rows rows;
  const int32_t* entries;
  int32_t* dst;
};
SAME_LAYOUT(rowsOfArgs, RowsOfArgs);

// rows_of finds the row of each entry of a permutation.
KERNEL(rows_of, RowsOfArgs, kEachThreads, 1) {
  const int64_t i = eachIndex();
  if (i < args.rows.entries) args.dst[i] = args.rows.rowOf(args.entries[i]);
}

struct RowPointersArgs {
  const int32_t* sortedRows;
  int32_t* ptr;
  int64_t entries, rows;
};
SAME_LAYOUT(rowPointersArgs, RowPointersArgs);

// row_pointers finds where each row starts, by bisection.
KERNEL(row_pointers, RowPointersArgs, kEachThreads, 1) {
  const int64_t row = eachIndex();
  if (row <= args.rows) args.ptr[row] = firstFrom(args.sortedRows, 0, args.entries, int32_t(row));
}
