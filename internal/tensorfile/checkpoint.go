package tensorfile

import (
	"fmt"
	"regexp"
	"strings"
)

// What packages train and nn both know of the format of a checkpoint.
// docs/training.md describes it.
const (
	CheckpointKey     = "edgewise.checkpoint"
	CheckpointVersion = 2

	ModelPrefix = "model."
	BestPrefix  = "best."
)

// The format version of a file of weights alone, and its key in the metadata.
const (
	WeightsKey     = "edgewise.weights"
	WeightsVersion = 1
)

// Foreign tells whether f is neither a file of weights nor a checkpoint of this library.
func (f File) Foreign() bool { return f.Metadata[WeightsKey] == "" && f.Metadata[CheckpointKey] == "" }

var checkpointWeight = regexp.MustCompile(`^(fold\d+\.)?(` + regexp.QuoteMeta(ModelPrefix) + `|` + regexp.QuoteMeta(BestPrefix) + `)`)

// isWeight tells whether the named tensor of f belongs to a model.
func (f File) isWeight(name string) bool {
	return f.Metadata[WeightsKey] != "" || f.Metadata[CheckpointKey] != "" && checkpointWeight.MatchString(name)
}

// FoldPrefix starts the names of the tensors of one of several models, counted from 0.
func FoldPrefix(fold int) string { return fmt.Sprintf("fold%d.", fold+1) }

// BestWeights returns those of the model whose tensors in a checkpoint start with prefix,
// by the names of their parameters. If they have no copy, the best are the last.
func BestWeights(tensors map[string]Tensor, prefix string) map[string]Tensor {
	if best := within(tensors, prefix+BestPrefix); len(best) > 0 {
		return best
	}
	return within(tensors, prefix+ModelPrefix)
}

// within returns the tensors whose names have a prefix, without it.
func within(tensors map[string]Tensor, prefix string) map[string]Tensor {
	found := map[string]Tensor{}
	for name, t := range tensors {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			found[rest] = t
		}
	}
	return found
}
