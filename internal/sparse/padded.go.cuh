// Code generated from padded.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_lengthsArgs {
  GO_FIELD(ptr, 0, void*);
  GO_FIELD(stretches.sums, 8, void*);
  GO_FIELD(stretches.n, 16, int64_t);
  GO_FIELD(stretches.each, 24, int64_t);
  GO_FIELD(capacity, 32, int64_t);
  GO_FIELD(check.report, 40, void*);
  GO_FIELD(check.source, 48, int32_t);
  GO_FIELD(check.bound, 52, int32_t);
  static_assert(sizeof(S) == 56, "the size differs from Go's");
};
