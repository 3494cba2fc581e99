// The pattern of a·b. Each kernel runs twice: to count the entries of its rows, and then,
// with c, to write their columns.
//
// spgemm_short   Thread: a row. It keeps a row of few terms as a sorted list, and at the
//                first run puts any other into the bin for its number of terms.
// spgemm_listed  Block: a row whose terms fit in shared memory. It ranks their columns
//                through levels of bitmaps, so its time does not depend on the width of b.
// spgemm_marked  Block: a row of any length, with a bit for each column of a window.
//
// The bins list their rows in any order, which changes no result.
#include "spgemm/pattern_cuda.go.cuh"
#include "spgemm/terms.cuh"

struct Tally {
  unsigned long long found, longRows;  // entries so far; not 0 if a has a row longer than longRow
  unsigned long long listed[kBins], drawn[2 * kBins];
};
SAME_LAYOUT(tally, Tally);

struct PatternArgs {
  Lists a, b, c;  // c has no arrays while the rows are counted
  int32_t *lengths, *binned;
  Tally* tally;
  uint32_t rows, cols, binSize, bin;
  uint32_t words, longRow;  // the first of a block's bitmap
  uint32_t mostTerms[kBins];

  DEVICE bool counts() const { return !c.ptr; }
  DEVICE uint32_t rowsOfBin() const { return tally->listed[bin]; }
  DEVICE uint32_t rowAt(uint32_t i) const { return binned[size_t(bin) * binSize + i]; }
  // A pattern that has passed its capacity has no room in any row.
  DEVICE bool needs(uint32_t row) const { return counts() || rowOf(c, row).length() > 0; }
};
SAME_LAYOUT(patternArgs, PatternArgs);

// workOf is called by whole warps. It returns the terms of each lane's row, or the entries of
// that row of a if those are more. Past limit it may stop counting.
DEVICE uint32_t workOf(const PatternArgs& p, Run row, uint32_t limit) {
  const auto termsAt = [&](uint32_t e) { return rowOf(p.b, p.a.column(e)).length(); };
  const uint32_t lane = threadIdx.x % kWarp;
  uint32_t terms = 0;
  if (row.length() <= kShortTerms) {
#pragma unroll 4
    for (uint32_t e = row.from; e < row.to; e++) terms += termsAt(e);
  }
  for (uint32_t left = __ballot_sync(kAllLanes, row.length() > kShortTerms && row.length() <= limit); left; left &= left - 1) {
    const uint32_t owner = __ffs(left) - 1, to = __shfl_sync(kAllLanes, row.to, owner);
    uint32_t sum = 0;
    for (uint32_t e = __shfl_sync(kAllLanes, row.from, owner); e < to && sum <= limit; e += kAhead * kWarp) {
      uint32_t own = 0;
#pragma unroll
      for (int s = 0; s < kAhead; s++) own += e + s * kWarp + lane < to ? termsAt(e + s * kWarp + lane) : 0;
      sum += allReduce(own, kWarp);
    }
    if (lane == owner) terms = sum;
  }
  return max(terms, row.length());
}

// enlist is called by whole warps, and puts each lane's row into its bin, if it has one.
DEVICE void enlist(const PatternArgs& p, uint32_t row, int bin) {
  const uint32_t peers = __match_any_sync(kAllLanes, bin), before = bitsBelow(peers, threadIdx.x);
  uint32_t first = 0;
  if (bin >= 0 && before == 0) first = atomicAdd(p.tally->listed + bin, __popc(peers));
  first = __shfl_sync(kAllLanes, first, __ffs(peers) - 1);
  if (bin >= 0) p.binned[size_t(bin) * p.binSize + first + before] = row;
}

KERNEL(spgemm_short, PatternArgs, kShortThreads, 12) {
  __shared__ int32_t lists[kShortTerms][kShortThreads];
  const uint32_t row = blockIdx.x * kShortThreads + threadIdx.x;
  const Run entries = row < args.rows ? rowOf(args.a, row) : Run{};
  const uint32_t work = workOf(args, entries, args.counts() ? args.mostTerms[kBins - 2] : 0);
  if (args.counts()) {
    int bin = work > kShortTerms ? 0 : -1;
    for (int i = 0; i < kBins - 1; i++) bin += work > args.mostTerms[i];
    enlist(args, row, bin);
    if (entries.length() > args.longRow) args.tally->longRows = 1;
  }
  const bool isShort = row < args.rows && work <= kShortTerms;

  const auto list = [&](int i) -> int32_t& { return lists[i][threadIdx.x]; };
  int n = 0;
  for (uint32_t e = entries.from; isShort && e < entries.to; e++) {
    const Run terms = rowOf(args.b, args.a.column(e));
    int at = 0;
    for (uint32_t t = terms.from; t < terms.to; t++) {
      const int32_t col = args.b.column(t);
      while (at < n && list(at) < col) at++;
      if (at < n && list(at) == col) continue;
      for (int i = n++; i > at; i--) list(i) = list(i - 1);
      list(at) = col;
    }
  }
  if (args.counts()) {
    if (isShort) args.lengths[row] = n;
    blockSum<kShortThreads>(n);
    if (threadIdx.x == 0) atomicAdd(&args.tally->found, n);
    return;
  }
  const Run out = isShort ? rowOf(args.c, row) : Run{};
  for (uint32_t i = 0; i < out.length(); i++) args.c.col[out.from + i] = list(i);
}

