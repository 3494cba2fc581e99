// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kMostThreads = 1024;
constexpr int kSortItems = 8;
constexpr int kSelectItems = 16;
constexpr int kBins = 256;

template <class S> struct go_orderArgs {
  GO_FIELD(values, 0, void*);
  GO_FIELD(indices, 8, void*);
  GO_FIELD(x, 16, void*);
  GO_FIELD(origins, 24, void*);
  GO_FIELD(ordering.infinity, 32, uint64_t);
  GO_FIELD(ordering.flip, 40, uint64_t);
  GO_FIELD(ordering.masked, 48, uint64_t);
  GO_FIELD(rows, 56, int64_t);
  GO_FIELD(n, 64, uint32_t);
  GO_FIELD(k, 68, uint32_t);
  static_assert(sizeof(S) == 72, "the size differs from Go's");
};

template <class S> struct go_selectArgs {
  GO_FIELD(order.values, 0, void*);
  GO_FIELD(order.indices, 8, void*);
  GO_FIELD(order.x, 16, void*);
  GO_FIELD(order.origins, 24, void*);
  GO_FIELD(order.ordering.infinity, 32, uint64_t);
  GO_FIELD(order.ordering.flip, 40, uint64_t);
  GO_FIELD(order.ordering.masked, 48, uint64_t);
  GO_FIELD(order.rows, 56, int64_t);
  GO_FIELD(order.n, 64, uint32_t);
  GO_FIELD(order.k, 68, uint32_t);
  GO_FIELD(chunk, 72, uint32_t);
  GO_FIELD(chunks, 76, uint32_t);
  GO_FIELD(kept, 80, uint32_t);
  static_assert(sizeof(S) == 88, "the size differs from Go's");
};

template <class S> struct go_siftArgs {
  GO_FIELD(selection.order.values, 0, void*);
  GO_FIELD(selection.order.indices, 8, void*);
  GO_FIELD(selection.order.x, 16, void*);
  GO_FIELD(selection.order.origins, 24, void*);
  GO_FIELD(selection.order.ordering.infinity, 32, uint64_t);
  GO_FIELD(selection.order.ordering.flip, 40, uint64_t);
  GO_FIELD(selection.order.ordering.masked, 48, uint64_t);
  GO_FIELD(selection.order.rows, 56, int64_t);
  GO_FIELD(selection.order.n, 64, uint32_t);
  GO_FIELD(selection.order.k, 68, uint32_t);
  GO_FIELD(selection.chunk, 72, uint32_t);
  GO_FIELD(selection.chunks, 76, uint32_t);
  GO_FIELD(selection.kept, 80, uint32_t);
  GO_FIELD(histograms, 88, void*);
  GO_FIELD(tallies, 96, void*);
  GO_FIELD(step, 104, int32_t);
  static_assert(sizeof(S) == 112, "the size differs from Go's");
};

constexpr int kTallyStep = -1;
constexpr int kKeepStep = -2;

template <class S> struct go_shortArgs {
  GO_FIELD(order.values, 0, void*);
  GO_FIELD(order.indices, 8, void*);
  GO_FIELD(order.x, 16, void*);
  GO_FIELD(order.origins, 24, void*);
  GO_FIELD(order.ordering.infinity, 32, uint64_t);
  GO_FIELD(order.ordering.flip, 40, uint64_t);
  GO_FIELD(order.ordering.masked, 48, uint64_t);
  GO_FIELD(order.rows, 56, int64_t);
  GO_FIELD(order.n, 64, uint32_t);
  GO_FIELD(order.k, 68, uint32_t);
  GO_FIELD(threads, 72, uint32_t);
  GO_FIELD(pops, 76, bool);
  static_assert(sizeof(S) == 80, "the size differs from Go's");
};

template <class S> struct go_longArgs {
  GO_FIELD(order.values, 0, void*);
  GO_FIELD(order.indices, 8, void*);
  GO_FIELD(order.x, 16, void*);
  GO_FIELD(order.origins, 24, void*);
  GO_FIELD(order.ordering.infinity, 32, uint64_t);
  GO_FIELD(order.ordering.flip, 40, uint64_t);
  GO_FIELD(order.ordering.masked, 48, uint64_t);
  GO_FIELD(order.rows, 56, int64_t);
  GO_FIELD(order.n, 64, uint32_t);
  GO_FIELD(order.k, 68, uint32_t);
  GO_FIELD(keys, 72, void*);
  GO_FIELD(places, 80, void*);
  GO_FIELD(shift, 88, uint32_t);
  static_assert(sizeof(S) == 96, "the size differs from Go's");
};
