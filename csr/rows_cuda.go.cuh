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
  GO_FIELD(walk.split.count.onDevice, 80, void*);
  GO_FIELD(walk.split.round, 88, uint32_t);
  GO_FIELD(walk.split.waveRound, 92, uint32_t);
  GO_FIELD(walk.parts, 96, void*);
  GO_FIELD(walk.arrivals, 104, void*);
  GO_FIELD(walk.swaps, 112, void*);
  GO_FIELD(dst.data, 120, void*);
  GO_FIELD(dst.stride, 128, int64_t);
  GO_FIELD(a.data, 136, void*);
  GO_FIELD(a.stride, 144, int64_t);
  GO_FIELD(b.data, 152, void*);
  GO_FIELD(b.stride, 160, int64_t);
  GO_FIELD(perRow.data, 168, void*);
  GO_FIELD(perRow.stride, 176, int64_t);
  GO_FIELD(winners.data, 184, void*);
  GO_FIELD(winners.stride, 192, int64_t);
  GO_FIELD(batch.rank, 200, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 208, int64_t);
  GO_ARRAY(batch.stride, 5, 320);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 272, int64_t);
  GO_FIELD(stats, 592, void*);
  GO_FIELD(statRows, 600, int64_t);
  GO_FIELD(blocks, 608, uint32_t);
  GO_FIELD(op, 612, int32_t);
  GO_FIELD(transposed, 616, int32_t);
  static_assert(sizeof(S) == 624, "the size differs from Go's");
};

constexpr int kRowResident = 768;
constexpr int kRowBatch = 4;
constexpr int kSpreadEntries = 4;
