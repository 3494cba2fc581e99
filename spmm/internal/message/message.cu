// message: a pass of pass.go, as an operation of reduceRows, which shares out the work.
//
// Group: loads the inputs of a batch of entries, all in flight at once, and runs the formula.
//        It stores the outputs that live on the entries, and hands the others to the walk.
// Lane:  a few columns, adjacent where all views allow that.
//
// Bound by memory where an operand lives on the edges, and else by the gathers or the formula.
//
// The kernel is written for the most inputs and outputs. Where each lives, how its columns lie
// and the reduction are constants of the filling, so the driver's compiler keeps only what is used.
#include "internal/kernel/jit/hole.cuh"
#include "internal/kernel/shuffle.cuh"
#include "internal/sparse/columns.cuh"
#include "internal/sparse/walk.cuh"
#include "spmm/internal/message/cuda.go.cuh"
#include "spmm/internal/message/message.go.cuh"
#include "spmm/internal/message/pass.go.cuh"
#include "spmm/quotient.cuh"

struct MessageArgs {
  Walk walk;
  Dense<char> views[kViews];  // in elements of their own types
  Batch<kViews> batch;
  const int32_t* targetPtr;
  int64_t width;
};
SAME_LAYOUT(messageArgs, MessageArgs);

// field is item i of a constant that is a list.
template <Constant kList> DEVICE int field(int i) { return formulaConstant<kList>() >> kFieldBits * i & ((1 << kFieldBits) - 1); }

// each sets element i of an array to f(i).
template <class E, int N, class Function> DEVICE void each(E (&array)[N], Function f) {
#pragma unroll
  for (int i = 0; i < N; i++) array[i] = f(i);
}

// Entry has the row that an entry takes of a view, for each home.
struct Entry {
  uint32_t row, column, number;

  DEVICE uint32_t in(int home) const { return home == kRows ? row : home == kColumns ? column : number; }
};

