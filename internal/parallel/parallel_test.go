package parallel

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func setThreads(t *testing.T, n int) {
	old := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(old) })
}

func TestPiecesAreFixedAndRunOnce(t *testing.T) {
	cases := []struct{ n, grain, pieces int }{
		{-1, 4, 0}, {0, 4, 0}, {1, 4, 1}, {4, 4, 1}, {5, 4, 2}, {1000, 7, 143}, {3, 0, 3},
		{9, math.MaxInt, 1}, {math.MaxInt, math.MaxInt - 1, 2},
	}
	for _, threads := range []int{1, 2, 7} {
		setThreads(t, threads)
		for _, c := range cases {
			grain := max(c.grain, 1)
			runs := make([]int, c.pieces)
			For(c.n, c.grain, func(lo, hi int) {
				if lo%grain != 0 || hi-lo != min(grain, c.n-lo) {
					t.Errorf("%+v: got the piece [%d, %d)", c, lo, hi)
				}
				runs[lo/grain]++
			})
			for i, n := range runs {
				if n != 1 {
					t.Errorf("%+v on %d threads: piece %d ran %d times", c, threads, i, n)
				}
			}
		}
	}
}

// Each piece waits for all the others, so a missing helper hangs the test.
func TestEveryThreadTakesPart(t *testing.T) {
	const threads = 4
	setThreads(t, threads)
	for i := range 100 {
		var arrived sync.WaitGroup
		arrived.Add(threads)
		For(threads, 1, func(_, _ int) {
			arrived.Done()
			arrived.Wait()
		})
		time.Sleep(time.Duration(i) * linger / 50)
	}
}

func TestNestedFromManyGoroutines(t *testing.T) {
	setThreads(t, 4)
	var callers sync.WaitGroup
	for range 32 {
		callers.Go(func() {
			var total atomic.Int64
			For(50, 1, func(_, _ int) {
				For(100, 9, func(lo, hi int) { total.Add(int64(hi - lo)) })
			})
			if got := total.Load(); got != 5000 {
				t.Errorf("covered %d elements, want 5000", got)
			}
		})
	}
	callers.Wait()
}

// A helper that stays hangs the test.
func TestHelpersEndWhenIdle(t *testing.T) {
	setThreads(t, 4)
	For(100, 1, func(_, _ int) {})
	for helpers.Load() != 0 {
		time.Sleep(linger)
	}
}
