// How the entry-wise kernels share out a mask, and move the rows of operands.
//
// Traversal:  one pass over all the segments of the rows, for some heads of one batch item.
// Lane group: `lanes` lanes that take one segment for one head, kBatch entries at a
//             time, with all their gathers in flight at once. Neighbouring groups have
//             the heads of one segment, and then segments of about the same length.
// Turn:       a group takes several short segments, one after another, which spares all but
//             the first the wait for a block to start and for the segment's bounds.
// Lane:       some columns of every row, and the scalar work of one entry of a batch.
//
// The partial sums of a long row are reduced in a tree, each node of which is added up,
// in order, by the last of its children to finish. So results repeat bit for bit.
#pragma once

#include "attention/internal/entrywise/args.cuh"
#include "attention/internal/modify/none.cuh"
#include "internal/kernel/arrival.cuh"
#include "internal/kernel/dependent.cuh"

// A Variant is what a kernel knows when it is compiled, as variants.go explains.
// A lane's runs of columns are a lane group's width apart.
template <class Element, class OneOfScores, int Run, int Runs, int Batch, int Turns, bool Plain, class TheModifier = Unmodified> struct Variant {
  using T = Element;
  using F = Compute<T>;
  using Scores = OneOfScores;
  using Modifier = TheModifier;
  static constexpr int kRun = Run, kRuns = Runs, V = Run * Runs, kBatch = Batch, kTurns = Turns;
  static constexpr bool kPlain = Plain, kModified = Modifier::kModifies;
  static_assert(Run == 1 || Run == kPack<T>, "a run is one element or one pack");
  static_assert(kWarp % Batch == 0, "a warp holds whole batches");
};

// Entries is a batch, as one lane sees it.
template <int Batch> struct Entries {
  int32_t others[Batch];  // the column of each entry
  int32_t other;          // that of the lane's own; negative if the segment has run out
  uint32_t place, number;  // its place in the pattern that is walked, and in a bias

  DEVICE bool listed() const { return other >= 0; }
};

// Stored is a lane's columns of a row, as they were loaded.
template <class T, int V> struct Stored {
  Pack<T, V> pack;

  DEVICE Compute<T> operator[](int i) const { return widen(pack.at[i]); }
};

// The upper bfloat16 of a word takes one instruction this way, and two by widen.
template <int V> struct Stored<bf16, V> {
  uint32_t words[V / 2];

  DEVICE float operator[](int i) const { return sameBits<float>(i % 2 ? words[i / 2] & 0xffff0000u : words[i / 2] << 16); }
};

// Gathered is a matrix whose rows are contiguous, and under 4 GiB apart.
template <class U> struct Gathered {
  const U* data;
  uint32_t pitch;

  // Written so it is one instruction. From data + i·pitch the compiler makes three.
  DEVICE U* row(uint32_t i) const {
    uint64_t address;
    asm("{ .reg .b32 lo, hi; mov.b64 {lo, hi}, %3; mad.lo.cc.u32 lo, %1, %2, lo; madc.hi.u32 hi, %1, %2, hi; mov.b64 %0, {lo, hi}; }"
        : "=l"(address) : "r"(i), "r"(pitch), "l"(__cvta_generic_to_global(data)));
    return static_cast<U*>(__cvta_global_to_generic(address));
  }
};

// stepped is element i of a vector whose stride is in bytes.
template <class U> DEVICE U& stepped(U* first, uint32_t i, int64_t stride) {
  return *reinterpret_cast<U*>(reinterpret_cast<char*>(first) + i * stride);
}

// storeOnce is a streaming store, which leaves L2 to the gathered rows.
template <class U, int N> DEVICE void storeOnce(U* p, const Pack<U, N>& run) {
  using Word = Bits<sizeof(run)>;
  const auto words = sameBits<Pack<Word, sizeof(run) / sizeof(Word)>>(run);
  Word* place = reinterpret_cast<Word*>(p);
#pragma unroll
  for (const Word& word : words.at) __stcs(place++, word);
}