// Lane is a thread's columns of every view.
template <class T, class Columns> struct Lane {
  using F = Compute<T>;
  static constexpr int V = Columns::kCount, B = kBatch;

  // View starts at the lane's first column. That of a narrow output is the tile's, of type F.
  struct View {
    char* data;
    int64_t rowStride, colStride;
    uint32_t pitch;
    int home, spacing, unused;  // Padding would be read by either.

    template <class U> DEVICE Dense<U> as() const { return {reinterpret_cast<U*>(data), rowStride, colStride, pitch}; }
  };

  const Place<0> place;
  const Columns columns;
  View views[kViews];

  DEVICE Lane(const MessageArgs& args, const Split& split) : place(split), columns(split.tile(), place.lanes, place.member, args.width) {
    int64_t offsets[kViews] = {};
    uint32_t item = split.item();
#pragma unroll 1
    for (int axis = args.batch.rank - 1; axis >= 0; axis--) {
      const uint32_t size = args.batch.shape[axis];
#pragma unroll
      for (int v = 0; v < kViews; v++) offsets[v] += item % size * args.batch.stride[v][axis];
      item /= size;
    }
#pragma unroll
    for (int v = 0; v < kViews; v++) {
      const Dense<char>& m = args.views[v];
      const int spacing = field<kSpacings>(v);
      const int64_t step = spacing == kStrided ? m.colStride : spacing == kContiguous;
      const bool total = v >= kMaxInputs && spacing == kNarrow;
      const int size = v == kWinners ? sizeof(int32_t) : total ? sizeof(F) : sizeof(T);
      const int64_t first = total ? split.tile() : columns.first * step;
      views[v] = {m.data + (offsets[v] + first) * size, m.rowStride, step, m.pitch, field<kHomes>(v), spacing};
    }
  }

  // With `once`, the rows are the first to leave the caches.
  template <class U> DEVICE void loadWide(Pack<U, V> (&packs)[B], const View& view, const uint32_t (&rows)[B], bool once) const {
    const Dense<U> m = view.template as<U>();
    if constexpr (!Columns::kAdjacent) {
      each(packs, [&](int j) { return columns.load(m, rows[j]); });
    } else if (once) {
      each(packs, [&](int j) { return sameBits<Pack<U, V>>(loadOnce(packAt<V>(m, rows[j], 0))); });
    } else {
      each(packs, [&](int j) { return loadColumns<V>(m, rows[j], 0); });
    }
  }

  template <class U> DEVICE void load(Pack<U, V> (&packs)[B], const View& view, const Entry (&entries)[B]) const {
    const Dense<U> m = view.template as<U>();
    const auto repeated = [](U value) {
      Pack<U, V> pack;
      each(pack.at, [=](int) { return value; });
      return pack;
    };
    uint32_t rows[B];
    each(rows, [&](int j) { return entries[j].in(view.home); });
    if (view.spacing == kAbsent) return;
    if (view.home == kNowhere) {
      const U scalar = *m.data;
      each(packs, [&](int) { return repeated(scalar); });
    } else if (view.spacing == kNarrow) {
      each(packs, [&](int j) { return repeated(*m.row(rows[j])); });
    } else {
      loadWide(packs, view, rows, view.home == kEntries);
    }
  }

  template <class U> DEVICE void store(const View& view, uint32_t row, const Pack<U, V>& pack) const {
    const Dense<U> m = view.template as<U>();
    if constexpr (Columns::kAdjacent) {
      if (columns.has(0)) __stcs(packAt<V>(m, row, 0), sameBits<Bits<sizeof(U) * V>>(pack));
    } else {
#pragma unroll
      for (int k = 0; k < V; k++) {
        if (columns.has(k)) columns.at(m, row, k) = pack.at[k];
      }
    }
  }

  // total gives every lane of the group the sum of the tile's columns.
  DEVICE F total(const F (&values)[V]) const {
    F sum = 0;
#pragma unroll
    for (int k = 0; k < V; k++) sum += columns.has(k) ? values[k] : 0;
#pragma unroll
    for (int d = kWarp / 2; d > 0; d /= 2) {
      if (d < place.lanes) sum = butterfly(sum, d);
    }
    return sum;
  }

  // storeOutput takes the total of a narrow output in the first of the values.
  DEVICE void storeOutput(const View& view, uint32_t row, const F (&values)[V]) const {
    if (view.spacing == kNarrow) {
      if (place.member == 0) *view.template as<F>().row(row) = values[0];
      return;
    }
    Pack<T, V> pack;
    each(pack.at, [&](int k) { return narrow<T>(values[k]); });
    store(view, row, pack);
  }
};

