// The arguments of the pipeline's kernels, and the products that they stand for.
#pragma once

#include "blas/entry.cuh"
#include "blas/pipeline.go.cuh"
#include "blas/pipeline_plan.go.cuh"

// Finish is what follows the product: dropout(relu(sum + bias)).
template <class T> struct Finish {
  const T* bias;          // may be null
  const uint32_t* state;  // of the draw; null if nothing is dropped
  uint64_t threshold;
  float scale;
  bool relu;
};

// Member is one of the products of a launch.
template <class T> struct Member {
  const Product<T>* product;
  int32_t firstRow, rows, firstTerm, terms;  // the part of that product that it is
  uint32_t down, splits, firstPart;

  DEVICE uint32_t tiles() const { return down * product->across; }  // of a cluster
};

template <class T> struct alignas(64) PipelineArgs {
  char maps[2][128];  // of a and b, for TMA
  Product<T> product;
  int64_t itemSteps[3];     // of c, a and b, from one member to the next
  const Entry<T>* entries;  // with kByTable
  const char* entryMaps;    // and then those of each entry, in place of maps
  const int32_t* offsets;   // with kByRows and kByTerms
  float4* parts;
  char* planes;  // of b, if pipeline_split has made them: by member, column of tiles and step
  Finish<T> finish;
  Members members;
  Shape shape;
  uint32_t count;    // of the members
  uint32_t cluster;  // blocks that lie one below the other, and share their loads of b
  uint32_t turns;    // in pipeline_total: the lanes that share a sum
  bool mapped[2];
  bool copies;  // some stages need cp.async

  DEVICE Member<T> member(uint32_t i) const {
    const Product<T>* p = members == kByTable ? &entries[i].product : &product;
    Member<T> m = {p, 0, int32_t(p->a.rows), 0, int32_t(p->k), p->down, p->splits};
    m.firstPart = members == kByTable ? entries[i].firstPart : i * m.tiles() * cluster * m.splits;
    if (members == kByRows) {  // The last has the rows that are in no segment.
      m.firstRow = offsets[i];
      if (i + 1 < count) m.rows = offsets[i + 1]; else m.terms = 0;
      m.rows -= m.firstRow;
      m.down = (m.rows + kPipelineRows * cluster - 1) / (kPipelineRows * cluster);
    } else if (members == kByTerms) {
      // A segment with splits has under two for each `depth` of its terms, so no parts overlap.
      m.firstTerm = offsets[i], m.terms = offsets[i + 1] - m.firstTerm;
      m.splits = max((m.terms + p->depth - 1) / p->depth, 1u);
      m.firstPart = 2u * m.firstTerm / p->depth * m.tiles() * cluster;
    }
    return m;
  }

  // result returns that of member i, from a row and a column of it on.
  DEVICE Result<T> result(const Member<T>& m, uint32_t i, int64_t row, int64_t col) const {
    Result<T> c = m.product->c;
    auto move = [&](auto& matrix) { matrix.data += i * itemSteps[0] + (m.firstRow + row) * matrix.rowStep + col * matrix.colStep; };
    move(c.to), move(c.addend);
    if (m.terms == 0) c.alpha = 0;
    return c;
  }
};
SAME_LAYOUT(pipelineArgs, PipelineArgs<f32>);
