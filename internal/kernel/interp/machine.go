package interp

import (
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
)

// machine is the memory of one run.
type machine[F num.Native] struct {
	*expr.Program
	rooms  [][]F // of each node. It shares one with nodes whose lives do not overlap its own
	values [][]F // of each node, which for an input may be the tensor's own memory
}

func newMachine[F num.Native](p *expr.Program) *machine[F] {
	m := &machine[F]{p, make([][]F, len(p.Nodes)), make([][]F, len(p.Nodes))}
	lastUse := make([]int, len(p.Nodes))
	for i, n := range p.Nodes {
		for _, arg := range n.Operands() {
			lastUse[arg] = i
		}
	}
	for _, node := range p.Outputs {
		lastUse[node] = len(p.Nodes)
	}
	var free [][]F
	for i, n := range p.Nodes {
		switch last := len(free) - 1; {
		case n.Op == expr.Const:
			m.rooms[i], lastUse[i] = slices.Repeat([]F{F(n.Value())}, block), len(p.Nodes)
		case last < 0:
			m.rooms[i] = make([]F, block)
		default:
			m.rooms[i], free = free[last], free[:last]
		}
		for _, arg := range n.Operands() {
			if lastUse[arg] == i {
				free, lastUse[arg] = append(free, m.rooms[arg]), -1
			}
		}
	}
	return m
}

// run does the elements from lo to hi.
func (m *machine[F]) run(outputs, inputs [][]F, lo, hi int) {
	for i, node := range m.Nodes {
		room := m.rooms[i][:hi-lo]
		m.values[i] = room
		switch x := node.Args[0]; {
		case node.Op == expr.Const:
		case node.Op != expr.Input:
			apply(node.Op, room, m.values[x], m.values[node.Args[1]], m.values[node.Args[2]])
		case len(inputs[x]) == 1:
			for j := range room {
				room[j] = inputs[x][0]
			}
		case slices.Contains(m.Outputs, i): // Another output may be written over it.
			copy(room, inputs[x][lo:hi])
		default:
			m.values[i] = inputs[x][lo:hi]
		}
	}
	for i, node := range m.Outputs {
		copy(outputs[i][lo:hi], m.values[node])
	}
}

// apply sets dst = op(x, y, z). All have one length, but for operands that op does not take.
func apply[F num.Native](op expr.Op, dst, x, y, z []F) {
	switch op {
	case expr.Add:
		for i := range dst {
			dst[i] = x[i] + y[i]
		}
	case expr.Sub:
		for i := range dst {
			dst[i] = x[i] - y[i]
		}
	case expr.Mul:
		for i := range dst {
			dst[i] = x[i] * y[i]
		}
	case expr.Input, expr.Const:
		panic(fmt.Sprint("interp: ", op, " is no operation"))
	default:
		for i := range dst {
			dst[i] = F(op.Value(float64(x[i]), float64(y[i]), float64(z[i])))
		}
	}
}
