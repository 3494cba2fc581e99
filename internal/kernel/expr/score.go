package expr

import (
	"math"
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// The inputs of a score's programs. The score is the product times the scale, and the
// distance is the query less the key. From Scale on, they are the same throughout a head.
const (
	Product = iota
	Query
	Key
	Distance
	Scale
	Batch
	Head
	scoreInputs
)

// Unread is the rank of a table that a formula ignores.
const Unread = -1

// Score is a formula as attention's Modify: its first parameter is a score, and the others are tables.
type Score struct {
	Ranks  []int       // of each table: the number of its indices
	Bounds []Bound     // the indices that the caller must check
	Checks []int       // the axes of the others, which the programs check
	Reads  []TableRead // each after those that its indices depend on

	exact, rough derived
	inputs       uint64   // those that are read
	programs     sync.Map // by what was asked for
}

// Bound is an index that every entry reads by, and that is known ahead.
type Bound struct {
	Table, Axis int
	Index       Node // an Input, or a Const
}

// TableRead is a place where a score reads a table.
type TableRead struct {
	Table          int
	Differentiable bool
	Diagonal       bool // the entries on a diagonal of the mask read the same element
}

// derived is a score with all that is derived from it. Every pass takes its programs from one
// such graph, so all compute a value to the same bits.
type derived struct {
	*graph
	outputs []int
}

// The outputs of a derived score.
const (
	outValue = iota // NaN where an index is out of range
	outSlope
	outFaultAxis // of such an index, or −1
	outFaultIndex
	outReads // then for each read, its node and the derivative by it
)

func (d derived) read(r int) int    { return d.outputs[outReads+2*r] }
func (d derived) partial(r int) int { return d.outputs[outReads+2*r+1] }

// Score returns f as a score, if it takes one and so many tables.
func (f *Function) Score(tables int) (*Score, error) {
	if err := f.checkParsed(); err != nil {
		return nil, err
	}
	if len(f.params) != 1+tables {
		return nil, errs.Argument("there are a score and %d tables for the %d parameters %v", tables, len(f.params), f.params)
	}
	f.scoring.Do(func() { f.score = newScore(f) })
	return f.score, nil
}

func newScore(f *Function) *Score {
	g := &graph{}
	score := g.call(Mul, g.input(Product), g.input(Scale))
	at := g.copyOf(&f.graph, func(_ int, n Node) (int, bool) {
		switch x, y := n.Args[0], n.Args[1]; {
		case n.Op == Input && x == 0:
			return score, true
		case n.Op == Input && x >= firstPosition:
			return g.input(x - firstPosition), true
		case n.Op == Input:
			return g.call(Read, g.constant(float64(x-1)), g.constant(0)), true
		case n.Op == Sub && x == g.input(Query) && y == g.input(Key):
			return g.input(Distance), true
		case n.Op == Sub && x == g.input(Key) && y == g.input(Query):
			return g.call(Sub, g.constant(0), g.input(Distance)), true
		}
		return 0, false
	})
	result := at[f.result]
	live, parts := g.liveness(result), map[int][]adjoint{result: {{g.constant(1), g.constant(1)}}}
	g.reverse(parts, result)
	derivative := func(node int) int {
		sum := g.sum(parts[node])
		return g.call(Where, sum.live, sum.value, g.constant(0))
	}

	s := &Score{Ranks: f.ranks[1:len(f.params)]}
	outputs := []int{outValue: result, outSlope: derivative(score), outFaultAxis: g.constant(-1), outFaultIndex: g.constant(0)}
	for i, diagonal := range f.graph.diagonals() {
		node := at[i]
		if _, needed := live[node]; needed && g.nodes[node].Op == Read && !slices.Contains(at[:i], node) {
			s.Reads = append(s.Reads, TableRead{g.number(node), parts[node] != nil, diagonal})
			outputs = append(outputs, node, derivative(node))
		}
	}
	for node := result; node >= 0; node-- { // So the innermost fault is the one that is reported.
		if when, needed := live[node]; needed && g.nodes[node].Op == Index {
			s.check(g, outputs, node, when)
		}
	}
	s.exact = derived{g, outputs}.lowered()
	s.rough, s.inputs = s.exact.roughened(), g.lower(outputs...).reads
	return s
}

// number returns the table of a Read, or the axis of a Size or an Index.
func (g *graph) number(node int) int { return int(g.nodes[g.nodes[node].Args[0]].Value()) }

// liveness returns, for each node that the result depends on, the condition under which it does.
func (g *graph) liveness(result int) map[int]int {
	live := map[int]int{result: g.constant(1)}
	for node := result; node >= 0; node-- {
		if _, needed := live[node]; !needed {
			continue
		}
		n := g.nodes[node]
		for i, arg := range n.Operands() {
			when := live[node]
			if n.Op == Where && i > 0 {
				when = g.expand([]string{1: "x && y", 2: "x && !y"}[i], when, n.Args[0])
			}
			if before, ok := live[arg]; ok && before != when && !g.is(when, 1) {
				when = g.expand("x || y", before, when)
			}
			live[arg] = when
		}
	}
	return live
}

// check has the index of an Index node checked, wherever a condition holds.
func (s *Score) check(g *graph, outputs []int, node, when int) {
	axis, index := g.number(node), g.nodes[node].Args[2]
	if n := g.nodes[index]; g.is(when, 1) && (n.Op == Const || n.Op == Input && n.Args[0] != Distance) {
		s.Bounds = append(s.Bounds, Bound{axis / MaxTableRank, axis % MaxTableRank, n})
		return
	}
	if !slices.Contains(s.Checks, axis) {
		s.Checks = append(s.Checks, axis)
	}
	number := g.constant(float64(axis))
	sound := g.expand("where(x, abs(y - z) <= z, 1)", when, index, g.expand("(x - 1)*0.5", g.call(Size, number)))
	for out, fault := range []int{outValue: g.constant(math.NaN()), outFaultAxis: number, outFaultIndex: index} {
		if out != outSlope {
			outputs[out] = g.call(Where, sound, outputs[out], fault)
		}
	}
}

// lowered returns d in primitives alone.
func (d derived) lowered() derived {
	p := d.lower(d.outputs...)
	return derived{&graph{nodes: p.Nodes}, p.Outputs}
}

// cut returns the program for some nodes of d, in which others have become inputs, from first on.
func (d derived) cut(outputs []int, first int, inputs []int) *Program {
	g := &graph{}
	at := g.copyOf(d.graph, func(node int, _ Node) (int, bool) {
		if i := slices.Index(inputs, node); i >= 0 {
			return g.input(first + i), true
		}
		return 0, false
	})
	return g.lower(renumber(outputs, at)...)
}

// Uses tells whether s reads one of its inputs. The distance counts as the query and the key.
func (s *Score) Uses(input int) bool {
	return s.inputs>>input&1 != 0 || (input == Query || input == Key) && s.Uses(Distance)
}

// Want is what a pass needs of a score, beside its value.
type Want struct {
	Slope bool // the derivative by the score
	// Partial is the derivative by Reads[Read].
	Partial bool
	Read    int
}

// entry returns the value, the slope and the partial derivative.
func (d derived) entry(want Want) []int {
	outputs := slices.Repeat([]int{d.outputs[outValue]}, 3)
	if want.Slope {
		outputs[1] = d.outputs[outSlope]
	}
	if want.Partial {
		outputs[2] = d.partial(want.Read)
	}
	return outputs
}

func remembered[P any](s *Score, key any, build func() P) P {
	p, ok := s.programs.Load(key)
	if !ok {
		p, _ = s.programs.LoadOrStore(key, build())
	}
	return p.(P)
}

// Gathering is a score for code that reads the tables itself. The inputs of its programs go on
// with the size of each axis, from FirstSize, and the value of each read, from FirstRead.
type Gathering struct {
	Indices []*Program // of each read, with an output for each axis
	// Entry gives the value, the slope and the partial derivative, as far as they are wanted.
	// Fault gives the axis of an index that is out of range, or −1, and that index.
	Entry, Fault *Program
}

// The further inputs of a [Gathering].
const (
	FirstSize       = scoreInputs
	FirstRead       = FirstSize + TableAxes
	GatheringInputs = FirstRead + MaxReads + MaxTables
)

// Gathering returns the programs for a pass.
func (s *Score) Gathering(want Want) Gathering {
	return remembered(s, want, func() (p Gathering) {
		d, inputs := s.exact, slices.Repeat([]int{-1}, TableAxes)
		for node, n := range d.nodes {
			if n.Op == Size {
				inputs[d.number(node)] = node
			}
		}
		for r := range s.Reads {
			var indices []int
			for offset := d.nodes[d.nodes[d.read(r)].Args[1]]; offset.Op == Index; offset = d.nodes[offset.Args[1]] {
				indices = slices.Insert(indices, 0, offset.Args[2])
			}
			p.Indices, inputs = append(p.Indices, d.cut(indices, FirstSize, inputs)), append(inputs, d.read(r))
		}
		p.Entry, p.Fault = d.cut(d.entry(want), FirstSize, inputs), d.cut(d.outputs[outFaultAxis:outReads], FirstSize, inputs)
		return p
	})
}

// HeldInputs is how many values a kernel holds for a head. They follow the inputs of an entry.
const HeldInputs = 8

// Staged is a score for a kernel, which works out once what is the same throughout a head.
type Staged struct {
	// Head gives what is held, of which the first are the inputs from Scale on. Entry and Fault are
	// as in a [Gathering], and Entry also gives the offset of the read that has the derivative.
	Head, Entry, Fault *Program
	// Gain is positive, and the value is still to be multiplied by it.
	Gain float64
}

// Staged returns the programs for a pass. Rough ones are for results in half precision.
func (s *Score) Staged(want Want, rough bool) Staged {
	type key struct {
		Want
		rough bool
	}
	return remembered(s, key{want, rough}, func() Staged {
		d, gain := s.exact, 1.0
		if rough {
			d, gain = s.rough.withoutGain()
		}
		d.graph = d.clone()
		entry, held := d.entry(want), []int{d.find(Scale), d.find(Batch), d.find(Head)}
		if want.Partial {
			entry = append(entry, d.nodes[d.read(want.Read)].Args[1])
		}
		held = d.hold(held, entry)
		return Staged{d.lower(held...), d.cut(entry, Scale, held), d.cut(d.outputs[outFaultAxis:outReads], Scale, held), gain}
	})
}

// find returns the node of an input, which it adds if need be.
func (d derived) find(input int) int {
	if node := slices.Index(d.nodes, Node{Op: Input, Args: [3]int{input}}); node >= 0 {
		return node
	}
	return d.input(input)
}

// hold appends the largest parts of the outputs that are the same throughout a head, while there is room.
func (d derived) hold(held, outputs []int) []int {
	needed, reads := make([]bool, len(d.nodes)), d.dependencies(nil)
	for _, node := range outputs {
		needed[node] = true
	}
	for node, n := range slices.Backward(d.nodes) {
		switch {
		case !needed[node] || n.Op.Arity() == 0:
		case isSteady(reads[node]) && n.Op != Index && len(held) < HeldInputs: // An offset is no real number.
			held = append(held, node)
		default:
			for _, arg := range n.Operands() {
				needed[arg] = true
			}
		}
	}
	return held
}

// dependencies extends reads to have, for each node, a bit for each input that it depends on.
func (g *graph) dependencies(reads []uint64) []uint64 {
	for _, n := range g.nodes[len(reads):] {
		var inputs uint64
		if n.Op == Input {
			inputs = 1 << n.Args[0]
		}
		for _, arg := range n.Operands() {
			inputs |= reads[arg]
		}
		reads = append(reads, inputs)
	}
	return reads
}

// isSteady tells whether what has these dependencies is the same throughout a head.
func isSteady(inputs uint64) bool { return inputs&(1<<Scale-1) == 0 }
