// The kernels for maxima and minima, for vectors on the edges, and for their
// gradients. They build on the operations of product.cuh.

#include "internal/kernel/shuffle.cuh"
#include "spmm/product.cuh"

// Messages widens an operation's terms to x[col] + edge or x[col] · edge.
template <class T, class Base> struct Messages : Base {
  using Base::Base, Base::V, typename Base::F;

  struct Terms : Base::Terms {
    Pack<T, V> edges[kMessageBatch];
    uint32_t first;  // the batch's first entry
  };

  const Dense<T> edges = this->columns.from(this->args.edges.from(this->args.batch.offset(3, this->split.item())));
  const Dense<int32_t> winners = this->columns.from(this->args.winners.from(this->args.batch.offset(4, this->split.item())));

  DEVICE uint32_t numberOf(uint32_t e) const { return this->rows.numberOf(min(e, this->rows.entries - 1)); }

  template <bool kEdges> DEVICE Terms gatherMessages(const typename Base::Keys& keys, uint32_t e) const {
    Terms terms{Base::gather(keys, e), {}, e};
    if (kEdges && edges.data) {
#pragma unroll
      for (int j = 0; j < kMessageBatch; j++) terms.edges[j] = this->columns.load(edges, numberOf(e + j));
    }
    return terms;
  }

  template <bool kEdges> DEVICE F message(const Terms& terms, int j, int k) const {
    const F x = widen(terms.x[j].at[k]), edge = widen(terms.edges[j].at[k]);
    return !kEdges || !edges.data ? x : this->args.multiply ? x * edge : x + edge;
  }
};

// Masked sums messages. For the gradient of x, over the transpose, it can keep
// only the columns that an entry won, and divide by the length of the sender.
template <class T> struct Masked : Messages<T, Summed<T, Spaced<T, kStridedColumns>, kMessageBatch>> {
  using Base = Messages<T, Summed<T, Spaced<T, kStridedColumns>, kMessageBatch>>;
  using Base::Base, Base::V, typename Base::F, typename Base::Sum;

  struct Terms : Base::Terms {
    Pack<int32_t, V> winners[kMessageBatch];
  };

  DEVICE Terms gather(const typename Base::Keys& keys, uint32_t e) const {
    Terms terms{this->template gatherMessages<true>(keys, e), {}};
    if (this->winners.data) {
#pragma unroll
      for (int j = 0; j < kMessageBatch; j++) {
        terms.winners[j] = this->columns.load(this->winners, ofBatch<kMessageBatch>(keys.cols.at, j));
      }
    }
    if (const int32_t* ptr = this->args.senderPtr) {
      const int32_t sender = keys.cols.at[0];
      terms.weights[0] = quotient(terms.weights[0], F(ptr[sender + 1] - ptr[sender]));
    }
    return terms;
  }

  DEVICE void add(Sum& sum, const Terms& terms, int j) const {
    const F weight = this->weight(terms, j);
    const int32_t number = this->winners.data ? this->numberOf(terms.first + j) : 0;
#pragma unroll
    for (int k = 0; k < V; k++) {
      if (terms.winners[j].at[k] == number) sum.at[k] += weight * this->template message<true>(terms, j, k);
    }
  }
};

