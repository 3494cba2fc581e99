// Code generated from launch.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kEntryThreads = 128;

template <class S> struct go_entryArgs {
  GO_FIELD(source.segments, 0, void*);
  GO_FIELD(source.joins, 8, void*);
  GO_FIELD(source.col, 16, void*);
  GO_FIELD(source.number, 24, void*);
  GO_FIELD(source.tiles, 32, void*);
  GO_FIELD(source.shapes, 40, void*);
  GO_FIELD(source.segmentCount, 48, uint32_t);
  GO_FIELD(source.partCount, 52, uint32_t);
  GO_FIELD(source.counterCount, 56, uint32_t);
  GO_FIELD(parts, 64, void*);
  GO_FIELD(arrivals, 72, void*);
  GO_ARRAY(operands, 15, 600);
  GO_FIELD(operands[0].data, 80, void*);
  GO_FIELD(operands[0].headStride, 88, int64_t);
  GO_FIELD(operands[0].rowStride, 96, int64_t);
  GO_FIELD(operands[0].colStride, 104, int64_t);
  GO_FIELD(operands[0].pitch, 112, uint32_t);
  GO_FIELD(operands[0].size, 116, uint32_t);
  GO_FIELD(batch.rank, 680, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 688, int64_t);
  GO_ARRAY(batch.stride, 15, 960);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 752, int64_t);
  GO_FIELD(dropout.draw, 1712, void*);
  GO_FIELD(dropout.threshold, 1720, uint64_t);
  GO_FIELD(dropout.gain, 1728, double);
  GO_FIELD(nodes, 1736, void*);
  GO_FIELD(scale.wide, 1744, double);
  GO_FIELD(scale.rounded, 1752, float);
  GO_FIELD(slope.wide, 1760, double);
  GO_FIELD(slope.rounded, 1768, float);
  GO_FIELD(gain.wide, 1776, double);
  GO_FIELD(gain.rounded, 1784, float);
  GO_FIELD(blocks.value, 1792, uint32_t);
  GO_FIELD(blocks.inverse, 1796, uint32_t);
  GO_FIELD(blocks.shift, 1800, uint32_t);
  GO_FIELD(traversals.value, 1808, uint32_t);
  GO_FIELD(traversals.inverse, 1812, uint32_t);
  GO_FIELD(traversals.shift, 1816, uint32_t);
  GO_FIELD(together.value, 1824, uint32_t);
  GO_FIELD(together.inverse, 1828, uint32_t);
  GO_FIELD(together.shift, 1832, uint32_t);
  GO_FIELD(group.value, 1840, uint32_t);
  GO_FIELD(group.inverse, 1844, uint32_t);
  GO_FIELD(group.shift, 1848, uint32_t);
  GO_FIELD(lanes, 1856, int32_t);
  GO_FIELD(laneBits, 1860, int32_t);
  GO_FIELD(width, 1864, int32_t);
  GO_FIELD(valueWidth, 1868, int32_t);
  GO_FIELD(score, 1872, int32_t);
  static_assert(sizeof(S) == 1880, "the size differs from Go's");
};
