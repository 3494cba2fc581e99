package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/internal/testing/mpitest"
	"github.com/edgewise-go/edgewise/train"
)

// trainOn returns the command that trains on so many ranks. In flags, $RANK is the rank.
func trainOn(c *gputest.Case, ranks int, flags string) *exec.Cmd {
	job := mpitest.Command(c, ranks, "TestChild")
	flags = strings.ReplaceAll(flags, "$RANK", "${OMPI_COMM_WORLD_RANK}")
	job.Env = append(job.Env, childArgs+"=train -device "+c.H.Backend().String()+" "+flags)
	return job
}

func succeedOn(c *gputest.Case, ranks int, flags string) string {
	c.Helper()
	output, err := trainOn(c, ranks, flags).CombinedOutput()
	if err != nil {
		c.Fatalf("%d ranks with %s end with %v:\n%s", ranks, flags, err, output)
	}
	return string(output)
}

// wantSameRun compares the weights, the losses and the scores of two runs' folders.
func wantSameRun(c *gputest.Case, got, want string, tolerance float64) {
	c.Helper()
	read := func(dir string) map[string]tensorfile.Tensor {
		return must(tensorfile.Read(filepath.Join(dir, "checkpoint.safetensors"))).Tensors
	}
	tensors, worst := read(got), 0.0
	for name, t := range read(want) {
		if strings.Contains(name, "model.") {
			values := tensorfile.Values[float64](tensors[name])
			for i, v := range tensorfile.Values[float64](t) {
				worst = max(worst, math.Abs(values[i]-v)/max(1, math.Abs(v)))
			}
		}
	}
	epochs := must(train.Inspect(got)).Epochs
	for i, e := range must(train.Inspect(want)).Epochs {
		worst = max(worst, math.Abs(epochs[i].Loss-e.Loss)/max(1, e.Loss))
		for _, score := range [][2]float64{{epochs[i].ValScore, e.ValScore}, {epochs[i].TestScore, e.TestScore}} {
			if !math.IsNaN(score[0]) || !math.IsNaN(score[1]) {
				worst = max(worst, math.Abs(score[0]-score[1])/max(1, score[1]))
			}
		}
	}
	if c.Logf("they differ by %.2g", worst); !(worst <= tolerance) {
		c.Errorf("%s and %s differ by more than %g", got, want, tolerance)
	}
}

// Adam would hide a gradient of the wrong scale.
const bySGD = " -optimizer sgd -rate 0.1 "

