// What the host learns of a new structure, in the one wait of its maker.
#pragma once

#include "internal/kernel/common.cuh"

// Findings is sparse.findings.
struct Findings {
  int32_t entries;
  int32_t sinceBadEdge;  // the edges from the first that is outside the matrix on
  int32_t lopsided;
  int32_t filled[2], local[2];  // of the rows, and of the columns
};
