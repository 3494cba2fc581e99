// Code generated from modified.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

#define MODIFIED_VARIANTS(X) \
  X(forward, 64, 1, 2, false, 5) \
  X(backward, 64, 1, 2, false, 3) \
  X(learn, 64, 1, 2, false, 3) \
  X(forward, 128, 2, 2, false, 2) \
  X(backward, 128, 1, 2, false, 2) \
  X(learn, 128, 1, 2, false, 2) \
  X(forward, 64, 1, 2, true, 3) \
  X(backward, 64, 1, 2, true, 2) \
  X(forward, 128, 1, 2, true, 2) \
  X(backward, 128, 1, 1, true, 2) \
  X(learn, 128, 1, 1, true, 2) \
  X(forward, 256, 1, 1, true, 2) \
  X(backward, 256, 1, 1, true, 1) \
  X(learn, 256, 1, 1, true, 1)

constexpr int kDiagonalFloats = 456;

template <class S> struct go_modifiedArgs {
  GO_ARRAY(plain.maps, 4, 512);
  GO_ARRAY(plain.maps[0], 128, 128);
  GO_FIELD(plain.maps[0][0], 0, uint8_t);
  GO_FIELD(plain.byQueries.rowBlocks, 512, void*);
  GO_FIELD(plain.byQueries.strips, 520, void*);
  GO_FIELD(plain.byQueries.shapes, 528, void*);
  GO_FIELD(plain.byQueries.entries, 536, void*);
  GO_ARRAY(plain.byQueries.lengthClasses, 6, 120);
  GO_FIELD(plain.byQueries.lengthClasses[0].first, 544, int32_t);
  GO_FIELD(plain.byQueries.lengthClasses[0].rowBlocks.value, 548, uint32_t);
  GO_FIELD(plain.byQueries.lengthClasses[0].rowBlocks.inverse, 552, uint32_t);
  GO_FIELD(plain.byQueries.lengthClasses[0].rowBlocks.shift, 556, uint32_t);
  GO_FIELD(plain.byQueries.groupHeads.value, 664, uint32_t);
  GO_FIELD(plain.byQueries.groupHeads.inverse, 668, uint32_t);
  GO_FIELD(plain.byQueries.groupHeads.shift, 672, uint32_t);
  GO_FIELD(plain.byQueries.splits.value, 680, uint32_t);
  GO_FIELD(plain.byQueries.splits.inverse, 684, uint32_t);
  GO_FIELD(plain.byQueries.splits.shift, 688, uint32_t);
  GO_FIELD(plain.byQueries.workItems, 696, int32_t);
  GO_FIELD(plain.byKeys.rowBlocks, 704, void*);
  GO_FIELD(plain.byKeys.strips, 712, void*);
  GO_FIELD(plain.byKeys.shapes, 720, void*);
  GO_FIELD(plain.byKeys.entries, 728, void*);
  GO_ARRAY(plain.byKeys.lengthClasses, 6, 120);
  GO_FIELD(plain.byKeys.lengthClasses[0].first, 736, int32_t);
  GO_FIELD(plain.byKeys.lengthClasses[0].rowBlocks.value, 740, uint32_t);
  GO_FIELD(plain.byKeys.lengthClasses[0].rowBlocks.inverse, 744, uint32_t);
  GO_FIELD(plain.byKeys.lengthClasses[0].rowBlocks.shift, 748, uint32_t);
  GO_FIELD(plain.byKeys.groupHeads.value, 856, uint32_t);
  GO_FIELD(plain.byKeys.groupHeads.inverse, 860, uint32_t);
  GO_FIELD(plain.byKeys.groupHeads.shift, 864, uint32_t);
  GO_FIELD(plain.byKeys.splits.value, 872, uint32_t);
  GO_FIELD(plain.byKeys.splits.inverse, 876, uint32_t);
  GO_FIELD(plain.byKeys.splits.shift, 880, uint32_t);
  GO_FIELD(plain.byKeys.workItems, 888, int32_t);
  GO_ARRAY(plain.operands, 11, 352);
  GO_FIELD(plain.operands[0].data, 896, void*);
  GO_FIELD(plain.operands[0].batchStep, 904, int64_t);
  GO_FIELD(plain.operands[0].headStep, 912, int64_t);
  GO_FIELD(plain.operands[0].step, 920, int64_t);
  GO_FIELD(plain.batchOffsets, 1248, void*);
  GO_FIELD(plain.dropout.draw, 1256, void*);
  GO_FIELD(plain.dropout.threshold, 1264, uint64_t);
  GO_FIELD(plain.dropout.gain, 1272, double);
  GO_FIELD(plain.scratch, 1280, void*);
  GO_FIELD(plain.keyHeads.value, 1288, uint32_t);
  GO_FIELD(plain.keyHeads.inverse, 1292, uint32_t);
  GO_FIELD(plain.keyHeads.shift, 1296, uint32_t);
  GO_FIELD(plain.keyItems, 1304, int32_t);
  GO_FIELD(plain.group, 1308, int32_t);
  GO_FIELD(plain.queries, 1312, int32_t);
  GO_FIELD(plain.keys, 1316, int32_t);
  GO_FIELD(plain.width, 1320, int32_t);
  GO_FIELD(plain.valueWidth, 1324, int32_t);
  GO_FIELD(plain.scale, 1328, float);
  GO_ARRAY(modify.tables.data, 7, 56);
  GO_FIELD(modify.tables.data[0], 1344, void*);
  GO_ARRAY(modify.tables.sizes, 28, 112);
  GO_FIELD(modify.tables.sizes[0], 1400, uint32_t);
  GO_ARRAY(modify.checks, 28, 448);
  GO_FIELD(modify.checks[0].report, 1512, void*);
  GO_FIELD(modify.checks[0].source, 1520, int32_t);
  GO_FIELD(modify.checks[0].bound, 1524, int32_t);
  GO_FIELD(modify.sums.words, 1960, void*);
  GO_FIELD(modify.sums.elements, 1968, uint32_t);
  GO_FIELD(modify.sums.lost, 1972, uint32_t);
  GO_FIELD(modify.sinks, 1976, void*);
  GO_FIELD(modify.dLogSumExp, 1984, void*);
  GO_FIELD(modify.heads, 1992, uint32_t);
  GO_FIELD(modify.queries, 1996, uint32_t);
  GO_FIELD(modify.firstQuery, 2000, int32_t);
  GO_FIELD(modify.gain, 2004, float);
  static_assert(sizeof(S) == 2048, "the size differs from Go's");
};
