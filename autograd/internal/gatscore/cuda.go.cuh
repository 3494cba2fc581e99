// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kThreads = 256;
constexpr int kGroup = 8;
constexpr int kTileColumns = 32;

template <class S> struct go_termsArgs {
  GO_FIELD(z, 0, void*);
  GO_FIELD(vectors, 8, void*);
  GO_FIELD(source, 16, void*);
  GO_FIELD(target, 24, void*);
  GO_FIELD(dz, 32, void*);
  GO_FIELD(dVectors, 40, void*);
  GO_FIELD(sums, 48, void*);
  GO_FIELD(arrivals, 56, void*);
  GO_FIELD(nodes, 64, int64_t);
  GO_FIELD(heads, 72, int64_t);
  GO_FIELD(width, 80, int64_t);
  GO_FIELD(chunk, 88, int64_t);
  GO_FIELD(adds, 96, bool);
  static_assert(sizeof(S) == 104, "the size differs from Go's");
};
