package train

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// openCheckpoint checks all but the data, which each rank does.
func (r *run[T]) openCheckpoint() (*savedRun, error) {
	c, err := r.readCheckpoint()
	if err != nil {
		return nil, err
	}
	switch err = r.Settings.CheckResumes(c.Settings); {
	case err != nil:
	case len(c.epochs) > r.Settings.Epochs:
		err = errs.Argument("epochs is %d, and the checkpoint has completed %d", r.Settings.Epochs, len(c.epochs))
	case !r.options.Force:
		err = checkMetricsFile(r.options.Dir, c)
	}
	return c, errs.In("resuming "+r.options.Dir, err)
}

// adopt has the run go on as c describes it, unless its data is refused.
func (r *run[T]) adopt(c *savedRun) error {
	refusal := r.matchData(&c.description)
	if errors.Is(refusal, errs.ErrShape) {
		refusal = errOtherData
	}
	refusals, err := r.job().Gather("comparing the data with the checkpoint", fmt.Sprint(refusal))
	if err != nil {
		return err
	}
	if refusal != nil {
		err = fmt.Errorf("resuming %s: the checkpoint was trained on other data: %w", r.options.Dir, refusal)
		if len(slices.Compact(refusals)) == 1 { // The ranks' digests agree, but their names may not.
			return r.job().Shared(err)
		}
		return err
	}
	settings, prior := r.Settings, r.Prior // Version 1 has no prior, which follows from the data.
	r.description = c.description
	r.Settings, r.Prior = settings, prior
	if len(c.epochs) > 0 { // Its metric need not be the one that would be chosen now.
		r.validates = !math.IsNaN(c.epochs[0].ValScore)
	}
	return nil
}

var errOtherData = errs.Argument("its edges, features, labels or splits differ")
