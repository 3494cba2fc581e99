// Code generated from score.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum ScoreKind : int32_t {
  kDot = 0,
  kGAT = 1,
  kGATv2 = 2,
  kKinds = 3,
};
