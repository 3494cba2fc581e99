// Code generated from pointwise.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

enum Op : int32_t {
  kFill = 0,
  kCopy = 1,
  kScale = 2,
  kAddScaled = 3,
  kReLU = 4,
  kAdd = 5,
  kSub = 6,
  kMul = 7,
  kDiv = 8,
  kReLUGrad = 9,
  kAbs = 10,
  kAbsGrad = 11,
  kClamp = 12,
  kClampGrad = 13,
  kLess = 14,
  kLessEqual = 15,
  kEqual = 16,
  kNotEqual = 17,
  kExpShifted = 18,
  kDivOrZero = 19,
  kSelect = 20,
  kSqrt = 21,
  kExp = 22,
  kLog = 23,
  kSin = 24,
  kCos = 25,
};

constexpr int kMaxViews = 4;