// The bins do not depend on each other, so on sm_90 each launch lets the next one start at once.
// One of its blocks then waits for the launch before it, so that the last to end is the last in the stream.
struct Overlap {
#if __CUDA_ARCH__ >= 900
  DEVICE Overlap() { asm volatile("griddepcontrol.launch_dependents;"); }
  DEVICE ~Overlap() {
    if (blockIdx.x == 0) asm volatile("griddepcontrol.wait;" ::: "memory");
  }
#endif
};

extern __shared__ int32_t room[];

// eachColumn calls use(t, column) for the terms of a row, where open(run) narrows each row
// of b. It takes two words of room for each thread, and returns the number of terms.
template <class Open, class Use> DEVICE uint32_t eachColumn(const PatternArgs& p, uint32_t row, Open open, Use use) {
  int32_t* offsets = room + blockDim.x;
  return eachTerm(
      blockDim.x, room, p.a, p.b, rowOf(p.a, row), [&](uint32_t, Run run) { return open(run); },
      [&](uint32_t slot, Run pair, uint32_t first) { offsets[slot] = pair.from - first; },
      [&](const Steps& steps) {
        int32_t cols[kAhead];
#pragma unroll
        for (int s = 0; s < kAhead; s++) cols[s] = p.b.column(steps.has(s) ? offsets[steps.slots[s]] + steps.term(s) : 0);
#pragma unroll
        for (int s = 0; s < kAhead; s++) {
          if (steps.has(s)) use(steps.term(s), cols[s]);
        }
      });
}

// The first level has a bit for each value of the columns' high bits. A term's rank among
// those that are set is its word in the next level, which takes five more bits. So no level
// has more words than the row has terms, and the last rank is the term's place in the row.
KERNEL(spgemm_listed, PatternArgs, kMostThreads, 1) {
  [[maybe_unused]] const Overlap overlap;
  __shared__ int32_t lowest, highest;
  const uint32_t threads = blockDim.x;
  int32_t* cols = room + 2 * threads;
  uint32_t* bitmap = reinterpret_cast<uint32_t*>(cols + args.words);
  uint16_t *ranks = reinterpret_cast<uint16_t*>(bitmap + args.words), *places = ranks + args.words;
  uint64_t found = 0;
  for (uint32_t i = blockIdx.x, rows = args.rowsOfBin(); i < rows; i += gridDim.x, __syncthreads()) {
    const uint32_t row = args.rowAt(i);
    if (!args.needs(row)) continue;
    if (threadIdx.x == 0) lowest = INT32_MAX, highest = 0;
    int32_t lo = INT32_MAX, hi = 0;
    const uint32_t terms = eachColumn(
        args, row, [](Run run) { return run; }, [&](uint32_t t, int32_t col) { cols[t] = col, lo = min(lo, col), hi = max(hi, col); });
    lo = allReduce(lo, kWarp, [](int32_t x, int32_t y) { return min(x, y); });
    hi = allReduce(hi, kWarp, [](int32_t x, int32_t y) { return max(x, y); });
    if (threadIdx.x % kWarp == 0) atomicMin(&lowest, lo), atomicMax(&highest, hi);
    __syncthreads();
    lo = lowest;

    const uint32_t span = max(highest - lo, 0);
    int shift = 0;
    while (span >> shift >> 5 >= args.words) shift += 5;
    uint32_t n = (span >> shift >> 5) + 1;  // the words of a level, and then its set bits
    for (bool first = true; shift >= 0; shift -= 5, first = false) {
      const auto bitOf = [&](uint32_t t) {
        const uint32_t high = uint32_t(cols[t] - lo) >> shift;
        return first ? high : places[t] * 32 + high % 32;
      };
      for (uint32_t w = threadIdx.x; w < n; w += threads) bitmap[w] = 0;
      __syncthreads();
      for (uint32_t t = threadIdx.x; t < terms; t += threads) {
        const uint32_t bit = bitOf(t);
        atomicOr(bitmap + bit / 32, 1u << bit % 32);
      }
      __syncthreads();
      const uint32_t share = (n + threads - 1) / threads | 1;  // odd, so that lanes read different banks
      const Run own = {threadIdx.x * share, min(n, (threadIdx.x + 1) * share)};
      uint32_t set = 0;
      for (uint32_t w = own.from; w < own.to; w++) set += __popc(bitmap[w]);
      Prefix<uint32_t> rank = groupPrefix(set, threads);
      n = rank.total;
      if (shift == 0 && args.counts()) break;
      for (uint32_t w = own.from; w < own.to; w++) ranks[w] = rank.before, rank.before += __popc(bitmap[w]);
      __syncthreads();
      for (uint32_t t = threadIdx.x; t < terms; t += threads) {
        const uint32_t bit = bitOf(t);
        places[t] = ranks[bit / 32] + bitsBelow(bitmap[bit / 32], bit);
      }
      __syncthreads();
    }
    if (args.counts()) {
      if (threadIdx.x == 0) args.lengths[row] = n, found += n;
      continue;
    }
    for (uint32_t t = threadIdx.x; t < terms; t += threads) atomicExch(bitmap + places[t], cols[t]);
    __syncthreads();
    const Run out = rowOf(args.c, row);
    for (uint32_t e = threadIdx.x; e < out.length(); e += threads) args.c.col[out.from + e] = bitmap[e];
  }
  if (found > 0) atomicAdd(&args.tally->found, found);
}

