package train

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/internal/core"
)

// Batch norm needs the whole batch, so the ranks of a run that has folds do not share its
// steps. They divide the folds among them, which are independent, and so change no bit.

// dividesFolds tells whether each fold is trained by one of several ranks.
func (r *run[T]) dividesFolds() bool { return r.Settings.Folds > 0 && r.options.Group.Size() > 1 }

// stepGroup returns the ranks that share each step.
func (r *run[T]) stepGroup() *dist.Group {
	if r.dividesFolds() {
		return nil
	}
	return r.options.Group
}

func (r *run[T]) rankOf(fold int) int { return fold % r.options.Group.Size() }

func (r *run[T]) trains(fold int) bool {
	return !r.dividesFolds() || r.rankOf(fold) == r.options.Group.Rank()
}

// shareOutcomes gives every rank the outcomes of the others' folds.
func (r *run[T]) shareOutcomes(outcomes []outcome) error {
	if !r.dividesFolds() {
		return nil
	}
	own, _ := binary.Append(nil, binary.LittleEndian, outcomes) // They have a fixed size.
	all, err := r.job().Gather("the end of an epoch", string(own))
	size := binary.Size(outcome{})
	for i := 0; i < len(outcomes) && err == nil; i++ {
		_, err = binary.Decode([]byte(all[r.rankOf(i)][i*size:][:size]), binary.LittleEndian, &outcomes[i])
	}
	return err
}

// shareFolds gives every rank the state of the others' folds, so that rank 0 can save it.
func (r *run[T]) shareFolds() error {
	if !r.dividesFolds() {
		return nil
	}
	tensors, err := r.checkpointer.arrays.Gather((*core.Stream)(r.h))
	if err != nil {
		return err
	}
	if err := r.job().Meet("collecting the folds"); err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(tensors))
	for i := range r.folds {
		prefix := foldPrefix(r.Settings, i)
		for k, _ := slices.BinarySearch(names, prefix); k < len(names) && strings.HasPrefix(names[k], prefix); k++ {
			if err := r.job().World().Broadcast(tensors[names[k]].Bytes(), r.rankOf(i)); err != nil {
				return err
			}
		}
	}
	return r.checkpointer.arrays.Restore((*core.Stream)(r.h), tensors)
}
