package train_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/metrics"
	"github.com/edgewise-go/edgewise/train"
)

// linked returns a graph with so many edges to predict, whose ends a function draws. Its Adjacency has all of them.
func linked(nodes, edges int, ends func(r *rand.Rand, edge int) (source, target int)) *dataset.Graph {
	e, r := dataset.EdgeType{Name: "likes"}, rand.New(rand.NewPCG(1, 2))
	for k := range edges {
		source, target := ends(r, k)
		e.Source, e.Target = append(e.Source, int32(source)), append(e.Target, int32(target))
	}
	a := must(must(hostcsr.FromCOO[float32](nodes, nodes, e.Target, e.Source, nil)).Symmetrize())
	return &dataset.Graph{Task: dataset.Link, Adjacency: a, EdgeTypes: []dataset.EdgeType{e}}
}

func timed(g *dataset.Graph) *dataset.Graph {
	for k := range g.EdgeTypes[0].Source {
		g.EdgeTypes[0].Time = append(g.EdgeTypes[0].Time, 1e9+float64(k))
	}
	return g
}

// words gives the nodes one of so many, of 64, in turn.
func words(nodes, used int) *dataset.Features {
	x := &dataset.Dense{Rows: nodes, Cols: 64, Values: make([]float32, nodes*64)}
	for node := range nodes {
		x.Values[node*64+node%used] = 1
	}
	return &dataset.Features{Dense: x}
}

// clubs has edges only within 8 groups, and with features each node has one of its group's 8 words.
func clubs(features bool) *dataset.Graph {
	const nodes = 128
	g := linked(nodes, 600, func(r *rand.Rand, k int) (int, int) { return k % nodes, k%8 + 8*r.IntN(nodes/8) })
	if features {
		g.Features = words(nodes, 64)
	}
	return g
}

// tastes has 40 users, who each like items of one of 8 kinds. Only the users have a feature.
func tastes() *dataset.Graph {
	g := linked(200, 500, func(r *rand.Rand, k int) (int, int) { return k % 40, 40 + k%8 + 8*r.IntN(20) })
	ages := &dataset.Features{Dense: &dataset.Dense{Rows: 40, Cols: 1, Values: slices.Repeat([]float32{20, 30, 40, 50, 60}, 8)}}
	g.NodeTypes, g.EdgeTypes[0].To = []dataset.NodeType{{Name: "user", Nodes: 40, Features: ages}, {Name: "item", First: 40, Nodes: 160}}, 1
	return g
}

// newcomers gains a node with every third edge, and joins it to one that is nearly as new.
func newcomers() *dataset.Graph {
	return timed(linked(230, 600, func(r *rand.Rand, k int) (int, int) { return 30 + k/3, 29 + k/3 - r.IntN(30) }))
}

// stars joins each of most nodes to one of a few.
func stars() *dataset.Graph {
	return linked(400, 500, func(r *rand.Rand, k int) (int, int) { return k % 400, r.IntN(20) })
}

func TestEachRecipeForLinksLearns(t *testing.T) {
	for _, test := range []struct {
		g                    *dataset.Graph
		recipe, metric, with string
		least                float64
	}{
		{tastes(), "lightgcn none true", "recall@20", "", 0.8},
		{timed(tastes()), "lightgcn none true", "recall@20", "bf16", 0.8},
		{tastes(), "lightgcn none true", "recall@20", "fanout", 0.8},
		{clubs(false), "lightgcn none true", "auc", "", 0.9},
		{timed(clubs(false)), "lightgcn none true", "auc", "", 0.9},
		{clubs(true), "gcn none false", "auc", "bf16", 0.9},
		{clubs(true), "gcn none false", "auc", "fanout", 0.9},
		{newcomers(), "sage later false", "auc", "", 0.85},
		{stars(), "sage random false", "auc", "", 0.95},
		{newcomers(), "sage later false", "auc", "fanout", 0.85},
	} {
		t.Run(test.recipe+" "+test.with, func(t *testing.T) {
			gputest.Run(t, func(c *gputest.Case) {
				s := must(train.RecipeFor(test.g, ""))
				switch s.Epochs, s.Hidden = 6, 16; test.with {
				case "bf16":
					inBFloat16(&s)
				case "fanout":
					s.Fanout, s.Batch = strings.Repeat(",5", s.Layers)[1:], 100
				}
				r := learned(c, test.g, s)
				if got := fmt.Sprint(s.Model, " ", s.Hide, " ", s.Embeddings); got != test.recipe || r.Metric != test.metric || !(r.Best.TestScore >= test.least) || !(r.Baseline < r.Best.TestScore) {
					c.Errorf("%s gets the %s %v, and popularity %v", got, r.Metric, r.Best.TestScore, r.Baseline)
				}
			})
		})
	}
}

