package main

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
	"github.com/edgewise-go/edgewise/internal/graph/drawing"
)

// fileReport describes a matrix. The degree of a row is its number of entries.
type fileReport struct {
	Rows             int       `json:"rows"`
	Cols             int       `json:"cols"`
	Entries          int       `json:"entries"`
	Sum              cli.Float `json:"sum"`
	MinDegree        int       `json:"min_degree"`
	MeanDegree       float64   `json:"mean_degree"`
	MaxDegree        int       `json:"max_degree"`
	EmptyRows        int       `json:"empty_rows"`
	Symmetric        bool      `json:"symmetric"`
	SymmetricPattern bool      `json:"symmetric_pattern"`
}

// picture is a drawing of a pattern that the user may ask for.
type picture struct {
	path   string // or ""
	pixels int
	force  *cli.Force
}

func pictureFlags(c *cli.Call) *picture {
	p := &picture{force: c.ForceFlag()}
	c.Flags.StringVar(&p.path, "png", "", "draw the pattern of FILE in this `file`")
	c.Flags.IntVar(&p.pixels, "pixels", 1024, "the greatest `number` of pixels on a side of the drawing")
	return p
}

// check comes before the file at path is read.
func (p *picture) check(path string) error {
	switch {
	case p.pixels < 1 || p.pixels > drawing.MaxPixels:
		return cli.Usagef("-pixels is %d, which is not from 1 to %d", p.pixels, drawing.MaxPixels)
	case p.path == "":
		return nil
	case !strings.EqualFold(filepath.Ext(p.path), ".png"):
		return cli.Usagef("-png names the picture to write, and %s does not end in .png", p.path)
	}
	return checkOutput(path, p.path, *p.force)
}

func (p *picture) draw(m *hostcsr.Matrix[float64]) error {
	if p.path == "" {
		return nil
	}
	rows, cols := m.Dims()
	rowPtr, colIdx, _ := m.Raw()
	d := drawing.New(rows, cols, p.pixels)
	d.AddRows(rowPtr, colIdx)
	if err := p.force.Check(p.path); err != nil { // It may have appeared during a long read.
		return err
	}
	return fileio.WriteFile(p.path, d.WritePNG)
}

// readMatrix gives values to a file that has none.
func (in *input) readMatrix(r *os.File, s matrixfile.Source) (*hostcsr.Matrix[float64], error) {
	// These files are the large ones, and the library spares a copy of their triplets.
	if s.Format == matrixfile.MatrixMarket && !in.given() {
		m, err := hostcsr.Read[float64](s, hostcsr.ReadOptions{})
		return m, errors.Unwrap(err) // less the call's name
	}
	f, err := in.read(r, s, coo.Options{})
	if err != nil {
		return nil, err
	}
	if f.Dense == nil {
		t := f.Sparse.Joined()
		return hostcsr.FromCOO(f.Sparse.Rows, f.Sparse.Cols, t.Row, t.Col, t.Values)
	}
	cols, rowPtr, colIdx, err := f.Dense.Pattern(0)
	if err != nil {
		return nil, err
	}
	return hostcsr.New(len(rowPtr)-1, cols, rowPtr, colIdx, f.Dense.Values)
}

func describeFile(file *input, path string, p *picture) (r fileReport, err error) {
	if err := p.check(path); err != nil {
		return r, err
	}
	m, err := open(path, file.readMatrix)
	if err != nil {
		return r, err
	}
	r.Rows, r.Cols = m.Dims()
	r.Entries = m.Entries()
	rowPtr, _, values := m.Raw()
	for _, v := range values {
		r.Sum += cli.Float(v)
	}
	r.MinDegree, r.MeanDegree = r.Entries, float64(r.Entries)/float64(max(r.Rows, 1))
	for i := range r.Rows {
		degree := int(rowPtr[i+1] - rowPtr[i])
		r.MinDegree, r.MaxDegree = min(r.MinDegree, degree), max(r.MaxDegree, degree)
		if degree == 0 {
			r.EmptyRows++
		}
	}
	r.SymmetricPattern, r.Symmetric = symmetry(m)
	return r, p.draw(m)
}

// symmetry tells whether each entry of m has a mirror image, and one of the same value.
func symmetry(m *hostcsr.Matrix[float64]) (ofPattern, ofValues bool) {
	rows, cols := m.Dims()
	if rows != cols {
		return false, false
	}
	rowPtr, colIdx, values := m.Raw()
	// Going down the rows meets the mirror images in each other row in their order.
	next, ofValues := slices.Clone(rowPtr), true
	for i := range rows {
		for e := rowPtr[i]; e < rowPtr[i+1]; e++ {
			j := colIdx[e]
			mirror := next[j]
			if mirror == rowPtr[j+1] || int(colIdx[mirror]) != i {
				return false, false
			}
			next[j]++
			ofValues = ofValues && same(values[e], values[mirror])
		}
	}
	return true, ofValues
}

func same(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }

func (r fileReport) print(c *cli.Call) {
	symmetric := "no"
	if r.Symmetric {
		symmetric = "yes"
	} else if r.SymmetricPattern {
		symmetric = "in pattern, not in values"
	}
	c.Printf("rows        %d\ncols        %d\nentries     %d\nsum         %.15g\n", r.Rows, r.Cols, r.Entries, r.Sum)
	c.Printf("degree      min %d, mean %.2f, max %d\n", r.MinDegree, r.MeanDegree, r.MaxDegree)
	c.Printf("empty rows  %d\nsymmetric   %s\n", r.EmptyRows, symmetric)
}
