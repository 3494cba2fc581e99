package formula_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
)

var mistakes = map[string]string{
	``:                       "column 1: expected operand",
	`x + 1`:                  "column 1: a formula is a function",
	`func(x) { return x + }`: "column 22: expected operand",
	`func(x) { return y }`:   "column 18: y is not a parameter",
	"func(é) {\n\tg := é\n\treturn é*h\n}":   "line 3, column 11: h is not a parameter",
	`func(x float64) { return x }`:           "column 8: a parameter is a name without a type",
	`func(x) float64 { return x }`:           "the result has no type",
	`func(x, x) { return x }`:                "column 9: two parameters are named x",
	`func(x) { }`:                            "column 11: the return is missing",
	`func(x) { return x, x }`:                "returns one value",
	`func(x) { return x; y := x }`:           "nothing may follow",
	`func(x) { x := 2*x; return x }`:         "column 11: x has a value already",
	`func(x) { x += 1; return x }`:           "column 13: a formula has no +=",
	`func(x) { a, b := x; return a }`:        "2 names and 1 values",
	`func(x) { if x > 0 { return x } }`:      "use where",
	`func(x) { for { } }`:                    "only := and a return",
	`func(x) { return x**2 }`:                "use pow",
	`func(x) { return x % 2 }`:               "column 20: a formula has no operator %",
	`func(x) { return math.Exp(x) }`:         "a call is a plain name",
	`func(x) { return tan(x) }`:              "column 18: there is no function tan, only abs, clamp,",
	`func(x) { return Neg(x) }`:              "there is no function Neg",
	`func(x) { return pow(x) }`:              "pow has 1 arguments, and takes 2",
	`func(x) { return min() }`:               "min has 0 arguments",
	`func(x) { return "1; trap;" }`:          "is not a real number",
	`func(x) { return 1e999 }`:               "beyond float64",
	`func(a,b,c,d,e,f,g,h,i) { return a }`:   "column 22: the formula has more than the limit of 8 parameters",
	`func(x) { return x` + terms(257) + ` }`: "limit of 256 operations",
	`func(x) { return x` + terms(1<<20):      "and the limit is 16384",

	`func(s) { return s[0] }`:                                    "column 18: only a table has indices",
	`func(s, t) { u := t; return u[0] }`:                         "column 29: only a table has indices",
	`func(s, t) { return t[key/2] }`:                             "column 23: this index may not be a whole number",
	`func(s, t, u) { return t[u[key]] }`:                         "take its floor",
	`func(s, t) { return t[0] + t[0][1] }`:                       "column 28: t has 2 indices here, and 1 before",
	`func(s, t) { return t*t[0] }`:                               "t has 1 indices here, and 0 before",
	`func(s, t) { return t[0][0][0][0][0] }`:                     "column 35: a table has at most 4 axes",
	`func(s, t) { return s` + strings.Repeat("+t[0]", 17) + ` }`: "limit of 16 reads",
}

func terms(n int) string { return strings.Repeat("+x", n) }

func TestMistakesAreNamedWithTheirPlace(t *testing.T) {
	for text, want := range mistakes {
		if f, err := formula.Parse(text); f != nil || !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q gives %v, want %q", text, err, want)
		}
	}
}

func TestTheLanguage(t *testing.T) {
	for text, want := range map[string]float64{
		`func(x) { return 1/2 + x }`:                                                            3.5,
		`func(x) { a, b := x + 1, x - 1; return a*b }`:                                          8,
		`func(exp) { pi := 2; return exp*pi + exp(0) }`:                                         7,
		`func(_) { /* no */ return 0x10 + 1_0 + 1e1 + .5 }`:                                     36.5,
		`func(x) { return (x > 2) + (x > 2 && 5) + !x + +x }`:                                   5,
		`func(x) { return max(1, x, 2) + min(x, -inf, 0) }`:                                     math.Inf(-1),
		`func(x) { return x` + terms(256) + ` }`:                                                771,
		"func(x) { return " + strings.Repeat("(", 5000) + "x" + strings.Repeat(")", 5000) + "}": 3,
	} {
		if got, _, err := formula.MustParse(text).Eval(3); got != want || err != nil {
			t.Errorf("%.60s gives %v (%v), want %v", text, got, err, want)
		}
	}
}

func TestOnlyAttentionHasIndicesAndPositions(t *testing.T) {
	for text, refused := range map[string]bool{`func(x, t) { return t[0] }`: true, `func(x, y) { return key }`: true, `func(key, y) { head := y; return key*head }`: false} {
		_, _, err := formula.MustParse(text).Eval(1, 2)
		if refused != (errors.Is(err, handle.ErrArgument) && strings.Contains(err.Error(), "only attention's Modify")) {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

// Whatever parses has a value and derivatives, and whatever does not has an error of ours.
func FuzzParse(f *testing.F) {
	for text := range mistakes {
		f.Add(text[:min(len(text), 100)])
	}
	f.Add(`func(a, b) { g := exp(-b*b); return where(a < b || !a, g*sin(a), min(a, pow(b, 2), gelu(1))) }`)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := formula.Parse(text)
		if err != nil {
			if !errors.Is(err, handle.ErrArgument) {
				t.Fatal(err)
			}
			return
		}
		args := make([]float64, len(parsed.Params()))
		if _, derivatives, err := parsed.Eval(args...); err != nil && !errors.Is(err, handle.ErrArgument) || err == nil && len(derivatives) != len(args) {
			t.Fatal(derivatives, err)
		}
	})
}
