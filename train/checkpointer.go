package train

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

// checkpointer is the state with which a run saves its checkpoints.
type checkpointer struct {
	arrays checkpoint.Arrays // all that a checkpoint holds of the device
	split  checkpoint.Split
	best   []func() error // each copies a weight; none where the best epoch is always the last
	saved  bool           // whether there is a checkpoint
	epochs int            // in the checkpoint that this process wrote or read last
	due    time.Time      // of the next
}

// openDir locks and checks the run's folder, and returns the checkpoint to resume, if any.
func (r *run[T]) openDir() (*savedRun, error) {
	o := r.options
	switch err := checkMetadata(o.Metadata); {
	case err != nil:
		return nil, err
	case o.SaveEvery < 0:
		return nil, errs.Argument("SaveEvery is %v", o.SaveEvery)
	case o.Dir == "" && o.Resume:
		return nil, errs.Argument("Resume is set, and Dir is empty")
	case o.Dir == "":
		return nil, nil
	case !o.Resume:
		if err := os.MkdirAll(o.Dir, 0o777); err != nil {
			return nil, fileio.Failure(err)
		}
	}
	lock, err := fileio.LockFolder(o.Dir, checkpointFile, metricsFile)
	r.own(lock)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // Reading explains a missing folder.
		return nil, err
	}
	switch _, err := os.Stat(filepath.Join(o.Dir, checkpointFile)); {
	case o.Resume:
		return r.openCheckpoint()
	case o.Force:
		return nil, nil
	case err == nil:
		return nil, errs.Argument("%s holds a checkpoint already: resume it, choose another folder, or replace it with -force (Options.Force)", o.Dir)
	}
	return nil, checkMetricsFile(o.Dir, nil)
}

// begin readies the folds' state for saving, and takes it from a checkpoint unless
// that is nil.
func (r *run[T]) begin(from *savedRun) error {
	r.stopping = optim.EarlyStopping{Patience: r.Settings.Patience, Maximize: !r.metric().Lower}
	k := &r.checkpointer
	k.arrays = checkpoint.Arrays{}
	for i, f := range r.folds {
		prefix := foldPrefix(r.Settings, i)
		addState(k.arrays, prefix, f.Model, f.Optimizer)
		if r.options.Dir == "" || !r.validates {
			continue
		}
		prefix += checkpoint.BestPrefix
		if err := errors.Join(addBest(r, prefix, f.Model.Params()), addBest(r, prefix, f.Model.State32())); err != nil {
			return err
		}
	}
	k.split = splitOf(k.arrays, r.folds[0].Model, r.folds[0].Optimizer)
	if k.split.Group = r.job(); from != nil {
		return r.restore(from)
	}
	return r.h.Sync() // Or the uploads would count as time of the first epoch.
}

// addBest makes room for the values that the parameters had in the best epoch.
func addBest[T, U dense.Float](r *run[T], prefix string, params []*nn.Param[U]) error {
	for _, p := range params {
		best, err := dense.Zeros[U](r.h, p.Value.Shape()...)
		r.own(best)
		if err != nil {
			return err
		}
		r.checkpointer.best = append(r.checkpointer.best, func() error { return dense.Copy(r.h, best, p.Value) })
		checkpoint.Add(r.checkpointer.arrays, prefix+p.Name, best)
	}
	return nil
}

// restore also brings back early stopping, whose state follows from the metrics.
func (r *run[T]) restore(c *savedRun) error {
	defer c.Close()
	if err := restore(r.h, r.checkpointer.split, r.checkpointer.arrays, c.file); err != nil {
		return errs.In(c.path, err)
	}
	r.epochs, r.stopping = nil, optim.EarlyStopping{Patience: r.Settings.Patience, Maximize: !r.metric().Lower}
	for _, e := range c.epochs {
		r.record(e)
	}
	r.checkpointer.saved, r.checkpointer.epochs = true, len(r.epochs)
	return r.h.Sync()
}

func (r *run[T]) keepBest() error {
	for _, keep := range r.checkpointer.best {
		if err := keep(); err != nil {
			return err
		}
	}
	return nil
}

func (r *run[T]) save() error {
	r.checkpointer.due = time.Time{}
	return r.saveIfDue()
}

// saveIfDue leaves that to rank 0 and its clock. The first call always saves.
func (r *run[T]) saveIfDue() error {
	if r.options.Dir == "" {
		return nil
	}
	due, err := r.job().Lead("deciding whether to save", func() ([]byte, error) {
		if time.Now().Before(r.checkpointer.due) {
			return nil, nil
		}
		return []byte{1}, nil
	})
	if err != nil || len(due) == 0 {
		return err
	}
	if err := r.shareFolds(); err != nil {
		return err
	}
	err = r.write()
	r.checkpointer.saved = r.checkpointer.saved || err == nil
	return err
}

func (r *run[T]) write() error {
	start := time.Now()
	err := r.checkpointer.split.Save((*core.Stream)(r.h), r.checkpointer.arrays, r.options.Dir, func(tensors map[string]tensorfile.Tensor) error {
		return writeCheckpoint(r.options.Dir, checkpointOf(tensors, r.options.Metadata), r.description, r.epochs)
	})
	if err != nil {
		return errs.In(fmt.Sprint("saving epoch ", len(r.epochs)), err)
	}
	r.checkpointer.epochs = len(r.epochs)
	r.checkpointer.due = time.Now().Add(cmp.Or(r.options.SaveEvery, max(10*time.Second, 20*time.Since(start))))
	return nil
}

// saveLastGood brings the checkpoint up to the last epoch before the run diverged,
// and says so in the error. A run repeats itself, so it does the epochs since the
// last save again, which costs less than a copy of the state in every epoch would.
func (r *run[T]) saveLastGood(divergence error) error {
	if !r.checkpointer.saved {
		return r.job().Shared(divergence)
	}
	good := len(r.epochs)
	c, err := r.fetchCheckpoint(r.readCheckpoint)
	if err == nil {
		err = r.restore(c)
	}
	for err == nil && len(r.epochs) < good {
		err = r.epoch()
	}
	if err == nil {
		err = r.save()
	}
	if err != nil {
		return fmt.Errorf("%w (%s keeps an earlier checkpoint)", divergence, r.options.Dir)
	}
	return r.job().Shared(fmt.Errorf("%w (%s keeps the checkpoint of epoch %d)", divergence, r.options.Dir, good))
}
