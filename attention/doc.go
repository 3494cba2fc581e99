// Package attention computes softmax(score(q, k) + bias)·v over the entries of
// a [Mask], and its gradients, without storing the scores.
//
// Row i of a mask is a query, and its entries are the keys that it attends to.
// On a graph the row receives and the column sends, as in package spmm.
//
// # Shapes
//
//	q    [batch…, heads, queries, width]
//	k    [batch…, key heads, keys, width]
//	v    [batch…, key heads, keys, value width]
//	out  [batch…, heads, queries, value width]
//
// The leading axes of out are the call's, and those of the operands broadcast to
// them; a matrix is one head. The key heads divide the heads, and consecutive
// query heads share one. Widths are at most 256. Any view serves, so a packed
// q, k and v, node-major data and a part of a key cache need no copy.
//
// # Edge cases
//
//   - An empty row, and one whose scores are all −Inf, gives zeros and zero
//     gradients. Its log-sum-exp is −Inf.
//   - Each row subtracts its own maximum, so large scores do not overflow.
//   - A score of −Inf counts as no entry, and a bias of −Inf makes any score −Inf.
//   - A NaN or an infinity reaches only the results whose sums hold it. So a key
//     that a query does not attend to can hold anything, whoever else attends to it,
//     and so can the query of an empty row. A dropped entry's value is in no sum.
//   - Float16 and bfloat16 accumulate in float32. On the tensor cores the
//     probabilities and the gradients of the scores are rounded to half precision
//     before they are multiplied.
//   - A destination must overlap no operand, no other destination, and not itself.
package attention
