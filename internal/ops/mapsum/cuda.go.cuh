// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kThreads = 256;
constexpr int kNarrowElements = 4;
constexpr int kSummedOverRows = 4;
constexpr int kSummedOverColumns = 5;
constexpr int kGroupLanes = 6;
constexpr int kThreadElements = 7;

template <class S> struct go_mapsumArgs {
  GO_ARRAY(views, 17, 272);
  GO_FIELD(views[0].data, 0, void*);
  GO_FIELD(views[0].pitch, 8, int64_t);
  GO_ARRAY(scalars, 9, 72);
  GO_FIELD(scalars[0], 272, double);
  GO_FIELD(rows, 344, int64_t);
  GO_FIELD(width, 352, int64_t);
  GO_FIELD(lastWidth, 360, int64_t);
  GO_FIELD(tiles, 368, int32_t);
  GO_FIELD(turns, 372, int32_t);
  static_assert(sizeof(S) == 376, "the size differs from Go's");
};
