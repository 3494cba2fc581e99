package tensorfile

import (
	"fmt"
	"strings"
)

// What packages train and nn both know of the format of a checkpoint.
// docs/training.md describes it.
const (
	CheckpointKey     = "edgewise.checkpoint"
	CheckpointVersion = 1

	ModelPrefix = "model."
	BestPrefix  = "best."
)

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
