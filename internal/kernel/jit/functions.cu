// The primitives of formulas that are more than one instruction. None of these kernels
// runs: package jit copies the body of each into a formula, in place of a call.
#include "internal/kernel/jit/hole.cuh"

// Far from 0 the reduction of an angle is long code, which a kernel should have only once.
__device__ __noinline__ float2 farSinCos(float x) {
  float2 y;
  sincosf(x, &y.x, &y.y);
  return y;
}

// sinCos is within 1.6 ulp, which is no worse than sincosf, and has no conversion, which is slow.
DEVICE float2 sinCos(float x) {
  constexpr float kRound = 0x1.8p23f;  // Adding this leaves an integer in the low bits.
  const float shifted = fmaf(x, 0x1.45f306p-1f, kRound), k = __fsub_rn(shifted, kRound);
  const float r = fmaf(k, -0x1.84698ap-48f, fmaf(k, -0x1.4442dp-24f, fmaf(k, -0x1.921fb4p0f, x))), s = __fmul_rn(r, r);
  // Adding 0 to the cube keeps the sign of a zero in the sum.
  const float sine = fmaf(fmaf(fmaf(-0x1.991ae2p-13f, s, 0x1.1106c4p-7f), s, -0x1.555544p-3f), fmaf(r, s, 0), r);
  const float cosine = fmaf(fmaf(fmaf(fmaf(0x1.99dc7ap-16f, s, -0x1.6c0c1p-10f), s, 0x1.55554ap-5f), s, -0.5f), s, 1);
  auto turned = [&](uint32_t quarters, bool odd) { return __uint_as_float(__float_as_uint(odd ? cosine : sine) ^ (quarters << 30 & 1u << 31)); };
  const uint32_t quarters = __float_as_uint(shifted);
  float2 y = {turned(quarters, quarters & 1), turned(quarters + 1, !(quarters & 1))};
  asm volatile("" : "+f"(y.x), "+f"(y.y));  // This keeps all of that out of the branch.
  if (fabsf(x) > 0x1p16f) y = farSinCos(x);
  return y;
}

DEVICE double2 sinCos(double x) {
  double2 y;
  sincos(x, &y.x, &y.y);
  return y;
}

// The body of sin gives the cosine too, as a gradient needs both. Package jit renames the
// registers that it uses.
#define BODY(name, F, r, results)                                              \
  extern "C" __global__ void name##_##F() {                                    \
    [[maybe_unused]] F x, y;                                                   \
    asm volatile(".reg ." #F " %first, %second, %result, %cosine;");           \
    asm volatile("mov." #F " %0, %%first;\nmov." #F " %1, %%second;" : "=" r(x), "=" r(y)); \
    const auto [result, cosine] = results;                                     \
    asm volatile("mov." #F " %%result, %0;\nmov." #F " %%cosine, %1;" ::r(result), r(cosine)); \
  }
#define FUNCTION(name, value) BODY(name, f32, "f", make_float2(value, 0)) BODY(name, f64, "d", make_double2(value, 0))

BODY(sin, f32, "f", sinCos(x))
BODY(sin, f64, "d", sinCos(x))
FUNCTION(exp, exp(x))
FUNCTION(expm1, expm1(x))
FUNCTION(log, log(x))
FUNCTION(log1p, log1p(x))
FUNCTION(tanh, tanh(x))
FUNCTION(erf, erf(x))
FUNCTION(erfc, erfc(x))
FUNCTION(pow, pow(x, y))
