// Package autograd computes gradients by reverse-mode differentiation.
//
// # A tape is one pass
//
// Operations are functions that take a [Tape] and variables, queue their work
// on the tape's handle at once, and return a variable. [Watch] brings in a
// tensor whose gradient is wanted, and [Const] one whose gradient is not.
// [Tape.Backward] then computes the wanted gradients, and no others.
//
//	t := autograd.NewTape(h, autograd.Options{})
//	defer t.Close()
//	y := autograd.SpMM(t, autograd.ConstSparse(t, a), autograd.Watch(t, x, dx))
//	err := t.Backward(autograd.Sum(t, y))
//
// Only one goroutine at a time may use a tape. Many tapes may share constants.
// Nothing here waits for the device, except [TopK], [FromDense] and [SpGEMM] without a capacity,
// so a tape on the handle of [handle.Handle.Capture] records a whole step.
//
// # Errors
//
// A tape keeps its first error. From then on operations do nothing and return
// nil, which every function and method here accepts. So a model needs no checks,
// and its caller makes one, on [Tape.Backward] or [Tape.Err].
//
// # Memory
//
// The tape owns every result, and [Tape.Close] frees them all. Backward frees
// them sooner: first those that no gradient reads, and then each value and
// gradient after its last use. Only the loss and the variables marked with
// [Var.Keep] can be read afterwards. To read a loss after each replay, copy its
// [Var.Value] to a tensor within the capture.
//
// During the forward pass, a [Scope] frees the steps of a formula once it has the result,
// and [Var.Close] frees one variable. Neither frees what a gradient reads.
//
// [Full], [FromSlice] and [Indices] make constants that the tape owns. Tensors,
// indices, matrices, patterns and masks that are brought in are borrowed.
// They must stay open until Backward returns. If one that a gradient reads has been
// written since its operation, Backward fails.
//
// # float16
//
// The gradient of a mean over a million rows is too small for float16. So Backward
// multiplies the loss by a power of two, which it chooses on the device from the size
// of the mean and of the loss, and divides the gradients of the watched tensors by it.
// Should that overflow they are not finite, and an optimiser of package optim skips
// the step and lowers the scale of the next passes. See [Options.LossScale].
//
// # Shapes
//
// An operation means what the call of the same name means in package dense, csr,
// spmm, sddmm, spgemm or attention; [RowSoftmax] is csr.Softmax. Its result has the shape that
// its operands broadcast to, and the gradient of a broadcast operand is summed to that
// operand's shape.
//
// A [Sparse] variable is a fixed pattern and a variable of values. So work on
// the entries is dense work on [Sparse.Values], and the gradient of a sparse
// matrix has one number for each of its values.
//
// # Padded rows
//
// A recording fixes all shapes. To serve batches of several sizes, an axis can be padded: its
// length is a capacity, and a count on the device tells how many of its rows, from the first on,
// are true ones. The batches of a sample.Recorder come padded, and [Padded] pads a variable.
//
// The count travels with the variable. A result takes it from its operands, or from the rows or
// entries of a padded pattern. If a square pattern has no counts, its rows take the count of the
// sources. Sums, means, maxima, softmaxes, [BatchNorm] and the losses are over the true rows, and
// nothing in the padding reaches a gradient. So a model gives what it does on the plain batch,
// within rounding. The padding of a result holds zeros.
//
// What would mix the padding in is an error: a [Concat] or a slice along the padded axis, a product
// with rows that are not padded, two counts on one axis, or an operation made with [Apply], for which
// there is [Var.Unpadded]. [Var.Size] gives the capacity, so divide by [Var.Count] instead, or use [Mean].
//
// # New operations
//
// [Apply] makes a result from any calls, and [Derive] gives its gradient for one
// input. [DeriveBroadcast] is for an input that was broadcast, [DeriveAdding] for a
// gradient that can add to its destination, and [DeriveJoint] for several gradients from
// one call. The operations of this package are made in the same way.
package autograd
