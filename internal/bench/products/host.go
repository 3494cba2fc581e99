package products

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/edgewise-go/edgewise/gonumconv"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

// mostTerms bounds a sparse product, since one hub can make it dense.
const mostTerms = 1 << 23

type hostMatrix = hostcsr.Matrix[float64]

// timeSparseProduct compares [hostcsr.Mul] with the peer's product into a new matrix, and into
// one that has the room already, which an immutable result cannot have.
func timeSparseProduct(c *measure.Case, g graph) {
	a, b, err := sparseFactors(g.matrix)
	if !c.Check(err) {
		return
	}
	peerA, errA := gonumconv.ToCSR(a)
	peerB, errB := gonumconv.ToCSR(b)
	if !c.Check(cmp.Or(errA, errB)) {
		return
	}
	var ours *hostMatrix
	var theirs sparse.CSR
	timings := c.Fastest(
		[]measure.Work{{Run: func() (err error) { ours, err = hostcsr.Mul(a, b); return err }}},
		[]measure.Work{{Run: func() error { new(sparse.CSR).Mul(peerA, peerB); return nil }}},
		[]measure.Work{{Run: func() error { theirs.Mul(peerA, peerB); return nil }}},
	)
	want, err := gonumconv.FromMatrix[float64](&theirs)
	if c.Check(err) && !sameProduct(ours, want) {
		c.Check(fmt.Errorf("hostcsr.Mul against %s: %w", result.Bowman, measure.ErrMismatch))
	}
	for i, peer := range []string{result.Bowman, result.BowmanReusing} {
		c.Emit(result.Line{
			Op: result.SparseProduct, Case: g.name, Graph: g.name, DType: "f64",
			MS: result.MS(timings[0].Time), Peer: peer, PeerMS: result.MS(timings[1+i].Time),
		})
	}
}

// sparseFactors gives a graph values from 1 to 2, and returns as many of its first rows as
// keep within mostTerms, and its transpose.
func sparseFactors(g *graphs.Matrix) (a, b *hostMatrix, err error) {
	rows, cols := g.Dims()
	rowPtr, colIdx, _ := g.Raw()
	values, random, degrees := make([]float64, len(colIdx)), rand.New(rand.NewPCG(1, 1)), make([]int, cols)
	for e, col := range colIdx {
		values[e] = 1 + random.Float64()
		degrees[col]++
	}
	if a, err = hostcsr.New(rows, cols, rowPtr, colIdx, values); err != nil {
		return nil, nil, err
	}
	taken := 0
	for terms := 0; taken < rows && terms < mostTerms; taken++ {
		for _, col := range colIdx[rowPtr[taken]:rowPtr[taken+1]] {
			terms += degrees[col]
		}
	}
	if b, err = a.Transpose(); err == nil {
		a, err = a.SelectRows(ids.Range(0, taken))
	}
	return a, b, err
}

func sameProduct(got, want *hostMatrix) bool {
	gotPtr, gotIdx, gotValues := got.Raw()
	wantPtr, wantIdx, wantValues := want.Raw()
	near := func(x, y float64) bool { return math.Abs(x-y) <= 1e-12*y }
	return slices.Equal(gotPtr, wantPtr) && slices.Equal(gotIdx, wantIdx) && slices.EqualFunc(gotValues, wantValues, near)
}
