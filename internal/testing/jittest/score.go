package jittest

import (
	"testing"

	"github.com/edgewise-go/edgewise/internal/kernel/expr"
)

// Score returns a score that has every primitive that other formulas lack. Its read 0 is along
// diagonals, and its read 1 is not.
func Score(t testing.TB) *expr.Score {
	t.Helper()
	f, err := expr.Parse(`func(score, near, far) {
		return near[head][query-key] + far[key+1]*tanh(score) + log(sqrt(query))/exp(score)
	}`)
	if err != nil {
		t.Fatal(err)
	}
	score, err := f.Score(2)
	if err != nil {
		t.Fatal(err)
	}
	return score
}
