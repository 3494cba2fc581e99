package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTrainingOnLinks(t *testing.T) {
	inFolder(t)
	ratings := "user,item,stars,at\n"
	for k := range 400 {
		ratings += fmt.Sprintf("%d,%d,%d,%d\n", k%40, k%4+4*(k*k%397%25), 1+k%5, k)
	}
	const description = "nodes: {user: {}, item: {}}\nedges:\n  rated: {file: ratings.csv, source: user.user, target: item.item, weight: stars, time: at}\n"
	if err := os.CopyFS("shop", fstest.MapFS{"ratings.csv": {Data: []byte(ratings)}, "graph.yaml": {Data: []byte(description)}}); err != nil {
		t.Fatal(err)
	}
	const start = "train -device cpu -data shop -task link -hidden 8 "
	_, stdout, stderr := edgewise(t.Context(), strings.Fields(start+"-epochs 1 -out parts")...)
	for _, want := range []string{"test recall@20", "(by popularity)", "-model lightgcn", "links: rated: 340 train", "split by time", "new links alone", "neither the weights"} {
		if !strings.Contains(stdout+stderr, want) {
			t.Errorf("%s%s lacks %q", stderr, stdout, want)
		}
	}
	var report map[string]any
	if err := json.Unmarshal([]byte(succeed(t, start+"-epochs 3 -json -out whole")), &report); err != nil ||
		report["task"] != "link" || report["metric"] != "recall@20" || report["test_accuracy"] != nil || report["test_score"].(float64) <= report["baseline_score"].(float64) {
		t.Errorf("got %v and %v", report, err)
	}
	succeed(t, "train -device cpu -data shop -out parts -resume -epochs 3")
	for _, file := range []string{"checkpoint.safetensors", "metrics.csv", curvesFile} {
		if content("parts", file) != content("whole", file) {
			t.Errorf("%s differs after resuming", file)
		}
	}
	succeed(t, start+"-epochs 1 -metric ndcg@5 -model sage -fanout 3,3 -residual -hide later")
	for args, want := range map[string]string{
		start + "-metric recall@x": "its K must be", start + "-metric accuracy": "the task link has", start + "-edge-features": "does not apply to lightgcn on links",
		start + "-hide some": "not one of", "train -data tiny -hide none": "on nodes", "train -data tiny -metric mrr": "the task classify has",
	} {
		if code, _, stderr := edgewise(t.Context(), strings.Fields(args)...); code != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%s exits with %d, and prints %q", args, code, stderr)
		}
	}
}
