// Code generated from plan.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kShortestBatch = 4;
constexpr int kMostChildren = 16;

constexpr int kUsedSpares = 0;
constexpr int kSingles = 1;
constexpr int kPlanCounts = 2;

template <class S> struct go_cutArgs {
  GO_FIELD(ptr, 0, void*);
  GO_FIELD(before, 8, void*);
  GO_FIELD(segments, 16, void*);
  GO_FIELD(joins, 24, void*);
  GO_FIELD(keys, 32, void*);
  GO_FIELD(rows, 40, uint32_t);
  GO_FIELD(spares, 44, uint32_t);
  GO_FIELD(lengthBits, 48, uint32_t);
  GO_FIELD(beforeBits, 52, uint32_t);
  GO_FIELD(windowBits, 56, uint32_t);
  GO_FIELD(classes, 60, uint32_t);
  static_assert(sizeof(S) == 64, "the size differs from Go's");
};

template <class S> struct go_orderArgs {
  GO_FIELD(cut.ptr, 0, void*);
  GO_FIELD(cut.before, 8, void*);
  GO_FIELD(cut.segments, 16, void*);
  GO_FIELD(cut.joins, 24, void*);
  GO_FIELD(cut.keys, 32, void*);
  GO_FIELD(cut.rows, 40, uint32_t);
  GO_FIELD(cut.spares, 44, uint32_t);
  GO_FIELD(cut.lengthBits, 48, uint32_t);
  GO_FIELD(cut.beforeBits, 52, uint32_t);
  GO_FIELD(cut.windowBits, 56, uint32_t);
  GO_FIELD(cut.classes, 60, uint32_t);
  GO_FIELD(order, 64, void*);
  GO_FIELD(segments, 72, void*);
  GO_FIELD(counts, 80, void*);
  GO_FIELD(firstShortKey, 88, int32_t);
  static_assert(sizeof(S) == 96, "the size differs from Go's");
};

template <class S> struct go_placesArgs {
  GO_FIELD(rowPtr, 0, void*);
  GO_FIELD(colIdx, 8, void*);
  GO_FIELD(colPtr, 16, void*);
  GO_FIELD(rowIdx, 24, void*);
  GO_FIELD(places, 32, void*);
  GO_FIELD(rows, 40, int64_t);
  static_assert(sizeof(S) == 48, "the size differs from Go's");
};
