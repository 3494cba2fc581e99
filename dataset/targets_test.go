package dataset_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
)

var nan = float32(math.NaN())

// three is a folder of three nodes with a table of them.
func three(header string, rows ...string) files {
	return ring(3, "node,"+header, func(i int) string { return rows[i] })
}

func labelledAs(label string) files {
	return files{"graph.yaml": "nodes: {node: {label: " + label + "}}"}
}

var namedTask = regexp.MustCompile(`needs -task (\w+)`)

// Each folder is refused with the name of a task, which then reads it.
func TestTheTaskThatAnErrorNamesWorks(t *testing.T) {
	plain := three("age", "1", "2", "3")
	for _, c := range []struct {
		folder files
		want   string
	}{
		{three("label", "a|b", "", "b"), "multilabel [a b] [1 1 NaN NaN 0 1]"},
		{three("label,split", "b; c,train", ",val", "NA,"), "multilabel [b c] [1 1 0 0 NaN NaN]"},
		{three("label", `"['x y', 'z']"`, "[]", "['z']"), "multilabel [x y z] [1 1 0 0 0 1]"},
		{three("label", "[10 2]", `"[2, 3]"`, "[3]"), "multilabel [2 3 10] [1 0 1 1 1 0 0 1 0]"},
		{three("label", `"a,b"`, "a", "b"), "multilabel [a b] [1 1 1 0 0 1]"},
		{three("a,b,c", "1,True,0", "0,,0", "NA,no,1").with(labelledAs("[a, b, c]")), "multilabel [a b c] [1 1 0 0 NaN 0 NaN 0 1]"},
		{three("a,b", "1,2", "0,", "1,-1").with(labelledAs("[a, b]")), "regress [a b] [1 2 0 NaN 1 -1]"},
		{three("label", "0.5", "NA", `"1,250.5"`), "regress [label] [0.5 NaN 1250.5]"},
		{plain.with(files{"labels.npy": npyFile([]float32{1, 1, 0, nan, 0, 0}, 3, 2)}), "multilabel [0 1] [1 1 0 NaN 0 0]"},
		{plain.with(files{"labels.npy": npyFile([]float32{0.5, 1, 2, 3, 4, 5}, 3, 2)}), "regress [0 1] [0.5 1 2 3 4 5]"},
		{plain.with(files{"labels.npy": npyFile([]float32{0.5, nan, 2}, 3)}), "regress [label] [0.5 NaN 2]"},
	} {
		dir := write(t, c.folder)
		_, err := dataset.Load(dir, dataset.Options{})
		task := namedTask.FindStringSubmatch(fmt.Sprint(err))
		if task == nil {
			t.Errorf("%s: got %v", c.want, err)
			continue
		}
		g := loadTwice(t, c.folder, dataset.Options{Task: dataset.Task(task[1])})
		expect(t, c.want, fmt.Sprint(g.Task, " ", g.LabelNames, g.Targets.Values), c.want)
		expect(t, "classes", fmt.Sprint(g.Classes, g.Labels), "0 [-1 -1 -1]")
		for _, options := range []dataset.Options{{NoLabels: true}, links} {
			if g := must(dataset.Load(dir, options)); g.Targets != nil || g.Train != nil {
				t.Errorf("%s: %+v reads labels", c.want, options)
			}
		}
	}
}

func TestTargetsOfOtherForms(t *testing.T) {
	regress := dataset.Options{Task: dataset.Regress}
	g := loadTwice(t, three("age", "1", "2", "3").with(files{"labels.csv": "node,p,q,r\n2,1.5,2,3.5\n0,4,5,6\n1,7,8,9\n"}), regress)
	expect(t, "a file of them", fmt.Sprint(g.LabelNames, g.Targets.Values, g.Features.Names), "[p q r] [4 5 6 7 8 9 1.5 2 3.5] [age]")

	g = loadTwice(t, three("age", "1", "2", "3").with(files{"labels.csv": "node,p,q,r\n2,1,2,3\n"}), links)
	expect(t, "which are no features of links", g.Features.Names, []string{"age"})

	g = loadTwice(t, three("label,split", "1,train", ",test", "2,test"), regress)
	expect(t, "an unknown one in a split", fmt.Sprint(g.Train, g.Test, g.Notes), "[0] [2] [no target is known for 1 of the nodes in a split, so those are left out of it]")

	for task, example := range map[dataset.Task]string{dataset.Regress: `label: "price"`, dataset.Multilabel: `label: "tags"`} {
		g = loadTwice(t, three("price,tags", "10,a", "30,a|b", "20,a"), dataset.Options{Task: task})
		expect(t, fmt.Sprint(g.Notes), strings.Contains(fmt.Sprint(g.Notes), example), true)
	}

	g = loadTwice(t, shop, dataset.Options{Task: dataset.Multilabel})
	expect(t, "of one type", fmt.Sprint(g.LabelNames, g.Targets.Values, g.Train, g.Test), "[churn] [NaN NaN NaN NaN NaN 0 1] [5] [6]")

	g = loadTwice(t, ring(60, "node,label", func(i int) string { return map[bool]string{true: fmt.Sprint(i, ".5")}[i < 50] }), regress)
	all := slices.Sorted(slices.Values(slices.Concat(g.Train, g.Val, g.Test)))
	expect(t, "a drawn split", fmt.Sprint(g.RandomSplit, len(g.Train), len(g.Val), len(slices.Compact(all)), all[49]), "true 30 10 50 49")
}

