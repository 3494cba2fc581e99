// Code generated from edgewise.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum Op : int64_t {
  kAdd = 0,
  kSubtract = 1,
  kMultiply = 2,
};
