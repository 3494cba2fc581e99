// The twins of cuda.go's structs that describe a task.
#pragma once

#include "autograd/internal/loss/cuda.go.cuh"
#include "autograd/internal/loss/loss.go.cuh"
#include "internal/kernel/common.cuh"

struct Matrix {
  void* data;
  int64_t rowStep, classStep;
};

struct Vector {
  const i32* data;
  int64_t step;

  DEVICE i32 operator[](int64_t i) const { return data[i * step]; }
};

struct Weights {
  const f32* data;  // null for all ones
  int64_t step;

  DEVICE f32 operator[](int64_t i) const { return data ? data[i * step] : 1; }
};

struct Task {
  Matrix logits, targets;
  Vector labels;
  Weights weights, classWeights;
  int64_t classes;
  i32* counts;   // null if every row counts once, or there is no gradient
  double* mass;  // null if there is no gradient
  Score score;

  DEVICE bool labelled() const { return score <= kCrossEntropy; }

  // weightInGradient is a row's weight times how often the loss counted it.
  template <class F> DEVICE F weightInGradient(int64_t row) const {
    const i32 count = counts ? counts[row] : 1;
    return count > 0 ? count * F(weights[row]) : 0;
  }
};

// Choice is the rows that a mean is over.
struct Choice {
  Vector rows;  // without them, all are chosen
  int64_t chosen;
  IndexCheck rowCheck, labelCheck;
};

// Chosen is one of those rows. Its weight is 0 if it is out of range, or the thread has none.
template <class F> struct Chosen {
  int64_t row;
  F weight;
  i32 label;

  DEVICE Chosen(const Task& t, const Choice& c, int64_t item) : row(item < c.chosen && c.rows.data ? c.rows[item] : item) {
    weight = item < c.chosen && known(c) ? t.weights[row] : 0;
    label = weight != 0 && t.labelled() ? t.labels[row] : 0;
  }

  DEVICE bool known(const Choice& c) const { return !c.rows.data || uint32_t(row) < uint32_t(c.rowCheck.bound); }

  // admit reports a bad row or label, and puts the class's weight in the row's. One thread
  // counts the row. It returns the mass, apart from that of targets.
  DEVICE F admit(const Task& t, const Choice& c, bool counts) {
    if (c.rows.data && !c.rowCheck.allows(row)) return 1;
    if (counts && t.counts) atomicAdd(t.counts + row, 1);
    if (weight == 0 || !t.labelled()) return 0;
    if (c.labelCheck.allows(label)) return weight *= t.classWeights[label];
    weight = 0;
    return 1;
  }
};

// Term is a chosen row's cross-entropy, and what that weighs.
template <class F> struct alignas(2 * sizeof(F)) Term {
  F entropy, mass;
};