func TestRanksGiveTheWeightsOfOneProcess(t *testing.T) {
	inFolder(t)
	writeMolecules(t, "odd", 37)
	writeAnswers(t)
	gputest.Run(t, func(c *gputest.Case) {
		for _, test := range []struct {
			name      string
			ranks     int
			flags     string
			tolerance float64
		}{
			// There are 200 training nodes, so the last batch leaves a rank without any.
			{"sampled sage", 2, "-model sage -fanout 4,3 -batch 199 -epochs 3" + bySGD, 1e-5},
			{"sampled gcn", 3, "-model gcn -fanout 4,3 -batch 11 -place host -epochs 2" + bySGD, 1e-5},
			{"sampled gat", 2, "-model gat -heads 2 -fanout 4,3 -batch 199 -epochs 2" + bySGD, 1e-5},
			{"sampled gat on 3", 3, "-model gat -heads 2 -fanout 4,3 -batch 199 -epochs 2" + bySGD, 1e-5},
			{"sampled gatv2", 2, "-model gatv2 -heads 2 -fanout 4,3 -batch 199 -epochs 2" + bySGD, 1e-5},
			{"sampled gatv2 on 3", 3, "-model gatv2 -heads 2 -fanout 4,3 -batch 199 -epochs 2" + bySGD, 1e-5},
			{"sampled transformer", 2, "-model transformer -heads 2 -fanout 4,3 -batch 199 -epochs 2" + bySGD, 1e-5},
			{"sampled transformer on 3", 3, "-model transformer -heads 2 -fanout 4,3 -batch 199 -epochs 2" + bySGD, 1e-5},
			{"sampled relations", 3, "-data tiny -model rgcn -fanout 2,2 -batch 2 -epochs 2" + bySGD, 1e-5},
			{"sampled maximum", 3, "-model sage -aggregator max -fanout 4,3 -batch 199 -epochs 2" + bySGD, 1e-5},
			{"embeddings", 3, "-data bare -model sage -fanout 1 -batch 2 -clip 0.1 -epochs 3" + bySGD, 1e-5},
			{"whole graph", 3, "-model gat -heads 2 -epochs 5" + bySGD, 1e-5},
			{"links", 3, "-data classify -task link -metric mrr -epochs 2" + bySGD, 1e-5},
			{"sampled links", 3, "-data classify -task link -model sage -fanout 2,2 -batch 2 -epochs 1" + bySGD, 1e-5},
			{"class weights", 2, "-data classify -fanout 2,2 -batch 23 -epochs 2" + bySGD, 1e-5},
			{"unknown labels", 3, "-data multilabel -task multilabel -epochs 3" + bySGD, 1e-5},
			{"unknown targets", 2, "-data regress -task regress -fanout 2 -batch 23 -rate 0.01 -optimizer sgd -epochs 2", 1e-5},
			{"empty share", 3, "-data tiny -epochs 5" + bySGD, 1e-5},
			{"bfloat16", 2, "-data tiny -dtype bf16 -epochs 5" + bySGD, 1.0 / 64},
			{"folds", 2, "-model gin -data odd -folds 3 -layers 2 -batch 5 -epochs 3", 0},
			{"ten folds", 3, "-model gin -data odd -layers 1 -batch 12 -epochs 2", 0},
			{"fewer folds than ranks", 3, "-model gin -data tu -folds 1 -layers 1 -epochs 3", 0},
		} {
			c.Run(test.name, func(c *gputest.Case) {
				one, many := c.TempDir(), c.TempDir()
				output := succeedOn(c, test.ranks, test.flags+" -json -out "+many)
				if strings.Count(output, fmt.Sprintf(`"ranks":%d`, test.ranks)) != 1 || strings.Count(output, "epoch 1/") != 1 {
					c.Errorf("the job prints %q", output)
				}
				if noted := strings.Contains(output, "only -fanout"); noted == (strings.Contains(test.flags, "-fanout") || strings.Contains(test.flags, "gin")) {
					c.Errorf("the note on -fanout is missing or out of place: %s", output)
				}
				if strings.Contains(output, "only 1 of the 3 ranks") != strings.Contains(test.flags, "-folds 1") {
					c.Errorf("the note on idle ranks is missing or out of place: %s", output)
				}
				succeed(c, "train -device "+c.H.Backend().String()+" "+test.flags+" -out "+one)
				if wantSameRun(c, many, one, test.tolerance); test.tolerance == 0 && content(many, "checkpoint.safetensors") != content(one, "checkpoint.safetensors") {
					c.Error("the checkpoints differ")
				}
			})
		}
	})
}

// startJob returns the output of a job up to its first epoch, and a reader of the rest.
func startJob(c *gputest.Case, job *exec.Cmd) (output string, rest io.Reader) {
	log := bufio.NewReader(must(job.StdoutPipe()))
	job.Stderr = job.Stdout
	c.Must(job.Start())
	for !strings.Contains(output, "epoch 1/") {
		line, err := log.ReadString('\n')
		if output += line; err != nil {
			c.Fatalf("the job ends with %v: %s", job.Wait(), output)
		}
	}
	return output, log
}

// signalRank signals rank 1 of a job that has done an epoch, and returns its output.
func signalRank(c *gputest.Case, job *exec.Cmd, signal os.Signal) (output string) {
	output, log := startJob(c, job)
	_, rest, _ := strings.Cut(output, "rank 1 is process ")
	c.Must(must(os.FindProcess(must(strconv.Atoi(strings.Fields(rest)[0])))).Signal(signal))
	output += string(must(io.ReadAll(log)))
	if job.Wait() == nil {
		c.Errorf("the job succeeds: %s", output)
	}
	return output
}