// drain clears the words of a bitmap whose first bit is column lo, and returns how many bits
// were set. It writes their columns to out, as far as that has room.
DEVICE uint32_t drain(const PatternArgs& p, uint32_t* bitmap, uint32_t words, int32_t lo, Run out) {
  const uint32_t lane = threadIdx.x % kWarp, share = (words + blockDim.x - 1) / blockDim.x * kWarp;
  const uint32_t from = threadIdx.x / kWarp * share, to = min(words, from + share);
  uint32_t set = 0;
  for (uint32_t w = from + lane; w < to; w += kWarp) {
    set += __popc(bitmap[w]);
    if (p.counts()) bitmap[w] = 0;
  }
  const Prefix<uint32_t> rank = groupPrefix(set, blockDim.x);
  if (p.counts()) return rank.total;

  uint32_t place = out.from + __shfl_sync(kAllLanes, rank.before, 0);
  for (uint32_t first = from; first < to; first += kWarp) {
    uint32_t word = first + lane < to ? bitmap[first + lane] : 0;
    if (!__any_sync(kAllLanes, word)) continue;
    if (word) bitmap[first + lane] = 0;
    const Prefix<uint32_t> inStep = lanePrefix<uint32_t>(__popc(word), kWarp);
    if (inStep.total <= 6 * kWarp) {
      for (uint32_t at = place + inStep.before; word && at < out.to; word &= word - 1) p.c.col[at++] = lo + (first + lane) * 32 + __ffs(word) - 1;
    } else {  // The lanes share each word, so that they store side by side.
#pragma unroll 4
      for (uint32_t w = 0; w < kWarp; w++) {
        const uint32_t bits = __shfl_sync(kAllLanes, word, w), at = place + __shfl_sync(kAllLanes, inStep.before, w) + bitsBelow(bits, lane);
        if (bits >> lane & 1 && at < out.to) p.c.col[at] = lo + (first + w) * 32 + lane;
      }
    }
    place += inStep.total;
  }
  return rank.total;
}

KERNEL(spgemm_marked, PatternArgs, kMostThreads, 1) {
  [[maybe_unused]] const Overlap overlap;
  __shared__ uint32_t next;  // the least column past the window
  uint32_t* bitmap = reinterpret_cast<uint32_t*>(room + 2 * blockDim.x);
  const uint32_t width = args.words * 32, rows = args.rowsOfBin();
  for (uint32_t w = threadIdx.x; blockIdx.x < rows && w < args.words; w += blockDim.x) bitmap[w] = 0;
  eachTicket(rows, &args.tally->drawn[2 * args.bin + args.counts()], [&](uint32_t ticket) {
    const uint32_t row = args.rowAt(ticket);
    if (!args.needs(row)) return;
    const Run out = args.counts() ? Run{} : rowOf(args.c, row);
    uint32_t n = 0;
    // One hub can make a product dense. Once that must be refused, the other rows are not counted.
    const bool refused = __syncthreads_or(args.counts() && threadIdx.x == 0 && __ldcv(&args.tally->found) > INT32_MAX);
    for (uint32_t lo = 0; lo < args.cols && !refused;) {
      const uint32_t hi = min(lo + width, args.cols);
      if (threadIdx.x == 0) next = args.cols;
      __syncthreads();
      const auto inWindow = [&](Run run) {
        if (args.cols <= width) return run;
        const Run inside = clip(args.b, run, lo, hi);
        if (inside.to < run.to) atomicMin(&next, args.b.column(inside.to));
        return inside;
      };
      const uint32_t terms = eachColumn(args, row, inWindow, [&](uint32_t, uint32_t col) { atomicOr(bitmap + (col - lo) / 32, 1u << (col - lo) % 32); });
      if (terms > 0) n += drain(args, bitmap, (hi - lo + 31) / 32, lo, {out.from + n, out.to});
      lo = next;
      __syncthreads();
    }
    if (args.counts() && threadIdx.x == 0) args.lengths[row] = n, atomicAdd(&args.tally->found, n);
  });
}
