// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kThreads = 256;
constexpr int kNarrowUnits = 4;
constexpr int kWideUnits = 2;
constexpr int kConvertPack = 4;
constexpr int kTileBits = 12;

template <class S> struct go_mapArgs {
  GO_ARRAY(data, 4, 32);
  GO_FIELD(data[0], 0, void*);
  GO_FIELD(rank, 32, uint32_t);
  GO_FIELD(units, 36, uint32_t);
  GO_ARRAY(shape, 8, 128);
  GO_FIELD(shape[0].value, 40, uint32_t);
  GO_FIELD(shape[0].inverse, 44, uint32_t);
  GO_FIELD(shape[0].shift, 48, uint32_t);
  GO_ARRAY(stride, 4, 256);
  GO_ARRAY(stride[0], 8, 64);
  GO_FIELD(stride[0][0], 168, int64_t);
  GO_FIELD(alpha, 424, double);
  GO_FIELD(beta, 432, double);
  GO_FIELD(op, 440, int32_t);
  GO_FIELD(to, 444, int32_t);
  GO_FIELD(from, 448, int32_t);
  static_assert(sizeof(S) == 456, "the size differs from Go's");
};

template <class S> struct go_transposeArgs {
  GO_FIELD(dst, 0, void*);
  GO_FIELD(src, 8, void*);
  GO_FIELD(batch.rank, 16, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 24, int64_t);
  GO_ARRAY(batch.stride, 2, 128);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 88, int64_t);
  GO_FIELD(height, 216, int64_t);
  GO_FIELD(width, 224, int64_t);
  GO_FIELD(dstRow, 232, int64_t);
  GO_FIELD(dstCol, 240, int64_t);
  GO_FIELD(srcRow, 248, int64_t);
  GO_FIELD(srcCol, 256, int64_t);
  GO_FIELD(down, 264, int32_t);
  GO_FIELD(across, 268, int32_t);
  GO_FIELD(rowsBits, 272, int32_t);
  static_assert(sizeof(S) == 280, "the size differs from Go's");
};
