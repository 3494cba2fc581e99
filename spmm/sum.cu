// The kernels for sums and means. product.cuh has the operations.
//
// spmm_plainN:  aligned operands and no beta, in groups of at least N lanes.
// spmm_aligned: an aligned x, and any y.
// spmm_spaced:  any strides.
// spmm_vector:  one column. A lane is a group of its own.

#include "spmm/product.cuh"

#define SUM_KERNEL(name, T, ...) \
  KERNEL(spmm_##name##_##T, ProductArgs<T>, 1024, 1) { reduceRows(__VA_ARGS__(args), args.walk); }

#define SUM_KERNELS(T)                                \
  SUM_KERNEL(plain8, T, Plain<T, Adjacent<T>, 8>)     \
  SUM_KERNEL(plain4, T, Plain<T, Adjacent<T>, 4>)     \
  SUM_KERNEL(plain2, T, Plain<T, Adjacent<T>, 4, 2>)  \
  SUM_KERNEL(aligned, T, Summed<T, Adjacent<T>, 4>)   \
  SUM_KERNEL(spaced, T, Summed<T, Spaced<T, 4>, 4>)   \
  SUM_KERNEL(vector, T, Summed<T, Spaced<T, 1>, 4, 4>)

FOR_EACH_FLOAT(SUM_KERNELS)
