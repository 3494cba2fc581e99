// Code generated from rows.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum RowOp : int32_t {
  kRowSums = 0,
  kRowMax = 1,
  kRowMaxGrad = 2,
  kScaleRows = 3,
  kSoftmax = 4,
  kSoftmaxGrad = 5,
};
