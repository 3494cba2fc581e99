// search_tree and search_tiles find each query's nearest points. A grid of resident warps takes
// the queries in turn, and warps never wait for each other.
//
// search_tree, for up to three features.
// Warp: one query. It descends a tree with 32 children to a node, nearest box first.
// Lane: one child, which is a box, or at level 0 a point.
//
// search_tiles, for more.
// Warp: kTileQueries queries, and all the points of their graphs, a tile at a time.
// Lane: kTilePacks runs of 16 bytes of points, against each of the queries, in registers.
// Bound by arithmetic: a subtraction and a multiply-add for each pair and feature.
#include "csr/internal/search/list.cuh"
#include "csr/internal/search/search.go.cuh"
#include "internal/kernel/shuffle.cuh"
#include "internal/sparse/bisect.cuh"

constexpr int kWarps = kThreads / kWarp;
constexpr int kLevelBits = 5;
constexpr int kTilePacks = 2;

struct Least {
  template <class V> DEVICE V operator()(V a, V b) const { return min(a, b); }
};

struct Greatest {
  template <class V> DEVICE V operator()(V a, V b) const { return max(a, b); }
};

DEVICE uint32_t warpLeast(uint32_t v) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(kAllLanes, v);
#else
  return allReduce(v, kWarp, Least{});
#endif
}

// slotOf is 1 + the graph of element i. It is 0 before the first graph, and graphs + 1 after the last.
DEVICE int32_t slotOf(const Cloud& c, int32_t i) { return firstFrom(c.offsets, 0, c.graphs + 1, i + 1); }

// Span is the places of the points that a query may take.
struct Span {
  uint32_t lo, hi;

  DEVICE bool holds(uint32_t place) const { return (place >= lo) & (place < hi); }
  DEVICE Span uniform() const { return {agreed(lo), agreed(hi)}; }
};

DEVICE Span spanOf(const SearchArgs& a, uint32_t query) {
  const int32_t slot = query < a.queries.count ? slotOf(a.queries, query) : 0;
  if (slot == 0 || slot > a.queries.graphs) return {};
  return {uint32_t(a.points.offsets[slot - 1]), uint32_t(a.points.offsets[slot])};
}

template <class F> DEVICE F addSquare(F sum, F difference) { return fma(difference, difference, sum); }

template <class F> struct alignas(8 * sizeof(F)) Box {
  F lo[kTreeWidth], hi[kTreeWidth];
  uint32_t first;  // the lowest number of a point

  // bound is at most the key of any point in the box, since each rounding is monotonic.
  DEVICE Key<F> bound(const F (&at)[kTreeWidth]) const {
    F sum = 0;
    for (int f = 0; f < kTreeWidth; f++) sum = addSquare(sum, fmax(fmax(lo[f] - at[f], at[f] - hi[f]), F(0)));
    return {first, sameBits<Word<F>>(sum)};
  }
};

// Branch is a lane's child of a node on the way down.
template <class F> struct Branch {
  Key<F> bound;
  uint32_t node;
};

// descend offers the points under 32 nodes of a level, from the given one on. If the query is itself the
// point at a place, the boxes around that place come first, since they soonest give a tight limit.
template <class F, class List>
DEVICE void descend(const SearchArgs& a, List& list, const F (&at)[kTreeWidth], uint32_t query, uint32_t place, Span span, int top, uint32_t first) {
  __shared__ Branch<F> branches[kMostLevels][kThreads];
  for (int level = top;; level--) {
    const uint32_t node = first + laneId();
    const bool inside = node >= span.lo >> kLevelBits * level && node <= (span.hi - 1) >> kLevelBits * level;
    Key<F> key = Key<F>::none();
    if (level > 0) {
      if (inside) key = Box<F>(static_cast<const Box<F>*>(a.boxes)[a.levelStart[level - 1] + node]).bound(at);
      branches[level - 1][threadIdx.x] = {key, node};
    } else {
      if (inside) {
        F sum = 0;
        for (int f = 0; f < kTreeWidth; f++) sum = addSquare(sum, at[f] - a.points.feature<F>(f)[node]);
        const uint32_t point = a.order ? a.order[node] : node;
        if (!a.skipsSelf || point != query) key = {point, sameBits<Word<F>>(sum)};
      }
      list.offer(a, key);
      level++;
    }
    for (;; level++) {
      if (level > top) return;
      Branch<F>& mine = branches[level - 1][threadIdx.x];
      const uint32_t rough = a.same && mine.node == place >> kLevelBits * level ? 0 : (mine.bound.distance >> (8 * sizeof(F) - 32) | (kWarp - 1)) + 1;
      const uint32_t nearest = warpLeast(mine.bound < list.limit ? rough | laneId() : ~0u);
      if (nearest == ~0u) continue;
      first = __shfl_sync(kAllLanes, mine.node, nearest % kWarp) * kWarp;
      if (laneId() == nearest % kWarp) mine.bound = Key<F>::none();
      break;
    }
  }
}

