// Code generated from values_cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kFewThreads = 256;
constexpr int kFewLanes = 4;
constexpr int kFewSteps = 20;
constexpr int kPieceEntries = 504;
constexpr int kLeastPiece = 16;
constexpr int kPieceWords = 512;
constexpr int kLightRow = 128;
constexpr int kLongRow = 4096;
constexpr int kSliceEntries = 64;

enum Phase : int32_t {
  kClear = 0,
  kWeigh = 1,
  kAdd = 2,
  kRound = 3,
};

template <class S> struct go_agenda {
  GO_FIELD(heavy, 0, uint64_t);
  GO_FIELD(light, 8, uint64_t);
  GO_FIELD(slices, 16, uint64_t);
  GO_FIELD(drawn, 24, uint64_t);
  static_assert(sizeof(S) == 32, "the size differs from Go's");
};

template <class S> struct go_valueArgs {
  GO_FIELD(a.ptr, 0, void*);
  GO_FIELD(a.col, 8, void*);
  GO_FIELD(a.number, 16, void*);
  GO_FIELD(b.ptr, 24, void*);
  GO_FIELD(b.col, 32, void*);
  GO_FIELD(b.number, 40, void*);
  GO_FIELD(c.ptr, 48, void*);
  GO_FIELD(c.col, 56, void*);
  GO_FIELD(c.number, 64, void*);
  GO_FIELD(x.data, 72, void*);
  GO_FIELD(x.stride, 80, int64_t);
  GO_FIELD(y.data, 88, void*);
  GO_FIELD(y.stride, 96, int64_t);
  GO_FIELD(z.data, 104, void*);
  GO_FIELD(z.stride, 112, int64_t);
  GO_FIELD(batch.rank, 120, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 128, int64_t);
  GO_ARRAY(batch.stride, 3, 192);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 192, int64_t);
  GO_FIELD(heavy, 384, void*);
  GO_FIELD(light, 392, void*);
  GO_FIELD(slices, 400, void*);
  GO_FIELD(agenda, 408, void*);
  GO_FIELD(peaks, 416, void*);
  GO_FIELD(sums, 424, void*);
  GO_FIELD(items, 432, int64_t);
  GO_FIELD(rows, 440, uint32_t);
  GO_FIELD(entries, 444, uint32_t);
  GO_FIELD(blocks, 448, uint32_t);
  GO_FIELD(phase, 452, int32_t);
  static_assert(sizeof(S) == 456, "the size differs from Go's");
};
