package csr

import "github.com/edgewise-go/edgewise/internal/sparse"

// Pattern is the places of the entries of a sparse matrix, on a device.
type Pattern sparse.Pattern

func (p *Pattern) inner() sparse.Pattern {
	if p == nil {
		return sparse.Pattern{}
	}
	return sparse.Pattern(*p)
}

// Dims returns the numbers of rows and columns.
func (p *Pattern) Dims() (rows, cols int) { return p.inner().Dims() }

// Entries returns the number of entries.
func (p *Pattern) Entries() int { return p.inner().Entries() }

// T returns the transposed view.
func (p *Pattern) T() *Pattern { return new(Pattern(p.inner().T())) }

// Close drops p's count of the pattern. On a view it does nothing. It is safe
// twice, and on nil.
func (p *Pattern) Close() error {
	p.inner().Close()
	return nil
}
