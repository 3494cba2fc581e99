// The kernels of package order, for elements of 2, 4 and 8 bytes. select.cuh and
// short.cuh have three of them.
//
// order_keys and order_take stand before and after the radix sort of long rows.
// Thread: one key, or one result.
#include "internal/ops/order/select.cuh"
#include "internal/ops/order/short.cuh"
#include "internal/sparse/each.cuh"

template <class W> struct LongArgs {
  OrderArgs<W> order;
  uint32_t* keys;
  const int32_t* places;  // in each row, as sorted so far; null at first
  uint32_t shift;
};
SAME_LAYOUT(longArgs, LongArgs<uint32_t>);

template <class W> DEVICE void writeKey(const LongArgs<W>& args) {
  const OrderArgs<W>& a = args.order;
  const uint32_t i = eachIndex();
  if (i < a.rows * a.n) args.keys[i] = a.ordering.key(a.x[args.places ? i - i % a.n + args.places[i] : i]) >> args.shift;
}

template <class W> DEVICE void takeSorted(const LongArgs<W>& args) {
  const OrderArgs<W>& a = args.order;
  const uint32_t i = eachIndex();
  if (i < a.rows * a.k) a.take(i, i / a.k, args.places[i / a.k * a.n + i % a.k]);
}

#define ORDER(bytes, W)                                                               \
  KERNEL(order_select_##bytes, SelectArgs<W>, kMostThreads, 1) { selectChunk(args); } \
  KERNEL(order_sift_##bytes, SiftArgs<W>, kBins, sizeof(W) < 8 ? 4 : 3) { siftRow(args); } \
  KERNEL(order_short_##bytes, ShortArgs<W>, kMostThreads, 1) { sortShort(args); }     \
  KERNEL(order_keys_##bytes, LongArgs<W>, kEachThreads, 4) { writeKey(args); }        \
  KERNEL(order_take_##bytes, LongArgs<W>, kEachThreads, 4) { takeSorted(args); }
ORDER(2, uint16_t)
ORDER(4, uint32_t)
ORDER(8, uint64_t)
