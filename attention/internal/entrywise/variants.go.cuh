// Code generated from variants.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

#define ENTRY_VARIANTS(X) \
  X(plain, f32, Dot, 4, 1, 4, 4, true, 0, 8, 7, 5) \
  X(dot, f32, Dot, 4, 1, 4, 4, false, 0, 6, 6, 5) \
  X(widegat, f32, GAT, 4, 2, 4, 4, false, 33, 7, 6, 5) \
  X(gat, f32, GAT, 4, 1, 8, 4, false, 0, 8, 7, 5) \
  X(gatv2, f32, GATv2, 4, 1, 4, 1, false, 0, 6, 4, 5) \
  X(any, f32, Any, 1, 8, 4, 1, false, 0, 3, 3, 3) \
  X(plain, f16, Dot, 8, 1, 4, 4, true, 0, 6, 5, 4) \
  X(plain, bf16, Dot, 8, 1, 4, 4, true, 0, 6, 5, 4) \
  X(dot, f16, Dot, 8, 1, 4, 4, false, 0, 5, 4, 4) \
  X(dot, bf16, Dot, 8, 1, 4, 4, false, 0, 5, 4, 4) \
  X(gat, f16, GAT, 8, 1, 8, 4, false, 0, 7, 7, 4) \
  X(gat, bf16, GAT, 8, 1, 8, 4, false, 0, 7, 7, 4) \
  X(gatv2, f16, GATv2, 8, 1, 4, 1, false, 0, 4, 3, 4) \
  X(gatv2, bf16, GATv2, 8, 1, 4, 1, false, 0, 4, 3, 4) \
  X(any, f16, Any, 1, 8, 4, 1, false, 0, 3, 3, 3) \
  X(any, bf16, Any, 1, 8, 4, 1, false, 0, 3, 3, 3) \
  X(any, f64, Any, 1, 8, 2, 1, false, 0, 2, 2, 2)

#define LIGHT_VARIANTS(X) \
  X(light, f32, Any, 4, 1, 4, 4, true, 0, 0, 12, 0) \
  X(wide, f32, Any, 4, 2, 4, 4, true, 0, 0, 8, 0) \
  X(light, f16, Any, 8, 1, 4, 4, true, 0, 0, 9, 0) \
  X(light, bf16, Any, 8, 1, 4, 4, true, 0, 0, 9, 0)

#define SHORT_VARIANTS(X) \
  X(plain, f32, Dot, 4, 1, 2, 4, true, 0, 0, 0, 6)
