// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kThreads = 256;

template <class S> struct go_drawArgs {
  GO_FIELD(dst, 0, void*);
  GO_FIELD(state, 8, void*);
  GO_FIELD(used, 16, void*);
  GO_FIELD(arrivals, 24, void*);
  GO_FIELD(size, 32, int64_t);
  GO_FIELD(skipped, 40, int64_t);
  GO_FIELD(shift, 48, double);
  GO_FIELD(scale, 56, double);
  GO_FIELD(kind, 64, int32_t);
  static_assert(sizeof(S) == 72, "the size differs from Go's");
};
