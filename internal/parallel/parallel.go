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
	// open has the loops that could use help. It takes no lock, since all the helpers come for a
	// loop at once. A caller never waits for one to come, so nested loops cannot deadlock.
	open    [32]atomic.Pointer[loop]
	helpers atomic.Int32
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
	if grain = max(grain, 1); n <= grain {
		body(0, n)
		return
	}
	threads := runtime.GOMAXPROCS(0)
	if threads == 1 {
		inTurn(n, grain, body)
		return
	}
	l := &loop{n: n, grain: grain, pieces: (n-1)/grain + 1, body: body}
	l.done.Add(1)
	place := l.offer()
	for i := 1; place != nil && i < l.pieces && enlist(threads); i++ {
		go help()
	}
	l.work(func(last bool) {
		if place != nil {
			place.Store(nil)
		}
		if !last {
			if !poll(func() bool { return int(l.finished.Load()) == l.pieces }) {
				l.asleep.Store(true)
				l.done.Wait()
			}
		}
	})
	l.escape.Load().Resume()
}

// ForLight is [For] for pieces that take a few microseconds each. A few of those are done sooner
// than another thread could fetch their data, so they stay with the caller.
func ForLight(n, grain int, body func(lo, hi int)) {
	const few = 4
	if grain = max(grain, 1); (n-1)/few < grain {
		inTurn(n, grain, body)
	} else {
		For(n, grain, body)
	}
}

func inTurn(n, grain int, body func(lo, hi int)) {
	for lo, size := 0, 0; lo < n; lo += size {
		size = min(grain, n-lo)
		body(lo, lo+size)
	}
}

type loop struct {
	n, grain, pieces int
	body             func(lo, hi int)
	taken, finished  atomic.Int64
	done             sync.WaitGroup
	asleep           atomic.Bool            // whether the caller has given up its thread
	escape           atomic.Pointer[Escape] // the first of a body
}

// offer puts l among the open loops, and returns its place. If all are taken, the helpers
// have enough to do.
func (l *loop) offer() *atomic.Pointer[loop] {
	for i := range open {
		if open[i].Load() == nil && open[i].CompareAndSwap(nil, l) {
			return &open[i]
		}
	}
	return nil
}

// unfinished returns an open loop with a piece that is not taken, or nil.
func unfinished() *loop {
	for i := range open {
		if l := open[i].Load(); l != nil && l.taken.Load() < int64(l.pieces) {
			return l
		}
	}
	return nil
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
func enlist(threads int) bool {
	for {
		n := helpers.Load()
		if int(n) >= threads-1 {
			return false
		}
		if helpers.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

func help() {
	defer func() { // A body may end the goroutine.
		helpers.Add(-1)
		// A caller may have counted on this helper just before it left.
		if unfinished() != nil && enlist(runtime.GOMAXPROCS(0)) {
			go help()
		}
	}()
	var l *loop
	for poll(func() bool { l = unfinished(); return l != nil }) {
		l.work(func(last bool) {
			if last {
				l.done.Done()
				if l.asleep.Load() {
					runtime.Gosched() // The caller is now queued behind us.
				}
			}
		})
	}
}

// poll reports whether ready became true within linger.
func poll(ready func() bool) bool {
	for start := time.Now(); !ready(); {
		if time.Since(start) > linger {
			return false
		}
	}
	return true
}
