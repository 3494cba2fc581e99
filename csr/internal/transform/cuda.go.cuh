// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_labelArgs {
  GO_FIELD(nodes, 0, void*);
  GO_FIELD(count, 8, void*);
  GO_FIELD(labels, 16, void*);
  GO_FIELD(inRange.report, 24, void*);
  GO_FIELD(inRange.source, 32, int32_t);
  GO_FIELD(inRange.bound, 36, int32_t);
  GO_FIELD(repeated.report, 40, void*);
  GO_FIELD(repeated.source, 48, int32_t);
  GO_FIELD(repeated.bound, 52, int32_t);
  GO_FIELD(capacity, 56, int32_t);
  static_assert(sizeof(S) == 64, "the size differs from Go's");
};

template <class S> struct go_filterArgs {
  GO_FIELD(from.ptr, 0, void*);
  GO_FIELD(from.col, 8, void*);
  GO_FIELD(from.number, 16, void*);
  GO_FIELD(from.ends, 24, void*);
  GO_FIELD(from.ranks, 32, void*);
  GO_FIELD(from.order, 40, void*);
  GO_FIELD(from.count, 48, int32_t);
  GO_FIELD(from.filled, 52, int32_t);
  GO_FIELD(from.entries, 56, int32_t);
  GO_FIELD(mask, 64, void*);
  GO_FIELD(draw, 72, void*);
  GO_FIELD(ids, 80, void*);
  GO_FIELD(count, 88, void*);
  GO_FIELD(labels, 96, void*);
  GO_FIELD(bits, 104, void*);
  GO_FIELD(ranks, 112, void*);
  GO_FIELD(rowPtr, 120, void*);
  GO_FIELD(rows, 128, void*);
  GO_FIELD(cols, 136, void*);
  GO_FIELD(numbers, 144, void*);
  GO_FIELD(threshold, 152, uint64_t);
  GO_FIELD(capacity, 160, int32_t);
  GO_FIELD(wideMask, 164, int32_t);
  GO_FIELD(undirected, 168, int32_t);
  GO_FIELD(loops, 172, int32_t);
  static_assert(sizeof(S) == 176, "the size differs from Go's");
};

template <class S> struct go_topArgs {
  GO_FIELD(from.ptr, 0, void*);
  GO_FIELD(from.col, 8, void*);
  GO_FIELD(from.number, 16, void*);
  GO_FIELD(from.ends, 24, void*);
  GO_FIELD(from.ranks, 32, void*);
  GO_FIELD(from.order, 40, void*);
  GO_FIELD(from.count, 48, int32_t);
  GO_FIELD(from.filled, 52, int32_t);
  GO_FIELD(from.entries, 56, int32_t);
  GO_FIELD(order, 64, void*);
  GO_FIELD(graphs, 72, void*);
  GO_FIELD(nodes, 80, void*);
  GO_FIELD(rowPtr, 88, void*);
  GO_FIELD(colIdx, 96, void*);
  GO_FIELD(quota.share, 104, double);
  GO_FIELD(quota.most, 112, int32_t);
  GO_FIELD(capacity, 120, int32_t);
  static_assert(sizeof(S) == 128, "the size differs from Go's");
};
