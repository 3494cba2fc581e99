// Package handle opens a device: an NVIDIA GPU, or the CPU.
//
// # A handle is a stream
//
// Calls made on one [Handle] take effect in order. On a GPU they return once
// queued, and reading a result waits; on the CPU the work is done within the
// call. Every step of a call is on the stream, also the plans, transposes and
// clears that it needs. Any goroutine may make any call. Handles on one device can
// share graphs and tensors, and [Handle.WaitFor] orders one after another.
//
// # Memory
//
// Tensors and matrices take their memory from the pool of the handle that made
// them, and give it back on Close. Work that is queued or recorded keeps what
// it uses alive, on every handle, so Close is safe at any time. A cleanup
// catches what is never closed, but only when the collector runs, and the
// collector does not see device memory. A Go slice may be reused as soon as the
// call that took it returns.
//
// A call that cannot have the memory that it needs returns [ErrOutOfMemory], with
// the sizes. It leaks nothing and leaves its inputs as they were, and the handle
// still works. Its destinations may be partly written, also one that it was to
// update in place, and a random generator may have moved on. Only a step of an
// optimiser, the loading of saved state and a capture then change nothing at all.
//
// # Other CUDA code
//
// A handle can work in the caller's context and on the caller's stream (see
// [Options]), dense.FromPointer makes a tensor of the caller's memory, and
// [Handle.Queue] runs another library's work. Each context counts as a device.
// Package kernel launches kernels of your own, and needs none of this.
//
// What is the caller's is borrowed, and never freed or destroyed here. A context
// or stream must last until the handles and events on it are closed, and a
// context also through the Close of a kernel.Module that was used in it. Memory must
// last until the work on it is done, and the recordings that use it are closed.
// In the other direction, an address from Tensor.Pointer(h) is good for the work
// that is queued or recorded on h while the tensor is open. The library cannot see what
// other code writes, so an optimiser zeroes a gradient whose address is known once it has used it.
//
// # Errors
//
// No call panics on a caller's mistake, and one that is refused for its
// arguments changes nothing. No call changes its inputs. An error names the call,
// the operand and the values, and wraps one of the sentinels below.
//
// A value out of range in an index tensor is found only when the work runs, and touches
// no memory. The first call that reads the result, or anything computed from it, returns
// the error, so goroutines that share a handle each get their own. [Handle.Sync] and
// [Handle.Close] answer for the whole handle, and report those that no read has.
//
// After a kernel faults, every handle on that GPU returns [ErrDevice]. [Options.Debug]
// finds the call that caused it.
//
// # Repeatability
//
// The same calls give the same bits on every run, on the same kind of device
// with the same release of this library and of cuBLAS. On the CPU the number
// of threads makes no difference.
package handle
