// Code generated from tiling.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kSide = 32;

constexpr int kEmpty = 0;
constexpr int kFull = 1;

template <class S> struct go_Tile {
  GO_FIELD(col, 0, int32_t);
  GO_FIELD(shape, 4, int32_t);
  static_assert(sizeof(S) == 8, "the size differs from Go's");
};
