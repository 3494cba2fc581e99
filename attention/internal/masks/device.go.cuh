// Code generated from device.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kNoBlock = 2147483647;

template <class S> struct go_Planes {
  GO_FIELD(batchStep, 0, uint32_t);
  GO_FIELD(sharing, 4, uint32_t);
  static_assert(sizeof(S) == 8, "the size differs from Go's");
};
