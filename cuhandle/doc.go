// Package cuhandle joins the library to a program that uses gorgonia.org/cu. It
// is empty without -tags cu, which needs cgo, the CUDA toolkit and a GPU.
//
// New makes a handle on the program's context and stream, and Stream names a
// handle's stream for the program's own kernels. A cu.DevicePtr is a uintptr, so
// dense.FromPointer and Tensor.Pointer take and give one by conversion. Package
// handle has the rules of lifetime.
//
// cu does not compile with the headers of CUDA 13 alone. Put the folder cuda13 of
// this package before them in CGO_CFLAGS.
package cuhandle
