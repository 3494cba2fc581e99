// Code generated from tiled.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kStagedThreads = 512;
constexpr int kTensorCoreThreads = 384;
constexpr int kLongestChunk = 64;
constexpr int kMostStages = 6;
constexpr int kControlBytes = 1024;
constexpr int kPickedPitch = 66;
constexpr int kLineCols = 64;

#define STAGED_VARIANTS(X) \
  X(4, 6) \
  X(6, 4) \
  X(8, 3)

#define TENSOR_CORE_VARIANTS(X) \
  X(f32, 2, 6) \
  X(f16, 4, 4) \
  X(bf16, 4, 4)

template <class S> struct go_tiledArgs {
  GO_ARRAY(maps, 2, 256);
  GO_ARRAY(maps[0], 128, 128);
  GO_FIELD(maps[0][0], 0, uint8_t);
  GO_FIELD(windows.ranges, 256, void*);
  GO_FIELD(windows.cols, 264, void*);
  GO_FIELD(windows.owners, 272, void*);
  GO_FIELD(windows.tiles, 280, void*);
  GO_FIELD(windows.byColumns, 288, void*);
  GO_FIELD(windows.count, 296, int32_t);
  GO_FIELD(windows.tileCount, 300, int32_t);
  GO_FIELD(col, 304, void*);
  GO_FIELD(s.data, 312, void*);
  GO_FIELD(s.stride, 320, int64_t);
  GO_FIELD(scales.data, 328, void*);
  GO_FIELD(scales.stride, 336, int64_t);
  GO_FIELD(partial.data, 344, void*);
  GO_FIELD(partial.stride, 352, int64_t);
  GO_FIELD(a.data, 360, void*);
  GO_FIELD(a.rowStride, 368, int64_t);
  GO_FIELD(a.colStride, 376, int64_t);
  GO_FIELD(a.pitch, 384, uint32_t);
  GO_FIELD(b.data, 392, void*);
  GO_FIELD(b.rowStride, 400, int64_t);
  GO_FIELD(b.colStride, 408, int64_t);
  GO_FIELD(b.pitch, 416, uint32_t);
  GO_FIELD(batch.rank, 424, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 432, int64_t);
  GO_ARRAY(batch.stride, 7, 448);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 496, int64_t);
  GO_FIELD(alpha, 944, float);
  GO_FIELD(beta, 948, float);
  GO_FIELD(rows, 952, int32_t);
  GO_FIELD(width, 956, int32_t);
  GO_FIELD(chunk, 960, int32_t);
  GO_FIELD(chunks, 964, int32_t);
  static_assert(sizeof(S) == 1024, "the size differs from Go's");
};

template <class S> struct go_thirdsArgs {
  GO_FIELD(thirds, 0, void*);
  GO_FIELD(from, 8, void*);
  GO_FIELD(rows.rank, 16, int64_t);
  GO_ARRAY(rows.shape, 8, 64);
  GO_FIELD(rows.shape[0], 24, int64_t);
  GO_ARRAY(rows.stride, 1, 64);
  GO_ARRAY(rows.stride[0], 8, 64);
  GO_FIELD(rows.stride[0][0], 88, int64_t);
  GO_FIELD(eights, 152, int64_t);
  GO_FIELD(rowEights, 160, int64_t);
  GO_FIELD(width, 168, int64_t);
  static_assert(sizeof(S) == 176, "the size differs from Go's");
};
