// Code generated from segments.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_segment {
  GO_FIELD(row, 0, int32_t);
  GO_FIELD(begin, 4, int32_t);
  GO_FIELD(end, 8, int32_t);
  GO_FIELD(part, 12, int32_t);
  static_assert(sizeof(S) == 16, "the size differs from Go's");
};

template <class S> struct go_partJoin {
  GO_FIELD(first, 0, int32_t);
  GO_FIELD(count, 4, int32_t);
  GO_FIELD(counter, 8, int32_t);
  GO_FIELD(part, 12, int32_t);
  static_assert(sizeof(S) == 16, "the size differs from Go's");
};
