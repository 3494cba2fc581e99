// What only the device knows of a structure.
//
// In a padded one, rows.entries is the capacity. Its padding can be read as entries are: it
// has a column, a row and its own number. But no row ends there, and its values hold anything.
#pragma once

#include "internal/sparse/rows.cuh"

// Count is sparse.Count.
struct Count {
  const int32_t* onDevice;  // null unless the structure is padded

  DEVICE uint32_t of(const Rows& rows) const { return onDevice ? __ldg(onDevice) : rows.entries; }
};

// filledRows is rows.filled, which is negative where the host does not know it.
DEVICE int32_t filledRows(const Rows& rows) { return rows.filled < 0 ? rows.mark(UINT32_MAX).rank : rows.filled; }
