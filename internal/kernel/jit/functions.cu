// The primitives of formulas that are more than one instruction. None of these kernels
// runs: package jit copies the body of each into a formula, in place of a call.
#include "internal/kernel/jit/hole.cuh"

// Far from 0 the reduction of an angle is long code, which a formula should have only once.
__device__ __noinline__ float farSin(float x) { return sinf(x); }
__device__ __noinline__ float farCos(float x) { return cosf(x); }
DEVICE bool isFar(float x) { return fabsf(x) > 0x1p16f; }

// nearSin is sin(x + kQuarters·π/2) within 1.6 ulp, which is no worse than sinf. It has no branch,
// so a sine and a cosine of one angle share all but their last instructions.
template <int kQuarters> DEVICE float nearSin(float x) {
  constexpr float kRound = 0x1.8p23f;  // Adding this leaves an integer in the low bits.
  const float shifted = fmaf(x, 0x1.45f306p-1f, kRound), k = __fsub_rn(shifted, kRound);
  const float r = fmaf(k, -0x1.84698ap-48f, fmaf(k, -0x1.4442dp-24f, fmaf(k, -0x1.921fb4p0f, x))), s = __fmul_rn(r, r);
  // Adding 0 to the cube keeps the sign of a zero in the sum.
  const float sine = fmaf(fmaf(fmaf(-0x1.991ae2p-13f, s, 0x1.1106c4p-7f), s, -0x1.555544p-3f), fmaf(r, s, 0), r);
  const float cosine = fmaf(fmaf(fmaf(fmaf(0x1.99dc7ap-16f, s, -0x1.6c0c1p-10f), s, 0x1.55554ap-5f), s, -0.5f), s, 1);
  const uint32_t quarters = __float_as_uint(shifted);
  return __uint_as_float(__float_as_uint((quarters & 1) != kQuarters ? cosine : sine) ^ ((quarters + kQuarters) << 30 & 1u << 31));
}

// The empty statement keeps the near path out of the branch.
template <int kQuarters> DEVICE float anySin(float x) {
  float y = nearSin<kQuarters>(x);
  asm volatile("" : "+f"(y));
  if (isFar(x)) y = kQuarters ? farCos(x) : farSin(x);
  return y;
}

DEVICE float sine(float x) { return anySin<0>(x); }
DEVICE float cosine(float x) { return anySin<1>(x); }
DEVICE double sine(double x) { return sin(x); }
DEVICE double cosine(double x) { return cos(x); }

#define BODY(name, F, r, value)                                                                 \
  extern "C" __global__ void name##_##F() {                                                     \
    [[maybe_unused]] F x, y;                                                                       \
    asm volatile(".reg ." #F " %%first, %%second, %%result;\nmov." #F " %0, %%first;\nmov." #F " %1, %%second;" \
                 : "=" r(x), "=" r(y));                                                         \
    asm volatile("mov." #F " %%result, %0;" ::r(value));                                        \
  }
#define FUNCTION(name, value) BODY(name, f32, "f", value) BODY(name, f64, "d", value)

FUNCTION(exp, exp(x))
FUNCTION(expm1, expm1(x))
FUNCTION(log, log(x))
FUNCTION(log1p, log1p(x))
FUNCTION(sin, sine(x))
FUNCTION(cos, cosine(x))
FUNCTION(tanh, tanh(x))
FUNCTION(erf, erf(x))
FUNCTION(erfc, erfc(x))
FUNCTION(pow, pow(x, y))
