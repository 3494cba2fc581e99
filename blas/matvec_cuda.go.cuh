// Code generated from matvec_cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kMatvecLines = 4;
constexpr int kMatvecShared = 4;

template <class S> struct go_matvecArgs {
  GO_FIELD(y, 0, void*);
  GO_FIELD(a, 8, void*);
  GO_FIELD(x, 16, void*);
  GO_FIELD(parts, 24, void*);
  GO_FIELD(axes.rank, 32, int64_t);
  GO_ARRAY(axes.size, 8, 128);
  GO_FIELD(axes.size[0].value, 40, int64_t);
  GO_FIELD(axes.size[0].inverse, 48, uint64_t);
  GO_ARRAY(axes.group, 3, 48);
  GO_FIELD(axes.group[0].value, 168, int64_t);
  GO_FIELD(axes.group[0].inverse, 176, uint64_t);
  GO_ARRAY(axes.stride, 3, 192);
  GO_ARRAY(axes.stride[0], 8, 64);
  GO_FIELD(axes.stride[0][0], 216, int64_t);
  GO_FIELD(yStep, 408, int64_t);
  GO_FIELD(rowStep, 416, int64_t);
  GO_FIELD(colStep, 424, int64_t);
  GO_FIELD(xStep, 432, int64_t);
  GO_FIELD(results, 440, int64_t);
  GO_FIELD(cols, 448, int64_t);
  GO_FIELD(depth, 456, int64_t);
  GO_FIELD(low, 464, int64_t);
  GO_FIELD(high, 472, int64_t);
  GO_FIELD(rows.value, 480, int64_t);
  GO_FIELD(rows.inverse, 488, uint64_t);
  GO_FIELD(strips.value, 496, int64_t);
  GO_FIELD(strips.inverse, 504, uint64_t);
  GO_FIELD(pieces.value, 512, int64_t);
  GO_FIELD(pieces.inverse, 520, uint64_t);
  GO_FIELD(turns.value, 528, int64_t);
  GO_FIELD(turns.inverse, 536, uint64_t);
  GO_FIELD(groups.laneBits, 544, int32_t);
  GO_FIELD(groups.gapBits, 548, int32_t);
  GO_FIELD(alpha, 552, double);
  GO_FIELD(beta, 560, double);
  GO_FIELD(xPacked, 568, bool);
  static_assert(sizeof(S) == 576, "the size differs from Go's");
};
