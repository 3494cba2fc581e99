// The kernels of package sddmm: those of sample.cuh, and edgewise.

#include "sddmm/sample.cuh"

// Twin of edgewiseArgs.
template <class T> struct EdgewiseArgs {
  Rows rows;
  Dense<T> out, a, b;
  Batch<3> batch;  // of the three above
  int64_t width;
  uint32_t blocks, lanes;  // for an item, and for an entry
  int32_t op, transposed;
};

enum Op { kAdd, kSubtract, kMultiply };

// edgewise gives a group of lanes an entry, in the order of the values, and
// strides over the width. It is bound by the stores.
template <class T, int V> DEVICE void edgewise(const EdgewiseArgs<T>& args) {
  const int64_t e = (int64_t(blockIdx.x % args.blocks) * kEachThreads + threadIdx.x) / args.lanes;
  if (e >= args.rows.entries) return;
  const auto ofItem = [&](int operand, auto array) { return array.from(args.batch.offset(operand, blockIdx.x / args.blocks)); };
  const Dense<T> out = ofItem(0, args.out), a = ofItem(1, args.a), b = ofItem(2, args.b);
  const int32_t row = args.rows.rowOf(e), col = args.rows.col[e];
#pragma unroll 4
  for (int64_t k = threadIdx.x % args.lanes * V; k < args.width; k += args.lanes * V) {
    Pack<T, V> left = loadColumns<V>(a, args.transposed ? col : row, k);
    const Pack<T, V> right = loadColumns<V>(b, args.transposed ? row : col, k);
#pragma unroll
    for (int v = 0; v < V; v++) {
      const Compute<T> l = widen(left.at[v]), r = widen(right.at[v]);
      left.at[v] = narrow<T>(args.op == kAdd ? l + r : args.op == kSubtract ? l - r : l * r);
    }
    *reinterpret_cast<Pack<T, V>*>(&out.at(e, k)) = left;
  }
}

template <class T> constexpr int kLongThreads = sizeof(T) == 4 ? 640 : 512;

// The name, lanes, batch and threads of each are repeated in schedule.go.
#define SAMPLE_KERNEL(name, T, lanes, Receivers, batch, threads, ...) \
  KERNEL(sddmm_##name##lanes##_##T, SampleArgs<T>, threads, 1) { sample<__VA_ARGS__, Receivers, batch, lanes>(args); }

#define SDDMM_KERNELS(T)                                                                          \
  SAMPLE_KERNEL(packs, T, 4, ShortRows, 4, 768, Packs<T>)                                         \
  SAMPLE_KERNEL(packs, T, 8, ShortRows, 4, 768, Packs<T>)                                         \
  SAMPLE_KERNEL(packs, T, 16, ShortRows, 4, 768, Packs<T>)                                        \
  SAMPLE_KERNEL(long_packs, T, 8, LongRows, 8, kLongThreads<T>, Packs<T>)                            \
  SAMPLE_KERNEL(near, T, 4, ShortRows, 4, 768, Elements<T, 3, true>)                              \
  SAMPLE_KERNEL(near, T, 16, ShortRows, 4, 768, Elements<T, 3, true>)                             \
  SAMPLE_KERNEL(long_near, T, 16, LongRows, 8, kLongThreads<T>, Elements<T, 3, true>)              \
  SAMPLE_KERNEL(strided, T, 8, ShortRows, 4, 768, Elements<T, 1, false>)                          \
  KERNEL(edgewise_aligned_##T, EdgewiseArgs<T>, kEachThreads, 1) { edgewise<T, kPack<T>>(args); } \
  KERNEL(edgewise_spaced_##T, EdgewiseArgs<T>, kEachThreads, 1) { edgewise<T, 1>(args); }

FOR_EACH_FLOAT(SDDMM_KERNELS)
