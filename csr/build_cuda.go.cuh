// Code generated from build_cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_pickArgs {
  GO_FIELD(x.data, 0, void*);
  GO_FIELD(x.rowStride, 8, int64_t);
  GO_FIELD(x.colStride, 16, int64_t);
  GO_FIELD(x.pitch, 24, uint32_t);
  GO_FIELD(pointers, 32, void*);
  GO_FIELD(columns, 40, void*);
  GO_FIELD(rows, 48, int64_t);
  GO_FIELD(cols, 56, int64_t);
  GO_FIELD(k, 64, int64_t);
  static_assert(sizeof(S) == 72, "the size differs from Go's");
};

template <class S> struct go_moveArgs {
  GO_FIELD(rows.ptr, 0, void*);
  GO_FIELD(rows.col, 8, void*);
  GO_FIELD(rows.number, 16, void*);
  GO_FIELD(rows.ends, 24, void*);
  GO_FIELD(rows.ranks, 32, void*);
  GO_FIELD(rows.order, 40, void*);
  GO_FIELD(rows.count, 48, int32_t);
  GO_FIELD(rows.filled, 52, int32_t);
  GO_FIELD(rows.entries, 56, int32_t);
  GO_FIELD(count.onDevice, 64, void*);
  GO_FIELD(values.data, 72, void*);
  GO_FIELD(values.stride, 80, int64_t);
  GO_FIELD(grid.data, 88, void*);
  GO_FIELD(grid.rowStride, 96, int64_t);
  GO_FIELD(grid.colStride, 104, int64_t);
  GO_FIELD(grid.pitch, 112, uint32_t);
  GO_FIELD(batch.rank, 120, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 128, int64_t);
  GO_ARRAY(batch.stride, 2, 128);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 192, int64_t);
  GO_FIELD(blocks, 320, int32_t);
  GO_FIELD(toDense, 324, int32_t);
  static_assert(sizeof(S) == 328, "the size differs from Go's");
};
