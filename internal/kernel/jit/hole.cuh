// The places in a kernel where package jit puts formulas and constants. A source that
// includes this is a template: it has PTX alone, which the driver compiles once they are filled.
//
// No comment survives in PTX, so instructions that no kernel needs mark the places.
#pragma once

#include <utility>

#include "internal/kernel/common.cuh"

#define HOLE(F)                                                                                                     \
  template <int kPlace, int... kOut, int... kIn>                                                                    \
  DEVICE void hole(F* y, const F* x, std::integer_sequence<int, kOut...>, std::integer_sequence<int, kIn...>) {      \
    asm volatile("{\n.reg ." #F " %%in<%0>, %%out<%1>;" ::"n"(sizeof...(kIn)), "n"(sizeof...(kOut)));               \
    (holeInput<kIn>(x[kIn]), ...);                                                                                  \
    asm volatile("pmevent %0;" ::"n"(kPlace));                                                                      \
    (holeOutput<kOut>(y[kOut]), ...);                                                                               \
    asm volatile("}");                                                                                              \
  }
#define HOLE_ENDS(F, r)                                                                                     \
  template <int k> DEVICE void holeInput(F x) { asm volatile("mov." #F " %%in%0, %1;" ::"n"(k), r(x)); }    \
  template <int k> DEVICE void holeOutput(F& y) { asm volatile("mov." #F " %0, %%out%1;" : "=" r(y) : "n"(k)); }
HOLE_ENDS(f32, "f")
HOLE_ENDS(f64, "d")
HOLE(f32)
HOLE(f64)

// formula sets y to the outputs of the program for a place, given its inputs x. Either array
// may be longer than the program needs. The driver's compiler drops the work on an input
// that is not read, and an output that the program lacks holds anything.
template <int kPlace = 0, class F, int kOut, int kIn> DEVICE void formula(F (&y)[kOut], const F (&x)[kIn]) {
  hole<kPlace>(y, x, std::make_integer_sequence<int, kOut>(), std::make_integer_sequence<int, kIn>());
}

// formulaConstant is one of Filling.Constants, which the driver's compiler folds.
template <int k> DEVICE int formulaConstant() {
  int constant;
  asm("mov.b32 %0, %%envreg%1;" : "=r"(constant) : "n"(k));
  return constant;
}
