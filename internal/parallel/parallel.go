// Package parallel runs the pieces of a loop on several threads.
//
// Waking a thread takes as long as a small operation does, so a helper that
// runs out of work polls briefly for the next loop. Then it ends: an idle
// program has no goroutines here.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// linger is how long a goroutine polls before it gives up its thread.
const linger = 100 * time.Microsecond

var (
	// invitations holds a loop once for each helper that it could use. A
	// caller never waits for one to be taken, so nested loops cannot deadlock.
	invitations = make(chan *loop, 1024)
	helpers     atomic.Int32
)

// For calls body(lo, hi) for each piece of [0, n), and returns when all the
// calls have. Every piece but the last has exactly grain elements, whatever the
// number of threads, so lo/grain numbers them. A grain under 1 counts as 1.
//
// The pieces run in any order on up to GOMAXPROCS threads, the caller's among
// them. For may be called from many goroutines at once, and from a body.
//
// If a body panics or calls Goexit, no more pieces start. For waits for those that
// have, and then does the same on the caller's goroutine.
func For(n, grain int, body func(lo, hi int)) {
	if n <= 0 {
		return
	}
	if n <= grain {
		body(0, n)
		return
	}
	grain = max(grain, 1)
	l := &loop{n: n, grain: grain, pieces: (n-1)/grain + 1, body: body}
	l.done.Add(1)
	for range min(l.pieces, runtime.GOMAXPROCS(0)) - 1 {
		select {
		case invitations <- l:
		default: // The helpers are far behind, and the caller can do it all.
		}
		if enlist() {
			go help()
		}
	}
	l.work(func(last bool) {
		if !last {
			poll(func() bool { return int(l.finished.Load()) == l.pieces })
			l.done.Wait()
		}
		l.body = nil // An unread invitation must not keep the operands alive.
	})
	l.escape.Load().Resume()
}

type loop struct {
	n, grain, pieces int
	body             func(lo, hi int)
	taken, finished  atomic.Int64
	done             sync.WaitGroup
	escape           atomic.Pointer[Escape] // the first of a body
}

// work runs pieces until none is left to take, and tells done whether it was the
// last to finish one. It calls done also if a body ends the goroutine.
func (l *loop) work(done func(last bool)) {
	var own int64 // the pieces that no other goroutine will count
	pieces := int64(l.pieces)
	Guard(func() {
		for i := l.taken.Add(1) - 1; i < pieces; i = l.taken.Add(1) - 1 {
			own++
			lo := int(i) * l.grain
			l.body(lo, lo+min(l.grain, l.n-lo))
		}
	}, func(e *Escape) {
		if e != nil {
			l.escape.CompareAndSwap(nil, e)
			own += max(pieces-l.taken.Swap(pieces), 0)
		}
		done(own > 0 && l.finished.Add(own) == pieces)
	})
}

// enlist counts one more helper, unless every thread but one has its own.
func enlist() bool {
	for {
		n := helpers.Load()
		if int(n) >= runtime.GOMAXPROCS(0)-1 {
			return false
		}
		if helpers.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

func help() {
	invited := func() bool { return len(invitations) > 0 }
	defer func() { // A body may end the goroutine.
		helpers.Add(-1)
		// A caller may have counted on this helper just before it left.
		if invited() && enlist() {
			go help()
		}
	}()
	for {
		select {
		case l := <-invitations:
			l.work(func(last bool) {
				if last {
					l.done.Done()
					runtime.Gosched() // A caller that slept is now queued behind us.
				}
			})
		default:
			if !poll(invited) {
				return
			}
		}
	}
}

// poll reports whether ready became true within linger.
func poll(ready func() bool) bool {
	for start := time.Now(); time.Since(start) < linger; {
		if ready() {
			return true
		}
	}
	return false
}
