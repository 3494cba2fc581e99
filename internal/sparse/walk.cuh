// reduceRows: one sum for each row of a structure, whatever the rows' lengths.
//
// Sweep: one pass over all entries, for one tile of columns of one batch item.
// Block: a range of consecutive entries, the same number for every block. The
//        rows of a block are neighbours, so they share gathered rows in L1.
// Warp:  an equal share of that range, in rounds.
// Group: `lanes` lanes that take kBatch consecutive entries in each round, and
//        have all their gathers in flight at once.
// Lane:  some columns of the tile, summed in registers.
//
// A row may start and end anywhere. Its parts are joined across groups by
// shuffles, across warps in shared memory, and across blocks by the last of
// them to finish. Each join has a fixed order, so results repeat bit for bit.
//
// An Op says what is summed:
//
//   kBatch, kOwn    entries in a batch, and how many of them each lane fetches
//   kLanes          split.lanes, if that is known at compile time, or else 0
//   Sum             a lane's part of a row, in whole 32-bit words
//   zero()          the sum of nothing
//   merge(a, b)     a += b
//   fetch(e)        the lane's kOwn entries from e on; asked for a round early
//   gather(keys, e) issues the loads for the group's batch, which starts at e
//   add(sum, t, j)  sum += term j of what was gathered
//   store(row, sum), storeEmpty(row)
#pragma once

#include "internal/kernel/arrival.cuh"
#include "internal/sparse/count.cuh"
#include "internal/sparse/walk.go.cuh"

extern __shared__ int4 dynamicShared[];

// Split is sparse.Split: how a sweep's entries are shared out.
struct Split {
  uint32_t lanes;   // in a group; a power of two
  uint32_t chunk;   // entries for a warp, or with padding the most; whole rounds
  uint32_t blocks;  // in a sweep
  uint32_t tiles;   // sweeps in a batch item
  Count count;
  uint32_t round, waveRound;  // entries in a round of a warp, and of the sweep's warps that run at once

  DEVICE uint32_t block() const { return blockIdx.x % blocks; }
  DEVICE uint32_t tile() const { return blockIdx.x / blocks % tiles; }
  DEVICE uint32_t item() const { return blockIdx.x / blocks / tiles; }
};

// Share is a block's part of the entries that there are. If those of a padded structure would
// not fill the GPU, the chunks are shorter.
struct Share {
  uint32_t block, entries, chunk;

  DEVICE Share(const Split& split, const Rows& rows) : block(split.block()), entries(split.count.of(rows)), chunk(split.chunk) {
    if (split.count.onDevice) chunk = min(chunk, (entries + split.waveRound - 1) / split.waveRound * split.round);
  }
  DEVICE uint32_t blockEntries() const { return blockDim.x / kWarp * chunk; }
  // The first entry of the block's warp, or the end of all if there are fewer.
  DEVICE uint32_t start(uint32_t warp) const {
    const uint64_t first = uint64_t(block) * blockEntries() + warp * chunk;
    return first < entries ? first : entries;
  }
};

// Place is where a thread stands. Lanes is split.lanes, or 0 to read that.
template <int Lanes> struct Place {
  int lanes;
  int lane = threadIdx.x % kWarp;
  int member = lane & (lanes - 1);  // in its group
  int leader = lane - member;       // the lane where the group starts

  DEVICE explicit Place(const Split& split) : lanes(Lanes ? Lanes : split.lanes) {}
};

// ownWarp shuffles so that the compiler sees that what depends on it is uniform.
DEVICE int ownWarp() { return __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0); }

// Walk is sparse.Walk.
struct Walk {
  Rows rows;
  Split split;
  void* parts;         // [grid][2][lanes] of Sum: what a block has of its first and last row
  uint32_t* arrivals;  // [grid] of zeros: the blocks of the row that ends there
  uint64_t* swaps;     // [grid][words of Sum][lanes] of zeros, for a row in two blocks; or null
};

// Best is a Sum that keeps the largest value and its entry. NaN is the largest
// of all, and in a tie the first entry wins.
template <class F> struct Best {
  F value;
  uint32_t entry;

  DEVICE static Best none() { return {F(-INFINITY), UINT32_MAX}; }
  DEVICE void merge(const Best& other) {
    const bool ahead = other.value > value || other.value != other.value;
    const bool behind = value > other.value || value != value;
    if (ahead == behind ? other.entry < entry : ahead) *this = other;
  }
};

