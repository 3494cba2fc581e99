// The terms of a row of a·b, shared out evenly over a block.
//
// A pair is an entry (i, k) of a with the part of b's row k that is wanted. A block
// opens a pair for each of its threads, and numbers their terms by a prefix sum. Each
// warp then takes a run of those, a term to a lane, however long the rows of b are.
#pragma once

#include "internal/kernel/scan.cuh"
#include "internal/kernel/shuffle.cuh"
#include "internal/sparse/bisect.cuh"

// Lists is a CSR structure.
struct Lists {
  int32_t *ptr, *col;
  const int32_t* number;  // an entry's place among the values; null if its own

  DEVICE uint32_t start(uint32_t row) const { return __ldg(ptr + row); }
  DEVICE int32_t column(uint32_t e) const { return __ldg(col + e); }
  DEVICE uint32_t numberOf(uint32_t e) const { return number ? __ldg(number + e) : e; }
};

// Run is the entries [from, to).
struct Run {
  uint32_t from, to;

  DEVICE uint32_t length() const { return to - from; }
};

DEVICE Run rowOf(const Lists& m, uint32_t row) { return {m.start(row), m.start(row + 1)}; }

// clip narrows a run to the columns [lo, hi). Its two bisections wait for memory together.
DEVICE Run clip(const Lists& m, Run run, int32_t lo, int32_t hi) {
  Run at = {run.from, run.from};
  for (uint32_t left = run.length(); left > 0; left /= 2) {
    const uint32_t half = (left + 1) / 2;
    const int32_t first = m.column(at.from + half - 1), second = m.column(at.to + half - 1);
    at.from += first < lo ? half : 0, at.to += second < hi ? half : 0;
  }
  return at;
}

DEVICE uint32_t bitsBelow(uint32_t word, uint32_t bit) { return __popc(word & ((1u << bit % 32) - 1)); }

// warpOr is called by whole warps.
DEVICE uint32_t warpOr(uint32_t bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(kAllLanes, bits);
#else
  return allReduce(bits, kWarp, [](uint32_t x, uint32_t y) { return x | y; });
#endif
}

// A warp takes kAhead steps of 32 terms at a time, so that their loads overlap.
constexpr int kAhead = 4;

struct Steps {
  uint32_t first, stop;    // the number of the warp's first term, and the end of its share
  uint32_t slots[kAhead];  // of the pair of the lane's term, or past the end of some pair
  uint32_t lasts[kAhead];  // a bit for each lane whose term is followed by another pair's

  DEVICE uint32_t term(int s) const { return first + s * kWarp + threadIdx.x % kWarp; }
  DEVICE bool has(int s) const { return term(s) < stop; }
  DEVICE bool anyHas(int s) const { return first + s * kWarp < stop; }
};

// eachTerm is called by all threads of the block, for a run of a's entries, and returns the number
// of terms. A block of one warp meets them in order. ends has a word of shared memory for each thread.
//
//   open(e, run)             returns the pair of entry e and that run of b. Its length() counts its terms.
//   keep(slot, pair, first)  stores a pair that has terms. The first of those has that number.
//   use(steps)               is called by whole warps.
template <class Open, class Keep, class Use>
DEVICE uint32_t eachTerm(uint32_t threads, int32_t* ends, const Lists& a, const Lists& b, Run entries, Open open, Keep keep, Use use) {
  const auto barrier = [&] { threads == kWarp ? __syncwarp() : __syncthreads(); };
  const uint32_t lane = threadIdx.x % kWarp, warp = threads == kWarp ? 0 : threadIdx.x / kWarp;
  // A pair takes two loads that depend on each other, so those start one and two rounds early.
  const auto columnAt = [&](uint32_t e) { return e + threadIdx.x < entries.to ? a.column(e + threadIdx.x) : -1; };
  const auto runOf = [&](int32_t k) { return k >= 0 ? rowOf(b, k) : Run{}; };
  int32_t k = columnAt(entries.from + threads);
  Run next = runOf(columnAt(entries.from));
  uint32_t done = 0;  // The rows of b are distinct, so the terms are under 2³¹.
  for (uint32_t e = entries.from; e < entries.to; e += threads) {
    const Run run = next;
    next = runOf(k), k = columnAt(e + 2 * threads);
    decltype(open(e, run)) pair = {};
    if (run.length() > 0) pair = open(e + threadIdx.x, run);
    // The low half counts the terms, and the high half the pairs that have any.
    const Prefix<uint64_t> counts = groupPrefix(uint64_t(pair.length() > 0) << 32 | pair.length(), threads);
    const uint32_t terms = counts.total, pairs = counts.total >> 32;
    if (pair.length() > 0) {
      const uint32_t slot = counts.before >> 32, first = done + uint32_t(counts.before);
      keep(slot, pair, first);
      ends[slot] = slot + 1 < pairs ? first + pair.length() : UINT32_MAX;  // No step reaches that.
    }
    barrier();

    const uint32_t share = (terms + threads - 1) / threads * kWarp;
    Steps steps = {done + warp * share, done + min(terms, (warp + 1) * share)};
    uint32_t slot = warp > 0 && steps.anyHas(0) ? firstFrom(ends, 0, pairs - 1, steps.first + 1) : 0;  // of a step's first term
    for (; steps.anyHas(0); steps.first += kAhead * kWarp) {
#pragma unroll
      for (int s = 0; s < kAhead; s++) {
        const uint32_t last = ends[min(slot + lane, pairs - 1)] - 1 - (steps.first + s * kWarp);
        steps.lasts[s] = warpOr(last < kWarp ? 1u << last : 0);
        steps.slots[s] = slot + bitsBelow(steps.lasts[s], lane);
        slot += __popc(steps.lasts[s]);
      }
      use(steps);
    }
    done += terms;
    barrier();
  }
  return done;
}

// eachTicket calls body(ticket) for the block's share of count jobs, whose costs differ. The
// first is that of its own number, and it draws each other when it is free.
template <class Body> DEVICE void eachTicket(uint64_t count, unsigned long long* drawn, Body body) {
  __shared__ uint64_t next;
  for (uint64_t ticket = blockIdx.x; ticket < count; ticket = next) {
    body(ticket);
    __syncthreads();
    if (threadIdx.x == 0) next = gridDim.x + atomicAdd(drawn, 1);
    __syncthreads();
  }
}
