// Package csr holds sparse matrices on a device, in compressed sparse row form.
//
// # Structure and values
//
// A [Pattern] is where the entries are. It is immutable, has sorted columns and
// no duplicates, and is shared: weights, scores and gradients on one graph are
// each a [Matrix] on the same pattern. A pattern caches its work plan and its
// transpose, made at first use, and is freed when the last matrix or pattern
// that counts it is closed.
//
// Entries are numbered row by row. The values of a matrix are a tensor of
// [heads…, entries] in that order; without values every entry is 1. A stored
// zero is an entry like any other. The heads of operands broadcast to those of
// the destination.
//
// # Views
//
// The methods T, Pattern and Values give views, which need no Close, and which
// are errors after their owner's. A transposed view keeps the numbers of the
// entries, so it has the same values. Each call on rows works on columns when it
// is given transposed views: RowSum(h, y, a.T()) sums the columns of a.
//
// # Edge cases
//
// An empty row gives 0 under every reduction, and an infinity or NaN passes
// through. Half precision accumulates in float32 and is rounded once. Where a call takes
// several matrices they must share one pattern, and the destination may be any
// of the others; it must not overlap anything in another way.
//
// Rows, columns and entries are each at most 2³¹−1.
package csr
