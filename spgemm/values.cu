// The values of a·b at the entries of c.
//
// spgemm_few     Lane group: a row that is short in a and in c. A lane seeks its column
//                in each row of b. Any other row is listed for one of the next two.
// spgemm_pieces  Warp: up to kPieceEntries of a row of c, with their sums in shared
//                memory. Lanes whose terms meet at one entry take turns.
// spgemm_slices  Warp: a slice of a long row of a. Many warps then add to each entry,
//                so they add integers, whose order changes nothing.
//
// The first two add an entry's terms in the order of a's columns.
#include "internal/sparse/rows.cuh"
#include "spgemm/terms.cuh"
#include "spgemm/values_cuda.go.cuh"

// Job is a piece or a slice, which is one of the parts of a row.
struct Job {
  uint32_t row, part, parts;
};

struct Agenda {
  unsigned long long heavy, light, slices, drawn;  // The first two count pieces.
};
SAME_LAYOUT(agenda, Agenda);

template <class T> struct ValueArgs {
  Lists a, b, c;
  Values<T> x, y, z;  // of a, b and c
  Batch<3> batch;
  Job *heavy, *light, *slices;  // The light pieces go down from the end of the heavy ones' list.
  Agenda* agenda;
  int32_t* peaks;            // for each item and entry of c
  unsigned long long* sums;  // the same, for each limb
  int64_t items;
  uint32_t rows, entries, blocks;  // of c, with its padding; of spgemm_few, for an item
  Phase phase;
};
SAME_LAYOUT(valueArgs, ValueArgs<f32>);

// Item is the matrices of one head.
template <class T> struct Item {
  const ValueArgs<T>& p;
  Values<T> x, y, z;

  DEVICE Item(const ValueArgs<T>& p, int64_t item) : p(p), x(p.x), y(p.y), z(p.z) {
    if (item > 0) x = x.from(p.batch.offset(0, item)), y = y.from(p.batch.offset(1, item)), z = z.from(p.batch.offset(2, item));
  }
  DEVICE Compute<T> ofA(uint32_t e) const { return x.data ? widen(x[p.a.numberOf(e)]) : 1; }
  DEVICE Compute<T> ofB(uint32_t e) const { return y.data ? widen(y[p.b.numberOf(e)]) : 1; }
  DEVICE void set(uint32_t e, Compute<T> sum) const { z[p.c.numberOf(e)] = narrow<T>(sum); }
};

DEVICE uint32_t partsOf(uint32_t n, uint32_t most) { return (n + most - 1) / most; }

// partOf cuts a run into parts of like length.
DEVICE Run partOf(Run run, uint32_t part, uint32_t parts) {
  if (parts == 1) return run;
  const uint32_t length = run.length() / parts, longer = run.length() % parts, from = run.from + part * length + min(part, longer);
  return {from, from + length + (part < longer)};
}

// seek returns the entry of a run that has the column, or else the run's end.
DEVICE uint32_t seek(const Lists& m, Run run, int32_t col) {
  const uint32_t at = firstFrom(m.col, run.from, run.to, col);
  return at < run.to && m.column(at) == col ? at : run.to;
}

// seekAll seeks a column in a run at each step, with their loads in flight together. It leaves the
// entry that has the column in run.from, and tells whether there is one. A run may be empty.
DEVICE void seekAll(bool (&found)[kAhead], const Lists& m, Run (&runs)[kAhead], const int32_t (&cols)[kAhead]) {
  bool isOpen = true;
#pragma unroll
  for (int s = 0; s < kAhead; s++) found[s] = false;
  while (isOpen) {
    int32_t middles[kAhead];
#pragma unroll
    for (int s = 0; s < kAhead; s++) middles[s] = runs[s].length() > 0 ? m.column((runs[s].from + runs[s].to) / 2) : 0;
    isOpen = false;
#pragma unroll
    for (int s = 0; s < kAhead; s++) {
      const uint32_t middle = (runs[s].from + runs[s].to) / 2;
      if (runs[s].length() == 0) continue;
      if (middles[s] <= cols[s]) runs[s].from = middle + (middles[s] < cols[s]);
      if (middles[s] >= cols[s]) runs[s].to = middle;
      found[s] = middles[s] == cols[s], isOpen |= runs[s].length() > 0;
    }
  }
}

