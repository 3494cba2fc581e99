// One hop of neighbour sampling, as these launches in turn. An item is an entry or a target.
//
//   sample_count    thread: a target.  The length of its row, and where that starts.
//   sample_labor    warp: a target.    For LABOR, the entries with the lowest ranks.
//   sample_pick     thread: an item.   An entry's place in the graph; marks the item's key.
//   sample_census   thread: a word.    Counts the keys, which ranks them.
//   sample_descend  thread: an item.   Marks its key in a further round, which a census follows.
//   sample_label    thread: an item.   The new nodes, and the label of an entry's source.
//   sample_resolve  thread: an entry.  If rows are long, completes the labels for a sort.
//   sample_finish   thread: an entry.  Its place in its sorted row, its column, edge and value.
//   sample_tally    thread: an entry.  For a list, counts the distinct pairs of nodes.
//   sample_merge    thread: an entry.  For a list, makes one entry of the edges of a pair.
//
// The grids are for capacities, and the counts stay on the device. Atomics only set bits and
// take minima, so the order of the threads changes nothing. All but sample_labor are bound
// by the latency of scattered reads.

#include "internal/ops/pointwise/round.cuh"
#include "sample/hop.cuh"
#include "sample/labels.cuh"

struct Sizes {
  uint64_t entries, sources, merged;
};
SAME_LAYOUT(hopSizes, Sizes);

// Reach is nodes by their labels. A moment is the rank of a time among those of the seeds.
struct Reach {
  int32_t *nodes, *moments;  // the second is null without times
};

// Block has the arrays of a matrix. Its edges and values may be null.
struct Block {
  int32_t *ptr, *col, *edges;
  void* values;
};

// Starts are running sums that are below 2^31.
struct Starts {
  Sums sums;
  int32_t* parts;

  DEVICE void add(uint64_t own, int64_t n) const {
    const uint64_t part = sums.add(own, n);
    if (eachIndex() < n) parts[eachIndex()] = part;
  }
  DEVICE int32_t of(uint32_t i) const { return sums.base(i) + parts[i]; }

  // find returns the last of the first n that starts at or before e.
  DEVICE uint32_t find(int32_t e, uint32_t n) const {
    const uint32_t tile = partitionPoint((n - 1) / kEachThreads, [&](uint32_t t) { return sums.bases[t + 1] <= e; }), first = tile * kEachThreads;
    return firstFrom(parts, first + 1, min(first + kEachThreads, n), e - sums.bases[tile] + 1) - 1;
  }
};

struct HopArgs {
  Chooser chooser;
  const double* times;  // by moment; null if the seeds have none
  int64_t moments, seeds;
  int64_t longest;       // unless 0, sample_pick has so many threads for the entries of each row
  const Sizes* earlier;  // of the hop before; null in the first
  Sizes* sizes;
  Reach from, to;
  Starts rows, pairs;
  Round prior, round, next;

  // Of the items, with the entries as they were picked. A slot is a word, and is null if there is
  // one round. A source is a node at first, and then a label or the complement of a known rank.
  int32_t *row, *source, *slot;
  int64_t* picked;
  double* scale;        // null if all are 1
  int32_t* labelOf;     // by known rank
  const int32_t* order; // the entries as the block has them; null if its rows are short

  Block drawn, merged;
  int32_t* relation;  // of the drawn, or null
  double* time;

  DEVICE int32_t targets() const { return earlier ? earlier->sources : seeds; }
  DEVICE int32_t entries() const { return sizes->entries; }
  DEVICE int64_t items() const { return int64_t(targets()) + entries(); }

  template <class Visit> DEVICE void forChoices(const Chooser& c, int32_t target, Visit visit) const {
    c.forEach(from.nodes[target], c.graph.time && times ? times + from.moments[target] : nullptr, visit);
  }
  DEVICE uint64_t keyOf(int32_t node, int32_t target) const { return times ? node * moments + from.moments[target] : node; }
  DEVICE int32_t labelAt(int32_t e) const { return source[e] < 0 ? labelOf[~source[e]] : source[e]; }
  DEVICE bool startsPair(int32_t i) const { return i == 0 || row[i] != row[i - 1] || drawn.col[i] != drawn.col[i - 1]; }
};
SAME_LAYOUT(hopArgs, HopArgs);

#define STEP(name) KERNEL(name, HopArgs, kEachThreads, 4)

STEP(sample_count) {
  const int64_t i = eachIndex();
  args.round.clear(i);
  const int64_t targets = args.targets();
  if (tileIsPast(targets + 1)) return;
  uint32_t length = 0;
  if (i < targets) {
    args.labelOf[i] = INT32_MAX;
    args.forChoices(args.chooser, i, [&](const Choice& c) { return length += c.length(), true; });
  }
  args.rows.add(length, targets + 1);
}

DEVICE void labor(const HopArgs& args, const Chooser& chooser) {
  const int64_t target = int64_t(blockIdx.x) * kLaborWarps + threadIdx.x / kWarp;
  if (target >= args.targets()) return;
  int64_t* picked = args.picked + args.rows.of(target);
  args.forChoices(chooser, target, [&](const Choice& c) {
    if (chooser.ranks(c)) chooser.lowestRanked(c, picked + c.loops.count);
    return picked += c.length(), true;
  });
}
KERNEL(sample_labor, HopArgs, kLaborWarps * kWarp, 12) { labor(args, args.chooser); }
KERNEL(sample_labor_plain, HopArgs, kLaborWarps * kWarp, 20) { labor(args, args.chooser.plain()); }

