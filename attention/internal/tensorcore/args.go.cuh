// Code generated from args.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum Operand : int32_t {
  kQ = 0,
  kK = 1,
  kV = 2,
  kDOut = 3,
  kOut = 4,
  kDQ = 5,
  kDK = 6,
  kDV = 7,
  kLogSumExp = 8,
  kBias = 9,
  kDBias = 10,
  kOperands = 11,
};

constexpr int kStatisticsFloats = 64;

template <class S> struct go_tileArgs {
  GO_ARRAY(maps, 4, 512);
  GO_ARRAY(maps[0], 128, 128);
  GO_FIELD(maps[0][0], 0, uint8_t);
  GO_FIELD(byQueries.rowBlocks, 512, void*);
  GO_FIELD(byQueries.strips, 520, void*);
  GO_FIELD(byQueries.shapes, 528, void*);
  GO_FIELD(byQueries.entries, 536, void*);
  GO_FIELD(byQueries.items, 544, void*);
  GO_FIELD(byQueries.headEnds, 552, void*);
  GO_ARRAY(byQueries.lengthClasses, 6, 120);
  GO_FIELD(byQueries.lengthClasses[0].first, 560, int32_t);
  GO_FIELD(byQueries.lengthClasses[0].rowBlocks.value, 564, uint32_t);
  GO_FIELD(byQueries.lengthClasses[0].rowBlocks.inverse, 568, uint32_t);
  GO_FIELD(byQueries.lengthClasses[0].rowBlocks.shift, 572, uint32_t);
  GO_FIELD(byQueries.groupHeads.value, 680, uint32_t);
  GO_FIELD(byQueries.groupHeads.inverse, 684, uint32_t);
  GO_FIELD(byQueries.groupHeads.shift, 688, uint32_t);
  GO_FIELD(byQueries.splits.value, 696, uint32_t);
  GO_FIELD(byQueries.splits.inverse, 700, uint32_t);
  GO_FIELD(byQueries.splits.shift, 704, uint32_t);
  GO_FIELD(byQueries.workItems, 712, int32_t);
  GO_FIELD(byKeys.rowBlocks, 720, void*);
  GO_FIELD(byKeys.strips, 728, void*);
  GO_FIELD(byKeys.shapes, 736, void*);
  GO_FIELD(byKeys.entries, 744, void*);
  GO_FIELD(byKeys.items, 752, void*);
  GO_FIELD(byKeys.headEnds, 760, void*);
  GO_ARRAY(byKeys.lengthClasses, 6, 120);
  GO_FIELD(byKeys.lengthClasses[0].first, 768, int32_t);
  GO_FIELD(byKeys.lengthClasses[0].rowBlocks.value, 772, uint32_t);
  GO_FIELD(byKeys.lengthClasses[0].rowBlocks.inverse, 776, uint32_t);
  GO_FIELD(byKeys.lengthClasses[0].rowBlocks.shift, 780, uint32_t);
  GO_FIELD(byKeys.groupHeads.value, 888, uint32_t);
  GO_FIELD(byKeys.groupHeads.inverse, 892, uint32_t);
  GO_FIELD(byKeys.groupHeads.shift, 896, uint32_t);
  GO_FIELD(byKeys.splits.value, 904, uint32_t);
  GO_FIELD(byKeys.splits.inverse, 908, uint32_t);
  GO_FIELD(byKeys.splits.shift, 912, uint32_t);
  GO_FIELD(byKeys.workItems, 920, int32_t);
  GO_ARRAY(operands, 11, 352);
  GO_FIELD(operands[0].data, 928, void*);
  GO_FIELD(operands[0].batchStep, 936, int64_t);
  GO_FIELD(operands[0].headStep, 944, int64_t);
  GO_FIELD(operands[0].step, 952, int64_t);
  GO_FIELD(batchOffsets, 1280, void*);
  GO_FIELD(dropout.draw, 1288, void*);
  GO_FIELD(dropout.threshold, 1296, uint64_t);
  GO_FIELD(dropout.gain, 1304, double);
  GO_FIELD(scratch, 1312, void*);
  GO_FIELD(keyHeads.value, 1320, uint32_t);
  GO_FIELD(keyHeads.inverse, 1324, uint32_t);
  GO_FIELD(keyHeads.shift, 1328, uint32_t);
  GO_FIELD(keyItems, 1336, int32_t);
  GO_FIELD(group, 1340, int32_t);
  GO_FIELD(queries, 1344, int32_t);
  GO_FIELD(keys, 1348, int32_t);
  GO_FIELD(width, 1352, int32_t);
  GO_FIELD(valueWidth, 1356, int32_t);
  GO_FIELD(scale, 1360, float);
  static_assert(sizeof(S) == 1408, "the size differs from Go's");
};
