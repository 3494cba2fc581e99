package autograd

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// axes tell how an operation treats padding.
type axes struct {
	// names has a letter for each of the last axes of each operand, and then of the result, as in
	// "mk,kn=mn". The axes before those broadcast, and the last names also serve any further operands.
	// Axes of one letter have one count. If the result lacks the letter, they are summed over.
	// A capital is an axis that must not be padded, and _ one of which only true rows are read.
	names string
	zeros zeros
	// first, if not nil, is an operand before the inputs that is not on the tape, such as indices.
	first *node
}

// zeros tells what an operation makes of zeros in the padding.
type zeros int

const (
	losesZeros  zeros = iota // in its result and in its gradients, as a logarithm does
	shiftsZeros              // in its result alone, as a bias does
	keepsZeros
)

func (z zeros) along(names string) axes { return axes{names: names, zeros: z} }

// eachElement is the names of an element-wise operation.
const eachElement = "="

var errTwoCounts = errs.Argument("an axis is padded by one count in one operand, and by another in another")

// applyAlong is [Apply] for an operation that takes padded operands.
func applyAlong[T dense.Elem](t *Tape, name string, a axes, shape []int, forward func(h *handle.Handle, y *dense.Tensor[T]) error, inputs ...Variable) *Var[T] {
	p := a.of(t, name, inputs...)
	return padResult(p, Apply(t, name, shape, forward))
}

// resultPadding is what a result inherits from its operands.
type resultPadding struct {
	fromLast core.Counts // of the last axis, the one before that, and so on
	zeros    zeros
}

// of checks the inputs of the named operation, and returns the padding of its result.
func (a axes) of(t *Tape, name string, inputs ...Variable) (p resultPadding) {
	if p.zeros = a.zeros; !t.accepts(name, inputs...) || !isPadded(a.first) && !slices.ContainsFunc(inputs, isPadded) {
		return p
	}
	var operands []*node
	if a.first != nil {
		operands = append(operands, a.first)
	}
	for _, input := range inputs {
		operands = append(operands, input.node())
	}
	in, out, _ := strings.Cut(a.names, "=")
	names := strings.Split(in, ",")
	namesOf := func(i int) string { return names[min(i, len(names)-1)] }

	var counts [unicode.MaxASCII]*core.Count // by letter
	for i, x := range operands {
		own, _, err := x.value.Counts()
		t.check(name, err)
		for axis, n := range own[:x.value.Rank] {
			switch letter := letterAt(namesOf(i), x.value.Rank-1-axis); {
			case n == nil || letter == '_':
			case unicode.IsUpper(rune(letter)):
				t.check(name, errs.Argument("axis %d of an operand of %v is padded, and the operation would mix the padding in", axis, x.value.Layout))
			case counts[letter] != nil && !n.Same(counts[letter]):
				t.check(name, errTwoCounts)
			default:
				counts[letter] = n
			}
		}
	}
	for i, x := range operands {
		for back := range layout.MaxRank {
			switch letter := letterAt(namesOf(i), back); {
			case counts[letter] == nil || x.count(-1-back) != nil || x == a.first && back >= x.value.Rank:
			case back >= x.value.Rank || x.value.Size(-1-back) == 1: // It is broadcast over the padding.
				p.zeros = min(p.zeros, shiftsZeros)
			case unicode.IsLower(rune(letter)) && !strings.Contains(out, string(letter)):
				t.check(name, errs.Argument("it sums over an axis that is padded in one operand and not in another, of %v: see autograd.Padded", x.value.Layout))
			default:
				p.zeros = losesZeros
			}
		}
	}
	for back := range p.fromLast {
		p.fromLast[back] = counts[letterAt(out, back)]
	}
	return p
}

// letterAt returns the name of the axis that is so far from the last. Those that broadcast have digits.
func letterAt(names string, back int) byte {
	if back < len(names) {
		return names[len(names)-1-back]
	}
	return '0' + byte(back-len(names))
}

// padResult gives y, which has just been computed, its padding.
func padResult[T dense.Elem](p resultPadding, y *Var[T]) *Var[T] {
	if y == nil {
		return nil
	}
	if y.n.soils = p.zeros == losesZeros; p.fromLast == (core.Counts{}) {
		return y
	}
	var counts core.Counts
	for axis := range y.n.value.Rank {
		counts[axis] = p.fromLast[y.n.value.Rank-1-axis]
	}
	if y.n.pad(counts, p.zeros != keepsZeros); y.n.tape.err != nil {
		return nil
	}
	return y
}

// letters name the axes of a tensor of any rank.
const letters = "abcdefgh"

// after returns names for the axes of a shape that follow one, which counts from the end if negative.
func after(shape []int, axis int) string {
	if axis >= 0 {
		axis -= len(shape)
	}
	return letters[:max(min(-1-axis, len(shape)), 0)]
}

// offTape returns an operand for a tensor, such as indices, that has no variable.
func offTape[T dense.Elem](x *dense.Tensor[T]) *node { return &node{value: share{Array: borrow(x)}} }

// counted returns an operand that stands for a vector with a count, which may be nil.
func counted(n *core.Count) *node {
	if n == nil {
		return &plainScalar
	}
	return &node{value: share{Array: core.Array{Layout: layout.RowMajor(n.Capacity)}.Padded(n)}}
}

var plainScalar node

func structure(p *csr.Pattern) sparse.Pattern {
	if p == nil {
		return sparse.Pattern{}
	}
	return sparse.Pattern(*p)
}

// onRows returns the axes of an operation whose result has a row for each of p's, which the first names stand for.
// A square pattern that knows neither of its counts takes that of its sources, if they have one.
func onRows(p *csr.Pattern, sources *core.Count, names string) axes {
	n, _ := structure(p).Counts()
	zeros := keepsZeros
	if rows, cols := p.Dims(); n == nil {
		if zeros = losesZeros; rows != cols || structure(p).HasCounts() {
			sources = nil
		}
	}
	return axes{names, zeros, counted(cmp.Or(n, sources))}
}

// onMatrix is like onRows for the rows and the columns.
func onMatrix(p *csr.Pattern, names string) axes {
	rows, cols := structure(p).Counts()
	height, width := p.Dims()
	matrix := core.Array{Layout: layout.RowMajor(height, width)}.WithCounts(core.Counts{rows, cols})
	return axes{names, keepsZeros, &node{value: share{Array: matrix}}}
}

// onEntries is like onRows for the entries, in whose padding every call writes zeros.
func onEntries(p *csr.Pattern, names string) axes {
	a := onRows(p, nil, names)
	a.first = counted(structure(p).EntryCount())
	return a
}

// padEntries is [padResult] for an operation that took [onEntries], and has those along an axis
// that is so far from the last. Only the padding of the other axes needs clearing.
func padEntries[T dense.Elem](p resultPadding, y *Var[T], back int) *Var[T] {
	others := p.fromLast
	if others[back] = nil; others != (core.Counts{}) {
		return padResult(resultPadding{p.fromLast, losesZeros}, y)
	}
	soils := p.zeros == losesZeros
	p.zeros = keepsZeros
	if y = padResult(p, y); y != nil {
		y.n.soils = soils
	}
	return y
}
