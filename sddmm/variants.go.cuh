// Code generated from variants.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kNearColumns = 3;

#define VARIANTS(X) \
  X(f32, packs, true, 8, 8, 640) \
  X(f64, packs, true, 8, 8, 512) \
  X(f16, packs, true, 8, 8, 512) \
  X(bf16, packs, true, 8, 8, 512) \
  X(f32, near, true, 16, 8, 640) \
  X(f64, near, true, 16, 8, 512) \
  X(f16, near, true, 16, 8, 512) \
  X(bf16, near, true, 16, 8, 512) \
  X(f32, packs, false, 4, 4, 768) \
  X(f64, packs, false, 4, 4, 768) \
  X(f16, packs, false, 4, 4, 768) \
  X(bf16, packs, false, 4, 4, 768) \
  X(f32, packs, false, 8, 4, 768) \
  X(f64, packs, false, 8, 4, 768) \
  X(f16, packs, false, 8, 4, 768) \
  X(bf16, packs, false, 8, 4, 768) \
  X(f32, packs, false, 16, 4, 768) \
  X(f64, packs, false, 16, 4, 768) \
  X(f16, packs, false, 16, 4, 768) \
  X(bf16, packs, false, 16, 4, 768) \
  X(f32, near, false, 4, 4, 768) \
  X(f64, near, false, 4, 4, 768) \
  X(f16, near, false, 4, 4, 768) \
  X(bf16, near, false, 4, 4, 768) \
  X(f32, near, false, 16, 4, 768) \
  X(f64, near, false, 16, 4, 768) \
  X(f16, near, false, 16, 4, 768) \
  X(bf16, near, false, 16, 4, 768) \
  X(f32, strided, false, 8, 4, 768) \
  X(f64, strided, false, 8, 4, 768) \
  X(f16, strided, false, 8, 4, 768) \
  X(bf16, strided, false, 8, 4, 768)
