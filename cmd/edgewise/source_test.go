package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPublishedSetsTrainAndPredict(t *testing.T) {
	testdata := must(filepath.Abs("../../dataset/testdata"))
	t.Chdir(t.TempDir())
	if err := os.CopyFS("data", os.DirFS(testdata)); err != nil {
		t.Fatal(err)
	}
	for set, nodes := range map[string]int{"planetoid/toy": 6, "ogb": 4} {
		succeed(t, "train -device cpu -epochs 1 -data data/"+set+" -out run/"+set)
		if got := succeed(t, "predict -device cpu -data data/"+set+" -checkpoint run/"+set); strings.Count(got, "\n") != 1+nodes {
			t.Errorf("%s: got %q", set, got)
		}
	}
}

func TestOwnFolderKeepsItsNamesAndItsSplit(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"edges.csv": "from,to\n007,=A1\n=A1,+49\n@me,-x\n-x,\"Doe, J\"\n",
		"nodes.csv": "id,class,age\n007,spy,1\n=A1,spy,1\n+49,spy,1\n@me,spy,1\n-x,spy,1\n\"Doe, J\",cook,1\n",
	})
	for _, flags := range []string{"-seed 7 -epochs 1", "-resume -epochs 2"} {
		code, _, stderr := edgewise(t.Context(), strings.Fields("train -device cpu -data . -out run "+flags)...)
		if code != 0 || !strings.Contains(stderr, "has no split, so one was drawn with seed 7") || !strings.Contains(stderr, "feature = age (number)") {
			t.Errorf("%s exits with %d and says %q", flags, code, stderr)
		}
	}
	lines := strings.Split(succeed(t, "predict -device cpu -data . -checkpoint run"), "\n")
	for k, want := range []string{"node,", "007,", "'+49,", "'-x,", "'=A1,", "'@me,", `"Doe, J",`} {
		if !strings.HasPrefix(lines[k], want) {
			t.Errorf("line %d is %q, want %q first", k+1, lines[k], want)
		}
	}
}

func TestFeaturesAreMatchedByName(t *testing.T) {
	t.Chdir(t.TempDir())
	features := func(text string) {
		writeFiles(t, map[string]string{"edges.txt": "0 1\n", "labels.txt": "0 0\n1 1\n", "features.csv": text})
	}
	const predict = "predict -device cpu -data . -checkpoint run"
	features("id,age,posts\n0,1,5\n1,2,9\n")
	succeed(t, "train -device cpu -model sage -epochs 1 -data . -out run")
	want := succeed(t, predict)
	features("id,POSTS,shoe,age\n0,5,40,1\n1,9,44,2\n")
	if _, got, said := edgewise(t.Context(), strings.Fields(predict)...); got != want || !strings.Contains(said, `not trained on them: "shoe"`) {
		t.Errorf("got %q and %q, want %q", got, said, want)
	}
	features("id,years,posts\n0,1,5\n1,2,9\n")
	wantFailure(t, predict, `trained on: "age"; it has others: "years"`)
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
