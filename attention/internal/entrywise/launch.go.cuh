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
  GO_FIELD(source.bands, 48, void*);
  GO_FIELD(source.planes.batchStep, 56, uint32_t);
  GO_FIELD(source.planes.sharing, 60, uint32_t);
  GO_FIELD(source.segmentCount, 64, uint32_t);
  GO_FIELD(source.partCount, 68, uint32_t);
  GO_FIELD(source.counterCount, 72, uint32_t);
  GO_FIELD(source.cuts, 76, uint32_t);
  GO_FIELD(source.heads, 80, uint32_t);
  GO_FIELD(source.bandCount, 84, uint32_t);
  GO_FIELD(parts, 88, void*);
  GO_FIELD(arrivals, 96, void*);
  GO_ARRAY(operands, 15, 600);
  GO_FIELD(operands[0].data, 104, void*);
  GO_FIELD(operands[0].headStride, 112, int64_t);
  GO_FIELD(operands[0].rowStride, 120, int64_t);
  GO_FIELD(operands[0].colStride, 128, int64_t);
  GO_FIELD(operands[0].pitch, 136, uint32_t);
  GO_FIELD(operands[0].size, 140, uint32_t);
  GO_FIELD(batch.rank, 704, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 712, int64_t);
  GO_ARRAY(batch.stride, 15, 960);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 776, int64_t);
  GO_FIELD(dropout.draw, 1736, void*);
  GO_FIELD(dropout.threshold, 1744, uint64_t);
  GO_FIELD(dropout.gain, 1752, double);
  GO_FIELD(nodes, 1760, void*);
  GO_FIELD(scale.wide, 1768, double);
  GO_FIELD(scale.rounded, 1776, float);
  GO_FIELD(slope.wide, 1784, double);
  GO_FIELD(slope.rounded, 1792, float);
  GO_FIELD(gain.wide, 1800, double);
  GO_FIELD(gain.rounded, 1808, float);
  GO_FIELD(blocks.value, 1816, uint32_t);
  GO_FIELD(blocks.inverse, 1820, uint32_t);
  GO_FIELD(blocks.shift, 1824, uint32_t);
  GO_FIELD(traversals.value, 1832, uint32_t);
  GO_FIELD(traversals.inverse, 1836, uint32_t);
  GO_FIELD(traversals.shift, 1840, uint32_t);
  GO_FIELD(together.value, 1848, uint32_t);
  GO_FIELD(together.inverse, 1852, uint32_t);
  GO_FIELD(together.shift, 1856, uint32_t);
  GO_FIELD(group.value, 1864, uint32_t);
  GO_FIELD(group.inverse, 1868, uint32_t);
  GO_FIELD(group.shift, 1872, uint32_t);
  GO_FIELD(lanes, 1880, int32_t);
  GO_FIELD(laneBits, 1884, int32_t);
  GO_FIELD(width, 1888, int32_t);
  GO_FIELD(valueWidth, 1892, int32_t);
  GO_FIELD(score, 1896, int32_t);
  static_assert(sizeof(S) == 1904, "the size differs from Go's");
};
