// Package checkpoint has what the files of weights and of checkpoints share, and moves
// their tensors to and from a device.
package checkpoint

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
)

// What packages train and nn both know of the format of a checkpoint.
// docs/training.md describes it.
const (
	Key     = "edgewise.checkpoint"
	Version = 2

	ModelPrefix = "model."
	BestPrefix  = "best."
)

// The format version of a file of weights alone, and its key in the metadata.
const (
	WeightsKey     = "edgewise.weights"
	WeightsVersion = 1
)

// Foreign tells whether f is neither a file of weights nor a checkpoint of this library.
func Foreign(f tensorfile.File) bool { return f.Metadata[WeightsKey] == "" && f.Metadata[Key] == "" }

var checkpointWeight = regexp.MustCompile(`^(fold\d+\.)?(` + regexp.QuoteMeta(ModelPrefix) + `|` + regexp.QuoteMeta(BestPrefix) + `)`)

// isWeight tells whether the named tensor of f belongs to a model.
func isWeight(f tensorfile.File, name string) bool {
	return f.Metadata[WeightsKey] != "" || f.Metadata[Key] != "" && checkpointWeight.MatchString(name)
}

// FoldPrefix starts the names of the tensors of one of several models, counted from 0.
func FoldPrefix(fold int) string { return fmt.Sprintf("fold%d.", fold+1) }

// BestWeights returns those of the model whose tensors in a checkpoint start with prefix,
// by the names of their parameters. If they have no copy, the best are the last.
func BestWeights(tensors map[string]tensorfile.Tensor, prefix string) map[string]tensorfile.Tensor {
	if best := within(tensors, prefix+BestPrefix); len(best) > 0 {
		return best
	}
	return within(tensors, prefix+ModelPrefix)
}

// within returns the tensors whose names have a prefix, without it.
func within(tensors map[string]tensorfile.Tensor, prefix string) map[string]tensorfile.Tensor {
	found := map[string]tensorfile.Tensor{}
	for name, t := range tensors {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			found[rest] = t
		}
	}
	return found
}

// Write stores f, unless a model's weights in it are NaN or infinite, which must not
// replace good ones. The tensors that state names are not learned, and may be masks of −Inf.
func Write(path string, f tensorfile.File, state map[string]bool) error {
	for _, name := range sortedKeys(f.Tensors) {
		if !isWeight(f, name) {
			continue
		}
		for v := range f.Tensors[name].All() {
			if math.IsNaN(v) || math.IsInf(v, 1) || math.IsInf(v, -1) && !state[name] {
				return fmt.Errorf("%s: %s holds %v: %w", path, name, v, errs.ErrDiverged)
			}
		}
	}
	return tensorfile.Write(path, f)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
