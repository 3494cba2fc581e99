// attention_PASS_VARIANT_TYPE: the entry-wise kernels. variants.go lists them, and picks one.

#include "attention/internal/entrywise/keeping.cuh"
#include "attention/internal/entrywise/variants.go.cuh"

#define PASS(name, blocks, ...) KERNEL(attention_##name, EntryArgs, kEntryThreads, blocks) { runPass<__VA_ARGS__>(args); }

#define PASSES(name, T, score, run, runs, batch, turns, plain, leastWidth, forward, rows, columns) \
  using Variant_##name##_##T = Variant<T, For##score, run, runs, batch, turns, plain>;             \
  PASS(forward_##name##_##T, forward, Forward<Variant_##name##_##T>)                               \
  PASS(rows_##name##_##T, rows, Backward<Variant_##name##_##T, false>)                             \
  PASS(columns_##name##_##T, columns, Backward<Variant_##name##_##T, true>)
ENTRY_VARIANTS(PASSES)

#define LIGHT_PASSES(name, T, score, run, runs, batch, turns, plain, leastWidth, forward, rows, columns) \
  using Light_##name##_##T = Variant<T, For##score, run, runs, batch, turns, plain>;                     \
  PASS(statistics_##name##_##T, rows, Statistics<Light_##name##_##T>)                                    \
  PASS(queries_##name##_##T, rows, Queries<Light_##name##_##T>)
LIGHT_VARIANTS(LIGHT_PASSES)

#define SHORT_PASS(name, T, score, run, runs, batch, turns, plain, leastWidth, forward, rows, columns) \
  PASS(short_##name##_##T, columns, Backward<Variant<T, For##score, run, runs, batch, turns, plain>, true, true>)
SHORT_VARIANTS(SHORT_PASS)
