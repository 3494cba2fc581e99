// Code generated from activate.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum Kind : int32_t {
  kIdentity = 0,
  kReLU = 1,
  kLeakyReLU = 2,
  kELU = 3,
  kSigmoid = 4,
  kTanh = 5,
  kSoftplus = 6,
  kGELU = 7,
  kSiLU = 8,
};
