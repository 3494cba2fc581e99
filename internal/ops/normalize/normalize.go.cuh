// Code generated from normalize.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum Kind : int32_t {
  kLayer = 0,
  kRMS = 1,
  kBatch = 2,
  kFrozen = 3,
};
