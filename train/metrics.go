package train

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// checkMetricsFile refuses a file that is not the table of c, which may be nil. The table can
// lag behind, since it is written after the checkpoint.
func checkMetricsFile(dir string, c *savedRun) error {
	path := filepath.Join(dir, metricsFile)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var own strings.Builder
	if c != nil {
		_ = c.writeMetrics(&own, c.epochs) // A builder takes every write.
	}
	if err == nil && info.Mode().IsRegular() && info.Size() <= int64(own.Len()) {
		if text, _ := os.ReadFile(path); strings.HasSuffix(string(text), "\n") && strings.HasPrefix(own.String(), string(text)) {
			return nil
		}
	}
	return errs.Argument("%s is not a file of this run: move it, choose another folder, or replace it with -force (Options.Force)", path)
}

// figures returns those of e, in the order of [description.figureNames].
func (e *Epoch) figures() []*float64 {
	return []*float64{&e.Loss, &e.ValAccuracy, &e.TestAccuracy, &e.ValScore, &e.TestScore}
}

// figureNames names the figures that a run stores of each epoch. Scores that are the accuracies are left out.
func (d *description) figureNames() []string {
	names := []string{"loss", "val_accuracy", "test_accuracy"}
	if d.Metric != recipe.Accuracy || d.task().Name != dataset.Classify {
		names = append(names, "val_score", "test_score")
	}
	return names
}

func (d *description) writeMetrics(w io.Writer, epochs []Epoch) error {
	names, buffered := d.figureNames(), bufio.NewWriter(w)
	_, _ = fmt.Fprintln(buffered, "epoch,"+strings.Join(names, ",")) // Flush reports a failure.
	for _, e := range epochs {
		cells := []string{strconv.Itoa(e.Number)}
		for _, v := range e.figures()[:len(names)] {
			cells = append(cells, strings.TrimPrefix(strconv.FormatFloat(*v, 'g', -1, 64), "NaN"))
		}
		_, _ = fmt.Fprintln(buffered, strings.Join(cells, ","))
	}
	return buffered.Flush()
}
