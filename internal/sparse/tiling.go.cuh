// Code generated from tiling.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kCensusThreads = 1024;
constexpr int kShortCensusThreads = 256;
constexpr int kShortLanes = 4;
constexpr int kTileReach = 8192;

template <class S> struct go_tilingArgs {
  GO_FIELD(rows.ptr, 0, void*);
  GO_FIELD(rows.col, 8, void*);
  GO_FIELD(rows.number, 16, void*);
  GO_FIELD(rows.ends, 24, void*);
  GO_FIELD(rows.ranks, 32, void*);
  GO_FIELD(rows.order, 40, void*);
  GO_FIELD(rows.count, 48, int32_t);
  GO_FIELD(rows.filled, 52, int32_t);
  GO_FIELD(rows.entries, 56, int32_t);
  GO_FIELD(rest.ptr, 64, void*);
  GO_FIELD(rest.col, 72, void*);
  GO_FIELD(rest.number, 80, void*);
  GO_FIELD(rest.ends, 88, void*);
  GO_FIELD(rest.ranks, 96, void*);
  GO_FIELD(rest.order, 104, void*);
  GO_FIELD(rest.count, 112, int32_t);
  GO_FIELD(rest.filled, 116, int32_t);
  GO_FIELD(rest.entries, 120, int32_t);
  GO_FIELD(windows.ranges, 128, void*);
  GO_FIELD(windows.cols, 136, void*);
  GO_FIELD(windows.owners, 144, void*);
  GO_FIELD(windows.tiles, 152, void*);
  GO_FIELD(windows.byColumns, 160, void*);
  GO_FIELD(windows.count, 168, int32_t);
  GO_FIELD(windows.tileCount, 172, int32_t);
  GO_FIELD(kept, 176, void*);
  GO_FIELD(totals, 184, void*);
  GO_FIELD(across, 192, int64_t);
  GO_FIELD(reach, 200, int64_t);
  GO_FIELD(step, 208, int64_t);
  static_assert(sizeof(S) == 216, "the size differs from Go's");
};
