// A list of edges, on its way to a structure.
#pragma once

#include "internal/sparse/findings.cuh"

// Edges is sparse.edgeList.
struct Edges {
  const int32_t *i, *j;
  int32_t* entries;  // may be null
  // A list for an exact pattern has findings, and no padding. Any other has checks.
  Findings* findings;
  IndexCheck rowCheck, colCheck;
  uint32_t n, rows, cols, unused;

  DEVICE bool inside(uint32_t k) const { return (uint32_t(i[k]) < rows) & (uint32_t(j[k]) < cols); }
  // rowOf puts the edges that are no entries after all rows.
  DEVICE uint32_t rowOf(uint32_t k) const { return inside(k) ? i[k] : rows; }
  // refuse deals with an edge that is not inside.
  DEVICE void refuse(uint32_t k, int32_t* sinceBadEdge) const {
    if (findings) {
      atomicMax(sinceBadEdge, int32_t(n - k));
    } else if ((i[k] != -1 || j[k] != -1) && rowCheck.allows(i[k])) {
      colCheck.allows(j[k]);
    }
  }
};

// Merger merges the repeats of sorted edges, of which Sorted gives the row and the index at each place.
template <class Sorted> struct Merger {
  const Edges& edges;
  const Sorted sorted;

  DEVICE int32_t isFirst(uint32_t at) const {
    if (sorted.row(at) == edges.rows) return 0;
    return at == 0 || sorted.row(at) != sorted.row(at - 1) || edges.j[sorted.edge(at)] != edges.j[sorted.edge(at - 1)];
  }
  // keep takes the edge at a place, before which so many are the first of their kind. A refused list has no entries.
  template <class Row> DEVICE void keep(uint32_t at, int32_t before, int32_t first, Row* rows, int32_t* cols, bool refused) const {
    const uint32_t k = sorted.edge(at), row = sorted.row(at);
    if (first) rows[before] = row, cols[before] = edges.j[k];
    if (edges.entries && !refused) edges.entries[k] = row == edges.rows ? at : before + first - 1;
  }
};
