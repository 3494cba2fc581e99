// The arguments of the kernels, and how their work is shared out.
//
// A row is one query of one head. The rows of a sequence that share a key head are numbered
// token by token, and cut into tiles. A block takes one whole tile, or if the keys are split,
// an equal share of the units of keys of all the tiles. A row counts its units from its own first key.
#pragma once

#include "attention/internal/decode/cuda.go.cuh"
#include "attention/internal/decode/pages.cuh"
#include "attention/internal/masks/planes.cuh"
#include "internal/kernel/scan.cuh"
#include "internal/kernel/shuffle.cuh"
#include "internal/kernel/unroll.cuh"
#include "internal/sparse/rows.cuh"

// A lone warp pays for each jump, so a main loop is laid out without what is RARE.
#define RARE(condition) __builtin_expect(bool(condition), false)

struct DecodeArgs {
  Operand operands[kRoles];  // the pages of all but a paged cache are the sequences
  Pages pages;
  const int2* ranges;        // null with a table
  const int32_t* positions;  // [sequence][head][token]; null if they count from firstQuery
  const void* sinks;         // [sequence][head], in the type of the arithmetic; null without them
  void* partials;            // [slot][row of a tile][partialSize]; null unless the keys are split
  Scalar scale;
  Divisor group, tileRows, blocks;
  Planes planes;
  uint32_t sequences, keyHeads, tokens, window, width, valueWidth;
  int32_t firstQuery;
  uint32_t tiles;  // of a sequence's key head, if all its tokens count
  uint32_t unitBits, startUnits, partialSize;
  bool invariant, inPacks;

  DEVICE uint32_t heads() const { return keyHeads * group.value; }
  DEVICE Span spanOf(uint32_t sequence) const { return pages.table ? pages.spans[sequence] : Span{0, tokens}; }
  DEVICE uint32_t unitsOf(uint32_t keys) const { return (keys + (1u << unitBits) - 1) >> unitBits; }
  template <class T> DEVICE T* at(Role role, uint32_t page, uint32_t head, uint32_t row) const { return operands[role].at<T>(page, head, row); }
};
SAME_LAYOUT(decodeArgs, DecodeArgs);

// warpSum is known to be the same in all lanes, so what it decides needs no code for divergence.
DEVICE uint32_t warpSum(uint32_t v) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(kAllLanes, v);
#else
  return allReduce(v, kWarp);
#endif
}

// Row takes the keys from lo up to hi.
struct Row {
  uint32_t head, token, lo, hi;
  int32_t position;
};

// rowOf gives no keys to a token that its sequence does not have.
DEVICE Row rowOf(const DecodeArgs& args, uint32_t sequence, Span span, uint32_t head, uint32_t token) {
  if (token >= span.count) return {head, token, 0, 0, 0};
  if (args.pages.table) {
    const uint32_t hi = span.length + token + 1;
    return {head, token, hi - min(hi, args.window), hi, int32_t(hi - 1)};
  }
  const int2 range = args.ranges[uint64_t(args.planes.of(sequence, head)) * args.tokens + token];
  const int32_t position = args.positions ? args.positions[(uint64_t(sequence) * args.heads() + head) * args.tokens + token] : args.firstQuery + token;
  return {head, token, uint32_t(range.x), uint32_t(range.y), position};
}

// Piece is what a block does of a tile: for each row, the keys that lie so far past its first.
struct Piece {
  uint32_t sequence, keyHead, tile, from, to;
  uint32_t slot;  // of its partial result, or of the first of them
  Span span;

  // row is for a place in the tile. It takes the token that `order` gives for the usual one.
  template <class Order> DEVICE Row row(const DecodeArgs& args, uint32_t place, Order order) const {
    uint32_t token = tile * args.tileRows.value + place;
    const uint32_t head = keyHead * args.group.value + args.group.split(token);
    Row row = rowOf(args, sequence, span, head, place < args.tileRows.value ? order(head, token) : args.tokens);
    const uint32_t keys = row.hi - row.lo;
    row.hi = row.lo + min(to, keys), row.lo += min(from, keys);
    return row;
  }
};

// Plan shares out the units. Every warp makes it anew from the lengths, which is quicker
// than a launch. The whole warp makes each call.
struct Plan {
  const DecodeArgs& args;
  uint32_t total, share;  // of units: in all, and for a block

  // Load is the work of one key head of a sequence.
  struct Load {
    uint32_t tiles, units;  // the units are those of each tile, and some empty ones for the time that starting it takes
  };

  DEVICE explicit Plan(const DecodeArgs& args) : args(args), total(args.partials ? unitsBefore(args.sequences) : 0) {
    share = max(args.blocks.divide(total + args.blocks.value - 1), 1);
  }

  DEVICE Load loadOf(Span span) const {
    const uint32_t tiles = args.tileRows.divide(span.count * args.group.value + args.tileRows.value - 1);
    return {tiles, args.unitsOf(args.pages.table ? min(span.length + span.count, args.window) : args.window) + args.startUnits};
  }

  // unitsOfLane gives each lane those of one of the sequences from first up to end.
  DEVICE uint32_t unitsOfLane(uint32_t first, uint32_t end) const {
    const uint32_t sequence = first + threadIdx.x % kWarp;
    const Load load = loadOf(args.spanOf(min(sequence, end - 1)));
    return sequence < end ? args.keyHeads * load.tiles * load.units : 0;
  }

