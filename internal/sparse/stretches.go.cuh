// Code generated from stretches.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kStretchThreads = 1024;
constexpr int kStretchTile = 4096;
