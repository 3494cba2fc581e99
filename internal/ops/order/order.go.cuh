// Code generated from order.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_ordering {
  GO_FIELD(infinity, 0, uint64_t);
  GO_FIELD(flip, 8, uint64_t);
  GO_FIELD(masked, 16, uint64_t);
  static_assert(sizeof(S) == 24, "the size differs from Go's");
};
