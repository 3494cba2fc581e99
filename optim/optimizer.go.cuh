// Code generated from optimizer.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum Rule : int32_t {
  kPlainSGD = 0,
  kMomentumSGD = 1,
  kNesterovSGD = 2,
  kAdam = 3,
  kAdamW = 4,
};
