package train

import (
	"maps"
	"math"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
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
	var f tensorfile.File
	if err == nil {
		f, err = snapshot(h, arrays, metadata)
	}
	if err == nil {
		state := map[string]bool{}
		for _, p := range m.Params() {
			state[checkpoint.ModelPrefix+p.Name] = !p.Learned()
		}
		err = checkpoint.Write(path, f, state)
	}
	return errs.In("train.Save", err)
}

// Restore overwrites m and o with what [Save] wrote, and returns its metadata. They
// must have been made as those that were saved, on any device, and then on the same
// device they go on with the same bits, in recordings too. After an error they are as
// they were.
func Restore[T dense.Float](h *handle.Handle, path string, m *nn.Model[T], o *optim.Optimizer) (metadata map[string]string, err error) {
	arrays, err := stateOf(m, o)
	var f tensorfile.File
	if err == nil {
		f, err = readFile(path)
	}
	if err == nil {
		err = errs.In(path, restore(h, arrays, f))
	}
	if err != nil {
		return nil, errs.In("train.Restore", err)
	}
	return usersMetadata(f), nil
}

// restore overwrites the arrays with the tensors of a checkpoint of any version.
func restore(h *handle.Handle, arrays checkpoint.Arrays, f tensorfile.File) error {
	if f.Metadata[checkpoint.Key] == "1" { // Every step moved every parameter, and scaled no loss.
		for name, a := range arrays {
			switch _, own, _ := strings.Cut(name, "optimizer."); own {
			case "idle_steps":
				f.Tensors[name] = tensorfile.New(make([]int32, a.Len()), a.Len())
			case "loss_scale_boost":
				f.Tensors[name] = tensorfile.New([]float32{0})
			}
		}
	}
	return arrays.Restore((*core.Stream)(h), f.Tensors)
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

// snapshot makes a checkpoint of the arrays.
func snapshot(h *handle.Handle, arrays checkpoint.Arrays, metadata map[string]string) (f tensorfile.File, err error) {
	if err := checkMetadata(metadata); err != nil {
		return f, err
	}
	if f.Tensors, err = arrays.Gather((*core.Stream)(h)); err != nil {
		return f, err
	}
	f.Metadata = map[string]string{checkpoint.Key: strconv.Itoa(checkpoint.Version)}
	maps.Copy(f.Metadata, metadata)
	return f, nil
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

// readFile reads a checkpoint of a version that this release knows.
func readFile(path string) (tensorfile.File, error) {
	f, err := tensorfile.Read(path)
	if err != nil {
		return f, err
	}
	n, err := f.Version(checkpoint.Key, checkpoint.Version)
	if err == nil && n == 0 {
		err = errs.Argument("it is not a checkpoint: its metadata lacks %s", checkpoint.Key)
	}
	return f, errs.In(path, err)
}

func usersMetadata(f tensorfile.File) map[string]string {
	metadata := maps.Clone(f.Metadata)
	maps.DeleteFunc(metadata, func(key, _ string) bool { return strings.HasPrefix(key, reserved) })
	return metadata
}
