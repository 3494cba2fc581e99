package pickle

import (
	"bytes"
	"io"
	"path"

	"github.com/klauspost/compress/zip"
	"github.com/nlpodyssey/gopickle/types"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// torchMagic is the pickle that starts a file of torch.save in its form before version 1.6.
const torchMagic = "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19."

// DecodeTorch decodes a dictionary of NumPy arrays that torch.save wrote. Tensors are refused.
func DecodeTorch(data []byte, memoryLimit int64) (map[string]Array, error) {
	data, err := unwrapTorch(data, memoryLimit)
	if err != nil {
		return nil, err
	}
	v, err := decode(data, memoryLimit)
	if err != nil {
		return nil, err
	}
	dict, ok := v.(*types.Dict)
	if !ok {
		return nil, errs.Argument("the pickle lacks a dictionary")
	}
	arrays, values := map[string]Array{}, 0
	for _, entry := range *dict {
		name, _ := entry.Key.(string)
		if arrays[name], err = array(entry.Value); err != nil {
			return nil, errs.In(fileio.Quote(name), err)
		}
		// Keys that share one array can stand for far more than the file holds.
		values += len(arrays[name].Values)
		if err := memlimit.Check(8*int64(values), memoryLimit, "the arrays up to %s", fileio.Quote(name)); err != nil {
			return nil, err
		}
	}
	return arrays, nil
}

// unwrapTorch returns the pickle of what was saved.
func unwrapTorch(data []byte, memoryLimit int64) ([]byte, error) {
	if rest, ok := bytes.CutPrefix(data, []byte(torchMagic)); ok {
		for range 2 { // a version, and facts about the machine
			n, err := guard(rest, memoryLimit)
			if err != nil {
				return nil, err
			}
			rest = rest[n:]
		}
		return rest, nil
	}
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errs.Argument("it is not a file of torch.save, or is cut short")
	}
	for _, member := range z.File {
		if path.Base(member.Name) != "data.pkl" {
			continue
		}
		r, err := member.Open()
		if err != nil {
			return nil, fileio.Failure(err)
		}
		defer r.Close()
		return Read(r, memoryLimit)
	}
	return nil, errs.Argument("the archive has no data.pkl")
}

// Read returns all of r, if there is the memory to decode it.
func Read(r io.Reader, memoryLimit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, memoryLimit))
	if err != nil {
		return nil, fileio.Failure(err)
	}
	return data, memlimit.Check(3*int64(len(data)), memoryLimit, "the pickle")
}
