// Package spmm multiplies a sparse matrix by a dense one.
//
// In y = a·x the row receives and the column sends: entry (i, j) of a carries
// row j of x, times the entry's value, to row i of y. [Reduce] can take the
// mean, maximum or minimum of those messages instead of their sum, and can
// combine each with a vector on its edge. [Message] takes any formula of the sources,
// the targets and the edges.
//
// # Shapes
//
// With a of m×k, x is [items…, k, n] and y is [items…, m, n]. The items are
// heads and batches: the values of a, [items…, entries], and x broadcast to
// those of y. If y is a vector, [m], then x is one too, [k]. Any view serves as
// x or y, and a may be a transposed view.
//
// # Edge cases
//
//   - An empty row gives 0 under every reduction, and beta still applies.
//     Empty shapes are legal.
//   - With beta = 0 the destination is not read, and with alpha = 0 the operands
//     are not. Otherwise an infinity or NaN passes through, also from a stored zero.
//   - Half precision accumulates in float32 and is rounded once.
//   - A destination must overlap no operand, and not itself.
//
// # Speed
//
// The rows of x should be contiguous, and are fastest where they start on
// multiples of 16 bytes. Other layouts may be copied to scratch first.
//
// On Hopper, the parts of a that are at least 1% full are multiplied as tiles, from
// shared memory or on the tensor cores, where one call is estimated to save more than their plan costs. The
// choice depends only on the operands' pattern, shapes and layouts, and float32 keeps its accuracy.
package spmm
