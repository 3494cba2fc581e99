// Code generated from args.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_flashArgs {
  GO_ARRAY(maps, 4, 512);
  GO_ARRAY(maps[0], 128, 128);
  GO_FIELD(maps[0][0], 0, uint8_t);
  GO_ARRAY(operands, 9, 288);
  GO_FIELD(operands[0].data, 512, void*);
  GO_FIELD(operands[0].batchStep, 520, int64_t);
  GO_FIELD(operands[0].headStep, 528, int64_t);
  GO_FIELD(operands[0].step, 536, int64_t);
  GO_FIELD(dropout.draw, 800, void*);
  GO_FIELD(dropout.threshold, 808, uint64_t);
  GO_FIELD(dropout.gain, 816, double);
  GO_FIELD(ranges, 824, void*);
  GO_FIELD(sinks, 832, void*);
  GO_FIELD(dLogSumExp, 840, void*);
  GO_FIELD(statistics, 848, void*);
  GO_FIELD(hulls, 856, void*);
  GO_FIELD(means, 864, void*);
  GO_FIELD(sums, 872, void*);
  GO_FIELD(tickets, 880, void*);
  GO_FIELD(reaches, 888, void*);
  GO_FIELD(turns, 896, void*);
  GO_FIELD(spoiled, 904, void*);
  GO_FIELD(queryMarks, 912, void*);
  GO_FIELD(keyMarks, 920, void*);
  GO_FIELD(heads.value, 928, uint32_t);
  GO_FIELD(heads.inverse, 932, uint32_t);
  GO_FIELD(heads.shift, 936, uint32_t);
  GO_FIELD(group.value, 944, uint32_t);
  GO_FIELD(group.inverse, 948, uint32_t);
  GO_FIELD(group.shift, 952, uint32_t);
  GO_FIELD(items, 960, int32_t);
  GO_FIELD(queries, 964, int32_t);
  GO_FIELD(keys, 968, int32_t);
  GO_FIELD(width, 972, int32_t);
  GO_FIELD(valueWidth, 976, int32_t);
  GO_FIELD(bandRows, 980, int32_t);
  GO_FIELD(bands, 984, int32_t);
  GO_FIELD(together, 988, int32_t);
  GO_FIELD(guarded, 992, int32_t);
  GO_FIELD(scale, 996, float);
  GO_FIELD(planes.batchStep, 1000, uint32_t);
  GO_FIELD(planes.sharing, 1004, uint32_t);
  static_assert(sizeof(S) == 1024, "the size differs from Go's");
};
