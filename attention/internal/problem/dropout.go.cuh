// Code generated from dropout.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_DropoutArgs {
  GO_FIELD(draw, 0, void*);
  GO_FIELD(threshold, 8, uint64_t);
  GO_FIELD(gain, 16, double);
  static_assert(sizeof(S) == 24, "the size differs from Go's");
};
