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
  GO_FIELD(runs.value, 56, int64_t);
  GO_FIELD(runs.inverse, 64, uint64_t);
  GO_FIELD(targets, 72, int64_t);
  GO_FIELD(threshold, 80, uint64_t);
  GO_FIELD(scale, 88, float);
  GO_FIELD(whole, 92, bool);
  GO_FIELD(beside, 93, bool);
  static_assert(sizeof(S) == 96, "the size differs from Go's");
};
