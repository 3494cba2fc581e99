// Code generated from pipeline_plan.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kPipelineRows = 128;
constexpr int kPipelineShared = 232448;
constexpr int kLineBytes = 128;
constexpr int kShortSum = 256;
constexpr int kShortSumCols = 64;

#define PIPELINE_TILES(X) \
  X(f32, 128, 128, 512, 1, 1950) \
  X(f32, 128, 64, 512, 1, 1280) \
  X(f16, 128, 256, 384, 1, 1120) \
  X(bf16, 128, 256, 384, 1, 1120) \
  X(f16, 128, 128, 384, 1, 620) \
  X(bf16, 128, 128, 384, 1, 620) \
  X(f16, 128, 64, 384, 1, 540) \
  X(bf16, 128, 64, 384, 1, 540)
