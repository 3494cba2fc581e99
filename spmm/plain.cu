// The kernels for y = a·x and nothing more. product.cuh has the operations.
//
// spmm_plain_packs: rows of whole, aligned packs.
// spmm_plain_fours: the same in half precision, with four columns to a lane.
// spmm_plain_near:  contiguous rows of any width and alignment.
// spmm_plain_vector: one column. A lane is a group of its own.

#include "spmm/product.cuh"

template <class T, int Batch, int Lanes> using plain_packs = Plain<T, Adjacent<T>, Batch, Lanes>;
template <class T, int Batch, int Lanes> using plain_fours = Plain<T, Adjacent<T, 4>, Batch, Lanes>;
template <class T, int Batch, int Lanes> using plain_near = Plain<T, Spaced<T, kNearColumns, true>, Batch, Lanes>;
template <class T, int Batch, int Lanes> using plain_vector = Plain<T, Single<T>, Batch, Lanes>;
PLAIN_VARIANTS(PRODUCT_KERNEL)
