// Code generated from cuda.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_hopArgs {
  GO_FIELD(hop.key, 0, uint64_t);
  GO_FIELD(hop.fanout, 8, int32_t);
  GO_FIELD(hop.keepLoops, 12, bool);
  GO_FIELD(hop.rescale, 13, bool);
  GO_FIELD(graphPtr, 16, void*);
  GO_FIELD(graphCol, 24, void*);
  GO_FIELD(graphValues, 32, void*);
  GO_FIELD(reached, 40, void*);
  GO_FIELD(labelled, 48, void*);
  GO_FIELD(earlier, 56, void*);
  GO_FIELD(label, 64, void*);
  GO_FIELD(nodes, 72, void*);
  GO_FIELD(row, 80, void*);
  GO_FIELD(picked, 88, void*);
  GO_FIELD(source, 96, void*);
  GO_FIELD(order, 104, void*);
  GO_FIELD(ptr, 112, void*);
  GO_FIELD(col, 120, void*);
  GO_FIELD(edges, 128, void*);
  GO_FIELD(values, 136, void*);
  GO_FIELD(words, 144, int64_t);
  GO_FIELD(targets, 152, int64_t);
  GO_FIELD(entries, 160, int64_t);
  static_assert(sizeof(S) == 168, "the size differs from Go's");
};
