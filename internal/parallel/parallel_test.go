package parallel

import (
	"math"
	"runtime"
	"strings"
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

// All the threads are in a piece when each in turn leaves it, and the others are slow.
func TestAnEscapeReachesTheCaller(t *testing.T) {
	const threads = 4
	setThreads(t, threads)
	var none []int
	for name, test := range map[string]struct {
		leave func()
		is    func(value any) bool
	}{
		"a panic": {func() { panic(t) }, func(value any) bool { return value == t }},
		"Goexit":  {runtime.Goexit, func(value any) bool { return value == nil }},
		"a nested run-time error": {func() { For(2, 1, func(lo, _ int) { none[lo]++ }) }, func(value any) bool {
			err, ok := value.(runtime.Error)
			return ok && strings.Contains(err.Error(), "parallel_test.go") && strings.Count(err.Error(), "[running]") == 1
		}},
	} {
		for leaver := range threads {
			var arrived, caller sync.WaitGroup
			var running atomic.Int32
			arrived.Add(threads)
			caller.Go(func() {
				defer func() {
					if value := recover(); !test.is(value) || running.Load() != 0 {
						t.Errorf("%s gives %v, while %d pieces run", name, value, running.Load())
					}
				}()
				For(1000, 1, func(lo, _ int) {
					running.Add(1)
					defer running.Add(-1)
					if lo < threads {
						arrived.Done()
						arrived.Wait()
					}
					if lo == leaver {
						test.leave()
					}
					time.Sleep(10 * linger)
				})
				t.Errorf("For returns after %s", name)
			})
			caller.Wait()
		}
	}
	for helpers.Load() != 0 { // One that is still counted hangs the test.
		time.Sleep(linger)
	}
}
