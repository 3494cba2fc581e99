package train

import (
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/hostcsr"
)

// Ring returns a small directed graph. Each node has that many of 8 features, so a
// few are stored as a sparse matrix and many as a dense one.
func Ring(t testing.TB, featuresEach int) *dataset.Graph {
	const nodes, classes = 24, 3
	g := &dataset.Graph{Classes: classes, Features: &dataset.Features{}}
	var sources, targets, rows, cols []int32
	for node := range int32(nodes) {
		label := node * classes / nodes
		sources, targets, g.Labels = append(sources, node), append(targets, (node+1)%nodes), append(g.Labels, label)
		for k := range int32(featuresEach) {
			rows, cols = append(rows, node), append(cols, (2*label+node%2+k)%8)
		}
		split := []*[]int32{&g.Train, &g.Val, &g.Test}[node%3]
		*split = append(*split, node)
	}
	var err error
	if g.Adjacency, err = hostcsr.FromCOO[float32](nodes, nodes, targets, sources, nil); err != nil {
		t.Fatal(err)
	}
	if g.Features.Sparse, err = hostcsr.FromCOO(nodes, 8, rows, cols, slices.Repeat([]float32{2}, len(rows))); err != nil {
		t.Fatal(err)
	}
	return g
}

func newLearner(c *gputest.Case, g *dataset.Graph) *learner {
	l := new(learner)
	c.Cleanup(func() { c.Must(l.close()) })
	c.Must(l.build(c.H, g, recipes["gcn"], 1))
	return l
}

func TestReplaysGiveTheBitsOfPlainSteps(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for featuresEach, wantSparse := range map[int]bool{1: true, 3: false} {
			g := Ring(c, featuresEach)
			plain, replayed := newLearner(c, g), newLearner(c, g)
			if sparse := plain.graph.features.sparse != nil; sparse != wantSparse {
				c.Errorf("with %d features each, sparse is %v", featuresEach, sparse)
			}
			step, err := c.H.Capture(replayed.step)
			c.Must(err)
			for range 5 {
				c.Must(plain.step(c.H))
				c.Must(step.Replay())
				gputest.Equal(c, replayed.loss, gputest.Values(c, plain.loss))
			}
			c.Must(step.Close())
			for i, p := range replayed.model.Params() {
				gputest.Equal(c, p.Value, gputest.Values(c, plain.model.Params()[i].Value))
			}
		}
	})
}

func TestReplaysDrawFreshDropout(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		l := newLearner(c, Ring(c, 1))
		c.Must(l.adam.Rate().SetSlice(c.H, []float64{0})) // Now only dropout can change the loss.
		step, err := c.H.Capture(l.step)
		c.Must(err)
		defer step.Close()
		var losses [2][]float32
		for i := range losses {
			losses[i], err = replay(c.H, step, l.loss)
			c.Must(err)
		}
		if slices.Equal(losses[0], losses[1]) {
			c.Errorf("both replays give the loss %v", losses[0])
		}
	})
}

func TestFeaturesAreNormalizedUnlessNegative(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for first, want := range map[float32][]float64{1: {0.25, 0.75}, -1: {-1, 3}} {
			m, err := hostcsr.FromCOO(1, 2, []int{0, 0}, []int{0, 1}, []float32{first, 3})
			c.Must(err)
			var x features
			c.Must(x.upload(c.H, m))
			gputest.Equal(c, x.dense, want)
			c.Must(x.dense.Close())
		}
	})
}
