package matrixfile

import (
	"io"
	"maps"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// csrKey is the metadata that holds the version of our layout for CSR. Version 1 has the
// int32 tensors shape, row_ptr and col_idx, and values unless the matrix has none.
const csrKey = "edgewise.csr"

// tensorKey is the same for a dense array. Version 1 has one tensor, of any name, as a
// file without the key has.
const tensorKey = "edgewise.tensor"

func readSafetensors[T num.Float](r io.Reader, options coo.Options) (f File[T], err error) {
	content, err := readAll(r, options.MemoryLimit)
	if err != nil {
		return f, err
	}
	stored, err := tensorfile.Parse(content)
	if err != nil {
		return f, err
	}
	version, err := stored.Version(csrKey, 1)
	if err == nil {
		_, err = stored.Version(tensorKey, 1)
	}
	names := slices.Sorted(maps.Keys(stored.Tensors))
	switch {
	case err != nil:
		return f, err
	case version > 0:
		return readCSR[T](stored.Tensors, options)
	case len(names) != 1:
		return f, errs.Argument("it holds %d tensors, %.40q, want just one", len(names), names[:min(len(names), 8)])
	}
	t := stored.Tensors[names[0]]
	f.Type, f.Whole, f.Dense = floatType(t), t.Type == num.Int32, &coo.Dense[T]{Shape: t.Shape}
	f.Dense.Values, err = valuesOf[T](t, options.MemoryLimit-int64(len(content)))
	return f, err
}

func readCSR[T num.Float](tensors map[string]tensorfile.Tensor, options coo.Options) (f File[T], err error) {
	var arrays [3][]int32
	for k, name := range []string{"shape", "row_ptr", "col_idx"} {
		t, ok := tensors[name]
		if !ok || t.Type != num.Int32 {
			return f, errs.Argument("it has no integer tensor %s, as a sparse matrix has", name)
		}
		arrays[k] = tensorfile.Values[int32](t)
	}
	shape, rowPtr, t := arrays[0], arrays[1], coo.Triplets[T, int32]{Col: arrays[2]}
	if len(shape) != 2 || min(shape[0], shape[1]) < 0 {
		return f, errs.Argument("the shape is %d, want two sizes", shape[:min(len(shape), 8)])
	}
	if t.Row, err = expand(rowPtr, int(shape[0]), len(t.Col)); err != nil {
		return f, err
	}
	if values, ok := tensors["values"]; ok {
		f.Type = floatType(values)
		if t.Values, err = valuesOf[T](values, options.MemoryLimit); err != nil {
			return f, err
		}
	}
	f.Sparse, err = assemble(int(shape[0]), int(shape[1]), t, options)
	return f, err
}

func floatType(t tensorfile.Tensor) num.Type {
	if t.Type == num.Int32 {
		return num.Float64
	}
	return t.Type
}

func valuesOf[T num.Float](t tensorfile.Tensor, limit int64) ([]T, error) {
	if t.Type == num.TypeOf[T]() {
		return tensorfile.Values[T](t), nil
	}
	n := npy.Header{Shape: t.Shape}.Len()
	if err := memlimit.Check(int64(n)*int64(16+num.TypeOf[T]().Size()), limit, "converting a tensor of shape %v", t.Shape); err != nil {
		return nil, err
	}
	values := make([]T, n)
	return values, npy.Narrow(values, tensorfile.Values[float64](t))
}

func writeCSR[T num.Float](path string, m CSR[T]) error {
	tensors := map[string]tensorfile.Tensor{
		"shape":   tensorfile.New([]int32{int32(m.rows()), int32(m.Cols)}, 2),
		"row_ptr": tensorfile.New(m.RowPtr, len(m.RowPtr)),
		"col_idx": tensorfile.New(m.ColIdx, len(m.ColIdx)),
	}
	if m.Values != nil {
		tensors["values"] = tensorfile.New(m.Values, len(m.Values))
	}
	return tensorfile.Write(path, tensorfile.File{Tensors: tensors, Metadata: map[string]string{csrKey: "1"}})
}

func writeTensor[T num.Float](path string, d *coo.Dense[T]) error {
	tensors := map[string]tensorfile.Tensor{"tensor": tensorfile.New(d.Values, d.Shape...)}
	return tensorfile.Write(path, tensorfile.File{Tensors: tensors, Metadata: map[string]string{tensorKey: "1"}})
}
