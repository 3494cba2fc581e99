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
  GO_FIELD(plain.source.segmentCount, 48, uint32_t);
  GO_FIELD(plain.source.partCount, 52, uint32_t);
  GO_FIELD(plain.source.counterCount, 56, uint32_t);
  GO_FIELD(plain.parts, 64, void*);
  GO_FIELD(plain.arrivals, 72, void*);
  GO_ARRAY(plain.operands, 15, 600);
  GO_FIELD(plain.operands[0].data, 80, void*);
  GO_FIELD(plain.operands[0].headStride, 88, int64_t);
  GO_FIELD(plain.operands[0].rowStride, 96, int64_t);
  GO_FIELD(plain.operands[0].colStride, 104, int64_t);
  GO_FIELD(plain.operands[0].pitch, 112, uint32_t);
  GO_FIELD(plain.operands[0].size, 116, uint32_t);
  GO_FIELD(plain.batch.rank, 680, int64_t);
  GO_ARRAY(plain.batch.shape, 8, 64);
  GO_FIELD(plain.batch.shape[0], 688, int64_t);
  GO_ARRAY(plain.batch.stride, 15, 960);
  GO_ARRAY(plain.batch.stride[0], 8, 64);
  GO_FIELD(plain.batch.stride[0][0], 752, int64_t);
  GO_FIELD(plain.dropout.draw, 1712, void*);
  GO_FIELD(plain.dropout.threshold, 1720, uint64_t);
  GO_FIELD(plain.dropout.gain, 1728, double);
  GO_FIELD(plain.nodes, 1736, void*);
  GO_FIELD(plain.scale.wide, 1744, double);
  GO_FIELD(plain.scale.rounded, 1752, float);
  GO_FIELD(plain.slope.wide, 1760, double);
  GO_FIELD(plain.slope.rounded, 1768, float);
  GO_FIELD(plain.gain.wide, 1776, double);
  GO_FIELD(plain.gain.rounded, 1784, float);
  GO_FIELD(plain.blocks.value, 1792, uint32_t);
  GO_FIELD(plain.blocks.inverse, 1796, uint32_t);
  GO_FIELD(plain.blocks.shift, 1800, uint32_t);
  GO_FIELD(plain.traversals.value, 1808, uint32_t);
  GO_FIELD(plain.traversals.inverse, 1812, uint32_t);
  GO_FIELD(plain.traversals.shift, 1816, uint32_t);
  GO_FIELD(plain.together.value, 1824, uint32_t);
  GO_FIELD(plain.together.inverse, 1828, uint32_t);
  GO_FIELD(plain.together.shift, 1832, uint32_t);
  GO_FIELD(plain.group.value, 1840, uint32_t);
  GO_FIELD(plain.group.inverse, 1844, uint32_t);
  GO_FIELD(plain.group.shift, 1848, uint32_t);
  GO_FIELD(plain.lanes, 1856, int32_t);
  GO_FIELD(plain.laneBits, 1860, int32_t);
  GO_FIELD(plain.width, 1864, int32_t);
  GO_FIELD(plain.valueWidth, 1868, int32_t);
  GO_FIELD(plain.score, 1872, int32_t);
  GO_ARRAY(modify.tables.data, 7, 56);
  GO_FIELD(modify.tables.data[0], 1880, void*);
  GO_ARRAY(modify.tables.sizes, 28, 112);
  GO_FIELD(modify.tables.sizes[0], 1936, uint32_t);
  GO_ARRAY(modify.checks, 28, 448);
  GO_FIELD(modify.checks[0].report, 2048, void*);
  GO_FIELD(modify.checks[0].source, 2056, int32_t);
  GO_FIELD(modify.checks[0].bound, 2060, int32_t);
  GO_FIELD(modify.sums.words, 2496, void*);
  GO_FIELD(modify.sums.elements, 2504, uint32_t);
  GO_FIELD(modify.sums.lost, 2508, uint32_t);
  GO_FIELD(modify.sinks, 2512, void*);
  GO_FIELD(modify.dLogSumExp, 2520, void*);
  GO_FIELD(modify.heads, 2528, uint32_t);
  GO_FIELD(modify.queries, 2532, uint32_t);
  GO_FIELD(modify.firstQuery, 2536, int32_t);
  GO_FIELD(modify.gain, 2540, float);
  static_assert(sizeof(S) == 2544, "the size differs from Go's");
};
