package products

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/bench/cusparse"
	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/spgemm"
)

// The parts of the suite of SpGEMM: a·a, and sᵀ·a·s, where s puts each run of clusterSize nodes into a cluster.
const (
	partSquare = "square"
	partPool   = "pool"

	clusterSize = 4
)

// SpGEMMParts names the groups of cases that can be asked for.
var SpGEMMParts = []string{partSquare, partPool}

type (
	deviceMatrix = csr.Matrix[float32]
	// multiplier returns a·b, which the caller closes.
	multiplier func(a, b *deviceMatrix) (*deviceMatrix, error)
)

// RunSpGEMM times the products of sparse matrices that o selects.
func RunSpGEMM(r *measure.Run, o Options) {
	if len(o.Parts) == 0 {
		o.Parts = SpGEMMParts
	}
	sources := graphs.Real()
	if o.File != "" {
		sources = []graphs.Source{graphs.File(o.File)}
	} else {
		sources = graphs.Select(r, sources, o.Only)
	}
	hosts, failures := make([]*hostGraph, len(sources)), make([]error, len(sources))
	var loading sync.WaitGroup
	for i, source := range sources {
		loading.Go(func() { hosts[i], failures[i] = load(source) })
	}
	loading.Wait()
	for i, source := range sources {
		for _, part := range o.Parts {
			r.Do(source.Name+"/"+part, func(c *measure.Case) {
				if c.Defer(r.H.Trim); c.Check(failures[i]) {
					timeSpGEMM(c, upload(c, hosts[i]), part)
				}
			})
		}
	}
}

// factors returns the matrices of a part, from left to right. cuSPARSE takes no transposed
// view, so sᵀ is a matrix of its own for both sides.
func factors(c *measure.Case, g graph, part string) []*deviceMatrix {
	a := weighted[float32](c, g.pattern)
	if part == partSquare {
		return []*deviceMatrix{a, a}
	}
	nodes, clusters := ids.Range(0, g.rows), ids.Range(0, g.rows)
	for i := range clusters {
		clusters[i] /= clusterSize
	}
	on := func(m *graphs.Matrix, err error) *deviceMatrix {
		c.Check(err)
		return weighted[float32](c, upload(c, &hostGraph{matrix: m}).pattern)
	}
	n := num.CeilDiv(g.rows, clusterSize)
	return []*deviceMatrix{on(hostcsr.FromCOO[float32](n, g.rows, clusters, nodes, nil)), a, on(hostcsr.FromCOO[float32](g.rows, n, nodes, clusters, nil))}
}

// chain returns the product of several factors, which the caller closes.
func (mul multiplier) chain(factors []*deviceMatrix) (*deviceMatrix, error) {
	product, err := mul(factors[0], factors[1])
	if err != nil || len(factors) == 2 {
		return product, err
	}
	defer product.Close()
	return mul.chain(slices.Concat([]*deviceMatrix{product}, factors[2:]))
}

// time returns the median time of a chain, and the most memory that it holds beyond its
// result. The first run warms the pool. What is clearly slower than best gets one sample.
func (mul multiplier) time(c *measure.Case, factors []*deviceMatrix, best time.Duration) (median time.Duration, extra int64, err error) {
	const samples = 7
	run := func() error {
		product, err := mul.chain(factors)
		extra = c.H.Memory().Peak - c.H.Memory().InUse
		return errors.Join(err, product.Close())
	}
	c.H.ResetPeak()
	var times []time.Duration
	for err = run(); err == nil && len(times) < samples && (median <= 2*best || best == 0); median = measure.Median(times) {
		var sample time.Duration
		sample, err = c.Clock.Once(run)
		times = append(times, sample)
	}
	return median, extra, err
}

func timeSpGEMM(c *measure.Case, g graph, part string) {
	line := result.Line{Op: result.SpGEMM, Case: g.name + "/" + part, Graph: g.name, DType: "f32", Peer: result.NoPeer}
	if part == partPool {
		line.Op = result.Pooling
	}
	matrices := factors(c, g, part)
	ours := multiplier(func(a, b *deviceMatrix) (*deviceMatrix, error) { return spgemm.Mul(c.H, a, b, spgemm.Options{}) })
	median, extra, err := ours.time(c, matrices, 0)
	if !c.Check(err) {
		return
	}
	line.MS, line.ExtraBytes = result.MS(median), extra
	if !c.GPU() {
		c.Notef("SpGEMM has no peer on the CPU: it is timed alone and not checked")
	} else if hasCuSPARSE(c) {
		timeCuSPARSE(c, &line, ours, matrices)
	}
	c.Emit(line)
}

// timeCuSPARSE gives line the fastest algorithm that succeeds, and checks our result against that.
func timeCuSPARSE(c *measure.Case, line *result.Line, ours multiplier, matrices []*deviceMatrix) {
	var fastest multiplier
	var best time.Duration
	for _, alg := range cusparse.SpGEMMAlgorithms {
		theirs := multiplier(func(a, b *deviceMatrix) (*deviceMatrix, error) { return cusparse.SpGEMM(c.H, alg, a, b) })
		switch median, extra, err := theirs.time(c, matrices, best); {
		case errors.Is(err, handle.ErrOutOfMemory) || errors.Is(err, cusparse.ErrRefused):
			c.Notef("%s: %v", line.Case, err)
			line.PeerFailure = err.Error()
		case c.Check(err) && (fastest == nil || median < best):
			fastest, best = theirs, median
			line.Peer, line.Algorithm, line.PeerMS, line.PeerExtraBytes = result.CuSPARSESpGEMM, alg.Name, result.MS(median), extra
		}
	}
	if fastest == nil {
		return
	}
	line.PeerFailure = ""
	got, gotErr := ours.chain(matrices)
	want, wantErr := fastest.chain(matrices)
	c.Defer(got.Close)
	c.Defer(want.Close)
	if c.Check(cmp.Or(gotErr, wantErr)) {
		if err := compareSparse(c, got, want); err != nil {
			c.Check(fmt.Errorf("against %s: %w", algorithmName(line.Peer, line.Algorithm), err))
		}
	}
}

// compareSparse checks on the device that two matrices have equal patterns and like values, which it overwrites.
func compareSparse(c *measure.Case, got, want *deviceMatrix) error {
	if got.Entries() != want.Entries() {
		return fmt.Errorf("there are %d entries, and should be %d: %w", got.Entries(), want.Entries(), measure.ErrMismatch)
	}
	wide := func(indices *dense.Tensor[int32]) *dense.Tensor[float64] {
		t := measure.Zeros[float64](c, indices.Len())
		c.Check(dense.Convert(c.H, t, indices))
		return t
	}
	p, q := got.Pattern(), want.Pattern()
	return cmp.Or(measure.CompareWithin(c.H, wide(p.RowPtr()), wide(q.RowPtr()), 0), measure.CompareWithin(c.H, wide(p.ColIdx()), wide(q.ColIdx()), 0),
		measure.Compare(c.H, got.Values(), want.Values()))
}
