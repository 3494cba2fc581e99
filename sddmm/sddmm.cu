// The kernels of package sddmm: those of sample.cuh, and edgewise.

#include "sddmm/edgewise.go.cuh"
#include "sddmm/sample.cuh"
#include "sddmm/variants.go.cuh"

template <class T> struct EdgewiseArgs {
  Rows rows;
  Count count;
  Dense<T> out, a, b;
  Batch<3> batch;  // of the three above
  int64_t width;
  uint32_t blocks, lanes;  // for an item, and for an entry
  int32_t op, transposed;
};
SAME_LAYOUT(edgewiseArgs, EdgewiseArgs<f32>);

// edgewise gives a group of lanes an entry, in the order of the values, and
// strides over the width. It is bound by the stores.
template <class T, int V> DEVICE void edgewise(const EdgewiseArgs<T>& args) {
  if (args.op != kAdd && args.op != kSubtract && args.op != kMultiply) __trap();
  const int64_t e = (int64_t(blockIdx.x % args.blocks) * kEachThreads + threadIdx.x) / args.lanes;
  if (e >= args.rows.entries) return;
  const auto ofItem = [&](int operand, auto array) { return array.from(args.batch.offset(operand, blockIdx.x / args.blocks)); };
  const Dense<T> out = ofItem(0, args.out), a = ofItem(1, args.a), b = ofItem(2, args.b);
  if (e >= args.count.of(args.rows)) {
#pragma unroll 1
    for (int64_t k = threadIdx.x % args.lanes * V; k < args.width; k += args.lanes * V) *reinterpret_cast<Pack<T, V>*>(&out.at(e, k)) = {};
    return;
  }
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

#define EDGEWISE(T)                                                                               \
  KERNEL(edgewise_aligned_##T, EdgewiseArgs<T>, kEachThreads, 1) { edgewise<T, kPack<T>>(args); } \
  KERNEL(edgewise_spaced_##T, EdgewiseArgs<T>, kEachThreads, 1) { edgewise<T, 1>(args); }
FOR_EACH_FLOAT(EDGEWISE)

// The readers that variants.go names.
template <class T> using packs = Packs<T>;
template <class T> using near = Elements<T, kNearColumns, true>;
template <class T> using strided = Elements<T, 1, false>;

#define SAMPLE_KERNEL(T, reader, longRows, lanes, batch, resident) \
  KERNEL(sddmm_##reader##_##lanes##x##batch##_##T, SampleArgs<T>, resident, 1) { sample<reader<T>, longRows, batch, lanes>(args); }
VARIANTS(SAMPLE_KERNEL)
