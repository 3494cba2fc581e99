package attention_test

import (
	"fmt"
	"math"
	"strings"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/jittest"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// modifier is a formula for the scores, with its meaning in plain Go.
type modifier struct {
	name, text string
	tables     func(e extent) [][]int // their shapes
	value      func(p *point) float64
}

// extent is how many values each position has.
type extent struct{ batches, heads, queries, keys int }

func (tc testCase) extent() extent {
	heads := append([]int{1}, tc.items...)[len(tc.items)]
	return extent{sparsetest.Count(tc.items...) / max(heads, 1), heads, tc.mask.Rows, tc.mask.Cols}
}

func (m *modifier) make(c *gputest.Case, tc testCase) (f *formula.Formula, tables []*dense.Tensor[float32]) {
	f, err := formula.Parse(m.text)
	c.Must(err)
	if m.tables != nil {
		for _, shape := range m.tables(tc.extent()) {
			tables = append(tables, gputest.Input[float32](c, tc.layout, nil, shape...))
		}
	}
	return f, tables
}

// point is an entry, as a modifier sees it.
type point struct {
	score, batch, head, query, key float64
	values                         [][]float64
	shapes                         [][]int
	reads                          []element
	moved                          int // the read that is off by step
	step                           float64
}

// element is one of a table, with the derivative of an entry's score by it.
type element struct {
	table, offset  int
	partial, slack float64
}

func (p *point) read(table int, indices ...float64) float64 {
	offset := 0
	for axis, index := range indices {
		offset = offset*p.shapes[table][axis] + int(index)
	}
	if p.reads = append(p.reads, element{table: table, offset: offset}); len(p.reads)-1 == p.moved {
		return p.values[table][offset] + p.step
	}
	return p.values[table][offset]
}

// tableOracle evaluates a case's modifier, differentiates it by differences, and adds up the gradients of its tables.
type tableOracle struct {
	testCase
	point
	epsilon   float64     // of the formula's arithmetic
	elements  [][]element // of each entry of the present item
	gradients []gputest.Want
}

func (a *fixture[T]) newTableOracle() *tableOracle {
	// Half precision may take a GPU's approximate functions.
	o := &tableOracle{testCase: a.testCase, epsilon: map[int]float64{8: 0x1p-49, 4: 0x1p-20, 2: 0x1p-15}[num.TypeOf[T]().Size()]}
	for _, t := range a.options.Tables {
		o.values, o.shapes = append(o.values, gputest.Values(a.c, t)), append(o.shapes, t.Shape())
		o.gradients = append(o.gradients, gputest.Want{Values: make([]float64, t.Len()), Slack: make([]float64, t.Len())})
	}
	return o
}

// at returns the value with the score, or else one of the reads, off by a step.
func (o *tableOracle) at(score float64, read int, step float64) float64 {
	if o.point.score, o.reads, o.moved, o.step = score, o.reads[:0], read, step; read < 0 {
		o.point.score += step
	}
	return o.testCase.modify.value(&o.point)
}

// derivative has a slack that covers any kink or jump within the score's.
func (o *tableOracle) derivative(score, scoreSlack float64, read int) (derivative, slack float64) {
	const step = 1e-6
	around := func(score float64) float64 { return (o.at(score, read, step) - o.at(score, read, -step)) / (2 * step) }
	derivative, reach := around(score), scoreSlack+2*step
	slack = math.Abs(around(score+reach)-derivative) + math.Abs(around(score-reach)-derivative)
	return derivative, slack + 2*o.epsilon*(1+math.Abs(derivative)) + 1e-9*(1+math.Abs(o.at(score, read, 0)))
}

func (o *tableOracle) modify(item int) func(entry int, score, slack float64) gputest.Want {
	if o.testCase.modify == nil {
		return nil
	}
	heads, plane := o.extent().heads, o.mask.planeOf(o.items, item)
	o.batch, o.head, o.elements = float64(item/heads), float64(item%heads), make([][]element, plane.Entries())
	return func(entry int, score, slack float64) gputest.Want {
		o.query, o.key = float64(plane.position(int(plane.Row[entry]))), float64(plane.Col[entry])
		value := o.at(score, -1, 0)
		o.elements[entry] = append([]element(nil), o.reads...)
		for i := range o.elements[entry] {
			o.elements[entry][i].partial, o.elements[entry][i].slack = o.derivative(score, slack, i)
		}
		slope, slopeSlack := o.derivative(score, slack, -1)
		moved := max(math.Abs(o.at(score, -1, slack)-value), math.Abs(o.at(score, -1, -slack)-value))
		return gputest.Want{Values: []float64{value, slope}, Slack: []float64{moved + o.epsilon*(1+math.Abs(value)), slopeSlack}}
	}
}

// add takes the gradients of the scores of the present item.
func (o *tableOracle) add(dScores gputest.Want) {
	const summing = 0x1p-20 // in float32, whatever the type
	for entry, elements := range o.elements {
		for _, e := range elements {
			if g, slack, w := dScores.Values[entry], dScores.Slack[entry], o.gradients[e.table]; e.partial != 0 && (g != 0 || slack != 0) {
				w.Values[e.offset] += g * e.partial
				w.Slack[e.offset] += slack*(math.Abs(e.partial)+e.slack) + math.Abs(g)*(e.slack+summing*math.Abs(e.partial))
			}
		}
	}
}

var (
	softCap = &modifier{"soft-cap", `func(score) { return 2*tanh(score/2) }`, nil, func(p *point) float64 { return 2 * math.Tanh(p.score/2) }}
	alibi   = &modifier{
		"alibi", `func(score, slope) { return score - slope[head]*(query-key)/32 }`,
		func(e extent) [][]int { return [][]int{{e.heads}} },
		func(p *point) float64 { return p.score - p.read(0, p.head)*(p.query-p.key)/32 },
	}
	// The index of a pair that is no entry of a causal mask is out of range.
	causalBias = &modifier{
		"causal-bias", `func(score, bias) { return score + bias[head][query-key] }`,
		func(e extent) [][]int { return [][]int{{e.heads, max(e.queries, e.keys)}} },
		func(p *point) float64 { return p.score + p.read(0, p.head, p.query-p.key) },
	}
	// Its first table has no gradient, and the second is read where the branch is taken.
	buckets = &modifier{
		"buckets", `func(score, bucket, bias) { d := 20 + key - query; return score + where(d >= 0 && d < 41, bias[floor(4*abs(bucket[d]))][head], 0) }`,
		func(e extent) [][]int { return [][]int{{41}, {5, e.heads}} },
		func(p *point) float64 {
			d := 20 + p.key - p.query
			if d < 0 || d >= 41 {
				return p.score
			}
			return p.score + p.read(1, math.Floor(4*math.Abs(p.read(0, d))), p.head)
		},
	}
	// It has a scalar, a table that it reads twice and not along diagonals, and one that it ignores.
	pairs = &modifier{
		"pairs", `func(score, gain, pair, _) {
			i, j := query - 7*floor(query/7), key - 7*floor(key/7)
			return (2 + gain)*score + pair[batch][head][i][j] - pair[0][0][j][j]
		}`,
		func(e extent) [][]int { return [][]int{{}, {e.batches, e.heads, 7, 7}, {3}} },
		func(p *point) float64 {
			i, j := p.query-7*math.Floor(p.query/7), math.Mod(p.key, 7)
			return (2+p.read(0))*p.score + p.read(1, p.batch, p.head, i, j) - p.read(1, 0, 0, j, j)
		},
	}
	// It takes out whole rows and single entries. Its slope is NaN where a causal mask has no entry.
	sieve = &modifier{
		"sieve", `func(score) { return where(query == 40 || key == 3*floor(key/3), -inf, score*log(2 + query - key)/4) }`, nil,
		func(p *point) float64 {
			if p.query == 40 || math.Mod(p.key, 3) == 0 {
				return minusInf
			}
			return p.score * math.Log(2+p.query-p.key) / 4
		},
	}
)

// randomModifier is a random formula of the score, a distance, and elements of two tables.
func randomModifier(seed uint64) *modifier {
	text, value := jittest.Random(seed, 4, 4)
	_, body, _ := strings.Cut(text, "{")
	return &modifier{
		fmt.Sprint("random", seed),
		`func(score, near, byKey) { a, b, c, d := tanh(score), near[head][clamp(query - key + 8, 0, 16)], byKey[key], (query - key + 0.5)/128` + body,
		func(e extent) [][]int { return [][]int{{e.heads, 17}, {e.keys}} },
		func(p *point) float64 {
			return value(math.Tanh(p.score), p.read(0, p.head, min(max(p.query-p.key+8, 0), 16)), p.read(1, p.key), (p.query-p.key+0.5)/128)
		},
	}
}
