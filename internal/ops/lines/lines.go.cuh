// Code generated from lines.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum Access : int32_t {
  kSingle = 0,
  kAlong = 1,
  kAcross = 2,
  kStaged = 3,
  kStagedPacks = 4,
};
