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
  GO_FIELD(values.data, 96, void*);
  GO_FIELD(values.stride, 104, int64_t);
  GO_FIELD(y.data, 112, void*);
  GO_FIELD(y.rowStride, 120, int64_t);
  GO_FIELD(y.colStride, 128, int64_t);
  GO_FIELD(y.pitch, 136, uint32_t);
  GO_FIELD(x.data, 144, void*);
  GO_FIELD(x.rowStride, 152, int64_t);
  GO_FIELD(x.colStride, 160, int64_t);
  GO_FIELD(x.pitch, 168, uint32_t);
  GO_FIELD(batch.rank, 176, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 184, int64_t);
  GO_ARRAY(batch.stride, 3, 192);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 248, int64_t);
  GO_FIELD(width, 440, int64_t);
  GO_FIELD(alpha.wide, 448, double);
  GO_FIELD(alpha.rounded, 456, float);
  GO_FIELD(beta.wide, 464, double);
  GO_FIELD(beta.rounded, 472, float);
  GO_FIELD(mean, 480, int32_t);
  GO_FIELD(alignedY, 484, int32_t);
  static_assert(sizeof(S) == 488, "the size differs from Go's");
};
