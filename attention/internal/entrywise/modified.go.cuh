// Code generated from modified.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

#define MODIFIED_VARIANTS(X) \
  X(dot, f32, Dot, 4, 1, 4, 1, false, 0, 6, 5, 4) \
  X(any, f32, Any, 1, 8, 4, 1, false, 0, 3, 3, 3) \
  X(dot, f16, Dot, 8, 1, 4, 1, false, 0, 4, 4, 3) \
  X(dot, bf16, Dot, 8, 1, 4, 1, false, 0, 4, 4, 3) \
  X(any, f16, Any, 1, 8, 4, 1, false, 0, 3, 3, 3) \
  X(any, bf16, Any, 1, 8, 4, 1, false, 0, 3, 3, 3) \
  X(any, f64, Any, 1, 8, 2, 1, false, 0, 2, 2, 2)

template <class S> struct go_modifiedArgs {
  GO_FIELD(plain.source.segments, 0, void*);
  GO_FIELD(plain.source.joins, 8, void*);
  GO_FIELD(plain.source.col, 16, void*);
  GO_FIELD(plain.source.number, 24, void*);
  GO_FIELD(plain.source.tiles, 32, void*);
  GO_FIELD(plain.source.shapes, 40, void*);
  GO_FIELD(plain.source.bands, 48, void*);
  GO_FIELD(plain.source.planes.batchStep, 56, uint32_t);
  GO_FIELD(plain.source.planes.sharing, 60, uint32_t);
  GO_FIELD(plain.source.segmentCount, 64, uint32_t);
  GO_FIELD(plain.source.partCount, 68, uint32_t);
  GO_FIELD(plain.source.counterCount, 72, uint32_t);
  GO_FIELD(plain.source.cuts, 76, uint32_t);
  GO_FIELD(plain.source.heads, 80, uint32_t);
  GO_FIELD(plain.source.bandCount, 84, uint32_t);
  GO_FIELD(plain.source.singles, 88, uint32_t);
  GO_FIELD(plain.source.firstRow, 92, uint32_t);
  GO_FIELD(plain.parts, 96, void*);
  GO_FIELD(plain.arrivals, 104, void*);
  GO_ARRAY(plain.operands, 16, 640);
  GO_FIELD(plain.operands[0].data, 112, void*);
  GO_FIELD(plain.operands[0].headStride, 120, int64_t);
  GO_FIELD(plain.operands[0].rowStride, 128, int64_t);
  GO_FIELD(plain.operands[0].colStride, 136, int64_t);
  GO_FIELD(plain.operands[0].pitch, 144, uint32_t);
  GO_FIELD(plain.operands[0].size, 148, uint32_t);
  GO_FIELD(plain.batch.rank, 752, int64_t);
  GO_ARRAY(plain.batch.shape, 8, 64);
  GO_FIELD(plain.batch.shape[0], 760, int64_t);
  GO_ARRAY(plain.batch.stride, 16, 1024);
  GO_ARRAY(plain.batch.stride[0], 8, 64);
  GO_FIELD(plain.batch.stride[0][0], 824, int64_t);
  GO_FIELD(plain.dropout.draw, 1848, void*);
  GO_FIELD(plain.dropout.threshold, 1856, uint64_t);
  GO_FIELD(plain.dropout.gain, 1864, double);
  GO_FIELD(plain.nodes, 1872, void*);
  GO_FIELD(plain.scale.wide, 1880, double);
  GO_FIELD(plain.scale.rounded, 1888, float);
  GO_FIELD(plain.slope.wide, 1896, double);
  GO_FIELD(plain.slope.rounded, 1904, float);
  GO_FIELD(plain.gain.wide, 1912, double);
  GO_FIELD(plain.gain.rounded, 1920, float);
  GO_FIELD(plain.blocks.value, 1928, uint32_t);
  GO_FIELD(plain.blocks.inverse, 1932, uint32_t);
  GO_FIELD(plain.blocks.shift, 1936, uint32_t);
  GO_FIELD(plain.traversals.value, 1944, uint32_t);
  GO_FIELD(plain.traversals.inverse, 1948, uint32_t);
  GO_FIELD(plain.traversals.shift, 1952, uint32_t);
  GO_FIELD(plain.together.value, 1960, uint32_t);
  GO_FIELD(plain.together.inverse, 1964, uint32_t);
  GO_FIELD(plain.together.shift, 1968, uint32_t);
  GO_FIELD(plain.group.value, 1976, uint32_t);
  GO_FIELD(plain.group.inverse, 1980, uint32_t);
  GO_FIELD(plain.group.shift, 1984, uint32_t);
  GO_FIELD(plain.turns, 1992, int32_t);
  GO_FIELD(plain.turnBits, 1996, int32_t);
  GO_FIELD(plain.lanes, 2000, int32_t);
  GO_FIELD(plain.laneBits, 2004, int32_t);
  GO_FIELD(plain.width, 2008, int32_t);
  GO_FIELD(plain.valueWidth, 2012, int32_t);
  GO_FIELD(plain.score, 2016, int32_t);
  GO_ARRAY(modify.tables.data, 7, 56);
  GO_FIELD(modify.tables.data[0], 2024, void*);
  GO_ARRAY(modify.tables.sizes, 28, 112);
  GO_FIELD(modify.tables.sizes[0], 2080, uint32_t);
  GO_ARRAY(modify.checks, 28, 448);
  GO_FIELD(modify.checks[0].report, 2192, void*);
  GO_FIELD(modify.checks[0].source, 2200, int32_t);
  GO_FIELD(modify.checks[0].bound, 2204, int32_t);
  GO_FIELD(modify.sums.words, 2640, void*);
  GO_FIELD(modify.sums.elements, 2648, uint32_t);
  GO_FIELD(modify.sums.lost, 2652, uint32_t);
  GO_FIELD(modify.sinks, 2656, void*);
  GO_FIELD(modify.dLogSumExp, 2664, void*);
  GO_FIELD(modify.positions, 2672, void*);
  GO_FIELD(modify.heads, 2680, uint32_t);
  GO_FIELD(modify.queries, 2684, uint32_t);
  GO_FIELD(modify.firstQuery, 2688, int32_t);
  GO_FIELD(modify.gain, 2692, float);
  static_assert(sizeof(S) == 2696, "the size differs from Go's");
};
