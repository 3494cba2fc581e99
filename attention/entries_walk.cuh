// How the entry-wise kernels share out a mask, and move the rows of operands.
//
// Sweep: one pass over all pieces, for some heads of one batch item.
// Group: `lanes` lanes that take one piece of a row for one head, kBatch entries
//        at a time, with all their gathers in flight at once. Neighbouring groups
//        have the heads of a piece, and then pieces of about the same length.
// Lane:  some columns of every row, and the scalar work of one entry of a batch.
//
// The pieces of a long row are joined in a tree, each node of which is added up,
// in order, by the last of its children to finish. So results repeat bit for bit.
#pragma once

#include "attention/dropout.cuh"
#include "internal/sparse/walk.cuh"

// Twins of form. A kernel for kAnyForm reads the form from its arguments.
enum Form : int32_t { kDot, kGAT, kGATv2, kAnyForm };

// Twins of role.
enum Role { kQ, kK, kV, kOut, kBias, kWeights, kLogSumExp, kSummary, kDOut, kDQ, kDK, kDV, kDBias, kDWeights, kProbabilities, kRoles };

// Twin of entryOperand.
struct Operand {
  char* data;                                // null if absent
  int64_t headStride, rowStride, colStride;  // in bytes
  uint32_t pitch, size;                      // rowStride, where that fits; the bytes of an element
};

// Twin of rowPiece.
struct alignas(16) Piece {
  int32_t row;
  uint32_t begin, end;  // entries, or tiles
  int32_t part;         // where its sum goes; negative if the piece is the whole row
};

// Twin of partJoin.
struct alignas(16) Join {
  int32_t first, count, counter;
  int32_t part;  // where their sum goes; negative if that is the whole row
};

// Twin of divisor.
struct Divisor {
  uint32_t value, inverse, shift, unused;

  DEVICE uint32_t divide(uint32_t n) const { return (uint64_t(__umulhi(n, inverse)) + n) >> shift; }
};

// Twin of entrySource. It has col, or else tiles.
struct Source {
  const Piece* pieces;
  const Join* joins;  // of each part
  const int32_t *col, *number;
  const int2* tiles;
  const uint32_t* shapes;
  uint32_t pieceCount, partCount, counterCount, unused;
};

// Twin of entryArgs.
struct EntryArgs {
  Source source;
  void* parts;         // [items][parts][lanes] of a pass's Sum
  uint32_t* arrivals;  // [items][counters] of zeros
  Operand operands[kRoles];
  Batch<kRoles> batch;
  DropoutArgs dropout;
  Scalar scale, slope, gain;
  Divisor blocks, sweeps, together;  // in a sweep; in a batch item; heads in a sweep
  Divisor group;
  uint32_t lanes, laneBits, width, valueWidth;
  Form form;
};

constexpr int kEntryThreads = 128;

// A Variant is what a kernel knows when it is compiled.
//
// Packed: a lane has 16 adjacent bytes of each row, which must be whole, aligned
//         packs. Otherwise it has 8 columns, a group's width apart.
// Plain:  there is no bias and no dropout, and the mask is a pattern.
template <class Element, Form Formula, bool Packed, bool Plain, int Entries> struct Variant {
  using T = Element;
  using F = Compute<T>;
  static constexpr Form kForm = Formula;
  static constexpr bool kPacked = Packed, kPlain = Plain;
  static constexpr int kBatch = Entries, V = Packed ? kPack<T> : 8;
};

// Entries is a batch, as one lane sees it.
template <int Batch> struct Entries {
  int32_t others[Batch];  // the column of each entry
  int32_t other;          // that of the lane's own; negative if the piece has run out
  uint32_t number;        // its place in a bias

  DEVICE bool listed() const { return other >= 0; }
};

// Gathered is a matrix whose rows are contiguous, and under 4 GiB apart.
template <class U> struct Gathered {
  const U* data;
  uint32_t pitch;

  DEVICE const U* row(uint32_t i) const { return reinterpret_cast<const U*>(reinterpret_cast<const char*>(data) + uint64_t(i) * pitch); }
};

// stepped is element i of a vector whose stride is in bytes.
template <class U> DEVICE U& stepped(U* first, uint32_t i, int64_t stride) {
  return *reinterpret_cast<U*>(reinterpret_cast<char*>(first) + i * stride);
}

