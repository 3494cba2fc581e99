package nn

import (
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
)

// Save waits for the queued work and writes m's parameters and state, each under its
// name, to a safetensors file. The file appears only once it is complete, and the same
// weights give the same bytes. If a parameter is NaN or infinite nothing is written,
// and the error wraps train.ErrDiverged. State may hold −Inf, as a mask does.
func (m *Model[T]) Save(path string) error {
	const call = "Model.Save"
	if err := m.Err(); err != nil {
		return errs.In(call, err)
	}
	metadata := map[string]string{checkpoint.WeightsKey: strconv.Itoa(checkpoint.WeightsVersion)}
	state := map[string]bool{}
	for _, p := range m.params {
		state[p.Name] = !p.Learned()
	}
	return errs.In(call, m.split().Save((*core.Stream)(m.h), m.weights(), filepath.Dir(path), func(tensors map[string]tensorfile.Tensor) error {
		return checkpoint.Write(path, tensorfile.File{Tensors: tensors, Metadata: metadata}, state)
	}))
}

// Load overwrites m's parameters with the tensors of their names in a safetensors
// file, rounding any float type to theirs. A missing, extra or misshapen tensor is an
// error, as is a number that would round to an infinity, and then m is as it was.
//
// A weight is in×out here, and out×in in PyTorch, whose files [Model.LoadPyTorch] reads.
// A square matrix does not show which it is. So a file of another program may hold
// one only if its metadata sets "edgewise.weights" to "1", which stands for in×out.
//
// From a checkpoint of package train it takes the weights alone: those of the best
// epoch if it has them, and else the last.
func (m *Model[T]) Load(path string) error {
	const call = "Model.Load"
	if err := m.Err(); err != nil {
		return errs.In(call, err)
	}
	var f tensorfile.File
	split, done := m.split(), func() {}
	_, err := split.Group.Lead("reading weights", func() (_ []byte, err error) {
		f, done, err = split.Read(path)
		return nil, err
	})
	defer done()
	if err != nil {
		return errs.In(call, err)
	}
	var tensors map[string]tensorfile.Tensor
	_, err = split.Group.Lead("finding weights", func() (_ []byte, err error) {
		if tensors, err = weightsIn(f); err == nil && checkpoint.Foreign(f) {
			err = m.checkNoneSquare()
		}
		return nil, err
	})
	if err == nil {
		err = split.Restore((*core.Stream)(m.h), m.weights(), tensors)
	}
	if err != nil && f.Tensors != nil && checkpoint.Foreign(f) {
		err = fmt.Errorf("%w (Model.LoadPyTorch and Model.LoadPyG read the weights of PyTorch and PyG)", err)
	}
	return errs.In(call, errs.In(path, err))
}

func (m *Model[T]) split() (split checkpoint.Split) {
	for _, p := range m.params {
		split.Add(p.Name, p.shards())
	}
	return split
}

func (m *Model[T]) checkNoneSquare() error {
	for _, p := range m.params {
		if s := p.Value.Shape(); len(s) == 2 && s[0] == s[1] && s[0] > 1 {
			return errs.Argument("%s is square, and the file does not say whether it is transposed: if it is in×out, set the metadata %q to \"1\"", p.Name, checkpoint.WeightsKey)
		}
	}
	return nil
}

func weightsIn(f tensorfile.File) (map[string]tensorfile.Tensor, error) {
	if _, err := f.Version(checkpoint.WeightsKey, checkpoint.WeightsVersion); err != nil {
		return nil, err
	}
	switch version, err := f.Version(checkpoint.Key, checkpoint.Version); {
	case err != nil || version == 0:
		return f.Tensors, err
	case len(checkpoint.BestWeights(f.Tensors, checkpoint.FoldPrefix(0))) > 0:
		return nil, errs.Argument("the checkpoint has a model for each fold, and not one to load")
	}
	return checkpoint.BestWeights(f.Tensors, ""), nil
}

func (m *Model[T]) weights() checkpoint.Arrays {
	arrays := checkpoint.Arrays{}
	for _, p := range m.params {
		checkpoint.Add(arrays, p.Name, p.Value)
	}
	for _, p := range m.state32 {
		checkpoint.Add(arrays, p.Name, p.Value)
	}
	return arrays
}
