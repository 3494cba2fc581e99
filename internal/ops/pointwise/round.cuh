// nearest is num.Round on the device: it rounds a double or a float to any element
// type, once. A float stays out of double, which most cards run at 1/64 of the rate.
#pragma once

#include "internal/kernel/common.cuh"

template <class T> DEVICE T nearest(double v) { return T(v); }
template <> DEVICE f16 nearest<f16>(double v) { return __double2half(v); }
template <> DEVICE bf16 nearest<bf16>(double v) { return __double2bfloat16(v); }
template <> DEVICE i32 nearest<i32>(double v) { return v == v ? __double2int_rz(v) : 0; }

template <class T> DEVICE T nearest(float v) { return narrow<T>(v); }
template <> DEVICE i32 nearest<i32>(float v) { return v == v ? __float2int_rz(v) : 0; }
