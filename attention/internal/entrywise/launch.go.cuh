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
  GO_FIELD(source.singles, 88, uint32_t);
  GO_FIELD(source.firstRow, 92, uint32_t);
  GO_FIELD(parts, 96, void*);
  GO_FIELD(arrivals, 104, void*);
  GO_ARRAY(operands, 16, 640);
  GO_FIELD(operands[0].data, 112, void*);
  GO_FIELD(operands[0].headStride, 120, int64_t);
  GO_FIELD(operands[0].rowStride, 128, int64_t);
  GO_FIELD(operands[0].colStride, 136, int64_t);
  GO_FIELD(operands[0].pitch, 144, uint32_t);
  GO_FIELD(operands[0].size, 148, uint32_t);
  GO_FIELD(batch.rank, 752, int64_t);
  GO_ARRAY(batch.shape, 8, 64);
  GO_FIELD(batch.shape[0], 760, int64_t);
  GO_ARRAY(batch.stride, 16, 1024);
  GO_ARRAY(batch.stride[0], 8, 64);
  GO_FIELD(batch.stride[0][0], 824, int64_t);
  GO_FIELD(dropout.draw, 1848, void*);
  GO_FIELD(dropout.threshold, 1856, uint64_t);
  GO_FIELD(dropout.gain, 1864, double);
  GO_FIELD(nodes, 1872, void*);
  GO_FIELD(scale.wide, 1880, double);
  GO_FIELD(scale.rounded, 1888, float);
  GO_FIELD(slope.wide, 1896, double);
  GO_FIELD(slope.rounded, 1904, float);
  GO_FIELD(gain.wide, 1912, double);
  GO_FIELD(gain.rounded, 1920, float);
  GO_FIELD(blocks.value, 1928, uint32_t);
  GO_FIELD(blocks.inverse, 1932, uint32_t);
  GO_FIELD(blocks.shift, 1936, uint32_t);
  GO_FIELD(traversals.value, 1944, uint32_t);
  GO_FIELD(traversals.inverse, 1948, uint32_t);
  GO_FIELD(traversals.shift, 1952, uint32_t);
  GO_FIELD(together.value, 1960, uint32_t);
  GO_FIELD(together.inverse, 1964, uint32_t);
  GO_FIELD(together.shift, 1968, uint32_t);
  GO_FIELD(group.value, 1976, uint32_t);
  GO_FIELD(group.inverse, 1980, uint32_t);
  GO_FIELD(group.shift, 1984, uint32_t);
  GO_FIELD(turns, 1992, int32_t);
  GO_FIELD(turnBits, 1996, int32_t);
  GO_FIELD(lanes, 2000, int32_t);
  GO_FIELD(laneBits, 2004, int32_t);
  GO_FIELD(width, 2008, int32_t);
  GO_FIELD(valueWidth, 2012, int32_t);
  GO_FIELD(score, 2016, int32_t);
  static_assert(sizeof(S) == 2024, "the size differs from Go's");
};
