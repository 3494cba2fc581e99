package oncpu

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// turns lets threads add to the same places in a fixed order, so that the sums repeat to the bit.
type turns struct {
	next   []atomic.Int64 // for each place
	passed *sync.Cond
}

func newTurns(places int) turns {
	return turns{make([]atomic.Int64, places), sync.NewCond(new(sync.Mutex))}
}

// take calls f after all the earlier turns at a place. Their threads must have started.
func (t turns) take(place, turn int, f func()) {
	const polls = 200 // A turn is over sooner than a thread wakes.
	due := func() bool { return t.next[place].Load() == int64(turn) }
	for i := 0; i < polls && !due(); i++ {
		runtime.Gosched()
	}
	t.passed.L.Lock()
	for !due() {
		t.passed.Wait()
	}
	t.passed.L.Unlock()
	f()
	t.passed.L.Lock()
	t.next[place].Add(1)
	t.passed.L.Unlock()
	t.passed.Broadcast()
}