// piecesOf is called by whole warps. It cuts a row into pieces that fit, and into more where a sample of its
// pairs shows many terms for each entry, as a hub has in a gradient. The cut changes no result.
template <class T> DEVICE uint32_t piecesOf(const ValueArgs<T>& p, Run factors, Run out) {
  constexpr uint32_t kSamples = 16, kPieceTerms = 1 << 14;
  const uint32_t step = factors.length() / kSamples;
  uint64_t terms = 0;
  if (uint64_t(factors.length()) * out.length() > kPieceTerms) {
#pragma unroll
    for (uint32_t i = 0; i < kSamples; i += kFewLanes) {
      terms += min(rowOf(p.b, p.a.column(factors.from + (i + threadIdx.x % kFewLanes) * step)).length(), out.length());
    }
  }
  terms = allReduce(terms, kFewLanes) * step;
  return max(partsOf(out.length(), kPieceEntries), uint32_t(min(terms / kPieceTerms, uint64_t(out.length() / kLeastPiece))));
}

template <class T> DEVICE void few(const ValueArgs<T>& p) {
  const uint32_t item = blockIdx.x / p.blocks, block = blockIdx.x % p.blocks, lane = threadIdx.x % kFewLanes;
  const Item<T> m(p, item);
  const uint32_t row = block * (kFewThreads / kFewLanes) + threadIdx.x / kFewLanes;
  const Run factors = row < p.rows ? rowOf(p.a, row) : Run{}, out = row < p.rows ? rowOf(p.c, row) : Run{};
#pragma unroll 1
  for (uint64_t e = p.c.start(p.rows) + uint64_t(block) * kFewThreads + threadIdx.x; e < p.entries; e += uint64_t(p.blocks) * kFewThreads) {
    m.z[e] = narrow<T>(0);  // the padding
  }
  const bool isFew = uint64_t(partsOf(out.length(), kFewLanes)) * (factors.length() + 1) <= kFewSteps;
  const bool isLong = factors.length() > kLongRow;
  if (item == 0 && !__all_sync(kAllLanes, isFew)) {
    const uint32_t pieces = piecesOf(p, factors, out), parts = isFew ? 0 : isLong ? partsOf(factors.length(), kSliceEntries) : pieces;
    const bool isLight = factors.length() <= kLightRow;
    // A warp takes room for all its light pieces at once, since their counter is a bottleneck.
    const Prefix<uint32_t> light = lanePrefix(lane == 0 && isLight ? parts : 0, kWarp);
    uint32_t first = threadIdx.x % kWarp == 0 ? atomicAdd(&p.agenda->light, light.total) : 0;
    first = __shfl_sync(kAllLanes, first, 0) + light.before;
    if (lane == 0 && !isLight) first = atomicAdd(isLong ? &p.agenda->slices : &p.agenda->heavy, parts);
    first = __shfl_sync(kAllLanes, first, 0, kFewLanes);
    for (uint32_t part = lane; part < parts; part += kFewLanes) {
      *(isLight ? p.light - (first + part) : (isLong ? p.slices : p.heavy) + (first + part)) = {row, part, parts};
    }
  }
  if (!isFew) return;
  for (uint32_t at = out.from + lane; at < out.to; at += kFewLanes) {
    const int32_t col = p.c.column(at);
    Compute<T> sum = 0;
    for (uint32_t e = factors.from; e < factors.to; e++) {
      const Run terms = rowOf(p.b, p.a.column(e));
      if (const uint32_t t = seek(p.b, terms, col); t < terms.to) sum = fma(m.ofA(e), m.ofB(t), sum);
    }
    m.set(at, sum);
  }
}

// Terms is a lane's term at each step, as its two factors. Its place among the entries is −1 where it has none.
template <class T> struct Terms {
  int32_t places[kAhead];
  Compute<T> factors[kAhead];
  T values[kAhead];
};

