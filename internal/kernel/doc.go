// Package kernel holds the CUDA headers that all kernels share, and knows
// which images the kernel sources need.
//
// Each NAME.cu in the module is compiled to NAME.fatbin beside it. The
// generated NAME_image.go embeds that into the package's own variable,
//
//	var nameKernels cuda.Module
//
// and records a digest of the source and of the headers it includes.
// Includes are written from the module's root.
package kernel

//go:generate go run ./compile ../..
