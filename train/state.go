package train

import (
	"cmp"
	"maps"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/internal/ops/sparsegrad"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

// reserved starts the keys of our own metadata. docs/training.md describes the format of a
// checkpoint, and testdata holds files of each version, which must open for ever.
const reserved = "edgewise."

// Save waits for the queued work, and writes all that a loop of your own needs to go
// on to a safetensors file: m's parameters and random state, o's state, and the
// metadata, such as the number of the epoch. Its keys must not start with "edgewise.".
//
// The file replaces an earlier one only once it is complete. If a parameter is NaN or
// infinite nothing is written, and the error wraps [ErrDiverged].
func Save[T dense.Float](h *handle.Handle, path string, m *nn.Model[T], o *optim.Optimizer, metadata map[string]string) error {
	arrays, err := stateOf(m, o)
	if err = cmp.Or(err, checkMetadata(metadata)); err == nil {
		state := map[string]bool{}
		for _, p := range m.Params() {
			state[checkpoint.ModelPrefix+p.Name] = !p.Learned()
		}
		err = splitOf(arrays, m, o).Save((*core.Stream)(h), arrays, filepath.Dir(path), func(tensors map[string]tensorfile.Tensor) error {
			return checkpoint.Write(path, checkpointOf(tensors, metadata), state)
		})
	}
	return errs.In("train.Save", err)
}

// Restore overwrites m and o with what [Save] wrote, and returns its metadata. They
// must have been made as those that were saved, on any device, and then on the same
// device they go on with the same bits, in recordings too. After an error they are as
// they were.
func Restore[T dense.Float](h *handle.Handle, path string, m *nn.Model[T], o *optim.Optimizer) (metadata map[string]string, err error) {
	const name = "train.Restore"
	arrays, err := stateOf(m, o)
	if err != nil {
		return nil, errs.In(name, err)
	}
	var f tensorfile.File
	split, done := splitOf(arrays, m, o), func() {}
	metadata, err = fromFirstRank(split.Group, "reading a checkpoint", func() (_ map[string]string, err error) {
		f, done, err = readFile(path, split.Read)
		return usersMetadata(f), err
	})
	defer done()
	if err == nil {
		err = errs.In(path, restore(h, split, arrays, f))
	}
	if err != nil {
		return nil, errs.In(name, err)
	}
	return metadata, nil
}

// restore overwrites the arrays with the tensors, which rank 0 has, of a checkpoint of any version.
func restore(h *handle.Handle, split checkpoint.Split, arrays checkpoint.Arrays, f tensorfile.File) error {
	if f.Tensors != nil && f.Metadata[checkpoint.Key] == "1" { // Every step moved every parameter, and scaled no loss.
		for name, a := range arrays {
			switch _, own, _ := strings.Cut(name, "optimizer."); own {
			case "idle_steps":
				f.Tensors[name] = tensorfile.New(make([]int32, a.Len()), a.Len())
			case "loss_scale_boost":
				f.Tensors[name] = tensorfile.New([]float32{0})
			}
		}
	}
	return split.Restore((*core.Stream)(h), arrays, f.Tensors)
}

func stateOf[T dense.Float](m *nn.Model[T], o *optim.Optimizer) (checkpoint.Arrays, error) {
	if err := m.Err(); err != nil {
		return nil, err
	}
	if o == nil {
		return nil, errs.Argument("the optimiser is nil; Model.Save and Model.Load are for the weights alone")
	}
	arrays := checkpoint.Arrays{}
	addState(arrays, "", m, o)
	split := splitOf(arrays, m, o)
	for _, name := range o.State().Sharded {
		if !split.Has("optimizer." + name) {
			return nil, errs.Argument("the optimiser's %s is of a sharded table that is not in the model: give that table's model an optimiser of its own", name)
		}
	}
	return arrays, nil
}

// addState names all the tensors that a step changes, but for the gradients.
func addState[T dense.Float](arrays checkpoint.Arrays, prefix string, m *nn.Model[T], o *optim.Optimizer) {
	addWeights(arrays, prefix+checkpoint.ModelPrefix, m)
	checkpoint.Add(arrays, prefix+"random", m.Random().State())
	state := o.State()
	checkpoint.AddAll(arrays, prefix+"optimizer.", state.Int32)
	checkpoint.AddAll(arrays, prefix+"optimizer.", state.Float32)
	checkpoint.AddAll(arrays, prefix+"optimizer.", state.Float64)
}

func addWeights[T dense.Float](arrays checkpoint.Arrays, prefix string, m *nn.Model[T]) {
	for _, p := range m.Params() {
		checkpoint.Add(arrays, prefix+p.Name, p.Value)
	}
	for _, p := range m.State32() {
		checkpoint.Add(arrays, prefix+p.Name, p.Value)
	}
}

// splitOf finds the arrays that belong to the sharded tables of m.
func splitOf[T dense.Float](arrays checkpoint.Arrays, m *nn.Model[T], o *optim.Optimizer) (split checkpoint.Split) {
	sharded := o.State().Sharded
	for _, p := range m.Params() {
		names := []string{checkpoint.ModelPrefix + p.Name, checkpoint.BestPrefix + p.Name}
		for _, name := range sharded {
			if name[:strings.LastIndex(name, ".")] == p.Name {
				names = append(names, "optimizer."+name)
			}
		}
		for _, name := range names {
			if _, ok := arrays[name]; ok {
				split.Add(name, (*sparsegrad.Gradient)(p.SparseGrad).Shards())
			}
		}
	}
	return split
}

func checkpointOf(tensors map[string]tensorfile.Tensor, metadata map[string]string) tensorfile.File {
	f := tensorfile.File{Tensors: tensors, Metadata: map[string]string{checkpoint.Key: strconv.Itoa(checkpoint.Version)}}
	maps.Copy(f.Metadata, metadata)
	return f
}

func checkMetadata(metadata map[string]string) error {
	for key := range metadata {
		if strings.HasPrefix(key, reserved) {
			return errs.Argument("the metadata has the key %q, and those that start with %q are reserved", key, reserved)
		}
	}
	return nil
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// reader gives the content of a file, until done is called.
type reader func(path string) (f tensorfile.File, done func(), err error)

// readFile reads a checkpoint of a version that this release knows. The caller calls done, also after an error.
func readFile(path string, read reader) (f tensorfile.File, done func(), err error) {
	if f, done, err = read(path); err != nil {
		return f, done, err
	}
	n, err := f.Version(checkpoint.Key, checkpoint.Version)
	if err == nil && n == 0 {
		err = errs.Argument("it is not a checkpoint: its metadata lacks %s", checkpoint.Key)
	}
	return f, done, errs.In(path, err)
}

func usersMetadata(f tensorfile.File) map[string]string {
	metadata := maps.Clone(f.Metadata)
	maps.DeleteFunc(metadata, func(key, _ string) bool { return strings.HasPrefix(key, reserved) })
	return metadata
}
