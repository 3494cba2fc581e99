package dataset_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/testing/datadir"
)

var links = dataset.Options{Task: dataset.Link}

func TestHeldOutEdgesAreInNoMatrix(t *testing.T) {
	// The test edge comes again reversed, and the val edge under another relation.
	g := loadTwice(t, edgesAlone("source,target,relation,split,size\n0,1,a,train,1\n1,2,a,test,2\n2,1,a,train,3\n2,3,a,val,4\n2,3,b,train,5\n3,0,b,,6\n"),
		dataset.Options{Task: dataset.Link, Directed: true, EdgeFeatures: true})
	expect(t, "adjacency", g.Adjacency, adjacency(4, []int{0, 3}, []int{1, 0}))
	expect(t, "relations", g.Relations, &dataset.Relations{Sources: 4, Targets: 4, Relations: 2, Source: []int32{0, 3}, Target: []int32{1, 0}, Relation: []int32{0, 1}, Names: []string{"a", "b"}})
	e := g.EdgeTypes[0]
	expect(t, "lines", fmt.Sprintln(e.Name, e.Source, e.Target, e.Train, e.Val, e.Test), "edges [0 1 2 2 2 3] [1 2 1 3 3 0] [0 2 4] [3] [1]\n")
	expect(t, "features", fmt.Sprint(e.Features.Dense.Values, g.EdgeFeatures.Dense.Values), "[1 2 3 4 5 6] [6 1]")

	g = loadTwice(t, shop, links)
	expect(t, "weights", fmt.Sprint(g.Adjacency.Entries(), g.Adjacency.At(2, 5), g.Adjacency.At(1, 2), g.Adjacency.At(5, 4)), "8 5 1 0")
	expect(t, "no labels", fmt.Sprint(g.Classes, g.Train, g.NodeTypes[2].Features.Names), "0 [] [code]")
}

func TestColumnsOfLinks(t *testing.T) {
	for text, want := range map[string]string{
		"source,target,timestamp\na,b,1500000000.25\n":                  "[1.50000000025e+09] [] [] []",
		"source,target,rated_at,year\na,b,1970-01-02 00:00:01,2001\n":   "[86401] [] [] [year]",
		"source,target,watch_time,weight\na,b,30,2\n":                   "[] [2] [] [watch_time]",
		"source,target,created_at\na,b,2\n":                             "[2] [] [] []",
		"source,target,time\na,b,noon\n":                                "[] [] [] [time=noon]",
		"source,target,train_mask,test_mask,label\na,b,0,1,friend\n":    "[] [] [0] []",
		"source,target,subset\na,b,train\nb,c,test\n":                   "[] [] [1] []",
		"Source,Target,Type,time\na,b,Undirected,4\nb,c,Undirected,5\n": "[4 5] [] [] []",
	} {
		e := loadTwice(t, edgesAlone(text), dataset.Options{Task: dataset.Link, EdgeFeatures: true}).EdgeTypes[0]
		var features []string
		if e.Features != nil {
			features = e.Features.Names
		}
		expect(t, text, fmt.Sprint(e.Time, e.Weight, e.Test, features), want)
	}
	for text, want := range map[string]string{
		"source,target,time,date\na,b,1,2\n":   `the time may be "time" or "date"`,
		"source,target,time\na,b,1\nb,c,\n":    "line 3: the time is missing",
		"source,target,time\na,b,1\nb,c,inf\n": "line 3: the time is +Inf",
		"source,target,split\na,b,tset\n":      `line 2: the split is "tset"`,
		"source,target,label\na,b,1\nb,c,0\n":  "may mark pairs that are no edges",
		"1 2 1500000000\n":                     `time: "3"`,
		"user_id,item_id\n1,1\n1,2\n":          "two kinds of id",
	} {
		_, err := dataset.Load(write(t, edgesAlone(text)), links)
		expectError(t, err, errs.ErrArgument, want)
	}
}

func TestIDsThatAreApartAreTwoTypesOfLinkedNode(t *testing.T) {
	expect(t, "two", loadTwice(t, edgesAlone("user_id,item_id\nann,pen\nbo,pen\n"), links).NodeNames, []string{"item:pen", "user:ann", "user:bo"})
	expect(t, "rated", loadTwice(t, edgesAlone("user_id,rating,item_id,timestamp\nann,5,pen,1\n"), links).NodeNames, []string{"item:pen", "user:ann"})
	expect(t, "one", loadTwice(t, edgesAlone("source,target\nann,pen\nbo,pen\n"), links).NodeNames, []string{"ann", "bo", "pen"})
}

func TestAMatrixListsEachPairOnce(t *testing.T) {
	g := must(load(t, files{"edges.mtx": weighted + "3 3 4\n1 2 5\n2 1 5\n3 1 2\n2 2 7\n"}, links))
	expect(t, "folder", g.EdgeTypes, []dataset.EdgeType{{Name: "edges", TypedEdges: hostcsr.TypedEdges{Sources: 3, Targets: 3, Source: []int32{0, 1, 0}, Target: []int32{1, 1, 2}, Weight: []float64{5, 7, 2}}}})
	g = must(load(t, files{"edges.mtx": pattern + "3 3 1\n3 1\n"}, dataset.Options{Task: dataset.Link, Directed: true}))
	expect(t, "directed", g.EdgeTypes, []dataset.EdgeType{{Name: "edges", TypedEdges: hostcsr.TypedEdges{Sources: 3, Targets: 3, Source: []int32{2}, Target: []int32{0}}}})
	for dir, want := range map[string]int{"testdata/planetoid": 3, "testdata/ogb": 2} {
		g = must(dataset.Load(dir, links))
		expect(t, dir, fmt.Sprint(len(g.EdgeTypes[0].Source), g.Classes, g.Train), fmt.Sprint(want, " 0 []"))
	}
}

func TestPublishedSetsHaveTheirLinks(t *testing.T) {
	data := datadir.Path(t, "tasks")
	for dir, want := range map[string]int{"../planetoid/cora": 5278, "minesweeper.npz": 39402} {
		expect(t, dir, len(must(dataset.Load(filepath.Join(data, dir), links)).EdgeTypes[0].Source), want)
	}
}
