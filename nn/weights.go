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
//
// From a checkpoint of package train it takes the weights alone: those of the best
// epoch if it has them, and else the last.
func (m *Model[T]) Load(path string) error {
	const call = "Model.Load"
	if err := m.Err(); err != nil {
		return errs.In(call, err)
	}
	f, err := tensorfile.Read(path)
	if err != nil {
		return errs.In(call, err)
	}
	tensors, err := weightsIn(f)
	if err == nil {
		err = m.weights().Restore((*core.Stream)(m.h), tensors)
	}
	return errs.In(call, errs.In(path, err))
}

func weightsIn(f tensorfile.File) (map[string]tensorfile.Tensor, error) {
	if _, err := f.Version(weightsKey, weightsVersion); err != nil {
		return nil, err
	}
	switch version, err := f.Version(tensorfile.CheckpointKey, tensorfile.CheckpointVersion); {
	case err != nil || version == 0:
		return f.Tensors, err
	case len(tensorfile.BestWeights(f.Tensors, tensorfile.FoldPrefix(0))) > 0:
		return nil, errs.Argument("the checkpoint has a model for each fold, and not one to load")
	}
	return tensorfile.BestWeights(f.Tensors, ""), nil
}

func (m *Model[T]) weights() tensorfile.Arrays {
	arrays := tensorfile.Arrays{}
	for _, p := range m.params {
		tensorfile.Add(arrays, p.Name, p.Value)
	}
	return arrays
}
