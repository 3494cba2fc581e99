package train_test

import (
	"cmp"
	"context"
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

// partners returns pairs of nodes with one feature each. The answers of a node follow from
// its partner's feature x alone: the class x > 1, which is rare; the labels x > 0 and x < -0.5;
// or the numbers 1e6 + 1000x and x/1000. A tenth of the second labels or numbers are unknown.
func partners(task dataset.Task) *dataset.Graph {
	const nodes = 240
	r := rand.New(rand.NewPCG(1, 2))
	x := &dataset.Dense{Rows: nodes, Cols: 1}
	var ends, others []int32
	for node := range int32(nodes) {
		x.Values, ends, others = append(x.Values, float32(r.NormFloat64())), append(ends, node), append(others, node^1)
	}
	g := &dataset.Graph{Task: task, Adjacency: must(hostcsr.FromCOO[float32](nodes, nodes, ends, others, nil)), Features: &dataset.Features{Dense: x}}
	is := func(b bool) float32 { return map[bool]float32{true: 1}[b] }
	var targets []float32
	for node := range int32(nodes) {
		v := x.Values[node^1]
		row := []float32{is(v > 0), is(v < -0.5)}
		if task == dataset.Regress {
			row = []float32{1e6 + 1000*v, v / 1000}
		}
		if node%10 == 3 {
			row[1] = float32(math.NaN())
		}
		g.Labels, targets = append(g.Labels, int32(is(v > 1))), append(targets, row...)
		split := []*[]int32{&g.Train, &g.Train, &g.Val, &g.Test}[node/2%4]
		*split = append(*split, node)
	}
	if g.Classes = 2; task != dataset.Classify {
		g.Classes, g.Labels, g.Targets = 0, slices.Repeat([]int32{dataset.NoLabel}, nodes), &dataset.Dense{Rows: nodes, Cols: 2, Values: targets}
	}
	return g
}

// bonds returns single edges of the kinds "weak" and "strong", which are all that tells their
// answers: the class, the label, or the number 10 or 30.
func bonds(task dataset.Task) *dataset.Collection {
	const graphs = 24
	c := &dataset.Collection{Task: task, EdgeLabelNames: []string{"strong", "weak"}, EdgeFeatures: &dataset.Dense{Rows: 2 * graphs, Cols: 2}}
	var ends, others []int32
	var targets []float32
	for graph := range int32(graphs) {
		strong := float32(graph % 2)
		ends, others, c.GraphOf = append(ends, 2*graph, 2*graph+1), append(others, 2*graph+1, 2*graph), append(c.GraphOf, graph, graph)
		c.EdgeFeatures.Values = append(c.EdgeFeatures.Values, strong, 1-strong, strong, 1-strong)
		c.Labels, targets = append(c.Labels, graph%2), append(targets, map[dataset.Task]float32{dataset.Multilabel: strong, dataset.Regress: 10 + 20*strong}[task])
		split := []*[]int32{&c.Train, &c.Train, &c.Val, &c.Test}[graph/2%4]
		*split = append(*split, graph)
	}
	c.Adjacency = must(hostcsr.FromCOO[float32](2*graphs, 2*graphs, ends, others, nil))
	if c.Classes = 2; task != dataset.Classify {
		c.Classes, c.Targets = 0, &dataset.Dense{Rows: graphs, Cols: 1, Values: targets}
	}
	return c
}

var answerTasks = []dataset.Task{dataset.Classify, dataset.Multilabel, dataset.Regress}

// suited returns the recipe for some data, cut down to the fixtures, with the given changes.
func suited[D train.Data](data D, model string, epochs int, changes ...func(*train.Settings)) train.Settings {
	s := must(train.RecipeFor(data, model))
	s.Epochs, s.Layers, s.Hidden, s.Dropout, s.Rate = epochs, 1, 16/max(s.Heads, 1), 0.05, 0.03
	for _, change := range changes {
		change(&s)
	}
	return s
}

// learn makes the call that is for the data's task.
func learn(ctx context.Context, h *handle.Handle, data any, s train.Settings, options train.Options) (train.Result, error) {
	if c, ok := data.(*dataset.Collection); ok {
		if c.Task == dataset.Regress {
			return train.RegressGraphs(ctx, h, c, s, options)
		}
		return train.ClassifyGraphs(ctx, h, c, s, options)
	}
	g := data.(*dataset.Graph)
	if g.Task == dataset.Link {
		return train.LinkNodes(ctx, h, g, s, options)
	}
	if g.Task == dataset.Regress {
		return train.RegressNodes(ctx, h, g, s, options)
	}
	return train.ClassifyNodes(ctx, h, g, s, options)
}

func learned(c *gputest.Case, data any, s train.Settings) train.Result {
	c.Helper()
	return must(learn(c.Context(), c.H, data, s, train.Options{}))
}

// gain returns how much of the way from the baseline to a perfect score the best epoch goes.
func gain(r train.Result) float64 {
	if r.Metric == "rmse" || r.Metric == "mae" {
		return 1 - r.Best.TestScore/r.Baseline
	}
	return (r.Best.TestScore - r.Baseline) / (1 - r.Baseline)
}

func sampled(s *train.Settings) { s.Fanout, s.Batch = "2", 60 }

func TestEveryTaskLearnsFromTheEdges(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, task := range answerTasks {
			g, graphs := partners(task), bonds(task)
			for name, result := range map[string]train.Result{
				"nodes":    learned(c, g, suited(g, "", 40)),
				"bfloat16": learned(c, g, suited(g, "", 40, inBFloat16)),
				"sampled":  learned(c, g, suited(g, "", 20, sampled)),
				"graphs":   learned(c, graphs, suited(graphs, "", 40, func(s *train.Settings) { s.Layers, s.Rate, s.Batch = 3, 0.01, 6 })),
			} {
				if !(gain(result) > 0.8) || math.IsNaN(result.Best.TestAccuracy) == (task == dataset.Classify) {
					c.Errorf("%s of %s: %s is %+v, and without a model %v", task, name, result.Metric, result.Best, result.Baseline)
				}
			}
			for _, result := range []train.Result{learned(c, g, suited(g, "mlp", 20)), learned(c, graphs, suited(graphs, "mlp", 10))} {
				if !(gain(result) < 0.4) {
					c.Errorf("%s: mlp has %+v without the edges, and the baseline is %v", task, result.Best, result.Baseline)
				}
			}
		}
	})
}

