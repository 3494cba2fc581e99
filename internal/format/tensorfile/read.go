package tensorfile

import (
	"encoding/binary"
	"math"
	"os"
	"slices"

	"github.com/nlpodyssey/safetensors"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// lengthBytes is the size of the header's length, which starts a file.
const lengthBytes = 8

// Read returns the content of the file at path. It takes memory for what the
// file holds, whatever its header promises. An int64 tensor, as PyTorch counts
// in, becomes int32 if its values fit. Errors name the file.
func Read(path string) (File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return File{}, fileio.Failure(err)
	case !info.Mode().IsRegular():
		return File{}, errs.Argument("%s is not a regular file", path)
	}
	if err := memlimit.Check(info.Size(), 0, "%s", path); err != nil {
		return File{}, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return File{}, fileio.Failure(err)
	}
	f, err := Parse(content)
	if err != nil {
		return File{}, errs.In(path, err)
	}
	return f, nil
}

// Parse is [Read] for the bytes of a file, which the tensors may share.
func Parse(content []byte) (File, error) {
	if len(content) <= lengthBytes || content[lengthBytes] != '{' {
		return File{}, errs.Argument("not a safetensors file: it has %d bytes, and starts with %s", len(content), fileio.Quote(content))
	}
	length, header, err := safetensors.ReadMetadata(content)
	if err != nil {
		return File{}, errs.Argument("the file, of %d bytes, is cut short or corrupt (%.200s)", len(content), err)
	}
	data, infos := content[lengthBytes+length:], header.Tensors()
	f := File{Tensors: make(map[string]Tensor, len(infos)), Metadata: header.Metadata()}
	for _, name := range sortedKeys(infos) {
		if f.Tensors[name], err = decode(infos[name], data); err != nil {
			return f, errs.In("tensor "+fileio.Quote(name), err)
		}
	}
	stored, ok := f.Metadata[checksumKey]
	if delete(f.Metadata, checksumKey); ok && stored != f.checksum() {
		return f, errs.Argument("the file is corrupt: it does not match its checksum (after an edit, drop %s from the metadata)", checksumKey)
	}
	return f, nil
}

// decode trusts the offsets, which the library has checked against the shape.
func decode(info *safetensors.TensorInfo, data []byte) (Tensor, error) {
	shape := make([]int, len(info.Shape))
	for axis, n := range info.Shape {
		shape[axis] = int(min(n, math.MaxInt))
	}
	if err := layout.CheckShape(shape); err != nil {
		return Tensor{}, err
	}
	data = data[info.DataOffsets[0]:info.DataOffsets[1]]
	if info.DType == safetensors.I64 {
		return narrow(data, shape)
	}
	t := num.Type(slices.Index(dtypes, info.DType))
	if t < 0 {
		return Tensor{}, errs.Argument("its type is %v, want one of %v", info.DType, dtypes)
	}
	return Tensor{t, shape, aligned(data, t.Size())}, nil
}

func narrow(data []byte, shape []int) (Tensor, error) {
	values := make([]int32, len(data)/8)
	for i := range values {
		v := int64(binary.LittleEndian.Uint64(data[8*i:]))
		if values[i] = int32(v); int64(values[i]) != v {
			return Tensor{}, errs.Argument("it holds %d, which is past int32", v)
		}
	}
	return New(values, shape...), nil
}
