// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kThreads = 256;
constexpr int kNarrowElements = 4;
constexpr int kSummedOverRows = 4;
constexpr int kSummedOverColumns = 5;

template <class S> struct go_mapsumArgs {
  GO_ARRAY(views, 17, 408);
  GO_FIELD(views[0].data, 0, void*);
  GO_FIELD(views[0].rowStep, 8, int64_t);
  GO_FIELD(views[0].columnStep, 16, int64_t);
  GO_ARRAY(scalars, 9, 72);
  GO_FIELD(scalars[0], 408, double);
  GO_FIELD(rows, 480, int64_t);
  GO_FIELD(width, 488, int64_t);
  GO_FIELD(terms, 496, int64_t);
  GO_FIELD(lanes, 504, int32_t);
  GO_FIELD(tiles, 508, int32_t);
  GO_FIELD(turns, 512, int32_t);
  static_assert(sizeof(S) == 520, "the size differs from Go's");
};