// Evaluator is the part of an operation that makes the terms of kSums outputs on the rows.
template <class T, class Columns, int kSums> struct Evaluator : Lane<T, Columns> {
  using Base = Lane<T, Columns>;
  using Base::B, Base::V, Base::place, Base::views, typename Base::F, typename Base::View;
  static constexpr int kBatch = B, kOwn = 1, kLanes = 0;

  struct Terms {
    F at[B][kSums][V];
    uint32_t first;  // the batch's first entry
  };

  const MessageArgs& args;
  const Rows& rows = args.walk.rows;
  const int reduction = formulaConstant<kReduction>(), targets = formulaConstant<kTargets>();
  const uint32_t inBatch = place.member % B, round = kWarp / place.lanes * B;
  View sums[kSums];
  // The lane's entry of the next batch. The walk would fetch it only after the formula, with nothing left to hide the wait.
  mutable Entry ahead = {};

  DEVICE Evaluator(const MessageArgs& args, const Split& split) : Base(args, split), args(args) {
    each(sums, [&](int s) { return ofSum(s, [&](int o) { return views[kMaxInputs + o]; }); });
    if (rows.entries > 0) lookAhead(Share(split, rows).start(ownWarp()) + place.leader / place.lanes * B);
  }

  // ofSum returns f of the output that is sum s.
  template <class Function> DEVICE static auto ofSum(int s, Function f) {
    auto result = f(0);
#pragma unroll
    for (int o = 1; o < kMaxOutputs; o++) result = either(field<kSummed>(s) == o, f(o), result);
    return result;
  }

  // A narrow output is added to afterwards, with its other tiles.
  DEVICE bool adds(int o) const {
    const View& view = views[kMaxInputs + o];
    return formulaConstant<kAdds>() && view.home == kEntries && view.spacing != kNarrow;
  }

  DEVICE uint32_t numberOf(uint32_t e) const { return formulaConstant<kRenumbered>() ? __ldg(rows.number + e) : e; }

  DEVICE void lookAhead(uint32_t batch) const {
    const uint32_t e = min(batch + inBatch, rows.entries - 1);
    ahead = {uint32_t(rows.rowOf(e)), uint32_t(loadOnce(rows.col + e)), numberOf(e)};
  }

  DEVICE int fetch(uint32_t) const { return 0; }

  DEVICE Terms gather(int, uint32_t e) const {
    Entry entries[B];
#pragma unroll
    for (int j = 0; j < B; j++) {
      entries[j] = eachWord(ahead, [=](uint32_t word) { return __shfl_sync(kAllLanes, word, j, B); });
      if (!formulaConstant<kRenumbered>()) entries[j].number = min(e + j, rows.entries - 1);
    }
    Pack<T, V> inputs[kMaxInputs][B], before[kMaxOutputs][B];
    Pack<int32_t, V> winners[B];
#pragma unroll
    for (int v = 0; v < kMaxInputs; v++) this->load(inputs[v], views[v], entries);
    uint32_t numbers[B];
    each(numbers, [&](int j) { return entries[j].number; });
#pragma unroll
    for (int o = 0; o < kMaxOutputs; o++) {
      if (adds(o)) this->loadWide(before[o], views[kMaxInputs + o], numbers, true);
    }
    const bool masks = targets != kNowhere && reduction >= kMax, shares = targets != kNowhere && reduction == kMean;
    if (masks) this->load(winners, views[kWinners], entries);
    const int32_t* ptr = args.targetPtr + ahead.in(targets);
    const int32_t length = shares ? __ldg(ptr + 1) - __ldg(ptr) : 1;
    lookAhead(e + round);
    const F ownShare = quotient(F(1), F(length));

    Terms terms;
    terms.first = e;
#pragma unroll
    for (int j = 0; j < B; j++) {
      const F share = shares ? __shfl_sync(kAllLanes, ownShare, j, B) : 1;
      F outputs[kMaxOutputs][V];
#pragma unroll
      for (int k = 0; k < V; k++) {
        F x[kMaxInputs], y[kMaxOutputs];
        each(x, [&](int v) { return widen(inputs[v][j].at[k]); });
        formula(y, x);
#pragma unroll
        for (int o = 0; o < kMaxOutputs; o++) outputs[o][k] = y[o];
      }
#pragma unroll
      for (int o = 0; o < kMaxOutputs; o++) {
        const View& view = views[kMaxInputs + o];
        if (targets == kNowhere || view.home == kNowhere) continue;
#pragma unroll
        for (int k = 0; k < V; k++) {
          if (shares) outputs[o][k] *= share;
          if (masks && uint32_t(winners[j].at[k]) != entries[j].number) outputs[o][k] = 0;
          if (adds(o)) outputs[o][k] += widen(before[o][j].at[k]);
        }
        if (view.spacing == kNarrow) outputs[o][0] = this->total(outputs[o]);
        if (view.home == kEntries && e + j < rows.entries) this->storeOutput(view, entries[j].number, outputs[o]);
      }
#pragma unroll
      for (int s = 0; s < kSums; s++) each(terms.at[j][s], [&](int k) { return ofSum(s, [&](int o) { return outputs[o][k]; }); });
    }
    return terms;
  }
};

