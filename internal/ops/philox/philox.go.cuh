// Code generated from philox.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum Kind : int32_t {
  kUniform = 0,
  kNormal = 1,
};
