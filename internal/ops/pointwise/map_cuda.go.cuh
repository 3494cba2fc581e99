// Code generated from map_cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kMapPacks = 2;
constexpr int kHalfPrecisionPacks = 1;

template <class S> struct go_mapArgs {
  GO_FIELD(shape.rank, 0, uint32_t);
  GO_FIELD(shape.units, 4, uint32_t);
  GO_ARRAY(shape.axes, 8, 128);
  GO_FIELD(shape.axes[0].value, 8, uint32_t);
  GO_FIELD(shape.axes[0].inverse, 12, uint32_t);
  GO_FIELD(shape.axes[0].shift, 16, uint32_t);
  GO_ARRAY(views, 17, 1224);
  GO_FIELD(views[0].data, 136, void*);
  GO_ARRAY(views[0].stride, 8, 64);
  GO_FIELD(views[0].stride[0], 144, int64_t);
  GO_ARRAY(scalars, 9, 72);
  GO_FIELD(scalars[0], 1360, double);
  GO_FIELD(overflow.report, 1432, void*);
  GO_FIELD(overflow.source, 1440, int32_t);
  GO_FIELD(overflow.bound, 1444, int32_t);
  static_assert(sizeof(S) == 1448, "the size differs from Go's");
};

constexpr int kGatheredInputs = 4;