// eachProduct is eachTerm for a warp, and for the terms that may fall on the entries out of c.
// Those are a whole row unless isCut. Where a row of b is much longer than out, the lanes take
// the columns of out and seek them there, so a pair costs by the shorter of the two.
// find(places, cols) gives the places in out of the terms' columns, which may be −1 too.
template <class T, class Find, class Use> DEVICE void eachProduct(const Item<T>& m, Run factors, Run out, bool isCut, Find find, Use use) {
  constexpr uint32_t kMuchLonger = 8;
  struct Pair {
    Run run;
    uint32_t terms;
    Compute<T> factor;

    DEVICE uint32_t length() const { return terms; }
  };
  struct alignas(2 * sizeof(Compute<T>)) Kept {
    uint32_t offset;
    Compute<T> factor;
  };
  __shared__ int32_t ends[kWarp];
  __shared__ Kept kept[kWarp];
  __shared__ Run sought[kWarp];  // empty where the lanes take b's row
  bool hasSought = false;
  const Lists &b = m.p.b, &c = m.p.c;
  const int32_t lo = c.column(out.from), hi = c.column(out.to - 1) + 1;
  eachTerm(
      kWarp, ends, m.p.a, b, factors,
      [&](uint32_t e, Run run) {
        Pair pair = {run, 0, m.ofA(e)};
        if (isCut) pair.run = clip(b, run, lo, hi);
        pair.terms = pair.run.length() / kMuchLonger > out.length() ? out.length() : pair.run.length();
        return pair;
      },
      [&](uint32_t slot, const Pair& pair, uint32_t first) {
        const bool seeks = pair.terms < pair.run.length();
        kept[slot] = {(seeks ? out.from : pair.run.from) - first, pair.factor};
        sought[slot] = seeks ? pair.run : Run{}, hasSought |= seeks;
      },
      [&](const Steps& steps) {
        Terms<T> terms;
        uint32_t entries[kAhead];
        bool has[kAhead];
#pragma unroll
        for (int s = 0; s < kAhead; s++) {
          const Kept pair = kept[steps.slots[s]];
          entries[s] = pair.offset + steps.term(s), terms.factors[s] = pair.factor, has[s] = steps.has(s);
        }
        int32_t cols[kAhead];
        if (__any_sync(kAllLanes, hasSought)) {
          Run runs[kAhead];
          bool seeks[kAhead], found[kAhead];
#pragma unroll
          for (int s = 0; s < kAhead; s++) {
            runs[s] = has[s] ? sought[steps.slots[s]] : Run{}, seeks[s] = runs[s].to > 0;
            cols[s] = seeks[s] ? c.column(entries[s]) : -1;
          }
          seekAll(found, b, runs, cols);
#pragma unroll
          for (int s = 0; s < kAhead; s++) {
            if (seeks[s]) has[s] = found[s], entries[s] = runs[s].from;
          }
        }
#pragma unroll
        for (int s = 0; s < kAhead; s++) cols[s] = has[s] ? b.column(entries[s]) : -1;
        const auto load = [&] {
#pragma unroll
          for (int s = 0; s < kAhead; s++) terms.values[s] = has[s] && m.y.data ? m.y[entries[s]] : narrow<T>(1);
        };
        if (!b.number) load();
        find(terms.places, cols);
        if (b.number) {  // The values of a transposed view lie far apart, so only those that count are read.
#pragma unroll
          for (int s = 0; s < kAhead; s++) has[s] = terms.places[s] >= 0, entries[s] = has[s] ? b.numberOf(entries[s]) : 0;
          load();
        }
        use(steps, terms);
      });
}

// Finder gives the places of columns in a piece. If those lie close together it has a bitmap of
// them, with the rank of each word, and otherwise it bisects their list.
struct Finder {
  uint32_t* table;
  uint32_t n, lo, span;

  DEVICE bool isBitmap() const { return span < 32 * kPieceWords; }

