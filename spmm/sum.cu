// The kernels for sums with alpha and beta, and for means. product.cuh has the
// operations.
//
// spmm_sum_packs:   an x of aligned packs, and any y.
// spmm_sum_strided: any strides.
// spmm_sum_vector:  one column. A lane is a group of its own.

#include "spmm/product.cuh"

template <class T, int Batch, int Lanes> using sum_packs = Summed<T, Adjacent<T>, Batch, Lanes>;
template <class T, int Batch, int Lanes> using sum_strided = Summed<T, Spaced<T, kStridedColumns>, Batch, Lanes>;
template <class T, int Batch, int Lanes> using sum_vector = Summed<T, Single<T>, Batch, Lanes>;
SUM_VARIANTS(PRODUCT_KERNEL)
