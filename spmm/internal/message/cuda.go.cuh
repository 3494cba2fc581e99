// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kWinners = 13;
constexpr int kViews = 14;
constexpr int kLaneBytes = 16;
constexpr int kBatch = 4;
constexpr int kResident = 512;
constexpr int kFieldBits = 2;

enum Constant : int32_t {
  kHomes = 0,
  kSpacings = 1,
  kSummed = 2,
  kGroupLanes = 3,
  kReduction = 4,
  kTargets = 5,
  kAdds = 6,
  kRenumbered = 7,
};

enum Spacing : int32_t {
  kAbsent = 0,
  kNarrow = 1,
  kContiguous = 2,
  kStrided = 3,
};

template <class S> struct go_messageArgs {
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
  GO_ARRAY(views, 14, 448);
  GO_FIELD(views[0].data, 120, void*);
  GO_FIELD(views[0].rowStride, 128, int64_t);
  GO_FIELD(views[0].colStride, 136, int64_t);
  GO_FIELD(views[0].pitch, 144, uint32_t);
  GO_FIELD(batch.rank, 568, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 576, int64_t);
  GO_ARRAY(batch.stride, 14, 896);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 640, int64_t);
  GO_FIELD(targetPtr, 1536, void*);
  GO_FIELD(width, 1544, int64_t);
  static_assert(sizeof(S) == 1552, "the size differs from Go's");
};
