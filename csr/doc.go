// Package csr holds sparse matrices on a device, in compressed sparse row form.
//
// # Structure and values
//
// A [Pattern] is where the entries are. It is immutable, has sorted columns and
// no duplicates, and is shared: weights, scores and gradients on one graph are
// each a [Matrix] on the same pattern. A pattern caches its work plan and its
// transpose, which are queued at first use without a wait, and is freed when the
// last matrix or pattern that counts it is closed. Any handle on its device may use it.
//
// Entries are numbered row by row. The values of a matrix are a tensor of
// [heads…, entries] in that order; without values every entry is 1. A stored
// zero is an entry like any other. The heads of operands broadcast to those of
// the destination.
//
// # Padded patterns
//
// Where only the device knows how many entries there are, a pattern can be padded: it has
// room for a capacity, which is what Entries returns and how long its values are. The entries
// come first, and [Pattern.Count] has their number. No result depends on the values in the
// padding, and a call that writes a value for each entry writes zeros there. Passing the capacity
// is reported as a bad index is, by the next call that waits for a result, and leaves the pattern empty.
//
// Making a padded pattern waits for nothing, so it can be captured, and each replay then makes
// it again from what its operands hold. Other calls and recordings see the pattern of the last
// replay, and are refused until the first.
//
// # Views
//
// The methods T, Pattern and Values give views, which need no Close, and which
// are errors after their owner's. RowPtr, ColIdx and Count give read-only ones.
// A transposed view keeps the numbers of the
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
