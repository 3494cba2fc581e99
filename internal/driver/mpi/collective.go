package mpi

import (
	"slices"
	"sync"
	"unsafe"
)

// Nothing here blocks within MPI, which would wait for ever on a link that is cut. An
// operation is started and then tested, so the heartbeat can run meanwhile, and can end it.

// request is an operation in progress.
type request struct {
	handle   uintptr
	done     int32
	peer     int
	dst, src []byte // MPI has their addresses until it is done
}

// unfinished keeps failed requests from the collector, since a network card may still write their memory.
var unfinished sync.Map

// The tags keep the heartbeat's messages apart from the others.
const (
	dataTag = iota
	heartbeatTag
)

// Broadcast overwrites data with that of root.
func (w *World) Broadcast(data []byte, root int) error {
	w.turn.Lock()
	defer w.turn.Unlock()
	for part := range slices.Chunk(data, MostBytes) {
		err := w.complete([]request{{dst: part}}, func(r *request) error {
			return ibcast.call(uintptr(unsafe.Pointer(&r.dst[0])), uintptr(len(r.dst)), typeByte.handle(), uintptr(root), commWorld.handle(), uintptr(unsafe.Pointer(&r.handle)))
		}, nil)
		if err != nil {
			return err
		}
	}
	return nil
}

// AllGather fills dst with the src of each rank in turn.
func (w *World) AllGather(dst, src []byte) (err error) {
	if len(dst) <= MostBytes {
		return w.inEqualParts(iallgather, dst, src)
	}
	copy(dst[w.Rank*len(src):], src)
	for rank := 0; rank < w.Size && err == nil; rank++ {
		err = w.Broadcast(dst[rank*len(src):][:len(src)], rank)
	}
	return err
}

// AllToAll takes dst and src as a part for each rank, of at most MostBytes, and sets
// part r of dst to this rank's part of the src of rank r.
func (w *World) AllToAll(dst, src []byte) error { return w.inEqualParts(ialltoall, dst, src) }

func (w *World) inEqualParts(f symbol, dst, src []byte) error {
	w.turn.Lock()
	defer w.turn.Unlock()
	count := uintptr(len(dst) / w.Size)
	if count == 0 {
		return w.do(func() error { return nil })
	}
	return w.complete([]request{{dst: dst, src: src}}, func(r *request) error {
		return f.call(uintptr(unsafe.Pointer(&r.src[0])), count, typeByte.handle(), uintptr(unsafe.Pointer(&r.dst[0])), count, typeByte.handle(),
			commWorld.handle(), uintptr(unsafe.Pointer(&r.handle)))
	}, nil)
}

// Exchange sets dst[r] to what rank r has in src for this one. The parts can have any
// lengths, on which each pair of ranks must agree.
func (w *World) Exchange(dst, src [][]byte) error {
	w.turn.Lock()
	defer w.turn.Unlock()
	return w.exchange(dst, src, dataTag, nil)
}

func (w *World) exchange(dst, src [][]byte, tag uintptr, pause func(peer int) error) error {
	copy(dst[w.Rank], src[w.Rank])
	var receives, sends []request
	for step := 1; step < w.Size; step++ { // Not all start with the same rank.
		peer := (w.Rank + step) % w.Size
		for part := range slices.Chunk(dst[peer], MostBytes) {
			receives = append(receives, request{peer: peer, dst: part})
		}
		for part := range slices.Chunk(src[peer], MostBytes) {
			sends = append(sends, request{peer: peer, src: part})
		}
	}
	return w.complete(append(receives, sends...), func(r *request) error {
		f, part := irecv, r.dst
		if part == nil {
			f, part = isend, r.src
		}
		return f.call(uintptr(unsafe.Pointer(&part[0])), uintptr(len(part)), typeByte.handle(), uintptr(r.peer), tag, commWorld.handle(), uintptr(unsafe.Pointer(&r.handle)))
	}, pause)
}

// complete starts the requests and waits for them. It calls pause, unless that is nil, whenever
// one is not done yet. After an error every call fails.
func (w *World) complete(requests []request, start func(*request) error, pause func(peer int) error) (err error) {
	for i := 0; i < len(requests) && err == nil; i++ {
		err = w.do(func() error { return start(&requests[i]) })
	}
	for i := 0; i < len(requests) && err == nil; {
		const ignoreStatus = 0
		r := &requests[i]
		err = w.do(func() error {
			return test.call(uintptr(unsafe.Pointer(&r.handle)), uintptr(unsafe.Pointer(&r.done)), ignoreStatus)
		})
		switch {
		case r.done != 0:
			i++
		case err == nil && pause != nil:
			err = pause(r.peer)
		}
	}
	if err != nil {
		w.fail(err)
		unfinished.Store(&requests, nil)
	}
	return err
}
