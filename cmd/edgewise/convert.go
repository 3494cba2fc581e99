package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
	"github.com/edgewise-go/edgewise/internal/num"
)

func runConvert(_ context.Context, c *cli.Call) error {
	undirected := c.Flags.Bool("undirected", false, "add the reverse of each edge; by default edges are directed, as written")
	file, force := inputFlags(c), c.ForceFlag()
	paths, err := c.Parse(2, 2)
	if err != nil {
		return err
	}
	in, out := paths[0], paths[1]
	format, err := matrixfile.FormatOf(out)
	if err != nil {
		return cli.Usagef("%v", err)
	}
	if err := checkOutput(in, out, *force); err != nil {
		return err
	}
	v := conversion{format: format, undirected: *undirected}
	if err := v.read(file, in); err != nil {
		return err
	}
	if err := force.Check(out); err != nil { // It may have appeared during a long read.
		return err
	}
	if err := v.write(out); err != nil {
		return err
	}
	for _, note := range v.notes {
		c.Logf("%s", note)
	}
	return nil
}

// checkOutput refuses an output that exists. Even force does not let it replace the input, under any name.
func checkOutput(in, out string, force cli.Force) error {
	inInfo, inErr := os.Stat(in)
	outInfo, outErr := os.Stat(out)
	if inErr == nil && outErr == nil && os.SameFile(inInfo, outInfo) {
		return cli.Usagef("%s is the file that is read; write to another", out)
	}
	return force.Check(out)
}

// conversion is a matrix on its way to another format. It is dense or sparse.
type conversion struct {
	format     matrixfile.Format
	undirected bool

	dense  *coo.Dense[float64]
	sparse *hostcsr.Matrix[float64]
	stored num.Type
	notes  []string // whatever the output does not keep as it was
}

func (v *conversion) note(format string, args ...any) {
	v.notes = append(v.notes, fmt.Sprintf(format, args...))
}

func (v *conversion) read(file *input, path string) error {
	f, err := open(path, func(r *os.File, s matrixfile.Source) (matrixfile.File[float64], error) {
		return file.read(r, s, coo.Options{KeepPattern: true, Exact: true})
	})
	if err != nil {
		return err
	}
	switch v.dense, v.stored = f.Dense, f.Type; {
	case v.undirected && f.Dense != nil:
		return fmt.Errorf("%s is dense, and -undirected is for edges; if it lists them, add -edges", path)
	case v.undirected && f.Bipartite:
		return fmt.Errorf("%s is or may be bipartite, and -undirected is for edges among one set of nodes; "+
			"if only the columns' names suggest two sets, give -source and -target", path)
	case f.Dense == nil:
		err = v.compress(f.Sparse)
	}
	if err == nil && v.undirected {
		err = v.symmetrize()
	}
	return errs.In(path, err)
}

func (v *conversion) compress(m coo.Matrix[float64, int32]) (err error) {
	rows, cols, t := m.Rows, m.Cols, m.Joined()
	v.sparse, err = hostcsr.FromCOO(rows, cols, t.Row, t.Col, t.Values)
	repeats := len(t.Row) - v.sparse.Entries()
	switch {
	case err != nil || repeats == 0:
	case t.Values != nil:
		v.note("entries that repeat an earlier one, and were added to it: %d", repeats)
	default:
		v.note("entries that repeat an earlier one: %d; each value is the number of times that its entry is listed", repeats)
		v.sparse, err = hostcsr.FromCOO(rows, cols, t.Row, t.Col, slices.Repeat([]float64{1}, len(t.Row)))
	}
	return err
}

func (v *conversion) symmetrize() error {
	both, err := v.sparse.Symmetrize()
	if err != nil {
		return err
	}
	rowPtr, colIdx, values := v.sparse.Raw()
	changed := 0
	for i := 0; values != nil && i < len(rowPtr)-1; i++ {
		for e := rowPtr[i]; e < rowPtr[i+1]; e++ {
			if !same(values[e], both.At(i, int(colIdx[e]))) {
				changed++
			}
		}
	}
	if v.sparse = both; changed > 0 {
		v.note("edges that took the greater weight of their reverse: %d", changed)
	}
	return nil
}

// write keeps the input's element type, if the format has types and it still holds every value.
func (v *conversion) write(path string) error {
	_, _, values := v.sparse.Raw()
	if v.dense != nil {
		values = v.dense.Values
	} else if v.format == matrixfile.NPY && slices.Contains(values, 0) {
		v.note("a dense array does not tell the stored zeros from the positions without an entry")
	}
	switch {
	case v.format == matrixfile.MatrixMarket || v.format == matrixfile.Delimited:
	case v.stored == num.Float32 && holds[float32](values):
		return writeAs[float32](v, path, values)
	case v.stored == num.Float16 && holds[half.Float16](values):
		return writeAs[half.Float16](v, path, values)
	case v.stored == num.BFloat16 && holds[half.BFloat16](values):
		return writeAs[half.BFloat16](v, path, values)
	}
	return writeAs[float64](v, path, values)
}

func holds[T num.Float](values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !same(num.Widen(num.Round[T](v)), v) })
}

func writeAs[T num.Float](v *conversion, path string, wide []float64) error {
	values, isWide := any(wide).([]T)
	if !isWide && wide != nil {
		values = make([]T, len(wide))
		num.Store(values, 1, wide)
	}
	if v.dense != nil {
		return matrixfile.WriteDense(path, &coo.Dense[T]{Shape: v.dense.Shape, Values: values})
	}
	_, cols := v.sparse.Dims()
	rowPtr, colIdx, _ := v.sparse.Raw()
	return matrixfile.WriteSparse(path, matrixfile.CSR[T]{Cols: cols, RowPtr: rowPtr, ColIdx: colIdx, Values: values})
}
