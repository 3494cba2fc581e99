package expr_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/testing/jittest"
)

func scoreOf(t *testing.T, text string) *expr.Score {
	t.Helper()
	f, err := expr.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	s, err := f.Score(len(f.Params()) - 1)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func has(p *expr.Program, op expr.Op) bool {
	return slices.ContainsFunc(p.Nodes, func(n expr.Node) bool { return n.Op == op })
}

// In float64 the rough functions are exact, so this tests the rewriting and the staging.
func TestStagedScoresKeepTheirValues(t *testing.T) {
	const product, query, key, scale, batch, head = 1.3, 9, 4, 0.35, 1, 2
	for seed := range uint64(96) {
		text, value := jittest.Random(seed, 4, 8)
		_, body, _ := strings.Cut(text, "{")
		s := scoreOf(t, "func(score) { a, b, c, d := 3*score/2, (head + batch)/7, (key - query)/11, query/13"+body)
		at := func(score float64) float64 { return value(3*score/2, (head+batch)/7.0, (key-query)/11.0, query/13.0) }
		want, slope := at(product*scale), (at(product*scale+1e-6)-at(product*scale-1e-6))/2e-6
		for _, rough := range []bool{false, true} {
			p, inputs := s.Staged(expr.Want{Slope: true}, rough), []float64{product, query, key, query - key, scale, batch, head}
			got := p.Entry.Eval(append(inputs[:expr.Scale:expr.Scale], p.Head.Eval(inputs...)...)...)
			if !(math.Abs(got[0]*p.Gain-want) < 1e-12 && math.Abs(got[1]-slope) < 1e-7) {
				t.Errorf("%s, rough %t: got %v with a gain of %v, want %v and %v", text, rough, got, p.Gain, want, slope)
			}
		}
	}
}

func TestAHeadReadsItsTablesOnce(t *testing.T) {
	p := scoreOf(t, `func(score, cap, slope) { return cap*tanh(score/cap) - slope[batch][head]*(query-key) }`).Staged(expr.Want{Slope: true}, true)
	if has(p.Entry, expr.Read) || has(p.Entry, expr.Div) || has(p.Entry, expr.RoughDiv) || !has(p.Entry, expr.RoughTanh) {
		t.Errorf("an entry takes %v", p.Entry.Nodes)
	}
}

// With a reciprocal, 49/7 would fall short of 7.
func TestWhatAJumpDependsOnStaysExact(t *testing.T) {
	for _, text := range []string{`floor(key/7)`, `(log(key) < 2)`, `where(key/7 - 7, 1, 2)`} {
		p := scoreOf(t, `func(score) { return score + `+text+` }`).Staged(expr.Want{}, true).Entry
		if !has(p, expr.Div) && !has(p, expr.Log) {
			t.Errorf("%s takes %v", text, p.Nodes)
		}
	}
}

func TestReadsAlongDiagonalsAreKnown(t *testing.T) {
	for index, want := range map[string]bool{
		`head`: true, `query - key`: true, `100 + key - query`: true, `min(abs(-query + key), 9)`: true, `key <= query`: true, `floor(log(query - key))`: true,
		`query`: false, `query + key`: false, `floor(query/8) - floor(key/8)`: false, `floor(score)`: false, `key < 4`: false, `2*query - key`: false,
	} {
		if got := scoreOf(t, `func(score, t) { return t[`+index+`] }`).Reads[0].Diagonal; got != want {
			t.Errorf("t[%s]: got %t", index, got)
		}
	}
}

func TestOneReadIsListedOnce(t *testing.T) {
	if reads := scoreOf(t, `func(score, t) { return t[key - query] + t[0 - (query - key)] }`).Reads; len(reads) != 1 {
		t.Errorf("the reads are %v", reads)
	}
}

// Whatever parses with a first parameter is a score.
func FuzzScore(f *testing.F) {
	f.Add(`func(s, a, b, c) { d := key - query; return c*s + where(d > 0 && a[key] < 1, b[head][floor(a[abs(d)])], -inf) }`)
	f.Add(`func(_, t) { return where(0, t[batch], 2) }`)
	f.Fuzz(func(_ *testing.T, text string) {
		parsed, _ := expr.Parse(text)
		s, err := parsed.Score(max(len(parsed.Params())-1, 0))
		for read := 0; err == nil && read <= len(s.Reads); read++ {
			want := expr.Want{Slope: true, Partial: read < len(s.Reads), Read: read}
			s.Gathering(want)
			s.Staged(want, false)
			s.Staged(want, true)
		}
	})
}
