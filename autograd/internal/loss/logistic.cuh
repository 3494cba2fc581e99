// The twins of logistic.go.
#pragma once

#include "internal/kernel/common.cuh"

template <class F> DEVICE F logistic(F x) { return 1 / (1 + exp(-x)); }

template <class F> DEVICE F logOnePlusExp(F x) { return fmax(x, F(0)) + log1p(exp(-fabs(x))); }
