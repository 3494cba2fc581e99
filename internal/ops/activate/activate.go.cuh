// Code generated from activate.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kInputX = 0;
constexpr int kInputSlope = 1;
constexpr int kInputGradient = 2;
constexpr int kInputResult = 3;
constexpr int kInputs = 4;
