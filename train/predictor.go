package train

import (
	"errors"
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// Predictor serves a trained model. It computes a node's result from the node's neighbourhood
// alone, with every edge there, so the time follows that and not the graph, and the result is
// the whole graph's within rounding. It goes a layer at a time and in chunks, so neither need fit
// the device.
//
// Any goroutine may make any call. Calls run side by side on streams of their own, whose memory
// counts as the handle's. Each sees all of an addition or nothing of it.
type Predictor struct {
	run     description
	options PredictOptions
	model   servedModel
	streams *streams
	graph   *dataset.Graph // as the model takes it; nil if that is for collections
	links   *catalog       // nil unless it is for links

	adding sync.Mutex   // lets one addition be prepared at a time
	mu     sync.RWMutex // guards what follows, and is never held while the model runs
	names  nodeNames
	edges  *recipe.HostGraph
	inputs nodeInputs
}

// NewPredictor loads the best epoch's weights of the run in dir, whichever device it was
// trained on. It borrows h and g, and g must not change. The caller closes the predictor.
//
// g is nil for a model of whole graphs. It needs no labels or splits, and [Preparation.LoadOptions]
// say how to load it. It can be another graph that passes [Preparation.Check], with some of the same
// relations. A model for nodes that was trained without features needs its own graph, with the same ids.
// A model of links takes all the edges of g, whatever their split.
func NewPredictor(h *handle.Handle, dir string, g *dataset.Graph, options PredictOptions) (p *Predictor, err error) {
	c, err := readTrained(dir)
	if err == nil {
		p, err = newPredictor(h, c, g, options)
	}
	if err == nil && g != nil {
		p.names = newNodeNames(g)
	}
	return p, errs.In("train.NewPredictor", err)
}

func newPredictor(h *handle.Handle, c *savedRun, g *dataset.Graph, options PredictOptions) (*Predictor, error) {
	target := c.Settings.Target()
	load, err := instanceFor(c.Settings, target, loadModel[float32], loadModel[half.BFloat16])
	if err == nil {
		err = checkPlace(options.Place, target != recipe.Graphs, "a batch of graphs is taken at once")
	}
	p := &Predictor{run: c.description, options: options, streams: newStreams(h)}
	switch {
	case err != nil:
	case target != recipe.Graphs:
		err = p.openGraph(g)
	case g != nil:
		err = errs.Argument("%s is for graphs, which come with each call, so g must be nil", c.Settings.Model)
	}
	if err == nil {
		p.model, err = load(h, c)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// openGraph gives p the edges and the features of g, as its model takes them.
func (p *Predictor) openGraph(g *dataset.Graph) (err error) {
	d := &p.run
	if d.Settings.Target() != recipe.Links {
		p.graph, err = d.matchGraph(g)
	} else if p.graph, err = d.linkGraph(g); err == nil {
		p.links, err = newCatalog(p.graph)
	}
	if err != nil {
		return err
	}
	if p.inputs, err = newNodeInputs(p.graph.Features, d.Preparation.Scaling); err != nil {
		return err
	}
	if d.takesNeighbors(p.graph) {
		p.edges = recipe.NewLargeHostGraph(d.model().Edges, p.graph.Neighbors)
		return nil
	}
	a, err := d.adjacency(p.graph)
	if err != nil {
		return err
	}
	weighted := p.isWeighted() && d.usesWeights(p.graph)
	if form := d.model().Edges; form.Form != recipe.AsRelations {
		p.edges = recipe.NewHostGraph(form, a, weighted)
		return nil
	}
	edges, err := typedEdges(&dataset.Graph{Adjacency: a, Relations: p.graph.Relations}, d.Relations)
	if err == nil {
		p.edges, err = recipe.NewRelationalGraph(edges, d.Symmetric, weighted)
	}
	return err
}

func (p *Predictor) isWeighted() bool {
	if weighted := p.run.Preparation.Weighted; weighted != nil && p.links == nil {
		return *weighted
	}
	return isWeighted(p.graph.Adjacency)
}

func (p *Predictor) isDirected() bool {
	if directed := p.run.Preparation.Directed; directed != nil {
		return *directed
	}
	return p.graph.Directed
}

// nodeType returns what an empty type stands for, which is none if two could be meant.
func (p *Predictor) nodeType() string {
	switch {
	case p.links == nil:
		return string(p.run.Preparation.On)
	case p.links.from == p.links.to:
		return p.links.from
	}
	return ""
}

// Close waits for the calls in progress, and frees p. It is safe twice, and on nil.
func (p *Predictor) Close() error {
	if p == nil || p.model == nil {
		return nil
	}
	return errs.In("Predictor.Close", errors.Join(p.streams.Close(), p.model.Close()))
}

// Labels returns the names of the classes, labels or targets, in the order of a row of results.
func (p *Predictor) Labels() []string {
	if p == nil {
		return nil
	}
	return slices.Clone(p.run.Labels)
}

// Nodes returns those of the graph in their order, and then those that were added.
func (p *Predictor) Nodes() (nodes []Node) {
	if p == nil || p.graph == nil {
		return nil
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	for node := range int32(p.edges.Nodes()) {
		nodes = append(nodes, p.names.of(node))
	}
	return nodes
}

// Predict returns a row for each node, with the probability of each class or label, or each target
// in its own unit. The nodes must be of the type that the model was trained to predict.
func (p *Predictor) Predict(nodes ...Node) ([][]float64, error) {
	return collect("Predictor.Predict", p, len(nodes), func(visit rowVisitor) error { return p.predictNodes(nodes, visit) })
}

// PredictEach is [Predictor.Predict] for more rows than are to be held at once. It visits that of
// nodes[i] for each i in order, and stops at an error. Visit must make no call on p.
func (p *Predictor) PredictEach(nodes []Node, visit func(i int, row []float64) error) error {
	if visit == nil {
		return errs.In("Predictor.PredictEach", errs.Argument("visit is nil"))
	}
	return errs.In("Predictor.PredictEach", p.predictNodes(nodes, visit))
}

// Embed returns a row for each node, of any type: the input of the model's head, or without
// one that of the last of several layers. For links it is the model's output, of which a pair's
// score is a bilinear form.
func (p *Predictor) Embed(nodes ...Node) (*dataset.Dense, error) {
	x := &dataset.Dense{Rows: len(nodes)}
	err := p.check(recipe.Nodes, recipe.Links)
	if err == nil {
		_, x.Cols = p.model.reach(recipe.Embeddings)
		err = memlimit.Check(4*int64(x.Rows)*int64(x.Cols), 0, "%dx%d embeddings", x.Rows, x.Cols)
	}
	if err == nil {
		x.Values = make([]float32, 0, x.Rows*x.Cols)
		find := func() ([]int32, error) { return p.names.findAll(nodes, p.nodeType(), false) }
		err = p.infer(recipe.Embeddings, find, func(rows []float32) error {
			x.Values = append(x.Values, rows...)
			return nil
		})
	}
	if err == nil {
		err = checkFinite(x.Values, x.Cols, func(i int) string { return nodes[i].shown() })
	}
	if err != nil {
		return nil, errs.In("Predictor.Embed", err)
	}
	return x, nil
}

// check refuses a predictor whose model is for none of the targets.
func (p *Predictor) check(targets ...recipe.Target) error {
	if p == nil || p.model == nil {
		return errs.Argument("the predictor is nil, or was not made by NewPredictor")
	}
	if own := p.run.Settings.Target(); !slices.Contains(targets, own) {
		return errs.Argument("the model is for %s, not %s", own, targets[0])
	}
	return nil
}

func (p *Predictor) predictNodes(nodes []Node, visit rowVisitor) error {
	if err := p.check(recipe.Nodes); err != nil {
		return err
	}
	find := func() ([]int32, error) { return p.names.findAll(nodes, p.nodeType(), true) }
	return p.infer(recipe.Logits, find, p.eachOutput(func(i int) string { return nodes[i].shown() }, visit))
}

// infer visits the outputs of the nodes that find returns, some rows at a time. Find runs under
// the lock, and the outputs are those of the graph that it saw.
func (p *Predictor) infer(output recipe.Output, find func() ([]int32, error), visit func(rows []float32) error) error {
	return p.streams.do(func(h *handle.Handle) error {
		hops, _ := p.model.reach(output)
		hood, inputs, err := p.around(find, hops)
		if err != nil {
			return err
		}
		return p.model.inferAround(h, hood, inputs, p.options.Place, output, visit)
	})
}

func (p *Predictor) around(find func() ([]int32, error), hops int) (*recipe.Neighborhood, nodeInputs, error) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	nodes, err := find()
	if err != nil {
		return nil, nodeInputs{}, err
	}
	hood, inputs := p.edges.Around(nodes, hops), p.inputs
	inputs.changed = recipe.Among(inputs.changed, hood.Nodes())
	return hood, inputs, nil
}

type rowVisitor = func(i int, row []float64) error

// eachOutput returns a function that takes logits, some rows at a time, and visits what they stand for.
func (p *Predictor) eachOutput(name func(i int) string, visit rowVisitor) func(logits []float32) error {
	done, width := 0, p.run.Sizes.Classes
	return func(logits []float32) error {
		if err := checkFinite(logits, width, func(i int) string { return name(done + i) }); err != nil {
			return err
		}
		for row := range slices.Chunk(p.outputs(logits), width) {
			if err := visit(done, row); err != nil {
				return err
			}
			done++
		}
		return nil
	}
}

// collect returns all of so many rows that predict visits.
func collect(call string, p *Predictor, count int, predict func(rowVisitor) error) ([][]float64, error) {
	if p != nil {
		if err := memlimit.Check(8*int64(count)*int64(p.run.Sizes.Classes), 0, "%dx%d results", count, p.run.Sizes.Classes); err != nil {
			return nil, errs.In(call, err)
		}
	}
	rows := make([][]float64, count)
	err := predict(func(i int, row []float64) error {
		rows[i] = row
		return nil
	})
	if err != nil {
		return nil, errs.In(call, err)
	}
	return rows, nil
}
