// Code generated from units.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kThreads = 256;
constexpr int kNarrowUnits = 4;
