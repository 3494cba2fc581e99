package main

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/train"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// succeed returns the output of a call that must succeed.
func TestSampledRelations(t *testing.T) {
	inFiles(t, "edges.csv: source,target,relation / 0,1,a / 1,2,b / 2,3,a / 3,0,b", "nodes.csv: node,label,split / 0,x,train / 1,y,train / 2,x,val / 3,y,test")
	const start = "train -device cpu -data . -fanout 2,2 -epochs 1 -json "
	for flags, want := range map[string]string{"": `"rgcn"`, "-place device": `"sage"`} {
		if report := succeed(t, start+flags); !strings.Contains(report, want) {
			t.Errorf("with %q the model is not %s: %s", flags, want, report)
		}
	}
}

func succeed(t testing.TB, args string) string {
	t.Helper()
	code, stdout, stderr := edgewise(t.Context(), strings.Fields(args)...)
	if code != 0 {
		t.Fatalf("%s exits with %d: %s", args, code, stderr)
	}
	return stdout
}

func wantFailure(t testing.TB, args, want string) {
	t.Helper()
	if code, stdout, stderr := edgewise(t.Context(), strings.Fields(args)...); code != 1 || stdout != "" || !strings.Contains(stderr, want) {
		t.Errorf("%s exits with %d, and prints %q and %q; want %q", args, code, stdout, stderr, want)
	}
}

func TestEveryModelRunsWithoutData(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		c.Chdir(c.TempDir())
		for _, model := range train.Models() {
			flags, want, lines := "", "node,label,probability,probability_", 2001
			if model == "gin" {
				flags, want, lines = " -folds 2", "graph,label,probability,probability_", 241
			}
			succeed(c, "train -epochs 1 -layers 1 -model "+model+" -out "+model+" -device "+c.H.Backend().String()+flags)
			if got := succeed(c, "predict -device cpu -checkpoint "+model); !strings.HasPrefix(got, want) || strings.Count(got, "\n") != lines {
				c.Errorf("%s predicts %.100q", model, got)
			}
		}
	})
}

func TestEachSettingHasAFlag(t *testing.T) {
	inFolder(t)
	succeed(t, "train -device cpu -data tiny -out run -model gat -dtype bf16 -seed 0 -scaling none -layers 3 -hidden 4 -heads 2 -dropout 0 "+
		"-optimizer sgd -rate 0.25 -weight-decay 0 -schedule cosine -clip 2 -epochs 5")
	want := train.Settings{
		Model: "gat", DType: "bf16", Scaling: "none", Layers: 3, Hidden: 4, Heads: 2,
		Optimizer: "sgd", Rate: 0.25, Schedule: "cosine", Clip: 2, Epochs: 5,
	}
	if got := must(train.Inspect("run")).Settings; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	help := succeed(t, "help train")
	for _, field := range recipe.Fields {
		if !strings.Contains(strings.ReplaceAll(help, "\n", " "), "   -"+field.Name+" ") {
			t.Errorf("%s has no flag", field.Name)
		}
	}
}

