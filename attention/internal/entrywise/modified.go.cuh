// Code generated from modified.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

#define MODIFIED_VARIANTS(X) \
  X(dot, f32, Dot, 4, 1, 4, false, 0, 6, 5, 4) \
  X(any, f32, Any, 1, 8, 4, false, 0, 3, 3, 3) \
  X(dot, f16, Dot, 8, 1, 4, false, 0, 4, 4, 3) \
  X(dot, bf16, Dot, 8, 1, 4, false, 0, 4, 4, 3) \
  X(any, f16, Any, 1, 8, 4, false, 0, 3, 3, 3) \
  X(any, bf16, Any, 1, 8, 4, false, 0, 3, 3, 3) \
  X(any, f64, Any, 1, 8, 2, false, 0, 2, 2, 2)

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
  GO_FIELD(plain.parts, 88, void*);
  GO_FIELD(plain.arrivals, 96, void*);
  GO_ARRAY(plain.operands, 15, 600);
  GO_FIELD(plain.operands[0].data, 104, void*);
  GO_FIELD(plain.operands[0].headStride, 112, int64_t);
  GO_FIELD(plain.operands[0].rowStride, 120, int64_t);
  GO_FIELD(plain.operands[0].colStride, 128, int64_t);
  GO_FIELD(plain.operands[0].pitch, 136, uint32_t);
  GO_FIELD(plain.operands[0].size, 140, uint32_t);
  GO_FIELD(plain.batch.rank, 704, int64_t);
  GO_ARRAY(plain.batch.shape, 8, 64);
  GO_FIELD(plain.batch.shape[0], 712, int64_t);
  GO_ARRAY(plain.batch.stride, 15, 960);
  GO_ARRAY(plain.batch.stride[0], 8, 64);
  GO_FIELD(plain.batch.stride[0][0], 776, int64_t);
  GO_FIELD(plain.dropout.draw, 1736, void*);
  GO_FIELD(plain.dropout.threshold, 1744, uint64_t);
  GO_FIELD(plain.dropout.gain, 1752, double);
  GO_FIELD(plain.nodes, 1760, void*);
  GO_FIELD(plain.scale.wide, 1768, double);
  GO_FIELD(plain.scale.rounded, 1776, float);
  GO_FIELD(plain.slope.wide, 1784, double);
  GO_FIELD(plain.slope.rounded, 1792, float);
  GO_FIELD(plain.gain.wide, 1800, double);
  GO_FIELD(plain.gain.rounded, 1808, float);
  GO_FIELD(plain.blocks.value, 1816, uint32_t);
  GO_FIELD(plain.blocks.inverse, 1820, uint32_t);
  GO_FIELD(plain.blocks.shift, 1824, uint32_t);
  GO_FIELD(plain.traversals.value, 1832, uint32_t);
  GO_FIELD(plain.traversals.inverse, 1836, uint32_t);
  GO_FIELD(plain.traversals.shift, 1840, uint32_t);
  GO_FIELD(plain.together.value, 1848, uint32_t);
  GO_FIELD(plain.together.inverse, 1852, uint32_t);
  GO_FIELD(plain.together.shift, 1856, uint32_t);
  GO_FIELD(plain.group.value, 1864, uint32_t);
  GO_FIELD(plain.group.inverse, 1868, uint32_t);
  GO_FIELD(plain.group.shift, 1872, uint32_t);
  GO_FIELD(plain.lanes, 1880, int32_t);
  GO_FIELD(plain.laneBits, 1884, int32_t);
  GO_FIELD(plain.width, 1888, int32_t);
  GO_FIELD(plain.valueWidth, 1892, int32_t);
  GO_FIELD(plain.score, 1896, int32_t);
  GO_ARRAY(modify.tables.data, 7, 56);
  GO_FIELD(modify.tables.data[0], 1904, void*);
  GO_ARRAY(modify.tables.sizes, 28, 112);
  GO_FIELD(modify.tables.sizes[0], 1960, uint32_t);
  GO_ARRAY(modify.checks, 28, 448);
  GO_FIELD(modify.checks[0].report, 2072, void*);
  GO_FIELD(modify.checks[0].source, 2080, int32_t);
  GO_FIELD(modify.checks[0].bound, 2084, int32_t);
  GO_FIELD(modify.sums.words, 2520, void*);
  GO_FIELD(modify.sums.elements, 2528, uint32_t);
  GO_FIELD(modify.sums.lost, 2532, uint32_t);
  GO_FIELD(modify.sinks, 2536, void*);
  GO_FIELD(modify.dLogSumExp, 2544, void*);
  GO_FIELD(modify.positions, 2552, void*);
  GO_FIELD(modify.heads, 2560, uint32_t);
  GO_FIELD(modify.queries, 2564, uint32_t);
  GO_FIELD(modify.firstQuery, 2568, int32_t);
  GO_FIELD(modify.gain, 2572, float);
  static_assert(sizeof(S) == 2576, "the size differs from Go's");
};
