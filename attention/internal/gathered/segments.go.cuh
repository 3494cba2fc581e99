// Code generated from segments.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_blockSegment {
  GO_FIELD(block, 0, int32_t);
  GO_FIELD(firstChooser, 4, int32_t);
  GO_FIELD(begin, 8, int32_t);
  GO_FIELD(end, 12, int32_t);
  GO_FIELD(index, 16, int32_t);
  GO_FIELD(count, 20, int32_t);
  GO_FIELD(firstPart, 24, int32_t);
  static_assert(sizeof(S) == 32, "the size differs from Go's");
};

template <class S> struct go_listArgs {
  GO_FIELD(lists, 0, void*);
  GO_FIELD(ranges, 8, void*);
  GO_FIELD(lengths, 16, void*);
  GO_FIELD(pointers, 24, void*);
  GO_FIELD(firsts, 32, void*);
  GO_FIELD(segments, 40, void*);
  GO_FIELD(items, 48, int32_t);
  GO_FIELD(groups, 52, int32_t);
  GO_FIELD(planeGroups, 56, int32_t);
  GO_FIELD(slots, 60, int32_t);
  GO_FIELD(groupSize, 64, int32_t);
  GO_FIELD(queries, 68, int32_t);
  GO_FIELD(blocks, 72, int32_t);
  GO_FIELD(blockSize, 76, int32_t);
  GO_FIELD(perItem, 80, int32_t);
  GO_FIELD(rows, 84, int32_t);
  GO_FIELD(length, 88, int32_t);
  GO_FIELD(keys, 92, int32_t);
  static_assert(sizeof(S) == 96, "the size differs from Go's");
};
