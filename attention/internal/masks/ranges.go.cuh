// Code generated from ranges.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_rangesArgs {
  GO_FIELD(ranges, 0, void*);
  GO_FIELD(positions, 8, void*);
  GO_FIELD(givenRanges, 16, void*);
  GO_FIELD(givenPositions, 24, void*);
  GO_FIELD(rows, 32, int64_t);
  GO_FIELD(bound.report, 40, void*);
  GO_FIELD(bound.source, 48, int32_t);
  GO_FIELD(bound.bound, 52, int32_t);
  GO_FIELD(length.report, 56, void*);
  GO_FIELD(length.source, 64, int32_t);
  GO_FIELD(length.bound, 68, int32_t);
  GO_FIELD(position.report, 72, void*);
  GO_FIELD(position.source, 80, int32_t);
  GO_FIELD(position.bound, 84, int32_t);
  GO_FIELD(lead.report, 88, void*);
  GO_FIELD(lead.source, 96, int32_t);
  GO_FIELD(lead.bound, 100, int32_t);
  static_assert(sizeof(S) == 104, "the size differs from Go's");
};
