package nn

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
)

// PyTorchOptions configure [Model.LoadPyTorch]. With the zero value the checkpoint has just
// the model's tensors, under the model's names.
type PyTorchOptions struct {
	// Ignore lists the tensors to leave out, by their names in the checkpoint. These are
	// patterns of [path.Match], in which * also matches dots: "*.inv_freq".
	Ignore []string
	// Rename returns the model's name for each other tensor. Tensors that it gives one
	// name are tied: the checkpoint may have any of them, and they must be the same.
	Rename func(name string) string
}

// LoadPyTorch overwrites m's parameters with a checkpoint that PyTorch or Hugging Face's
// transformers saved. The path is a safetensors file, the model.safetensors.index.json of
// several, or a folder with that index or a model.safetensors. The name of a shard must stay
// inside the index's folder, but may be a link, as in Hugging Face's cache.
//
// Layers take their tensors as in [Model.LoadPyG], so a [Linear] takes an out×in weight. Any
// float type is rounded to m's. The files are read a few megabytes at a time.
//
// A missing, extra or misshapen tensor is an error, as is a number that would round to an
// infinity, and then m is as it was. Only if a read or an allocation fails midway does m
// have some of the new weights.
func (m *Model[T]) LoadPyTorch(path string, options PyTorchOptions) error {
	return errs.In("Model.LoadPyTorch", m.loadStateDict(path, options, checkpoint.Arrays.Stream))
}

func (m *Model[T]) loadStateDict(path string, options PyTorchOptions, restore func(checkpoint.Arrays, *core.Stream, map[string]tensorfile.Entry) error) error {
	if err := m.Err(); err != nil {
		return err
	}
	for _, p := range m.params {
		if p.shards() != nil {
			return errs.Argument("%s is sharded: load the file into a model that has the whole table, and pass the weights on by Model.Save and Model.Load", p.Name)
		}
	}
	shards, err := tensorfile.Open(path)
	if err != nil {
		return err
	}
	defer shards.Close()
	if !checkpoint.Foreign(tensorfile.File{Metadata: shards.Metadata}) {
		return errs.Argument("%s has Edgewise's own layout, which Model.Load reads", path)
	}
	entries, err := options.apply(shards.Entries)
	if err != nil {
		return errs.In(path, err)
	}
	d := newStateDict(entries, m.layers)
	bindRest(d, m.params)
	bindRest(d, m.state32)
	if d.err == nil {
		d.err = restore(d.places, (*core.Stream)(m.h), d.file)
	}
	return errs.In(path, d.err)
}

// apply returns the entries that are not ignored, by their names in the model.
func (o PyTorchOptions) apply(entries map[string]tensorfile.Entry) (map[string]tensorfile.Entry, error) {
	for _, pattern := range o.Ignore {
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, errs.Argument("Ignore has %q: %v", pattern, err)
		}
	}
	renamed := map[string]tensorfile.Entry{}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if o.ignores(name) {
			continue
		}
		e := entries[name]
		if o.Rename != nil {
			name = o.Rename(name)
		}
		if tied, ok := renamed[name]; ok {
			if same, err := checkpoint.Same(tied, e); !same {
				return nil, cmp.Or(err, errs.Argument("Rename ties %.100q and %.100q as %.100q, and they differ", tied.Name, e.Name, name))
			}
		}
		renamed[name] = e
	}
	return renamed, nil
}

func (o PyTorchOptions) ignores(name string) bool {
	return slices.ContainsFunc(o.Ignore, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}
