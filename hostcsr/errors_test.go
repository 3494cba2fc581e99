package hostcsr_test

import (
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

func errOf[V any](_ V, err error) error { return err }

func incidenceErr(nodes int, source, target []int) error {
	_, _, err := hostcsr.Incidence[float64](nodes, source, target)
	return err
}

func expectError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q and %v", err, text, kind)
	}
}

func TestMalformedInputIsRefused(t *testing.T) {
	csr := func(rowPtr, colIdx []int64) error { return errOf(hostcsr.New(2, 2, rowPtr, colIdx, []float64{1, 1})) }
	coo := func(rows int, i, j []int) error { return errOf(hostcsr.FromCOO[float32](rows, 2, i, j, nil)) }
	wide := must(hostcsr.FromCOO(2, 3, []int{0}, []int{1}, []float64{1}))
	square := must(hostcsr.FromCOO(2, 2, []int{1}, []int{0}, []float64{-2}))

	for text, err := range map[string]error{
		"hostcsr.New: colIdx[1] is 2, and there are 2 columns": csr([]int64{0, 1, 2}, []int64{0, 2}),
		"colIdx[0] is -1":                       csr([]int64{0, 1, 2}, []int64{-1, 0}),
		"colIdx[0] is 4294967296":               csr([]int64{0, 1, 2}, []int64{1 << 32, 0}),
		"rowPtr falls from 2 to 1":              csr([]int64{0, 2, 1}, []int64{0, 1}),
		"rowPtr[0] is 1":                        csr([]int64{1, 1, 2}, []int64{0, 1}),
		"rowPtr ends at 3":                      csr([]int64{0, 1, 3}, []int64{0, 1}),
		"hostcsr.FromCOO: i[0] is 2":            coo(2, []int{2}, []int{0}),
		"j[0] is -1":                            coo(2, []int{0}, []int{-1}),
		"-1x2 is negative":                      coo(-1, nil, nil),
		"past the limit of 2147483647":          coo(math.MaxInt, nil, nil),
		"(1, 1), where m has no entry":          errOf(hostcsr.EntryIndices(wide, []int{1}, []int{1})),
		"hostcsr.EntryIndices: i[0] is 5":       errOf(hostcsr.EntryIndices(wide, []int{5}, []int{1})),
		"node 1 has the negative degree -2":     errOf(square.NormalizeSymmetric()),
		"hostcsr.SelectRows: rows[0] is 2":      errOf(wide.SelectRows([]int32{2})),
		"hostcsr.Submatrix: rows[0] is -1":      errOf(wide.Submatrix([]int32{-1}, nil)),
		"hostcsr.Submatrix: cols[0] is 3":       errOf(wide.Submatrix(nil, []int32{3})),
		"cols[0] and cols[2] are both 1":        errOf(wide.Submatrix(nil, []int32{1, 0, 1})),
		"order[0] and order[1] are both 1":      errOf(square.Permute([]int32{1, 1})),
		"source[0] is 2, and there are 2 nodes": incidenceErr(2, []int{2}, []int{0}),
		"target[0] is -1":                       incidenceErr(2, []int{0}, []int{-1}),
		"r is nil":                              errOf(hostcsr.Read[float32](nil, hostcsr.ReadOptions{})),
		"hostcsr.Read: r is nil":                errOf(hostcsr.Read[float32]((*os.File)(nil), hostcsr.ReadOptions{})),
		"MemoryLimit is -1":                     errOf(hostcsr.Read[float32](strings.NewReader(""), hostcsr.ReadOptions{MemoryLimit: -1})),
		"w is nil":                              hostcsr.WriteMatrixMarket(nil, wide),
		"names no format":                       hostcsr.WriteFile(filepath.Join(t.TempDir(), "m.bin"), wide),
	} {
		expectError(t, err, errs.ErrArgument, text)
	}
	for text, err := range map[string]error{
		"rowPtr has 2 elements, 2 rows need 3":     csr([]int64{0, 2}, []int64{0, 1}),
		"values has 2 elements for 1 entries":      csr([]int64{0, 1, 1}, []int64{0}),
		"i has 1 elements, j has 0":                coo(2, []int{0}, nil),
		"hostcsr.Add: a is 2x3, b is 2x2":          errOf(hostcsr.Add(wide, square)),
		"hostcsr.Mul: a is 2x3, b is 2x2":          errOf(hostcsr.Mul(wide, square)),
		"hostcsr.Symmetrize: m is 2x3, not square": errOf(wide.Symmetrize()),
		"hostcsr.AddSelfLoops: m is 2x3":           errOf(wide.AddSelfLoops()),
		"hostcsr.NormalizeSymmetric: m is 2x3":     errOf(wide.NormalizeSymmetric()),
		"hostcsr.LocalityOrder: m is 2x3":          errOf(wide.LocalityOrder()),
		"hostcsr.Permute: m is 2x3":                errOf(wide.Permute([]int32{0, 1})),
		"order has 1 elements":                     errOf(square.Permute([]int32{0})),
		"source has 1 elements, target has 0":      incidenceErr(2, []int{0}, nil),
	} {
		expectError(t, err, errs.ErrShape, text)
	}
}

