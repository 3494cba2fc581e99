// Code generated from schedule.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kWarpgroupBands = 2;
constexpr int kMostBands = 4;
constexpr int kLengthClasses = 6;

template <class S> struct go_rowBlock {
  GO_FIELD(row, 0, int32_t);
  GO_FIELD(begin, 4, int32_t);
  GO_FIELD(end, 8, int32_t);
  GO_FIELD(heads, 12, int32_t);
  GO_ARRAY(live, 4, 16);
  GO_FIELD(live[0], 16, uint32_t);
  GO_ARRAY(columns, 2, 16);
  GO_FIELD(columns[0].first, 32, int32_t);
  GO_FIELD(columns[0].live, 36, uint32_t);
  static_assert(sizeof(S) == 48, "the size differs from Go's");
};

template <class S> struct go_rowOfTile {
  GO_FIELD(first, 0, uint32_t);
  GO_FIELD(bits, 4, uint32_t);
  static_assert(sizeof(S) == 8, "the size differs from Go's");
};