// eachWord applies f to each 32-bit word of v.
template <class V, class F> DEVICE V eachWord(const V& v, F f) {
  static_assert(sizeof(V) % 4 == 0, "a shuffle moves whole words");
  uint32_t words[sizeof(V) / 4];
  memcpy(words, &v, sizeof(V));
#pragma unroll
  for (uint32_t& word : words) word = f(word);
  V out;
  memcpy(&out, words, sizeof(V));
  return out;
}

// either is ?: by words, which compiles to selects where a struct's would branch.
template <class V> DEVICE V either(bool condition, const V& yes, const V& no) {
  uint32_t words[sizeof(V) / 4], i = 0;
  memcpy(words, &yes, sizeof(V));
  return eachWord(no, [&](uint32_t word) { return i++, condition ? words[i - 1] : word; });
}

// fromLane returns the v of a lane, which is taken modulo the warp.
template <class V> DEVICE V fromLane(const V& v, int lane) {
  return eachWord(v, [=](uint32_t word) { return __shfl_sync(kAllLanes, word, lane); });
}

// ofBatch returns entry j of the group's batch, of which a lane holds K. In a
// wide group the lanes hold the batch several times over.
template <int Batch, class V, int K> DEVICE V ofBatch(const V (&own)[K], int j) {
  if constexpr (Batch == K) {
    return own[j];
  } else {
    return __shfl_sync(kAllLanes, own[j % K], j / K, Batch / K);
  }
}

// inAnyLane returns the bits that some lane has set, or on older cards all.
DEVICE uint32_t inAnyLane(uint32_t bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(kAllLanes, bits);
#else
  return UINT32_MAX;
#endif
}

