package train

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/internal/job"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

func (r *run[T]) job() *job.Group { return (*job.Group)(r.options.Group) }

// checkRanks refuses ranks that would not train one model.
func (r *run[T]) checkRanks() error {
	settings, _ := json.Marshal(r.Settings) // They have been checked, so all are finite.
	for _, same := range [][2]string{
		{"devices", r.h.Backend().String()},
		{"settings", string(settings)},
		{"options", fmt.Sprintf("a folder: %v, resuming: %v", r.options.Dir != "", r.options.Resume)},
		{"data", "the digest " + r.Data},
	} {
		switch rank, first, other, err := r.job().Differ("the start of training", same[1]); {
		case err != nil:
			return err
		case rank > 0:
			return r.job().Shared(errs.Argument("the ranks differ in their %s: rank 0 has %s, and rank %d has %s", same[0], first, rank, other))
		}
	}
	return nil
}

// stopped returns an error on all ranks if ctx has ended on any.
func (r *run[T]) stopped(ctx context.Context) error {
	cause, mark := ctx.Err(), ""
	if cause != nil {
		mark = "stop"
	}
	marks, err := r.job().Gather("the start of an epoch", mark)
	if err != nil || !slices.Contains(marks, "stop") {
		return err
	}
	return r.job().Shared(stopError{len(r.epochs), r.Settings.Epochs, cmp.Or(cause, context.Canceled)})
}

// stopError is that of a run which was stopped between epochs, and so can be saved.
type stopError struct {
	done, epochs int
	cause        error
}

func (e stopError) Error() string {
	return fmt.Sprintf("stopped after %d of %d epochs: %v", e.done, e.epochs, e.cause)
}

func (e stopError) Unwrap() error { return e.cause }

func (r *run[T]) evaluate(f fold[T]) (scores, error) {
	if r.sharesEvaluation {
		return f.evaluate()
	}
	return r.decide(f.evaluate)
}

// collect gives rank 0 the estimates of all ranks, in their order.
func (r *run[T]) collect(own recipe.Estimates) (all recipe.Estimates, err error) {
	if all.Classes, err = toFirstRank(own.Classes, r.options.Group); err == nil {
		all.Outputs, err = toFirstRank(own.Outputs, r.options.Group)
	}
	return all, err
}

func toFirstRank[E dense.Elem](own []E, g *dist.Group) ([]E, error) {
	parts := make([][]E, g.Size())
	parts[0] = own
	parts, err := dist.AllToAll(parts, g)
	return slices.Concat(parts...), err
}

// decide leaves the scores to the first rank that trains a fold, so that all go by the same figures.
func (r *run[T]) decide(score func() (scores, error)) (s scores, err error) {
	encoded, err := (*job.Group)(r.stepGroup()).Lead("evaluating", func() ([]byte, error) {
		s, err := score()
		if err != nil {
			return nil, err
		}
		return binary.Append(nil, binary.LittleEndian, s)
	}, ErrDiverged)
	if err == nil {
		_, err = binary.Decode(encoded, binary.LittleEndian, &s)
	}
	return s, err
}

// fromFirstRank has rank 0 alone call find, and returns its result on all.
func fromFirstRank[V any](g *job.Group, step string, find func() (V, error)) (v V, err error) {
	encoded, err := g.Lead(step, func() (_ []byte, err error) {
		var b bytes.Buffer
		if v, err = find(); err == nil && !g.Alone() {
			err = gob.NewEncoder(&b).Encode(v)
		}
		return b.Bytes(), err
	})
	if err == nil && g.World().Rank > 0 {
		err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&v)
	}
	return v, err
}

// readCheckpoint is for rank 0. The tensors last as long as r.
func (r *run[T]) readCheckpoint() (*savedRun, error) {
	c, err := readCheckpoint(r.options.Dir, checkpoint.Split{Group: r.job()}.Read)
	if err == nil {
		r.own(c)
	}
	return c, err
}

// fetchCheckpoint has rank 0 call read, and gives the others all but the tensors of the checkpoint
// that it returns, if any. So they need not see its folder.
func (r *run[T]) fetchCheckpoint(read func() (*savedRun, error)) (c *savedRun, err error) {
	type head struct {
		Path     string
		Metadata map[string]string
		Epochs   []Epoch
	}
	h, err := fromFirstRank(r.job(), "opening the run's folder", func() (_ head, err error) {
		if c, err = read(); err != nil || c == nil {
			return head{}, err
		}
		return head{c.path, c.file.Metadata, c.epochs}, nil
	})
	if err != nil || c != nil || h.Path == "" {
		return c, err
	}
	c = &savedRun{path: h.Path, epochs: h.Epochs, file: tensorfile.File{Metadata: h.Metadata}}
	return c, c.describe()
}
