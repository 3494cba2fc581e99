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

	"github.com/edgewise-go/edgewise/internal/errs"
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
		_ = writeMetrics(&own, c.epochs) // A builder takes every write.
	}
	if err == nil && info.Mode().IsRegular() && info.Size() <= int64(own.Len()) {
		if text, _ := os.ReadFile(path); strings.HasSuffix(string(text), "\n") && strings.HasPrefix(own.String(), string(text)) {
			return nil
		}
	}
	return errs.Argument("%s is not a file of this run: move it, choose another folder, or replace it with -force (Options.Force)", path)
}

func writeMetrics(w io.Writer, epochs []Epoch) error {
	cell := func(v float64) string { return strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "NaN") }
	buffered := bufio.NewWriter(w)
	_, _ = buffered.WriteString("epoch,loss,val_accuracy,test_accuracy\n") // Flush reports a failure.
	for _, e := range epochs {
		_, _ = fmt.Fprintf(buffered, "%d,%s,%s,%s\n", e.Number, cell(e.Loss), cell(e.ValAccuracy), cell(e.TestAccuracy))
	}
	return buffered.Flush()
}