// Summing adds the terms. In a pass whose outputs are all on the entries it stores nothing.
template <class T, class Columns, int kSums> struct Summing : Evaluator<T, Columns, kSums> {
  using Base = Evaluator<T, Columns, kSums>;
  using Base::Base, Base::V, Base::sums, typename Base::F, typename Base::Terms;

  struct Sum {
    F at[kSums][V];
  };

  DEVICE Sum zero() const { return {}; }
  DEVICE static void add(Sum& sum, const F (&terms)[kSums][V]) {
#pragma unroll
    for (int i = 0; i < kSums * V; i++) sum.at[i / V][i % V] += terms[i / V][i % V];
  }
  DEVICE void add(Sum& sum, const Terms& terms, int j) const { add(sum, terms.at[j]); }
  DEVICE void merge(Sum& sum, const Sum& other) const { add(sum, other.at); }

  template <bool kEmpty = false> DEVICE void store(int32_t row, Sum sum) const {
    if (!kEmpty && this->targets == kNowhere && this->reduction == kMean) {
      const F length = this->rows.lengthOf(row);
#pragma unroll
      for (int i = 0; i < kSums * V; i++) sum.at[i / V][i % V] = quotient(sum.at[i / V][i % V], length);
    }
#pragma unroll
    for (int s = 0; s < kSums; s++) {
      if (sums[s].home == kRows) this->storeOutput(sums[s], row, sum.at[s]);
    }
  }
  DEVICE void storeEmpty(int32_t row) const { store<true>(row, zero()); }
};

// Picking keeps the largest term, or the largest negated one, with its entry.
template <class T, class Columns, int> struct Picking : Evaluator<T, Columns, 1> {
  using Base = Evaluator<T, Columns, 1>;
  using Base::Base, Base::V, Base::views, typename Base::F, typename Base::Terms;

  struct Sum {
    Best<F> at[V];
  };

  DEVICE F oriented(F v) const { return this->reduction == kMin ? -v : v; }

  DEVICE Sum zero() const {
    Sum sum;
    each(sum.at, [](int) { return Best<F>::none(); });
    return sum;
  }
  DEVICE void merge(Sum& sum, const Sum& other) const {
#pragma unroll
    for (int k = 0; k < V; k++) sum.at[k].merge(other.at[k]);
  }
  // add is merge for an entry that comes after those of the sum. It never takes −Inf.
  DEVICE void add(Sum& sum, const Terms& terms, int j) const {
#pragma unroll
    for (int k = 0; k < V; k++) {
      const Best<F> best = sum.at[k], next = {oriented(terms.at[j][0][k]), terms.first + j};
      sum.at[k] = either(!(next.value <= best.value) & (best.value == best.value), next, best);
    }
  }

  template <bool kEmpty = false> DEVICE void store(int32_t row, const Sum& sum) const {
    Pack<T, V> values;
    each(values.at, [&](int k) { return narrow<T>(kEmpty ? 0 : oriented(sum.at[k].value)); });
    Base::store(views[kMaxInputs], row, values);
    if (views[kWinners].home == kNowhere) return;
    Pack<int32_t, V> winners;
#pragma unroll
    for (int k = 0; k < V; k++) {
      const uint32_t entry = sum.at[k].entry;  // Where all are −Inf there is none, and the first wins.
      winners.at[k] = kEmpty ? -1 : int32_t(this->numberOf(entry == UINT32_MAX ? __ldg(this->rows.ptr + row) : entry));
    }
    Base::store(views[kWinners], row, winners);
  }
  DEVICE void storeEmpty(int32_t row) const { store<true>(row, zero()); }
};

template <class Op> DEVICE void message(const MessageArgs& args) {
  Walk walk = args.walk;
  walk.split.lanes = formulaConstant<kGroupLanes>();
  reduceRows(Op(args, walk.split), walk);
}

template <class T> constexpr int kLaneColumns = kLaneBytes / sizeof(Compute<T>);
template <class T> using packs = Adjacent<T, kLaneColumns<T>>;
template <class T> using strided = Spaced<T, kLaneColumns<T>>;

#define MESSAGE(name, Op, sums, columns, T) \
  KERNEL(message_##name##_##columns##_##T, MessageArgs, kResident, 1) { message<Op<T, columns<T>, sums>>(args); }
#define OPERATIONS(columns, T) \
  MESSAGE(sum1, Summing, 1, columns, T) MESSAGE(sum2, Summing, 2, columns, T) MESSAGE(sum3, Summing, 3, columns, T) MESSAGE(pick, Picking, 1, columns, T)
#define ACCESSES(T) OPERATIONS(packs, T) OPERATIONS(strided, T)
static_assert(kMaxSums == 3, "OPERATIONS has a kernel for each number");
FOR_EACH_FLOAT(ACCESSES)
