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
  GO_FIELD(split.count.onDevice, 80, void*);
  GO_FIELD(split.round, 88, uint32_t);
  GO_FIELD(split.waveRound, 92, uint32_t);
  GO_FIELD(s.data, 96, void*);
  GO_FIELD(s.stride, 104, int64_t);
  GO_FIELD(scales.data, 112, void*);
  GO_FIELD(scales.stride, 120, int64_t);
  GO_FIELD(a.data, 128, void*);
  GO_FIELD(a.rowStride, 136, int64_t);
  GO_FIELD(a.colStride, 144, int64_t);
  GO_FIELD(a.pitch, 152, uint32_t);
  GO_FIELD(b.data, 160, void*);
  GO_FIELD(b.rowStride, 168, int64_t);
  GO_FIELD(b.colStride, 176, int64_t);
  GO_FIELD(b.pitch, 184, uint32_t);
  GO_FIELD(batch.rank, 192, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 200, int64_t);
  GO_ARRAY(batch.stride, 4, 256);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 264, int64_t);
  GO_FIELD(width, 520, int64_t);
  GO_FIELD(alpha.wide, 528, double);
  GO_FIELD(alpha.rounded, 536, float);
  GO_FIELD(beta.wide, 544, double);
  GO_FIELD(beta.rounded, 552, float);
  static_assert(sizeof(S) == 560, "the size differs from Go's");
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
  GO_FIELD(count.onDevice, 64, void*);
  GO_FIELD(out.data, 72, void*);
  GO_FIELD(out.rowStride, 80, int64_t);
  GO_FIELD(out.colStride, 88, int64_t);
  GO_FIELD(out.pitch, 96, uint32_t);
  GO_FIELD(a.data, 104, void*);
  GO_FIELD(a.rowStride, 112, int64_t);
  GO_FIELD(a.colStride, 120, int64_t);
  GO_FIELD(a.pitch, 128, uint32_t);
  GO_FIELD(b.data, 136, void*);
  GO_FIELD(b.rowStride, 144, int64_t);
  GO_FIELD(b.colStride, 152, int64_t);
  GO_FIELD(b.pitch, 160, uint32_t);
  GO_FIELD(batch.rank, 168, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 176, int64_t);
  GO_ARRAY(batch.stride, 3, 192);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 240, int64_t);
  GO_FIELD(width, 432, int64_t);
  GO_FIELD(blocks, 440, uint32_t);
  GO_FIELD(lanes, 444, uint32_t);
  GO_FIELD(op, 448, int32_t);
  GO_FIELD(transposed, 452, int32_t);
  static_assert(sizeof(S) == 456, "the size differs from Go's");
};
