// Code generated from work.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kMaxInputs = 9;
constexpr int kMaxOutputs = 8;

constexpr int kOutputCount = 0;
constexpr int kLoadedInputs = 1;
constexpr int kRepeatedInputs = 2;
constexpr int kIsFlat = 3;
constexpr int kFreeConstant = 4;
