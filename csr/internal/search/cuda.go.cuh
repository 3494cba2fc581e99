// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kThreads = 128;
constexpr int kTreeBlocks = 8;
constexpr int kTileBlocks = 4;
constexpr int kTileQueries = 8;
constexpr int kMostLevels = 6;

template <class S> struct go_cloud {
  GO_FIELD(features, 0, void*);
  GO_FIELD(offsets, 8, void*);
  GO_FIELD(pitch, 16, uint32_t);
  GO_FIELD(count, 20, int32_t);
  GO_FIELD(graphs, 24, int32_t);
  static_assert(sizeof(S) == 32, "the size differs from Go's");
};

template <class S> struct go_offsetsArgs {
  GO_FIELD(given, 0, void*);
  GO_FIELD(count, 8, void*);
  GO_FIELD(offsets, 16, void*);
  GO_FIELD(check.report, 24, void*);
  GO_FIELD(check.source, 32, int32_t);
  GO_FIELD(check.bound, 36, int32_t);
  GO_FIELD(capacity, 40, int32_t);
  GO_FIELD(graphs, 44, int32_t);
  static_assert(sizeof(S) == 48, "the size differs from Go's");
};

template <class S> struct go_searchArgs {
  GO_FIELD(points.features, 0, void*);
  GO_FIELD(points.offsets, 8, void*);
  GO_FIELD(points.pitch, 16, uint32_t);
  GO_FIELD(points.count, 20, int32_t);
  GO_FIELD(points.graphs, 24, int32_t);
  GO_FIELD(queries.features, 32, void*);
  GO_FIELD(queries.offsets, 40, void*);
  GO_FIELD(queries.pitch, 48, uint32_t);
  GO_FIELD(queries.count, 52, int32_t);
  GO_FIELD(queries.graphs, 56, int32_t);
  GO_FIELD(order, 64, void*);
  GO_FIELD(boxes, 72, void*);
  GO_FIELD(lengths, 80, void*);
  GO_FIELD(columns, 88, void*);
  GO_FIELD(rowPtr, 96, void*);
  GO_FIELD(keys, 104, void*);
  GO_FIELD(limit.wide, 112, double);
  GO_FIELD(limit.rounded, 120, float);
  GO_ARRAY(levelStart, 7, 28);
  GO_FIELD(levelStart[0], 128, uint32_t);
  GO_FIELD(levels, 156, int32_t);
  GO_FIELD(width, 160, int32_t);
  GO_FIELD(k, 164, int32_t);
  GO_FIELD(room, 168, int32_t);
  GO_FIELD(same, 172, int32_t);
  GO_FIELD(skipsSelf, 176, int32_t);
  static_assert(sizeof(S) == 184, "the size differs from Go's");
};

template <class S> struct go_treeArgs {
  GO_FIELD(points.features, 0, void*);
  GO_FIELD(points.offsets, 8, void*);
  GO_FIELD(points.pitch, 16, uint32_t);
  GO_FIELD(points.count, 20, int32_t);
  GO_FIELD(points.graphs, 24, int32_t);
  GO_FIELD(extents, 32, void*);
  GO_FIELD(order, 40, void*);
  GO_FIELD(codes, 48, void*);
  GO_FIELD(sorted, 56, void*);
  GO_FIELD(children, 64, void*);
  GO_FIELD(boxes, 72, void*);
  GO_FIELD(count, 80, uint32_t);
  GO_FIELD(shift, 84, int32_t);
  GO_FIELD(axisBits, 88, int32_t);
  static_assert(sizeof(S) == 96, "the size differs from Go's");
};

template <class S> struct go_compactArgs {
  GO_FIELD(staged, 0, void*);
  GO_FIELD(rowPtr, 8, void*);
  GO_FIELD(columns, 16, void*);
  GO_FIELD(count, 24, uint32_t);
  GO_FIELD(k, 28, uint32_t);
  static_assert(sizeof(S) == 32, "the size differs from Go's");
};
