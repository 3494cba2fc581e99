// pages_list, pages_check and pages_positions make a step, with a block for each sequence. The last does not
// start early, so no later kernel does before the table and the spans are complete. pages_append_SIZE
// writes the step's tokens to the cache, with a warp for each row. pages.go has the same for the CPU.
#include "attention/internal/decode/pages.cuh"

struct StepArgs {
  Pages pages;
  const int32_t *table, *lengths, *counts;  // the caller's, contiguous; counts may be null
  int32_t *listings, *positions;            // listings counts how often each page is in use
  IndexCheck length, count, last, others;
  uint32_t tokens, unused;
};
SAME_LAYOUT(stepArgs, StepArgs);

DEVICE uint32_t pagesFor(const Pages& pages, uint32_t tokens) { return pages.size.divide(tokens + pages.size.value - 1); }

KERNEL(pages_list, StepArgs, kStepThreads, 1) {
  const uint32_t sequence = blockIdx.x;
  const int32_t length = args.lengths[sequence], count = args.counts ? args.counts[sequence] : args.tokens;
  Span span = {};
  if (args.length.allows(length)) span.length = length;
  if (span.length == length && args.count.allows(count) && count > 0 && args.last.allows(min(span.length + count - 1, INT32_MAX))) span.count = count;
  if (threadIdx.x == 0) args.pages.spans[sequence] = span;
  for (uint32_t i = threadIdx.x; i < pagesFor(args.pages, span.length + span.count); i += kStepThreads) {
    const int32_t page = args.table[sequence * args.pages.width + i];
    args.pages.table[sequence * args.pages.width + i] = page;
    if (uint32_t(page) < args.pages.check.bound) atomicAdd(args.listings + page, 1);
  }
}

KERNEL(pages_check, StepArgs, kStepThreads, 1) {
  const uint32_t sequence = blockIdx.x;
  const Span span = args.pages.spans[sequence];
  bool refused = false;
  for (uint32_t i = args.pages.size.divide(span.length) + threadIdx.x; span.count && i < pagesFor(args.pages, span.length + span.count); i += kStepThreads) {
    const int32_t page = args.pages.table[sequence * args.pages.width + i];
    refused |= !args.pages.check.allows(page) || !args.others.allows(args.listings[page] - 1);
  }
  if (__syncthreads_or(refused) && threadIdx.x == 0) args.pages.spans[sequence].count = 0;
}

KERNEL(pages_positions, StepArgs, kStepThreads, 1) {
  const Span span = args.pages.spans[blockIdx.x];
  for (uint32_t i = threadIdx.x; i < args.tokens; i += kStepThreads) args.positions[uint64_t(blockIdx.x) * args.tokens + i] = i < span.count ? span.length + i : 0;
}

struct AppendArgs {
  Pages pages;
  Operand to[2], from[2];  // keys and values; the pages of from are the sequences
  uint32_t widths[2];
  int64_t rows;
  uint32_t heads, tokens;
};
SAME_LAYOUT(appendArgs, AppendArgs);

template <class Word> DEVICE void append(const AppendArgs& args) {
  const int64_t row = (int64_t(blockIdx.x) * kAppendThreads + threadIdx.x) / kWarp;
  const uint32_t head = row % args.heads, token = row / args.heads % args.tokens, sequence = row / args.heads / args.tokens;
  awaitPriorGrid();
  if (row >= args.rows || token >= args.pages.spans[sequence].count) return;
  uint32_t key = args.pages.spans[sequence].length + token;
  const int32_t page = args.pages.of(sequence, key);
  const uint32_t inPage = args.pages.size.split(key);
  for (int i = 0; i < 2; i++) {
    Word* const to = args.to[i].at<Word>(page, head, inPage);
    const Word* const from = args.from[i].at<Word>(sequence, head, token);
    for (uint32_t col = threadIdx.x % kWarp; col < args.widths[i]; col += kWarp) to[col * args.to[i].colStep] = from[col * args.from[i].colStep];
  }
}

KERNEL(pages_append_2, AppendArgs, kAppendThreads, 1) { append<uint16_t>(args); }
KERNEL(pages_append_4, AppendArgs, kAppendThreads, 1) { append<uint32_t>(args); }
KERNEL(pages_append_8, AppendArgs, kAppendThreads, 1) { append<uint64_t>(args); }
