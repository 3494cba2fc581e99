// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kThreads = 256;
constexpr int kThreadTerms = 16;
constexpr int kSlotBytes = 16;

template <class S> struct go_rowsArgs {
  GO_FIELD(dst, 0, void*);
  GO_FIELD(x, 8, void*);
  GO_FIELD(slots, 16, void*);
  GO_FIELD(rows, 24, int64_t);
  GO_FIELD(n, 32, int64_t);
  GO_FIELD(overflow.report, 40, void*);
  GO_FIELD(overflow.source, 48, int32_t);
  GO_FIELD(overflow.bound, 52, int32_t);
  GO_FIELD(tiles, 56, uint32_t);
  GO_FIELD(group, 60, uint32_t);
  GO_FIELD(backward, 64, bool);
  static_assert(sizeof(S) == 72, "the size differs from Go's");
};

template <class S> struct go_columnsArgs {
  GO_FIELD(dst, 0, void*);
  GO_FIELD(x, 8, void*);
  GO_FIELD(lines.rank, 16, int64_t);
  GO_ARRAY(lines.shape, 8, 64);
  GO_FIELD(lines.shape[0], 24, int64_t);
  GO_ARRAY(lines.stride, 2, 128);
  GO_ARRAY(lines.stride[0], 8, 64);
  GO_FIELD(lines.stride[0][0], 88, int64_t);
  GO_FIELD(count, 216, int64_t);
  GO_FIELD(n, 224, int64_t);
  GO_FIELD(dstStep, 232, int64_t);
  GO_FIELD(xStep, 240, int64_t);
  GO_FIELD(overflow.report, 248, void*);
  GO_FIELD(overflow.source, 256, int32_t);
  GO_FIELD(overflow.bound, 260, int32_t);
  GO_FIELD(backward, 264, bool);
  static_assert(sizeof(S) == 272, "the size differs from Go's");
};
