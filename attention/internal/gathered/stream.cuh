// How a block goes through its work. It owns up to 64 lines, which are rows of groups or else
// keys, and streams lines of the other kind past them. Every line is gathered by itself,
// unless each step is consecutive rows of one matrix. On Hopper such whole steps come by TMA.
#pragma once

#include "attention/internal/gathered/args.cuh"
#include "attention/internal/gathered/variants.go.cuh"
#include "attention/internal/tensorcore/passes.cuh"

namespace gathered {

constexpr int kThreads = 2 * kTileRows;
constexpr int32_t kAbsent = INT32_MAX;
constexpr int64_t kNowhere = INT64_MIN;  // the address of an absent line

// copyOrClear is copy_async of all 16 bytes or none, in fewer instructions.
DEVICE void copyOrClear(uint32_t to, int64_t from, bool wanted) {
  asm volatile("{ .reg .pred p; setp.eq.b32 p, %2, 0; cp.async.cg.shared.global.L2::128B [%0], [%1], 16, p; }" ::"r"(to), "l"(from), "r"(int(wanted)));
}

// Run is the lines from begin up to end of some groups, or of some blocks of keys: those that a list gives, or else all.
struct Run {
  const int32_t* list;
  uint32_t begin, end;
};

// KeyLines and QueryLines describe the lines of a step, or the own ones. Absent lines are loaded as zeros.
template <int N> struct alignas(16) KeyLines {
  static constexpr bool kOfQueries = false;
  int64_t sources[2][N];  // in k and v
  int32_t at[N];          // They rise, and the absent ones come last.
};

template <int N> struct alignas(16) QueryLines {
  static constexpr bool kOfQueries = true;
  int64_t sources[2][N];  // in q and dOut
  int32_t at[N];
  uint32_t head[N];
  int2 ranges[N];
  float logSumExp[N], delta[N];
};

struct Work {
  char* origins[kAtOut];
  Run streamed;
  const int2* ranges;
  uint64_t filled[2];  // TMA's barriers
  uint32_t item;
  bool inParts;
};

// Storage has two stages, the own panels, and then Metadata. Go computes its size, in variant.sharedBytes.
// Own rows that go to registers pass through the second stage.
template <Pass ThePass, int Width, int Cols> struct Storage {
  static constexpr bool kTransposed = ThePass == kByKeys;
  static constexpr int kOwnPanels = ThePass == kForward ? 1 : 2, kHeld = !kTransposed && Width <= kHeldWidth ? Width : 0;
  using Own = Panel<kTileRows, Width>;
  using Streamed = Panel<Cols, Width>;
  using OwnLines = std::conditional_t<kTransposed, KeyLines<kTileRows>, QueryLines<kTileRows>>;
  using StreamedLines = std::conditional_t<kTransposed, QueryLines<Cols>, KeyLines<Cols>>;
  static constexpr int kStageBytes = 2 * Streamed::kBytes, kOwnStart = (kHeld ? 1 : 2) * kStageBytes, kOwnEnd = kOwnStart + kOwnPanels * Own::kBytes;

  struct Metadata {
    StreamedLines streamed[3];
    OwnLines own;
    char* destinations[2][kTileRows];  // null where nothing is stored
    Work work;
  };
  static_assert(sizeof(KeyLines<32>) == 32 * 20 && sizeof(QueryLines<32>) == 32 * 40 && sizeof(Work) <= 128, "the launch leaves that much");

  static DEVICE Streamed streamed(uint32_t step, int i) { return {panelBase() + step % 2 * kStageBytes + i * Streamed::kBytes}; }
  static DEVICE Own own(int i) { return {panelBase() + kOwnStart + i * Own::kBytes}; }
  static DEVICE Metadata& metadata() { return *reinterpret_cast<Metadata*>(panelMemory + (kOwnEnd > 2 * kStageBytes ? kOwnEnd : 2 * kStageBytes)); }
  static DEVICE StreamedLines& linesOf(uint32_t step) { return metadata().streamed[step % 3]; }
};

// Stream is a thread's view of its block's work. Guarded means what it does in package tensorcore.
//
// The lines of a step are described two steps ahead, each by two threads, and copied one step ahead.
template <class Elem, Pass ThePass, int Width, int Cols, bool Whole, class TheModifier, bool Guarded = false>
class Stream : public Storage<ThePass, Width, Cols> {
  using R = Storage<ThePass, Width, Cols>;
  static_assert(!Whole || Width <= 128 && !TheModifier::kModifies, "a warp copies one box, and the queries' positions are not noted");

