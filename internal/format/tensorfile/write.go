package tensorfile

import (
	"bufio"
	"cmp"
	"io"
	"maps"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/nlpodyssey/safetensors"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// Write stores f at path, whole or not at all. The same content gives the same
// bytes. Errors name the file.
func Write(path string, f File) error {
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		return errs.Argument("%s: a safetensors file is not compressed, so its name must not end in .gz", path)
	}
	if err := f.check(); err != nil {
		return errs.In(path, err)
	}
	metadata := map[string]string{checksumKey: f.checksum()}
	maps.Copy(metadata, f.Metadata)
	views := make(map[string]view, len(f.Tensors))
	for name, t := range f.Tensors {
		views[name] = view{t}
	}
	return fileio.WriteFile(path, func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		return cmp.Or(safetensors.SerializeToWriter(views, metadata, buffered), buffered.Flush())
	})
}

// check refuses what would not read back as it was, or must not be stored.
func (f File) check() error {
	for _, key := range sortedKeys(f.Metadata) {
		if key == checksumKey || !utf8.ValidString(key) || !utf8.ValidString(f.Metadata[key]) {
			return errs.Argument("the metadata %q is reserved, or not UTF-8", key)
		}
	}
	for _, name := range sortedKeys(f.Tensors) {
		t := f.Tensors[name]
		if name == metadataKey || !utf8.ValidString(name) {
			return errs.Argument("the name %q is reserved, or not UTF-8", name)
		}
		if err := layout.CheckShape(t.Shape); err != nil {
			return errs.In(name, err)
		}
		if l, n := layout.RowMajor(t.Shape...), len(t.data)/t.Type.Size(); n != l.Len() {
			return errs.Shape("%s is %v, and has %d elements", name, l, n)
		}
	}
	return nil
}

// view stands in for safetensors.TensorView, whose constructor refuses scalars.
type view struct{ t Tensor }

func (v view) DType() safetensors.DType { return dtypes[v.t.Type] }
func (v view) Data() []byte             { return v.t.data }
func (v view) DataLen() uint64          { return uint64(len(v.t.data)) }

func (v view) Shape() []uint64 {
	shape := make([]uint64, len(v.t.Shape)) // never nil, which JSON would write as null
	for axis, n := range v.t.Shape {
		shape[axis] = uint64(n)
	}
	return shape
}