func TestOutResumeAndPredict(t *testing.T) {
	inFolder(t)
	names := []string{`=HYPERLINK("x"), y`, "-2", "@a"}
	if err := errors.Join(
		os.WriteFile("tiny/nodes.csv", []byte("node,label,split\n0,\"=HYPERLINK(\"\"x\"\"), y\",train\n1,-2,train\n2,@a,train\n"), 0o644),
		os.CopyFS("new", os.DirFS("tiny")), os.Remove("new/nodes.csv"),
	); err != nil {
		t.Fatal(err)
	}
	const call = "train -device cpu -data tiny -out run "
	succeed(t, call+"-model sage -directed -dropout 0 -epochs 20")
	wantFailure(t, call, "holds a checkpoint already")
	wantFailure(t, call+"-resume -hidden 3", "hidden is 3, and the checkpoint was trained with 16")
	wantFailure(t, call+"-resume -model gcn", "model is gcn")
	wantFailure(t, call+"-resume -directed=false", "other data")
	if got := succeed(t, call+"-resume -epochs 60"); !strings.Contains(got, "epoch 60 of 60") {
		t.Errorf("resuming prints %q", got)
	}
	if metrics := must(csv.NewReader(strings.NewReader(content("run/metrics.csv"))).ReadAll()); len(metrics) != 61 || metrics[60][0] != "60" || metrics[60][2] != "" {
		t.Errorf("the metrics are %q", metrics)
	}
	if _, err := png.Decode(strings.NewReader(content("run/curves.png"))); err != nil {
		t.Error(err)
	}

	rows := must(csv.NewReader(strings.NewReader(succeed(t, "predict -checkpoint run -data new"))).ReadAll())
	for node, want := range []string{"'" + names[0], names[1], "'" + names[2]} {
		if row := rows[node+1]; row[0] != strconv.Itoa(node) || row[1] != want || must(strconv.ParseFloat(row[2], 64)) < 0.5 {
			t.Errorf("got %q, want %q", row, want)
		}
	}
	wantFailure(t, "predict -checkpoint run -data bare", "has 0 features, and the model was trained on 2")

	// With more layers, the running statistics of so few nodes make the prediction a matter of the seed.
	succeed(t, "train -device cpu -data tu -model gin -layers 1 -folds 1 -epochs 60 -out gin")
	if got := succeed(t, "predict -checkpoint gin -data tu"); !strings.Contains(got, "\n1,1,") || !strings.Contains(got, "\n2,-1,") {
		t.Errorf("gin predicts %q", got)
	}
}

func content(path ...string) string { return string(must(os.ReadFile(filepath.Join(path...)))) }

const childArgs = "EDGEWISE_TEST_CHILD"

// TestChild is the command, in a process that another test starts.
func TestChild(t *testing.T) {
	args, ok := os.LookupEnv(childArgs)
	if !ok {
		t.Skip("runs only as a child of another test")
	}
	os.Args = append(os.Args[:1], strings.Fields(os.ExpandEnv(args))...)
	main()
}

func TestSignals(t *testing.T) {
	if runtime.GOOS == "windows" || testing.Short() {
		t.Skip("sends signals to child processes")
	}
	gputest.Run(t, func(c *gputest.Case) {
		for signal, flags := range map[syscall.Signal]string{
			syscall.SIGINT:  "-model gcn",
			syscall.SIGTERM: "-model gat -heads 2 -dtype bf16",
			syscall.SIGKILL: "-model gin -layers 1 -hidden 8 -folds 2 -batch 50 -save-every 1ns", // likely in the middle of a save
		} {
			c.Chdir(c.TempDir())
			call := "train -device " + c.H.Backend().String()
			stderr, code := stopChild(c, call+" -out parts -epochs 100000000 "+flags, signal)
			if signal != syscall.SIGKILL && (code != 1 || !strings.Contains(stderr, "-resume goes on")) {
				c.Errorf("on %v it exits with %d: %s", signal, code, stderr)
			}
			done := strconv.Itoa(len(must(train.Inspect("parts")).Epochs))
			if signal != syscall.SIGKILL && !strings.Contains(stderr, "stopped after "+done+" of") {
				c.Errorf("the checkpoint has %s epochs: %s", done, stderr)
			}
			epochs := " -epochs " + strconv.Itoa(must(strconv.Atoi(done))+2)
			succeed(c, call+" -out parts -resume"+epochs)
			if left := must(os.ReadDir("parts")); len(left) != 3 {
				c.Errorf("after %v and resuming the folder has %v", signal, left)
			}
			succeed(c, call+" -out whole "+flags+epochs)
			for _, name := range []string{"checkpoint.safetensors", "metrics.csv", curvesFile} {
				if content("parts", name) != content("whole", name) {
					c.Errorf("after %v and %s epochs, %s differs", signal, done, name)
				}
			}
		}
	})
}

