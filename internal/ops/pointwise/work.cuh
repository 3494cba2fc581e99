// What a template knows of the inputs and the outputs of a pointwise.Work, as constants.
#pragma once

#include "internal/kernel/jit/hole.cuh"
#include "internal/ops/pointwise/work.go.cuh"

DEVICE bool isOutput(int output) { return output < formulaConstant<kOutputCount>(); }

// An input that is not loaded is a scalar, or is not read.
DEVICE bool isLoaded(int input) { return formulaConstant<kLoadedInputs>() >> input & 1; }

// A repeated input has stride 0 along the last axis.
DEVICE bool isRepeated(int input) { return formulaConstant<kRepeatedInputs>() >> input & 1; }
