// Package kernel launches your own CUDA kernels on tensors, without cgo.
//
// A [Module] is PTX, a cubin or a fatbin, and a [Kernel] is one of its __global__ functions.
// [Kernel.Launch] is a call like the library's own: it runs in order on the handle's stream,
// keeps its tensors and its module alive until the work is done, and can be captured.
//
// # Arguments
//
// A tensor goes in [In], [Out] or [InOut], which tell what the kernel does to it. The library
// relies on that to protect frozen values and what a backward pass reads, and cannot check it.
// A test with gputest's CallAndReplay does.
//
//	argument                    the kernel takes   the twin takes
//	In(x), Out(y), InOut(y)     T*                 []T
//	In(x).Strided(), …          T*                 []T
//	In(x).View(), …             View<T, Rank>      View[T]
//	nil                         a null pointer     a nil slice
//	int32(n), float32(a), …     int, float, …      the same Go type
//	a struct or array of those  a struct           the same Go type
//
// A number must have a type that states its size, so int is refused. A struct is copied as it
// lies in memory, where Go and CUDA place fields alike unless one has a wider alignment, as
// float4 does. It cannot hold a tensor.
//
// # The CPU twin
//
// On a CPU handle a Go function runs in place of the kernel. It takes the same arguments, and is
// called once to do the work of the whole grid. Under capture it is called in each replay.
//
// Its slices are the tensors' own memory, and are good until it returns. It may start
// goroutines, and must wait for them. Its panic reaches the goroutine that called Launch or Replay.
//
// The handle is locked meanwhile, so a call that the twin makes on it fails. The twin must not wait
// for another goroutine that makes one.
package kernel
