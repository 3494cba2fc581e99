// Code generated from loss.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum Score : int32_t {
  kAccuracy = 0,
  kCrossEntropy = 1,
  kBinaryCrossEntropy = 2,
  kSquaredError = 3,
};