template <class F, class List> DEVICE void searchTree(const SearchArgs& a) {
  __shared__ List lists[kWarps];
  List& list = lists[warpId()];
  const uint32_t warp = blockIdx.x * kWarps + warpId();
  for (uint32_t place = warp; place < a.queries.count; place += gridDim.x * kWarps) {
    const uint32_t query = a.same && a.order ? a.order[place] : place;
    const Span span = spanOf(a, query).uniform();
    F at[kTreeWidth];
    bool searches = span.lo < span.hi;
    for (int f = 0; f < kTreeWidth; f++) searches &= isfinite(at[f] = a.queries.feature<F>(f)[place]);
    list.start(a, query, warp);
    __syncwarp();
    if (__all_sync(kAllLanes, searches)) {
      int top = 0;
      while (top < a.levels && ((span.hi - 1) >> kLevelBits * top) - (span.lo >> kLevelBits * top) >= kWarp) top++;
      for (uint32_t first = span.lo >> kLevelBits * top; first <= (span.hi - 1) >> kLevelBits * top; first += kWarp) {
        descend(a, list, at, query, place, span, top, first);
      }
    }
    list.finish(a, query);
    __syncwarp();
  }
}

// Slice is one feature of a warp's queries, and of a lane's points.
template <class F> struct Slice {
  static constexpr int N = kPack<F>, P = kTilePacks, Q = kTileQueries;
  Pack<F, N> queries[Q / N], points[P];

  DEVICE void load(const F* query, const F* point) {
    for (int i = 0; i < Q / N; i++) queries[i] = reinterpret_cast<const Pack<F, N>*>(query)[i];
    for (int i = 0; i < P; i++) points[i] = reinterpret_cast<const Pack<F, N>*>(point)[i * kWarp];
  }

  DEVICE void addTo(F (&sums)[Q][P * N]) const {
#pragma unroll
    for (int q = 0; q < Q; q++) {
#pragma unroll
      for (int j = 0; j < P * N; j++) sums[q][j] = addSquare(sums[q][j], queries[q / N].at[q % N] - points[j / N].at[j % N]);
    }
  }
};

// offerAll offers each lane's points, its nearest first, while any may be a neighbour.
template <class F, int N, class List> DEVICE void offerAll(const SearchArgs& a, List& list, const Span& span, uint32_t self, uint32_t first, const F (&sums)[N]) {
  Word<F> left[N];
  for (int j = 0; j < N; j++) left[j] = sameBits<Word<F>>(sums[j]);
#pragma unroll 1
  for (;;) {
    Key<F> key = {0, left[0]};
    for (int j = 1; j < N; j++) key.distance = min(key.distance, left[j]);
    if (!__any_sync(kAllLanes, key.distance <= list.limit.distance)) return;
    int taken = 0;
    for (int j = 1; j < N; j++) taken = left[j] == key.distance ? j : taken;
    for (int j = 0; j < N; j++) left[j] = j == taken ? Key<F>::none().distance : left[j];
    key.point = first + taken % kPack<F> + taken / kPack<F> * kPack<F> * kWarp;
    list.offer(a, span.holds(key.point) & (key.point != self) ? key : Key<F>::none());
  }
}

