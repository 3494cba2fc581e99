package linalg

import (
	"cmp"
	"fmt"
	"math"

	gonumblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
)

// layer is y = x·w, where x is nodes×in and w is in×out.
type layer struct {
	graph          string
	nodes, in, out int
}

const arxivNodes, redditNodes = 169_343, 232_965

var layers = []layer{
	{"arxiv", arxivNodes, 128, 256}, {"arxiv", arxivNodes, 256, 256}, {"arxiv", arxivNodes, 256, 40},
	{"reddit", redditNodes, 602, 256}, {"reddit", redditNodes, 256, 256}, {"reddit", redditNodes, 256, 41},
}

func timeGemms(r *measure.Run) {
	if !r.GPU() {
		for _, size := range [][3]int{{512, 512, 512}, {100_000, 128, 128}} {
			name := fmt.Sprintf("%dx%dx%d", size[0], size[1], size[2])
			r.Do("gemm "+name, func(c *measure.Case) { timeHostGemm(c, name, size[0], size[1], size[2]) })
		}
		return
	}
	r.With(handle.Options{NoCuBLAS: true}, func(r *measure.Run) {
		timeLayers[float32](r)
		timeLayers[half.BFloat16](r)
	})
}

// timeLayers times the three products of a training step of each layer.
func timeLayers[T dense.Float](r *measure.Run) {
	for _, l := range layers {
		name := fmt.Sprintf("%s/%dx%d", l.graph, l.in, l.out)
		r.Do("gemm "+name, func(c *measure.Case) {
			x, w, dy := measure.Random[T](c, l.nodes, l.in), measure.Random[T](c, l.in, l.out), measure.Random[T](c, l.nodes, l.out)
			timeGemm(c, name+"/y", l.out, x, w)
			timeGemm(c, name+"/dx", l.out, dy, w.T())
			timeGemm(c, name+"/dw", l.out, x.T(), dy)
		})
	}
}

func timeGemm[T dense.Float](c *measure.Case, name string, outputs int, a, b *dense.Tensor[T]) {
	if !c.OK() {
		return
	}
	m, k, n := a.Shape()[0], a.Shape()[1], b.Shape()[1]
	got, want := measure.Zeros[T](c, m, n), measure.Zeros[T](c, m, n)
	ours := func() error { return blas.Gemm(c.H, got, 1, a, b, 0) }
	peer := gemmPeer(c, want, a, b)
	line := productLine[T](c, result.Gemm, name, result.CuBLAS, m*k+k*n+m*n)
	line.Width = outputs
	timeAndCheck(c, line, ours, peer, agree(c, got, want, ours))
}

func timeHostGemm(c *measure.Case, name string, m, n, k int) {
	a, b := measure.Random[float32](c, m, k), measure.Random[float32](c, k, n)
	got, want := measure.Zeros[float32](c, m, n), measure.Zeros[float32](c, m, n)
	as, aErr := a.ToSlice(c.H)
	bs, bErr := b.ToSlice(c.H)
	c.Check(cmp.Or(aErr, bErr))
	out := make([]float32, m*n)
	ours := func() error { return blas.Gemm(c.H, got, 1, a, b, 0) }
	peer := []measure.Work{{Name: "Sgemm", Run: func() error {
		gonum.Implementation{}.Sgemm(gonumblas.NoTrans, gonumblas.NoTrans, m, n, k, 1, as, k, bs, n, 0, out, n)
		return nil
	}}}
	timeAndCheck(c, productLine[float32](c, result.Gemm, name, result.Gonum, m*k+k*n+m*n), ours, peer, func(func() error) error {
		return agree(c, got, want, ours)(func() error { return want.SetSlice(c.H, out) })
	})
}

// productLine starts the line of a case that must move so many elements.
func productLine[T dense.Float](c *measure.Case, op, name, peer string, elements int) result.Line {
	t := num.TypeOf[T]()
	return result.Line{Op: op, Case: name, DType: t.String(), Peer: peer, FloorMS: result.MS(c.Clock.Floor(elements * t.Size()))}
}

// agree returns the check that ours writes to got what a peer writes to want.
func agree[T dense.Float](c *measure.Case, got, want *dense.Tensor[T], ours func() error) func(peer func() error) error {
	return func(peer func() error) error {
		return cmp.Or(dense.Fill(c.H, got, math.NaN()), dense.Fill(c.H, want, 7), ours(), peer(), measure.Compare(c.H, got, want))
	}
}
