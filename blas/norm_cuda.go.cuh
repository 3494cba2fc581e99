// Code generated from norm_cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kNormInFlight = 8;
constexpr int64_t kNormRanges = 3;

template <class S> struct go_normArgs {
  GO_FIELD(dst, 0, void*);
  GO_FIELD(x, 8, void*);
  GO_FIELD(parts, 16, void*);
  GO_FIELD(axes.rank, 24, int64_t);
  GO_ARRAY(axes.size, 8, 128);
  GO_FIELD(axes.size[0].value, 32, int64_t);
  GO_FIELD(axes.size[0].inverse, 40, uint64_t);
  GO_ARRAY(axes.group, 2, 32);
  GO_FIELD(axes.group[0].value, 160, int64_t);
  GO_FIELD(axes.group[0].inverse, 168, uint64_t);
  GO_ARRAY(axes.stride, 2, 128);
  GO_ARRAY(axes.stride[0], 8, 64);
  GO_FIELD(axes.stride[0][0], 192, int64_t);
  GO_FIELD(vectors, 320, int64_t);
  GO_FIELD(length, 328, int64_t);
  GO_FIELD(step, 336, int64_t);
  GO_FIELD(depth, 344, int64_t);
  GO_FIELD(pieces.value, 352, int64_t);
  GO_FIELD(pieces.inverse, 360, uint64_t);
  GO_FIELD(groups.laneBits, 368, int32_t);
  GO_FIELD(groups.gapBits, 372, int32_t);
  static_assert(sizeof(S) == 376, "the size differs from Go's");
};