template <class F, class List> DEVICE void searchTiles(const SearchArgs& a) {
  constexpr int Q = kTileQueries, kPoints = kTilePacks * kPack<F>;
  __shared__ List allLists[kWarps][Q];
  __shared__ Span allSpans[kWarps][Q];
  auto& lists = allLists[warpId()];
  auto& spans = allSpans[warpId()];
  const uint32_t warp = blockIdx.x * kWarps + warpId();
  for (uint32_t first = warp * Q; first < a.queries.count; first += gridDim.x * kWarps * Q) {
    const int queries = min(uint32_t(Q), a.queries.count - first);
    const Span mine = spanOf(a, first + laneId() % Q);
    if (laneId() < Q) spans[laneId()] = mine;
#pragma unroll 1
    for (int q = 0; q < Q; q++) lists[q].start(a, first + min(q, queries - 1), int64_t(warp) * Q + q);
    __syncwarp();

    // Graphs without queries are passed over.
    for (uint32_t tile = 0;; tile += kWarp * kPoints) {
      tile = warpLeast(max(tile, spans[laneId() % Q].lo) < spans[laneId() % Q].hi ? max(tile, spans[laneId() % Q].lo / kWarp * kWarp) : ~0u);
      if (tile == ~0u) break;
      const uint32_t firstPoint = tile + laneId() * kPack<F>;
      // The compiler copies a uniform pointer for each load, so the shuffle hides that all lanes have first.
      const F *query = a.queries.feature<F>(0) + __shfl_xor_sync(kAllLanes, first + laneId(), laneId()), *point = a.points.feature<F>(0) + firstPoint;
      F sums[Q][kPoints] = {};
      Slice<F> even, odd;
      even.load(query, point);
#pragma unroll 1
      for (int left = a.width; left > 0; left -= 2) {
        odd.load(query += a.queries.pitch, point += a.points.pitch);
        even.addTo(sums);
        even.load(query += a.queries.pitch, point += a.points.pitch);
        odd.addTo(sums);
      }
#pragma unroll
      for (int q = 0; q < Q; q++) offerAll(a, lists[q], spans[q], a.skipsSelf ? first + q : ~0u, firstPoint, sums[q]);
    }
#pragma unroll 1
    for (int q = 0; q < queries; q++) lists[q].finish(a, first + q);
    __syncwarp();
  }
}

