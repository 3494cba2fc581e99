// The survey of a structure, with a thread for each entry, row or column.
//
// survey_mirrors: looks for (j, i) by bisection, for each entry (i, j), so no transpose is built.
// survey_columns: samples an entry of each column.
// survey_counts:  samples an entry of each row, and counts the filled and the local rows and columns.

#include "internal/sparse/bisect.cuh"
#include "internal/sparse/count.cuh"
#include "internal/sparse/findings.cuh"
#include "internal/sparse/survey.go.cuh"

struct SurveyArgs {
  Rows rows;
  Count count;
  Findings* findings;      // start as zeros
  uint32_t* samples;       // of the columns, which start as zeros; or null. The lowest bit tells a local one.
  const uint16_t* values;  // null if only the pattern is to be mirrored
  int64_t words, cols;     // words of 16 bits make a value
};
SAME_LAYOUT(surveyArgs, SurveyArgs);

KERNEL(survey_mirrors, SurveyArgs, kEachThreads, 1) {
  const Rows& rows = args.rows;
  const int64_t e = eachIndex();
  if (e >= args.count.of(rows)) return;
  const int32_t i = rows.rowOf(e), j = rows.col[e];
  const int32_t end = rows.ptr[j + 1], mirror = firstFrom(rows.col, rows.ptr[j], end, i);
  bool mirrored = mirror < end && rows.col[mirror] == i;
  for (int k = 0; mirrored && args.values && k < args.words; k++) {
    mirrored = args.values[e * args.words + k] == args.values[mirror * args.words + k];
  }
  if (!mirrored) args.findings->lopsided = 1;
}

// isLocal is that of survey.go.
DEVICE bool isLocal(int64_t row, int64_t col, int64_t rows, int64_t cols) { return abs(col * rows - row * cols) < kLocalReach * rows; }

constexpr uint32_t kGolden = 0x9e3779b9;

KERNEL(survey_columns, SurveyArgs, kEachThreads, 1) {
  const Rows& rows = args.rows;
  const int64_t e = eachIndex();
  if (e >= args.count.of(rows)) return;
  const int32_t j = rows.col[e];
  const uint32_t spread = uint32_t(e) * kGolden, lot = ((spread ^ spread >> 15) * kGolden | 2) & ~1u;
  if (lot >= __ldcg(args.samples + j)) atomicMax(args.samples + j, lot | isLocal(j, rows.rowOf(e), args.cols, rows.count));
}

KERNEL(survey_counts, SurveyArgs, kEachThreads, 1) {
  const Rows& rows = args.rows;
  Findings& findings = *args.findings;
  const auto count = [](int32_t& total, bool own) {
    if (const int n = __syncthreads_count(own); n > 0 && threadIdx.x == 0) atomicAdd(&total, n);
  };
  const int64_t i = eachIndex();
  const uint32_t length = i < rows.count ? rows.lengthOf(i) : 0, column = args.samples && i < args.cols ? args.samples[i] : 0;
  count(findings.filled[0], length > 0);
  count(findings.local[0], length > 0 && isLocal(i, rows.col[rows.ptr[i + 1] - 1 - __umulhi(uint32_t(i) * kGolden, length)], rows.count, args.cols));
  count(findings.filled[1], column > 0);
  count(findings.local[1], column & 1);
  if (i == 0) findings.entries = rows.ptr[rows.count];
}
