// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kThreads = 256;
constexpr int kInFlight = 8;
constexpr int kStateBytes = 16;

template <class S> struct go_foldArgs {
  GO_FIELD(dst, 0, void*);
  GO_FIELD(x, 8, void*);
  GO_FIELD(partials, 16, void*);
  GO_FIELD(batch.rank, 24, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 32, int64_t);
  GO_ARRAY(batch.stride, 2, 128);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 96, int64_t);
  GO_FIELD(outputs, 224, int64_t);
  GO_FIELD(length, 232, int64_t);
  GO_FIELD(step, 240, int64_t);
  GO_FIELD(pieceLength, 248, int64_t);
  GO_FIELD(divisor, 256, int64_t);
  GO_FIELD(pieces, 264, int32_t);
  GO_FIELD(group, 268, int32_t);
  GO_FIELD(lanes, 272, int32_t);
  GO_FIELD(interleaved, 276, int32_t);
  static_assert(sizeof(S) == 280, "the size differs from Go's");
};
