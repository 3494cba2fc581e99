package nn

import (
	"strconv"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/tensorfile"
)

// The format version of a file of weights, and its key in the metadata.
const (
	weightsKey     = "edgewise.weights"
	weightsVersion = 1
)

// Save waits for the queued work and writes m's parameters, each under its name,
// to a safetensors file. The file appears only once it is complete, and the same
// weights give the same bytes.
func (m *Model[T]) Save(path string) error {
	const call = "Model.Save"
	if err := m.Err(); err != nil {
		return errs.In(call, err)
	}
	tensors, err := m.weights().Gather((*core.Stream)(m.h))
	if err != nil {
		return errs.In(call, err)
	}
	metadata := map[string]string{weightsKey: strconv.Itoa(weightsVersion)}
	return errs.In(call, tensorfile.Write(path, tensorfile.File{Tensors: tensors, Metadata: metadata}))
}

// Load overwrites m's parameters with the tensors of their names in a safetensors
// file, from [Model.Save] or from another program, rounding any float type to T.
// A missing, extra or misshapen tensor is an error, and then m is as it was.
func (m *Model[T]) Load(path string) error {
	const call = "Model.Load"
	if err := m.Err(); err != nil {
		return errs.In(call, err)
	}
	f, err := tensorfile.Read(path)
	if err != nil {
		return errs.In(call, err)
	}
	if _, err = f.Version(weightsKey, weightsVersion); err == nil {
		err = m.weights().Restore((*core.Stream)(m.h), f.Tensors)
	}
	return errs.In(call, errs.In(path, err))
}

func (m *Model[T]) weights() tensorfile.Arrays {
	arrays := tensorfile.Arrays{}
	for _, p := range m.params {
		tensorfile.Add(arrays, p.Name, p.Value)
	}
	return arrays
}
