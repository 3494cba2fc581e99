// Package kernel holds the CUDA headers that all kernels share, and knows
// which images the kernel sources need.
//
// Each NAME.cu in the module is compiled to an image beside it: machine code in
// NAME.fatbin, and PTX for the other cards in NAME.ptx.zst. The generated
// NAME_image.go embeds both into the package's own variable,
//
//	var nameKernels cuda.Module
//
// and records a digest of the source and of the headers it includes.
// Includes are written from the module's root. Go is the one source of what both
// sides share, and package shared generates the FILE.go.cuh headers from it.
package kernel

//go:generate go run ./compile ../..
