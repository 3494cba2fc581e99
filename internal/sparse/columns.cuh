// Which columns of a tile a lane has, and how it moves them.
#pragma once

#include "internal/sparse/rows.cuh"

// Bits<N> is a type of N bytes that the cache-hinted accesses take.
template <int N> struct BitsOf { using Type = int4; };
template <> struct BitsOf<8> { using Type = int2; };
template <int N> using Bits = typename BitsOf<N>::Type;

template <class To, class From> DEVICE To sameBits(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "only the type changes");
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

// loadColumns reads V columns from k on: a whole, aligned pack, or one element.
template <int V, class T> DEVICE Pack<T, V> loadColumns(const Dense<T>& m, uint32_t row, int64_t k) {
  if constexpr (V == 1) {
    return {__ldg(&m.at(row, k))};
  } else {
    return sameBits<Pack<T, V>>(__ldg(reinterpret_cast<const Bits<sizeof(T) * V>*>(m.row(row) + k)));
  }
}

// Adjacent is V neighbouring columns, read in one access. Rows must be aligned
// to that, and be readable up to a multiple of V.
template <class T, int V = kPack<T>> struct Adjacent {
  static constexpr int kCount = V;
  static constexpr bool kAdjacent = true;
  int64_t first, width;

  DEVICE Adjacent(int64_t tile, int lanes, int member, int64_t width) : first((tile * lanes + member) * V), width(width) {}
  DEVICE int64_t operator[](int k) const { return first + k; }
  DEVICE bool has(int k) const { return first + k < width; }

  // from moves a matrix to the lane's first column, for load and store. A lane
  // past the width reads what the last one within it does, which costs nothing.
  template <class U> DEVICE Dense<U> from(const Dense<U>& m) const { return m.from(min(first, (width - 1) / V * V)); }
  DEVICE Pack<T, V> load(const Dense<T>& moved, uint32_t row) const { return loadColumns<V>(moved, row, 0); }
  // store marks the row as the first to leave L2, which gathers need more.
  DEVICE void store(const Dense<T>& moved, uint32_t row, const Pack<T, V>& pack) const {
    using Word = Bits<sizeof(T) * V>;
    if (has(0)) __stcs(reinterpret_cast<Word*>(moved.row(row)), sameBits<Word>(pack));
  }
};

// Spaced is V columns a group's width apart, read one by one: any strides do.
template <class T, int V> struct Spaced {
  static constexpr int kCount = V;
  static constexpr bool kAdjacent = false;
  int64_t first;
  int lanes, count;

  DEVICE Spaced(int64_t tile, int lanes, int member, int64_t width)
      : first(tile * lanes * V + member), lanes(lanes), count(first < width ? min((width - first + lanes - 1) >> (__ffs(lanes) - 1), int64_t(V)) : 0) {}
  DEVICE int64_t operator[](int k) const { return first + k * lanes; }
  DEVICE bool has(int k) const { return k < count; }

  template <class U> DEVICE Dense<U> from(const Dense<U>& m) const { return m.from(first * m.colStride); }
  template <class U> DEVICE Pack<U, V> load(const Dense<U>& moved, uint32_t row) const {
    Pack<U, V> pack;
#pragma unroll
    for (int k = 0; k < V; k++) pack.at[k] = has(k) ? __ldg(&moved.at(row, k * lanes)) : U(0.f);
    return pack;
  }
};
