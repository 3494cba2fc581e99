// The tiles of a structure, by windows of rows.
#pragma once

#include "internal/kernel/common.cuh"
#include "internal/sparse/windows.go.cuh"

// Tile has, for each row of its window, a bit for each column that holds an entry.
// Those entries are consecutive among all, so their values need no other order.
struct alignas(16) Tile {
  uint64_t bits[kWindowRows];
  uint32_t start[kWindowRows];  // the first of them; 0 if there is none
};
static_assert(kTileCols == 64, "a row's bits are one word");

// Windows is sparse.DeviceWindows.
struct Windows {
  int2* ranges;     // of each window: its first tile, and how many it has, by rising column
  int32_t* cols;    // of each tile: its first column
  int32_t* owners;  // and its window
  Tile* tiles;
  // A transposed view has its values by columns, and so each tile a second time: its place
  // 64·h + j has a bit for each of the rows from 64·h on that have column j, and their first value.
  Tile* byColumns;
  int32_t count, tileCount;
};
