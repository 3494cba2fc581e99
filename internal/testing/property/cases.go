package property

import (
	"cmp"
	"iter"
	"os"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// soakVariable holds a duration, for which each test of [Cases] goes on.
const soakVariable = "EDGEWISE_SOAK"

// Cases yields seeds, each with the case that it draws. They count from RAPID_SEED
// or else from 1, and there are n, or a few under -short.
//
// If EDGEWISE_SOAK is a duration they go on for that long, and at least once. They then
// count from the clock unless RAPID_SEED is set, and [Budget] lets some be large.
func Cases[P any](t *testing.T, n int, draw func(*rapid.T) P) iter.Seq2[int, P] {
	t.Helper()
	if testing.Short() {
		n = 4
	}
	first, end := "1", time.Time{}
	if soak := os.Getenv(soakVariable); soak != "" {
		duration, err := time.ParseDuration(soak)
		if err != nil {
			t.Fatalf("%s: %v", soakVariable, err)
		}
		n, first, end = 1, strconv.FormatInt(time.Now().UnixMicro(), 10), time.Now().Add(duration)
	}
	start, err := strconv.Atoi(cmp.Or(os.Getenv("RAPID_SEED"), first))
	if err != nil {
		t.Fatalf("RAPID_SEED: %v", err)
	}
	cases := rapid.Custom(draw)
	return func(yield func(int, P) bool) {
		for seed := start; seed < start+n || time.Now().Before(end); seed++ {
			if !yield(seed, cases.Example(seed)) {
				return
			}
		}
	}
}