// With all its neighbours, and one batch, a sampled run is the run on the whole graph.
func TestEveryResidualModelIsTheSameOnSamples(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		g := partners(dataset.Regress)
		for _, model := range []string{"gcn", "sage", "gat", "gatv2", "transformer", "mlp"} {
			s := suited(g, model, 3, func(s *train.Settings) { s.Layers, s.Dropout = 2, 0 })
			whole := learned(c, g, s).Last
			s.Fanout, s.Batch = "all,all", len(g.Train)
			if got := learned(c, g, s).Last; !s.Residual || math.Abs(got.Loss/whole.Loss-1) > 1e-3 || math.Abs(got.TestScore/whole.TestScore-1) > 1e-3 {
				c.Errorf("%+v gives %+v, and on the whole graph %+v", s, got, whole)
			}
		}
	})
}

func TestEveryTaskResumesToTheBit(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		resumes := func(data any, s train.Settings) {
			s.Schedule = "constant"
			whole, parts := c.TempDir(), c.TempDir()
			must(learn(c.Context(), c.H, data, s, train.Options{Dir: whole}))
			first := s
			first.Epochs = 2
			must(learn(c.Context(), c.H, data, first, train.Options{Dir: parts}))
			result := must(learn(c.Context(), c.H, data, s, train.Options{Dir: parts, Resume: true}))
			if files(whole) != files(parts) || must(train.Inspect(parts)).Metric != result.Metric {
				c.Errorf("%+v gives other files in two parts", s)
			}
		}
		for _, task := range answerTasks {
			g, graphs := partners(task), bonds(task)
			resumes(g, suited(g, "", 4))
			resumes(g, suited(g, "", 4, sampled))
			resumes(graphs, suited(graphs, "", 4))
		}
		resumes(shops(), suited(shops(), "", 4))
	})
}

