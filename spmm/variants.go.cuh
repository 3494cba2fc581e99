// Code generated from variants.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kNearColumns = 3;
constexpr int kStridedColumns = 4;

#define PLAIN_VARIANTS(X) \
  X(f32, plain_packs, 2, 4, 768) \
  X(f64, plain_packs, 2, 4, 768) \
  X(f16, plain_packs, 4, 4, 768) \
  X(bf16, plain_packs, 4, 4, 768) \
  X(f32, plain_packs, 4, 8, 768) \
  X(f64, plain_packs, 4, 8, 768) \
  X(f16, plain_packs, 8, 8, 640) \
  X(bf16, plain_packs, 8, 8, 640) \
  X(f32, plain_packs, 8, 8, 768) \
  X(f64, plain_packs, 8, 8, 768) \
  X(f16, plain_packs, 32, 8, 640) \
  X(bf16, plain_packs, 32, 8, 640) \
  X(f32, plain_packs, 16, 16, 512) \
  X(f64, plain_packs, 16, 16, 512) \
  X(f16, plain_fours, 4, 8, 768) \
  X(bf16, plain_fours, 4, 8, 768) \
  X(f16, plain_fours, 8, 8, 768) \
  X(bf16, plain_fours, 8, 8, 768) \
  X(f16, plain_fours, 32, 16, 768) \
  X(bf16, plain_fours, 32, 16, 768) \
  X(f32, plain_near, 4, 4, 768) \
  X(f64, plain_near, 4, 4, 768) \
  X(f16, plain_near, 4, 4, 768) \
  X(bf16, plain_near, 4, 4, 768) \
  X(f32, plain_near, 8, 8, 768) \
  X(f16, plain_near, 8, 8, 768) \
  X(bf16, plain_near, 8, 8, 768) \
  X(f64, plain_near, 8, 4, 768) \
  X(f32, plain_near, 16, 8, 768) \
  X(f16, plain_near, 16, 8, 768) \
  X(bf16, plain_near, 16, 8, 768) \
  X(f64, plain_near, 16, 4, 768) \
  X(f32, plain_vector, 1, 4, 1024) \
  X(f16, plain_vector, 1, 4, 1024) \
  X(bf16, plain_vector, 1, 4, 1024) \
  X(f64, plain_vector, 1, 4, 768)
#define SUM_VARIANTS(X) \
  X(f32, sum_packs, 4, 4, 768) \
  X(f64, sum_packs, 4, 4, 768) \
  X(f16, sum_packs, 4, 4, 768) \
  X(bf16, sum_packs, 4, 4, 768) \
  X(f32, sum_packs, 8, 8, 768) \
  X(f64, sum_packs, 8, 4, 768) \
  X(f16, sum_packs, 8, 4, 768) \
  X(bf16, sum_packs, 8, 4, 768) \
  X(f32, sum_packs, 16, 8, 768) \
  X(f64, sum_packs, 16, 4, 768) \
  X(f16, sum_packs, 16, 4, 768) \
  X(bf16, sum_packs, 16, 4, 768) \
  X(f32, sum_strided, 0, 4, 768) \
  X(f64, sum_strided, 0, 4, 768) \
  X(f16, sum_strided, 0, 4, 768) \
  X(bf16, sum_strided, 0, 4, 768) \
  X(f32, sum_vector, 1, 4, 1024) \
  X(f16, sum_vector, 1, 4, 1024) \
  X(bf16, sum_vector, 1, 4, 1024) \
  X(f64, sum_vector, 1, 4, 768)
