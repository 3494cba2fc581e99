// Which columns of a tile a lane has, and how it moves them.
#pragma once

#include "internal/sparse/rows.cuh"

template <int V, class T> DEVICE auto* packAt(const Dense<T>& m, uint32_t row, int64_t k) {
  return reinterpret_cast<Bits<sizeof(T) * V>*>(m.nearRow(row, k));
}

// loadColumns reads V columns from k on: a whole, aligned pack, or one element.
template <int V, class T> DEVICE Pack<T, V> loadColumns(const Dense<T>& m, uint32_t row, int64_t k) {
  if constexpr (V == 1) {
    return {m.at(row, k)};
  } else {
    return sameBits<Pack<T, V>>(Bits<sizeof(T) * V>(*packAt<V>(m, row, k)));
  }
}

// Adjacent is V neighbouring columns, read in one access. Rows must be aligned
// to that, under 4 GiB apart, and readable up to a multiple of V.
template <class T, int V = kPack<T>> struct Adjacent {
  static constexpr int kCount = V;
  static constexpr bool kAdjacent = true;
  int64_t first;  // A lane past the width reads what the last within it does, for free.
  int count;

  DEVICE Adjacent(int64_t tile, int lanes, int member, int64_t width)
      : first(min((tile * lanes + member) * V, (width - 1) / V * V)), count(first == (tile * lanes + member) * V ? min(width - first, int64_t(V)) : 0) {}
  DEVICE bool has(int k) const { return k < count; }

  // from moves a matrix to the lane's first column, for load and store.
  template <class U> DEVICE Dense<U> from(const Dense<U>& m) const { return m.from(first * m.colStride); }
  template <class U> DEVICE U& at(const Dense<U>& moved, uint32_t row, int k) const { return moved.at(row, k); }
  DEVICE Pack<T, V> load(const Dense<T>& moved, uint32_t row) const { return loadColumns<V>(moved, row, 0); }
  // store marks the row as the first to leave L2, which gathers need more.
  DEVICE void store(const Dense<T>& moved, uint32_t row, const Pack<T, V>& pack) const {
    if (has(0)) __stcs(packAt<V>(moved, row, 0), sameBits<Bits<sizeof(T) * V>>(pack));
  }
};

// Spaced is V columns a group's width apart, read one by one, so rows need no
// alignment. If Near is not set, any strides do; if it is, the rows must be
// contiguous and under 4 GiB apart, and the V loads share one address.
template <class T, int V, bool Near = false> struct Spaced {
  static constexpr int kCount = V;
  static constexpr bool kAdjacent = false;
  int64_t first;
  int lanes, left;  // left counts the columns from first on, up to a tile

  DEVICE Spaced(int64_t tile, int lanes, int member, int64_t width)
      : first(tile * lanes * V + member), lanes(lanes), left(min(width - first, int64_t(lanes * V))) {}
  DEVICE bool has(int k) const { return k * lanes < left; }

  template <class U> DEVICE Dense<U> from(const Dense<U>& m) const { return m.from(Near ? first : first * m.colStride); }
  template <class U> DEVICE U& at(const Dense<U>& moved, uint32_t row, int k) const {
    return Near ? moved.nearRow(row)[k * lanes] : moved.at(row, k * lanes);
  }
  template <class U> DEVICE Pack<U, V> load(const Dense<U>& moved, uint32_t row) const {
    Pack<U, V> pack;
#pragma unroll
    for (int k = 0; k < V; k++) pack.at[k] = has(k) ? at(moved, row, k) : U(0.f);
    return pack;
  }
};

// Single is the one column of a vector, whose elements are under 4 GiB apart.
template <class T> struct Single {
  static constexpr int kCount = 1;
  static constexpr bool kAdjacent = false;

  DEVICE Single(int64_t, int, int, int64_t) {}
  DEVICE bool has(int) const { return true; }
  DEVICE Dense<T> from(const Dense<T>& m) const { return m; }
  DEVICE T& at(const Dense<T>& m, uint32_t row, int) const { return *m.nearRow(row); }
  DEVICE Pack<T, 1> load(const Dense<T>& m, uint32_t row) const { return {*m.nearRow(row)}; }
};
