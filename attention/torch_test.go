//go:build gpu

package attention_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"os/exec"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// torchProblem is a case that we have computed, for testdata/pytorch.py to repeat.
type torchProblem struct {
	DType   string         `json:"dtype"`
	Score   string         `json:"score"`
	Rows    []int32        `json:"rows"`
	Cols    []int32        `json:"cols"`
	Tensors map[string]any `json:"tensors"`

	name      string
	ours      namedValues
	tolerance float64 // of the difference over PyTorch's result, in the 2-norm and the ∞-norm
}

func TestAgreesWithPyTorch(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		graph := ofGraph("directed", sparsetest.Scattered(300, sparsetest.Cycle(200, 3, 0, 17, 1, 8, 150)...))
		onGraph := func(score scoring, width int) torchProblem {
			return problemForTorch[float32](c, 1e-5, testCase{
				mask: graph, items: []int{4}, width: width, valueWidth: 32, score: score, layout: gputest.Permuted,
			})
		}
		problems := []torchProblem{
			onGraph(scoring{}, 32), onGraph(gatScoring, 1), onGraph(gatv2Scoring, 32),
			// Four roundings of 2⁻⁸, since both sides round their results and the probabilities.
			problemForTorch[half.BFloat16](c, 1.0/64, testCase{
				mask: windowOf(300, 300, 99, 0), items: []int{6}, keyHeads: 2, width: 64, valueWidth: 64, bias: true,
			}),
		}
		for i, theirs := range askTorch(c, problems) {
			p := problems[i]
			for _, name := range slices.Sorted(maps.Keys(p.ours)) {
				got, want := p.ours[name], theirs[name]
				if len(got) != len(want) {
					c.Fatalf("%s: %s has %d elements, and PyTorch's %d", p.name, name, len(got), len(want))
				}
				for _, norm := range []float64{2, math.Inf(1)} {
					if e := floats.Distance(got, want, norm) / floats.Norm(want, norm); e > p.tolerance || math.IsNaN(e) {
						c.Errorf("%s: %s differs by %.3g in the %v-norm, and the limit is %.3g", p.name, name, e, norm, p.tolerance)
					}
				}
			}
		}
	})
}

func problemForTorch[T dense.Float](c *gputest.Case, tolerance float64, tc testCase) torchProblem {
	a := prepare(c, tc, map[string]*dense.Tensor[T]{})
	c.Call(a.forward())
	c.Call(a.backward())
	p := torchProblem{
		DType: num.TypeOf[T]().String(), Score: cmp.Or(tc.score.name, "dot"), Rows: tc.mask.Row, Cols: tc.mask.Col,
		Tensors: map[string]any{}, name: tc.String(), ours: namedValues{}, tolerance: tolerance,
	}
	for name, t := range a.tensors {
		switch name {
		case "q", "k", "v", "bias", "weights", "dOut":
			p.Tensors[name] = map[string]any{"shape": t.Shape(), "values": gputest.Values(c, t)}
		default:
			p.ours[name] = gputest.Values(c, t)
		}
	}
	return p
}

// askTorch returns the results of each problem, or skips the test.
func askTorch(c *gputest.Case, problems []torchProblem) (results []namedValues) {
	const unavailable = 77 // the script's exit code
	request, err := json.Marshal(problems)
	c.Must(err)
	var log bytes.Buffer
	python := exec.Command("python3", "testdata/pytorch.py")
	python.Env = append(os.Environ(), "CUDA_FORCE_PTX_JIT=0") // That setting is for our kernels.
	python.Stdin, python.Stderr = bytes.NewReader(request), &log
	answer, err := python.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound) || python.ProcessState.ExitCode() == unavailable:
		c.Skipf("there is no python3 with PyTorch and PyG on a GPU (%v): %s", err, &log)
	case err != nil:
		c.Fatalf("%v: %s", err, &log)
	}
	if c.Must(json.Unmarshal(answer, &results)); len(results) != len(problems) {
		c.Fatalf("there are %d results for %d problems", len(results), len(problems))
	}
	return results
}
