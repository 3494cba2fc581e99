package interp

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
)

var loops = map[expr.Op]simd.Op{
	expr.Add: simd.OpAdd, expr.Sub: simd.OpSub, expr.Mul: simd.OpMul, expr.Div: simd.OpDiv, expr.Neg: simd.OpNeg,
	expr.Less: simd.OpLess, expr.LessEqual: simd.OpLessEqual, expr.Equal: simd.OpEqual, expr.NotEqual: simd.OpNotEqual,
	expr.Where: simd.OpWhere, expr.Abs: simd.OpAbs, expr.Floor: simd.OpFloor, expr.Sqrt: simd.OpSqrt,
	expr.Exp: simd.OpExp, expr.Expm1: simd.OpExpm1, expr.Log: simd.OpLog, expr.Log1p: simd.OpLog1p, expr.Pow: simd.OpPow,
	expr.Sin: simd.OpSin, expr.Cos: simd.OpCos, expr.Tanh: simd.OpTanh, expr.Erf: simd.OpErf, expr.Erfc: simd.OpErfc,
}

// machine is the memory of one run.
type machine[F num.Native] struct {
	values  []*value[F] // in the order of the program
	outputs []*value[F]

	// These hold for one run.
	read    []*value[F] // the inputs that have a number for each element
	steps   []*value[F] // the operations that each block takes
	streams [][]F
}

// value is a node of the program.
type value[F num.Native] struct {
	expr.Node
	loop           simd.Op
	operands       []*value[F]
	place, lastUse int // in the program
	room           []F // a block, shared with values whose lives do not overlap this one's
	repeated       []F // one number, kept from the last run in which the value was uniform

	// These hold for one run.
	uniform bool // whether it is the same for all elements
	data    []F
	stride  int // 1 if data is the caller's memory, and 0 if it is a block
}

// from returns the block that starts at an element.
func (v *value[F]) from(start int) []F { return v.data[start*v.stride:] }

func newMachine[F num.Native](p *expr.Program) *machine[F] {
	m := &machine[F]{}
	for _, n := range p.Nodes {
		m.add(n)
	}
	for _, node := range p.Outputs {
		v := m.values[node]
		if v.Op == expr.Input { // It needs a copy, since another output may be written over it.
			v = m.add(expr.Node{Op: expr.Where, Args: [3]int{node, node, node}})
		}
		m.outputs = append(m.outputs, v)
	}
	for _, v := range m.outputs {
		v.lastUse = len(m.values)
	}
	m.shareRooms()
	return m
}

func (m *machine[F]) add(n expr.Node) *value[F] {
	v := &value[F]{Node: n, loop: loops[n.Op], place: len(m.values)}
	for _, arg := range n.Operands() {
		v.operands, m.values[arg].lastUse = append(v.operands, m.values[arg]), v.place
	}
	m.values = append(m.values, v)
	return v
}

// shareRooms gives each operation the room of a value that nothing later reads, or a new one.
func (m *machine[F]) shareRooms() {
	var owners []*value[F]
	for _, v := range m.values {
		if v.operands == nil {
			continue
		}
		if i := slices.IndexFunc(owners, func(owner *value[F]) bool { return owner.lastUse <= v.place }); i >= 0 {
			v.room, owners[i] = owners[i].room, v
		} else {
			v.room, owners = make([]F, Block), append(owners, v)
		}
	}
}

func (m *machine[F]) run(outputs, inputs [][]F) {
	n := len(outputs[0])
	m.bindInputs(inputs, min(n, Block))
	m.bindOutputs(outputs)
	for start := 0; start < n; start += Block {
		size := min(Block, n-start)
		streams := m.streamsAt(outputs, start)
		for _, v := range m.steps {
			streams = v.compute(v.from(start)[:size], start, streams)
		}
		for i, v := range m.outputs {
			copy(outputs[i][start:], v.from(start)[:size]) // It costs nothing if they are the same.
		}
	}
	clear(m.streams) // An idle machine must not keep the caller's memory alive.
	for _, v := range m.values {
		v.data = nil
	}
}

// streamsAt returns a block of each of the caller's slices, for the steps to prefetch the next.
func (m *machine[F]) streamsAt(outputs [][]F, start int) [][]F {
	m.streams = m.streams[:0]
	for _, v := range m.read {
		m.streams = append(m.streams, v.from(start))
	}
	for _, output := range outputs {
		m.streams = append(m.streams, output[start:])
	}
	return m.streams
}

func (v *value[F]) compute(dst []F, start int, streams [][]F) (left [][]F) {
	var x [3][]F
	for i, operand := range v.operands {
		x[i] = operand.from(start)
	}
	return simd.Map(v.loop, dst, x[0], x[1], x[2], streams...)
}

// bindInputs computes the uniform values, for blocks of a size, and makes steps of the others.
func (m *machine[F]) bindInputs(inputs [][]F, size int) {
	m.read, m.steps = m.read[:0], m.steps[:0]
	for _, v := range m.values {
		switch {
		case v.Op == expr.Const:
			v.repeat(F(v.Value()), size)
		case v.Op == expr.Input && len(inputs[v.Args[0]]) == 1:
			v.repeat(inputs[v.Args[0]][0], size)
		case v.Op == expr.Input:
			v.uniform, v.data, v.stride, m.read = false, inputs[v.Args[0]], 1, append(m.read, v)
		case slices.ContainsFunc(v.operands, func(x *value[F]) bool { return !x.uniform }):
			v.uniform, v.data, v.stride, m.steps = false, v.room, 0, append(m.steps, v)
		default:
			v.compute(v.room[:1], 0, nil)
			v.repeat(v.room[0], size)
		}
	}
}

// repeat makes v uniform.
func (v *value[F]) repeat(number F, size int) {
	if len(v.repeated) == 0 || math.Float64bits(float64(v.repeated[0])) != math.Float64bits(float64(number)) {
		v.repeated = append(v.repeated[:0], number)
	}
	for len(v.repeated) < size {
		v.repeated = append(v.repeated, v.repeated...)
	}
	v.uniform, v.data, v.stride = true, v.repeated, 0
}

// bindOutputs has steps write straight to the outputs, except over an input that is still needed.
func (m *machine[F]) bindOutputs(outputs [][]F) {
	for i, v := range m.outputs {
		needed := func(x *value[F]) bool { return &x.data[0] == &outputs[i][0] && x.lastUse > v.place }
		if !v.uniform && !slices.ContainsFunc(m.read, needed) {
			v.data, v.stride = outputs[i], 1
		}
	}
}
