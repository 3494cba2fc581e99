// The formula that changes the scores, and what else only the kernels with one can do.
#pragma once

#include "attention/internal/fixed/fixed.cuh"
#include "attention/internal/modify/cuda.go.cuh"
#include "internal/kernel/jit/tables.cuh"

struct ModifyArgs {
  Tables tables;
  IndexCheck checks[kTableAxes];
  FixedSums sums;          // of the gradient of the table that is being learned
  const void* sinks;       // [item], in the type of the arithmetic; null without them
  const void* dLogSumExp;  // [item][query], likewise
  const int32_t* positions;  // [item][query], if the mask places its queries
  uint32_t heads, queries;
  int32_t firstQuery;  // the position of query 0
  float gain;          // which the formula's value is still to be multiplied by
};
SAME_LAYOUT(Args, ModifyArgs);

// Extended is the argument of a kernel with a formula. It starts with that of the kernels without.
template <class Plain> struct Extended {
  Plain plain;
  ModifyArgs modify;
};

// Modified is what the formula gives for an entry. A program has only the parts that its pass needs.
template <class F> struct Modified {
  F value, slope;    // the slope is the derivative by the score
  F partial;         // and this is that by the element of a table,
  uint32_t element;  // which is this one

  // term is what the entry adds to the gradient of the element, given that of the value.
  DEVICE F term(F gradient) const { return value == -INFINITY || partial == 0 ? 0 : gradient * partial; }
};

// Modifier is the formula for one head.
template <class F> struct Modifier {
  static constexpr bool kModifies = true;
  using Tally = ::Tally<F>;
  // The scale, the batch, the head, and parts of the formula that depend on nothing else.
  F held[kHeldInputs];
  const int32_t* positions;

  template <class Plain> static DEVICE const ModifyArgs& argsOf(const Plain& args) { return reinterpret_cast<const Extended<Plain>&>(args).modify; }

  // learns tells whether the pass is for the gradient of a table.
  static DEVICE bool learns() { return formulaConstant<kLearnsConstant>(); }
  // alongDiagonals tells whether the pairs on a diagonal of the mask read the same element of it.
  static DEVICE bool alongDiagonals() { return formulaConstant<kDiagonalConstant>(); }
  // placed tells whether each query has a position of its own.
  static DEVICE bool placed() { return formulaConstant<kPlacedConstant>(); }

  static DEVICE Modifier of(const ModifyArgs& args, F scale, uint32_t batch, uint32_t head) {
    const F x[] = {0, 0, 0, 0, scale, F(batch), F(head)};
    Modifier m;
    formula<kHeadPlace>(m.held, x);
    m.positions = args.positions + uint64_t(batch * args.heads + head) * args.queries;
    return m;
  }

  // position is that of a query, which need not exist.
  DEVICE F position(const ModifyArgs& args, uint32_t query) const { return placed() ? positions[min(query, args.queries - 1)] : int32_t(query) + args.firstQuery; }

  // at has a value of NaN if an index is out of range. The score is the product times the scale.
  DEVICE Modified<F> at(F product, F query, F key, F distance) const {
    F y[4];
    evaluate<kEntryPlace>(y, product, query, key, distance);
    return {y[0], y[1], y[2], offsetOf(y[3])};
  }

  // checkedAt reports such an index. A pair that is no entry has the value −Inf.
  DEVICE Modified<F> checkedAt(const ModifyArgs& args, bool entry, F product, F query, F key) const {
    Modified<F> m = at(product, query, key, query - key);
    if (!entry) m.value = -INFINITY;
    if (isnan(m.value)) {
      F y[2];
      evaluate<kFaultPlace>(y, product, query, key, query - key);
      if (y[0] >= 0) args.checks[int(y[0])].allows(isnan(y[1]) ? INT32_MIN : int32_t(y[1]));
    }
    return m;
  }

 private:
  template <int kPlace, int kOutputs> DEVICE void evaluate(F (&y)[kOutputs], F product, F query, F key, F distance) const {
    F x[kEntryInputs + kHeldInputs] = {product, query, key, distance};
#pragma unroll
    for (int i = 0; i < kHeldInputs; i++) x[kEntryInputs + i] = held[i];
    formula<kPlace>(y, x);
  }
};
static_assert(kEntryInputs == 4, "Modifier lists them, in the order of package expr");
