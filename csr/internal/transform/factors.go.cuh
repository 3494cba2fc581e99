// Code generated from factors.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_factorArgs {
  GO_FIELD(degrees, 0, void*);
  GO_FIELD(check.report, 8, void*);
  GO_FIELD(check.source, 16, int32_t);
  GO_FIELD(check.bound, 20, int32_t);
  GO_FIELD(count, 24, int64_t);
  GO_FIELD(nodes, 32, int32_t);
  GO_FIELD(root, 36, int32_t);
  static_assert(sizeof(S) == 40, "the size differs from Go's");
};
