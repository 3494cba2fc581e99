// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kCopyPacks = 2;
constexpr int kConvertPack = 4;
constexpr int kTileBits = 12;

template <class S> struct go_copyArgs {
  GO_FIELD(shape.rank, 0, uint32_t);
  GO_FIELD(shape.units, 4, uint32_t);
  GO_ARRAY(shape.axes, 8, 128);
  GO_FIELD(shape.axes[0].value, 8, uint32_t);
  GO_FIELD(shape.axes[0].inverse, 12, uint32_t);
  GO_FIELD(shape.axes[0].shift, 16, uint32_t);
  GO_ARRAY(views, 2, 144);
  GO_FIELD(views[0].data, 136, void*);
  GO_ARRAY(views[0].stride, 8, 64);
  GO_FIELD(views[0].stride[0], 144, int64_t);
  GO_FIELD(value, 280, double);
  GO_FIELD(to, 288, int32_t);
  GO_FIELD(from, 292, int32_t);
  static_assert(sizeof(S) == 296, "the size differs from Go's");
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
