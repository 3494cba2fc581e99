package train_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/train"
)

func TestOneRunAtATimeUsesAFolder(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		dir, s := c.TempDir(), small("gcn", 2)
		result := classify(c, ring(), s, train.Options{Dir: dir, Progress: func(e train.Epoch) {
			_, err := try(c.Context(), c.H, ring(), s, train.Options{Dir: dir, Resume: e.Number == 1})
			wantError(c, err, handle.ErrArgument, "another run is using "+dir)
		}})
		_, err := try(c.Context(), c.H, ring(), s, train.Options{Dir: dir})
		wantError(c, err, handle.ErrArgument, "holds a checkpoint already")
		if left := must(os.ReadDir(dir)); len(left) != 2 || len(result.Epochs) != 2 {
			c.Errorf("%d epochs leave %v", len(result.Epochs), left)
		}
	})
}

func TestAModelLoadsACheckpoint(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		path := filepath.Join(c.TempDir(), "own.safetensors")
		first, second := newOwnModel[float32](c, 1, 5), newOwnModel[float32](c, 2, 5)
		want := first.weightsAfter(c, 3)
		c.Must(train.Save(c.H, path, first.Model, first.adam, nil))
		c.Must(second.Load(path))
		gputest.Equal(c, second.weight.Value, want)

		err := second.Load(filepath.Join(saved(c, nil, small("gin", 1)), checkpointFile))
		wantError(c, err, handle.ErrArgument, "a model for each fold")
	})
}

func TestAModelLoadsTheBestEpochOfARun(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		dir := c.TempDir()
		if result := classify(c, ring(), small("gcn", 30), train.Options{Dir: dir}); result.Best.Number == 30 {
			c.Fatal("the best epoch is the last")
		}
		m, path := nn.NewModel[float32](c.H, 1), filepath.Join(dir, checkpointFile)
		defer m.Close()
		tensors := must(tensorfile.Read(path)).Tensors
		for name, t := range tensors {
			if own, ok := strings.CutPrefix(name, "model."); ok {
				m.NewParam(own, nil, t.Shape...)
			}
		}
		c.Must(m.Load(path))
		for _, p := range m.Params() {
			gputest.Equal(c, p.Value, tensorfile.Values[float64](tensors["best."+p.Name]))
		}
	})
}

func TestARunReplacesNoFileOfTheUsers(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		for _, resume := range []bool{false, true} {
			options := train.Options{Dir: c.TempDir(), Resume: resume}
			if resume {
				options.Dir = saved(c, ring(), small("gcn", 2))
			}
			path := filepath.Join(options.Dir, "metrics.csv")
			own, _ := os.ReadFile(path)
			for _, text := range []string{"", "epoch,loss\n", string(own) + "my note\n"} {
				c.Must(os.WriteFile(path, []byte(text), 0o600))
				result, err := try(c.Context(), c.H, ring(), small("gcn", 3), options)
				if wantError(c, err, handle.ErrArgument, path+" is not a file of this run"); len(result.Epochs) > 0 || string(must(os.ReadFile(path))) != text {
					c.Errorf("it trains %d epochs, or replaces %q", len(result.Epochs), text)
				}
			}
			options.Force = true
			classify(c, ring(), small("gcn", 3), options)

			// A run that was killed between its two files leaves the table behind.
			lines := strings.SplitAfter(files(options.Dir)[1], "\n")
			c.Must(os.WriteFile(path, []byte(lines[0]+lines[1]), 0o600))
			classify(c, ring(), small("gcn", 4), train.Options{Dir: options.Dir, Resume: true})
		}
	})
}