// Extreme keeps the largest message, or the largest negated one, with its entry.
template <class T, class Columns> struct Extreme : Messages<T, Gatherer<T, Columns, kMessageBatch>> {
  using Base = Messages<T, Gatherer<T, Columns, kMessageBatch>>;
  using Base::Base, Base::V, typename Base::F, typename Base::Terms;
  static constexpr bool kEdges = !Columns::kAdjacent;

  struct Sum {
    Best<F> at[V];
  };

  DEVICE F sign() const { return this->args.minimum ? -1 : 1; }
  DEVICE Terms gather(const typename Base::Keys& keys, uint32_t e) const { return this->template gatherMessages<kEdges>(keys, e); }

  DEVICE Sum zero() const {
    Sum sum;
#pragma unroll
    for (int k = 0; k < V; k++) sum.at[k] = Best<F>::none();
    return sum;
  }
  DEVICE void merge(Sum& sum, const Sum& other) const {
#pragma unroll
    for (int k = 0; k < V; k++) sum.at[k].merge(other.at[k]);
  }
  DEVICE void add(Sum& sum, const Terms& terms, int j) const {
    const F weight = sign() * this->weight(terms, j);
#pragma unroll
    for (int k = 0; k < V; k++) sum.at[k].merge({weight * this->template message<kEdges>(terms, j, k), terms.first + j});
  }

  template <bool kEmpty = false> DEVICE void store(int32_t row, const Sum& sum) const {
    Pack<T, V> pack;
#pragma unroll
    for (int k = 0; k < V; k++) {
      pack.at[k] = narrow<T>(kEmpty ? 0 : sign() * sum.at[k].value);
      if (this->winners.data && this->columns.has(k)) {
        this->columns.at(this->winners, row, k) = kEmpty ? -1 : int32_t(this->rows.numberOf(sum.at[k].entry));
      }
    }
    this->write(row, pack, this->args.alignedY);
  }
  DEVICE void storeEmpty(int32_t row) const { store<true>(row, zero()); }
};

template <class T> struct EntryGradArgs {
  Rows rows;
  Values<T> values, dValues;
  Dense<T> dy, x, edges, dEdges;
  Dense<int32_t> winners;
  Batch<7> batch;  // of the seven above
  const int32_t* meanPtr;  // if set, dy is divided by the length of its row there
  int64_t width;
  uint32_t blocks, lanes;  // for an item, and for an entry
  int32_t multiply, transposed;
};
SAME_LAYOUT(entryGradArgs, EntryGradArgs<f32>);

// entryGrad gives each entry's value and vector their gradients. A group of
// lanes takes an entry, in the order of the values, and strides over the width.
template <class T> DEVICE void entryGrad(const EntryGradArgs<T>& args) {
  using F = Compute<T>;
  const uint32_t item = blockIdx.x / args.blocks;
  const auto ofItem = [&](int operand, auto array) { return array.from(args.batch.offset(operand, item)); };
  const Values<T> values = ofItem(0, args.values), dValues = ofItem(1, args.dValues);
  const Dense<T> dy = ofItem(2, args.dy), x = ofItem(3, args.x), edges = ofItem(4, args.edges), dEdges = ofItem(5, args.dEdges);
  const Dense<int32_t> winners = ofItem(6, args.winners);

  const int member = threadIdx.x % args.lanes;
  const int64_t e = (int64_t(blockIdx.x % args.blocks) * kEachThreads + threadIdx.x) / args.lanes;
  F dValue = 0;
  if (e < args.rows.entries) {
    const int32_t row = args.rows.rowOf(e), col = args.rows.col[e];
    const int32_t receiver = args.transposed ? col : row, sender = args.transposed ? row : col;
    const F value = values.of(e), length = args.meanPtr ? args.meanPtr[receiver + 1] - args.meanPtr[receiver] : 1;
    for (int64_t k = member; k < args.width; k += args.lanes) {
      F dEdge = 0;
      if (!winners.data || winners.at(receiver, k) == e) {
        const F grad = quotient(widen(dy.at(receiver, k)), length), sent = widen(x.at(sender, k));
        const F edge = edges.data ? widen(edges.at(e, k)) : F(args.multiply);
        dValue += grad * (args.multiply ? sent * edge : sent + edge);
        dEdge = args.multiply ? value * grad * sent : value * grad;
      }
      if (dEdges.data) dEdges.at(e, k) = narrow<T>(dEdge);
    }
  }
  dValue = allReduce(dValue, args.lanes);
  if (dValues.data && member == 0 && e < args.rows.entries) dValues[e] = narrow<T>(dValue);
}

#define ENTRY_GRAD(T) KERNEL(spmm_entry_grad_##T, EntryGradArgs<T>, kEachThreads, 1) { entryGrad(args); }
FOR_EACH_FLOAT(ENTRY_GRAD)

template <class T, int, int> using masked = Masked<T>;
template <class T, int, int> using extreme_packs = Extreme<T, Adjacent<T>>;
template <class T, int, int> using extreme_strided = Extreme<T, Spaced<T, kStridedColumns>>;
MESSAGE_VARIANTS(PRODUCT_KERNEL)
