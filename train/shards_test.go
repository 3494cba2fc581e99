package train_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/train"
)

func TestHalfFeaturesGiveWhatTheirValuesDo(t *testing.T) {
	wide := tangle(60, 130)
	x := &dataset.Half{Rows: 60, Cols: 130}
	for i, v := range wide.Features.Dense.Values {
		x.Values = append(x.Values, half.NewFloat16(float64(v)))
		wide.Features.Dense.Values[i] = x.Values[i].Float32()
	}
	narrow := withFeatures(wide, &dataset.Features{Half: x})
	gputest.Run(t, func(c *gputest.Case) {
		for _, scaling := range []string{"auto", "rows", "none"} {
			for _, batches := range []func(*train.Settings){inBatches("3,2", 8), inBatches("", 0)} {
				s := small("sage", 1, batches, func(s *train.Settings) { s.Scaling = scaling })
				dir := saved(c, wide, s)
				if files(saved(c, narrow, s)) != files(dir) {
					c.Errorf("the files differ with %+v", s)
				}
				predict := func(g *dataset.Graph) []train.Prediction {
					return must(train.PredictNodes(c.H, dir, g, train.PredictOptions{}))
				}
				if !reflect.DeepEqual(predict(narrow), predict(wide)) {
					c.Errorf("the predictions differ with %+v", s)
				}
			}
		}
	})
}

func TestShardsAreRefusedWhereTheyCannotServe(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		whole, sampled := tangle(60, 5), small("sage", 1, inBatches("3,2", 8))
		with := func(shard dataset.Shard) *dataset.Graph {
			return withFeatures(whole, &dataset.Features{Dense: whole.Features.Dense, Shard: &shard})
		}
		fit := func(g *dataset.Graph, s train.Settings) error {
			_, err := train.ClassifyNodes(c.Context(), c.H, g, s, train.Options{})
			return err
		}
		g, joined := with(dataset.Shard{Nodes: 60}), sampled
		joined.EdgeFeatures = true
		_, predicting := train.PredictNodes(c.H, saved(c, g, sampled), g, train.PredictOptions{})
		sharded := train.Options{ShardEmbeddings: true}
		_, linking := train.LinkNodes(c.Context(), c.H, clubs(false), must(train.RecipeFor(clubs(false), "sage")), sharded)
		_, onGraphs := train.ClassifyGraphs(c.Context(), c.H, paths(), small("gin", 1), sharded)
		for want, err := range map[string]error{
			"LinkNodes: ShardEmbeddings": linking,
			"Graphs: ShardEmbeddings":    onGraphs,
			"need a fanout":              fit(g, small("sage", 1)),
			"set edge-features to false": fit(g, joined),
			"over another group":         fit(with(dataset.Shard{Group: new(dist.Group), Nodes: 60}), sampled),
			"starts at node 1 of 60":     fit(with(dataset.Shard{First: 1, Nodes: 60}), sampled),
			"only for training on nodes": predicting,
		} {
			if !strings.Contains(fmt.Sprint(err), want) {
				c.Errorf("got %v, want %q", err, want)
			}
		}
	})
}
