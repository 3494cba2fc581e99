package faults_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/spmm"
	"github.com/edgewise-go/edgewise/train"
)

var seeds = []int32{1, 0, 7, 4, 9, 3}

func (s *scene) sampler(place sample.Place) *sample.Graph[f32] {
	return portable(s, take(s, input, func() (*sample.Graph[f32], error) {
		return sample.NewGraph(s.home, small, sample.GraphOptions{Place: place, Rescale: true})
	}))
}

func (s *scene) features(place sample.Place) *sample.Features[f32] {
	x := take(s, input, func() (*sample.Features[f32], error) {
		return must(sample.FromScaled[f32](numbers[f32](0, n*w), n, w, sample.Scaling{Rows: true, Mean: make([]float64, w)})).To(s.home, place)
	})
	s.operands[s.asked-1].portable = place == sample.Host
	return x
}

// gather keeps some rows of x, and closes it.
func (s *scene) gather(x *sample.Features[f32], err error) error {
	if err != nil {
		return err
	}
	defer x.Close()
	return s.got(x.Gather(s.h, seeds))
}

// epoch reads the batches of a loader that a call has made.
func (s *scene) epoch(loader *sample.Loader[f32], err error) error {
	s.later(loader)
	if loader = made(s, loader); err != nil {
		return err
	}
	r := newReader(s.h)
	for b, err := range loader.Epoch(0) {
		if err != nil {
			return err
		}
		r.read(b)
	}
	return s.got(r.hash.Sum64(), r.err)
}

func (s *scene) record(b *sample.Batch[f32], err error) error {
	if err != nil {
		return err
	}
	defer b.Close()
	recorder, err := sample.NewRecorder(s.h, func(h *handle.Handle, b *sample.Batch[f32]) error {
		return dense.Copy(h, b.Nodes, b.Nodes)
	}, sample.RecorderOptions{Limit: 1 << 20})
	if err != nil {
		return err
	}
	return cmp.Or(recorder.Step(b), recorder.Close())
}

// molecules is one graph with features.
var molecules = &dataset.Collection{Adjacency: small, GraphOf: make([]int32, n), Labels: []int32{1}, Features: &dataset.Dense{Rows: n, Cols: w, Values: numbers[f32](0, n*w)}}

var collections = []call{
	steps("sample.UploadGraphs", func(s *scene) error { return s.got(sample.UploadGraphs[f32](s.h, molecules)) }),
	steps("sample.NewCollectionLoader", func(s *scene) error {
		loader, err := sample.NewCollectionLoader[f32](s.h, molecules, sample.CollectionOptions{Batch: 2, Ahead: 1})
		s.later(loader)
		if loader = made(s, loader); err != nil {
			return err
		}
		r := newReader(s.h)
		for b, err := range loader.Shuffled([]int32{0, 0, 0}, 1, 0) {
			if err != nil {
				return err
			}
			r.read(b)
		}
		return s.got(r.hash.Sum64(), r.err)
	}),
}

var typedSampling = []call{
	one("sample.NewTypedGraph", func(s *scene) error { return s.got(sample.NewTypedGraph[f32](s.h, likes, sample.GraphOptions{})) }),
	one("sample.FromCSR", func(s *scene) error {
		return s.got(sample.FromCSR[f32](s.h, []int64{0, 2, 3}, []int32{0, 1, 0}, nil, sample.GraphOptions{}))
	}),
	one("sample.BuildGraph", func(s *scene) error {
		return s.got(sample.BuildGraph[f32](s.h, func(yield func(hostcsr.TypedEdges, error) bool) { yield(likes, nil) }, sample.GraphOptions{}))
	}),
	one("sample.MapGraph", func(s *scene) error {
		return s.got(sample.MapGraph[f32](s.h, "../../../sample/testdata/graph-v1.safetensors", sample.GraphOptions{}))
	}),
	steps("sample.NewLinkLoader", func(s *scene) error {
		g := portable(s, take(s, input, func() (*sample.Graph[f32], error) {
			return sample.NewTypedGraph[f32](s.home, likes, sample.GraphOptions{})
		}))
		x := must(sample.ByType(must(sample.FromSlice(numbers[f32](0, n*w), n, w)), nil))
		loader, err := sample.NewLinkLoader(s.h, g, x, likes.Source, likes.Target, 1, sample.LoaderOptions{Fanout: []int{2}, Batch: 2, Ahead: 1})
		return s.epoch(loader, err)
	}),
}

