// Code generated from blocks.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_blocksArgs {
  GO_FIELD(ranges, 0, void*);
  GO_FIELD(blocks, 8, void*);
  GO_FIELD(index, 16, void*);
  GO_FIELD(order, 24, void*);
  GO_FIELD(positions, 32, void*);
  GO_FIELD(lists, 40, int64_t);
  GO_FIELD(check.report, 48, void*);
  GO_FIELD(check.source, 56, int32_t);
  GO_FIELD(check.bound, 60, int32_t);
  GO_FIELD(queries, 64, int32_t);
  GO_FIELD(keys, 68, int32_t);
  GO_FIELD(firstQuery, 72, int32_t);
  GO_FIELD(groups, 76, int32_t);
  GO_FIELD(group, 80, int32_t);
  GO_FIELD(size, 84, int32_t);
  GO_FIELD(count, 88, int32_t);
  GO_FIELD(lanes, 92, int32_t);
  GO_FIELD(within, 96, int32_t);
  GO_FIELD(causal, 100, int32_t);
  static_assert(sizeof(S) == 104, "the size differs from Go's");
};