  DEVICE Finder(uint32_t* table, const Lists& c, Run out) : table(table), n(out.length()), lo(c.column(out.from)), span(c.column(out.to - 1) - lo) {
    if (!isBitmap()) {
      for (uint32_t i = threadIdx.x; i < n; i += kWarp) table[i] = c.column(out.from + i);
      return;
    }
    for (uint32_t w = threadIdx.x; w <= span / 32; w += kWarp) reinterpret_cast<uint2*>(table)[w] = {};
    __syncwarp();
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < n; i += kWarp) {
      const uint32_t bit = c.column(out.from + i) - lo, word = bit / 32;
      atomicOr(table + 2 * word, 1u << bit % 32);
      if (i == 0 || (c.column(out.from + i - 1) - lo) / 32 != word) table[2 * word + 1] = i;
    }
  }

  DEVICE void operator()(int (&places)[kAhead], const int32_t (&cols)[kAhead]) const {
    if (isBitmap()) {
#pragma unroll
      for (int s = 0; s < kAhead; s++) {
        const uint32_t bit = cols[s] - lo;
        const uint2 word = reinterpret_cast<const uint2*>(table)[min(bit, span) / 32];
        places[s] = (bit <= span) & word.x >> bit % 32 ? int(word.y + bitsBelow(word.x, bit)) : -1;
      }
      return;
    }
#pragma unroll
    for (int s = 0; s < kAhead; s++) places[s] = 0;
    for (uint32_t left = n; left > 1; left -= left / 2) {
#pragma unroll
      for (int s = 0; s < kAhead; s++) {
        if (int32_t(table[places[s] + left / 2]) <= cols[s]) places[s] += left / 2;
      }
    }
#pragma unroll
    for (int s = 0; s < kAhead; s++) places[s] = int32_t(table[places[s]]) == cols[s] ? places[s] : -1;
  }
};

template <class T> DEVICE void pieces(const ValueArgs<T>& p) {
  constexpr uint32_t kFewTurns = 8;
  static_assert(kPieceEntries <= 2 * kPieceWords, "the table can hold the list");
  __shared__ alignas(8) uint32_t table[2 * kPieceWords];
  __shared__ Compute<T> sums[kPieceEntries];
  const uint32_t heavy = p.agenda->heavy, count = heavy + p.agenda->light;
  eachTicket(count * p.items, &p.agenda->drawn, [&](uint64_t ticket) {
    const int64_t item = ticket < count ? 0 : ticket / count;
    const uint32_t piece = ticket - item * count;
    const Item<T> m(p, item);
    const Job job = piece < heavy ? p.heavy[piece] : *(p.light - (piece - heavy));
    const Run row = rowOf(p.c, job.row), factors = rowOf(p.a, job.row);
    const Run out = partOf(row, job.part, job.parts);
    const Finder finder(table, p.c, out);
    for (uint32_t i = threadIdx.x; i < out.length(); i += kWarp) sums[i] = 0;
    __syncwarp();
    eachProduct(m, factors, out, out.length() < row.length(), finder, [&](const Steps& steps, const Terms<T>& terms) {
      const auto& places = terms.places;
#pragma unroll
      for (int s = 0; s < kAhead; s++) {
        if (!steps.anyHas(s)) break;
        // The terms of one pair have distinct places, so a few pairs simply take a turn each.
        uint32_t turn = bitsBelow(steps.lasts[s], threadIdx.x), turns = __popc(steps.lasts[s] << 1) + 1;
        if (turns > kFewTurns) {
          turn = bitsBelow(__match_any_sync(kAllLanes, places[s]), threadIdx.x);
          turns = __popc(warpOr(places[s] < 0 ? 1 : 1u << turn));
        }
        if (places[s] < 0) turn = turns;
#pragma unroll 1
        do {
          if (turn-- == 0) sums[places[s]] = fma(terms.factors[s], widen(terms.values[s]), sums[places[s]]);
          __syncwarp();
        } while (--turns > 0);
      }
    });
    for (uint32_t i = threadIdx.x; i < out.length(); i += kWarp) m.set(out.from + i, sums[i]);
  });
}

