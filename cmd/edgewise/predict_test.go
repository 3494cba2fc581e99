package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/train"
)

const (
	trainHere   = "train -device cpu -data . -out run -model sage "
	predictHere = "predict -device cpu -data . -checkpoint run"
)

// inGo is the command's prediction through the library.
func inGo(t *testing.T) ([]train.Prediction, error) {
	t.Helper()
	h := must(handle.New(handle.Options{Device: handle.CPU}))
	defer h.Close()
	g, err := dataset.Load(".", must(train.Inspect("run")).Preparation.LoadOptions())
	if err != nil {
		return nil, err
	}
	return train.PredictNodes(h, "run", g, train.PredictOptions{})
}

func TestPredictionPreparesDataAsTrainingDid(t *testing.T) {
	t.Chdir(t.TempDir())
	folder := map[string]string{
		"edges.csv":    "source,target\na,b\nc,d\n",
		"nodes.csv":    "node,label,split\na,x,train\nb,x,train\nc,y,train\nd,y,train\n",
		"features.csv": "node,age,city,in_rome\na,10,Oslo,1\nb,20,Oslo,0\nc,30,Lima,0\nd,60,,1\n",
	}
	writeFiles(t, folder)
	succeed(t, trainHere+"-directed -epochs 5")
	want := succeed(t, predictHere)
	for _, test := range []struct {
		file, text, says string
		refused          bool
	}{
		{"features.csv", "IN_ROME, City ,node,age\n0,Lima,c,30\n1,NA,d,60\n1,Oslo,a,10\n0,Oslo,b,20\n", "", false},
		{"features.csv", "node,age,city,in_rome\na,10,Oslo,1\nb,20,Oslo,0\nc,30,Lima,0\nd,60,Kyiv,1\n", `in 1 of its cells the column "city"`, false},
		{"nodes.csv", "node,label,shoe\na,0.5,40\nb,,41\nc,,42\nd,,43\n", `not trained on them: "shoe"`, false},
		{"features.csv", strings.Replace(folder["features.csv"], "in_rome", "in_zurich", 1), `trained on: "in_rome"`, true},
		{"features.csv", strings.Replace(folder["features.csv"], "Lima", "lima", 1), `spelled "Lima"`, true},
		{"features.csv", "node,age,city,in_rome\na,10,1,1\nb,20,2,0\nc,30,3,0\nd,60,4,1\n", `"city" has no value`, true},
		{"edges.csv", "source,target,Weight\na,b,2\nc,d,3\n", "`ignore: [Weight]`", true},
	} {
		writeFiles(t, folder)
		writeFiles(t, map[string]string{test.file: test.text})
		code, got, said := edgewise(t.Context(), strings.Fields(predictHere)...)
		if !strings.Contains(said, test.says) || test.refused != (code == 1) || !test.refused && got != want {
			t.Errorf("%q exits with %d, and prints %q and %q; want %q", test.text, code, got, said, test.says)
		}
		predictions, err := inGo(t)
		if test.refused && (err == nil || !strings.Contains(err.Error(), test.says)) ||
			!test.refused && (err != nil || !strings.Contains(want, fmt.Sprintf("\nd,%s,%.6f,", predictions[3].Label, predictions[3].Probability))) {
			t.Errorf("%q gives %v and %v in Go", test.text, predictions, err)
		}
	}

	// 30 is the mean of training, and far from that of this graph.
	writeFiles(t, folder)
	writeFiles(t, map[string]string{"features.csv": "node,age,city,in_rome\na,900,Oslo,1\nb,800,Oslo,0\nc,,Lima,0\nd,60,,1\n"})
	if _, last, _ := strings.Cut(succeed(t, predictHere), "\nc,"); !strings.HasSuffix(want, "\nc,"+last) {
		t.Errorf("with a missing age it ends in %q, want %q", last, want)
	}
}

