// Code generated from padding.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kThreads = 256;

template <class S> struct go_fillArgs {
  GO_FIELD(row.rank, 0, int64_t);
  GO_ARRAY(row.shape, 8, 64);
  GO_FIELD(row.shape[0], 8, int64_t);
  GO_ARRAY(row.stride, 1, 64);
  GO_ARRAY(row.stride[0], 8, 64);
  GO_FIELD(row.stride[0][0], 72, int64_t);
  GO_FIELD(dst, 136, void*);
  GO_FIELD(count, 144, void*);
  GO_FIELD(length, 152, int64_t);
  GO_FIELD(stride, 160, int64_t);
  GO_FIELD(width, 168, int64_t);
  GO_FIELD(value, 176, double);
  GO_FIELD(check.report, 184, void*);
  GO_FIELD(check.source, 192, int32_t);
  GO_FIELD(check.bound, 196, int32_t);
  static_assert(sizeof(S) == 200, "the size differs from Go's");
};