template <class Variant> struct Walker : Variant {
  using typename Variant::F, typename Variant::T;
  using Variant::kBatch, Variant::kRun, Variant::kRuns, Variant::kPlain, Variant::V;
  using Columns = Stored<T, V>;
  using RunBits = Bits<sizeof(T) * kRun>;
  struct Wide {
    F at[V];
  };

  const EntryArgs& args;
  const uint32_t lanes = args.lanes, member = threadIdx.x & (lanes - 1), slot = threadIdx.x % kBatch;
  const uint32_t firstColumn = member * kRun;
  uint32_t head, item;  // The heads are those that the pass writes.
  uint32_t firstTurn;
  Segment segment;

  // Each lane of a group fetches the segment of one turn, so that all wait for memory together.
  DEVICE explicit Walker(const EntryArgs& args) : args(args) {
    const uint32_t traversal = args.blocks.divide(blockIdx.x), block = blockIdx.x - traversal * args.blocks.value;
    const uint32_t unit = block * (kEntryThreads >> args.laneBits) + (threadIdx.x >> args.laneBits);
    const uint32_t slot = args.together.divide(unit), batchItem = args.traversals.divide(traversal);
    item = (traversal - slot) * args.together.value + unit;
    head = item - batchItem * args.traversals.value * args.together.value;
    const uint32_t last = lastTurn(), singles = args.source.singles;
    const uint32_t place = slot >= singles ? slot + ((((slot - singles) >> args.turnBits) * last + member) << args.turnBits) : member == last ? slot : ~0u;
    const Segment own = member <= last && place < args.source.segmentCount ? segmentAt(place) : Segment{0, 0, 0, kNoSegment};
    if (const int role = threadIdx.x; role < kRoles) starts()[role] = args.batch.offset(role, batchItem) * args.operands[role].size;
    __syncthreads();
    if (Variant::kTurns > 1 && member > 0 && slot >= singles && own.begin < own.end) prefetch(args.source.col, own.begin), prefetch(args.source.number, own.begin);
    firstTurn = __all_sync(kAllLanes, slot < singles) ? last : 0;
    segments()[threadIdx.x] = own;
    __syncwarp();
    awaitPriorGrid();
  }

  DEVICE static void prefetch(const int32_t* list, uint32_t i) {
    if (list) asm volatile("prefetch.global.L2 [%0];" ::"l"(list + i));
  }

  DEVICE static Segment* segments() {
    __shared__ Segment memory[kEntryThreads];
    return memory;
  }

  DEVICE uint32_t lastTurn() const { return Variant::kTurns > 1 ? args.turns - 1 : 0; }
  DEVICE void take(uint32_t turn) { segment = segments()[threadIdx.x - member + turn]; }

  // A group past the last segment only takes part in its warp's shuffles.
  DEVICE bool active() const { return segment.part != kNoSegment; }

  DEVICE bool onDevice() const { return !kPlain && args.source.bands; }

  DEVICE Segment segmentAt(uint32_t place) const {
    if (onDevice()) return {int32_t(args.source.firstRow + place / args.source.cuts), 0, 0, args.source.cuts > 1 ? int32_t(place) : -1};
    if (!args.source.segments) return {int32_t(place), 0, 0, -1};
    return sameBits<Segment>(__ldg(reinterpret_cast<const int4*>(args.source.segments + place)));
  }

  // follow gives the segment its tiles in the plane of an item of the queries, if the mask is made on the device.
  DEVICE void follow(uint32_t queryItem) {
    if (!onDevice() || !active()) return;
    const Source& source = args.source;
    const uint2 band = source.bands[size_t(source.planes.of(queryItem / source.heads, queryItem % source.heads)) * source.bandCount + (segment.row - source.firstRow) / kSide];
    const uint32_t length = (band.y - band.x + source.cuts - 1) / source.cuts, cut = segment.part < 0 ? 0 : segment.part - segment.row * source.cuts;
    segment.begin = min(band.x + cut * length, band.y), segment.end = min(segment.begin + length, band.y);
  }

  // starts has where the block's batch item starts in each operand, in bytes.
  DEVICE static int64_t* starts() {
    __shared__ int64_t memory[kRoles];
    return memory;
  }

  DEVICE bool has(Role role) const { return args.operands[role].data; }

  template <class U = T> DEVICE U* at(Role role, uint32_t ofHead, uint32_t row) const {
    const Operand& operand = args.operands[role];
    return reinterpret_cast<U*>(operand.data + (starts()[role] + ofHead * operand.headStride + row * operand.rowStride));
  }

  template <class U = T> DEVICE Gathered<U> gathered(Role role, uint32_t ofHead, uint32_t column) const {
    return {at<U>(role, ofHead, 0) + column, args.operands[role].pitch};
  }

  // load reads the lane's columns, which start at p, if bit j of voted is set.
  // Otherwise, and past the width, they are zero.
  template <bool Once> DEVICE Columns load(const T* p, uint32_t width, uint32_t voted, int j) const {
    RunBits runs[kRuns];
#pragma unroll
    for (int r = 0; r < kRuns; r++) {
      const RunBits* run = reinterpret_cast<const RunBits*>(p) + r * lanes;
      const uint32_t wanted = firstColumn + r * lanes * kRun < width ? voted : 0;
      runs[r] = wanted & 1 << j ? (Once ? loadOnce(run) : *run) : RunBits{};
    }
    return sameBits<Columns>(runs);
  }

  // loadRow reads a row that is not gathered, and so need not stay in the caches.
  DEVICE Wide loadRow(Role role, uint32_t ofHead, uint32_t row, uint32_t width) const {
    const Columns columns = load<true>(at(role, ofHead, row) + firstColumn, width, 1, 0);
    Wide wide;
#pragma unroll
    for (int i = 0; i < V; i++) wide.at[i] = columns[i];
    return wide;
  }

  // storeRow writes factor·values to the segment's row, if the role is there.
  template <class U = T> DEVICE void storeRow(Role role, uint32_t width, const F* values, F factor) const {
    if (!has(role)) return;
    U* row = at<U>(role, head, segment.row);
#pragma unroll
    for (int r = 0; r < kRuns; r++) {
      const uint32_t column = firstColumn + r * lanes * kRun;
      Pack<U, kRun> run;
#pragma unroll
      for (int i = 0; i < kRun; i++) run.at[i] = narrow<U>(factor * values[r * kRun + i]);
      U* place = kRun > 1 ? row + column : &stepped(row, column, args.operands[role].colStride);
      if (column < width) storeOnce(place, run);
    }
  }

  // vote has bit j set if the condition holds of entry j of the batch.
  DEVICE uint32_t vote(bool condition) const { return __ballot_sync(kAllLanes, condition) >> (threadIdx.x % kWarp - slot); }

  // gather reads the rows of the entries that were voted for. The others are zero.
  DEVICE void gather(Columns (&rows)[kBatch], const Gathered<T>& from, uint32_t width, const Entries<kBatch>& entries, uint32_t voted) const {
#pragma unroll
    for (int j = 0; j < kBatch; j++) rows[j] = load<false>(from.row(entries.others[j]), width, voted, j);
  }

  // Cursor is what is left of the segment.
  struct Cursor {
    uint32_t next, bits;  // bits: the row's entries in the tile before next
    int32_t firstOfTile;
  };

  // fetch takes a batch off the cursor, and returns the lane's own entry.
  DEVICE Entries<kBatch> fetch(Cursor& cursor) const {
    const Source& source = args.source;
    Entries<kBatch> entries;
    if (kPlain || !source.tiles) {
      const uint32_t e = cursor.next + slot;
      cursor.next += kBatch, entries.place = e;
      entries.other = e < segment.end ? __ldg(source.col + e) : -1;
      entries.number = source.number && e < segment.end ? __ldg(source.number + e) : e;
    } else {
      while (!cursor.bits && cursor.next < segment.end) {
        const Tile tile = sameBits<Tile>(__ldg(reinterpret_cast<const int2*>(source.tiles + cursor.next++)));
        cursor.firstOfTile = tile.col * kSide;
        cursor.bits = __ldg(source.shapes + size_t(tile.shape) * kSide + uint32_t(segment.row) % kSide);
      }
      uint32_t own = 0;
#pragma unroll
      for (int j = 0; j < kBatch; j++) {
        if (j == slot) own = cursor.bits;
        cursor.bits &= cursor.bits - 1;
      }
      entries.other = own ? cursor.firstOfTile + __ffs(own) - 1 : -1;
      entries.place = entries.number = 0;
    }
    return entries;
  }

  // forEachBatch goes on, in all lanes, until the warp's longest segment has ended.
  template <class Body> DEVICE void forEachBatch(Body body) const {
    Cursor cursor = {segment.begin, 0, 0};
    Entries<kBatch> next = fetch(cursor);
#pragma unroll 1
    while (__any_sync(kAllLanes, next.listed())) {
      Entries<kBatch> entries = next;
      next = fetch(cursor);
#pragma unroll
      for (int j = 0; j < kBatch; j++) entries.others[j] = __shfl_sync(kAllLanes, entries.other, j, kBatch);
      body(entries);
    }
  }

  // addParts has several partial sums in flight at once, and reads them past L1.
  template <class Sum> DEVICE void addParts(Sum& sum, const Sum* parts, uint32_t count) const {
    constexpr int kWords = sizeof(Sum) / sizeof(int4), kAtOnce = kWords <= 2 ? 4 : kWords <= 4 ? 2 : 1;
#pragma unroll 1
    for (uint32_t first = 0; first < count; first += kAtOnce) {
      int4 words[kAtOnce][kWords];
#pragma unroll
      for (int i = 0; i < kAtOnce * kWords; i++) {
        words[i / kWords][i % kWords] = __ldcg(reinterpret_cast<const int4*>(parts + min(first + i / kWords, count - 1) * lanes) + i % kWords);
      }
#pragma unroll
      for (int i = 0; i < kAtOnce; i++) {
        if (first + i < count) sum.merge(sameBits<Sum>(words[i]));
      }
    }
  }

  // join tells whether sum has become that of the whole row, for this group to store.
  template <class Sum> DEVICE bool join(Sum& sum) const {
    const Source& source = args.source;
    bool holds = active();
    for (int32_t part = segment.part; __any_sync(kAllLanes, part >= 0);) {
      Sum* parts = static_cast<Sum*>(args.parts) + size_t(item) * source.partCount * lanes + member;
      Join node = {};
      if (part >= 0) {
        node = onDevice() ? Join{segment.row * int32_t(source.cuts), int32_t(source.cuts), segment.row, -1} : source.joins[part];
        parts[size_t(part) * lanes] = sum;
      }
      __syncwarp();
      const bool last = part >= 0 && member == 0 && releaseArrival(args.arrivals + size_t(item) * source.counterCount + node.counter, node.count - 1);
      const bool adds = __shfl_sync(kAllLanes, int(last), 0, lanes);
      if (__any_sync(kAllLanes, adds)) acquireArrivals();
      __syncwarp();
      if (adds) {
        sum = Sum::zero();
        addParts(sum, parts + size_t(node.first) * lanes, node.count);
      }
      holds = holds && (part < 0 || adds);
      part = adds ? node.part : -1;
    }
    return holds;
  }
};

// runPass keeps the join out of its loop, and ends each turn with __syncwarp. Else the compiler cannot tell that
// a warp has converged, and the gathers take a third more instructions. So the segments that
// need a join are singles: each is alone in its group, in the last turn.
template <class Pass> DEVICE void runPass(const EntryArgs& args) {
  Pass pass(args);
  typename Pass::Sum sum;
#pragma unroll 1
  for (uint32_t turn = pass.firstTurn;;) {
    pass.take(turn), sum = pass.sumSegment();
    __syncwarp(), pass.take(turn);  // again, so that it holds no registers meanwhile
    if (turn++ == pass.lastTurn()) break;
    if (pass.active()) pass.finish(sum);
    __syncwarp();
  }
  if (pass.join(sum)) pass.finish(sum);
}