// sampling returns the calls of package sample, for a graph and features in one place.
func sampling(remark string, place sample.Place) []call {
	return []call{
		one("sample.NewGraph"+remark, func(s *scene) error { return s.got(sample.NewGraph(s.h, small, sample.GraphOptions{Place: place})) }),
		one("sample.Graph.Sample"+remark, func(s *scene) error { return s.got(s.sampler(place).Sample(s.h, seeds, []int{2, sample.All}, 1)) }),
		steps("sample.Graph.Neighborhood"+remark, func(s *scene) error { return s.got(s.sampler(place).Neighborhood(s.h, seeds)) }),
		one("sample.Features.Gather"+remark, func(s *scene) error { return s.got(s.features(place).Gather(s.h, seeds)) }),
		one("sample.Features.To"+remark, func(s *scene) error {
			return s.gather(s.features(sample.Device+sample.Host-place).To(s.h, place))
		}),
		steps("sample.NewLoader sample.Loader.Epoch"+remark, func(s *scene) error {
			loader, err := sample.NewLoader(s.h, s.sampler(place), optional(s, s.features(place)), seeds, sample.LoaderOptions{Fanout: []int{2}, Batch: 2, Ahead: 1})
			return s.epoch(loader, err)
		}),
		steps("sample.NewRecorder sample.Recorder.Step"+remark, func(s *scene) error {
			return s.record(s.sampler(place).Sample(s.h, seeds, []int{2}, 1))
		}),
		steps("sample.Infer"+remark, func(s *scene) error {
			return s.gather(sample.Infer(s.h, s.sampler(place), s.features(place), w, func(y *dense.Tensor[f32], b *sample.Batch[f32]) error {
				return spmm.Mul(s.h, y, b.Blocks[0].Matrix, b.Features)
			}, sample.InferOptions{Place: place, Chunk: 25}))
		}),
	}
}

// labelled is the small graph with all that any model needs.
var labelled = &dataset.Graph{
	Adjacency: small,
	Relations: &dataset.Relations{Source: typedEdges.Source, Target: typedEdges.Target, Relation: typedEdges.Relation, Names: []string{"a", "b"}},
	Features:  &dataset.Features{Dense: &dataset.Dense{Rows: n, Cols: w, Values: numbers[f32](0, n*w)}},
	Labels:    numbers[int32](0, n), Classes: 3, LabelNames: []string{"a", "b", "c"},
	Train: seeds[:4], Val: seeds[4:], Test: []int32{2, 5},
}

// pairs is six graphs of one edge.
var pairs = &dataset.Collection{
	Adjacency: must(hostcsr.FromCOO[f32](n, n, []int{0, 2, 4, 6, 8, 10}, []int{1, 3, 5, 7, 9, 11}, nil)),
	GraphOf:   []int32{0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5},
	Features:  labelled.Features.Dense,
	Labels:    []int32{0, 1, 0, 1, 0, 1}, Classes: 2, LabelNames: []string{"a", "b"},
}

// training returns a call that trains a recipe, and if predict is set, one that predicts with it.
func training(model, remark string, predict bool, change func(*train.Settings)) []call {
	settings := must(train.Recipe(model))
	settings.Epochs, settings.Layers, settings.Hidden = 2, 2, w
	settings.Heads, settings.Folds, settings.Batch = min(settings.Heads, 2), min(settings.Folds, 2), min(settings.Batch, 4)
	change(&settings)
	what := "Nodes"
	if model == "gin" {
		what = "Graphs"
	}
	name := func(verb string) string { return fmt.Sprintf("train.%s%s: %s%s", verb, what, model, remark) }
	learn := func(s *scene, options train.Options) error {
		var result train.Result
		var err error
		if model == "gin" {
			result, err = train.ClassifyGraphs(context.Background(), s.h, pairs, settings, options)
		} else {
			result, err = train.ClassifyNodes(context.Background(), s.h, labelled, settings, options)
		}
		return s.got(result.Epochs, err)
	}
	all := []call{{name("Classify"), func(s *scene) error { return learn(s, train.Options{}) }, program}}
	if !predict {
		return all
	}
	predicts := name("Predict")
	if settings.Fanout != "" {
		predicts = "train.NewPredictor"
	}
	return append(all, call{predicts, func(s *scene) error {
		dir := s.ask(input, func() (any, any) {
			dir := s.file("run")
			return must(dir, learn(&scene{h: s.home}, train.Options{Dir: dir})), nil
		}).(string)
		if model == "gin" {
			return s.got(train.PredictGraphs(s.h, dir, pairs, train.PredictOptions{}))
		}
		if settings.Fanout == "" {
			return s.got(train.PredictNodes(s.h, dir, labelled, train.PredictOptions{}))
		}
		p, err := train.NewPredictor(s.h, dir, labelled, train.PredictOptions{})
		if err != nil {
			return err
		}
		defer p.Close()
		return s.got(p.Predict(train.Node{ID: "7"}))
	}, program})
}

