package hostcsr_test

import (
	"fmt"
	"log"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/edgewise-go/edgewise/hostcsr"
)

// The propagation matrix of a GCN.
func Example() {
	a, err := hostcsr.New(2, 2, []int{0, 2, 3}, []int{0, 1, 0}, []float32{3, 1, 1})
	if err != nil {
		log.Fatal(err)
	}
	if a, err = a.AddSelfLoops(); err != nil {
		log.Fatal(err)
	}
	if a, err = a.NormalizeSymmetric(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f\n", mat.Formatted(a))
	// Output:
	// ⎡0.750000  0.353553⎤
	// ⎣0.353553  0.500000⎦
}

// The row receives, so the targets of the edges come first.
func ExampleFromCOO() {
	source, target := []int{0, 0, 1}, []int{1, 2, 2}
	a, err := hostcsr.FromCOO[float32](3, 3, target, source, nil)
	if err != nil {
		log.Fatal(err)
	}
	var y mat.VecDense
	y.MulVec(a, mat.NewVecDense(3, []float64{1, 10, 100}))
	fmt.Println(y.RawVector().Data)
	// Output: [0 1 11]
}

// Data on the edges follows them into the order of the entries.
func ExampleFromEdges() {
	source, target, features := []int{0, 2, 1}, []int{2, 0, 0}, []float32{100, 20, 10}
	a, features, err := hostcsr.FromEdges(3, 3, target, source, features, 1, hostcsr.EdgeOptions{MeanLoops: true})
	if err != nil {
		log.Fatal(err)
	}
	rowPtr, colIdx, _ := a.Raw()
	fmt.Println(rowPtr, colIdx, features)
	// Output: [0 3 4 6] [0 1 2 1 0 2] [15 10 20 0 100 100]
}

// The indices serve data that is not numbers.
func ExampleEntryIndices() {
	i, j, kinds := []int{1, 0, 0}, []int{0, 2, 0}, []string{"cites", "likes", "is"}
	a, err := hostcsr.FromCOO(2, 3, i, j, []float64{5, 1, 2})
	if err != nil {
		log.Fatal(err)
	}
	indices, err := hostcsr.EntryIndices(a, i, j)
	if err != nil {
		log.Fatal(err)
	}
	sorted := make([]string, a.Entries())
	for k, entry := range indices {
		sorted[entry] = kinds[k]
	}
	fmt.Println(sorted)
	// Output: [is likes cites]
}

func ExampleRead() {
	const file = `%%MatrixMarket matrix coordinate real symmetric
2 2 2
1 1 4
2 1 -1
`
	a, err := hostcsr.Read[float32](strings.NewReader(file), hostcsr.ReadOptions{MemoryLimit: 1 << 20})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.Raw())
	// Output: [0 2 3] [0 1 0] [4 -1 -1]
}

// Two triangles, one of the even nodes and one of the odd.
func ExampleMatrix_LocalityOrder() {
	a, err := hostcsr.FromCOO[float32](6, 6, []int{0, 2, 4, 1, 3, 5}, []int{2, 4, 0, 3, 5, 1}, nil)
	if err != nil {
		log.Fatal(err)
	}
	order, err := a.LocalityOrder()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(order)
	// Output: [0 2 4 1 3 5]
}
