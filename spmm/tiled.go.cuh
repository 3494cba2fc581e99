// Code generated from tiled.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

#define TILED_VARIANTS(X) \
  X(f32, staged, 256, 2, 18, 2500, 620, 4850) \
  X(f32, tensor, 64, 3, 12, 1500, 1150, 50) \
  X(f32, tensor, 128, 2, 12, 2000, 1950, 150) \
  X(f16, tensor, 64, 4, 12, 1500, 360, 50) \
  X(bf16, tensor, 64, 4, 12, 1500, 360, 50) \
  X(f16, tensor, 128, 4, 12, 1200, 530, 40) \
  X(bf16, tensor, 128, 4, 12, 1200, 530, 40) \
  X(f16, tensor, 256, 4, 12, 1200, 720, 40) \
  X(bf16, tensor, 256, 4, 12, 1200, 720, 40)

template <class S> struct go_tiledArgs {
  GO_ARRAY(source, 128, 128);
  GO_FIELD(source[0], 0, uint8_t);
  GO_FIELD(windows.ranges, 128, void*);
  GO_FIELD(windows.cols, 136, void*);
  GO_FIELD(windows.owners, 144, void*);
  GO_FIELD(windows.tiles, 152, void*);
  GO_FIELD(windows.byColumns, 160, void*);
  GO_FIELD(windows.count, 168, int32_t);
  GO_FIELD(windows.tileCount, 172, int32_t);
  GO_FIELD(restPtr, 176, void*);
  GO_FIELD(number, 184, void*);
  GO_FIELD(values, 192, void*);
  GO_FIELD(y.data, 200, void*);
  GO_FIELD(y.rowStride, 208, int64_t);
  GO_FIELD(y.colStride, 216, int64_t);
  GO_FIELD(y.pitch, 224, uint32_t);
  GO_FIELD(x.data, 232, void*);
  GO_FIELD(x.rowStride, 240, int64_t);
  GO_FIELD(x.colStride, 248, int64_t);
  GO_FIELD(x.pitch, 256, uint32_t);
  GO_FIELD(batch.rank, 264, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 272, int64_t);
  GO_ARRAY(batch.stride, 4, 256);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 336, int64_t);
  GO_FIELD(parts, 592, void*);
  GO_FIELD(itemStep, 600, int64_t);
  GO_FIELD(width, 608, int64_t);
  GO_FIELD(pitch, 616, int64_t);
  GO_FIELD(rows, 624, uint32_t);
  GO_FIELD(splits, 628, uint32_t);
  GO_FIELD(slabs, 632, uint32_t);
  GO_FIELD(items, 636, uint32_t);
  GO_FIELD(pieces, 640, uint32_t);
  static_assert(sizeof(S) == 704, "the size differs from Go's");
};
