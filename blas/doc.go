// Package blas multiplies dense matrices and vectors.
//
// [Gemm] multiplies matrices, and [Linear] does so with a bias, an activation and dropout.
// [Gemv] multiplies a matrix and a vector, and [Trmv] a triangle and a vector.
// [Dot] and [Norm] leave their results on the device, so a step of
// an iterative method can be captured whole. [GroupedGemm] computes a list of
// unlike products at once, and [SegmentedGemm] gives each run of rows its own weight.
//
// # Views replace flags
//
// A transpose, a leading dimension, a column-major matrix and a broadcast are
// all views of a [dense.Tensor], so no call has arguments for them. Any stride,
// offset and alignment works. The last two axes of a tensor are its rows and
// columns, and those before them are batches. A vector is the last axis.
//
// # Edges
//
//   - With beta = 0 the destination is not read, and with alpha = 0 the
//     operands are not: they may hold NaN.
//   - An empty sum is 0, and beta still applies. Empty shapes are legal.
//   - A destination that overlaps an operand or itself is an error. Operands may
//     overlap each other. Only [Trmv] works in place, and a [Problem]'s C may be its D.
//   - A call that is refused for its arguments changes nothing.
//
// # Precision
//
// Sums are kept in float64 for float64, and in float32 for the other types;
// alpha and beta are rounded to that type. A half-precision result is rounded once, to
// nearest even. float32 operands keep all their bits unless
// [handle.Options.TF32] is set. The order of a sum depends on the shapes, the
// strides, the alignment and the device, and is the same on every run.
//
// # Tensor cores
//
// Products of half-precision matrices use tensor cores from compute capability 8.0 on.
// On Hopper large float32 products use them too, if their sums have at least 128 terms on
// average, and are still float32. Each number is split into three parts that keep all its bits, so:
//
//   - Any matrix times the identity is unchanged, subnormal numbers included.
//   - A NaN or an infinity reaches only the results whose sums hold it.
//   - The error against float64 is typically a quarter to a half of cuBLAS's. The two are level
//     where a few terms of each sum outweigh all the others.
//
// A result over about 10²⁴ is computed again on the CUDA cores, which is many times slower.
//
// # cuBLAS
//
// On a GPU, large products go to cuBLAS 12 or 13 where that is installed,
// unless [handle.Options.NoCuBLAS] is set. It is looked for on the system's
// library path, in the CUDA toolkit, and where conda and pip install it. A handle
// that has used it keeps a workspace of up to 32 MiB outside its pool. All other
// products run on this package's own kernels, which do not use TF32. On Hopper so do those
// for which ours are faster: most large ones in float32, and those in half precision whose rows
// do not start on multiples of 16 bytes.
package blas
