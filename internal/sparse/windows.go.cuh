// Code generated from windows.go by go generate ./internal/kernel. DO NOT EDIT.
#pragma once

#include "internal/kernel/layout.cuh"

constexpr int kWindowRows = 128;
constexpr int kTileCols = 64;
constexpr int kFullTile = 80;
