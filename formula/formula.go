package formula

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
)

// Formula is a parsed function. It never changes, and any goroutine may use it.
type Formula expr.Function

// Parse reads a formula. An error gives the column, and wraps handle.ErrArgument.
func Parse(text string) (*Formula, error) {
	f, err := expr.Parse(text)
	return (*Formula)(f), errs.In("formula.Parse", err)
}

// MustParse is [Parse] for a constant text, as in the value of a package's variable. It
// panics on an error.
func MustParse(text string) *Formula {
	f, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return f
}

func (f *Formula) function() *expr.Function { return (*expr.Function)(f) }

// String returns the text of f.
func (f *Formula) String() string { return f.function().Text() }

// Params returns the names of f's parameters.
func (f *Formula) Params() []string { return slices.Clone(f.function().Params()) }

// Eval returns the value of f at a point, and its derivative by each parameter there, in float64.
func (f *Formula) Eval(args ...float64) (value float64, derivatives []float64, err error) {
	if err := f.function().Check(len(args)); err != nil {
		return 0, nil, errs.In("Formula.Eval", err)
	}
	const all = 1<<expr.MaxParams - 1
	return f.function().Value().Eval(args...)[0], f.function().Gradient(all).Eval(append(slices.Clip(args), 1)...), nil
}
