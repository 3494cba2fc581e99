package train

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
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

// fetchCheckpoint has rank 0 call read, and gives the others a copy of the checkpoint
// that it returns, if any. So they need not see its folder.
func (r *run[T]) fetchCheckpoint(read func() (*savedRun, error)) (c *savedRun, err error) {
	content, err := r.job().Lead("opening the run's folder", func() (content []byte, err error) {
		if c, err = read(); err != nil || c == nil || r.job().Alone() {
			return nil, err
		}
		return os.ReadFile(c.path)
	})
	if err != nil || c != nil || len(content) == 0 {
		return c, err
	}
	f, err := tensorfile.Parse(content)
	if err != nil {
		return nil, err
	}
	return decodeCheckpoint("the checkpoint of rank 0", f)
}
