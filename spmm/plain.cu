// The kernels for y = a·x and nothing more. product.cuh has the operations.
//
// spmm_plain_packs: rows of whole, aligned packs.
// spmm_plain_near:  contiguous rows of any width and alignment.
// spmm_plain_vector: one column. A lane is a group of its own.
//
// The batch and the threads of each are those that were fastest without spilling
// registers: the halves have twice the sums to a pack. schedule.go repeats them.

#include "spmm/product.cuh"

#define PLAIN_KERNELS(T)                                                                                          \
  PRODUCT_KERNEL(plain_packs2, T, 768, Plain<T, Adjacent<T>, 4, 2>)                                               \
  PRODUCT_KERNEL(plain_packs4, T, 768, Plain<T, Adjacent<T>, bySize<T>(4, 8, 8), 4>)                              \
  PRODUCT_KERNEL(plain_packs8, T, bySize<T>(640, 768, 768), Plain<T, Adjacent<T>, 8, 8>)                          \
  PRODUCT_KERNEL(plain_packs16, T, bySize<T>(640, 512, 512), Plain<T, Adjacent<T>, bySize<T>(8, 16, 16), 16>)     \
  PRODUCT_KERNEL(plain_near4, T, 768, Plain<T, Spaced<T, 3, true>, 4, 4>)                                         \
  PRODUCT_KERNEL(plain_near8, T, 768, Plain<T, Spaced<T, 3, true>, bySize<T>(8, 8, 4), 8>)                        \
  PRODUCT_KERNEL(plain_near16, T, 768, Plain<T, Spaced<T, 3, true>, bySize<T>(8, 8, 4), 16>)                      \
  PRODUCT_KERNEL(plain_vector, T, bySize<T>(1024, 1024, 768), Plain<T, Single<T>, 4, 1>)

FOR_EACH_FLOAT(PLAIN_KERNELS)
