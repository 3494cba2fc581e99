// Code generated from rotary.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_rotaryArgs {
  GO_FIELD(y, 0, void*);
  GO_FIELD(x, 8, void*);
  GO_FIELD(positions, 16, void*);
  GO_FIELD(batch.rank, 24, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 32, int64_t);
  GO_ARRAY(batch.stride, 3, 192);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 96, int64_t);
  GO_FIELD(allRows, 288, int64_t);
  GO_FIELD(rows, 296, int64_t);
  GO_FIELD(pairs, 304, int64_t);
  GO_FIELD(yStep, 312, int64_t);
  GO_FIELD(xStep, 320, int64_t);
  GO_FIELD(step, 328, int64_t);
  GO_FIELD(gap, 336, int64_t);
  GO_FIELD(sign, 344, int64_t);
  GO_FIELD(decay, 352, double);
  GO_ARRAY(ratios, 40, 320);
  GO_FIELD(ratios[0], 360, uint64_t);
  static_assert(sizeof(S) == 680, "the size differs from Go's");
};

constexpr int kThreads = 256;
constexpr int kPairBits = 40;
