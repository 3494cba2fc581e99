// The steps around the two sorts that make a structure of a long list of edges. They are
// bound by memory, which they read at random.

#include "internal/kernel/dependent.cuh"
#include "internal/sparse/each.cuh"
#include "internal/sparse/edges.cuh"
#include "internal/sparse/edges_cuda.go.cuh"
#include "internal/sparse/stretches.cuh"

struct SortedEdges {
  int32_t *rows, *order;

  DEVICE uint32_t row(uint32_t at) const { return rows[at]; }
  DEVICE uint32_t edge(uint32_t at) const { return order[at]; }
};

struct EdgesArgs {
  Edges edges;
  SortedEdges sorted;
  Stretches stretches;
  int32_t *entryRows, *entryCols, *count;
};
SAME_LAYOUT(edgesArgs, EdgesArgs);

// edges_rows checks the edges, which are in the order of their columns, and gathers the keys of the second sort.
KERNEL(edges_rows, EdgesArgs, kEachThreads, 1) {
  awaitPriorGrid();
  const Edges& edges = args.edges;
  const int64_t at = eachIndex();
  if (at >= edges.n) return;
  const uint32_t k = args.sorted.edge(at), row = edges.rowOf(k);
  args.sorted.rows[at] = row;
  if (row == edges.rows) edges.refuse(k, edges.findings ? &edges.findings->sinceBadEdge : nullptr);
}

KERNEL(edges_sums, EdgesArgs, kStretchThreads, 1) {
  awaitPriorGrid();
  const Merger<SortedEdges> merger{args.edges, args.sorted};
  args.stretches.sum([&](uint32_t at) { return merger.isFirst(at); });
}

KERNEL(edges_scan, EdgesArgs, kStretchThreads, 1) {
  awaitPriorGrid();
  const Merger<SortedEdges> merger{args.edges, args.sorted};
  const bool refused = args.edges.findings && args.edges.findings->sinceBadEdge > 0;
  const uint32_t end = args.stretches.end();
  const int32_t count = args.stretches.scan([&](uint32_t at) { return merger.isFirst(at); }, [&](uint32_t at, int32_t before, int32_t first) {
    if (at < end) merger.keep(at, before, first, args.entryRows, args.entryCols, refused);
  });
  if (blockIdx.x == 0 && threadIdx.x == 0) *args.count = count;
}