 public:
  using R::kTransposed, R::metadata;
  using T = Elem;
  using Modifier = TheModifier;
  using Weights = RegisterOperand<T, Cols, Guarded>;
  using WithGuards = Stream<T, ThePass, Width, Cols, false, Modifier, true>;
  static constexpr int kWidth = Width, kCols = Cols, kScores = Cols / 2;
  static constexpr int kSplits = kTransposed && Width > kKeyColumns ? Width / kKeyColumns : 1;
  static constexpr bool kGuarded = Guarded, kModified = Modifier::kModifies;

  const GatherArgs& args;
  const int warp = uniform(threadIdx.x / kWarp);
  bool idle;  // whether the block has no own line

 private:
  // Line is the query and its head, or the key, and its place among the partial results of its run.
  struct Line {
    int32_t at;
    uint32_t head;
    int64_t place;
  };

  uint32_t steps, entry;  // the latter of the line that is described next

  // Of whole steps each lane knows where one of the next 32 starts: its row and its head, and its place in
  // what the warp copies beside the rows, which is the ranges or one of the statistics.
  struct {
    uint32_t row, head, number, batch, keyHead;
    const char* numbers;
  } corner;

  static DEVICE uint32_t uniform(uint32_t v) { return __shfl_sync(kAllLanes, v, 0); }
  static DEVICE uint32_t side() { return threadIdx.x / kTileRows; }
  static DEVICE uint32_t lineNumber() { return threadIdx.x % kTileRows; }

  // A line's entry is the block, the choice or the group that it belongs to.
  template <bool OfQueries> DEVICE uint32_t entryOf(const Run& run, uint32_t n) const {
    const uint32_t position = run.begin + n, entry = (OfQueries ? args.rows : args.blockSize).divide(position);
    return run.list && position < run.end ? run.list[entry] : entry;
  }

  template <bool OfQueries> DEVICE Line locate(const Run& run, uint32_t n, uint32_t entry) const {
    const uint32_t position = run.begin + n;
    uint32_t rest = position, within = (OfQueries ? args.rows : args.blockSize).split(rest);
    if constexpr (OfQueries) {
      uint32_t plane = run.list ? args.slots.divide(entry) : entry, head = within;
      const int32_t at = args.planeGroups.split(plane) * args.groupSize.value + args.groupSize.split(head);
      return {at, position < run.end ? head + plane : 0, int64_t(entry) * args.rows.value + within};
    } else {
      return {int32_t(entry * args.blockSize.value + within), 0, position};
    }
  }

  DEVICE const int2* rangeOf(uint32_t head, uint32_t query) const { return metadata().work.ranges + ((args.planes > 1 ? head * args.queries : 0) + query); }

  template <class Lines> DEVICE Line describe(Lines& to, const Run& run, uint32_t first, uint32_t entry) const {
    const Work& work = metadata().work;
    const uint32_t n = lineNumber(), position = run.begin + first + n;
    Line line = locate<Lines::kOfQueries>(run, first + n, entry);
    const bool present = position < run.end && uint32_t(line.at) < (Lines::kOfQueries ? args.queries : args.keys);
    const int at = (Lines::kOfQueries ? kAtQ : kAtK) + side();
    to.sources[side()][n] = present ? int64_t(args.rowOf(at, work.origins[at], line.head, line.at)) : kNowhere;
    if constexpr (Lines::kOfQueries) {
      if (side() == 0) {
        to.head[n] = line.head;
        copy_async<8>(__cvta_generic_to_shared(to.ranges + n), rangeOf(line.head, present ? line.at : 0), present ? 8 : 0);
      } else if (ThePass != kForward) {
        const uint64_t number = args.numberOf(work.item, line.head, present ? line.at : 0);
        copy_async<4>(__cvta_generic_to_shared(to.logSumExp + n), args.statistics + number, present ? 4 : 0);
        copy_async<4>(__cvta_generic_to_shared(to.delta + n), args.deltas + number, present ? 4 : 0);
      }
    }
    if (!present) line.at = kAbsent;
    if (side() == 0) to.at[n] = line.at;
    return line;
  }