#define SEARCH(F, name, ...)                                                                                \
  KERNEL(search_tree_##name##_##F, SearchArgs, kThreads, kTreeBlocks) { searchTree<F, __VA_ARGS__>(args); } \
  KERNEL(search_tiles_##name##_##F, SearchArgs, kThreads, kTileBlocks) { searchTiles<F, __VA_ARGS__>(args); }
SEARCH(f32, few, Few<f32, 1>)
SEARCH(f32, more, Few<f32, 2>)
SEARCH(f32, many, Many<f32>)
SEARCH(f64, many, Many<f64>)

struct OffsetsArgs {
  const int32_t* given;
  const int32_t* count;
  int32_t* offsets;
  IndexCheck check;
  int32_t capacity, graphs;
};
SAME_LAYOUT(offsetsArgs, OffsetsArgs);

// search_offsets copies offsets, within their bounds.
KERNEL(search_offsets, OffsetsArgs, kEachThreads, 1) {
  const int64_t g = eachIndex();
  if (g > args.graphs) return;
  const int32_t end = args.count ? max(0, min(*args.count, args.capacity)) : args.capacity;
  const int32_t offset = args.given ? args.given[g] : g * end;
  if (args.given && (offset < (g ? args.given[g - 1] : 0) || offset > end)) args.check.allows(g);
  args.offsets[g] = max(0, min(offset, end));
}

struct TreeArgs {
  Cloud points;
  void* extents;
  const int32_t* order;
  uint32_t* codes;
  void* sorted;
  const void* children;
  void* boxes;
  uint32_t count;
  int32_t shift, axisBits, unused;
};
SAME_LAYOUT(treeArgs, TreeArgs);

// Rising maps numbers to words in the same order, all above 0.
template <class F> struct Rising {
  static constexpr Word<F> kSign = Word<F>(1) << (8 * sizeof(F) - 1);
  static DEVICE Word<F> of(F v) { return signbit(v) ? ~sameBits<Word<F>>(v) : sameBits<Word<F>>(v) | kSign; }
  static DEVICE F from(Word<F> w) { return sameBits<F>(w & kSign ? w ^ kSign : ~w); }
};

// findExtents finds, for each slot, the greatest of each finite feature and of its negative.
template <class F> DEVICE void findExtents(const TreeArgs& a) {
  const int32_t i = min(eachIndex(), int64_t(a.points.count) - 1), slot = slotOf(a.points, i);
  const bool together = __all_sync(kAllLanes, slot == __shfl_sync(kAllLanes, slot, 0));
#pragma unroll 1
  for (int side = 0; side < 2 * kTreeWidth; side++) {
    const F v = a.points.feature<F>(side / 2)[i];
    Word<F> w = isfinite(v) ? Rising<F>::of(side % 2 ? v : -v) : 0;
    if (together) w = allReduce(w, kWarp, Greatest{});
    Word<F>* extent = static_cast<Word<F>*>(a.extents) + int64_t(slot) * 2 * kTreeWidth + side;
    if ((!together || laneId() == 0) && w > __ldcg(extent)) atomicMax(extent, w);
  }
}

// findCodes stores half of a point's 64-bit code: its slot, and then its place on a Hilbert curve
// through a cube around its graph. That curve has no jumps, so any run of points has a small box.
template <class F> DEVICE void findCodes(const TreeArgs& a) {
  if (eachIndex() >= a.points.count) return;
  const int32_t i = a.order ? a.order[eachIndex()] : eachIndex(), slot = slotOf(a.points, i);
  const Word<F>* extents = static_cast<const Word<F>*>(a.extents) + int64_t(slot) * 2 * kTreeWidth;
  F side = 0;
  for (int f = 0; f < kTreeWidth; f++) side = fmax(side, Rising<F>::from(extents[2 * f]) + Rising<F>::from(extents[2 * f + 1]));
  const F cells = 1 << a.axisBits, scale = cells / side;
  uint32_t cell[kTreeWidth];
  for (int f = 0; f < kTreeWidth; f++) cell[f] = fmin(fmax((a.points.feature<F>(f)[i] + Rising<F>::from(extents[2 * f])) * scale, F(0)), cells - 1);
  uint64_t code = slot;
  uint32_t parity = 0;
#pragma unroll 1
  for (int bit = a.axisBits - 1; bit >= 0; bit--) {
    // The octants follow a Gray code, and each mirrors or turns the curve within it.
    const uint32_t within = (1u << bit) - 1;
    for (int f = 0; f < kTreeWidth; f++) {
      const uint32_t upper = cell[f] >> bit & 1, exchanged = upper ? 0 : (cell[0] ^ cell[f]) & within;
      code = 2 * code + (parity ^= upper);
      cell[0] ^= upper ? within : exchanged, cell[f] ^= exchanged;
    }
  }
  a.codes[eachIndex()] = code >> a.shift;
}

// findBoxes makes a level of boxes, a warp for each. The first level also stores the points in order.
template <class F> DEVICE void findBoxes(const TreeArgs& a) {
  if (eachIndex() - laneId() >= a.count) return;
  const uint32_t child = min(eachIndex(), int64_t(a.count) - 1);
  Box<F> box;
  if (a.children) {
    box = static_cast<const Box<F>*>(a.children)[child];
  } else {
    box.first = a.order[child];
    for (int f = 0; f < kTreeWidth; f++) {
      const F v = a.points.feature<F>(f)[box.first];
      if (child == eachIndex()) static_cast<F*>(a.sorted)[f * a.points.pitch + child] = v;
      box.lo[f] = isfinite(v) ? v : INFINITY, box.hi[f] = isfinite(v) ? v : -INFINITY;
    }
  }
  box.first = warpLeast(box.first);
  for (int f = 0; f < kTreeWidth; f++) box.lo[f] = allReduce(box.lo[f], kWarp, Least{}), box.hi[f] = allReduce(box.hi[f], kWarp, Greatest{});
  if (laneId() == 0) static_cast<Box<F>*>(a.boxes)[child / kWarp] = box;
}

#define TREE(F)                                                                   \
  KERNEL(search_extents_##F, TreeArgs, kEachThreads, 1) { findExtents<F>(args); } \
  KERNEL(search_codes_##F, TreeArgs, kEachThreads, 1) { findCodes<F>(args); }     \
  KERNEL(search_boxes_##F, TreeArgs, kEachThreads, 1) { findBoxes<F>(args); }
TREE(f32)
TREE(f64)

struct CompactArgs {
  const int32_t* staged;
  const int32_t* rowPtr;
  int32_t* columns;
  uint32_t count, k;
};
SAME_LAYOUT(compactArgs, CompactArgs);

// search_compact closes the gaps between rows that have room for k each.
KERNEL(search_compact, CompactArgs, kEachThreads, 1) {
  if (eachIndex() >= args.count) return;
  const uint32_t i = eachIndex(), row = i / args.k, e = args.rowPtr[row] + i % args.k;
  if (e < args.rowPtr[row + 1]) args.columns[e] = args.staged[i];
}