func TestEmbeddingsKnowOnlyTheirOwnIDs(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"edges.csv": "source,target\na,b\n", "nodes.csv": "node,label\na,x\nb,y\n"})
	succeed(t, trainHere+"-epochs 1")
	writeFiles(t, map[string]string{"edges.csv": "source,target\nc,d\n", "nodes.csv": "node,label\nc,x\nd,y\n"})
	wantFailure(t, predictHere, "other ids")
	wantFailure(t, trainHere+"-resume", "other ids")
}

func TestNamesComeBackAsTheyWereWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"edges.csv": "source,target\nZo\xeb,Zo\xeb\n@ann,@ann\n",
		"nodes.csv": "node,label,split,caf\xe9\nZo\xeb,007,train,\xe4\n@ann,=\xe9,train,\xf6\n",
	})
	succeed(t, trainHere+"-epochs 30 -dropout 0")
	for flags, wants := range map[string][]string{
		"":       {"\nZo\xeb,007,", "\n'@ann,'=\xe9,"},
		" -json": {`{"node":"Zo\udceb","label":"007","probability":0.`, `{"node":"@ann","label":"=\udce9",`},
	} {
		if got := succeed(t, predictHere+flags); !strings.Contains(got, wants[0]) || !strings.Contains(got, wants[1]) {
			t.Errorf("got %q, want %q", got, wants)
		}
	}
}

func TestEveryTaskIsPredicted(t *testing.T) {
	const edges = "source,target\na,b\nc,d\n"
	for name, test := range map[string]struct {
		files  map[string]string
		flags  string
		prints map[string]string // a pattern, for some flags of predict
	}{
		"classes": {map[string]string{"edges.csv": edges, "nodes.csv": "node,label,split,f\na,=x,train,1\nb,=x,train,1\nc,y,train,0\nd,z,train,-1\n"}, "", map[string]string{
			"":                  `^node,label,probability,probability_=x,probability_y,probability_z\na,'=x,0.9\d{5},0.9\d{5},0.0\d+,0.0\d+\n`,
			"-top 2":            `^node,label,probability,label_2,probability_2\na,'=x,0.9\d+,[yz],0.0\d+\n`,
			"-top 9":            `,label_3,probability_3\n`,
			"-json":             `^{"predictions":\[{"node":"a","label":"=x","probability":0.9\d+,"probabilities":{"=x":0.9\d+,"y":[^,]+,"z":[^,]+}},.*}\]}\n$`,
			"-json -top 2":      `{"node":"d","label":"z","probability":0.9\d+,"next":\[{"label":"[^z]+","probability":[^,]+}\]}\]}`,
			"-json -top 1":      `"probability":0.9\d+},`,
			"-embeddings e.npy": `^row,node\n0,a\n1,b\n2,c\n3,d\n$`,
		}},
		"labels": {map[string]string{
			"edges.csv": edges, "nodes.csv": "node,@p,q,split,f\na,1,0,train,1\nb,1,0,train,1\nc,0,1,train,0\nd,1,1,train,-1\n",
			"graph.yaml": "nodes:\n  node: {file: nodes.csv, label: ['@p', q]}\n",
		}, "-task multilabel", map[string]string{
			"":       `^node,'@p,q\na,(0.9|1.0)\d+,0.0\d+\n`,
			"-top 1": `^node,label,probability\na,'@p,`,
			"-json":  `{"node":"a","probabilities":{"@p":`,
		}},
		"numbers": {map[string]string{"edges.csv": edges, "nodes.csv": "node,label,split,f\na,5500.5,train,1\nb,5500,train,1\nc,7500,train,0\nd,7500,train,0\n"}, "-task regress", map[string]string{
			"":      `^node,label\na,5\d{3}[.\d]*\n.*\nc,7\d{3}`,
			"-json": `{"node":"a","targets":{"label":5\d{3}`,
		}},
		"types": {map[string]string{
			"edges.csv": "source,target\n1,1\n2,2\n", "users.csv": "id,label,split,f\n1,x,train,0\n2,y,train,1\n",
			"graph.yaml": "nodes:\n  user: {file: users.csv}\n  item: {}\nedges:\n  has: {file: edges.csv, source: user.source, target: item.target}\n",
		}, "", map[string]string{
			"-top 1":            `^node,label,probability\n1,x,[^,]+\n2,y,[^,]+\n$`,
			"-embeddings e.npy": `^row,node,type\n0,1,\w+\n1,2,\w+\n2,1,\w+\n3,2,\w+\n$`,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeFiles(t, test.files)
			succeed(t, trainHere+"-epochs 60 -layers 1 -rate 0.1 -dropout 0 "+test.flags)
			for flags, want := range test.prints {
				e := filepath.Join(t.TempDir(), "e.npy")
				got := succeed(t, predictHere+" "+strings.Replace(flags, "e.npy", e, 1))
				if !regexp.MustCompile(want).MatchString(got) || strings.Contains(flags, "-json") && !json.Valid([]byte(got)) {
					t.Errorf("%s prints %q, want %s", flags, got, want)
				}
			}
		})
	}
}

func TestEmbeddingsReplaceNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "train -device cpu -model gin -epochs 1 -layers 1 -hidden 3 -folds 2 -out run")
	const predict = "predict -device cpu -checkpoint run -embeddings e.npy"
	writeFiles(t, map[string]string{"e.npy": "mine"})
	if code, _, said := edgewise(t.Context(), strings.Fields(predict)...); code != 2 || content("e.npy") != "mine" {
		t.Errorf("it exits with %d, and says %q", code, said)
	}
	got := succeed(t, predict+" -force")
	shape, _, err := npy.Read[float32](strings.NewReader(content("e.npy")), npy.Options{})
	if err != nil || !slices.Equal(shape, []int{240, 4 + 3}) || !strings.HasSuffix(got, "\n239,240\n") {
		t.Errorf("got the shape %v, %v and %.40q", shape, err, got)
	}
	for _, flags := range []string{" -top 2", " -top 0", "z", " -place host"} {
		if code, _, said := edgewise(t.Context(), strings.Fields(predict+flags+" -force")...); code != 2 {
			t.Errorf("%s exits with %d, and says %q", flags, code, said)
		}
	}
}

func TestWeightsAndScales(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"edges.csv": "1,2,5\n2,3,-4\n", "nodes.csv": "node,label\n1,x\n2,y\n3,x\n"})
	wantFailure(t, "train -device cpu -data .", "node 3 has the negative degree -4")

	outcome := func(weight, incomes [2]int, flags string) map[string]any {
		edges, nodes := "source,target,weight\n", "node,label,income,a,b,c,d,e,f,g,h,i,j\n"
		for node := range 60 {
			cities := strings.Repeat(",0", node/6) + ",1" + strings.Repeat(",0", 9-node/6)
			edges += fmt.Sprintf("%d,%d,%d\n", node, (node+2)%60, weight[node%2])
			nodes += fmt.Sprintf("%d,class%d,%d%s\n", node, node%2, incomes[node%2], cities)
		}
		writeFiles(t, map[string]string{"edges.csv": edges, "nodes.csv": nodes})
		return report(t, strings.Fields("train -device cpu -data . -json -epochs 30 -model sage "+flags)...)
	}
	got, want := outcome([2]int{500, 1500}, [2]int{48000, 52000}, ""), outcome([2]int{1, 3}, [2]int{-1, 1}, "-scaling none")
	if got["final_loss"] != want["final_loss"] || got["test_accuracy"] != 1.0 {
		t.Errorf("got %v, and scaled by hand %v", got, want)
	}
}

