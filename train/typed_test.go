package train_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/train"
)

const shopUsers, shopItems = 120, 8

// shops returns users without features, who each buy one item and view another. A user's class is
// whether the one that was bought is dear. Only the items have a price, and the purchases a serial number.
func shops() *dataset.Graph {
	r := rand.New(rand.NewPCG(3, 4))
	prices := &dataset.Dense{Rows: shopItems, Cols: 1}
	for item := range shopItems {
		prices.Values = append(prices.Values, float32(100+item+50*(item%2)))
	}
	g := &dataset.Graph{
		Classes: 2, Labels: slices.Repeat([]int32{dataset.NoLabel}, shopUsers+shopItems),
		NodeTypes: []dataset.NodeType{{Name: "user", Nodes: shopUsers}, {Name: "item", First: shopUsers, Nodes: shopItems, Features: &dataset.Features{Dense: prices}}},
		EdgeTypes: []dataset.EdgeType{{Name: "bought", To: 1}, {Name: "viewed", To: 1}},
		Relations: &dataset.Relations{Names: []string{"bought", "viewed"}},
	}
	serials := &dataset.Dense{Rows: shopUsers, Cols: 1}
	for user := range int32(shopUsers) {
		item := r.Int32N(shopItems)
		g.Labels[user], serials.Values = item%2, append(serials.Values, float32(user))
		for k, item := range []int32{item, item ^ 1} {
			e, all := &g.EdgeTypes[k], g.Relations
			e.Source, e.Target = append(e.Source, user), append(e.Target, shopUsers+item)
			all.Source, all.Target, all.Relation = append(all.Source, user), append(all.Target, shopUsers+item), append(all.Relation, int32(k))
		}
		split := []*[]int32{&g.Train, &g.Train, &g.Val, &g.Test}[user%4]
		*split = append(*split, user)
	}
	g.EdgeTypes[0].Features = &dataset.Features{Dense: serials}
	g.Adjacency = must(must(hostcsr.FromCOO[float32](g.Nodes(), g.Nodes(), g.Relations.Target, g.Relations.Source, nil)).Symmetrize())
	return g
}

func TestOnlyARelationalModelTellsTheTypesOfEdgeApart(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		g := shops()
		s := suited(g, "", 30)
		if got := learned(c, g, s).Best.TestAccuracy; s.Model != "rgcn" || s.EdgeFeatures || got != 1 {
			c.Errorf("%+v has the accuracy %v", s, got)
		}
		if got := learned(c, g, suited(g, "sage", 30)).Best.TestAccuracy; got > 0.75 {
			c.Errorf("sage has the accuracy %v", got)
		}
	})
}

func TestEdgeFeaturesAreUsedWhereTheyTellTheAnswers(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		g := shops()
		clear(g.NodeTypes[1].Features.Dense.Values)
		for user, label := range g.Labels[:shopUsers] {
			g.EdgeTypes[0].Features.Dense.Values[user] += 1000 * float32(label)
		}
		for _, s := range []train.Settings{suited(g, "", 20), suited(g, "sage", 20, sampled)} {
			if got := learned(c, g, s).Best.TestAccuracy; !s.EdgeFeatures || got != 1 {
				c.Errorf("%+v has the accuracy %v", s, got)
			}
		}
	})
}

func TestTypesAreJoinedByName(t *testing.T) {
	g := shops()
	p := must(train.FitPreparation(g, "none"))
	want := func(node int) []float32 {
		if node < shopUsers {
			return []float32{1, 0, 0}
		}
		return []float32{0, g.NodeTypes[1].Features.Dense.Values[node-shopUsers], 1}
	}
	other := *g
	other.NodeTypes = []dataset.NodeType{g.NodeTypes[1], g.NodeTypes[0]}
	other.NodeTypes[0].First, other.NodeTypes[1].First = 0, shopItems
	for row, got := range slices.Collect(slices.Chunk(must(p.Apply(&other)).Features.Dense.Values, 3)) {
		if node := (row + shopUsers) % g.Nodes(); !slices.Equal(got, want(node)) {
			t.Fatalf("row %d is %v, want %v", row, got, want(node))
		}
	}
	other.NodeTypes[0].Features = nil
	_, err := p.Apply(&other)
	wantError(t, err, handle.ErrShape, "the nodes of the type item")
	other.NodeTypes[0].Name = "shop"
	_, err = p.Apply(&other)
	wantError(t, err, handle.ErrArgument, `type of node "shop"`)
	other.NodeTypes[0].First = 1
	_, err = p.Apply(&other)
	wantError(t, err, handle.ErrShape, "ranges of NodeTypes")
	_, err = must(train.FitPreparation(partners(dataset.Classify), "auto")).Apply(g)
	wantError(t, err, handle.ErrArgument, "one type of node")
}

// A file has each undirected edge in one order, which must not matter.
func TestTheOrderOfAnEdgesEndsMeansNothingWithinAType(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		loss := func(swap, directed bool) float64 {
			g := measuredRing()
			g.Adjacency, g.Directed, g.EdgeTypes = must(g.Adjacency.Symmetrize()), directed, []dataset.EdgeType{{Name: "even"}, {Name: "odd"}}
			if r := g.Relations; swap {
				r.Source[0], r.Target[0] = r.Target[0], r.Source[0]
			}
			return learned(c, g, small("rgcn", 3)).Last.Loss
		}
		if math.Abs(loss(true, false)-loss(false, false)) > 1e-6 || math.Abs(loss(true, true)-loss(false, true)) < 1e-4 {
			c.Error("want the order to matter only in a directed graph")
		}
	})
}
