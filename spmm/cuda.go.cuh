// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_productArgs {
  GO_FIELD(walk.rows.ptr, 0, void*);
  GO_FIELD(walk.rows.col, 8, void*);
  GO_FIELD(walk.rows.number, 16, void*);
  GO_FIELD(walk.rows.ends, 24, void*);
  GO_FIELD(walk.rows.ranks, 32, void*);
  GO_FIELD(walk.rows.order, 40, void*);
  GO_FIELD(walk.rows.count, 48, int32_t);
  GO_FIELD(walk.rows.filled, 52, int32_t);
  GO_FIELD(walk.rows.entries, 56, int32_t);
  GO_FIELD(walk.split.lanes, 64, uint32_t);
  GO_FIELD(walk.split.chunk, 68, uint32_t);
  GO_FIELD(walk.split.blocks, 72, uint32_t);
  GO_FIELD(walk.split.tiles, 76, uint32_t);
  GO_FIELD(walk.parts, 80, void*);
  GO_FIELD(walk.arrivals, 88, void*);
  GO_FIELD(walk.swaps, 96, void*);
  GO_FIELD(values.data, 104, void*);
  GO_FIELD(values.stride, 112, int64_t);
  GO_FIELD(y.data, 120, void*);
  GO_FIELD(y.rowStride, 128, int64_t);
  GO_FIELD(y.colStride, 136, int64_t);
  GO_FIELD(y.pitch, 144, uint32_t);
  GO_FIELD(x.data, 152, void*);
  GO_FIELD(x.rowStride, 160, int64_t);
  GO_FIELD(x.colStride, 168, int64_t);
  GO_FIELD(x.pitch, 176, uint32_t);
  GO_FIELD(batch.rank, 184, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 192, int64_t);
  GO_ARRAY(batch.stride, 3, 192);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 256, int64_t);
  GO_FIELD(width, 448, int64_t);
  GO_FIELD(alpha.wide, 456, double);
  GO_FIELD(alpha.rounded, 464, float);
  GO_FIELD(beta.wide, 472, double);
  GO_FIELD(beta.rounded, 480, float);
  GO_FIELD(mean, 488, int32_t);
  GO_FIELD(alignedY, 492, int32_t);
  static_assert(sizeof(S) == 496, "the size differs from Go's");
};