// The runs in testdata/v1, and their predictions, are those of the release that wrote version 1.
func TestVersion1KeepsItsFolders(t *testing.T) {
	testdata := must(filepath.Abs("testdata/v1"))
	for _, name := range []string{"table", "words", "bare", "rating", "sampled"} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			must(0, os.CopyFS(".", os.DirFS(filepath.Join(testdata, name))))
			const resume = "train -device cpu -data . -out run -resume -epochs "
			if name == "rating" {
				wantFailure(t, predictHere, "`weight: rating` in graph.yaml if the model was trained with it, and else `ignore: [rating]`")
				wantFailure(t, resume+"6", "`weight: rating`")
				writeFiles(t, map[string]string{"graph.yaml": "edges:\n  edge: {file: edges.csv, weight: rating}\n"})
			}
			for range 2 { // The second time it has been saved as version 2.
				got, want := strings.Fields(succeed(t, predictHere)), strings.Fields(content("run/predictions.txt"))
				for k := 1; k < len(want); k++ {
					var p, q float64
					cut := strings.LastIndex(want[k], ",") + 1
					if must(fmt.Sscan(got[k][cut:len(want[k])]+" "+want[k][cut:], &p, &q)); got[k][:cut] != want[k][:cut] || math.Abs(p-q) > 1e-5 {
						t.Errorf("got %s, and the release %s", got[k], want[k])
					}
				}
				if name == "sampled" { // It has dense features, and the labels 007 and +1.
					features := content("features.csv")
					writeFiles(t, map[string]string{"features.csv": strings.Replace(features, "1.5", "1.25", 1)})
					wantFailure(t, resume+"5", "other data")
					writeFiles(t, map[string]string{"features.csv": features})
				}
				succeed(t, resume+"5")
			}
			succeed(t, resume+"6")
		})
	}
}

func TestLinksAreScoredAndRecommended(t *testing.T) {
	t.Chdir(t.TempDir())
	edges := "user_id,item_id\n"
	for k := range 60 {
		edges += fmt.Sprintf("@u%d,i%d\n", k/4, k%9)
	}
	writeFiles(t, map[string]string{"edges.csv": edges})
	succeed(t, "train -device cpu -data . -out run -task link -epochs 2")
	all, best := strings.Fields(succeed(t, predictHere)), strings.Fields(succeed(t, predictHere+" -top 2"))
	if len(all) != 1+15*5 || len(best) != 1+15*2 || !slices.Equal(best[:3], all[:3]) || best[0] != "source,target,score" || !regexp.MustCompile(`^'@u0,i[4-8],`).MatchString(best[1]) {
		t.Fatalf("got %q, and with -top %q", all, best)
	}
	cells, pairs := strings.Split(best[3], ","), filepath.Join(t.TempDir(), "pairs.csv")
	for text, says := range map[string]string{
		"item_id,note,user_id\nITEM,x,USER\n": "", "target,source\nITEM,USER\n": "", "source,target\nITEM,USER\n": "has no user i", "a,b,c\nUSER,x,1\nUSER,y,2\n": "pairs.csv",
	} {
		must(0, os.WriteFile(pairs, []byte(strings.NewReplacer("USER", cells[0], "ITEM", cells[1]).Replace(text)), 0o600))
		if says != "" {
			wantFailure(t, predictHere+" -pairs "+pairs, says)
			continue
		}
		var got struct{ Predictions []linkReport }
		must(0, json.Unmarshal([]byte(succeed(t, predictHere+" -json -pairs "+pairs)), &got))
		if r := got.Predictions; len(r) != 1 || r[0].Source != "@u1" || string(r[0].Target) != cells[1] || math.Abs(r[0].Score-must(strconv.ParseFloat(cells[2], 64))) > 1e-5 {
			t.Errorf("%q gives %v, want %q", text, r, cells)
		}
	}
	if got := succeed(t, predictHere+" -embeddings "+filepath.Join(t.TempDir(), "e.npy")); strings.Count(got, "\n") != 1+15+9 {
		t.Errorf("the rows are %q", got)
	}
}

func TestTheQuickStartRuns(t *testing.T) {
	page, err := os.ReadFile("../../docs/quickstart.md")
	if os.Getenv("EDGEWISE_PACKED") != "" && err != nil {
		t.Skip("packed tests have no manual")
	}
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS("../../examples/tables")))
	t.Chdir(dir)
	commands := regexp.MustCompile(`(?m)^edgewise ([^>\n]+)`).FindAllStringSubmatch(string(must(page, err)), -1)
	for _, command := range commands {
		if strings.HasPrefix(command[1], "train") {
			command[1] += " -epochs 2"
		}
		succeed(t, command[1])
	}
	if len(commands) == 0 {
		t.Error("the page has no commands")
	}
}