// Fixed is the sum of one entry in fixed point. Its peak is the exponent of its largest term, which
// sets the unit. A limb has all the bits that the count of the terms leaves free, at least 31.
template <class F> struct Fixed {
  static constexpr int kLimbs = sizeof(F) / 4, kBias = 2000, kInfinite = 2 * kBias, kNaN = kInfinite + 1;

  int32_t& peak;
  unsigned long long* limbs;
  int bits;

  DEVICE void clear() const {
    peak = 0;
    for (int i = 0; i < kLimbs; i++) limbs[i] = 0;
  }
  DEVICE void weigh(double term) const {
    const int size = isnan(term) ? kNaN : isinf(term) ? kInfinite : term == 0 ? 0 : kBias + ilogb(term) + 1;
    if (size > __ldcg(&peak)) atomicMax(&peak, size);
  }
  DEVICE void add(double term) const {
    if (peak >= kInfinite) {  // The limb then tells which signs the infinities have.
      if (isinf(term)) atomicOr(limbs, term > 0 ? 1 : 2);
      return;
    }
    term = scalbn(term, bits + kBias - peak);
    for (int i = 0; i < kLimbs; i++, term = (term - rint(term)) * double(1ll << bits)) atomicAdd(limbs + i, llrint(term));
  }
  DEVICE F sum() const {
    if (peak >= kInfinite) return peak == kNaN || limbs[0] == 3 ? NAN : limbs[0] == 1 ? INFINITY : -INFINITY;
    double sum = 0;
    for (int i = kLimbs - 1; i >= 0; i--) sum = sum / double(1ll << bits) + double(int64_t(limbs[i]));
    return scalbn(sum, peak - kBias - bits);
  }
};

template <class T> DEVICE void slices(const ValueArgs<T>& p) {
  using Sum = Fixed<Compute<T>>;
  const uint64_t count = p.agenda->slices;
  for (uint64_t i = blockIdx.x; i < count * p.items; i += gridDim.x) {
    const int64_t item = i < count ? 0 : i / count;
    const Item<T> m(p, item);
    const Job job = p.slices[i - item * count];
    const Run factors = rowOf(p.a, job.row), out = rowOf(p.c, job.row);
    const auto sumAt = [&](uint32_t e) {
      const int64_t at = item * p.entries + e;
      return Sum{p.peaks[at], p.sums + at * Sum::kLimbs, 30 + __clz(factors.length())};
    };
    if (p.phase == kClear || p.phase == kRound) {
      const Run own = partOf(out, job.part, job.parts);
      for (uint32_t e = own.from + threadIdx.x; e < own.to; e += kWarp) p.phase == kClear ? sumAt(e).clear() : m.set(e, sumAt(e).sum());
      continue;
    }
    const auto find = [&](int32_t(&places)[kAhead], const int32_t(&cols)[kAhead]) {
      Run runs[kAhead];
      bool found[kAhead];
#pragma unroll
      for (int s = 0; s < kAhead; s++) runs[s] = cols[s] < 0 ? Run{} : out;
      seekAll(found, p.c, runs, cols);
#pragma unroll
      for (int s = 0; s < kAhead; s++) places[s] = found[s] ? int32_t(runs[s].from - out.from) : -1;
    };
    eachProduct(m, partOf(factors, job.part, job.parts), out, false, find, [&](const Steps&, Terms<T> terms) {
#pragma unroll 1
      for (int s = 0; s < kAhead; s++) {
        const uint32_t e = out.from + terms.places[0];
        const Compute<T> term = terms.factors[0] * widen(terms.values[0]);
        if (terms.places[0] >= 0) p.phase == kWeigh ? sumAt(e).weigh(term) : sumAt(e).add(term);
#pragma unroll
        for (int i = 1; i < kAhead; i++) {  // An index would move them to memory.
          terms.places[i - 1] = terms.places[i], terms.factors[i - 1] = terms.factors[i], terms.values[i - 1] = terms.values[i];
        }
      }
    });
  }
}

#define VALUES(T)                                                          \
  KERNEL(spgemm_few_##T, ValueArgs<T>, kFewThreads, 6) { few(args); }      \
  KERNEL(spgemm_pieces_##T, ValueArgs<T>, kWarp, 28) { pieces(args); }     \
  KERNEL(spgemm_slices_##T, ValueArgs<T>, kWarp, 16) { slices(args); }
FOR_EACH_FLOAT(VALUES)
