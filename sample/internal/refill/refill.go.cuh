// Code generated from refill.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kMostCopies = 24;

template <class S> struct go_copyArgs {
  GO_FIELD(dst, 0, void*);
  GO_FIELD(src, 8, void*);
  GO_FIELD(copied, 16, int64_t);
  GO_FIELD(units, 24, int64_t);
  GO_FIELD(firstBlock, 32, uint32_t);
  GO_FIELD(rest, 36, int32_t);
  GO_FIELD(halves, 40, bool);
  static_assert(sizeof(S) == 48, "the size differs from Go's");
};

template <class S> struct go_refillArgs {
  GO_ARRAY(copies, 24, 1152);
  GO_FIELD(copies[0].dst, 0, void*);
  GO_FIELD(copies[0].src, 8, void*);
  GO_FIELD(copies[0].copied, 16, int64_t);
  GO_FIELD(copies[0].units, 24, int64_t);
  GO_FIELD(copies[0].firstBlock, 32, uint32_t);
  GO_FIELD(copies[0].rest, 36, int32_t);
  GO_FIELD(copies[0].halves, 40, bool);
  GO_FIELD(count, 1152, int64_t);
  static_assert(sizeof(S) == 1160, "the size differs from Go's");
};
