// Code generated from join.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

#define REST_VARIANTS(X) \
  X(f16, rest_packs, 2, 4, 768) \
  X(bf16, rest_packs, 2, 4, 768) \
  X(f16, rest_packs, 4, 4, 768) \
  X(bf16, rest_packs, 4, 4, 768) \
  X(f16, rest_packs, 8, 8, 640) \
  X(bf16, rest_packs, 8, 8, 640) \
  X(f16, rest_packs, 16, 8, 640) \
  X(bf16, rest_packs, 16, 8, 640)

template <class S> struct go_orderArgs {
  GO_FIELD(places, 0, void*);
  GO_FIELD(number, 8, void*);
  GO_FIELD(values.data, 16, void*);
  GO_FIELD(values.stride, 24, int64_t);
  GO_FIELD(batch.rank, 32, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 40, int64_t);
  GO_ARRAY(batch.stride, 1, 64);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 104, int64_t);
  GO_FIELD(dst, 168, void*);
  GO_FIELD(entries, 176, uint32_t);
  GO_FIELD(blocks, 180, uint32_t);
  static_assert(sizeof(S) == 184, "the size differs from Go's");
};

template <class S> struct go_planesArgs {
  GO_FIELD(x.data, 0, void*);
  GO_FIELD(x.rowStride, 8, int64_t);
  GO_FIELD(x.colStride, 16, int64_t);
  GO_FIELD(x.pitch, 24, uint32_t);
  GO_FIELD(batch.rank, 32, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 40, int64_t);
  GO_ARRAY(batch.stride, 1, 64);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 104, int64_t);
  GO_FIELD(planes, 168, void*);
  GO_FIELD(width, 176, int64_t);
  GO_FIELD(pitch, 184, int64_t);
  GO_FIELD(planeStep, 192, int64_t);
  GO_FIELD(rows, 200, uint32_t);
  GO_FIELD(blocks, 204, uint32_t);
  GO_FIELD(lanes, 208, uint32_t);
  static_assert(sizeof(S) == 216, "the size differs from Go's");
};

template <class S> struct go_joinArgs {
  GO_FIELD(parts, 0, void*);
  GO_FIELD(ptr, 8, void*);
  GO_FIELD(y.data, 16, void*);
  GO_FIELD(y.rowStride, 24, int64_t);
  GO_FIELD(y.colStride, 32, int64_t);
  GO_FIELD(y.pitch, 40, uint32_t);
  GO_FIELD(batch.rank, 48, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 56, int64_t);
  GO_ARRAY(batch.stride, 1, 64);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 120, int64_t);
  GO_FIELD(width, 184, int64_t);
  GO_FIELD(pitch, 192, int64_t);
  GO_FIELD(splitStep, 200, int64_t);
  GO_FIELD(alpha, 208, float);
  GO_FIELD(beta, 212, float);
  GO_FIELD(rows, 216, uint32_t);
  GO_FIELD(splits, 220, uint32_t);
  GO_FIELD(blocks, 224, uint32_t);
  GO_FIELD(lanes, 228, uint32_t);
  GO_FIELD(alignedY, 232, uint32_t);
  static_assert(sizeof(S) == 240, "the size differs from Go's");
};
