package mpi

import (
	"cmp"
	"runtime"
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

	turn sync.Mutex // held for the length of a collective

	mu      sync.Mutex // held for each call of MPI
	failure error      // why there may be no more calls

	finish        chan chan error // to the thread that began MPI, which alone may end it
	leaving, left chan struct{}   // closed to end the heartbeat, and when it has ended
	silence       error           // set before left is closed
}

// MostBytes is the most that one call of MPI is given for a rank, as its counts are C ints.
var MostBytes = 1 << 30

// Begin joins the launcher's job. A process can do that once.
func Begin() (*World, error) {
	if _, err := Load(); err != nil {
		return nil, err
	}
	patience, err := silenceLimit()
	if err != nil {
		return nil, err
	}
	w, begun := &World{finish: make(chan chan error), leaving: make(chan struct{}), left: make(chan struct{})}, make(chan error)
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
	go w.heartbeat(patience)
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

var errEnded = errs.Closed("the group has ended")

// End waits for all ranks to call it, and leaves the job. It can be called once.
func (w *World) End() error {
	w.turn.Lock()
	defer w.turn.Unlock()
	close(w.leaving)
	<-w.left
	return w.do(func() error {
		done := make(chan error)
		w.failure = errEnded
		w.finish <- done
		return <-done
	})
}

// Abandon waits for no other rank. When the process then exits, with any status, the
// launcher takes it for a failure. After End it does no harm. It can be called once.
func (w *World) Abandon() {
	w.fail(errEnded)
	close(w.finish)
}

// fail makes err the outcome of every call from now on, unless they have failed already.
func (w *World) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failure = cmp.Or(w.failure, err)
}

// do gives work the library to itself.
func (w *World) do(work func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure != nil {
		return w.failure
	}
	return work()
}