template <class Variant> struct Walker : Variant {
  using typename Variant::F, typename Variant::T;
  using Variant::kBatch, Variant::kPacked, Variant::kPlain, Variant::V;
  using Columns = Pack<T, V>;
  struct Wide {
    F at[V];
  };

  const EntryArgs& args;
  const uint32_t lanes = args.lanes, member = threadIdx.x & (lanes - 1), slot = threadIdx.x % kBatch;
  const uint32_t firstColumn = kPacked ? member * V : member;
  uint32_t head, item;  // The heads are those that the pass writes.
  Piece piece;
  bool active;  // A group past the last piece only keeps its warp company.

  DEVICE explicit Walker(const EntryArgs& args) : args(args) {
    const uint32_t sweep = args.blocks.divide(blockIdx.x), block = blockIdx.x - sweep * args.blocks.value;
    const uint32_t unit = block * (kEntryThreads >> args.laneBits) + (threadIdx.x >> args.laneBits);
    const uint32_t place = args.together.divide(unit), batchItem = args.sweeps.divide(sweep);
    item = (sweep - place) * args.together.value + unit;
    head = item - batchItem * args.sweeps.value * args.together.value;
    active = place < args.source.pieceCount;
    piece = active ? sameBits<Piece>(__ldg(reinterpret_cast<const int4*>(args.source.pieces + place))) : Piece{0, 0, 0, -1};
    if (const int role = threadIdx.x; role < kRoles) starts()[role] = args.batch.offset(role, batchItem) * args.operands[role].size;
    __syncthreads();
    awaitEarlier();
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

  // load reads the lane's columns, which start at p. Past the width they are zero.
  DEVICE Columns load(const T* p, uint32_t width, bool wanted = true) const {
    Columns columns;
    if constexpr (kPacked) {
      columns = sameBits<Columns>(wanted & (firstColumn < width) ? *reinterpret_cast<const int4*>(p) : make_int4(0, 0, 0, 0));
    } else {
#pragma unroll
      for (int i = 0; i < V; i++) columns.at[i] = wanted & (firstColumn + i * lanes < width) ? p[i * lanes] : T(0.f);
    }
    return columns;
  }

  DEVICE Wide loadRow(Role role, uint32_t ofHead, uint32_t row, uint32_t width) const {
    const Columns columns = load(at(role, ofHead, row) + firstColumn, width);
    Wide wide;
#pragma unroll
    for (int i = 0; i < V; i++) wide.at[i] = widen(columns.at[i]);
    return wide;
  }

  // storeRow writes factor·values to the piece's row, if the role is there.
  template <class U = T> DEVICE void storeRow(Role role, uint32_t width, const F* values, F factor) const {
    if (!has(role)) return;
    U* row = at<U>(role, head, piece.row);
    if constexpr (kPacked && sizeof(U) == sizeof(T)) {
      Columns columns;
#pragma unroll
      for (int i = 0; i < V; i++) columns.at[i] = narrow<T>(factor * values[i]);
      if (firstColumn < width) __stcs(reinterpret_cast<int4*>(row + firstColumn), sameBits<int4>(columns));
    } else {
#pragma unroll
      for (int i = 0; i < V; i++) {
        const uint32_t column = firstColumn + (kPacked ? i : i * lanes);
        if (column < width) stepped(row, column, args.operands[role].colStride) = narrow<U>(factor * values[i]);
      }
    }
  }

  // vote has bit j set if the condition holds of entry j of the batch.
  DEVICE uint32_t vote(bool condition) const { return __ballot_sync(kAllLanes, condition) >> (threadIdx.x % kWarp - slot); }

  // gather reads the rows of the listed entries that were voted for. The others are zero.
  DEVICE void gather(Columns (&rows)[kBatch], const Gathered<T>& from, uint32_t width, const Entries<kBatch>& entries, uint32_t voted = kAllLanes) const {
#pragma unroll
    for (int j = 0; j < kBatch; j++) rows[j] = load(from.row(entries.others[j]), width, (entries.others[j] >= 0) & (voted >> j & 1));
  }

  // Cursor is what is left of the piece.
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
      cursor.next += kBatch;
      entries.other = e < piece.end ? __ldg(source.col + e) : -1;
      entries.number = !kPlain && source.number && e < piece.end ? __ldg(source.number + e) : e;
    } else {
      while (!cursor.bits && cursor.next < piece.end) {
        const int2 tile = __ldg(source.tiles + cursor.next++);
        cursor.firstOfTile = tile.x * kWarp;
        cursor.bits = __ldg(source.shapes + size_t(tile.y) * kWarp + piece.row % kWarp);
      }
      uint32_t own = 0;
#pragma unroll
      for (int j = 0; j < kBatch; j++) {
        if (j == slot) own = cursor.bits;
        cursor.bits &= cursor.bits - 1;
      }
      entries.other = own ? cursor.firstOfTile + __ffs(own) - 1 : -1;
      entries.number = 0;
    }
    return entries;
  }

  // forEachBatch goes on, in all lanes, until the warp's longest piece has ended.
  template <class Body> DEVICE void forEachBatch(Body body) const {
    Cursor cursor = {piece.begin, 0, 0};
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

  // addParts has several parts in flight at once, and reads them past L1.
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
    bool holds = active;
    for (int32_t part = piece.part; __any_sync(kAllLanes, part >= 0);) {
      Sum* parts = static_cast<Sum*>(args.parts) + size_t(item) * source.partCount * lanes + member;
      Join node = {};
      if (part >= 0) {
        node = source.joins[part];
        parts[size_t(part) * lanes] = sum;
      }
      __syncwarp();
      const bool last = part >= 0 && member == 0 && arrive(args.arrivals + size_t(item) * source.counterCount + node.counter, node.count - 1);
      const bool adds = __shfl_sync(kAllLanes, int(last), 0, lanes);
      if (__any_sync(kAllLanes, adds)) acquire();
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
