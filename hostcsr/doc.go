// Package hostcsr builds, transforms, reads and writes sparse matrices in Go
// memory. Package csr uploads them to a device.
//
// # Matrices
//
// A [Matrix] is immutable, and so safe for many goroutines. The columns of each
// row are sorted and none repeats. Constructors check their indices, copy their
// input, sort it and sum the duplicates. A stored zero is an entry like any
// other. Empty shapes are legal.
//
// A matrix may have no values. Then every entry is 1, and an entry that is given
// twice counts once, as suits an unweighted graph.
//
// Arithmetic is done in float64 and rounded once. No result depends on the
// number of threads.
//
// # Graphs
//
// In y = a·x the row receives and the column sends: the edge from a source to a
// target is the entry at (target, source). The degree of a node is the sum of
// its row.
//
// # Errors and limits
//
// Errors wrap handle.ErrShape, handle.ErrArgument or handle.ErrOutOfMemory. A
// nil or zero Matrix is an error for every call that returns one.
//
// Rows, columns and entries are limited to 2³¹−1 each, and a line of text to
// 16 MiB. A matrix that would pass the memory limit is refused before it is made.
// That limit is half of the machine's or the container's memory, and at most
// GOMEMLIMIT; for reading, [ReadOptions] can set another.
package hostcsr
