package gonumconv_test

import (
	"cmp"
	"fmt"
	"log"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/mat"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gonumconv"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/spmm"
)

// Each node of a gonum graph sums what its edges bring.
func Example() {
	g := simple.NewDirectedGraph()
	for _, edge := range [][2]simple.Node{{10, 20}, {10, 70}, {20, 70}} {
		g.SetEdge(simple.Edge{F: edge[0], T: edge[1]})
	}
	h, err := handle.New(handle.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	m, ids, noMatrix := gonumconv.FromGraph[float32](g)
	a, noA := csr.Upload(h, m)
	x, noX := gonumconv.Upload[float32](h, mat.NewDense(3, 1, []float64{1, 10, 100}))
	y, noY := dense.Zeros[float32](h, 3, 1)
	noProduct := spmm.Mul(h, y, a, x)
	sums, err := gonumconv.DownloadDense(h, y)
	if err := cmp.Or(noMatrix, noA, noX, noY, noProduct, err); err != nil {
		log.Fatal(err)
	}
	fmt.Println(ids, mat.Formatted(sums.T()))
	// Output: [10 20 70] [ 0   1  11]
}
