// Package dist joins the processes of a job, its ranks, and has collectives on their
// tensors: [AllReduce], [Broadcast] and [AllGather]. [AllToAll] exchanges slices on the host.
//
// Open MPI 4 or 5 starts the ranks and carries the tensors of CPU handles, and NCCL
// carries those of CUDA handles. Both are loaded at run time, on Linux, and only if
// there is more than one rank. So one program runs as it is and under mpirun.
//
// # Calling a collective
//
// All ranks make the same collective calls in the same order, with the same shapes,
// element types and kind of device. Strides may differ. The ranks compare their calls
// first, and if those differ, all get an error that wraps [handle.ErrArgument], and
// nothing is changed.
//
// So a call waits until all ranks have made it. It does not wait for a GPU: the work is
// queued on the handle's stream. The first call on a GPU also connects it, which can
// take seconds. Each rank needs a GPU of its own.
//
// A collective can be captured, and all ranks must then replay it alike. On a GPU the
// calls are compared when the capture ends, and not at each replay.
//
// A rank that is busy is waited for however long it takes. The ranks also send each other a byte
// twice a second, and if one is silent for a minute, or for the time in the environment variable
// EDGEWISE_RANK_TIMEOUT, every call fails with an error that wraps [handle.ErrDevice]. So does
// every call on a GPU that has had a collective, including a wait for NCCL's queued work.
//
// # Rounding
//
// All ranks get the same bits. Half precision is summed in float32, and rounded once. On
// the CPU a sum takes the ranks in order, so its bits depend on nothing but the terms.
// NCCL chooses an order from the number of elements and ranks, the links between the
// GPUs, its release and its settings, and repeats its bits while those stay the same.
package dist
