// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kTotalWarps = 8;

template <class S> struct go_gemmArgs {
  GO_FIELD(product.a.data, 0, void*);
  GO_FIELD(product.a.rows, 8, int64_t);
  GO_FIELD(product.a.rowStep, 16, int64_t);
  GO_FIELD(product.a.kStep, 24, int64_t);
  GO_FIELD(product.a.alongK, 32, bool);
  GO_FIELD(product.a.alignment, 33, uint8_t);
  GO_FIELD(product.a.packed, 34, bool);
  GO_FIELD(product.b.data, 40, void*);
  GO_FIELD(product.b.rows, 48, int64_t);
  GO_FIELD(product.b.rowStep, 56, int64_t);
  GO_FIELD(product.b.kStep, 64, int64_t);
  GO_FIELD(product.b.alongK, 72, bool);
  GO_FIELD(product.b.alignment, 73, uint8_t);
  GO_FIELD(product.b.packed, 74, bool);
  GO_FIELD(product.c.to.data, 80, void*);
  GO_FIELD(product.c.to.rowStep, 88, int64_t);
  GO_FIELD(product.c.to.colStep, 96, int64_t);
  GO_FIELD(product.c.addend.data, 104, void*);
  GO_FIELD(product.c.addend.rowStep, 112, int64_t);
  GO_FIELD(product.c.addend.colStep, 120, int64_t);
  GO_FIELD(product.c.alpha, 128, double);
  GO_FIELD(product.c.beta, 136, double);
  GO_FIELD(product.c.width, 144, uint8_t);
  GO_FIELD(product.k, 152, int64_t);
  GO_FIELD(product.down, 160, uint32_t);
  GO_FIELD(product.across, 164, uint32_t);
  GO_FIELD(product.splits, 168, uint32_t);
  GO_FIELD(product.depth, 172, uint32_t);
  GO_FIELD(parts, 176, void*);
  GO_FIELD(warpsPerSum, 184, int64_t);
  GO_FIELD(batch.rank, 192, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 200, int64_t);
  GO_ARRAY(batch.stride, 3, 192);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 264, int64_t);
  static_assert(sizeof(S) == 456, "the size differs from Go's");
};
