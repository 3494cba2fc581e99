package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

func edgewise(ctx context.Context, args ...string) (code int, stdout, stderr string) {
	var out, log strings.Builder
	code = cli.Main(ctx, commands, args, &out, &log)
	return code, out.String(), log.String()
}

// report returns the JSON of a call that must succeed.
func report(t testing.TB, args ...string) (fields map[string]any) {
	t.Helper()
	code, stdout, stderr := edgewise(t.Context(), args...)
	if err := json.Unmarshal([]byte(stdout), &fields); code != 0 || err != nil {
		t.Fatalf("%v exits with %d, and prints %q and %q", args, code, stdout, stderr)
	}
	return fields
}

const header = "%%MatrixMarket matrix coordinate real general\n"

// inFolder makes a new folder with a few files the current one.
func inFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	edges, nodes := header+"3 3 1\n1 2 1\n", "node,label,split\n0,0,train\n1,1,train\n2,1,test\n"
	for name, text := range map[string]string{
		"m.mtx": header + "2 3 3\n1 1 1.5\n2 3 2\n1 1 1\n", "-inf.mtx": header + "1 1 1\n1 1 -inf\n", "bad.mtx": header + "1 1 1\n2 1 1\n",
		"tiny/edges.mtx": edges, "tiny/nodes.csv": nodes, "tiny/features.mtx": header + "3 2 2\n1 1 1\n2 2 1\n",
		"bare/edges.mtx": edges, "bare/nodes.csv": nodes, "tu/T_A.txt": "1, 2\n3, 4\n", "tu/T_graph_indicator.txt": "1\n1\n2\n2\n2\n", "tu/T_graph_labels.txt": "1\n-1\n",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestExitCodesAndStreams(t *testing.T) {
	inFolder(t)
	for _, test := range []struct {
		args           string
		code           int
		stdout, stderr string // part of it, or empty for nothing at all
	}{
		{"", 2, "", "Usage: edgewise COMMAND"},
		{"-h", 0, "info [FILE]", ""},
		{"help train", 0, "-epochs number", ""},
		{"info m.mtx -h", 0, "Usage: edgewise info [FILE]", ""},
		{"trian", 2, "", `unknown command "trian"`},
		{"info", 0, "default device: ", ""},
		{"info m.mtx", 0, "rows        2\ncols        3\nentries     2\nsum         4.5\n", ""},
		{"info m.mtx -json", 0, `{"rows":2,"cols":3,"entries":2,"sum":4.5,`, ""},
		{"info -json -- -inf.mtx", 0, `"sum":"-Infinity"`, ""},
		{"info m.mtx bad.mtx", 2, "", `unexpected argument "bad.mtx"`},
		{"info bad.mtx", 1, "", "bad.mtx"},
		{"info missing.mtx", 1, "", "missing.mtx"},
		{"train tiny", 2, "", `unexpected argument "tiny"`},
		{"train -speed 1", 2, "", "not defined: -speed"},
		{"train -rate 0", 2, "", "-rate is 0"},
		{"train -dtype f16", 2, "", `-dtype is "f16"`},
		{"train -bases 0", 2, "", "-bases does not apply to gcn"},
		{"train -model gin -patience 3", 2, "", "-patience does not apply to gin"},
		{"train -model rgcn -data tiny -directed", 2, "", "-directed does not apply"},
		{"train -model gin -fanout 5,5", 2, "", "-fanout does not apply to gin"},
		{"train -fanout 5,5 -layers 3", 2, "", "for 2 layers, and layers is 3"},
		{"train -fanout 5,none", 2, "", "a number from 1, or all"},
		{"train -data tiny -shard", 2, "", "-shard needs -data and -fanout"},
		{"train -fanout 5 -batch 0", 2, "", "-batch is 0"},
		{"train -batch 64", 2, "", "without a fanout"},
		{"train -place host", 2, "", "-place needs -fanout"},
		{"train -fanout 5 -place disk", 2, "", "auto, device or host"},
		{"train -memory 6", 2, "", "such as 6GiB"},
		{"train -device cpu -memory 10KiB", 1, "", "out of memory"},
		{"train -resume", 2, "", "need -out"},
		{"train -resume -out tiny", 1, "", "tiny holds no checkpoint"},
		{"train -device cpu -data tiny -out m.mtx", 1, "", "m.mtx"},
		{"train -device cpu -data tu -model gcn", 1, "", "the models for them are gin, mlp"},
		{"train -device cpu -data tiny -model gin", 1, "", "holds one graph"},
		{"train -device cpu -data bare -epochs 2", 0, "(epoch 2 of 2)", "0 features"},
		{"predict -data tiny", 2, "", "-checkpoint is missing"},
		{"predict -checkpoint tiny", 1, "", "tiny holds no checkpoint"},
		{"train -epochs 0", 2, "", "from 1"},
		{"train -seed -1", 2, "", "-seed"},
		{"train -model cnn", 2, "", `unknown model "cnn"`},
		{"train -task cluster", 2, "", `unknown task "cluster"`},
		{"train -task regress", 2, "", "need -data"},
		{"train -metric r2", 2, "", `-metric is "r2", which is not one of`},
		{"train -metric rmse", 2, "", "the task classify has"},
		{"train -device tpu", 2, "", "auto, cpu or cuda"},
		{"train -device cpu -data missing", 1, "", "missing"},
		{"train -device cpu -data tiny -rate 3e38", 1, "", "training diverged"},
		{"train -device cpu -data tiny", 0, "(epoch 200 of 200)\nwithout a model      0.000 (by the commonest class)\nvalidation accuracy  none", "\nepoch 180/200  loss"},
		{"train -device cpu -data tiny -json", 0, `"val_accuracy":"NaN"`, "device: cpu"},
	} {
		code, stdout, stderr := edgewise(t.Context(), strings.Fields(test.args)...)
		shows := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
		if code != test.code || !shows(stdout, test.stdout) || !shows(stderr, test.stderr) || strings.Contains(stderr, "\r") {
			t.Errorf("edgewise %s exits with %d, and prints %q and %q; want %+v", test.args, code, stdout, stderr, test)
		}
	}
}

func TestTrain(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		device := c.H.Backend().String()
		train := func(seed string) map[string]any {
			return report(c, "train", "-json", "-epochs", "3", "-device", device, "-seed", seed)
		}
		first, again, other := train("7"), train("7"), train("8")
		if first["device"] != device || first["epochs"] != 3.0 {
			c.Errorf("got %v", first)
		}
		for _, name := range []string{"val_accuracy", "test_accuracy", "final_loss", "epoch_ms"} {
			if v, _ := first[name].(float64); v <= 0 || v > 1 && strings.HasSuffix(name, "accuracy") {
				c.Errorf("%s is %v", name, first[name])
			}
		}
		if loss := "final_loss"; first[loss] != again[loss] || first[loss] == other[loss] {
			c.Errorf("seeds 7, 7 and 8 give %v, %v and %v", first[loss], again[loss], other[loss])
		}
	})
}

