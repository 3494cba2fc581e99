// Code generated from pass.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kMaxInputs = 9;
constexpr int kMaxOutputs = 4;
constexpr int kMaxSums = 3;
