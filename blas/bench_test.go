//go:build gpu

package blas_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

// BenchmarkGemm times the three products of each layer of a GCN in float32, on
// our kernels and on cuBLAS. The figures are the GPU's time, and "of-cublas" is
// our speed as a share of its. One iteration is enough: pass -benchtime 1x.
func BenchmarkGemm(b *testing.B) {
	needCuBLAS(b)
	const arxiv, reddit, widest = 169_343, 232_965, 602
	ours, peer := open(b, withoutCuBLAS), open(b, withCuBLAS)
	xs, ys, ws := noise(b, ours, reddit, widest), noise(b, ours, reddit, 256), noise(b, ours, widest, 256)
	out := noise(b, ours, reddit, widest)
	matrix := func(t *tensor, rows, cols int) *tensor { return t.Strided(0, []int{rows, cols}, []int{cols, 1}) }

	for _, layer := range []struct {
		graph          string
		nodes, in, out int
	}{
		{"cora", 2708, 16, 7},
		{"arxiv", arxiv, 128, 256}, {"arxiv", arxiv, 256, 256}, {"arxiv", arxiv, 256, 40},
		{"reddit", reddit, widest, 256}, {"reddit", reddit, 256, 256}, {"reddit", reddit, 256, 41},
	} {
		x, w, dy := matrix(xs, layer.nodes, layer.in), matrix(ws, layer.in, layer.out), matrix(ys, layer.nodes, layer.out)
		for _, p := range []struct {
			name        string
			left, right *tensor
		}{{"y", x, w}, {"dx", dy, w.T()}, {"dw", x.T(), dy}} {
			b.Run(fmt.Sprintf("%s/%dx%d/%s", layer.graph, layer.in, layer.out, p.name), func(b *testing.B) {
				dst := matrix(out, p.left.Shape()[0], p.right.Shape()[1])
				gemm := func(h *handle.Handle) error { return blas.Gemm(h, dst, 1, p.left, p.right, 0) }
				var ns, peerNs float64
				for b.Loop() {
					ns, peerNs = deviceTime(b, ours, gemm), deviceTime(b, peer, gemm)
				}
				b.ReportMetric(ns, "ns/op")
				b.ReportMetric(2*float64(layer.nodes*layer.in*layer.out)/ns/1e3, "TFLOP/s")
				if goes, _ := blas.GoesToCuBLAS(peer, dst, p.left, p.right, 0); goes {
					b.ReportMetric(peerNs, "cublas-ns/op")
					b.ReportMetric(peerNs/ns, "of-cublas")
				}
			})
		}
	}
}

type tensor = dense.Tensor[float32]

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func open(b *testing.B, options handle.Options) *handle.Handle {
	h, err := handle.New(options)
	must(b, err)
	b.Cleanup(func() { must(b, h.Close()) })
	return h
}

// noise makes a random matrix on the GPU, as the product of two thin ones.
func noise(b *testing.B, h *handle.Handle, rows, cols int) *tensor {
	const rank = 4
	random, values := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), make([]float32, (rows+cols)*rank)
	for i := range values {
		values[i] = 2*random.Float32() - 1
	}
	factors, err := dense.FromSlice(h, values, rows+cols, rank)
	must(b, err)
	defer func() { must(b, factors.Close()) }()
	t, err := dense.Zeros[float32](h, rows, cols)
	must(b, err)
	must(b, blas.Gemm(h, t, 1, factors.Slice(0, 0, rows), factors.Slice(0, rows, rows+cols).T(), 0))
	must(b, h.Sync())
	return t
}

// deviceTime returns the nanoseconds of one warm call: the median of a few
// replays of a few calls, which leaves out the host's share of a launch.
func deviceTime(b *testing.B, h *handle.Handle, call func(*handle.Handle) error) float64 {
	const calls, replays = 4, 3
	recording, err := h.Capture(func(h *handle.Handle) (err error) {
		for i := 0; i < calls && err == nil; i++ {
			err = call(h)
		}
		return err
	})
	must(b, err)
	defer func() { must(b, recording.Close()) }()
	var marks [replays + 1]*handle.Event
	for i := range marks {
		must(b, recording.Replay())
		marks[i], err = h.Event()
		must(b, err)
		defer func() { must(b, marks[i].Close()) }()
	}
	times := make([]float64, replays)
	for i := range times {
		elapsed, err := marks[i+1].Since(marks[i])
		must(b, err)
		times[i] = float64(elapsed) / calls
	}
	slices.Sort(times)
	return times[replays/2]
}