func TestInterrupt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if code, stdout, stderr := edgewise(ctx, "train", "-device", "cpu"); code != 1 || stdout != "" || !strings.Contains(stderr, "stopped after 0 of 200") {
		t.Errorf("it exits with %d, and prints %q and %q", code, stdout, stderr)
	}
}

func TestInfoNamesTheDefaultDevice(t *testing.T) {
	h, err := handle.New(handle.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	if got := report(t, "info", "-json"); got["device"] != h.Backend().String() || got["reason"] != h.Info().Reason {
		t.Errorf("got %v, and the default is %v: %s", got, h.Backend(), h.Info().Reason)
	}
	// A GPU that was asked for and is missing is a failure, not a reason to use the CPU.
	code, _, stderr := edgewise(t.Context(), "train", "-device", "cuda", "-epochs", "1")
	if want := map[handle.Backend]int{handle.CPU: 1, handle.CUDA: 0}[h.Backend()]; code != want {
		t.Errorf("-device cuda exits with %d, want %d: %s", code, want, stderr)
	}
}

func TestLostOutputIsAFailure(t *testing.T) {
	_, closed := io.Pipe()
	if err := closed.Close(); err != nil {
		t.Fatal(err)
	}
	if code := cli.Main(t.Context(), commands, []string{"info"}, closed, io.Discard); code != 1 {
		t.Errorf("it exits with %d", code)
	}
}