func TestOtherAnswersDoNotResume(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		g, graphs := partners(dataset.Regress), bonds(dataset.Regress)
		for _, test := range []struct {
			data     any
			settings train.Settings
			value    *float32
		}{{g, suited(g, "", 1), &g.Targets.Values[0]}, {graphs, suited(graphs, "", 1), &graphs.Targets.Values[0]}, {graphs, suited(graphs, "", 1), &graphs.EdgeFeatures.Values[0]}} {
			dir := c.TempDir()
			must(learn(c.Context(), c.H, test.data, test.settings, train.Options{Dir: dir}))
			*test.value++
			_, err := learn(c.Context(), c.H, test.data, test.settings, train.Options{Dir: dir, Resume: true})
			wantError(c, err, handle.ErrArgument, "other data")
		}
	})
}

func TestTheMetricPicksTheEpoch(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		for task, metrics := range map[dataset.Task][]string{
			dataset.Classify: {"auc", "accuracy", "f1", "ap"}, dataset.Multilabel: {"auc", "accuracy", "f1", "ap"}, dataset.Regress: {"rmse", "mae"},
		} {
			g := partners(task)
			if got := learned(c, g, suited(g, "", 1)).Metric; got != metrics[0] {
				c.Errorf("the metric of %s is %s", task, got)
			}
			for _, metric := range metrics {
				result := learned(c, g, suited(g, "", 12, func(s *train.Settings) { s.Metric = metric }))
				sign := map[bool]float64{false: 1, true: -1}[task == dataset.Regress]
				best := slices.MaxFunc(result.Epochs, func(a, b train.Epoch) int { return cmp.Compare(sign*a.ValScore, sign*b.ValScore) })
				if result.Metric != metric || result.Best.Number != best.Number || best.Number == 1 {
					c.Errorf("%s by %s picks %+v, want %+v", task, metric, result.Best, best)
				}
			}
		}
	})
}

// One class in five, which a feature only hints at, is never the likelier one.
func TestClassWeightsFindTheRareClass(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		g := partners(dataset.Classify)
		for node := range g.Labels {
			hint := node / 8 % 2
			g.Features.Dense.Values[node], g.Labels[node] = float32(2+hint), int32(hint*min(node/16%5/3, 1))
		}
		s := suited(g, "mlp", 40, func(s *train.Settings) { s.Metric, s.Dropout = "f1", 0 })
		if got := learned(c, g, s); !s.ClassWeights || math.Abs(got.Last.TestScore-4.0/7) > 1e-9 || got.Baseline != 0 {
			c.Errorf("%+v gives %+v, and the baseline %v", s, got.Last, got.Baseline)
		}
		// Both values of the feature must get the share that the class has among them.
		var frauds, hinted float64
		for _, node := range g.Train {
			frauds, hinted = frauds+float64(g.Labels[node]), hinted+float64(node/8%2)
		}
		last, longer := *g, s
		last.Val, longer.Epochs, longer.WeightDecay = nil, 200, 0
		predictions := must(train.PredictNodes(c.H, saved(c, &last, longer), g, train.PredictOptions{}))
		if plain, got := predictions[0], predictions[8]; plain.Label != "0" || plain.Probability < 0.99 || got.Label != "1" || math.Abs(got.Probability-frauds/hinted) > 0.02 {
			c.Errorf("got %v and %v, and the share of the rare class is 0 and %v", plain, got, frauds/hinted)
		}
		if s.ClassWeights = false; learned(c, g, s).Last.TestScore != 0 {
			c.Error("the rare class is found without weights too")
		}
	})
}

