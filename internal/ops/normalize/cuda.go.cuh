// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kHeldThreads = 512;
constexpr int kHeldRows = 4;

template <class S> struct go_normArgs {
  GO_FIELD(tiling.rows, 0, int64_t);
  GO_FIELD(tiling.width, 8, int64_t);
  GO_FIELD(tiling.partials, 16, void*);
  GO_FIELD(tiling.finished, 24, void*);
  GO_FIELD(tiling.lanes, 32, int32_t);
  GO_FIELD(tiling.tiles, 36, int32_t);
  GO_FIELD(tiling.slabs, 40, int64_t);
  GO_FIELD(out.data, 48, void*);
  GO_FIELD(out.pitch, 56, int64_t);
  GO_FIELD(x.data, 64, void*);
  GO_FIELD(x.pitch, 72, int64_t);
  GO_FIELD(dy.data, 80, void*);
  GO_FIELD(dy.pitch, 88, int64_t);
  GO_FIELD(weight.data, 96, void*);
  GO_FIELD(weight.pitch, 104, int64_t);
  GO_FIELD(bias.data, 112, void*);
  GO_FIELD(bias.pitch, 120, int64_t);
  GO_FIELD(stats, 128, void*);
  GO_FIELD(sums, 136, void*);
  GO_FIELD(dweight, 144, void*);
  GO_FIELD(dbias, 152, void*);
  GO_FIELD(mean, 160, void*);
  GO_FIELD(variance, 168, void*);
  GO_FIELD(meanStep, 176, int64_t);
  GO_FIELD(varianceStep, 184, int64_t);
  GO_FIELD(count, 192, void*);
  GO_FIELD(perCount, 200, int64_t);
  GO_FIELD(epsilon, 208, double);
  GO_FIELD(momentum, 216, double);
  GO_FIELD(kind, 224, int32_t);
  GO_FIELD(group, 228, int32_t);
  GO_FIELD(relu, 232, bool);
  GO_FIELD(running, 233, bool);
  static_assert(sizeof(S) == 240, "the size differs from Go's");
};
