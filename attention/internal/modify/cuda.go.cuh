// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kHeadPlace = 0;
constexpr int kEntryPlace = 1;
constexpr int kFaultPlace = 2;
constexpr int kLearnsConstant = 0;
constexpr int kDiagonalConstant = 1;
constexpr int kPlacedConstant = 2;
constexpr int kEntryInputs = 4;
constexpr int kHeldInputs = 8;

template <class S> struct go_Args {
  GO_ARRAY(tables.data, 7, 56);
  GO_FIELD(tables.data[0], 0, void*);
  GO_ARRAY(tables.sizes, 28, 112);
  GO_FIELD(tables.sizes[0], 56, uint32_t);
  GO_ARRAY(checks, 28, 448);
  GO_FIELD(checks[0].report, 168, void*);
  GO_FIELD(checks[0].source, 176, int32_t);
  GO_FIELD(checks[0].bound, 180, int32_t);
  GO_FIELD(sums.words, 616, void*);
  GO_FIELD(sums.elements, 624, uint32_t);
  GO_FIELD(sums.lost, 628, uint32_t);
  GO_FIELD(sinks, 632, void*);
  GO_FIELD(dLogSumExp, 640, void*);
  GO_FIELD(positions, 648, void*);
  GO_FIELD(heads, 656, uint32_t);
  GO_FIELD(queries, 660, uint32_t);
  GO_FIELD(firstQuery, 664, int32_t);
  GO_FIELD(gain, 668, float);
  static_assert(sizeof(S) == 672, "the size differs from Go's");
};
