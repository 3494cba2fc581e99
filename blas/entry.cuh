// Entry is one row of a table of products.
#pragma once

#include "blas/grouped_cuda.go.cuh"
#include "blas/tile.cuh"

template <class T> struct Entry {
  Product<T> product;
  uint32_t firstBlock, firstPart;
};
SAME_LAYOUT(groupedEntry, Entry<f32>);
