// Code generated from rows_cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_rowArgs {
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
  GO_FIELD(dst.data, 104, void*);
  GO_FIELD(dst.stride, 112, int64_t);
  GO_FIELD(a.data, 120, void*);
  GO_FIELD(a.stride, 128, int64_t);
  GO_FIELD(b.data, 136, void*);
  GO_FIELD(b.stride, 144, int64_t);
  GO_FIELD(perRow.data, 152, void*);
  GO_FIELD(perRow.stride, 160, int64_t);
  GO_FIELD(winners.data, 168, void*);
  GO_FIELD(winners.stride, 176, int64_t);
  GO_FIELD(batch.rank, 184, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 192, int64_t);
  GO_ARRAY(batch.stride, 5, 320);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 256, int64_t);
  GO_FIELD(stats, 576, void*);
  GO_FIELD(statRows, 584, int64_t);
  GO_FIELD(blocks, 592, uint32_t);
  GO_FIELD(op, 596, int32_t);
  GO_FIELD(transposed, 600, int32_t);
  static_assert(sizeof(S) == 608, "the size differs from Go's");
};

constexpr int kRowResident = 768;
constexpr int kRowBatch = 4;
constexpr int kSpreadEntries = 4;