func TestNilAndZeroMatricesAreRefused(t *testing.T) {
	good := must(hostcsr.New[float64](0, 0, []int{0}, nil, nil))
	for _, m := range []*matrix{nil, {}} {
		rows, cols := m.Dims()
		if rowPtr, _, _ := m.Raw(); rows+cols+m.Entries() != 0 || rowPtr != nil || !math.IsNaN(m.T().At(0, 0)) {
			t.Errorf("%#v is not empty", m)
		}
		for text, err := range map[string]error{
			"Transpose: m":             errOf(m.Transpose()),
			"Symmetrize: m":            errOf(m.Symmetrize()),
			"AddSelfLoops: m":          errOf(m.AddSelfLoops()),
			"NormalizeRows: m":         errOf(m.NormalizeRows()),
			"NormalizeSymmetric: m":    errOf(m.NormalizeSymmetric()),
			"LocalityOrder: m":         errOf(m.LocalityOrder()),
			"Permute: m":               errOf(m.Permute(nil)),
			"SelectRows: m":            errOf(m.SelectRows(nil)),
			"Submatrix: m":             errOf(m.Submatrix(nil, nil)),
			"EntryIndices: m":          errOf(hostcsr.EntryIndices(m, []int{}, nil)),
			"Add: a":                   errOf(hostcsr.Add(m, good)),
			"Add: b":                   errOf(hostcsr.Add(good, m)),
			"Mul: a":                   errOf(hostcsr.Mul(m, good)),
			"Mul: b":                   errOf(hostcsr.Mul(good, m)),
			"BlockDiagonal: blocks[1]": errOf(hostcsr.BlockDiagonal(good, m)),
			"WriteMatrixMarket: m":     hostcsr.WriteMatrixMarket(io.Discard, m),
			"WriteFile: m":             hostcsr.WriteFile(filepath.Join(t.TempDir(), "m.mtx"), m),
		} {
			expectError(t, err, errs.ErrArgument, "hostcsr."+text+" is ")
		}
	}
}

func TestLimitsAreKept(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(256 << 20))
	const n = 10_000
	wide := must(hostcsr.New[float64](1, math.MaxInt32, []int{0, 0}, nil, nil))
	column := must(hostcsr.FromCOO[float64](n, 1, ids.Range(0, n), make([]int32, n), nil))
	row := must(column.Transpose())
	broad := must(hostcsr.New[float64](1, n*n, []int32{0, n}, ids.Range(0, n), nil))
	must(wide.Submatrix(nil, nil)) // It needs no map of all the columns.

	for text, err := range map[string]error{
		"2147483647x1 matrix with 0 entries needs 16 GiB": errOf(hostcsr.FromCOO[float32](math.MaxInt32, 1, []int{}, nil, nil)),
		"hostcsr.Transpose: a 2147483647x1 matrix":        errOf(wide.Transpose()),
		"100000000 columns needs 381.5 MiB":               errOf(broad.Submatrix(make([]int32, n), nil)),
		"hostcsr.Mul: the product is too large":           errOf(hostcsr.Mul(column, row)),
		"100000000 entries needs 381.5 MiB":               errOf(row.SelectRows(make([]int32, n))),
	} {
		expectError(t, err, errs.ErrOutOfMemory, text)
		expectError(t, err, errs.ErrOutOfMemory, "the memory limit is 256 MiB")
	}
	expectError(t, errOf(hostcsr.BlockDiagonal(wide, wide)), errs.ErrArgument, "2x4294967294 is past the limit")
}
