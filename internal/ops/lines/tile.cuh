// Tile takes short lines without gaps. See lines.cuh for its methods.
//
// Warp:   32 lines for each round. It copies them to shared memory and back 16 bytes at a
//         time, wherever the lines start. A result takes the place of the first input.
// Thread: one whole line in each round, so no lanes merge and none idle.
//
// With kPacks a line is whole packs, and is read as such. Its pitch is then an odd number
// of them, against bank conflicts.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "internal/kernel/dependent.cuh"
#include "internal/ops/lines/args.cuh"
#include "internal/ops/lines/run.cuh"

template <class T, bool kPacks, int kInputs> struct Tile {
  using F = Compute<T>;
  static constexpr int kChunk = kPacks ? kPack<T> : kNarrowDepth;
  int64_t line;

  DEVICE explicit Tile(const Lines& lines) : a(lines), length(a.length), room(a.rounds * kWarp * a.pitch) {
    const int warp = threadIdx.x / kWarp, most = a.rounds * kWarp;
    const int64_t top = (int64_t(a.block()) * (blockDim.x / kWarp) + warp) * most;
    origin = top * length, size = int(max(min(a.count - top, int64_t(most)), int64_t(0))) * length;
    memory = reinterpret_cast<T*>(lineMemory) + warp * kInputs * room;
    line = top + lane(), own = memory + lane() * a.pitch;
    awaitPriorGrid();
    EACH(in, kInputs) {
      copy(
          1 + in, memory + in * room, [](T* global, T* shared) { __pipeline_memcpy_async(shared, global, kPackBytes); },
          [](T* global, T* shared) { *shared = *global; });
    }
    __pipeline_commit();
  }

  DEVICE void advance() { line += kWarp, own += kWarp * a.pitch; }

  DEVICE void unstage() const {
    __syncwarp();
    copy(
        0, memory, [](T* global, T* shared) { *reinterpret_cast<int4*>(global) = *reinterpret_cast<int4*>(shared); },
        [](T* global, T* shared) { *global = *shared; });
  }

  DEVICE bool present() const { return line < a.count; }
  DEVICE bool leads() const { return present(); }
  DEVICE F element(int i) const { return widen(own[i]); }
  DEVICE void fetch() const {}
  template <class U> DEVICE void put(const U (&results)[1]) const { *a.start<U>(0, line) = results[0]; }
  template <class R> DEVICE bool settle(R (&folds)[1]) const { return fold(folds); }

  DEVICE void open(int64_t, bool) const {
    __pipeline_wait_prior(0);
    __syncwarp();
  }

  template <class R> DEVICE bool fold(R (&folds)[1]) const {
    eachChunk(R::padding(), [&](int j, int, const F(&x)[kInputs][kChunk]) { folds[0].add(x, j, 1); });
    return present();
  }

  template <class Map> DEVICE void map(Map f) const {
    eachChunk(T(), [&](int j, int n, const F(&x)[kInputs][kChunk]) {
      F y[kChunk];
      EACH(i, kChunk) {
        F elements[kInputs];
        EACH(in, kInputs) elements[in] = x[in][i];
        y[i] = f(0, elements, j + i);
      }
      if constexpr (kPacks) {
        const auto pack = Run<T, kChunk>::of(y);
        *reinterpret_cast<uint4*>(own + j) = reinterpret_cast<const uint4&>(pack);
      } else {
        EACH(i, kChunk) if (i < n) own[j + i] = narrow<T>(y[i]);
      }
    });
  }

 private:
  const Lines& a;
  const int length, room;  // room is that of the warp for one input
  int64_t origin;          // where its lines start in an operand
  int size;                // their elements
  T *memory, *own;

  static DEVICE int lane() { return threadIdx.x % kWarp; }

  // copy calls wide for the packs of the warp's lines, and single for the elements after them.
  template <class Wide, class Single> DEVICE void copy(int operand, T* shared, Wide wide, Single single) const {
    T* const global = static_cast<T*>(a.data[operand]) + origin;
    const int packs = size / uint32_t(kPack<T>), gap = a.pitch - length;
#pragma unroll 2
    for (int p = lane(); p < packs; p += kWarp) wide(global + p * kPack<T>, shared + p * kPack<T> + (kPacks ? a.packs.divide(p) * gap : 0));
    if (const int i = packs * kPack<T> + lane(); !kPacks && i < size) single(global + i, shared + i);
  }

  // eachChunk calls body(where a chunk of the line starts, its length, its elements).
  template <class Body> DEVICE void eachChunk(T padding, Body body) const {
    const auto take = [&](int j, int n) {
      F x[kInputs][kChunk];
      EACH(in, kInputs) {
        const T* const from = own + in * room + j;
        if constexpr (kPacks) {
          const auto pack = *reinterpret_cast<const Run<T, kChunk>*>(from);
          EACH(i, kChunk) x[in][i] = pack[i];
        } else {
          EACH(i, kChunk) x[in][i] = widen(i < n ? from[i] : padding);
        }
      }
      body(j, n, x);
    };
    if (!present()) return;
    int j = 0;
#pragma unroll(kPacks ? 2 : 1)
    for (; j + kChunk <= length; j += kChunk) take(j, kChunk);
    if (!kPacks && j < length) take(j, length - j);
  }
};
