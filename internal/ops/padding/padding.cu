// padding_fill: writes one value to the rows past a count. The threads of the grid take
// the elements of those rows in turn, so its time follows the padding, not the capacity.
#include "internal/kernel/dependent.cuh"
#include "internal/ops/padding/padding.go.cuh"

struct FillArgs {
  Batch<1> row;  // the elements at one index of the axis
  void* dst;
  const i32* count;
  int64_t length, stride, width;
  double value;
  IndexCheck check;  // its bound is the capacity + 1
};
SAME_LAYOUT(fillArgs, FillArgs);

template <class T> DEVICE void fill(const FillArgs& a) {
  awaitPriorGrid();
  const i32 count = *a.count;
  if (!a.check.allows(count)) return;
  const int64_t first = count * (a.length / (a.check.bound - 1));
  for (int64_t i = first * a.width + int64_t(blockIdx.x) * kThreads + threadIdx.x; i < a.length * a.width; i += int64_t(gridDim.x) * kThreads) {
    static_cast<T*>(a.dst)[i / a.width * a.stride + a.row.offset(0, i % a.width)] = narrow<T>(a.value);
  }
}

#define FILL(T) KERNEL(padding_fill_##T, FillArgs, kThreads, 4) { fill<T>(args); }
FOR_EACH_FLOAT(FILL)
FILL(i32)
