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
  GO_FIELD(walk.split.count.onDevice, 80, void*);
  GO_FIELD(walk.split.round, 88, uint32_t);
  GO_FIELD(walk.split.waveRound, 92, uint32_t);
  GO_FIELD(walk.parts, 96, void*);
  GO_FIELD(walk.arrivals, 104, void*);
  GO_FIELD(walk.swaps, 112, void*);
  GO_FIELD(values.data, 120, void*);
  GO_FIELD(values.stride, 128, int64_t);
  GO_FIELD(y.data, 136, void*);
  GO_FIELD(y.rowStride, 144, int64_t);
  GO_FIELD(y.colStride, 152, int64_t);
  GO_FIELD(y.pitch, 160, uint32_t);
  GO_FIELD(x.data, 168, void*);
  GO_FIELD(x.rowStride, 176, int64_t);
  GO_FIELD(x.colStride, 184, int64_t);
  GO_FIELD(x.pitch, 192, uint32_t);
  GO_FIELD(batch.rank, 200, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 208, int64_t);
  GO_ARRAY(batch.stride, 3, 192);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 272, int64_t);
  GO_FIELD(width, 464, int64_t);
  GO_FIELD(alpha.wide, 472, double);
  GO_FIELD(alpha.rounded, 480, float);
  GO_FIELD(beta.wide, 488, double);
  GO_FIELD(beta.rounded, 496, float);
  GO_FIELD(mean, 504, int32_t);
  GO_FIELD(alignedY, 508, int32_t);
  static_assert(sizeof(S) == 512, "the size differs from Go's");
};
