// The kernels that go row by row, before and after those of the tensor cores.
//
// flash_statistics prepares the backward pass. A block has a band of queries, with four or eight lanes for each.
//
// flash_repair_PASS ends a pass. The tensor cores multiply the pairs that are no entries by 0, which a NaN or
// an infinity survives. So marked rows are computed again by a guarded launch, with zeros for such inputs. That gives its usual bits
// to a row that has none among its entries. Here a warp takes a marked row entry by entry, and stores it if it has.
#include "attention/internal/flash/args.cuh"

#if __CUDA_ARCH__ >= 900
// Run is a lane's eight columns of a row.
struct Run {
  float at[8] = {};

  DEVICE float dot(const Run& other) const {
    float sum = 0;
    EACH(i, 8) sum = fmaf(at[i], other.at[i], sum);
    return sum;
  }

  DEVICE void add(float factor, const Run& x) { EACH(i, 8) at[i] += factor * x.at[i]; }
  DEVICE void scale(float factor) { EACH(i, 8) at[i] *= factor; }
  DEVICE bool finite() const { return dot({}) == 0; }

  // allNaN tells that of the warp's row, which no further term can then change.
  DEVICE bool allNaN(uint32_t width) const {
    bool all = true;
    EACH(i, 8) all &= isnan(at[i]);
    return __all_sync(kAllLanes, all || 8 * laneIndex() >= width);
  }
};

template <class T> DEVICE Run loadRun(const FlashArgs& args, Operand o, uint32_t item, uint32_t row, uint32_t run = laneIndex()) {
  Pack<T, 8> pack = {};
  if (8 * run < args.widthOf(o)) pack = reinterpret_cast<const Pack<T, 8>*>(args.rowOf(o, item, row))[run];
  Run wide;
  EACH(i, 8) wide.at[i] = widen(pack.at[i]);
  return wide;
}

template <class T> DEVICE void storeRun(const FlashArgs& args, Operand o, uint32_t item, uint32_t row, const Run& wide, float factor, uint32_t run = laneIndex()) {
  Pack<T, 8> pack;
  EACH(i, 8) pack.at[i] = narrow<T>(wide.at[i] * factor);
  if (8 * run < args.widthOf(o)) reinterpret_cast<Pack<T, 8>*>(args.rowOf(o, item, row))[run] = pack;
}

// It goes backwards: L2 then has what the forward pass wrote last, and keeps what is read next.
template <class T, int Rows> DEVICE void statistics(const FlashArgs& args) {
  constexpr int kLanes = kRowThreads / Rows;
  const uint32_t number = gridDim.x - 1 - blockIdx.x, item = number / args.bands, first = number % args.bands * Rows;
  const uint32_t row = threadIdx.x / kLanes, lane = threadIdx.x % kLanes, query = min(first + row, args.queries - 1);
  awaitPriorGrid();
  const Span range = args.range(item, first + row);
  const double natural = args.logSumExp(item, query);
  float delta = 0;
  for (uint32_t run = lane; run < args.valueWidth / 8; run += 2 * kLanes) {
    EACH(i, 2) delta += loadRun<T>(args, kOut, item, query, run + i * kLanes).dot(loadRun<T>(args, kDOut, item, query, run + i * kLanes));
  }
  delta = allReduceUp(delta, 1, kLanes);
  if (natural == -INFINITY) delta = 0;
  if (args.dLogSumExp) delta -= args.dLogSumExp[uint64_t(item) * args.queries + query];
  const bool exists = query == first + row;
  // No block of keys writes the dQ of a band without entries.
  for (uint32_t run = lane; exists && range.empty() && run < args.width / 8; run += kLanes) storeRun<T>(args, kDQ, item, query, {}, 0, run);
  if (lane == 0) {
    auto& to = args.statisticsOf<Rows>(item, first);
    const float logSumExp = natural * kPreciseLog2E;
    to.logSumExp[placeOf(row)] = range.empty() ? 0 : isModerate(logSumExp) ? logSumExp : NAN;
    to.delta[placeOf(row)] = range.empty() ? 0 : delta, to.ranges[row] = range;
    if (args.means && exists) args.means[uint64_t(item) * args.queries + query] = delta;
  }
  if (threadIdx.x >= kWarp) return;
  const Span hull = Band<Rows>([&](uint32_t row) { return args.range(item, first + row); }).hull();
  if (threadIdx.x == 0) args.hulls[number] = hull;
  Reach::note<kBlockRows>(args.reachesOf(item), first / Rows, hull);
}

