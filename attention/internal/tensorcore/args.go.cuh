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
  GO_ARRAY(byQueries.lengthClasses, 6, 120);
  GO_FIELD(byQueries.lengthClasses[0].first, 544, int32_t);
  GO_FIELD(byQueries.lengthClasses[0].rowBlocks.value, 548, uint32_t);
  GO_FIELD(byQueries.lengthClasses[0].rowBlocks.inverse, 552, uint32_t);
  GO_FIELD(byQueries.lengthClasses[0].rowBlocks.shift, 556, uint32_t);
  GO_FIELD(byQueries.groupHeads.value, 664, uint32_t);
  GO_FIELD(byQueries.groupHeads.inverse, 668, uint32_t);
  GO_FIELD(byQueries.groupHeads.shift, 672, uint32_t);
  GO_FIELD(byQueries.splits.value, 680, uint32_t);
  GO_FIELD(byQueries.splits.inverse, 684, uint32_t);
  GO_FIELD(byQueries.splits.shift, 688, uint32_t);
  GO_FIELD(byQueries.workItems, 696, int32_t);
  GO_FIELD(byKeys.rowBlocks, 704, void*);
  GO_FIELD(byKeys.strips, 712, void*);
  GO_FIELD(byKeys.shapes, 720, void*);
  GO_FIELD(byKeys.entries, 728, void*);
  GO_ARRAY(byKeys.lengthClasses, 6, 120);
  GO_FIELD(byKeys.lengthClasses[0].first, 736, int32_t);
  GO_FIELD(byKeys.lengthClasses[0].rowBlocks.value, 740, uint32_t);
  GO_FIELD(byKeys.lengthClasses[0].rowBlocks.inverse, 744, uint32_t);
  GO_FIELD(byKeys.lengthClasses[0].rowBlocks.shift, 748, uint32_t);
  GO_FIELD(byKeys.groupHeads.value, 856, uint32_t);
  GO_FIELD(byKeys.groupHeads.inverse, 860, uint32_t);
  GO_FIELD(byKeys.groupHeads.shift, 864, uint32_t);
  GO_FIELD(byKeys.splits.value, 872, uint32_t);
  GO_FIELD(byKeys.splits.inverse, 876, uint32_t);
  GO_FIELD(byKeys.splits.shift, 880, uint32_t);
  GO_FIELD(byKeys.workItems, 888, int32_t);
  GO_ARRAY(operands, 11, 352);
  GO_FIELD(operands[0].data, 896, void*);
  GO_FIELD(operands[0].batchStep, 904, int64_t);
  GO_FIELD(operands[0].headStep, 912, int64_t);
  GO_FIELD(operands[0].step, 920, int64_t);
  GO_FIELD(batchOffsets, 1248, void*);
  GO_FIELD(dropout.draw, 1256, void*);
  GO_FIELD(dropout.threshold, 1264, uint64_t);
  GO_FIELD(dropout.gain, 1272, double);
  GO_FIELD(scratch, 1280, void*);
  GO_FIELD(keyHeads.value, 1288, uint32_t);
  GO_FIELD(keyHeads.inverse, 1292, uint32_t);
  GO_FIELD(keyHeads.shift, 1296, uint32_t);
  GO_FIELD(keyItems, 1304, int32_t);
  GO_FIELD(group, 1308, int32_t);
  GO_FIELD(queries, 1312, int32_t);
  GO_FIELD(keys, 1316, int32_t);
  GO_FIELD(width, 1320, int32_t);
  GO_FIELD(valueWidth, 1324, int32_t);
  GO_FIELD(scale, 1328, float);
  static_assert(sizeof(S) == 1344, "the size differs from Go's");
};
