// Code generated from count.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kCountThreads = 256;
constexpr int kThreadIDs = 16;
constexpr int kSharedBins = 4096;

template <class S> struct go_countArgs {
  GO_FIELD(counts, 0, void*);
  GO_FIELD(ids, 8, void*);
  GO_FIELD(n, 16, int64_t);
  GO_FIELD(check.report, 24, void*);
  GO_FIELD(check.source, 32, int32_t);
  GO_FIELD(check.bound, 36, int32_t);
  static_assert(sizeof(S) == 40, "the size differs from Go's");
};