func TestAnswersThatAreRefused(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		for _, test := range []struct {
			task  dataset.Task
			want  string
			kind  error
			spoil func(g *dataset.Graph, s *train.Settings)
		}{
			{dataset.Regress, "no nodes with labels to train on", handle.ErrArgument, func(g *dataset.Graph, _ *train.Settings) { g.Targets = nil }},
			{dataset.Regress, "Targets is 239x2", handle.ErrShape, func(g *dataset.Graph, _ *train.Settings) { g.Targets.Rows-- }},
			{dataset.Regress, "the target +Inf", handle.ErrArgument, func(g *dataset.Graph, _ *train.Settings) { g.Targets.Values[0] = float32(math.Inf(1)) }},
			{dataset.Regress, "node 3 is in a split, and none", handle.ErrArgument, func(g *dataset.Graph, _ *train.Settings) { g.Targets.Values[6] = g.Targets.Values[7] }},
			{dataset.Regress, "varies too little around 1.7e+09", handle.ErrArgument, func(g *dataset.Graph, _ *train.Settings) {
				for node := range g.Targets.Rows {
					g.Targets.Values[2*node] = 1.7e9 + float32(node%10)
				}
			}},
			{dataset.Regress, "has no classes", handle.ErrArgument, func(_ *dataset.Graph, s *train.Settings) { s.ClassWeights = true }},
			{dataset.Regress, `the task regress has ["rmse" "mae"]`, handle.ErrArgument, func(_ *dataset.Graph, s *train.Settings) { s.Metric = "auc" }},
			{dataset.Regress, "the edges have none", handle.ErrArgument, func(_ *dataset.Graph, s *train.Settings) { s.EdgeFeatures = true }},
			{dataset.Multilabel, "the target 2", handle.ErrArgument, func(g *dataset.Graph, _ *train.Settings) { g.Targets.Values[0] = 2 }},
			{dataset.Multilabel, `the task "cluster"`, handle.ErrArgument, func(g *dataset.Graph, _ *train.Settings) { g.Task = "cluster" }},
			{dataset.Classify, "validation split has no auc", handle.ErrArgument, func(g *dataset.Graph, s *train.Settings) { g.Val, s.Metric = g.Val[:1], "auc" }},
		} {
			g := partners(test.task)
			s := suited(g, "", 1)
			test.spoil(g, &s)
			_, err := learn(c.Context(), c.H, g, s, train.Options{})
			wantError(c, err, test.kind, test.want)
		}
		g := partners(dataset.Classify)
		_, err := train.RegressNodes(c.Context(), c.H, g, suited(g, "", 1), train.Options{})
		wantError(c, err, handle.ErrArgument, `read for the task "classify"`)
	})
}

func TestValidationOfOneClassPicksNoEpoch(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		g := partners(dataset.Classify)
		g.Val = slices.DeleteFunc(g.Val, func(node int32) bool { return g.Labels[node] == 1 })
		options := train.Options{Dir: t.TempDir()}
		for _, epochs := range []int{4, 8} {
			got, err := learn(c.Context(), c.H, g, suited(g, "", epochs), options)
			if options.Resume = true; err != nil || got.Metric != "auc" || got.Best.Number != epochs || !math.IsNaN(got.Best.ValScore) {
				c.Errorf("the %s picks %+v: %v", got.Metric, got.Best, err)
			}
		}
		if got := learned(c, g, suited(g, "", 1, func(s *train.Settings) { s.Patience = 5 })).Metric; got != "accuracy" {
			c.Errorf("a patience goes by %s, which has no score", got)
		}
		_, err := learn(c.Context(), c.H, g, suited(g, "", 1, func(s *train.Settings) { s.Metric = "f1" }), train.Options{})
		wantError(c, err, handle.ErrArgument, "validation split has no f1")
	})
}
