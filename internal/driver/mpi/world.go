package mpi

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// World is the processes of a job. Any goroutine may use it.
type World struct {
	Rank, Size int
	// LocalRank and LocalSize count among the processes of this machine, and Machine
	// is the rank of the first of them.
	LocalRank, LocalSize, Machine int

	mu     sync.Mutex
	ended  bool
	finish chan chan error // to the thread that began MPI, which alone may end it
}

// MostBytes is the most that one call of MPI is given for a rank, as its counts are C ints.
var MostBytes = 1 << 30

// Begin joins the launcher's job. A process can do that once.
func Begin() (*World, error) {
	if _, err := Load(); err != nil {
		return nil, err
	}
	w, begun := &World{finish: make(chan chan error)}, make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		begun <- w.begin()
		if done := <-w.finish; done != nil {
			done <- finalize.call()
		}
	}()
	if err := <-begun; err != nil {
		w.Abandon()
		return nil, err
	}
	return w, nil
}

func (w *World) begin() error {
	defer keepSignalHandlers()()
	// Goroutines change threads, and this level allows calls from any, one at a time.
	const serialized, sharesMemory = 2, 0
	var level int32
	if err := initThread.call(0, 0, serialized, uintptr(unsafe.Pointer(&level))); err != nil {
		return err
	}
	if level < serialized {
		return errs.Device("this Open MPI was built without MPI_THREAD_SERIALIZED")
	}
	var local uintptr
	err := cmp.Or(
		setErrhandler.call(commWorld.handle(), errorsReturn.handle()),
		splitType.call(commWorld.handle(), sharesMemory, 0, infoNull.handle(), uintptr(unsafe.Pointer(&local))))
	if err == nil {
		err = cmp.Or(place(commWorld.handle(), &w.Rank, &w.Size), place(local, &w.LocalRank, &w.LocalSize))
	}
	if err != nil {
		return err
	}
	w.Machine = w.Rank
	return bcast.call(uintptr(unsafe.Pointer(&w.Machine)), unsafe.Sizeof(w.Machine), typeByte.handle(), 0, local)
}

func place(communicator uintptr, rank, size *int) error {
	var r, n int32
	err := cmp.Or(commRank.call(communicator, uintptr(unsafe.Pointer(&r))), commSize.call(communicator, uintptr(unsafe.Pointer(&n))))
	*rank, *size = int(r), int(n)
	return err
}

// End waits for all ranks to call it, and leaves the job.
func (w *World) End() error {
	return w.do(func() error {
		done := make(chan error)
		w.ended = true
		w.finish <- done
		return <-done
	})
}

// Abandon waits for no other rank. When the process then exits, with any status, the
// launcher takes it for a failure. After End it does nothing.
func (w *World) Abandon() {
	_ = w.do(func() error {
		w.ended = true
		close(w.finish)
		return nil
	})
}

func (w *World) do(work func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended {
		return errs.Closed("the group has ended")
	}
	return work()
}

// Broadcast overwrites data with that of root.
func (w *World) Broadcast(data []byte, root int) error {
	return w.do(func() error {
		for part := range slices.Chunk(data, MostBytes) {
			if err := bcast.call(uintptr(unsafe.Pointer(&part[0])), uintptr(len(part)), typeByte.handle(), uintptr(root), commWorld.handle()); err != nil {
				return err
			}
		}
		return nil
	})
}

// AllGather fills dst with the src of each rank in turn.
func (w *World) AllGather(dst, src []byte) (err error) {
	if len(dst) <= MostBytes {
		return w.exchange(allgather, dst, src)
	}
	copy(dst[w.Rank*len(src):], src)
	for rank := 0; rank < w.Size && err == nil; rank++ {
		err = w.Broadcast(dst[rank*len(src):][:len(src)], rank)
	}
	return err
}

// AllToAll takes dst and src as a part for each rank, of at most MostBytes, and sets
// part r of dst to this rank's part of the src of rank r.
func (w *World) AllToAll(dst, src []byte) error { return w.exchange(alltoall, dst, src) }

func (w *World) exchange(f symbol, dst, src []byte) error {
	return w.do(func() error {
		count := uintptr(len(dst) / w.Size)
		if count == 0 {
			return nil
		}
		return f.call(uintptr(unsafe.Pointer(&src[0])), count, typeByte.handle(), uintptr(unsafe.Pointer(&dst[0])), count, typeByte.handle(), commWorld.handle())
	})
}
