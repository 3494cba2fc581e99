package spgemm_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/spgemm"
)

func ones(c *gputest.Case, g graph) *csr.Matrix[float32] {
	return sparsetest.Matrix[float32](c, g, nil)
}

func mul(h *handle.Handle, a, b *csr.Matrix[float32], capacity int) error {
	m, err := spgemm.Mul(h, a, b, spgemm.Options{Capacity: capacity})
	return errors.Join(err, m.Close())
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		matrix := func(g graph, heads ...int) *csr.Matrix[float32] {
			return operand[float32](c, g, sparsetest.Of(heads...), false)
		}
		square := scattered(3, 1, 2, 0)
		a, wide, two, three := matrix(square), matrix(scattered(4, 1, 2, 0)), matrix(square, 2), matrix(square, 3)
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			"spgemm.Mul: a is 3x4, b is 3x3":                                                     func() error { return mul(c.H, wide, a, 0) },
			"spgemm.Mul: a is 2x3x3, b is 3x3x3, and their heads do not broadcast":               func() error { return mul(c.H, two, three, 0) },
			"spgemm.Mul: the matrix is 3x3 with -1 entries, and each must be in [0, 2147483647]": func() error { return mul(c.H, a, a, -1) },
			"spgemm.Masked: dst is 3x4, a is 3x3, b is 3x3":                                      func() error { return spgemm.Masked(c.H, wide, a, a) },
		})
		bare := ones(c, square)
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"spgemm.Masked: dst overlaps a":             func() error { return spgemm.Masked(c.H, a, a, bare) },
			"spgemm.Masked: dst has no values to write": func() error { return spgemm.Masked(c.H, bare, a, a) },
			"spgemm.Mul: a product without a capacity cannot be captured": func() (refusal error) {
				recording, _ := c.H.Capture(func(h *handle.Handle) error {
					refusal = mul(h, a, a, 0)
					return refusal
				})
				c.Must(recording.Close())
				return refusal
			},
		})
	})
}

func expectCapacity(c *gputest.Case, err error, entries, capacity int) {
	c.Helper()
	if want := fmt.Sprintf("has %d entries, and its capacity is %d", entries, capacity); !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), want) {
		c.Errorf("got %v, want an error that says: %s", err, want)
	}
}

func TestCapacity(t *testing.T) {
	t.Parallel()
	gputest.Run(t, func(c *gputest.Case) {
		p := everyBin(200_000, 200_000)
		a, b, full := ones(c, p.a), ones(c, p.b), productOf(p.a, p.b)
		fits, err := spgemm.Pattern(c.H, a.Pattern(), b.Pattern(), spgemm.Options{Capacity: full.Entries()})
		expectPattern(c, sparsetest.Own(c, fits, err), full)

		for _, capacity := range []int{1, full.Entries() - 1} {
			got, err := spgemm.Mul(c.H, a, b, spgemm.Options{Capacity: capacity})
			// The error is not lost in a product that waits.
			expectCapacity(c, mul(c.H, ones(c, scattered(p.a.Rows, 3)), sparsetest.Own(c, got, err), 0), full.Entries(), capacity)
		}
	})
}

// A column times a row has 2³² entries.
func TestTooManyEntries(t *testing.T) {
	t.Parallel()
	sparsetest.Long(t)
	gputest.Run(t, func(c *gputest.Case) {
		const n = 1 << 16
		column, row := ones(c, listed(1, slices.Repeat([]columns{{0}}, n)...)), ones(c, scattered(n, n))
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			"spgemm.Mul: a is 65536x1, b is 1x65536, and their product has more than the limit of 2147483647 entries": func() error { return mul(c.H, column, row, 0) },
		})
		got, err := spgemm.Mul(c.H, column, row, spgemm.Options{Capacity: 100})
		if _, err := sparsetest.Own(c, got, err).Values().ToSlice(c.H); !errors.Is(err, handle.ErrArgument) {
			c.Errorf("with a capacity: got %v", err)
		}
	})
}

// The square of a full matrix has 200 terms for each entry.
func TestScratch(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const n = 200
		a := ones(c, scattered(n, cycle(n, n)...))
		if _, scratch := sparsetest.Footprint(c, func() error { return mul(c.H, a, a, 0) }); scratch > 40*n*n {
			c.Errorf("the product takes %d bytes", scratch)
		}
	})
}
