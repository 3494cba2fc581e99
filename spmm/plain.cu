// The kernels for y = a·x and nothing more. product.cuh has the operations.
//
// spmm_plain_packs: rows of whole, aligned packs.
// spmm_plain_near:  contiguous rows of any width and alignment.
// spmm_plain_vector: one column. A lane is a group of its own.
//
// A group of 16 lanes with 16 gathers each covers two cache lines of a row, and
// needs all of a lane's 128 registers. The halves have twice the sums to a pack,
// so they take smaller batches. schedule.go repeats these numbers.

#include "spmm/product.cuh"

template <class T> constexpr bool kHalf = sizeof(T) == 2;
template <class T> constexpr int kBatchOf = kHalf<T> ? 4 : 8;

#define PLAIN_KERNELS(T)                                                                                      \
  PRODUCT_KERNEL(plain_packs2, T, 768, Plain<T, Adjacent<T>, 4, 2>)                                           \
  PRODUCT_KERNEL(plain_packs4, T, 768, Plain<T, Adjacent<T>, kBatchOf<T>, 4>)                                 \
  PRODUCT_KERNEL(plain_packs8, T, 768, Plain<T, Adjacent<T>, kBatchOf<T>, 8>)                                 \
  PRODUCT_KERNEL(plain_packs16, T, kHalf<T> ? 768 : 512, Plain<T, Adjacent<T>, kHalf<T> ? 4 : 16, 16>)        \
  PRODUCT_KERNEL(plain_near4, T, 768, Plain<T, Spaced<T, 3, true>, 4, 4>)                                     \
  PRODUCT_KERNEL(plain_near8, T, 768, Plain<T, Spaced<T, 3, true>, sizeof(T) == 8 ? 4 : 8, 8>)                \
  PRODUCT_KERNEL(plain_near16, T, 768, Plain<T, Spaced<T, 3, true>, sizeof(T) == 8 ? 4 : 8, 16>)              \
  PRODUCT_KERNEL(plain_vector, T, 1024, Plain<T, Single<T>, sizeof(T) == 8 ? 2 : 4, 1>)

FOR_EACH_FLOAT(PLAIN_KERNELS)
