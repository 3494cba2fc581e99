// attention_PASS_VARIANT_TYPE: the entry-wise kernels. variants.go lists them, and picks one.

#include "attention/internal/entrywise/passes.cuh"
#include "attention/internal/entrywise/variants.go.cuh"

#define PASSES(name, T, score, run, runs, batch, plain, leastWidth, forward, rows, columns) \
  using Variant_##name##_##T = Variant<T, For##score, run, runs, batch, plain>;             \
  KERNEL(attention_forward_##name##_##T, EntryArgs, kEntryThreads, forward) {               \
    Forward<Variant_##name##_##T>(args).compute();                                          \
  }                                                                                         \
  KERNEL(attention_rows_##name##_##T, EntryArgs, kEntryThreads, rows) {                     \
    Backward<Variant_##name##_##T, false>(args).compute();                                  \
  }                                                                                         \
  KERNEL(attention_columns_##name##_##T, EntryArgs, kEntryThreads, columns) {               \
    Backward<Variant_##name##_##T, true>(args).compute();                                   \
  }

ENTRY_VARIANTS(PASSES)
