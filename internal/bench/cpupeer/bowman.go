package cpupeer

import (
	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"
)

// Bowman multiplies with github.com/james-bowman/sparse by its fastest path,
// CSR.Mul into a matrix that already has the room. That library works in
// float64, on one thread.
type Bowman struct {
	a, y *sparse.CSR
	x    *mat.Dense
}

// NewBowman converts p to the library's types.
func NewBowman(p Problem) *Bowman {
	size := p.Rows * p.Width
	return &Bowman{
		a: sparse.NewCSR(p.Rows, p.Cols, convert[int](p.RowPtr), convert[int](p.ColIdx), convert[float64](p.Values)),
		y: sparse.NewCSR(p.Rows, p.Width, make([]int, p.Rows+1), make([]int, 0, size), make([]float64, 0, size)),
		x: mat.NewDense(p.Cols, p.Width, convert[float64](p.X)),
	}
}

// Mul computes the product. The error is always nil.
func (b *Bowman) Mul() error {
	b.y.Mul(b.a, b.x)
	return nil
}

// Result returns the last product, row-major.
func (b *Bowman) Result() []float32 {
	rows, width := b.y.Dims()
	y := make([]float32, rows*width)
	b.y.DoNonZero(func(i, j int, v float64) { y[i*width+j] = float32(v) })
	return y
}

func convert[To int | float64, From int32 | float32](from []From) []To {
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = To(v)
	}
	return to
}