  DEVICE uint32_t unitsBefore(uint32_t sequence) const {
    uint32_t units = 0;
#pragma unroll 1
    for (uint32_t first = 0; first < sequence; first += 2 * kWarp) units += unitsOfLane(first, sequence) + unitsOfLane(first + kWarp, sequence);
    return warpSum(units);
  }

  // slotOf returns where the partial result goes that has a unit. An invariant call keeps one for each unit.
  // In another both the tiles and the blocks rise with the units, so their sum is a slot of its own.
  DEVICE uint32_t slotOf(uint32_t sequence, uint32_t keyHead, uint32_t tile, uint32_t unit) const {
    return args.invariant ? unit : (sequence * args.keyHeads + keyHead) * args.tiles + tile + unit / share;
  }

  // take returns the piece that starts at a unit and ends with its tile, or at end. It moves the unit past it.
  DEVICE Piece take(uint32_t& unit, uint32_t end) const {
    uint32_t sequence = 0, rest = unit;
    for (uint32_t passed = ~0u; passed == ~0u; sequence += __popc(passed)) {
      const uint32_t units = unitsOfLane(sequence, args.sequences);
      const bool before = lanePrefix(units, kWarp).before + units <= rest;
      passed = __ballot_sync(kAllLanes, before), rest -= warpSum(before ? units : 0);
    }
    const Span span = args.spanOf(sequence);
    const Load load = loadOf(span);
    const uint32_t item = rest / load.units, first = rest % load.units, count = min(load.units - first, end - unit);
    const uint32_t keyHead = item / load.tiles, tile = item % load.tiles, slot = slotOf(sequence, keyHead, tile, unit);
    unit += count;
    return {sequence, keyHead, tile, first << args.unitBits, (first + count) << args.unitBits, slot, span};
  }
};

// eachPiece calls attend with each piece of the block. Of whole tiles the last, which have the most keys, start first.
//
// A step is complete before the prior grid starts, as pages.cu says, so the plan need not wait for that grid.
// attend must, before it reads anything but the step.
template <class Attend> DEVICE void eachPiece(const DecodeArgs& args, Attend attend) {
  if (!args.pages.table) awaitPriorGrid();
  const auto whole = [&] {
    const uint32_t item = blockIdx.x / args.tiles, sequence = item / args.keyHeads;
    return Piece{sequence, item % args.keyHeads, args.tiles - 1 - blockIdx.x % args.tiles, 0, UINT32_MAX, 0, args.spanOf(sequence)};
  };
  const Plan plan(args);
  const uint32_t end = args.partials ? min((blockIdx.x + 1) * plan.share, plan.total) : blockIdx.x + 1;
#pragma unroll 1
  for (uint32_t unit = args.partials ? blockIdx.x * plan.share : blockIdx.x; unit < end;) attend(args.partials ? plan.take(unit, end) : (unit++, whole()));
  awaitPriorGrid();
}

// KeyRows finds the keys and values of one head of a sequence, up to a last key. A load in each step
// would queue behind those of the keys, so the lanes hold 32 consecutive pages, and share them by shuffles.
template <class T> struct KeyRows {
  const DecodeArgs& args;
  const uint32_t sequence, last;
  const T *const keys, *const values;
  uint32_t firstPlace, page;  // in the table, and the lane's own
  uint32_t highest = 0;       // of the pages so far

  DEVICE KeyRows(const DecodeArgs& args, const Piece& piece, uint32_t first, uint32_t last)
      : args(args), sequence(piece.sequence), last(last), keys(args.at<T>(kK, 0, piece.keyHead, 0)), values(args.at<T>(kV, 0, piece.keyHead, 0)) {
    loadPages(first);
  }

  DEVICE void loadPages(uint32_t key) {
    firstPlace = args.pages.size.divide(key);
    const uint32_t place = min(firstPlace + threadIdx.x % kWarp, args.pages.size.divide(last));
    page = args.pages.table ? args.pages.table[sequence * args.pages.width + place] : sequence;
  }

  struct Pair {
    const T *key, *value;
    bool found;  // whether the page is in range
  };

  // pairOf is for the whole warp, whose keys are at most 31 past first. The last key stands in for any past it.
  DEVICE Pair pairOf(uint32_t first, uint32_t past) {
    uint32_t place = min(first + past, last);
    const uint32_t row = args.pages.size.split(place);
    if (RARE(__any_sync(kAllLanes, place - firstPlace >= kWarp))) loadPages(first);
    const uint32_t own = __shfl_sync(kAllLanes, page, place - firstPlace);
    highest = max(highest, own);
    return {keys + args.operands[kK].offset(own, 0, row), values + args.operands[kV].offset(own, 0, row), !args.pages.table || own < args.pages.check.bound};
  }

  DEVICE void reportBadPage() const {
    if (args.pages.table) args.pages.check.allows(highest);
  }
};

template <class T> DEVICE const T* fromLane(const T* pointer, int lane) {
  return reinterpret_cast<const T*>(__shfl_sync(kAllLanes, reinterpret_cast<uintptr_t>(pointer), lane));
}
