// Code generated from triangle_cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kTriangleThreads = 128;

template <class S> struct go_triangleArgs {
  GO_FIELD(to, 0, void*);
  GO_FIELD(a, 8, void*);
  GO_FIELD(x, 16, void*);
  GO_FIELD(lines.rank, 24, int64_t);
  GO_ARRAY(lines.shape, 8, 64);
  GO_FIELD(lines.shape[0], 32, int64_t);
  GO_ARRAY(lines.stride, 3, 192);
  GO_ARRAY(lines.stride[0], 8, 64);
  GO_FIELD(lines.stride[0][0], 96, int64_t);
  GO_FIELD(count, 288, int64_t);
  GO_FIELD(n, 296, int64_t);
  GO_FIELD(toStep, 304, int64_t);
  GO_FIELD(rowStep, 312, int64_t);
  GO_FIELD(colStep, 320, int64_t);
  GO_FIELD(lower, 328, bool);
  GO_FIELD(unit, 329, bool);
  static_assert(sizeof(S) == 336, "the size differs from Go's");
};
