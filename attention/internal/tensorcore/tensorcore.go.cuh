// Code generated from tensorcore.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kWarpgroupThreads = 128;
constexpr int kStatisticsThreads = 256;
constexpr int kSplitColumns = 128;
