// EACH is a loop that is unrolled, so that the arrays that it indexes stay in registers.
#pragma once

#define EACH(i, N) _Pragma("unroll") for (int i = 0; i < N; i++)