  DEVICE void describeStep(uint32_t step, uint32_t entry) const {
    if (step < steps && lineNumber() < Cols) describe(R::linesOf(step), metadata().work.streamed, step * Cols, entry);
  }

  // copy has eight threads take 128 bytes of a line, and then of the next ones.
  template <int Rows> DEVICE void copy(Panel<Rows, Width> to, const int64_t (&sources)[Rows], uint32_t width) const {
    constexpr int kEach = Rows / (kThreads / 8);
    const uint32_t first = threadIdx.x / 8 * kEach, firstCol = threadIdx.x % 8 * 8;
    const auto* const pairs = reinterpret_cast<const Pack<int64_t, 2>*>(sources + first);
    int64_t from[kEach];
#pragma unroll
    for (int i = 0; i < kEach; i++) from[i] = pairs[i / 2].at[i % 2] + 2 * firstCol;
    UNROLL_UNLESS(Guarded)
    for (int i = 0; i < kEach; i++) {
#pragma unroll
      for (int col = 0; col < Width; col += 64) {
        copyOrClear(to.at(first + i, firstCol) + col / 64 * to.kSlabBytes, from[i] + 2 * col, int32_t(from[i] >> 32) >= 0 && firstCol + col < width);
      }
    }
  }

  DEVICE void fetch(uint32_t step) const {
    UNROLL_UNLESS(Guarded)
    for (int i = 0; i < 2; i++) copy(R::streamed(step, i), R::linesOf(step).sources[i], i ? args.valueWidth : args.width);
    commit_copies();
  }

#ifdef WITH_WGMMA
  static DEVICE uint32_t filled(uint32_t step) { return __cvta_generic_to_shared(&metadata().work.filled[step % 2]); }
  static DEVICE void awaitWhole(uint32_t step) { awaitBarrier(filled(step), step / 2 % 2); }

  DEVICE void prepareWhole(uint32_t item, const int2* ranges) {
    if (threadIdx.x == 2 * kWarp) initBarrier(filled(0)), initBarrier(filled(1)), fenceAsyncProxy();
    corner.batch = item, corner.keyHead = args.keyHeads.split(corner.batch);
    corner.numbers = warp == 1 ? reinterpret_cast<const char*>(ranges) : reinterpret_cast<const char*>((warp == 2 ? args.statistics : args.deltas) + args.numberOf(item, 0, 0));
  }

  // fetchWhole has one lane of each warp start its share of the copies.
  DEVICE void fetchWhole(uint32_t step) {
    if (step % kWarp == 0) {
      const Run& run = metadata().work.streamed;
      const uint32_t n = (step + threadIdx.x % kWarp) * Cols;
      const Line line = locate<kTransposed>(run, n, step ? entryOf<kTransposed>(run, n) : entry);
      corner.row = line.at, corner.head = corner.keyHead * args.heads + line.head;
      corner.number = ((warp == 1 && args.planes == 1 ? 0 : line.head) * args.queries + line.at) / 4 * (warp == 1 ? 2 : 1);
    }
    const uint32_t row = __shfl_sync(kAllLanes, corner.row, step), head = kTransposed ? __shfl_sync(kAllLanes, corner.head, step) : corner.keyHead;
    const uint32_t number = kTransposed ? __shfl_sync(kAllLanes, corner.number, step) : 0;
    auto& lines = R::linesOf(step);
    if (electOne()) {
      if (Width > 64 || warp < 2) {
        const uint32_t to = R::streamed(step, warp % 2).address + warp / 2 * R::Streamed::kSlabBytes;
        tmaLoad(to, args.maps[warp % 2], make_int4(warp / 2 * 64, row, head, corner.batch), filled(step));
      }
      if (warp == 0) {
        expectBytes(filled(step), R::kStageBytes + (kTransposed ? Cols * (sizeof(int2) + 2 * sizeof(float)) : 0));
      } else if constexpr (kTransposed) {
        char* const to = reinterpret_cast<char*>(lines.ranges) + (warp == 1 ? 0 : warp * sizeof lines.delta);
        tmaLoad(to, corner.numbers + 16ull * number, warp == 1 ? sizeof lines.ranges : sizeof lines.delta, filled(step));
      }
    }
    if (!kTransposed && threadIdx.x < Cols) lines.at[threadIdx.x] = row + threadIdx.x;  // A key past the last is in no range.
  }
#else
  static DEVICE void awaitWhole(uint32_t) {}
  static DEVICE void prepareWhole(uint32_t, const int2*) {}
  static DEVICE void fetchWhole(uint32_t) {}
#endif

