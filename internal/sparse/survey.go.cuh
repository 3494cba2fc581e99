// Code generated from survey.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kLocalReach = 2048;

template <class S> struct go_surveyArgs {
  GO_FIELD(rows.ptr, 0, void*);
  GO_FIELD(rows.col, 8, void*);
  GO_FIELD(rows.number, 16, void*);
  GO_FIELD(rows.ends, 24, void*);
  GO_FIELD(rows.ranks, 32, void*);
  GO_FIELD(rows.order, 40, void*);
  GO_FIELD(rows.count, 48, int32_t);
  GO_FIELD(rows.filled, 52, int32_t);
  GO_FIELD(rows.entries, 56, int32_t);
  GO_FIELD(count.onDevice, 64, void*);
  GO_FIELD(findings, 72, void*);
  GO_FIELD(samples, 80, void*);
  GO_FIELD(values, 88, void*);
  GO_FIELD(words, 96, int64_t);
  GO_FIELD(cols, 104, int64_t);
  static_assert(sizeof(S) == 112, "the size differs from Go's");
};
