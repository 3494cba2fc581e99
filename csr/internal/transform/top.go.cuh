// Code generated from top.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_Quota {
  GO_FIELD(share, 0, double);
  GO_FIELD(most, 8, int32_t);
  static_assert(sizeof(S) == 16, "the size differs from Go's");
};
