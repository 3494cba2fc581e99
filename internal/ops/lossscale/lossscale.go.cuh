// Code generated from lossscale.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

template <class S> struct go_scaleArgs {
  GO_FIELD(scale, 0, void*);
  GO_FIELD(loss, 8, void*);
  GO_FIELD(boost, 16, void*);
  GO_FIELD(bound, 24, float);
  GO_FIELD(mostLoss, 28, float);
  GO_FIELD(leastLoss, 32, float);
  static_assert(sizeof(S) == 40, "the size differs from Go's");
};