  // aim notes where the results of an own line go: to a row of the partial ones, unless that is negative.
  DEVICE void aim(Line line, int64_t part) const {
    const Work& work = metadata().work;
    const int at = kAtFirst + side();
    const bool isLogSumExp = ThePass == kForward && side();
    char* to = nullptr;
    if (part >= 0) {
      const uint32_t bytes = isLogSumExp ? sizeof(double) : sizeof(float4) * foursOf(side() || ThePass == kForward ? args.valueWidth : args.width);
      if (args.parts[side()]) to = reinterpret_cast<char*>(args.parts[side()]) + part * bytes;
    } else if (isLogSumExp) {
      if (args.logSumExp) to = reinterpret_cast<char*>(args.logSumExp + args.numberOf(work.item, line.head, line.at));
    } else if (work.origins[at]) {
      to = args.rowOf(at, work.origins[at], line.head, line.at);
    }
    metadata().destinations[side()][lineNumber()] = line.at == kAbsent ? nullptr : to;
  }

 public:
  // A Stream returns once the own panels are there.
  DEVICE explicit Stream(const GatherArgs& args) : args(args) {
    uint32_t inLaunch = blockIdx.x / kSplits;
    const uint32_t tile = args.tiles.split(inLaunch), unit = args.units.split(inLaunch), item = args.firstItem + inLaunch;
    const uint64_t maskItem = args.maskItem(item);
    const uint32_t blockSize = args.blockSize.value;
    Run ofQueries, ofKeys;
    int64_t firstPart;
    bool inParts;
    if (args.segments) {
      const BlockSegment s = args.segments[maskItem * args.units.value + unit];
      ofQueries = {args.choosers + maskItem * args.choices() + s.firstChooser, s.begin, s.end};
      ofKeys = {nullptr, s.block * blockSize, min((s.block + 1) * blockSize, args.keys)};
      inParts = !kTransposed || s.count > 1;
      firstPart = kTransposed ? (int64_t(inLaunch) * args.partSlots + s.firstPart + s.index - s.block) * blockSize
                              : int64_t(inLaunch) * args.choices() * args.rows.value;
    } else {
      const uint32_t group = args.firstGroup + unit;
      const uint64_t number = maskItem * args.groups + group;
      ofQueries = {nullptr, group * args.rows.value, (group + 1) * args.rows.value};
      ofKeys = {args.lists + number * args.slots.value, 0, kTransposed ? args.chosen(number) * blockSize : args.lengths[number]};
      inParts = kTransposed;
      firstPart = (int64_t(inLaunch) * args.units.value + unit) * args.slots.value * blockSize;
    }
    const Run own = kTransposed ? ofKeys : ofQueries, streamed = kTransposed ? ofQueries : ofKeys;
    if ((idle = uniform(own.begin + tile * kTileRows >= own.end))) return;
    steps = uniform((streamed.end - streamed.begin + Cols - 1) / Cols);
    const uint32_t ownEntry = entryOf<!kTransposed>(own, tile * kTileRows + lineNumber());
    entry = entryOf<kTransposed>(streamed, Whole ? threadIdx.x % kWarp * Cols : lineNumber());
    const uint32_t nextEntry = Whole ? 0 : entryOf<kTransposed>(streamed, Cols + lineNumber());
    const int2* const ranges = args.ranges + maskItem * args.planes * args.queries;
    Work& work = metadata().work;
    if (threadIdx.x < kAtOut) work.origins[threadIdx.x] = args.origin(threadIdx.x, item);
    if (threadIdx.x == kWarp) work.streamed = streamed, work.ranges = ranges, work.item = item, work.inParts = inParts;
    if constexpr (Whole) prepareWhole(item, ranges);
    __syncthreads();

    const Line line = describe(metadata().own, own, tile * kTileRows, ownEntry);
    if constexpr (!Whole) {
      describeStep(0, entry), describeStep(1, nextEntry);
    } else if (steps) {
      fetchWhole(0);
    }
    __syncthreads();
    UNROLL_UNLESS(Guarded)
    for (int i = 0; i < R::kOwnPanels; i++) copy(R::own(i), metadata().own.sources[i], i ? args.valueWidth : args.width);
    steps && !Whole ? fetch(0) : commit_copies();
    aim(line, inParts ? firstPart + line.place : -1);
    await_copies<0>(), fenceAsyncProxy(), __syncthreads();
  }

