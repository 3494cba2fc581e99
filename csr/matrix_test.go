package csr_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// small is [[1 0 2] [0 3 4]] with the values 1, 2, 3 and 4.
var small = sparsetest.Listed(3, columns{0, 2}, columns{1, 2})

func upload[T dense.Float](c *gputest.Case, g sparsetest.Graph, values list) *csr.Matrix[T] {
	c.Helper()
	m, err := csr.Upload(c.H, sparsetest.Host[T](c, g, values))
	return sparsetest.Own(c, m, err)
}

func TestUploadAndDownload(t *testing.T) {
	gputest.RunFloats(t, roundTrip[float32], roundTrip[float64], roundTrip[half.Float16], roundTrip[half.BFloat16])
}

func roundTrip[T dense.Float](c *gputest.Case) {
	for _, g := range []sparsetest.Graph{sparsetest.Thin(), sparsetest.Scattered(0), sparsetest.Scattered(4, 0, 0)} {
		for _, values := range []list{c.Random(g.Entries()), nil} {
			m := upload[T](c, g, values)
			if g.Entries() == 0 { // Nil is then an empty list, and does not stand for ones.
				values = list{}
			}
			if rows, cols := m.Dims(); rows != g.Rows || cols != g.Cols || m.Entries() != g.Entries() || (m.Values() == nil) != (values == nil) {
				c.Errorf("%v became %dx%d with %d entries and the values %v", g, rows, cols, m.Entries(), m.Values())
			}
			expectMatrix(c, m, g, values)
		}
	}
}

func TestUploadCopiesAtOnce(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		host := sparsetest.Host[float32](c, small, list{1, 2, 3, 4})
		m, err := csr.Upload(c.H, host)
		rowPtr, colIdx, values := host.Raw()
		clear(rowPtr)
		clear(colIdx)
		clear(values)
		expectMatrix(c, sparsetest.Own(c, m, err), small, list{1, 2, 3, 4})
	})
}

func TestTransposedView(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m := upload[float32](c, small, list{1, 2, 3, 4})
		for _, view := range []*matrix{m.T(), sparsetest.On(c, m.Pattern().T(), m.Values())} {
			if rows, cols := view.Pattern().Dims(); rows != 3 || cols != 2 || view.Pattern().Entries() != 4 {
				c.Errorf("the view is %dx%d with %d entries", rows, cols, view.Pattern().Entries())
			}
			gputest.Equal(c, view.Values(), list{1, 2, 3, 4})
			expectMatrix(c, view, sparsetest.Listed(2, columns{0}, columns{1}, columns{0, 1}), list{1, 3, 2, 4})
			expectMatrix(c, view.T(), small, list{1, 2, 3, 4})
		}
	})
}

func TestNewBorrowsItsValues(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		values := gputest.Output[float32](c, gputest.Stepped, nil, 1, 4)
		m := sparsetest.On(c, sparsetest.Pattern(c, small), values)
		c.Must(values.SetSlice(c.H, []float32{5, 6, 7, 8}))
		expectMatrix(c, m, small, list{5, 6, 7, 8})

		whole := sparsetest.Zeros[float32](c, 4)
		c.Must(sparsetest.On(c, sparsetest.Pattern(c, small), whole).Close())
		gputest.Equal(c, whole, list{0, 0, 0, 0})
	})
}

func TestZeros(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		p := sparsetest.Pattern(c, small.T())
		// The second of each pair gets the memory of the first.
		for _, heads := range [][]int{nil, nil, {2, 3}, {2, 3}, {0}} {
			m, err := csr.Zeros[float64](c.H, p, heads...)
			c.Must(err)
			if rows, _ := m.Dims(); rows != 3 || !slices.Equal(m.Values().Shape(), sparsetest.Shape(heads, 4)) {
				c.Errorf("with the heads %v there are %d rows, and values of %v", heads, rows, m.Values().Shape())
			}
			gputest.Equal(c, m.Values(), make(list, 4*sparsetest.Count(heads...)))
			c.Must(errors.Join(dense.Fill(c.H, m.Values(), nan), m.Close()))
		}
	})
}

func TestTheLastCountFreesThePattern(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		y := gputest.Output[float32](c, gputest.Contiguous, nil, 3)
		before := c.H.Memory().InUse
		first := upload[float32](c, small, list{1, 2, 3, 4})
		second := sparsetest.On[float32](c, first.Pattern().T(), nil)
		third, err := csr.Zeros[float64](c.H, second.Pattern())
		c.Must(err)

		c.Must(errors.Join(first.T().Close(), first.Pattern().Close(), first.Pattern().T().Close(), first.Values().Close()))
		expectMatrix(c, first, small, list{1, 2, 3, 4})

		c.Must(errors.Join(first.Close(), first.Close(), third.Close(), third.Close()))
		c.Must(csr.RowSum(c.H, y, second))
		gputest.Equal(c, y, list{1, 1, 2})

		c.Must(second.Close())
		if left := c.H.Memory().InUse - before; left != 0 {
			c.Errorf("%d bytes are left", left)
		}
	})
}

func TestAMatrixOutlivesItsPattern(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		i, j := gputest.Input[int32](c, gputest.Contiguous, list{1, 0, 1, 0, 1}, 5), gputest.Input[int32](c, gputest.Contiguous, list{2, 2, 1, 0, 2}, 5)
		p, err := csr.FromEdges(c.H, nil, 2, 3, i, j)
		c.Must(err)
		m := sparsetest.On[float32](c, p, nil)
		c.Must(errors.Join(p.Close(), p.Close()))
		expectMatrix(c, m, small, nil)
	})
}

func TestNilAndZeroValuesAreEmpty(t *testing.T) {
	for _, m := range []*matrix{nil, {}, new(matrix).T()} {
		if rows, cols := m.Dims(); rows != 0 || cols != 0 || m.Entries() != 0 || m.Values() != nil || m.Pattern().Entries() != 0 || m.T().Entries() != 0 || m.Close() != nil {
			t.Errorf("%v is not an empty matrix", m)
		}
	}
	for _, p := range []*csr.Pattern{nil, {}} {
		if rows, cols := p.T().Dims(); rows != 0 || cols != 0 || p.Entries() != 0 || p.Close() != nil {
			t.Errorf("%v is not an empty pattern", p)
		}
	}
}

func TestMatricesMadeInsideACapture(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		host, y := sparsetest.Host[float32](c, small, list{1, 2, 3, 4}), gputest.Output[float32](c, gputest.Contiguous, nil, 2, 3)
		c.CallAndReplay(func(h *handle.Handle) error {
			a, err := csr.Upload(h, host)
			if err != nil {
				return err
			}
			zeros, err := csr.Zeros[float32](h, a.Pattern())
			return errors.Join(err, csr.RowSum(h, y.Index(0, 0), a.T()), csr.RowSum(h, y.Index(0, 1), zeros.T()), zeros.Close(), a.Close())
		})
		gputest.Equal(c, y, list{1, 3, 6, 0, 0, 0})
	})
}
