// index_move: copies each item to or from its place in the table.
//
// Thread: one unit, which is an element, or 16 bytes of a row.
//
// index_add: adds entries, sorted by their place, to the table.
//
// Thread: one column of a tile of kTileEntries entries, kInFlight at a time. Adjacent
//         threads take adjacent columns.
//
// A run of entries with one place that lies inside a tile is complete, and goes
// to the table. The tile's first and last run may go on in its neighbours, so
// their sums become two entries of the next level, which is sorted too. A level
// of one tile completes every run. So each place is written once, the order of
// its sum is fixed, and a place that all entries name costs no more than others.
//
// Both are bound by memory. The other kernels have a thread for each entry.
#include "internal/ops/indexing/cuda.go.cuh"
#include "internal/ops/pointwise/overflow.cuh"
#include "internal/sparse/each.cuh"

constexpr int kInFlight = 8;

struct MoveArgs {
  void *items, *table;
  const int32_t* index;
  Batch<3> batch;  // the items, their places at index 0, and the index
  int64_t units, step;
  IndexCheck check;
  bool toTable, vetted;
};
SAME_LAYOUT(moveArgs, MoveArgs);

template <class Unit> DEVICE void moveUnit(const MoveArgs& args) {
  const int64_t unit = eachIndex();
  if (unit >= args.units) return;
  const int32_t row = args.index[args.batch.offset(2, unit)];
  Unit* item = static_cast<Unit*>(args.items) + args.batch.offset(0, unit);
  if ((args.vetted && row < 0) || !args.check.allows(row)) {
    if (!args.toTable) *item = Unit{};
    return;
  }
  Unit* place = static_cast<Unit*>(args.table) + args.batch.offset(1, unit) + row * args.step;
  *(args.toTable ? place : item) = *(args.toTable ? item : place);
}

KERNEL(index_move_2, MoveArgs, kEachThreads, 4) { moveUnit<uint16_t>(args); }
KERNEL(index_move_4, MoveArgs, kEachThreads, 4) { moveUnit<uint32_t>(args); }
KERNEL(index_move_8, MoveArgs, kEachThreads, 4) { moveUnit<uint64_t>(args); }
KERNEL(index_move_16, MoveArgs, kEachThreads, 4) { moveUnit<int4>(args); }

struct KeysArgs {
  int32_t* keys;
  const int32_t* index;
  int64_t entries;
  IndexCheck check;
};
SAME_LAYOUT(keysArgs, KeysArgs);

// index_keys puts the bound in place of each index that is out of range.
KERNEL(index_keys, KeysArgs, kEachThreads, 4) {
  const int64_t i = eachIndex();
  if (i < args.entries) args.keys[i] = args.check.allows(args.index[i]) ? args.index[i] : args.check.bound;
}

struct SortedArgs {
  void* dst;
  const int32_t *keys, *order;
  Batch<2> lists;  // in the table, and in the items
  int64_t entries, tableStep, itemStep;
  int32_t length, bound;
};
SAME_LAYOUT(sortedArgs, SortedArgs);

KERNEL(index_winners, SortedArgs, kEachThreads, 4) {
  const int64_t i = eachIndex();
  if (i >= args.entries) return;
  const int32_t key = args.keys[i], at = args.order[i];
  const bool last = i + 1 == args.entries || key != args.keys[i + 1] || at / args.length != args.order[i + 1] / args.length;
  static_cast<int32_t*>(args.dst)[at] = last && key < args.bound ? key : -1;
}

// Route is the offsets of an entry's first column in the table, or -1 for
// nowhere, and among the terms.
struct alignas(16) Route {
  int64_t to, from;
};
static_assert(sizeof(Route) == kRouteBytes, "Go allocates the routes");

KERNEL(index_routes, SortedArgs, kEachThreads, 4) {
  const int64_t i = eachIndex();
  if (i >= args.entries) return;
  const int32_t key = args.keys[i], list = args.order[i] / args.length, position = args.order[i] % args.length;
  static_cast<Route*>(args.dst)[i] = {key < args.bound ? args.lists.offset(0, list) + key * args.tableStep : -1,
                                      args.lists.offset(1, list) + position * args.itemStep};
}

struct AddArgs {
  void* table;
  const void* terms;
  const Route* routes;
  void* nextTerms;  // [2 * tiles, width] of the compute type; null in the last level
  Route* nextRoutes;
  Batch<2> columns;  // in the table, and among the terms
  int64_t entries, width;
  IndexCheck overflow;
};
SAME_LAYOUT(addArgs, AddArgs);

template <class T, class Term> DEVICE void addTile(const AddArgs& args) {
  using F = Compute<T>;
  const int64_t tile = eachIndex() / args.width, column = eachIndex() % args.width;
  const int64_t left = args.entries - tile * kTileEntries;
  if (left <= 0) return;
  const int count = left < kTileEntries ? left : kTileEntries;
  const Route* routes = args.routes + tile * kTileEntries;
  const Term* terms = static_cast<const Term*>(args.terms) + args.columns.offset(1, column);
  T* table = static_cast<T*>(args.table) + args.columns.offset(0, column);

  int64_t place = routes[0].to;
  F sum = 0;
  auto complete = [&] {
    if (place >= 0) table[place] = fitted<T>(widen(table[place]) + sum, args.overflow);
  };
  auto defer = [&](int64_t entry, F value) {
    static_cast<F*>(args.nextTerms)[entry * args.width + column] = value;
    if (column == 0) args.nextRoutes[entry] = {place, entry * args.width};
  };
  bool first = args.nextTerms != nullptr;
#pragma unroll 1
  for (int start = 0; start < count; start += kInFlight) {
    Route route[kInFlight];
    Term term[kInFlight];
#pragma unroll
    for (int k = 0; k < kInFlight; k++) route[k] = routes[start + k < count ? start + k : count - 1];
#pragma unroll
    for (int k = 0; k < kInFlight; k++) term[k] = terms[route[k].from];
#pragma unroll
    for (int k = 0; k < kInFlight; k++) {
      if (route[k].to != place) {
        if (first) {
          defer(2 * tile, sum);
        } else {
          complete();
        }
        first = false, place = route[k].to, sum = 0;
      }
      if (start + k < count) sum += widen(term[k]);
    }
  }
  if (!args.nextTerms) return complete();
  if (first) defer(2 * tile, 0);  // The tile has one run.
  defer(2 * tile + 1, sum);
}

#define ADD(T, Term) KERNEL(index_add_##T##_##Term, AddArgs, kEachThreads, 3) { addTile<T, Term>(args); }
ADD(f32, f32) ADD(f64, f64)
ADD(f16, f16) ADD(f16, f32)
ADD(bf16, bf16) ADD(bf16, f32)
ADD(i32, i32) ADD(i32, f64)
