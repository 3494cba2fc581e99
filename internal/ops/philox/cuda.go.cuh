// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kThreads = 256;
constexpr int kAlignment = 16;

template <class S> struct go_drawArgs {
  GO_FIELD(dst, 0, void*);
  GO_FIELD(x, 8, void*);
  GO_FIELD(state, 16, void*);
  GO_FIELD(used, 24, void*);
  GO_FIELD(arrivals, 32, void*);
  GO_FIELD(size, 40, int64_t);
  GO_FIELD(shift, 48, double);
  GO_FIELD(scale, 56, double);
  GO_FIELD(threshold, 64, uint64_t);
  GO_FIELD(kind, 72, int32_t);
  static_assert(sizeof(S) == 80, "the size differs from Go's");
};
