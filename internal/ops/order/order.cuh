// What the kernels of package order share. W is the unsigned type of an element's bits.
#pragma once

#include "internal/ops/order/cuda.go.cuh"
#include "internal/ops/order/order.go.cuh"
#include "internal/kernel/common.cuh"
#include "internal/kernel/unroll.cuh"

// Key<W> holds a key in whole registers.
template <class W> using Key = std::conditional_t<sizeof(W) == 8, uint64_t, uint32_t>;

// kLastKey fills out a row. An element can have it too, but then has the lower place.
template <class W> constexpr Key<W> kLastKey = W(~W(0));

struct Ordering {
  uint64_t infinity, flip, masked;

  template <class W> DEVICE Key<W> key(W element) const {
    constexpr Key<W> kSign = kLastKey<W> / 2 + 1;
    const Key<W> bits = element, magnitude = bits & (kSign - 1);
    const Key<W> ofFloat = magnitude > Key<W>(infinity) ? kLastKey<W> : bits & kSign ? kSign - magnitude : kSign + magnitude;
    return (sizeof(W) == sizeof(i32) && infinity == 0 ? bits ^ kSign : ofFloat) ^ W(flip);
  }
};
SAME_LAYOUT(ordering, Ordering);

template <class W> struct OrderArgs {
  W* values;  // may be null
  int32_t* indices;
  const W* x;
  const int32_t* origins;  // null if they are the places
  Ordering ordering;
  int64_t rows;
  uint32_t n, k;

  // take makes the element at a place of a row the result with the given offset.
  DEVICE void take(int64_t to, int64_t row, uint32_t place) const {
    const int64_t from = row * n + place;
    const W bits = x[from];
    indices[to] = ordering.masked && bits == W(ordering.masked) ? -1 : origins ? origins[from] : int32_t(place);
    if (values) values[to] = bits;
  }
};
SAME_LAYOUT(orderArgs, OrderArgs<uint32_t>);
