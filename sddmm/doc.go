// Package sddmm computes a dense product, or another function of two dense
// matrices, only at the entries of a sparse one.
//
// # Shapes
//
// With s of m×n, a is [items…, m, k] and b is [items…, k, n], and the values of
// s are [items…, entries]. The items are heads and batches: a and b broadcast to
// those of s. Any view serves as a or b, and s may be a transposed view.
//
// # Edge cases
//
//   - With k = 0 each product is 0, and beta still applies. Empty shapes are legal.
//   - With beta = 0 the values of s are not read, and with alpha = 0 the operands
//     are not. A row of a or a column of b that no entry needs may hold anything.
//   - Half precision accumulates in float32 and is rounded once.
//   - A destination must overlap no operand, and not itself.
//
// # Speed
//
// The rows of a and the columns of b should be contiguous, as they are in q·kᵀ.
// Other layouts may be copied to scratch first.
//
// On Hopper, the parts of s that are a few percent full or more are computed by tiles,
// from shared memory or on the tensor cores. float32 keeps its accuracy there, and may
// take scratch of one and a half times the operands. The choice depends only on the
// pattern, the shapes and the card, so a call gives the same bits each time.
package sddmm