  DEVICE auto ownRows(int i) const {
    OwnRows<T, kTileRows, Width, R::kHeld, Guarded, Guarded> rows{R::own(i), warp};
    rows.load();
    return rows;
  }

  // A lane has two own lines, 8 apart.
  static DEVICE uint32_t row(int half) { return threadIdx.x / kWarp * 16 + threadIdx.x % kWarp / 4 + 8 * half; }

  // Each step calls fetchAfter while its first products run, and describeAfter while its last ones do.
  DEVICE void fetchAfter(uint32_t step) {
    if constexpr (Whole) {
      if (step + 1 < steps) fetchWhole(step + 1);
    } else {
      entry = entryOf<kTransposed>(metadata().work.streamed, (step + 2) * Cols + lineNumber());
      if (step + 1 < steps) fetch(step + 1);
    }
  }

  DEVICE void describeAfter(uint32_t step) const {
    if (!Whole) describeStep(step + 2, entry);
  }

  // run calls body with each step, which has one barrier.
  template <class Body> DEVICE void run(Body body) {
#pragma unroll 1
    for (uint32_t step = 0; step < steps; step++) {
      if constexpr (Whole) {
        awaitWhole(step);
      } else {
        await_copies<0>(), fenceAsyncProxy();
      }
      __syncthreads();
      body(step);
    }
  }

  // finish follows run, and frees the stages. It tells whether the block's sums can be stored, given whether each lane's can.
  DEVICE bool finish(bool usable) const { return __syncthreads_and(Guarded || usable); }

  // store writes a warp's sums, times a factor for each of a lane's rows. Whole results pass through the stages, and leave in whole lines.
  template <int Count> DEVICE void store(int side, uint32_t width, const float (&sums)[Count], float factor0, float factor1, uint32_t firstCol = 0) const {
    if (uniform(metadata().work.inParts)) {
      float4* const rows[2] = {reinterpret_cast<float4*>(metadata().destinations[side][row(0)]), reinterpret_cast<float4*>(metadata().destinations[side][row(1)])};
      UNROLL_UNLESS(Guarded)
      for (int n = 0; n < Count / 4; n++) {
        const int i = n / 2 * 8 + n % 2 * 2;
        const float factor = n % 2 ? factor1 : factor0;
        float4* const to = n % 2 ? rows[1] : rows[0];
        if (to && firstCol + n / 2 * 16 < width) {
          __stcs(to + (firstCol / 4 + threadIdx.x % 4) + n / 2 * 4, make_float4(sums[i] * factor, sums[i + 1] * factor, sums[i + 4] * factor, sums[i + 5] * factor));
        }
      }
      return;
    }
    const Panel<16, 2 * Count> panel{uint32_t(warp) * Panel<16, 2 * Count>::kBytes};
    static_assert(4 * panel.kBytes <= 2 * R::kStageBytes, "all warps have room");
    const uint32_t lane = threadIdx.x % kWarp, copyCol = lane % 8 * 8;
    __syncwarp();
    UNROLL_UNLESS(Guarded)
    for (int i = 0; i < Count; i += 2) {
      const float factor = halfOf(i) ? factor1 : factor0;
      *reinterpret_cast<uint32_t*>(panelMemory + panel.at(lane / 4, i / 4 * 8) + halfOf(i) * 8 * 128 + lane % 4 * 4) = roundPair<T>(sums[i] * factor, sums[i + 1] * factor);
    }
    __syncwarp();
    UNROLL_UNLESS(Guarded)
    for (int down = 0; down < 16; down += 4) {
      char* const to = metadata().destinations[side][16 * warp + down + lane / 8];
#pragma unroll
      for (int col = 0; col < 2 * Count; col += 64) {
        const int4 pack = *reinterpret_cast<const int4*>(panelMemory + panel.at(down + lane / 8, copyCol) + col / 64 * panel.kSlabBytes);
        if (to && firstCol + col + copyCol < width) __stcs(reinterpret_cast<int4*>(to + (firstCol + col + copyCol) * sizeof(T)), pack);
      }
    }
  }
};

}  // namespace gathered