func TestEveryModelForNodesLearnsLinks(t *testing.T) {
	for _, model := range slices.DeleteFunc(train.Models(), func(model string) bool { return model == "gin" }) {
		t.Run(model, func(t *testing.T) {
			gputest.Run(t, func(c *gputest.Case) {
				if r := learned(c, clubs(true), suited(clubs(true), model, 4)); !(r.Best.TestScore > 0.8) {
					c.Errorf("got %+v", r.Best)
				}
			})
		})
	}
}

// No item is more popular than another, so a model has nothing to go by at first.
func TestRankingsDoNotCollapseToOneScore(t *testing.T) {
	g := linked(250, 1500, func(r *rand.Rand, k int) (int, int) {
		if k%7 == 0 {
			return k % 100, 100 + r.IntN(150)
		}
		return k % 100, 100 + k%5 + 5*r.IntN(30)
	})
	g.NodeTypes, g.EdgeTypes[0].To = []dataset.NodeType{{Name: "user", Nodes: 100}, {Name: "item", First: 100, Nodes: 150}}, 1
	gputest.Run(t, func(c *gputest.Case) {
		for _, model := range []string{"sage", "mlp"} {
			if r := learned(c, g, suited(g, model, 8)); !(r.Best.TestScore > 0.45) {
				c.Errorf("%s gets %+v", model, r.Best)
			}
		}
	})
}

func TestDirectedLinksHaveAnOrder(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		g := linked(96, 300, func(r *rand.Rand, k int) (int, int) { return k % 96, (k+1)%8 + 8*r.IntN(12) })
		g.Directed, g.Features = true, words(96, 8)
		// A symmetric model would give the group before a source's own as high a rank as the next.
		if r := learned(c, g, suited(g, "mlp", 10, func(s *train.Settings) { s.Metric = "recall@12" })); !(r.Best.TestScore > 0.9) {
			c.Errorf("got %+v", r.Best)
		}
	})
}

// Each edge is listed twice and in both directions, and again as another type, so any leak would show.
func TestRandomLinksCannotBePredicted(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		var a, b int
		repeated := linked(300, 4*4000, func(r *rand.Rand, k int) (int, int) {
			if k%4 == 0 {
				a, b = r.IntN(300), r.IntN(300)
			}
			a, b = b, a
			return a, b
		})
		copied := repeated.EdgeTypes[0]
		copied.Name = "viewed"
		repeated.EdgeTypes = append(repeated.EdgeTypes, copied)
		for _, model := range []string{"lightgcn", "sage"} {
			s := suited(repeated, model, 3, func(s *train.Settings) { s.Hide, s.Layers = "none", 2 })
			if model == "sage" {
				timed(repeated)
				s.Hide, s.Degrees = "later", true
			}
			for _, e := range learned(c, repeated, s).Epochs {
				if !(math.Abs(e.TestScore-0.5) < 0.07) {
					c.Errorf("%s gets %+v", model, e)
				}
			}
		}
	})
}

