package messages

import (
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/spmm"
)

type (
	variable = autograd.Var[float32]
	operand  = autograd.Operand[float32]
	// passing is the message passing of a layer, from after its linear maps.
	passing = func(t *autograd.Tape, p *csr.Pattern, inputs []*variable, operands []operand) *variable
)

type layer struct {
	name string
	peer string // a class of message_peer.py
	// The numbers of inputs, which come in this order, and of results, which lie side by side.
	targets, sources, edges, results int
	ours                             passing
}

// layers has the formulas of package nn, where a graph's values and PNA's edge are there even if
// they are all 1 and 0.
var layers = []layer{
	{"gine", "GINE", 0, 1, 1, 1, weighted(`func(x, e, a) { return a * relu(x+e) }`)},
	{"gatedgcn", "GatedGCN", 1, 2, 0, 1, weighted(`func(k, q, v, a) { return a * sigmoid(k+q) * v }`)},
	{"gatedgcn+edges", "GatedGCN", 1, 2, 2, 1, weighted(`func(k, q, v, gate, edge, a) { return a * sigmoid(k+q+gate) * (v+edge) }`)},
	{"pna", "PNA", 1, 1, 0, 4, pna},
	{"pna+edges", "PNA", 1, 1, 1, 4, pna},
}

func (l layer) operands(inputs []*variable) (operands []operand) {
	for i, x := range inputs {
		switch {
		case i < l.targets:
			operands = append(operands, autograd.OnTargets(x))
		case i < l.targets+l.sources:
			operands = append(operands, autograd.OnSources(x))
		default:
			operands = append(operands, autograd.OnEdges(x))
		}
	}
	return operands
}

func weighted(text string) passing {
	f := formula.MustParse(text)
	return func(t *autograd.Tape, p *csr.Pattern, _ []*variable, operands []operand) *variable {
		ones := autograd.NewSparse[float32](t, p, nil).Values()
		return autograd.Message(t, spmm.Sum, p, f, append(operands, autograd.OnEdges(ones))...)
	}
}

var (
	sum    = formula.MustParse(`func(s, e) { return s + e }`)
	square = formula.MustParse(`func(s, e, mean) { return pow(s + e - mean, 2) }`)
	root   = formula.MustParse(`func(v) { return where(v <= 1e-5, 0, sqrt(v)) }`)
	unless = formula.MustParse(`func(t, degree) { return where(degree, t, 0) }`)
)

// pna gives the mean, the minimum, the maximum and the standard deviation. Like the layer, it adds
// the target's term after it has reduced the others.
func pna(t *autograd.Tape, p *csr.Pattern, inputs []*variable, operands []operand) *variable {
	s, e := operands[1], operands[len(operands)-1]
	if len(operands) == 2 {
		e = autograd.OnEdges(autograd.Full[float32](t, 0).Broadcast(p.Entries()))
	}
	degrees := autograd.RowSum(t, autograd.NewSparse[float32](t, p, nil))
	own := autograd.Map(t, unless, inputs[0], degrees.Reshape(degrees.Size(0), 1))
	mean, least, most := autograd.Message(t, spmm.Mean, p, sum, s, e), autograd.Message(t, spmm.Min, p, sum, s, e), autograd.Message(t, spmm.Max, p, sum, s, e)
	variance := autograd.Message(t, spmm.Mean, p, square, s, e, autograd.OnTargets(mean.Detach()))
	return autograd.Concat(t, 1, autograd.Add(t, own, mean), autograd.Add(t, own, least), autograd.Add(t, own, most), autograd.Map(t, root, variance))
}
