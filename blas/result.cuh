// How the sums of a tile reach the destination of a product.
#pragma once

#include <type_traits>

#include "internal/kernel/common.cuh"

// Result is result in cuda.go: to = alpha·sum + beta·addend.
template <class T> struct Result {
  template <class Element> struct Matrix {
    Element* data;
    int64_t rowStep, colStep;
  };
  Matrix<T> to;
  Matrix<const T> addend;
  double alpha, beta;
  uint8_t width;  // rows of both are whole, aligned runs of kPack<T>, 2 or 1 elements
};

// Window is the part of a Result that one tile covers.
struct Window {
  int64_t to, addend;  // the offsets of its corner
  int rows, cols;
};

// storeGlobal stores a pack in one access, which the compiler would split.
template <class T, int N> DEVICE void storeGlobal(T* to, Pack<T, N> pack) {
#if __CUDA_ARCH__ >= 750
  if constexpr (N > 1) {
    std::conditional_t<sizeof pack == 16, int4, std::conditional_t<sizeof pack == 8, int2, int>> bits;
    memcpy(&bits, &pack, sizeof bits);
    __stwb(reinterpret_cast<decltype(bits)*>(to), bits);
    return;
  }
#endif
  *reinterpret_cast<Pack<T, N>*>(to) = pack;
}

// Blender writes to a Window. Without Adds, beta is 0.
template <class T, bool Adds> class Blender {
  using F = Compute<T>;
  const Result<T>& c;
  T* const to;
  const T* const addend;
  const int64_t rowStep, colStep;
  const F alpha, beta;

 public:
  DEVICE Blender(const Result<T>& c, const Window& window)
      : c(c), to(c.to.data + window.to), addend(c.addend.data + window.addend), rowStep(c.to.rowStep),
        colStep(c.to.colStep), alpha(c.alpha), beta(c.beta) {}

  // blend stores N sums from the given place on. N divides the Result's width.
  template <int N> DEVICE void blend(int row, int col, const F* sums) const {
    Pack<T, N> pack = {};
    if (Adds) pack = *reinterpret_cast<const Pack<T, N>*>(addend + row * c.addend.rowStep + col * (N > 1 ? 1 : c.addend.colStep));
#pragma unroll
    for (int i = 0; i < N; i++) pack.at[i] = narrow<T>(fma(alpha, sums[i], Adds ? beta * widen(pack.at[i]) : F(0)));
    storeGlobal(to + row * rowStep + col * (N > 1 ? 1 : colStep), pack);
  }
};

// withBlender calls body with the Blender that suits c.
template <class T, class Body> DEVICE void withBlender(const Result<T>& c, const Window& window, Body body) {
  c.beta != 0 ? body(Blender<T, true>(c, window)) : body(Blender<T, false>(c, window));
}