// The baseline goes through the judge of the models, so this checks both.
func TestRankingsLeaveOutKnownEdges(t *testing.T) {
	for name, score := range map[string]func([]float64, []int32) (float64, error){
		"mrr":      metrics.MRR[float64],
		"recall@7": func(s []float64, l []int32) (float64, error) { return metrics.RecallAt(s, l, 7) },
		"ndcg@30":  func(s []float64, l []int32) (float64, error) { return metrics.NDCGAt(s, l, 30) },
	} {
		for _, g := range []*dataset.Graph{tastes(), clubs(false)} {
			e, _, _ := train.SplitLinks(g, 1)
			nodes, _ := g.Adjacency.Dims()
			degree, partOf := make([]float64, nodes), map[[2]int32]int{}
			for part, lines := range [][]int32{1: e.Train, 2: e.Val, 3: e.Test} {
				for _, line := range lines {
					a, b := e.Source[line], e.Target[line]
					if partOf[[2]int32{a, b}], partOf[[2]int32{b, a}] = part, part; part == 1 {
						degree[a], degree[b] = degree[a]+1, degree[b]+1
					}
				}
			}
			var sum, sources float64
			for source := range int32(nodes) {
				var scores []float64
				var labels []int32
				for target := range int32(nodes) {
					if part := partOf[[2]int32{source, target}]; part%3 == 0 && target != source && (g.NodeTypes == nil || source < 40 && target >= 40) {
						scores, labels = append(scores, degree[target]), append(labels, int32(part/3))
					}
				}
				if v, err := score(scores, labels); err == nil {
					sum, sources = sum+v, sources+1
				}
			}
			gputest.Run(t, func(c *gputest.Case) {
				if r := learned(c, g, suited(g, "", 1, func(s *train.Settings) { s.Metric = name })); !(math.Abs(r.Baseline-sum/sources) < 1e-12) {
					c.Errorf("popularity has the %s %v, want %v", name, r.Baseline, sum/sources)
				}
			})
		}
	}
}

func TestGivenNegativesAreUsed(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		g := linked(5, 3, func(_ *rand.Rand, k int) (int, int) { return []int{0, 0, 1}[k], []int{1, 2, 3}[k] })
		e := &g.EdgeTypes[0]
		// By popularity the test edge has 2·1, and its negatives 1·1, 1·1, 2·1 and 3·1.
		e.Train, e.Test, e.TestNegatives = []int32{0, 1}, []int32{2}, &dataset.Negatives{Source: []int32{3, 4, 2, 0}, Target: []int32{4, 3, 4, 4}}
		if r := learned(c, g, suited(g, "", 1)); r.Baseline != 2.5/4 || !math.IsNaN(r.Best.ValScore) {
			c.Errorf("got %+v", r)
		}
	})
}

func TestLinksResumeToTheBit(t *testing.T) {
	for name, test := range map[string]struct {
		g      *dataset.Graph
		model  string
		change func(*train.Settings)
	}{
		"embeddings": {tastes(), "", inBFloat16},
		"relations":  {tastes(), "rgcn", func(s *train.Settings) { s.Schedule = "cosine" }},
		"sampled":    {clubs(true), "gat", sampled},
		"by time":    {newcomers(), "", func(*train.Settings) {}},
	} {
		t.Run(name, func(t *testing.T) {
			gputest.Run(t, func(c *gputest.Case) {
				s, whole, parts := suited(test.g, test.model, 2, test.change), train.Options{Dir: c.TempDir()}, train.Options{Dir: c.TempDir()}
				must(train.LinkNodes(c.Context(), c.H, test.g, s, whole))
				ctx, cancel := context.WithCancel(c.Context())
				parts.Progress = func(train.Epoch) { cancel() }
				if r, err := train.LinkNodes(ctx, c.H, test.g, s, parts); !errors.Is(err, context.Canceled) || r.Last.Number != 1 {
					c.Fatalf("got %v after epoch %d", err, r.Last.Number)
				}
				parts.Resume = true
				if must(train.LinkNodes(c.Context(), c.H, test.g, s, parts)); files(parts.Dir) != files(whole.Dir) {
					c.Error("the files differ")
				}
				test.g.EdgeTypes[0].Target[0] = test.g.EdgeTypes[0].Target[1]
				_, err := train.LinkNodes(c.Context(), c.H, test.g, s, parts)
				wantError(c, err, handle.ErrArgument, "other data")
			})
		})
	}
}

