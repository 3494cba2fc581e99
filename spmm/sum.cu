// The kernels for sums with alpha and beta, and for means. product.cuh has the
// operations, and schedule.go repeats the numbers here.
//
// spmm_sum_packs:   an x of aligned packs, and any y.
// spmm_sum_strided: any strides.
// spmm_sum_vector:  one column. A lane is a group of its own.

#include "spmm/product.cuh"

template <class T> struct OrderArgs {
  Rows rows;
  Values<T> values;
  T* dst;
};

// order copies the values of a transposed view in the order of its rows.
template <class T> DEVICE void order(const OrderArgs<T>& args) {
  const int64_t e = eachIndex();
  if (e < args.rows.entries) args.dst[e] = args.values[args.rows.number[e]];
}

#define SUM_KERNELS(T)                                                                 \
  PRODUCT_KERNEL(sum_packs4, T, 768, Summed<T, Adjacent<T>, 4, 4>)                     \
  PRODUCT_KERNEL(sum_packs8, T, 768, Summed<T, Adjacent<T>, bySize<T>(4, 8, 4), 8>)    \
  PRODUCT_KERNEL(sum_packs16, T, 768, Summed<T, Adjacent<T>, bySize<T>(4, 8, 4), 16>)  \
  PRODUCT_KERNEL(sum_strided, T, 768, Summed<T, Spaced<T, 4>, 4>)                      \
  PRODUCT_KERNEL(sum_vector, T, bySize<T>(1024, 1024, 768), Summed<T, Single<T>, 4, 1>) \
  KERNEL(spmm_order_##T, OrderArgs<T>, kEachThreads, 1) { order(args); }

FOR_EACH_FLOAT(SUM_KERNELS)
