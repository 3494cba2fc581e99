// Package dense provides [Tensor], a strided array on a device, with its views,
// element-wise work, reductions, sorting, gathers and scatters, and random numbers.
//
// # Axes
//
// A tensor has up to 8 axes, and a new one is row-major. With none it is a
// scalar, and an axis may be empty. By convention the axes are
// [batch…, heads, rows, width]. Wherever a call takes an axis, a negative one
// counts from the end: −1 is the last. Offsets are 64-bit, and no count of batches,
// heads or groups is bound by the size of a GPU's grid.
//
// # Views
//
// A leading dimension, an increment, a transpose, a column-major matrix and a
// broadcast are all views, and every call takes any view. A view copies nothing
// and borrows its owner's memory: it needs no Close, and after its owner's it
// is an error. View methods chain. A bad one gives a tensor that carries its
// error, which [Tensor.Err] and any call that is given the tensor return. A view
// keeps an owner that is never closed from the collector.
//
// So a column is [Tensor.Index], a range of them [Tensor.Slice] and the diagonal
// [Tensor.Diagonal], and to read, set or add one is [Copy] or [Add] of the view.
//
// # Broadcasting
//
// The operands of an element-wise call broadcast to its destination by NumPy's
// rule: shapes are matched from the last axis, and an axis that is missing or
// has length 1 repeats. The destination never broadcasts. An operand with g
// batches serves b results if it is reshaped to [g, 1, …], and the destination to
// [g, b/g, …].
//
// # Aliasing
//
// The destination of an element-wise call may be the very same view as an
// operand. Any other overlap, and a destination that overlaps itself, is an
// error. Views that only interleave, such as two ranges of columns of a matrix,
// do not overlap.
//
// # Rounding
//
// Half precision is computed in float32, and rounded once, to nearest even. A
// reduction takes its terms in an order that depends only on the back end and
// on the operand's shape and strides. The last bits of [Exp], [Log], [Sin] and
// [Cos] may differ between the back ends.
//
// Arithmetic on int32 is exact. A result that does not fit is reported as a bad index
// of [Gather] is, by the call that reads what is computed from it.
//
// # Waiting
//
// Calls queue their work and can be captured. Only those that return elements or
// indices to Go wait, and cannot: [Tensor.ToSlice], [Tensor.At],
// [Tensor.ToTriplets] and [Tensor.Nonzero].
package dense
