// modified_attention_PASS_VARIANT_TYPE: kernels of entries.cu with a formula, sinks and a gradient
// of the log-sum-exp. That by rows also gives the gradients of the formula's tables.
#include "attention/internal/entrywise/modified.go.cuh"
#include "attention/internal/entrywise/passes.cuh"
#include "attention/internal/modify/modify.cuh"

using ModifiedArgs = Extended<EntryArgs>;
SAME_LAYOUT(modifiedArgs, ModifiedArgs);

#define PASS(name, blocks, ...)                                            \
  KERNEL(modified_attention_##name, ModifiedArgs, kEntryThreads, blocks) { \
    args.modify.tables.declare();                                          \
    runPass<__VA_ARGS__>(args.plain);                                      \
  }
#define PASSES(name, T, score, run, runs, batch, turns, plain, leastWidth, forward, rows, columns)           \
  using Variant_##name##_##T = Variant<T, For##score, run, runs, batch, turns, plain, Modifier<Compute<T>>>; \
  PASS(forward_##name##_##T, forward, Forward<Variant_##name##_##T>)                                         \
  PASS(rows_##name##_##T, rows, Backward<Variant_##name##_##T, false>)                                       \
  PASS(columns_##name##_##T, columns, Backward<Variant_##name##_##T, true>)

MODIFIED_VARIANTS(PASSES)
