package dataset_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/testing/datadir"
)

// shop has two types of node with files, which share ids and the name of a column, and one without.
var shop = files{
	"edges.csv": "", "nodes.csv": "", "features.csv": "",
	"users.csv": "user_id,churn,split,code,email\n2,yes,test,10,b\n1,no,train,20,a\n",
	"items.csv": "item_id,category,code\n1,pen,7\n2,ink,8\n3,pen,7\n",
	"rated.csv": "user_id,item_id,stars,at,part,tip\n1,1,5,1289241911.72836,train,1\n1,3,4,1289241912,test,2\n2,3,2,7,train,3\n2,2,1,8,valid,4\n",
	"made.csv":  "item_id,brand\n1,b:c\n3,acme\n",
	"graph.yaml": `nodes:
  user: {file: users.csv, id: user_id, label: churn, ignore: email}
  item: {file: items.csv, id: item_id, categorical: code}
  brand: {}
edges:
  rated: {file: rated.csv, source: user.user_id, target: item.item_id, weight: stars, time: at, split: part}
  made: {file: made.csv, source: item.item_id, target: brand.brand}
`,
}

func (f files) with(changes files) files {
	f = maps.Clone(f)
	maps.Copy(f, changes)
	return f
}

// loadTwice also checks that the graph's description reads the same again.
func loadTwice(t *testing.T, changes files, options dataset.Options) *dataset.Graph {
	t.Helper()
	dir := write(t, changes)
	g, err := dataset.Load(dir, options)
	if err != nil {
		t.Fatal(err)
	}
	show := func(g *dataset.Graph) string {
		return fmt.Sprint(g.Description, g.Columns, g.NodeNames, g.On, g.Labels, g.Targets, g.LabelNames, g.Train, g.Val, g.Test, len(g.EdgeTypes), *g.Adjacency)
	}
	expect(t, "described", show(must(dataset.Load(describe(t, dir, g.Description), options))), show(g))
	return g
}

func TestEachTypeHasItsOwnNodesAndFeatures(t *testing.T) {
	g := loadTwice(t, shop, dataset.Options{})
	expect(t, "names", g.NodeNames, []string{"brand:acme", "brand:b:c", "item:1", "item:2", "item:3", "user:1", "user:2"})
	expect(t, "brand", g.NodeTypes[0], dataset.NodeType{Name: "brand", Nodes: 2})
	item, user := g.NodeTypes[1], g.NodeTypes[2]
	expect(t, "item", fmt.Sprint(item.First, item.Nodes, item.Features.Names, *item.Features.Dense), "2 3 [category=ink category=pen code=7 code=8] {3 4 [0 1 1 0 1 0 0 1 0 1 1 0]}")
	expect(t, "user", fmt.Sprint(user.First, user.Nodes, user.Features.Names, *user.Features.Dense), "5 2 [code] {2 1 [20 10]}")
	expect(t, "labels", fmt.Sprint(g.On, g.Features, g.Labels, g.Train, g.Test), "2 <nil> [-1 -1 -1 -1 -1 0 1] [5] [6]")
	types := []int32{0, 0, 1, 1, 1, 2, 2}
	expect(t, "edges", g.EdgeTypes, []dataset.EdgeType{
		{Name: "made", From: 1, TypedEdges: hostcsr.TypedEdges{Sources: 7, Targets: 7, NodeType: types, Source: []int32{2, 4}, Target: []int32{1, 0}}},
		{
			Name: "rated", From: 2, To: 1, Train: []int32{0, 2}, Val: []int32{3}, Test: []int32{1}, TypedEdges: hostcsr.TypedEdges{
				Sources: 7, Targets: 7, NodeType: types, Source: []int32{5, 5, 6, 6}, Target: []int32{2, 4, 4, 3},
				Weight: []float64{5, 4, 2, 1}, Time: []float64{1289241911.72836, 1289241912, 7, 8},
			},
		},
	})
	expect(t, "the list", fmt.Sprint(g.Relations.Check(), g.Relations.NodeType), fmt.Sprint(nil, types))
	expect(t, "every edge", []int{g.Adjacency.Entries(), len(g.Relations.Source)}, []int{12, 6})

	find := g.NodeFinder()
	for node := range g.Nodes() {
		expect(t, "found", fmt.Sprint(find(g.NodeID(node))), fmt.Sprint(node, true))
	}
	expect(t, "id", fmt.Sprintln(g.NodeID(1)), "0 b:c\n")
	expect(t, "no node", fmt.Sprintln(g.NodeID(7)), "-1 \n")
	expect(t, "an item as a user", fmt.Sprint(find(2, "3")), "0 false")
}

func TestPredictionReadsEachTypeAsTrainingDid(t *testing.T) {
	trained := loadTwice(t, shop, dataset.Options{})
	options := dataset.Options{NoLabels: true, Columns: slices.Concat(trained.NodeTypes[1].Features.Columns, trained.NodeTypes[2].Features.Columns)}
	// The description no longer says that an item's code is a category, and users have gained an item's column.
	g := must(dataset.Load(write(t, shop.with(files{
		"users.csv":  "user_id,category,code\n2,x,10\n1,y,20\n",
		"graph.yaml": "nodes:\n  user: {file: users.csv, label: churn}\n  item: {file: items.csv}\n  brand: {}\n" + trained.Description[strings.Index(trained.Description, "edges:"):],
	})), options))
	expect(t, "types", g.NodeTypes, trained.NodeTypes)
}

