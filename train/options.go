package train

import (
	"time"

	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/sample"
)

// ErrDiverged is wrapped by the error of a run whose loss, outputs or weights have
// become NaN or infinite.
var ErrDiverged = errs.ErrDiverged

// Options say where a run is kept, who follows it and who shares its work. They change
// its outcome by rounding at most. The zero value saves nothing.
type Options struct {
	// Dir is a folder for checkpoint.safetensors and metrics.csv, made if it is
	// missing. Either file being there already is an error, unless Resume is set and they
	// are the run's own. So is a folder that another run is using.
	Dir string
	// Force lets the run replace files of those names that it did not write.
	Force bool
	// Resume goes on from the checkpoint in Dir. The data must be the same, and so
	// must the settings, but for Epochs and Patience. [Inspect] gives them.
	Resume bool
	// SaveEvery is the time between checkpoints. Zero stands for 10 seconds, or 20
	// times what a save takes if that is longer. There is also one after the first
	// epoch, and one when the run ends or is stopped.
	SaveEvery time.Duration
	// Metadata is kept in the checkpoint. Its keys must not start with "edgewise.".
	Metadata map[string]string
	// Place is where a run on sampled batches keeps the graph and the features.
	// With [sample.Host] the results of the layers in an evaluation stay there too.
	// Sparse features are always on the host, and only a batch's reach the device.
	Place sample.Place
	// Progress, if not nil, is called after each epoch, on the caller's goroutine.
	Progress func(Epoch)
	// Group shares the work among its ranks, which all make the call with the same
	// data and settings, on the same kind of device. Nil is one process.
	Group *dist.Group
	// ShardEmbeddings divides among those ranks the vectors that the nodes of a graph without features
	// learn, with the optimiser's state. It is for training on nodes with a Fanout, and changes only the rounding.
	ShardEmbeddings bool
}

// Epoch is the outcome of one pass over the training data. With folds its figures
// are the means over them.
type Epoch struct {
	// Number counts from 1.
	Number int
	// Loss is on the training data, with dropout and before each update.
	Loss float64
	// The accuracies are after the epoch, and from 0 to 1. That of an empty split
	// is NaN, as are both unless each node or graph has one class.
	ValAccuracy, TestAccuracy float64
	// The scores are in the run's metric, and NaN for a split that has none.
	ValScore, TestScore float64
}

// Result is the outcome of a run.
type Result struct {
	// Epochs are all that were completed, also before the run was resumed.
	Epochs []Epoch
	// Metric names the score of the epochs.
	Metric string
	// Baseline is the score without a model: that of the commonest class or of the mean. It
	// is on the test split, or without one on the validation split.
	Baseline float64
	// Best is the first epoch with the best validation score, or the last if
	// there is no validation split. Its TestScore is the one to report.
	Best Epoch
	// Last is the last epoch that was completed.
	Last Epoch
	// EpochTime is the mean wall time of this call's epochs, for each fold, until
	// the loss has been read. It leaves out evaluating and saving.
	EpochTime time.Duration
}
