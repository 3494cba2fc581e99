// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_sampleArgs {
  GO_FIELD(rows.ptr, 0, void*);
  GO_FIELD(rows.col, 8, void*);
  GO_FIELD(rows.number, 16, void*);
  GO_FIELD(rows.ends, 24, void*);
  GO_FIELD(rows.ranks, 32, void*);
  GO_FIELD(rows.order, 40, void*);
  GO_FIELD(rows.count, 48, int32_t);
  GO_FIELD(rows.filled, 52, int32_t);
  GO_FIELD(rows.entries, 56, int32_t);
  GO_FIELD(split.lanes, 64, uint32_t);
  GO_FIELD(split.chunk, 68, uint32_t);
  GO_FIELD(split.blocks, 72, uint32_t);
  GO_FIELD(split.tiles, 76, uint32_t);
  GO_FIELD(s.data, 80, void*);
  GO_FIELD(s.stride, 88, int64_t);
  GO_FIELD(scales.data, 96, void*);
  GO_FIELD(scales.stride, 104, int64_t);
  GO_FIELD(a.data, 112, void*);
  GO_FIELD(a.rowStride, 120, int64_t);
  GO_FIELD(a.colStride, 128, int64_t);
  GO_FIELD(a.pitch, 136, uint32_t);
  GO_FIELD(b.data, 144, void*);
  GO_FIELD(b.rowStride, 152, int64_t);
  GO_FIELD(b.colStride, 160, int64_t);
  GO_FIELD(b.pitch, 168, uint32_t);
  GO_FIELD(batch.rank, 176, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 184, int64_t);
  GO_ARRAY(batch.stride, 4, 256);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 248, int64_t);
  GO_FIELD(width, 504, int64_t);
  GO_FIELD(alpha.wide, 512, double);
  GO_FIELD(alpha.rounded, 520, float);
  GO_FIELD(beta.wide, 528, double);
  GO_FIELD(beta.rounded, 536, float);
  static_assert(sizeof(S) == 544, "the size differs from Go's");
};

template <class S> struct go_edgewiseArgs {
  GO_FIELD(rows.ptr, 0, void*);
  GO_FIELD(rows.col, 8, void*);
  GO_FIELD(rows.number, 16, void*);
  GO_FIELD(rows.ends, 24, void*);
  GO_FIELD(rows.ranks, 32, void*);
  GO_FIELD(rows.order, 40, void*);
  GO_FIELD(rows.count, 48, int32_t);
  GO_FIELD(rows.filled, 52, int32_t);
  GO_FIELD(rows.entries, 56, int32_t);
  GO_FIELD(out.data, 64, void*);
  GO_FIELD(out.rowStride, 72, int64_t);
  GO_FIELD(out.colStride, 80, int64_t);
  GO_FIELD(out.pitch, 88, uint32_t);
  GO_FIELD(a.data, 96, void*);
  GO_FIELD(a.rowStride, 104, int64_t);
  GO_FIELD(a.colStride, 112, int64_t);
  GO_FIELD(a.pitch, 120, uint32_t);
  GO_FIELD(b.data, 128, void*);
  GO_FIELD(b.rowStride, 136, int64_t);
  GO_FIELD(b.colStride, 144, int64_t);
  GO_FIELD(b.pitch, 152, uint32_t);
  GO_FIELD(batch.rank, 160, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 168, int64_t);
  GO_ARRAY(batch.stride, 3, 192);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 232, int64_t);
  GO_FIELD(width, 424, int64_t);
  GO_FIELD(blocks, 432, uint32_t);
  GO_FIELD(lanes, 436, uint32_t);
  GO_FIELD(op, 440, int32_t);
  GO_FIELD(transposed, 444, int32_t);
  static_assert(sizeof(S) == 448, "the size differs from Go's");
};
