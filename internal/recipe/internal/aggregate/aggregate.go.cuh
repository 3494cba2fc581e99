// Code generated from aggregate.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kRun = 4;

template <class S> struct go_aggregateArgs {
  GO_FIELD(y, 0, void*);
  GO_FIELD(x, 8, void*);
  GO_FIELD(nodes, 16, void*);
  GO_FIELD(ptr, 24, void*);
  GO_FIELD(col, 32, void*);
  GO_FIELD(values, 40, void*);
  GO_FIELD(state, 48, void*);
  GO_FIELD(count, 56, void*);
  GO_FIELD(runs.value, 64, int64_t);
  GO_FIELD(runs.inverse, 72, uint64_t);
  GO_FIELD(targets, 80, int64_t);
  GO_FIELD(threshold, 88, uint64_t);
  GO_FIELD(scale, 96, float);
  GO_FIELD(whole, 100, bool);
  GO_FIELD(beside, 101, bool);
  static_assert(sizeof(S) == 104, "the size differs from Go's");
};
