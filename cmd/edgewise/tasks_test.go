package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// writeAnswers makes the folders classify, multilabel and regress. In each, pairs of accounts
// have an age, and their answers follow from that of their partner. Some second answers are unknown.
func writeAnswers(t *testing.T) {
	t.Helper()
	r, ages := rand.New(rand.NewPCG(1, 2)), make([]int, 200)
	for i := range ages {
		ages[i] = 20 + r.IntN(60)
	}
	yes := map[bool]int{true: 1}
	for task, cells := range map[string]func(age int) (first, second any){
		"classify":   func(age int) (any, any) { return map[bool]string{true: "fraud", false: "ok"}[age > 70], 0 },
		"multilabel": func(age int) (any, any) { return yes[age > 70], yes[age < 30] },
		"regress":    func(age int) (any, any) { return 1000.5 * float64(age), 1 / float64(age) },
	} {
		nodes, edges, labels := "id,age,a,b\n", "source,target\n", "label: [a, b]"
		for i, age := range ages {
			first, second := cells(ages[i^1])
			if i%7 == 0 {
				second = ""
			}
			nodes, edges = nodes+fmt.Sprintf("%d,%d,%v,%v\n", i, age, first, second), edges+fmt.Sprintf("%d,%d\n", i, i^1)
		}
		if task == "classify" {
			labels = "label: a, ignore: b"
		}
		if err := os.Mkdir(task, 0o755); err != nil {
			t.Fatal(err)
		}
		writeFiles(t, map[string]string{task + "/nodes.csv": nodes, task + "/edges.csv": edges, task + "/graph.yaml": "nodes:\n  account: {file: nodes.csv, " + labels + "}\n"})
	}
}

func TestEveryTaskFromTables(t *testing.T) {
	t.Chdir(t.TempDir())
	writeAnswers(t)
	for task, metric := range map[string]string{"classify": "auc", "multilabel": "auc", "regress": "rmse"} {
		call := "train -device cpu -json -data " + task + " -out run" + task
		report(t, strings.Fields(call+" -task "+task+" -layers 1 -epochs 20")...)
		got := report(t, strings.Fields(call+" -resume -epochs 40")...)
		score, baseline := got["test_score"].(float64), got["baseline_score"].(float64)
		if got["task"] != task || got["metric"] != metric || (got["test_accuracy"] != nil) != (task == "classify") {
			t.Errorf("%s reports %v", task, got)
		}
		if metric == "auc" && (score < 0.9 || math.Abs(baseline-0.5) > 1e-9) || metric == "rmse" && score > baseline/2 {
			t.Errorf("%s scores %v, and without a model %v", task, score, baseline)
		}
		if table := content("run"+task, "metrics.csv"); !strings.HasPrefix(table, "epoch,loss,val_accuracy,test_accuracy,val_score,test_score\n") || strings.Count(table, "\n") != 41 {
			t.Errorf("%s has the metrics %.200q", task, table)
		}
	}
	wantFailure(t, "train -device cpu -data regress -out runregress -resume -task multilabel", "nodes.csv")
}

func TestFlagsOverrideTheRecipeForTheData(t *testing.T) {
	t.Chdir(t.TempDir())
	writeAnswers(t)
	for flags, want := range map[string]string{
		"":                     "-model sage -layers 2 -hidden 64 -dropout 0.5 -rate 0.01 -residual -class-weights\n",
		"-class-weights=false": " -residual\n",
		"-residual=false":      "-model sage -layers 2 -hidden 16 -dropout 0.5 -rate 0.01 -class-weights\n",
		"-model gat -hidden 3": "-model gat -layers 2 -hidden 3 ",
	} {
		if code, _, log := edgewise(t.Context(), strings.Fields("train -device cpu -data classify -epochs 1 "+flags)...); code != 0 || !strings.Contains(log, want) {
			t.Errorf("%q exits with %d, and prints %q", flags, code, log)
		}
	}
}

func TestOddAnswersAreExplained(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"edges.csv": "source,target\n0,1\n1,2\n3,4\n"})
	wantFailure(t, "train -device cpu -data .", "-task link")
	writeFiles(t, map[string]string{"nodes.csv": "node,age,label,split\n0,5,5000000,train\n1,6,5000000,train\n2,7,5000000,train\n3,9,6000000,train\n4,4,5000000,val\n"})
	if _, _, notes := edgewise(t.Context(), strings.Fields("train -device cpu -data . -epochs 2")...); !strings.Contains(notes, "has no auc") {
		t.Errorf("a validation split of one class gets %q", notes)
	}
	report(t, strings.Fields("train -device cpu -data . -epochs 2 -task regress -out run -json")...)
	if code, table, _ := edgewise(t.Context(), strings.Fields("predict -device cpu -data . -checkpoint run")...); code != 0 || strings.Contains(table, "e+") {
		t.Errorf("millions are written as %q", table)
	}
}