// Repair is a warp's work on one row.
template <class T> class Repair {
  const FlashArgs& args;
  bool needed = false;  // whether the lane has met what the tensor cores cannot take

  DEVICE Run load(Operand o, uint32_t item, uint32_t row) {
    const Run run = loadRun<T>(args, o, item, row);
    needed |= !run.finite();
    return run;
  }

  DEVICE float score(const Run& q, const Run& k) const { return __fmul_rn(allReduce(q.dot(k), kWarp), args.factor()); }
  DEVICE bool keeps(uint32_t item, uint32_t query, uint32_t key) const { return !args.dropout.draw || args.dropout.keeps(item, query, key); }

  // An Entry adds nothing if its score is −Inf, and nothing of the values if dropout takes it out.
  struct Entry {
    bool counts, kept;
    float p, dS;
  };

  DEVICE Entry entry(uint32_t item, uint32_t query, uint32_t key, const Run& q, const Run& dOut, const Run& k, const Run& v) {
    const float delta = args.bandRows == 64 ? args.statisticsOf<64>(item, query).delta[placeOf(query % 64)] : args.statisticsOf<128>(item, query).delta[placeOf(query % 128)];
    const double logSumExp = args.logSumExp(item, query) * kPreciseLog2E;
    const float high = logSumExp, low = fabsf(high) < 0x1p44f ? logSumExp - high : 0;  // Past that the rest is noise.
    const float s = score(q, k), p = exp2f(s - high - low), dP = allReduce(dOut.dot(v), kWarp) * float(args.dropout.gain);
    const bool kept = keeps(item, query, key);
    needed |= !isModerate(high) || !isfinite(high + delta);
    return {s != -INFINITY, kept, p, p * ((kept ? dP : 0) - delta)};
  }

 public:
  DEVICE explicit Repair(const FlashArgs& args) : args(args) {}

  DEVICE void out(uint32_t item, uint32_t query) {
    const Span range = args.range(item, query);
    const Run q = load(kQ, item, query);
    const float sink = args.sinks ? __fmul_rn(args.sinks[item], kLog2E) : -INFINITY;
    float top = fmaxf(sink, -FLT_MAX), sum = exp2f(sink - top);
    Run sums;
    for (uint32_t key = range.lo; key < range.hi && !isnan(sum); key++) {
      const Run k = load(kK, item, key), v = load(kV, item, key);
      const float s = score(q, k);
      if (s == -INFINITY) continue;
      // An infinite sum stays so, however far it shrinks.
      if (const float shrink = fmaxf(exp2f(top - s), FLT_MIN); s > top) sums.scale(shrink), sum *= shrink, top = s;
      const float p = exp2f(s - top);
      sum += p;
      if (keeps(item, query, key)) sums.add(p, v);
    }
    load(kOut, item, query);
    if (!__any_sync(kAllLanes, needed || isnan(sum) || !isModerate(top))) return;
    storeRun<T>(args, kOut, item, query, sums, sum == 0 ? 0 : float(args.dropout.gain) / sum);
    if (laneIndex() == 0 && args.operands[kLogSumExp].data) args.logSumExp(item, query) = naturalLog(top, sum);
  }

  DEVICE void dQ(uint32_t item, uint32_t query) {
    const Span range = args.range(item, query);
    const Run q = load(kQ, item, query), dOut = load(kDOut, item, query);
    Run sums;
    for (uint32_t key = range.lo; key < range.hi; key++) {
      const Run k = load(kK, item, key);
      if (const Entry e = entry(item, query, key, q, dOut, k, load(kV, item, key)); e.counts) sums.add(e.dS, k);
      if (key % 8 == 0 && sums.allNaN(args.width)) {
        needed = true;
        break;
      }
    }
    load(kDQ, item, query);
    if (__any_sync(kAllLanes, needed)) storeRun<T>(args, kDQ, item, query, sums, args.scale);
  }

  DEVICE void dKAndDV(uint32_t first, uint32_t key) {
    const Run k = load(kK, first, key), v = load(kV, first, key);
    const Span bands = args.reachesOf(first)[key / kBlockRows].bands();
    Run dK, dV;
    bool settled = bands.empty();
    for (uint32_t item = first; !settled && item < first + args.group.value; item++) {
      for (uint32_t from = bands.lo * args.bandRows; !settled && from < bands.hi * args.bandRows; from += kWarp) {
        for (uint32_t rows = __ballot_sync(kAllLanes, args.range(item, from + laneIndex()).has(key)); rows; rows &= rows - 1) {
          const uint32_t query = from + __ffs(rows) - 1;
          const Run q = load(kQ, item, query), dOut = load(kDOut, item, query);
          const Entry e = entry(item, query, key, q, dOut, k, v);
          if (e.counts) dK.add(e.dS, q);
          if (e.counts && e.kept) dV.add(e.p, dOut);
        }
        needed |= settled = dK.allNaN(args.width) && dV.allNaN(args.valueWidth);
      }
    }
    load(kDK, first, key), load(kDV, first, key);
    if (__any_sync(kAllLanes, needed)) storeRun<T>(args, kDK, first, key, dK, args.scale), storeRun<T>(args, kDV, first, key, dV, args.dropout.gain);
  }
};

