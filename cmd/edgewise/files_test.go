package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
)

// inFiles moves to a new folder. Each file is given as "name: line / line".
func inFiles(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, file := range files {
		name, text, _ := strings.Cut(file, ": ")
		if err := os.WriteFile(name, []byte(strings.ReplaceAll(text, " / ", "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// entriesOf lists a matrix as "row>column", with any value.
func entriesOf(m *hostcsr.Matrix[float32], name func(int) any) (entries []string) {
	rowPtr, colIdx, values := m.Raw()
	for row := range len(rowPtr) - 1 {
		for e := rowPtr[row]; e < rowPtr[row+1]; e++ {
			entry := fmt.Sprint(name(row), ">", name(int(colIdx[e])))
			if values != nil && values[e] != 1 {
				entry += fmt.Sprint(":", values[e])
			}
			entries = append(entries, entry)
		}
	}
	return entries
}

func readingOf(g *dataset.Graph) string {
	name := func(node int) any {
		if g.NodeNames == nil {
			return node
		}
		return g.NodeNames[node]
	}
	text := fmt.Sprint(g.Nodes(), " nodes ", entriesOf(must(g.Adjacency.Transpose()), name), " classes ", g.LabelNames, g.Labels)
	if !g.RandomSplit {
		text += fmt.Sprint(" split ", g.Train, g.Val, g.Test)
	}
	if g.Features != nil {
		text += fmt.Sprint(" features ", g.Features.Names, g.Features.Dense.Values)
	}
	return text
}

// A folder gives the same reading, or the same refusal, in the library and in the command.
func TestFoldersAreReadWithoutGuessing(t *testing.T) {
	const (
		path   = "edges.csv: source,target / 0,1 / 1,2"
		labels = "nodes.csv: node,label / 0,a / 1,b / 2,a"
	)
	quantities := "nodes.csv: node,label"
	for node := range 891 {
		quantities += fmt.Sprintf(" / %d,%d", node, 3*node)
	}
	for _, c := range []struct {
		files []string
		want  string // a part of the reading, or after "!" of the error
	}{
		{[]string{"edges.txt: 0 1 / 0 2 / 1,2 / 2,3 / 3,0"}, "!line 1"},
		{[]string{"edges.csv: source,target / ##ing,run / %,run"}, "[##ing>run %>run]"},
		{[]string{"edges.csv: a,b / b,c / from,to / c,a"}, "[a>b b>c c>a from>to]"},
		{[]string{"edges.csv: h,r,t / 0,7,1"}, "2 nodes [0>1]"},
		{[]string{"edges.csv: idx,user_a,user_b / 0,4,5"}, "2 nodes [4>5]"},
		{[]string{"edges.csv: :START_ID,years,:END_ID / 1,9,2"}, "2 nodes [1>2]"},
		{[]string{"edges.csv: target_user,source_user / 1,2"}, "[2>1]"},
		{[]string{"edges.csv: 0,1 / a,b / b,c"}, "3 nodes [a>b b>c]"},
		{[]string{"edges.csv: source,target,created_at / 0,1,1500000000"}, "[0>1]"},
		{[]string{"edges.csv: source,target,relation_id / 0,1,7"}, "[0>1]"},
		{[]string{"edges.txt: 1 2 1500000000"}, "!a weight or a time"},
		{[]string{"edges.txt: 0 1 {'weight': 4}"}, "[0>1:4]"},
		{[]string{"edges.csv: user_id,item_id / 1,1 / 1,2 / 2,1"}, "!source: user.user_id, target: item.item_id"},
		{[]string{"edges.csv: node_1,node_2 / 1,1 / 1,2 / 2,1"}, "2 nodes [1>1 1>2 2>1]"},
		{[]string{"edges.txt: % sym unweighted / 1 2"}, "[1>2 2>1]"},
		{[]string{path, "features.csv: ,user_id,age / 0,2,30 / 1,0,10 / 2,1,20"}, "[age] [10 20 30]"},
		{[]string{path, "features.csv: age,user / 30,2 / 10,0 / 20,1"}, "[age] [10 20 30]"},
		{[]string{path, "nodes.csv: index,user_id,label / 0,2,b / 1,0,a / 2,1,a"}, "[a b] [0 0 1]"},
		{[]string{path, "nodes.csv: node,label / 2,a / 0,b / 1,a", "features.csv: age / 30 / 10 / 20"}, "!has no ids"},
		{[]string{"edges.csv: source,target / 1,2 / 2,3", labels + " / 3,b", "features.csv: age / 5 / 6 / 7 / 8"}, "!may count from 1"},
		{[]string{path, "features.csv: node,city / 0,Oslo / 1,Lima / 2,Oslo"}, "[city=lima city=oslo] [0 1 1 0 0 1]"},
		{[]string{path, "features.csv: node,age / 0,NA / 1,4 / 2,"}, "[age age missing] [4 1 4 0 4 1]"},
		{[]string{path, "features.csv: node,age / 0,#DIV/0! / 1,4 / 2,6"}, "[age age missing] [5 1 4 0 6 0]"},
		{[]string{path, `features.csv: node,x / 0,"1,250.5" / 1,2 / 2,3`}, "[1250.5 2 3]"},
		{[]string{path, "features.csv: node;x / 0;1.250,5 / 1;2 / 2;3"}, "[1250.5 2 3]"},
		{[]string{path, "nodes.csv: node,label,split / 0,a,train / 1,NA,val / 2,b,test"}, `!"NA" may be a class`},
		{[]string{path, "nodes.csv: node,label,split / 0,a,train / 1,unknown,val / 2,b,test"}, `!"unknown" may be a class`},
		{[]string{path, "nodes.csv: node,label / 0,-1 / 1,0 / 2,1"}, `!"-1" may be a class`},
		{[]string{path, "nodes.csv: node,label,train_mask,val_mask,test_mask / 0,a,0,0,1 / 1,b,1,0,0 / 2,a,0,1,0"}, "split [1] [2] [0]"},
		{[]string{path, labels, "split.csv: node,split / 2,val / 1,train / 0,test"}, "split [1] [2] [0]"},
		{[]string{path, labels, "split.csv: node,train / 2,1 / 1,1 / 0,0"}, "split [1 2] [] []"},
		{[]string{path, labels, "node_features.csv: node,age / 0,10 / 1,20 / 2,30"}, "[age] [10 20 30]"},
		{[]string{path, labels, "ages.csv: node,age / 0,10"}, `!"ages.csv"`},
		{[]string{path, "nodes.csv: Id,Label / 0,Ann / 1,Bo / 2,Cy"}, "!-task link"},
		{[]string{path, quantities}, "!-task regress"},
		{[]string{path, "nodes.csv: node,label / 0,a|b / 1,a / 2,b"}, "!-task multilabel"},
		{[]string{path, labels, "features.csv: node,y,age / 0,a,1 / 1,b,2 / 2,a,3"}, `!"y" is a copy of the label`},
		{[]string{"edges.csv: source,target / '@ann,Zo\xeb", "nodes.csv: node,label / '@ann,007 / Zo\xeb,8"}, "[@ann>Zo\xeb] classes [007 8]"},
	} {
		inFiles(t, c.files...)
		want, refused := strings.CutPrefix(c.want, "!")
		g, err := dataset.Load(".", dataset.Options{Directed: true})
		code, shown, said := edgewise(t.Context(), "info", ".")
		switch {
		case refused && (err == nil || !strings.Contains(err.Error(), want) || code != 1 || !strings.Contains(said, want)):
			t.Errorf("%.80q gives %v, and the command exits with %d and says %q; want an error with %q", c.files, err, code, said, want)
		case refused:
		case err != nil || code != 0:
			t.Errorf("%q gives %v, and the command says %q", c.files, err, said)
		case !strings.Contains(readingOf(g), want):
			t.Errorf("%q gives %q, want %q", c.files, readingOf(g), want)
		default:
			_, features := g.Features.Dims()
			_, description, _ := edgewise(t.Context(), "info", "-yaml", ".")
			if description != g.Description || !strings.HasPrefix(shown, fmt.Sprint(g.Nodes(), " nodes")) || !strings.Contains(shown, fmt.Sprint(", ", features, " feature")) {
				t.Errorf("%q gives %q, and the command shows\n%s%s", c.files, readingOf(g), shown, description)
			}
		}
	}
}

// So does a lone file, which is read as a matrix.
func TestFilesAreReadWithoutGuessing(t *testing.T) {
	for text, want := range map[string]string{
		"0 1 / 0 2 / 1,2 / 2,3 / 3,0":       "line 1",
		"h,r,t / 0,7,1":                     "2 2 [0>1]",
		"idx,user_a,user_b / 0,2,1":         "3 3 [2>1]",
		":START_ID,years,:END_ID / 1,9,2":   "-weight years",
		"target_user,source_user / 1,2":     "3 3 [2>1]",
		"source,target,created_at / 0,1,99": "2 2 [0>1]",
		"source,target,relation_id / 0,1,7": "2 2 [0>1]",
		"1 2 1500000000":                    "-ignore 3",
		"% sym unweighted / 1 2":            "3 3 [1>2 2>1]",
		"% bip unweighted / 1 5":            "2 6 [1>5]",
		"% 7 9 2 / 0 1 / 1 2":               "7 9 [0>1 1>2]",
		"%MatrixMarket matrix coordinate pattern general / % 4 5 1 / 2 1": "4 5 [1>0]",
	} {
		inFiles(t, "in.txt: "+text)
		read := func(path string) string {
			m, err := hostcsr.ReadFile[float32](path)
			if err != nil {
				return err.Error()
			}
			rows, cols := m.Dims()
			return fmt.Sprint(rows, cols, entriesOf(m, func(k int) any { return k }))
		}
		code, _, converted := edgewise(t.Context(), "convert", "in.txt", "out.mtx")
		if code == 0 {
			converted = read("out.mtx")
		}
		if got := read("in.txt"); !strings.Contains(got, want) || !strings.Contains(converted, want) {
			t.Errorf("%q gives %q, and through the command %q; want %q", text, got, converted, want)
		}
	}
}