// Each rank is given a folder of its own, as on machines that share no files.
func TestAKilledRankEndsTheJobAndItResumes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for signal, flags := range map[syscall.Signal]string{
			syscall.SIGKILL: "-model sage -fanout 4,3 -batch 199 -save-every 1ns" + bySGD,
			syscall.SIGTERM: "-model gin -layers 1 -hidden 8 -folds 2 -batch 59",
		} {
			c.Run(signal.String(), func(c *gputest.Case) {
				c.Chdir(c.TempDir())
				output := signalRank(c, trainOn(c, 2, flags+" -epochs 100000000 -out parts$RANK"), signal)
				done := len(must(train.Inspect("parts0")).Epochs)
				if signal == syscall.SIGTERM && strings.Count(output, fmt.Sprintf("stopped after %d of", done)) != 1 {
					c.Errorf("the checkpoint has %d epochs: %s", done, output)
				}
				c.Must(os.CopyFS("three0", os.DirFS("parts0")))
				epochs := fmt.Sprint(" -epochs ", done+2)
				succeedOn(c, 2, "-resume -out parts$RANK"+epochs)
				succeedOn(c, 2, flags+" -out whole"+epochs)
				for _, name := range []string{"checkpoint.safetensors", "metrics.csv", curvesFile} {
					if content("parts0", name) != content("whole", name) {
						c.Errorf("after %d epochs, %s differs", done, name)
					}
				}
				if _, err := os.Stat("parts1"); err == nil {
					c.Error("rank 1 has made a folder")
				}
				succeedOn(c, 3, "-resume -out three$RANK"+epochs)
				wantSameRun(c, "three0", "whole", 1e-5)
			})
		}
	})
}

func TestRanksFailTogether(t *testing.T) {
	inFolder(t)
	for _, dir := range [][2]string{{"data0", "tiny"}, {"other0", "tiny"}, {"other1", "bare"}} {
		if err := os.CopyFS(dir[0], os.DirFS(dir[1])); err != nil {
			t.Fatal(err)
		}
	}
	must(0, os.CopyFS("mine", fstest.MapFS{"table/metrics.csv": {Data: []byte("mine")}, "picture/" + curvesFile: {Data: []byte("mine")}}))
	fails := func(c *gputest.Case, job *exec.Cmd, want string) {
		c.Helper()
		if output, err := job.CombinedOutput(); err == nil || strings.Count(string(output), want) != 1 {
			c.Errorf("the job ends with %v, and should say %q once:\n%s", err, want, output)
		}
	}
	gputest.Run(t, func(c *gputest.Case) {
		if c.H.Backend() == handle.CUDA {
			job := trainOn(c, 2, "-data tiny")
			job.Env = append(job.Env, "NCCL_HOSTID=same", "CUDA_VISIBLE_DEVICES=0")
			fails(c, job, "ranks 0 and 1 have the same GPU")
			if cuda.NeedsGPU {
				return
			}
			job = trainOn(c, 2, "-data tiny -device auto")
			job.Args[slices.Index(job.Args, "-c")+1] = `CUDA_VISIBLE_DEVICES=${OMPI_COMM_WORLD_RANK%1} exec "$@"`
			fails(c, job, "rank 0 runs on cuda, and rank 1 on cpu")
			return
		}
		for flags, want := range map[string]string{
			"-data tiny -seed $RANK":                            "the ranks differ in their settings",
			"-data other$RANK":                                  "the ranks differ in their data",
			"-data data$RANK":                                   "edgewise train: rank 1: ",
			"-data tiny -out mine/table":                        "metrics.csv is not a file of this run",
			"-data tiny -out mine/picture":                      "is not a picture that train drew",
			"-data tiny -out missing -resume":                   "missing holds no checkpoint",
			"-data tiny -out diverged -optimizer sgd -rate 1e6": "keeps the checkpoint of epoch",
			"-model gin -folds 2 -layers 1 -out folds -optimizer sgd -rate 1e6 -batch 1000": "keeps the checkpoint of epoch",
		} {
			fails(c, trainOn(c, 2, flags), want)
		}
	})
}
