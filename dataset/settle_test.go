package dataset_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// lines returns a header and n rows.
func lines(header string, n int, row func(i int) string) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range n {
		text.WriteString(row(i) + "\n")
	}
	return text.String()
}

// ring is a folder of n nodes that have numbers for ids, with a table of them.
func ring(n int, header string, cells func(i int) string) files {
	return files{
		"edges.csv":    lines("source,target", n, func(i int) string { return fmt.Sprint(i, ",", (i+1)%n) }),
		"nodes.csv":    lines(header, n, func(i int) string { return fmt.Sprint(i, ",", cells(i)) }),
		"features.csv": "",
	}
}

func edgesAlone(text string) files {
	return files{"edges.csv": text, "nodes.csv": "", "features.csv": ""}
}

var shownDescription = regexp.MustCompile(`graph\.yaml:\n((?:(?:nodes:|edges:|  .*)(?:\n|$))+)`)

// Each description that a refusal shows is written as it stands, and must give its reading.
func TestEveryDoubtShowsWhatSettlesIt(t *testing.T) {
	firstRow := func(g *dataset.Graph) any {
		if g.Features == nil {
			return nil
		}
		return g.Features.Dense.Values[:g.Features.Dense.Cols]
	}
	weights := func(g *dataset.Graph) any { _, _, values := g.Adjacency.Raw(); return values }
	names := func(g *dataset.Graph) any { return g.NodeNames }
	classes := func(g *dataset.Graph) any { return g.LabelNames }
	count := func(g *dataset.Graph) any { return g.Classes }
	const path = "source,target\n0,1\n1,2\n"
	for _, c := range []struct {
		changes files
		reason  string
		show    func(*dataset.Graph) any
		want    []string
	}{
		{edgesAlone("who,whom,n\na,b,1\n"), "does not say which columns", names, []string{"[who:a whom:b]", "[a b]"}},
		{edgesAlone("user,friend,n\na,b,1\n"), "does not say which columns", names, []string{"[a b]"}},
		{edgesAlone("user_id,item_id,shop_id\n1,1,1\n"), "does not say which columns", names, []string{"[item:1 user:1]", "[1]"}},
		{edgesAlone("userId,movieId,rating,timestamp\n1,1,4.5,964982703\n"), "two kinds of id", names, []string{"[movie:1 user:1]", "[1]"}},
		{edgesAlone("who,whom\na,b\n"), "an edge or a header", names, []string{"[a b who whom]", "[a b]"}},
		{edgesAlone("1 2 1500000000\n"), "a weight or a time", weights, []string{"[1.5e+09]", "[]"}},
		{edgesAlone("user_id,item_id\n1,1\n1,2\n2,1\n"), "two kinds of id", names, []string{"[item:1 item:2 user:1 user:2]", "[1 2]"}},
		{
			files{"edges.csv": "user_id,item_id\n1,1\n1,2\n2,1\n", "nodes.csv": "user_id,label\n1,a\n2,b\n", "features.csv": ""},
			"two kinds of id", func(g *dataset.Graph) any { return g.Labels }, []string{"[-1 -1 0 1]", "[0 1]"},
		},
		{
			files{"edges.csv": path, "nodes.csv": "node,label\n2,a\n0,b\n1,a\n", "features.csv": "age\n30\n10\n20\n"},
			"may be the nodes from 0 up or follow the lines", func(g *dataset.Graph) any { return fmt.Sprint(g.NodeNames, firstRow(g)) }, []string{"[2 0 1] [30]"},
		},
		{
			files{"edges.csv": "source,target\n1,2\n2,3\n", "nodes.csv": "node,label\n0,a\n1,b\n2,a\n3,b\n", "features.csv": "age\n5\n6\n7\n8\n"},
			"has no node 0", firstRow, []string{"[5]"},
		},
		{
			files{"edges.csv": path, "nodes.csv": "", "features.csv": "user_id,old_id,age\n2,1,30\n0,2,10\n1,0,20\n"},
			"hold the ids", firstRow, []string{"[10]", "[20]"},
		},
		{files{"extra.csv": "x\n"}, `"extra.csv", whose name does not say what it holds`, count, []string{"2"}},
		{ring(3, "node,class,target", func(i int) string { return fmt.Sprint("a,", i%2) }), "the label may be", classes, []string{"[a]", "[0 1]"}},
		{ring(3, "node,label", func(i int) string { return fmt.Sprint(i - 1) }), `"-1" may be a class`, classes, []string{"[-1 0 1]"}},
		{ring(2, "node,label", func(i int) string { return []string{"None", "Low"}[i] }), `"None" may be a class`, classes, []string{"[Low None]"}},
		{ring(2, "node,label,split", func(i int) string { return []string{"NA,train", "EU,test"}[i] }), `line 2: the label "NA" may be a class`, classes, []string{"[EU NA]"}},
		{ring(2, "node,label,split", func(i int) string { return []string{"a,train", "unknown,test"}[i] }), `line 3: the label "unknown"`, classes, []string{"[a unknown]"}},
		{ring(2, "node,label", func(i int) string { return []string{"Cat", "cat"}[i] }), "one class or two", classes, []string{"[Cat cat]"}},
		{ring(2, "node,label", func(i int) string { return []string{"a", "a|b"}[i] }), "-task multilabel", classes, []string{"[a a|b]"}},
		{ring(2, "node,label", func(i int) string { return fmt.Sprint(i, ".5") }), "-task regress", count, []string{"2"}},
		{ring(3000, "node,label", func(i int) string { return fmt.Sprint(i % 891) }), "891 different numbers, so they seem to be a quantity, which needs -task regress", count, []string{"891"}},
		{ring(4, "Id,Label,modularity_class", func(i int) string { return fmt.Sprint("n", i, ",", i%2) }), "seem to be names", count, []string{"2", "4"}},
		{ring(4, "node,label,y", func(i int) string { return fmt.Sprint(i%2, ",", i%2) }), `"y" is a copy of the label`, firstRow, []string{"<nil>"}},
		{ring(40, "node,label,age", func(i int) string { return fmt.Sprint(i%2, ",", i%2) }), `"age" is a copy`, firstRow, []string{"<nil>"}},
		{ring(6, "node,label,label_name", func(i int) string { return fmt.Sprint(i%2, ",c", i%2) }), `"label_name" is a copy`, firstRow, []string{"<nil>"}},
		{ring(3, "node,size", func(i int) string { return []string{"1", "2", "big"}[i] }), `line 4: "big" is among the numbers`, firstRow, []string{"[1 0 0]", "<nil>"}},
		{ring(5, "node,size", func(i int) string { return []string{"1.5", "2", "big", "big", "big"}[i] }), `"big" is among the numbers`, firstRow, []string{"[0 1 0]", "<nil>"}},
		{ring(8, "node,vector", func(i int) string { return fmt.Sprintf(`"[%d.5, -1e-3]"`, i) }), "lists of numbers", firstRow, []string{"<nil>"}},
		{ring(2, "node,label,y", func(i int) string { return []string{"True,True", "False,False"}[i] }), `"y" is a copy`, firstRow, []string{"<nil>"}},
		{ring(6, "node,label,label_b", func(i int) string { return []string{"a,False", "b,True", "c,False"}[i%3] }), `"label_b" is a copy`, firstRow, []string{"<nil>"}},
		{
			files{"edges.csv": path, "nodes.csv": "", "features.csv": "", "labels.txt": "red\nblue\ngreen\ngrey\n"},
			"cannot be told from a row", count, []string{"3", "4"},
		},
		{files{"nodes.csv": "person,pet\nAnn,cat\nBo,dog\nCy,dog\nDee,cat\n", "features.csv": ""}, "cannot be told from a row", classes, []string{"[cat dog]", "[cat dog pet]"}},
		{
			files{"edges.csv": path, "nodes.csv": "label\na\nb\nb\n", "features.csv": "node,age\n2,30\n0,10\n1,20\n"},
			"nodes.csv has no ids", func(g *dataset.Graph) any { return fmt.Sprint(g.NodeNames, g.Labels, firstRow(g)) }, []string{"[2 0 1] [0 1 1] [30]"},
		},
		{ring(8, "node,mass", func(i int) string { return fmt.Sprint(i, " kg") }), "numbers with units", firstRow, []string{"[1 0 0 0 0 0 0 0]", "<nil>"}},
	} {
		dir := write(t, c.changes)
		_, err := dataset.Load(dir, dataset.Options{Directed: true})
		if expectError(t, err, errs.ErrArgument, c.reason); err == nil {
			continue
		}
		var got []string
		for _, shown := range shownDescription.FindAllStringSubmatch(err.Error(), -1) {
			g, err := dataset.Load(describe(t, dir, shown[1]), dataset.Options{Directed: true})
			if err != nil {
				t.Fatalf("%s, with\n%s: %v", c.reason, shown[1], err)
			}
			got = append(got, fmt.Sprint(c.show(g)))
		}
		expect(t, err.Error(), got, c.want)
	}
}
