package train_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/train"
)

const lastDay = 119

// club has members in a long chain, so that an edge changes only some. They know their
// neighbours and buy goods, over time.
func club() tables {
	r := rand.New(rand.NewPCG(3, 4))
	f := tables{"nodes.csv": {"node,age"}, "edges.csv": {"source,target,time"}, "buys.csv": {"source,target,time"}, "graph.yaml": {
		"nodes:", "  person: {file: nodes.csv, id: node}", "  good: {}", "edges:",
		"  knows: {file: edges.csv, source: person.source, target: person.target, time: time}",
		"  buys: {file: buys.csv, source: person.source, target: good.target, time: time}",
	}}
	for day := range lastDay + 1 {
		if day < 42 {
			f.add("nodes.csv", fmt.Sprintf("p%02d,%d", day, 20+r.IntN(50)))
		}
		f.add("edges.csv", fmt.Sprintf("p%02d,p%02d,%d", day%39, day%39+1+day/39%3, day))
		f.add("buys.csv", fmt.Sprintf("p%02d,g%02d,%d", day%40, day%40/2+day/40, day))
	}
	return f
}

// wantLinks compares the scores and the recommendations of all sources with a pass over g.
func wantLinks(c *gputest.Case, p *train.Predictor, dir string, g *dataset.Graph) {
	c.Helper()
	want, e := must(train.WholeGraph(c.H, dir, g, false)), g.EdgeTypes[g.On]
	from, to, known := g.NodeTypes[e.From], g.NodeTypes[e.To], map[[2]int32]bool{}
	for k, source := range e.Source {
		known[[2]int32{source, e.Target[k]}], known[[2]int32{e.Target[k], source}] = true, true
	}
	named := func(node int) train.Node {
		nodeType, id := g.NodeID(node)
		return train.Node{Type: g.NodeTypes[nodeType].Name, ID: id}
	}
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-4*max(1, math.Abs(b)) }
	for source := from.First; source < from.First+from.Nodes; source++ {
		fresh := map[train.Node]float64{}
		for target := to.First; target < to.First+to.Nodes; target++ {
			if target != source && !known[[2]int32{int32(source), int32(target)}] {
				fresh[named(target)] = want[source][target]
			}
		}
		all := must(p.Recommend(1000, named(source)))[0]
		for k, got := range all {
			if score, ok := fresh[got.Target]; !ok || !near(got.Score, score) || k > 0 && got.Score > all[k-1].Score {
				c.Fatalf("%v is given %v in place %d, and the whole graph has %v", named(source), got, k, score)
			}
		}
		if len(all) != len(fresh) || !slices.Equal(must(p.Recommend(3, named(source)))[0], all[:3]) {
			c.Fatalf("%v is given %d of %d new targets, or another top 3", named(source), len(all), len(fresh))
		}
		if source%8 == 0 {
			got := must(p.ScoreLinks(train.Pair{Source: named(source), Target: all[2].Target}, train.Pair{Source: named(source), Target: all[0].Target}))
			if !near(got[0], all[2].Score) || !near(got[1], all[0].Score) {
				c.Fatalf("the pairs have %v, want %v and %v", got, all[2], all[0])
			}
		}
	}
}

func savedLinks(c *gputest.Case, g *dataset.Graph, model string, change func(*train.Settings)) string {
	s, dir := must(train.RecipeFor(g, model)), c.TempDir()
	s.Epochs, s.Layers, s.Hidden = 1, 2, 4
	change(&s)
	_, err := train.LinkNodes(c.Context(), c.H, g, s, train.Options{Dir: dir})
	c.Must(err)
	return dir
}

func TestLinksFollowTheAdditions(t *testing.T) {
	later := func(s *train.Settings) { s.Hide, s.Residual, s.Degrees, s.Embeddings = "later", true, true, false }
	for _, test := range []struct {
		model, on string
		directed  bool
		change    func(*train.Settings)
	}{
		{"lightgcn", "buys", false, func(s *train.Settings) { s.Layers = 3 }},
		{"gcn", "knows", false, func(*train.Settings) {}},
		{"sage", "knows", true, later},
		{"rgcn", "buys", false, later},
		{"rgcn", "knows", true, func(*train.Settings) {}},
		{"gat", "buys", false, later},
		{"mlp", "buys", false, later},
	} {
		t.Run(test.model, func(t *testing.T) {
			gputest.Run(t, func(c *gputest.Case) {
				f, options := club(), dataset.Options{Task: dataset.Link, On: test.on, Directed: test.directed}
				dir := savedLinks(c, f.load(c, options), test.model, test.change)
				options = must(train.Inspect(dir)).Preparation.LoadOptions()
				p := open(c, dir, f.load(c, options))
				defer p.Close()
				wantLinks(c, p, dir, f.load(c, options))

				edge := func(edgeType, source, target string) train.NewEdge {
					f.add(map[string]string{"knows": "edges.csv", "buys": "buys.csv"}[edgeType], fmt.Sprint(source, ",", target, ",", lastDay))
					return train.NewEdge{Type: edgeType, Source: train.Node{ID: source}, Target: train.Node{ID: target}}
				}
				c.Must(p.Add(nil, []train.NewEdge{edge("knows", "p02", "p08"), edge("knows", "p01", "p00"), edge("buys", "p00", "g00")}))
				wantLinks(c, p, dir, f.load(c, options))
				nodes := []train.NewNode{{Type: "person", ID: "q", Features: f.add("nodes.csv", "q,33")}, {Type: "good", ID: "h"}}
				c.Must(p.Add(nodes, []train.NewEdge{edge("buys", "q", "g20"), edge("buys", "p39", "h")}))
				c.Must(p.Add(nil, []train.NewEdge{edge("knows", "q", "p38")}))
				wantLinks(c, p, dir, f.load(c, options))
			})
		})
	}
}

func TestRecommendationsWhileTheGraphGrows(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		f, options := club(), dataset.Options{Task: dataset.Link, On: "buys"}
		g := f.load(c, options)
		dir := savedLinks(c, g, "", func(*train.Settings) {})
		p := open(c, dir, g)
		defer p.Close()
		var users sync.WaitGroup
		for k := range 8 {
			user, good := train.Node{ID: fmt.Sprint("p1", k)}, train.Node{Type: "good", ID: "g21"}
			f.add("buys.csv", fmt.Sprint(user.ID, ",g21,", lastDay))
			users.Go(func() {
				for _, isNew := range []bool{true, false} {
					lists, err := p.Recommend(100, user)
					if err != nil || slices.ContainsFunc(lists[0], func(r train.Recommendation) bool { return r.Target == good }) != isNew {
						c.Errorf("%v is given %v and %v", user, lists, err)
					}
					if isNew && p.Add(nil, []train.NewEdge{{Source: user, Target: good}}) != nil {
						c.Error("the edge is refused")
					}
				}
			})
		}
		users.Wait()
		wantLinks(c, p, dir, f.load(c, options))

		_, err := p.ScoreLinks(train.Pair{Source: train.Node{ID: "p01"}, Target: train.Node{Type: "person", ID: "p02"}})
		wantError(c, err, handle.ErrArgument, "person p02 is not of the type good")
		_, err = p.Predict(train.Node{ID: "p01"})
		wantError(c, err, handle.ErrArgument, "is for links, not nodes")
		wantError(c, p.Add([]train.NewNode{{ID: "q"}}, nil), handle.ErrArgument, "types of node are")
	})
}
