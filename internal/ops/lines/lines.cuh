// Kernels that fold each line of a tensor, and may then map its elements.
//
// A kernel gives eachLine a body, which gets a Walk or a Tile. Both have
//   line             the first of the thread's lines
//   present()        whether they exist
//   open(from, read) takes the operands' line `from`. Unless it is read, its elements hold anything.
//   fold(folds)      folds the lines, and tells whether the thread has the whole result
//   leads()          whether the thread is the one to store that
//   put(results)     stores a result for each line
//   element(i)       any one of the first input's line
//   settle(folds)    is fold before a map, and tells whether the thread is to map
//   fetch()          starts to read for a map without a fold
//   map(f)           sets each element of the destination to f(which of the thread's lines,
//                    the inputs' elements, their index in the line)
// All threads must reach open, fold and settle.
//
// A fold is a struct that starts empty, and has
//   padding()           an element that changes nothing
//   add(x, first, gap)  x[input][j] is element first + j·gap of the line
//   merge(other)
#pragma once

#include "internal/ops/lines/tile.cuh"
#include "internal/ops/lines/walk.cuh"

// These call X(name of the variant, access, type). A float64 is wide enough alone.
#define WIDE_VARIANTS(X, name, access) X(name##_f32, access, f32) X(name##_f16, access, f16) X(name##_bf16, access, bf16)
#define SINGLE_VARIANTS(X) WIDE_VARIANTS(X, single, kSingle) X(single_f64, kSingle, f64)
#define ROW_VARIANTS(X) \
  SINGLE_VARIANTS(X) WIDE_VARIANTS(X, along, kAlong) WIDE_VARIANTS(X, staged, kStaged) WIDE_VARIANTS(X, packs, kStagedPacks)
#define FOR_EACH_VARIANT(X) ROW_VARIANTS(X) WIDE_VARIANTS(X, across, kAcross)

template <class T, Access kAccess, int kInputs, bool kMaps, class Body> DEVICE void eachLine(const Lines& lines, Body body) {
  if constexpr (kAccess == kStaged || kAccess == kStagedPacks) {
    Tile<T, kAccess == kStagedPacks, kInputs> tile(lines);
#pragma unroll 1
    for (int round = 0; round < lines.rounds; round++, tile.advance()) body(tile);
    if constexpr (kMaps) tile.unstage();
  } else {
    Walk<T, kAccess, kInputs> walk(lines);
    body(walk);
  }
}
