//go:build (amd64 || arm64) && !purego

package num

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/edgewise-go/edgewise/half"
)

//go:generate go run -C ../cpu/simd/gen . -out ../../../num/kernels_amd64.s -stubs ../../../num/kernels_amd64.go -pkg num
//go:generate go run -C ../cpu/simd/gen . -out ../../../num/kernels_arm64.s -stubs ../../../num/kernels_arm64.go -pkg num

// Every processor with AVX2 has F16C too, and every arm64 has NEON.
var hasVectors = cpu.X86.HasAVX2 || runtime.GOARCH == "arm64"

// convertVectors converts the start of src between float32 and half precision, to the bits
// that package half gives, and returns how many elements it took: none of other types.
func convertVectors[To, From Elem](dst []To, src []From, n int) int {
	const most = 1 << 13 // vectors in a call, since assembly cannot be preempted
	if !hasVectors {
		return 0
	}
	for at := 0; at+lanes <= n; at += most * lanes {
		to, from, vectors := (*byte)(unsafe.Pointer(&dst[:n][at])), (*byte)(unsafe.Pointer(&src[:n][at])), min((n-at)/lanes, most)
		switch any((func(From) To)(nil)).(type) {
		case func(half.Float16) float32:
			loadFloat16(to, from, vectors)
		case func(half.BFloat16) float32:
			loadBFloat16(to, from, vectors)
		case func(float32) half.Float16:
			storeFloat16(to, from, vectors)
		case func(float32) half.BFloat16:
			storeBFloat16(to, from, vectors)
		default:
			return 0
		}
	}
	return n &^ (lanes - 1)
}
