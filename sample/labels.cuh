// Running sums in one launch, and on them the ranks of a set of keys, whose work and memory
// follow the number of keys and not their range.
#pragma once

#include "internal/kernel/arrival.cuh"
#include "internal/kernel/scan.cuh"
#include "internal/sparse/each.cuh"
#include "sample/cuda.go.cuh"

// Sums has a number from each thread of a launch. A tile is the threads of a block. The
// sum before a thread is its tile's base, plus a part that the thread itself must store.
struct Sums {
  uint64_t *bases, *total;
  uint32_t* arrivals;

  // add returns that part. All threads of the tiles that hold the first n make the call.
  DEVICE uint64_t add(uint64_t own, int64_t n) const {
    const uint32_t tiles = (n + kEachThreads - 1) / kEachThreads;
    const Prefix<uint64_t> inTile = groupPrefix(own, kEachThreads);
    if (tiles == 1) {
      if (threadIdx.x == 0) bases[0] = 0, *total = inTile.total;
      return inTile.before;
    }
    if (threadIdx.x == 0) bases[blockIdx.x] = inTile.total;
    if (blockArrivesLast<Writers::kFirstThread>(arrivals, tiles - 1)) {
      const uint32_t each = (tiles + kEachThreads - 1) / kEachThreads, lo = threadIdx.x * each, hi = min(lo + each, tiles);
      uint64_t sum = 0;
      for (uint32_t i = lo; i < hi; i++) sum += __ldcg(bases + i);
      Prefix<uint64_t> runs = groupPrefix(sum, kEachThreads);
      for (uint32_t i = lo; i < hi; i++) {
        const uint64_t tile = __ldcg(bases + i);
        bases[i] = runs.before, runs.before += tile;
      }
      if (threadIdx.x == 0) *total = runs.total;
    }
    return inTile.before;
  }
  DEVICE uint64_t base(uint32_t i) const { return bases[i / kEachThreads]; }
};

// tileIsPast tells whether the block has none of the first n threads.
DEVICE bool tileIsPast(int64_t n) { return int64_t(blockIdx.x) * kEachThreads >= n; }

// Word has a bit for each of 32 keys in two sets: those that entries have reached, and those
// that are known since targets have them. A key is fresh if it is only reached.
struct alignas(16) Word {
  uint32_t reached, known;
  uint64_t before;  // the fresh keys in the low half, and the known ones in the high half
};

// Round ranks the keys by their bits from shift on. In the first round a key's word is given by the
// bits above its digit. In a later one it is the key's rank in the round before, so there are no
// more words than keys. Only the last round, whose shift is 0, has known keys.
struct Round {
  Word* words;
  Sums sums;
  int64_t size, shift;  // size is the room in words

  DEVICE uint32_t bitOf(uint64_t key) const { return 1u << (key >> shift) % kWarp; }

  DEVICE void clear(int64_t word) const {
    if (word < size) words[word] = {};
  }

  DEVICE void mark(uint32_t word, uint64_t key, bool ofTarget) const {
    uint32_t* set = ofTarget && shift == 0 ? &words[word].known : &words[word].reached;
    if (!(*set & bitOf(key))) atomicOr(set, bitOf(key));  // Hubs, which most entries name, soon cost no atomic.
  }

  // census counts the keys before each of the first n words, and takes a thread for each.
  DEVICE void census(int64_t n) const {
    if (tileIsPast(n)) return;
    const int64_t i = eachIndex();
    const Word w = i < n ? words[i] : Word{};
    const uint64_t before = sums.add(uint64_t(__popc(w.known)) << 32 | __popc(w.reached & ~w.known), n);
    if (i < n) words[i].before = before;
  }
  DEVICE uint32_t fresh() const { return *sums.total; }

  // rank returns that of a fresh key among the fresh, or the complement of that of a known key among the known.
  DEVICE int32_t rank(uint32_t word, uint64_t key) const {
    const Word w = words[word];
    const uint64_t before = sums.base(word) + w.before;
    const uint32_t bit = bitOf(key), lower = bit - 1;
    return w.known & bit ? ~(uint32_t(before >> 32) + __popc(w.known & lower)) : uint32_t(before) + __popc(w.reached & ~w.known & lower);
  }
};
static_assert(1 << kRoundBits == kWarp && sizeof(Word) == kWordBytes);