// With Branches the warp skips what a row's end takes wherever no group has one. That pays for
// large sums in few groups.
template <class Op, bool Branches> class RowReducer : Place<Op::kLanes> {
  using Base = Place<Op::kLanes>;
  using Base::lanes, Base::lane, Base::member, Base::leader;
  using Sum = typename Op::Sum;
  static constexpr int kBatch = Op::kBatch, kOwn = Op::kOwn;
  static_assert(kWarp % kBatch == 0 && kBatch % kOwn == 0, "a batch lies within one mark");

  // Crossing is a row that several blocks have entries of.
  struct Crossing {
    int32_t row;  // negative if there is none
    uint32_t firstBlock, lastBlock;
  };
  enum End { kFirstRow, kLastRow };
  struct Shared {
    Crossing crossing[2];
    int32_t firstRow[kWarp];  // the first to end in each warp; negative if none does
  };

  const Op& op;
  const Walk& walk;
  const Rows& rows = walk.rows;
  const Split& split = walk.split;
  const int warp = ownWarp();

  DEVICE static Shared& shared() {
    __shared__ Shared memory;
    return memory;
  }
  // What a warp has of the first row that ends in it, and of the one left open.
  DEVICE Sum& warpPart(int w, End end) const {
    return reinterpret_cast<Sum*>(dynamicShared)[(2 * w + end) * lanes + member];
  }
  DEVICE Sum* blockPart(uint32_t block, End end) const {
    const uint64_t inGrid = blockIdx.x - split.block() + block;
    return static_cast<Sum*>(walk.parts) + (2 * inGrid + end) * lanes + member;
  }

  // joinGroups gives the first group the sum of all groups, and the others zero.
  DEVICE void joinGroups(Sum& sum) const {
#pragma unroll
    for (int d = kWarp / 2; d > 0; d /= 2) {
      if (d < lanes) break;
      op.merge(sum, fromLane(sum, lane + d));
    }
    if (leader > 0) sum = op.zero();
  }

  // findCrossing looks for a row that has entries on both sides of a block's edge.
  DEVICE Crossing findCrossing(const Share& share, uint32_t edge) const {
    if (edge == 0 || edge >= share.entries) return {-1, 0, 0};
    const int32_t row = rows.rowOf(edge);
    const uint32_t first = rows.ptr[row], last = rows.ptr[row + 1] - 1;
    return {first < edge ? row : -1, first / share.blockEntries(), last / share.blockEntries()};
  }

  // endRows adds a round in which rows end. Of the groups only the first holds a
  // sum, before and after. `seen` tells that a row has ended in this warp before.
  template <class Terms>
  DEVICE void endRows(Sum& sum, const Terms& terms, uint32_t ends, const int32_t (&ownRows)[kOwn], bool seen) const {
    // A group's first row may have started in the groups before it.
    const uint32_t laterEnds = ends & (ends - 1), firstEnd = ends ^ laterEnds;
    const int32_t firstRow = ofBatch<kBatch>(ownRows, 0);
    const uint32_t anyEnds = Branches ? inAnyLane(ends) : UINT32_MAX;
    Sum first = op.zero();
#pragma unroll
    for (int j = 0; j < kBatch; j++) {
      op.add(sum, terms, j);
      if (!(anyEnds >> j & 1)) continue;
      if (j > 0) {
        const int32_t row = ofBatch<kBatch>(ownRows, j);
        if (laterEnds >> j & 1) op.store(row, sum);
      }
      first = either(j == 0 || firstEnd >> j & 1, sum, first);
      sum = either(ends >> j & 1, op.zero(), sum);
    }
    // Scan the open sums, starting again at each group where a row ends.
    const unsigned enders = __ballot_sync(kAllLanes, ends && member == 0) & ((2u << leader) - 1);
    const int reach = leader - (enders ? 31 - __clz(enders) : 0);
#pragma unroll
    for (int d = 1; d < kWarp; d *= 2) {
      if (d < lanes) continue;
      const Sum before = fromLane(sum, lane - d);
      if (d <= reach) op.merge(sum, before);
    }
    // The last group's sum comes round to the first, for the next round.
    sum = fromLane(sum, lane - lanes);
    if (leader > 0) {
      op.merge(first, sum);
      sum = op.zero();
    }
    if (ends && (seen || enders != 1u << leader)) {
      op.store(firstRow, first);
    } else if (ends) {
      warpPart(warp, kFirstRow) = first;
      if (member == 0) shared().firstRow[warp] = firstRow;
    }
  }

  // What a last round adds after the last entry belongs to no row, and is dropped.
  DEVICE void walkChunk(const Share& share) const {
    const uint32_t stop = share.start(warp + 1), round = kWarp / lanes * kBatch;
    const uint32_t inRound = leader / lanes * kBatch, inBatch = member * kOwn % kBatch;
    uint32_t e = share.start(warp);
    Sum sum = op.zero();
    bool seen = false, spread = false;  // spread: every group holds a part of sum
    if (e < stop) {
      auto keys = op.fetch(e + inRound + inBatch);
      Mark next = rows.mark(e + inRound);
      for (; e < stop; e += round) {
        const uint32_t batch = e + inRound;
        const Mark mark = next;
        const auto terms = op.gather(keys, batch);
        keys = op.fetch(batch + round + inBatch);
        next = rows.mark(batch + round);

        const uint32_t ends = mark.ends >> batch % kWarp & ((1u << kBatch) - 1);
        if (!__any_sync(kAllLanes, ends)) {
#pragma unroll
          for (int j = 0; j < kBatch; j++) op.add(sum, terms, j);
          spread = true;
          continue;
        }
        int32_t ownRows[kOwn];
#pragma unroll
        for (int k = 0; k < kOwn; k++) ownRows[k] = rows.rowOfRank(min(mark.rankOf(batch + inBatch + k), rows.count - 1));
        if (spread) joinGroups(sum);
        endRows(sum, terms, ends, ownRows, seen);
        seen = true, spread = false;
      }
    }
    if (spread) joinGroups(sum);
    if (leader == 0) warpPart(warp, kLastRow) = sum;
    if (!seen && lane == 0) shared().firstRow[warp] = -1;
  }

  // openBefore adds what the warps before w have of the row that is open there.
  // It tells whether that row reaches back to the start of the block.
  DEVICE bool openBefore(int w, Sum& sum) const {
    while (--w >= 0) {
      op.merge(sum, warpPart(w, kLastRow));
      if (shared().firstRow[w] >= 0) return false;
    }
    return true;
  }

  // swap is handOver for a row in two blocks, in one round trip where that takes three.
  // Each word is exchanged with a tag of its block. The block that is second at the first
  // word finishes the row. At a word where it was first, the other is on its way.
  DEVICE void swap(End end, const Crossing& crossing, const Sum& part) const {
    constexpr int kWords = sizeof(Sum) / 4;
    auto* slots = reinterpret_cast<unsigned long long*>(walk.swaps) + (blockIdx.x - split.block() + crossing.lastBlock) * kWords * lanes + member;
    const uint64_t ownTag = 1 + end, otherTag = 2 - end;
    unsigned long long got[kWords] = {};
    int k = 0;
    if (leader == 0) eachWord(part, [&](uint32_t word) { return got[k] = atomicExch(slots + k * lanes, ownTag << 32 | word), k++; });
    if (!__shfl_sync(kAllLanes, got[0] != 0, 0) || leader > 0) return;
    k = 0;
    const Sum other = eachWord(part, [&](uint32_t) {
      volatile unsigned long long* slot = slots + k * lanes;
      unsigned long long tagged = got[k++];
      while (tagged >> 32 != otherTag) tagged = *slot;
      *slot = 0;
      return uint32_t(tagged);
    });
    Sum sum = either(end == kLastRow, part, other);
    op.merge(sum, either(end == kLastRow, other, part));
    op.store(crossing.row, sum);
  }

  // handOver leaves the block's part of a crossing row for the last of its
  // blocks to finish, which adds them all.
  DEVICE void handOver(End end, const Sum& part) const {
    const Crossing crossing = shared().crossing[end];
    const uint32_t others = crossing.lastBlock - crossing.firstBlock;
    if constexpr (sizeof(Sum) <= kMostSwapBytes) {
      if (others == 1 && walk.swaps) return swap(end, crossing, part);
    }
    if (leader == 0) *blockPart(split.block(), end) = part;
    __syncwarp();
    uint32_t* arrivals = walk.arrivals + (blockIdx.x - split.block() + crossing.lastBlock);
    if (!__any_sync(kAllLanes, lane == 0 && releaseArrival(arrivals, others))) return;
    acquireArrivals();
    __syncwarp();
    Sum sum = op.zero();
#pragma unroll 4
    for (uint32_t b = crossing.firstBlock + leader / lanes; b <= crossing.lastBlock; b += kWarp / lanes) {
      const uint32_t* word = reinterpret_cast<const uint32_t*>(blockPart(b, b == crossing.lastBlock ? kFirstRow : kLastRow));
      op.merge(sum, eachWord(sum, [&](uint32_t) { return __ldcg(word++); }));
    }
    joinGroups(sum);
    if (leader == 0) op.store(crossing.row, sum);
  }

  DEVICE void joinWarps() const {
    const int warps = blockDim.x / kWarp;
    // A warp finishes the first row that ends in it. The last warp then hands
    // over the row that is left open.
    for (int w = warp; w <= (warp == warps - 1 ? warps : warp); w++) {
      const End end = w < warps ? kFirstRow : kLastRow;
      const int32_t row = end == kFirstRow ? shared().firstRow[w] : shared().crossing[end].row;
      if (row < 0) continue;
      Sum sum = end == kFirstRow ? warpPart(w, kFirstRow) : op.zero();
      const bool fromStart = openBefore(w, sum);
      if (end == kLastRow || (fromStart && shared().crossing[kFirstRow].row >= 0)) {
        handOver(end, sum);
      } else if (leader == 0) {
        op.store(row, sum);
      }
    }
  }

  DEVICE void storeEmptyRows() const {
    const uint32_t groups = blockDim.x / lanes;
#pragma unroll 2
    for (int64_t i = filledRows(rows) + int64_t(split.block()) * groups + threadIdx.x / lanes; i < rows.count;
         i += int64_t(split.blocks) * groups) {
      op.storeEmpty(rows.rowOfRank(i));
    }
  }

 public:
  DEVICE RowReducer(const Op& op, const Walk& walk) : Base(walk.split), op(op), walk(walk) {}

  DEVICE void run() const {
    const Share share(split, rows);
    if (threadIdx.x < 2) shared().crossing[threadIdx.x] = findCrossing(share, share.start(threadIdx.x * (blockDim.x / kWarp)));
    __syncwarp();
    awaitPriorGrid();
    walkChunk(share);
    storeEmptyRows();
    __syncthreads();
    joinWarps();
  }
};

template <bool Branches = false, class Op> DEVICE void reduceRows(const Op& op, const Walk& walk) { RowReducer<Op, Branches>(op, walk).run(); }
