package sparsetest

import (
	"io"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/hostcsr"
)

// Host returns g in Go memory, with values in the order of its entries, or none.
func Host[T dense.Float](c *gputest.Case, g Graph, values []float64) *hostcsr.Matrix[T] {
	c.Helper()
	var rounded []T
	if values != nil {
		rounded = gputest.Round[T](values)
	}
	m, err := hostcsr.FromCOO(g.Rows, g.Cols, g.Row, g.Col, rounded)
	c.Must(err)
	return m
}

// Pattern uploads g, as a transposed view if it is one. The case closes it.
func Pattern(c *gputest.Case, g Graph) *csr.Pattern {
	c.Helper()
	if g.transposed {
		return Pattern(c, g.T()).T()
	}
	m, err := csr.Upload(c.H, Host[float32](c, g, nil))
	return Own(c, m, err).Pattern()
}

// On puts values, which may be nil, on p. The case closes the matrix.
func On[T dense.Float](c *gputest.Case, p *csr.Pattern, values *dense.Tensor[T]) *csr.Matrix[T] {
	c.Helper()
	m, err := csr.New(p, values)
	return Own(c, m, err)
}

// Matrix uploads g with the given values as an input, or with none if they are nil.
func Matrix[T dense.Float](c *gputest.Case, g Graph, values []float64) *csr.Matrix[T] {
	c.Helper()
	if values == nil {
		return On[T](c, Pattern(c, g), nil)
	}
	return On(c, Pattern(c, g), gputest.Input[T](c, gputest.Contiguous, values, g.Entries()))
}

// Own ends the test if err is not nil, and else has the case close made.
func Own[R io.Closer](c *gputest.Case, made R, err error) R {
	c.Helper()
	c.Must(err)
	c.Cleanup(func() { c.Must(made.Close()) })
	return made
}
