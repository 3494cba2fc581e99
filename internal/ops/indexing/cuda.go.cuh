// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kTileEntries = 32;
constexpr int kRouteBytes = 16;

template <class S> struct go_moveArgs {
  GO_FIELD(items, 0, void*);
  GO_FIELD(table, 8, void*);
  GO_FIELD(index, 16, void*);
  GO_FIELD(batch.rank, 24, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 32, int64_t);
  GO_ARRAY(batch.stride, 3, 192);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 96, int64_t);
  GO_FIELD(units, 288, int64_t);
  GO_FIELD(step, 296, int64_t);
  GO_FIELD(check.report, 304, void*);
  GO_FIELD(check.source, 312, int32_t);
  GO_FIELD(check.bound, 316, int32_t);
  GO_FIELD(toTable, 320, bool);
  GO_FIELD(vetted, 321, bool);
  static_assert(sizeof(S) == 328, "the size differs from Go's");
};

template <class S> struct go_keysArgs {
  GO_FIELD(keys, 0, void*);
  GO_FIELD(index, 8, void*);
  GO_FIELD(entries, 16, int64_t);
  GO_FIELD(check.report, 24, void*);
  GO_FIELD(check.source, 32, int32_t);
  GO_FIELD(check.bound, 36, int32_t);
  static_assert(sizeof(S) == 40, "the size differs from Go's");
};

template <class S> struct go_sortedArgs {
  GO_FIELD(dst, 0, void*);
  GO_FIELD(keys, 8, void*);
  GO_FIELD(order, 16, void*);
  GO_FIELD(lists.rank, 24, int64_t);
  GO_ARRAY(lists.shape, 8, 64);
  GO_FIELD(lists.shape[0], 32, int64_t);
  GO_ARRAY(lists.stride, 2, 128);
  GO_ARRAY(lists.stride[0], 8, 64);
  GO_FIELD(lists.stride[0][0], 96, int64_t);
  GO_FIELD(entries, 224, int64_t);
  GO_FIELD(tableStep, 232, int64_t);
  GO_FIELD(itemStep, 240, int64_t);
  GO_FIELD(length, 248, int32_t);
  GO_FIELD(bound, 252, int32_t);
  static_assert(sizeof(S) == 256, "the size differs from Go's");
};

template <class S> struct go_addArgs {
  GO_FIELD(table, 0, void*);
  GO_FIELD(terms, 8, void*);
  GO_FIELD(routes, 16, void*);
  GO_FIELD(nextTerms, 24, void*);
  GO_FIELD(nextRoutes, 32, void*);
  GO_FIELD(columns.rank, 40, int64_t);
  GO_ARRAY(columns.shape, 8, 64);
  GO_FIELD(columns.shape[0], 48, int64_t);
  GO_ARRAY(columns.stride, 2, 128);
  GO_ARRAY(columns.stride[0], 8, 64);
  GO_FIELD(columns.stride[0][0], 112, int64_t);
  GO_FIELD(entries, 240, int64_t);
  GO_FIELD(width, 248, int64_t);
  GO_FIELD(overflow.report, 256, void*);
  GO_FIELD(overflow.source, 264, int32_t);
  GO_FIELD(overflow.bound, 268, int32_t);
  static_assert(sizeof(S) == 272, "the size differs from Go's");
};
