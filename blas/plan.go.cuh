// Code generated from plan.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kSlabDepth = 16;
constexpr int kMostDepth = 1073741824;