func TestBadTargetsAreExplained(t *testing.T) {
	matrix := make([]float32, 60)
	for i := range 30 {
		matrix[2*i+1] = float32(i % 2)
	}
	flags := ring(30, "node,a,b", func(i int) string { return fmt.Sprint(i%3/2, ",", i%2) }).with(labelledAs("[a, b]"))
	for _, c := range []struct {
		folder files
		task   dataset.Task
		want   string
	}{
		{three("label", "1", "cat", "2"), dataset.Regress, `line 3: the label "label" is "cat", want a number`},
		{three("label", "1", "2", "inf"), dataset.Regress, "line 4: the label \"label\" is +Inf"},
		{three("label", "1", "0.5", "0"), dataset.Multilabel, "want 0 or 1"},
		{three("a,b", "1,0", "0,2", "1,1").with(labelledAs("[a, b]")), dataset.Multilabel, `line 3: the label "b" is 2`},
		{three("a,b", "x,0", "y,1", "x,1").with(labelledAs("[a, b]")), "", "several must each be 0 or 1"},
		{three("label", "[0 1 0]", "[1 0 0]", "[0 0 1]"), dataset.Multilabel, "if it is a row of flags"},
		{three("label", "1", "-1", "1"), dataset.Multilabel, `line 3: the label "-1" may be a class`},
		{three("label,old_label", "a|b,a|b", "a,a", "b,b"), dataset.Multilabel, `"old_label" is a copy`},
		{three("label", "Cat|dog", "cat", "dog"), dataset.Multilabel, "one class or two"},
		{ring(30, "node,label,size", func(i int) string { return fmt.Sprint(i, ".5,", i, ".5") }), dataset.Regress, `"size" is a copy of the label`},
		{flags.with(files{"features.npy": npyFile(matrix, 30, 2)}), dataset.Multilabel, "column 2 of the features"},
	} {
		_, err := dataset.Load(write(t, c.folder), dataset.Options{Task: c.task})
		expectError(t, err, errs.ErrArgument, c.want)
	}
	_, err := dataset.Load("testdata/planetoid", dataset.Options{Task: dataset.Regress})
	expectError(t, err, errs.ErrArgument, "needs -task classify")
}

func TestTargetsOfTU(t *testing.T) {
	attributes := files{"TINY_graph_attributes.txt": "0.5, 1\n2, 3\n4, 5\n"}
	expect(t, "beside labels", must(loadCollection(t, attributes, dataset.Options{})).Classes, 2)
	for _, c := range []*dataset.Collection{
		must(loadCollection(t, attributes, dataset.Options{Task: dataset.Regress})),
		must(loadCollection(t, attributes.with(files{"TINY_graph_labels.txt": ""}), dataset.Options{})),
	} {
		b := must(c.Batch([]int32{2, 0}))
		expect(t, "batch", fmt.Sprint(b.Task, b.Labels, *b.Targets), "regress[-1 -1] {2 2 [4 5 0.5 1]}")
	}
	_, err := loadCollection(t, nil, links)
	expectError(t, err, errs.ErrArgument, "are for one graph")
}

func TestFoldsOfTargets(t *testing.T) {
	c := &dataset.Collection{Labels: slices.Repeat([]int32{dataset.NoLabel}, 5), Targets: rows(2, 1, 2, nan, nan, nan, 3, 4, 5, 6, 7)}
	folds := must(c.Folds(2, 1))
	expect(t, "tested", slices.Sorted(slices.Values(slices.Concat(folds[0].Test, folds[1].Test))), []int32{0, 2, 3, 4})
	expect(t, "trained", folds[0].Train, folds[1].Test)
}