// regression returns the calls that learn two numbers, of which one is unknown, with residual networks.
func regression() []call {
	targets := func(rows int) *dataset.Dense {
		values := numbers[f32](0, 2*rows)
		values[2*min(int(seeds[0]), rows-1)] = f32(math.NaN())
		return &dataset.Dense{Rows: rows, Cols: 2, Values: values}
	}
	g, graphs := *labelled, *pairs
	g.Task, g.Targets, g.LabelNames = dataset.Regress, targets(n), nil
	graphs.Task, graphs.Targets, graphs.LabelNames, graphs.Train, graphs.Val = dataset.Regress, targets(6), nil, []int32{0, 1, 2, 3}, []int32{4, 5}
	brief := func(s train.Settings, err error) train.Settings {
		s.Epochs, s.Layers, s.Hidden = 1, 1, w
		return must(s, err)
	}
	onNodes, onGraphs := brief(train.RecipeFor(&g, "sage")), brief(train.RecipeFor(&graphs, ""))
	return []call{
		{"train.RegressNodes", func(s *scene) error {
			result, err := train.RegressNodes(context.Background(), s.h, &g, onNodes, train.Options{})
			return s.got(result.Epochs, err)
		}, program},
		{"train.RegressGraphs", func(s *scene) error {
			result, err := train.RegressGraphs(context.Background(), s.h, &graphs, onGraphs, train.Options{})
			return s.got(result.Epochs, err)
		}, program},
	}
}

// linking returns the call that learns links with some settings.
func linking(remark string, change func(*train.Settings)) []call {
	g := *labelled
	g.Task = dataset.Link
	settings := must(train.RecipeFor(&g, ""))
	settings.Epochs, settings.Layers, settings.Hidden = 1, 1, w
	change(&settings)
	return []call{{"train.LinkNodes" + remark, func(s *scene) error {
		result, err := train.LinkNodes(context.Background(), s.h, &g, settings, train.Options{})
		return s.got(result.Epochs, err)
	}, program}}
}

var programCalls = slices.Concat(
	sampling(": on the device", sample.Device),
	sampling(": on the host", sample.Host),
	typedSampling, collections,
	[]call{steps("sample.FromSparse", func(s *scene) error {
		return s.gather(sample.Infer(s.h, s.sampler(sample.Device), must(sample.FromSparse(small)), 1, func(y *dense.Tensor[f32], b *sample.Batch[f32]) error {
			return dense.Convert(s.h, y, b.FeatureEntries.Slice(0, 0, 1).Broadcast(b.Total, 1))
		}, sample.InferOptions{Chunk: 25}))
	})},
	training("gcn", "", true, func(*train.Settings) {}),
	training("gat", " in bfloat16", false, func(s *train.Settings) { s.DType = "bf16" }),
	training("rgcn", "", false, func(*train.Settings) {}),
	training("sage", " on samples", true, func(s *train.Settings) { s.Fanout, s.Batch, s.Epochs = "2,2", 2, 1 }),
	training("gin", "", true, func(s *train.Settings) { s.Epochs = 1 }),
	regression(),
	linking("", func(s *train.Settings) { s.Batch, s.Metric = 1<<20, "mrr" }),
	linking(": on samples", func(s *train.Settings) { s.Fanout, s.Batch = "2", 1<<20 }),
)
