package products

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/graph/generate"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spmm"
)

// FullerMatrices returns the matrices of the part fuller, whose rows share columns.
func FullerMatrices() (sources []graphs.Source) {
	const side = 4096
	for _, percent := range []float64{2, 5, 10, 20} {
		sources = append(sources, graphs.Source{
			Name: fmt.Sprint("uniform-", percent),
			Make: func() (*graphs.Matrix, error) { return generate.Groups(side, side, percent/100, 0, 1) },
		})
	}
	const proteins = 132_534
	return append(sources, []graphs.Source{
		{Name: "ddi", Make: func() (*graphs.Matrix, error) { return generate.Skewed(4267, 0.12, 1) }},
		{Name: "blocks", Make: func() (*graphs.Matrix, error) { return generate.Blocks(side, 32, 0.1, 1) }},
		{Name: "mesh", Large: true, Make: func() (*graphs.Matrix, error) { return generate.Mesh(96) }},
		{Name: "proteins", Large: true, Make: func() (*graphs.Matrix, error) { return generate.Groups(proteins, side, 570.0/side, 30.0/proteins, 1) }},
	}...)
}

// fullerCase times one product of the part fuller.
type fullerCase func(c *measure.Case, g graph, width int)

var (
	fullerSpMM  = []fullerCase{timeSpMM[float32], timeTransposedSpMM[float32], timeSpMM[half.BFloat16], timeTransposedSpMM[half.BFloat16]}
	fullerSDDMM = []fullerCase{timeSDDMM[float32], timeSDDMM[half.BFloat16]}
)

// timeFuller runs the part fuller at the given widths, or else at its own.
func (s Suite) timeFuller(r *measure.Run, o Options, widths []int) {
	if len(widths) == 0 {
		widths = []int{64, 256, 2048}
	}
	sources := graphs.Select(r, FullerMatrices(), o.Only)
	if o.File != "" {
		sources = []graphs.Source{graphs.File(o.File)}
	}
	for _, source := range sources {
		r.Do(source.Name, func(c *measure.Case) {
			c.Defer(r.H.Trim)
			host, err := load(source)
			if !c.Check(err) {
				return
			}
			g := upload(c, host)
			r.Notef("%s: %d rows, %d entries", g.name, g.rows, g.pattern.Entries())
			for _, width := range widths {
				for _, each := range s.fuller {
					if c.OK() && max(g.rows, g.cols) <= mostElements/width {
						r.Do(caseName(g.name, width), func(c *measure.Case) { each(c, g, width) })
					}
				}
			}
		})
	}
}

func timeSpMM[T dense.Float](c *measure.Case, g graph, width int) {
	a := weighted[T](c, g.pattern)
	timeSpMMBeside(c, describe[T](c, result.SpMM+result.Fuller, g, width, g.rows+g.usedCols), a, a)
}

// timeTransposedSpMM gives us a transposed view, and the peers a transposed copy.
func timeTransposedSpMM[T dense.Float](c *measure.Case, g graph, width int) {
	view := weighted[T](c, g.pattern).T()
	fresh, err := withFreshPattern(c, view)
	if !c.Check(err) {
		return
	}
	c.Defer(fresh.Close)
	copied := weighted[T](c, fresh.Pattern())
	// A value that depends on its row and column alone is the same in either order.
	u, v := measure.Random[T](c, g.cols, 4), measure.Random[T](c, 4, g.rows)
	c.Check(cmp.Or(sddmm.Mul(c.H, view, u, v), sddmm.Mul(c.H, copied, u, v)))
	timeSpMMBeside(c, describe[T](c, result.Transposed+result.Fuller, g, width, g.cols+g.usedRows), view, copied)
}

func timeSpMMBeside[T dense.Float](c *measure.Case, line result.Line, ours, theirs *csr.Matrix[T]) {
	rows, cols := ours.Dims()
	x, y, want := measure.Random[T](c, cols, line.Width), measure.Zeros[T](c, rows, line.Width), measure.Zeros[T](c, rows, line.Width)
	mul := func(a *csr.Matrix[T]) error { return spmm.Mul(c.H, y, a, x) }
	k := newComparison(c, y, want, func() error { return mul(ours) })
	k.line, k.peers = line, append(spmmPeers(c, allPeers, want, theirs, x), denseSpMM(c, want, theirs, x)...)
	if line = k.fastestPeer(c); ours == theirs {
		emitFirstUse(c, line, ours, mul)
	}
}

func timeSDDMM[T dense.Float](c *measure.Case, g graph, width int) {
	q, keys := measure.Random[T](c, g.rows, width), measure.Random[T](c, g.cols, width)
	s, want, b := weighted[T](c, g.pattern), weighted[T](c, g.pattern), keys.T()
	mul := func(s *csr.Matrix[T]) error { return sddmm.Mul(c.H, s, q, b) }
	k := newComparison(c, s.Values(), want.Values(), func() error { return mul(s) })
	k.line, k.peers = describe[T](c, result.SDDMM+result.Fuller, g, width, g.usedRows+g.usedCols), denseSDDMM(c, want, q, b)
	if num.TypeOf[T]() == num.BFloat16 {
		k.peers = append(k.peers, sddmmPeersInFloat16(c, want, q, keys)...)
	} else {
		k.peers = append(k.peers, sddmmPeers(c, allPeers, want, q, keys)...)
	}
	emitFirstUse(c, k.fastestPeer(c), s, mul)
}

// sddmmPeersInFloat16 stands in for bfloat16, which cuSPARSE's SDDMM does not take with CSR.
func sddmmPeersInFloat16[T dense.Float](c *measure.Case, s *csr.Matrix[T], q, k *dense.Tensor[T]) []peer {
	converted := func(t *dense.Tensor[T]) *dense.Tensor[half.Float16] {
		to := measure.Zeros[half.Float16](c, t.Shape()...)
		c.Check(dense.Convert(c.H, to, t))
		return to
	}
	out := weighted[half.Float16](c, s.Pattern())
	peers := sddmmPeers(c, allPeers, out, converted(q), converted(k))
	for i := range peers {
		peers[i].name += " in float16"
		peers[i].fetch = func() error { return dense.Convert(c.H, s.Values(), out.Values()) }
	}
	return peers
}

// fastestPeer runs k, and emits and returns its line beside the fastest of its peers.
func (k comparison) fastestPeer(c *measure.Case) result.Line {
	line := slices.MinFunc(k.run(c), func(a, b result.Line) int { return cmp.Compare(a.PeerMS, b.PeerMS) })
	if c.GPU() && line.Peer != result.NoPeer {
		line.Peer, line.Algorithm = result.SparseOrDense, algorithmName(line.Peer, line.Algorithm)
	}
	c.Emit(line)
	return line
}

// emitFirstUse sets what the first use of a's pattern costs more beside the product of line.
func emitFirstUse[T dense.Float](c *measure.Case, line result.Line, a *csr.Matrix[T], use func(*csr.Matrix[T]) error) {
	if c.OK() {
		c.Emit(result.Line{
			Op: line.Op + result.Planning, Case: line.Case, DType: line.DType, Graph: line.Graph, Width: line.Width,
			MS: result.MS(firstUse(c, a, use)), Peer: "our product", PeerMS: line.MS,
		})
	}
}