// stopChild signals the command soon after its first epoch.
func stopChild(c *gputest.Case, args string, signal os.Signal) (stderr string, code int) {
	child := exec.CommandContext(c.Context(), must(os.Executable()), "-test.run=^TestChild$")
	child.Env = append(os.Environ(), childArgs+"="+args)
	log := bufio.NewReader(must(child.StderrPipe()))
	c.Must(child.Start())
	for !strings.Contains(stderr, "\nepoch 1/") {
		line, err := log.ReadString('\n')
		if stderr += line; err != nil {
			c.Fatalf("the child ends with %v: %s", child.Wait(), stderr)
		}
	}
	time.Sleep(20 * time.Millisecond) // Any moment must do.
	c.Must(child.Process.Signal(signal))
	stderr += string(must(io.ReadAll(log)))
	_ = child.Wait() // The code tells.
	return stderr, child.ProcessState.ExitCode()
}

// writeMolecules writes a set in the TU layout, of paths of 1 to 4 nodes.
func writeMolecules(t *testing.T, dir string, graphs int) {
	var edges, members, labels []byte
	node := 0
	for graph := range graphs {
		for k := range 1 + graph%4 {
			if node++; k > 0 {
				edges = fmt.Appendf(edges, "%d, %d\n%[2]d, %[1]d\n", node-1, node)
			}
			members = fmt.Appendln(members, graph+1)
		}
		labels = fmt.Appendln(labels, graph%2)
	}
	if err := os.CopyFS(dir, fstest.MapFS{"T_A.txt": {Data: edges}, "T_graph_indicator.txt": {Data: members}, "T_graph_labels.txt": {Data: labels}}); err != nil {
		t.Fatal(err)
	}
}

// A quarter of the graphs are single nodes. The last batch has one graph, or all do.
func TestABatchOfAnySizeTrains(t *testing.T) {
	t.Chdir(t.TempDir())
	writeMolecules(t, "odd", 37)
	gputest.Run(t, func(c *gputest.Case) {
		for _, flags := range []string{"-folds 1 -batch 36 -epochs 20", "-folds 1 -batch 1 -epochs 2", "-folds 2 -batch 1 -epochs 1 -dtype bf16", "-layers 1 -epochs 2"} {
			fields := report(c, strings.Fields("train -model gin -data odd -json -device "+c.H.Backend().String()+" "+flags)...)
			if _, finite := fields["final_loss"].(float64); !finite {
				c.Errorf("with %s the report is %v", flags, fields)
			}
		}
	})
}

func TestOutReplacesNoFileOfTheUsers(t *testing.T) {
	inFolder(t)
	const call = "train -device cpu -data tiny -out run -epochs 2"
	must(0, os.Mkdir("run", 0o755))
	for _, flags := range []string{"", " -resume"} {
		for _, name := range []string{"run/metrics.csv", "run/" + curvesFile} {
			own, _ := os.ReadFile(name)
			mine := strings.Replace(string(own), "e", "E", 1) + strings.Repeat("mine\n", 1-min(len(own), 1))
			writeFiles(t, map[string]string{name: mine})
			if code, _, stderr := edgewise(t.Context(), strings.Fields(call+flags)...); code != 1 || !strings.Contains(stderr, filepath.FromSlash(name)) ||
				!strings.Contains(stderr, "-force") || strings.Contains(stderr, "\nepoch") || content(name) != mine {
				t.Errorf("with the user's %s%s it exits with %d: %s", name, flags, code, stderr)
			}
			if succeed(t, call+flags+" -force"); content(name) == mine {
				t.Errorf("-force leaves %s", name)
			}
			if flags == "" && name == "run/metrics.csv" {
				must(0, errors.Join(os.RemoveAll("run"), os.Mkdir("run", 0o755)))
			}
		}
	}
	// A picture from version 1 has no signature.
	writeFiles(t, map[string]string{"run/" + curvesFile: string(must(drawCurves(recipe.Accuracy, must(train.Inspect("run")).Epochs)))})
	succeed(t, call+" -resume")
}
