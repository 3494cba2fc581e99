// Code generated from tables.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kMaxTables = 7;
constexpr int kTableAxes = 28;

template <class S> struct go_Tables {
  GO_ARRAY(data, 7, 56);
  GO_FIELD(data[0], 0, void*);
  GO_ARRAY(sizes, 28, 112);
  GO_FIELD(sizes[0], 56, uint32_t);
  static_assert(sizeof(S) == 168, "the size differs from Go's");
};