func TestLinksAreRefused(t *testing.T) {
	type (
		edges    = *dataset.EdgeType
		settings = *train.Settings
	)
	onCPU(t, func(c *gputest.Case) {
		for text, change := range map[string]func(*dataset.Graph, edges, settings){
			`for the task "classify"`:  func(g *dataset.Graph, _ edges, _ settings) { g.Task = "" },
			"On is 1":                  func(g *dataset.Graph, _ edges, _ settings) { g.On = 1 },
			"To is 2":                  func(_ *dataset.Graph, e edges, _ settings) { e.To = 2 },
			"of the types From and To": func(_ *dataset.Graph, e edges, _ settings) { e.Target[3] = 0 },
			"and their negatives":      func(_ *dataset.Graph, e edges, _ settings) { e.ValNegatives = &dataset.Negatives{Source: []int32{0}} },
			"Time must be nil":         func(_ *dataset.Graph, e edges, _ settings) { e.Time = []float64{1} },
			"not among the 500":        func(_ *dataset.Graph, e edges, _ settings) { e.Test = []int32{500} },
			"twice in the splits":      func(_ *dataset.Graph, e edges, _ settings) { e.Train, e.Val = []int32{1}, []int32{1} },
			"none is left to train on": func(_ *dataset.Graph, e edges, _ settings) { e.Source, e.Target = nil, nil },
			"no new link": func(_ *dataset.Graph, e edges, _ settings) {
				e.Source, e.Target, e.Time = []int32{0, 0, 0}, []int32{40, 40, 40}, []float64{1, 2, 3}
			},
			"no times that differ":  func(_ *dataset.Graph, _ edges, s settings) { s.Hide = "later" },
			"for nodes, not links":  func(_ *dataset.Graph, _ edges, s settings) { *s = small("gcn", 1) },
			"for graphs, not links": func(_ *dataset.Graph, _ edges, s settings) { *s = small("gin", 1) },
			"the task link has":     func(_ *dataset.Graph, _ edges, s settings) { s.Metric = "f1" },
			"a number from 1":       func(_ *dataset.Graph, _ edges, s settings) { s.Metric = "recall@0" },
			"such as 20":            func(_ *dataset.Graph, _ edges, s settings) { s.Metric = "ndcg@K" },
			"has no classes":        func(_ *dataset.Graph, _ edges, s settings) { s.ClassWeights = true },
			"edge-features is true": func(_ *dataset.Graph, _ edges, s settings) { s.EdgeFeatures = true },
			"try a lower rate":      func(_ *dataset.Graph, _ edges, s settings) { s.Rate = 1e30 },
		} {
			g := tastes()
			s := suited(g, "", 1)
			change(g, &g.EdgeTypes[0], &s)
			_, err := train.LinkNodes(c.Context(), c.H, g, s, train.Options{})
			wantError(c, err, cmp.Or(map[string]error{"try a lower rate": train.ErrDiverged}[text], handle.ErrArgument), text)
		}
		_, err := train.ClassifyNodes(c.Context(), c.H, ring(), suited(tastes(), "", 1), train.Options{})
		wantError(c, err, handle.ErrArgument, "for links, not nodes")
	})
}

func TestEachWayToHideTrainsDifferently(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		losses := map[float64]bool{}
		for _, hide := range []string{"none", "random", "later"} {
			losses[learned(c, newcomers(), suited(newcomers(), "", 1, func(s *train.Settings) { s.Hide = hide })).Last.Loss] = true
		}
		if len(losses) != 3 {
			c.Errorf("got the losses %v", losses)
		}
	})
}