// draw returns the place in the graph of entry e of the block, which is number i of its row.
DEVICE int64_t draw(const HopArgs& args, const Chooser& chooser, int32_t e, int32_t row, int32_t i) {
  Choice c;
  args.forChoices(chooser, row, [&](const Choice& next) {
    if (c = next; i < c.length()) return false;
    return i -= c.length(), true;
  });
  const bool loop = i < c.loops.count;
  if (args.scale) args.scale[e] = loop ? 1 : double(c.others) / c.drawn;
  return loop ? c.loops.at(i) : chooser.ranks(c) ? args.picked[e] : chooser.drawn(c, i - c.loops.count);
}

// The first threads take the targets.
DEVICE void pick(const HopArgs& args, const Chooser& chooser) {
  const int64_t i = eachIndex(), targets = args.targets();
  args.next.clear(i);
  int32_t item, row, node;
  if (i < targets) {
    item = args.entries() + i, row = i, node = args.from.nodes[row];
  } else {
    if (i - targets >= (args.longest ? targets * args.longest : args.entries())) return;
    const uint32_t k = i - targets, longest = args.longest;
    row = longest ? k / longest : args.rows.find(k, targets);
    const int32_t start = args.rows.of(row);
    if (item = longest ? start + k % longest : k; item >= args.rows.of(row + 1)) return;
    node = chooser.graph.source[args.picked[item] = draw(args, chooser, item, row, item - start)];
  }
  const uint64_t key = args.keyOf(node, row);
  const uint32_t word = key >> args.round.shift >> kRoundBits;
  args.row[item] = row, args.source[item] = node;
  if (args.slot) args.slot[item] = word;
  args.round.mark(word, key, i < targets);
}
STEP(sample_pick) { pick(args, args.chooser); }
KERNEL(sample_pick_plain, HopArgs, kEachThreads, 6) { pick(args, args.chooser.plain()); }

STEP(sample_census) { args.round.census(args.prior.words ? max(args.prior.fresh(), 1u) : args.round.size); }

STEP(sample_descend) {
  const int64_t i = eachIndex();
  args.next.clear(i);
  if (i >= args.items()) return;
  const uint64_t key = args.keyOf(args.source[i], args.row[i]);
  args.round.mark(args.slot[i] = args.prior.rank(args.slot[i], key), key, i >= args.entries());
}

// Every item with a fresh key writes its node, and all write the same.
STEP(sample_label) {
  const int64_t i = eachIndex();
  if (i == 0) args.sizes->sources = args.targets() + args.round.fresh(), args.sizes->merged = args.entries();
  if (i >= args.items()) return;
  const int32_t node = args.source[i], row = args.row[i];
  const uint64_t key = args.keyOf(node, row);
  const int32_t rank = args.round.rank(args.slot ? args.slot[i] : key >> kRoundBits, key);
  int32_t label = row;
  if (i >= args.entries()) {
    atomicMin(args.labelOf + ~rank, row);  // A seed that repeats is found under its first label.
  } else if (rank < 0) {
    args.source[i] = rank;
    return;
  } else {
    args.source[i] = label = args.targets() + rank;
  }
  args.to.nodes[label] = node;
  if (args.times) args.to.moments[label] = args.from.moments[row];
}

STEP(sample_resolve) {
  const int64_t i = eachIndex();
  if (i < args.entries()) args.source[i] = args.labelAt(i);
}

template <class T> DEVICE void finish(const HopArgs& args) {
  const int64_t i = eachIndex();
  if (i <= args.targets()) args.drawn.ptr[i] = args.rows.of(i);
  if (i >= args.entries()) return;
  const int32_t e = args.order ? args.order[i] : i, label = args.labelAt(e);
  const int64_t entry = args.picked[e];
  int32_t place = i;
  if (!args.order) {
    const int32_t row = args.row[e], end = args.rows.of(row + 1);
    for (int32_t other = place = args.rows.of(row); other < end; other++) place += args.labelAt(other) < label + (other < e);
  }
  const Adjacency& g = args.chooser.graph;
  args.drawn.col[place] = label;
  if (args.drawn.edges) args.drawn.edges[place] = g.edge ? g.edge[entry] : entry;
  if (args.relation) args.relation[place] = g.relation[entry];
  if (args.time) args.time[place] = g.time[entry];
  if (!args.drawn.values) return;
  const double value = g.values ? widen(static_cast<const T*>(g.values)[entry]) : 1;
  static_cast<T*>(args.drawn.values)[place] = nearest<T>(args.scale ? value * args.scale[e] : value);
}

STEP(sample_tally) {
  const int64_t i = eachIndex(), n = args.entries();
  if (!tileIsPast(n + 1)) args.pairs.add(i < n && args.startsPair(i), n + 1);
}

template <class T> DEVICE void merge(const HopArgs& args) {
  int64_t i = eachIndex();
  if (i <= args.targets()) args.merged.ptr[i] = args.pairs.of(args.drawn.ptr[i]);
  if (i >= args.entries() || !args.startsPair(i)) return;
  const int32_t place = args.pairs.of(i);
  int32_t edge = 0;
  double sum = 0;
  args.merged.col[place] = args.drawn.col[i];
  do {
    if (args.drawn.edges) edge = max(edge, args.drawn.edges[i]);
    if (args.drawn.values) sum += widen(static_cast<const T*>(args.drawn.values)[i]);
  } while (++i < args.entries() && !args.startsPair(i));
  if (args.merged.edges) args.merged.edges[place] = edge;
  if (args.merged.values) static_cast<T*>(args.merged.values)[place] = nearest<T>(sum);
}

#define TYPED(T)                               \
  STEP(sample_finish_##T) { finish<T>(args); } \
  STEP(sample_merge_##T) { merge<T>(args); }
FOR_EACH_FLOAT(TYPED)
