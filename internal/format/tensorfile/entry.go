package tensorfile

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/nlpodyssey/safetensors"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Entry is a tensor that is still in its file.
type Entry struct {
	Name  string
	Shape []int
	dtype string
	data  *io.SectionReader
}

// Len returns the number of e's elements.
func (e Entry) Len() int { return layout.RowMajor(e.Shape...).Len() }

// Type returns the type that e is read as, or an error if it cannot be read.
func (e Entry) Type() (num.Type, error) {
	t, _, err := e.element()
	return t, err
}

// element is Type, with the size of an element in the file.
func (e Entry) element() (t num.Type, size int, err error) {
	if e.dtype == safetensors.I64.String() {
		return num.Int32, 8, nil
	}
	t = num.Type(slices.IndexFunc(dtypes, func(d safetensors.DType) bool { return d.String() == e.dtype }))
	if t < 0 {
		return 0, 0, errs.Argument("tensor %.100q: its type is %.20s, want one of %v", e.Name, e.dtype, dtypes)
	}
	return t, t.Size(), nil
}

// Read returns the whole of e.
func (e Entry) Read() (Tensor, error) { return new(Buffer).Read(e, 0, e.Shape...) }

// ReadAll returns the tensors of some entries, if they are within the memory limit.
func ReadAll(entries map[string]Entry) (tensors map[string]Tensor, err error) {
	var size int64
	for _, e := range entries {
		size += e.data.Size()
	}
	if err := memlimit.Check(size, 0, "reading the tensors"); err != nil {
		return nil, err
	}
	tensors = make(map[string]Tensor, len(entries))
	for _, name := range sortedKeys(entries) {
		if tensors[name], err = entries[name].Read(); err != nil {
			return nil, err
		}
	}
	return tensors, nil
}

// Buffer reads one piece after another into the same memory. Beside a large model the
// collector would let gigabytes of them pile up.
type Buffer struct{ room []byte }

// Read returns the elements of e from first on, in row-major order, as a tensor of the given
// shape. It is valid until the next Read.
func (b *Buffer) Read(e Entry, first int, shape ...int) (Tensor, error) {
	_, size, err := e.element()
	if err != nil {
		return Tensor{}, err
	}
	n := layout.RowMajor(shape...).Len() * size
	if len(b.room) < n {
		b.room = alignedBytes(n)
	}
	data := b.room[:n]
	if err := readAt(e.data, data, int64(first*size)); err != nil {
		return Tensor{}, errs.In(e.Name, err)
	}
	return e.decode(data, shape)
}

// decode makes a tensor of bytes of e, which it may share.
func (e Entry) decode(data []byte, shape []int) (Tensor, error) {
	t, size, err := e.element()
	switch {
	case err != nil:
		return Tensor{}, err
	case size == t.Size():
		return Tensor{t, shape, aligned(data, size)}, nil
	}
	values := make([]int32, len(data)/size)
	for i := range values {
		v := int64(binary.LittleEndian.Uint64(data[size*i:]))
		if values[i] = int32(v); int64(values[i]) != v {
			return Tensor{}, errs.Argument("tensor %s: it holds %d, which is past int32", fileio.Quote(e.Name), v)
		}
	}
	return New(values, shape...), nil
}
