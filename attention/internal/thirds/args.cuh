// The arguments of the kernels, and what the first launch of a call leaves in scratch for the others.
#pragma once

#include "attention/internal/masks/planes.cuh"
#include "attention/internal/problem/dropout.cuh"
#include "attention/internal/spans/spans.cuh"
#include "attention/internal/thirds/args.go.cuh"
#include "internal/kernel/dependent.cuh"
#include "internal/kernel/shuffle.cuh"
#include "internal/kernel/unroll.cuh"

// Slab is the thirds of 64×64 elements, each as the swizzled lines that wgmma reads.
struct alignas(16) Slab {
  uint32_t pairs[3][kTileRows][kSlabCols / 2];
};
static_assert(sizeof(Slab) == kSlabBytes, "Go allocates them");

// Facts describes a tile of rows. Keys use only the first three fields.
struct alignas(16) Facts {
  uint64_t wild;  // a bit for each row that the slabs, or the statistics, do not hold truly
  uint32_t item, firstRow;
  Span hull, common;  // around the keys of any query; those of all
  Span ranges[kTileRows];
  float high[kTileRows], low[kTileRows];  // the log-sum-exp: one term would round away the sum beside a large maximum
  float mean[kTileRows];
};
static_assert(sizeof(Facts) == kFactsBytes, "Go allocates them");

struct Matrix {
  void* data;  // null if absent
  int64_t rowStep, colStep;
};

template <class T> struct HeadOf {
  T* data;
  int64_t rowStep, colStep;

  DEVICE T& at(int64_t row, int64_t col = 0) const { return data[row * rowStep + col * colStep]; }
};

// Side is the queries or the keys.
struct Side {
  Matrix operands[kRoles];
  Batch<kRoles> batch;
  Slab* slabs;    // of each tile: those of kKey, and then those of kValue
  Facts* facts;   // of each tile
  bool* spoiled;  // for each row of each tile: whether its results must be computed again
  uint32_t items, rows, tiles, tileSlabs;

  DEVICE bool has(Role role) const { return operands[role].data; }

  template <class T = float> DEVICE HeadOf<T> head(Role role, uint32_t item) const {
    const Matrix& m = operands[role];
    return {static_cast<T*>(m.data) + batch.offset(role, item), m.rowStep, m.colStep};
  }
};

struct ThirdsArgs {
  Side queries, keys;
  const Span* ranges;
  Planes planes;
  Reach* reaches;                   // of each tile of keys; null if no pass goes by keys
  const float *sinks, *dLogSumExp;  // may be null
  float* means;                     // for each query: Σ dOut∘out, less the gradient of the log-sum-exp
  DropoutArgs dropout;
  float scale, gain;
  uint32_t heads, group, width, valueWidth, keySlabs, valueSlabs;
  uint32_t together, unused;  // the items whose blocks run at about the same time
};
SAME_LAYOUT(thirdsArgs, ThirdsArgs);