// eachMarkedRow calls f with an item and a row of a result. A block takes the rows of a mark.
template <class F> DEVICE void eachMarkedRow(const FlashArgs& args, Operand o, F f) {
  static_assert(kRowThreads == kMarkRows * kWarp);
  const uint32_t stride = ofKeys(o) ? args.group.value : 1, marks = args.marksOfHead(o);
  for (uint64_t mark = blockIdx.x; mark < uint64_t(args.items / stride) * marks; mark += gridDim.x) {
    const uint32_t item = mark / marks * stride, row = mark % marks * kMarkRows + threadIdx.x / kWarp;
    if (row < args.rowsOf(o) && args.markOf(o, item, row)) f(item, row);
  }
}

template <class T, bool Backward> DEVICE void repair(const FlashArgs& args) {
  awaitPriorGrid();
  if (args.idle()) return;
  if constexpr (Backward) {
    eachMarkedRow(args, kDQ, [&](uint32_t item, uint32_t row) { Repair<T>(args).dQ(item, row); });
    eachMarkedRow(args, kDK, [&](uint32_t item, uint32_t row) { Repair<T>(args).dKAndDV(item, row); });
  } else {
    eachMarkedRow(args, kOut, [&](uint32_t item, uint32_t row) { Repair<T>(args).out(item, row); });
  }
}
#else
template <class T, int Rows> DEVICE void statistics(const FlashArgs&) { __trap(); }
template <class T, bool Backward> DEVICE void repair(const FlashArgs&) { __trap(); }
#endif

#define ROW_KERNELS(T)                                                                      \
  KERNEL(flash_statistics_64_##T, FlashArgs, kRowThreads, 3) { statistics<T, 64>(args); }   \
  KERNEL(flash_statistics_128_##T, FlashArgs, kRowThreads, 3) { statistics<T, 128>(args); } \
  KERNEL(flash_repair_forward_##T, FlashArgs, kRowThreads, 1) { repair<T, false>(args); }   \
  KERNEL(flash_repair_backward_##T, FlashArgs, kRowThreads, 1) { repair<T, true>(args); }
ROW_KERNELS(f16)
ROW_KERNELS(bf16)