func TestOnlyPredictionTakesATypeWithoutEdges(t *testing.T) {
	quiet := shop.with(files{"rated.csv": "user_id,item_id,stars,at,part,tip\n"})
	g := loadTwice(t, quiet, dataset.Options{NoLabels: true, EdgeFeatures: true})
	expect(t, "sizes", []int{g.Nodes(), len(g.EdgeTypes[0].Source), len(g.EdgeTypes[1].Source)}, []int{7, 2, 0})
	_, err := dataset.Load(write(t, quiet), dataset.Options{})
	expect(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "rated.csv: it lists no edges"), true)
	_, err = dataset.Load(write(t, quiet.with(files{"made.csv": "item_id,brand\n"})), dataset.Options{NoLabels: true})
	expect(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "rated.csv: it lists no edges"), true)
}

func TestEdgeFeaturesAreReadAsInTraining(t *testing.T) {
	tip := dataset.Column{Type: "rated", Name: "tip", Role: dataset.EdgeFeature, Kind: dataset.Category}
	g := loadTwice(t, shop, dataset.Options{EdgeFeatures: true, Columns: []dataset.Column{tip}})
	expect(t, "names", g.EdgeTypes[1].Features.Names, []string{"tip=1", "tip=2", "tip=3", "tip=4"})
}

func TestTheFeaturesOfATypeStayInTheirFile(t *testing.T) {
	g := must(dataset.Load(write(t, shop.with(files{
		"brands.npy": npyFile([]float32{1, 2}, 2, 1), "made.csv": "item_id,brand\n1,0\n3,1\n",
		"graph.yaml": strings.Replace(shop["graph.yaml"], "brand: {}", "brand: {features: brands.npy}", 1),
	})), dataset.Options{MapFeatures: true}))
	x := g.NodeTypes[0].Features
	expect(t, "values", x.Dense.Values, []float32{1, 2})
	expect(t, "mapped until it is closed", fmt.Sprint(x.Mapped(), g.Close(), x.Mapped()), "true <nil> false")
}

func TestTheTypeToPredictIsChosen(t *testing.T) {
	both := shop.with(files{"items.csv": "item_id,label,code\n1,pen,7\n2,ink,8\n3,pen,7\n"})
	g := loadTwice(t, both, dataset.Options{On: "item"})
	expect(t, "items", fmt.Sprint(g.On, g.Labels, g.NodeTypes[2].Features.Names), "1 [-1 -1 1 0 1 -1 -1] [code]")
	must(dataset.Load(write(t, both), dataset.Options{NoLabels: true}))
	expect(t, "the one with a split", loadTwice(t, both, dataset.Options{Task: dataset.Link}).On, 1)
	expect(t, "another", loadTwice(t, both, dataset.Options{Task: dataset.Link, On: "made"}).On, 0)

	twoSplits := shop.with(files{"made.csv": "item_id,brand,split\n1,a,train\n3,b,test\n"})
	for _, c := range []struct {
		folder  files
		options dataset.Options
		want    string
	}{
		{both, dataset.Options{}, "choose one with -on item or -on user"},
		{both, dataset.Options{On: "rated"}, `"rated", and there are only ["brand" "item" "user"]`},
		{twoSplits, dataset.Options{Task: dataset.Link}, "-on made or -on rated"},
		{shop, dataset.Options{Task: "rank"}, `the task is "rank"`},
		{shop.with(files{"features.npy": npyFile([]float32{1, 2}, 2, 1)}), dataset.Options{}, "features.npy may be about any type"},
		{shop.with(files{"graph.yaml": "nodes: {a: {}, b: {}}\nedges: {e: {file: made.csv, source: a.1, target: a.2}}"}), dataset.Options{}, `"b" has no file`},
	} {
		_, err := dataset.Load(write(t, c.folder), c.options)
		expectError(t, err, errs.ErrArgument, c.want)
	}
}

func TestDescribedSetsHaveTheirSizes(t *testing.T) {
	for name, c := range map[string]struct {
		task dataset.Task
		want string
	}{
		"bitcoin-otc": {dataset.Link, "5881 nodes; rated 35592 = 24914+5339+5339, 35592 times; on 0"},
		"cora-typed":  {"", "4140 nodes; paper 2708x1433; word 1432x0; linked 5278 = 0+0+0, 0 times; uses 49216 = 0+0+0, 0 times; on 0"},
		"lastfm":      {dataset.Link, "19524 nodes; artist 17632x0; user 1892x0; friend 25434 = 0+0+0, 0 times; listened 92834 = 65034+9260+18540, 0 times; on 1"},
	} {
		g := must(dataset.Load(datadir.Path(t, "tasks", name), dataset.Options{Task: c.task}))
		got := fmt.Sprint(g.Nodes(), " nodes; ")
		for _, n := range g.NodeTypes {
			_, features := n.Features.Dims()
			got += fmt.Sprintf("%s %dx%d; ", n.Name, n.Nodes, features)
		}
		for _, e := range g.EdgeTypes {
			got += fmt.Sprintf("%s %d = %d+%d+%d, %d times; ", e.Name, len(e.Source), len(e.Train), len(e.Val), len(e.Test), len(e.Time))
		}
		expect(t, name, fmt.Sprint(got, "on ", g.On), c.want)
	}
}
