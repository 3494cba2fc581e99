// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_activateArgs {
  GO_FIELD(tiling.rows, 0, int64_t);
  GO_FIELD(tiling.width, 8, int64_t);
  GO_FIELD(tiling.partials, 16, void*);
  GO_FIELD(tiling.finished, 24, void*);
  GO_FIELD(tiling.lanes, 32, int32_t);
  GO_FIELD(tiling.tiles, 36, int32_t);
  GO_FIELD(tiling.slabs, 40, int64_t);
  GO_FIELD(dst.data, 48, void*);
  GO_FIELD(dst.pitch, 56, int64_t);
  GO_FIELD(src.data, 64, void*);
  GO_FIELD(src.pitch, 72, int64_t);
  GO_FIELD(saved.data, 80, void*);
  GO_FIELD(saved.pitch, 88, int64_t);
  GO_FIELD(bias, 96, void*);
  GO_FIELD(dbias, 104, void*);
  GO_FIELD(state, 112, void*);
  GO_FIELD(used, 120, void*);
  GO_FIELD(arrivals, 128, void*);
  GO_FIELD(keys, 136, void*);
  GO_FIELD(threshold, 144, uint64_t);
  GO_FIELD(scale, 152, double);
  GO_FIELD(slope, 160, double);
  static_assert(sizeof(S) == 168, "the size differs from Go's");
};
