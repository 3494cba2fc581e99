package dense

import (
	"os"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
)

// ReadFile returns a new tensor with the array in a file: NumPy's .npy, a .npz or
// safetensors file with one array, or Matrix Market. The format and gzip are
// recognised by content. A sparse matrix gets zeros where it has no entry.
//
// Elements of any real type are rounded to T; a finite one that is too large for T
// is an error. The caller closes the tensor.
func ReadFile[T Float](h *handle.Handle, path string) (*Tensor[T], error) {
	const name = "dense.ReadFile"
	f, err := os.Open(path)
	if err != nil {
		return nil, errs.In(name, fileio.Failure(err))
	}
	defer f.Close()
	d, err := readArray[T](f)
	if err != nil {
		return nil, errs.In(name, errs.In(path, err))
	}
	return create[T](h, name, d.Shape, func(c *core.Call, dst core.View) { core.Upload(c, dst, d.Values) })
}

func readArray[T Float](f *os.File) (*coo.Dense[T], error) {
	source, err := matrixfile.Open(f)
	if err != nil {
		return nil, err
	}
	// Three columns of whole numbers may be rows of features as well as edges.
	if source.Format == matrixfile.Delimited {
		return nil, errs.Argument("it is not .npy, .npz, safetensors or Matrix Market")
	}
	file, err := matrixfile.Decode[T](source, coo.Options{})
	if err != nil {
		return nil, err
	}
	return file.ToDense(0)
}

// WriteFile waits for the queued work and writes t in the format that the path ends in:
// ".npy", ".safetensors", or for a matrix ".mtx" or ".mtx.gz". NumPy has no bfloat16,
// so .npy gets that as float32. The file appears only once it is complete.
func WriteFile[T Float](h *handle.Handle, path string, t *Tensor[T]) error {
	const name = "dense.WriteFile"
	if format, err := matrixfile.FormatOf(path); err != nil || format == matrixfile.NPZ || format == matrixfile.Delimited {
		return errs.In(name, errs.Argument("the path %q names no dense format: end it in .npy, .safetensors, .mtx or .mtx.gz", path))
	}
	values, err := t.download(h, name)
	if err != nil {
		return err
	}
	return errs.In(name, matrixfile.WriteDense(path, &coo.Dense[T]{Shape: t.Shape(), Values: values}))
}
