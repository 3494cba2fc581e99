package train_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/train"
)

// tables is a data folder, as the lines of its files, to which nodes and edges can be added.
type tables map[string][]string

func (f tables) load(t testing.TB, options dataset.Options) *dataset.Graph {
	t.Helper()
	dir := t.TempDir()
	for name, lines := range f {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	}
	return must(dataset.Load(dir, options))
}

// add appends as much of a line as a file has columns for, and returns its cells by their column.
func (f tables) add(file, line string) map[string]string {
	cells, names, values := map[string]string{}, strings.Split(f[file][0], ","), strings.Split(line, ",")
	for k, name := range names {
		cells[name] = values[k]
	}
	f[file] = append(slices.Clip(f[file]), strings.Join(values[:len(names)], ","))
	return cells
}

const people = 41

// town has people with columns of every kind. Its edges have the further columns that are named,
// and the last person has none. If it is typed, they also buy goods.
func town(features, typed bool, further ...string) tables {
	r := rand.New(rand.NewPCG(1, 2))
	f := tables{"nodes.csv": {"node,label"}, "edges.csv": {strings.Join(append([]string{"source", "target"}, further...), ",")}}
	if features {
		f["nodes.csv"][0] += ",age,city,member,since"
	}
	for i := range people {
		line := fmt.Sprintf("p%02d,class%d", i, i%3)
		if features {
			line += fmt.Sprintf(",%s,%s,%t,2020-03-%02d", []string{strconv.Itoa(20 + i), ""}[min(i%7/6, 1)], []string{"Oslo", "Lima", "Pune", ""}[r.IntN(4)], i%2 == 0, 1+i%28)
		}
		f.add("nodes.csv", line)
		for k := 0; k < 2 && i < people-1; k++ {
			f.add("edges.csv", edgeLine(fmt.Sprintf("p%02d", i), fmt.Sprintf("p%02d", (i+1+k*(1+r.IntN(9)))%(people-1)), r.IntN(9), further))
		}
	}
	if !typed {
		return f
	}
	f["graph.yaml"] = []string{
		"nodes:", "  person: {file: nodes.csv, id: node, label: label}", "  good: {file: goods.csv, id: good}", "edges:",
		"  knows: {file: edges.csv, source: person.source, target: person.target}", "  buys: {file: buys.csv, source: person.source, target: good.target}",
	}
	f["goods.csv"], f["buys.csv"] = []string{"good,price"}, []string{"source,target,amount"}
	for i := range 30 {
		if i < 6 {
			f.add("goods.csv", fmt.Sprintf("g%d,%d.5", i, i*i))
		}
		f.add("buys.csv", fmt.Sprintf("p%02d,g%d,%d", r.IntN(people-1), i%6, r.IntN(50)))
	}
	return f
}

func edgeLine(source, target string, k int, further []string) string {
	line := source + "," + target
	for _, column := range further {
		line += "," + map[string]string{"weight": strconv.Itoa(100 + 50*k), "relation": []string{"kin", "work"}[k%2], "years": strconv.Itoa(k * k)}[column]
	}
	return line
}

// join adds an edge to the tables, and returns it for a predictor.
func (f tables) join(source, target string, k int) train.NewEdge {
	cells := f.add("edges.csv", edgeLine(source, target, k, strings.Split(f["edges.csv"][0], ",")[2:]))
	e := train.NewEdge{Type: cells["relation"], Source: train.Node{ID: source}, Target: train.Node{ID: target}, Features: cells}
	if e.Weight, _ = strconv.ParseFloat(cells["weight"], 64); f["graph.yaml"] != nil {
		e.Type = "knows"
	}
	return e
}

func open(c *gputest.Case, dir string, g *dataset.Graph) *train.Predictor {
	c.Helper()
	p, err := train.NewPredictor(c.H, dir, g, train.PredictOptions{})
	c.Must(err)
	return p
}

// wantWhole compares the nodes that have labels, all together and each alone, with a pass over g.
func wantWhole(c *gputest.Case, p *train.Predictor, dir string, g *dataset.Graph, blank bool, tolerance float64) {
	c.Helper()
	var nodes []train.Node
	var want [][]float64
	for node, row := range slices.Backward(must(train.WholeGraph(c.H, dir, g, blank))) {
		if nodeType, id := g.NodeID(node); g.NodeTypes == nil || g.NodeTypes[nodeType].Name == "person" {
			if blank && node == g.Nodes()-1 {
				id = "new"
			}
			nodes, want = append(nodes, train.Node{ID: id}), append(want, row)
		}
	}
	nodes, want = append(nodes, nodes[3]), append(want, want[3])
	for i, got := range must(p.Predict(nodes...)) {
		alone := got
		if i%5 == 0 {
			alone = must(p.Predict(nodes[i]))[0]
		}
		if !floats.EqualApprox(got, want[i], tolerance) || !floats.EqualApprox(alone, want[i], tolerance) {
			c.Fatalf("%v has %v, alone %v, and in the whole graph %v", nodes[i], got, alone, want[i])
		}
	}
}

func inResidual(s *train.Settings)       { s.Residual, s.Layers = true, 3 }
func withEdgeFeatures(s *train.Settings) { s.EdgeFeatures = true }

func TestNeighbourhoodsGiveTheWholeGraphsResults(t *testing.T) {
	type test struct {
		f        tables
		directed bool
		s        train.Settings
	}
	tests := map[string]test{
		"max":                 {town(true, false, "weight"), true, small("sage", 3, func(s *train.Settings) { s.Aggregator = "max" })},
		"bf16":                {town(true, false), false, small("gcn", 3, inBFloat16)},
		"one layer":           {town(true, false), false, small("gcn", 3, func(s *train.Settings) { s.Layers = 1 })},
		"relations":           {town(true, false, "relation"), false, small("rgcn", 3)},
		"edge features":       {town(true, false, "years"), false, small("sage", 3, withEdgeFeatures)},
		"edge features alone": {town(false, false, "years"), true, small("gcn", 3, withEdgeFeatures)},
		"typed":               {town(true, true, "years"), false, small("rgcn", 3, withEdgeFeatures)},
		"typed, directed":     {town(false, true), true, small("gat", 3, withEdgeFeatures)},
	}
	for _, model := range []string{"gcn", "sage", "gat", "gatv2", "transformer", "rgcn", "mlp"} {
		tests[model] = test{town(true, false, "weight"), false, small(model, 3)}
		tests[model+", residual"] = test{town(true, false), true, small(model, 3, inResidual)}
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			gputest.Run(t, func(c *gputest.Case) {
				f, tolerance := maps.Clone(test.f), map[string]float64{"f32": 1e-5, "bf16": 0.02}[test.s.DType]
				dir := saved(c, f.load(c, dataset.Options{Directed: test.directed, EdgeFeatures: test.s.EdgeFeatures}), test.s)
				options := must(train.Inspect(dir)).Preparation.LoadOptions()
				p := open(c, dir, f.load(c, options))
				defer p.Close()
				wantWhole(c, p, dir, f.load(c, options), false, tolerance)

				for round, line := range []string{"q1,,33,Lima,yes,2021-01-31", "q2,,NA,Kyiv,,"} {
					id := line[:2]
					nodes := []train.NewNode{{ID: id, Features: f.add("nodes.csv", line)}}
					edges := []train.NewEdge{f.join(id, "p05", 1), f.join("p07", id, 2), f.join(id, id, 3), f.join("p05", "p3"+id[1:], 4)}
					if typed := f["graph.yaml"] != nil; typed || !test.s.EdgeFeatures { // These are there already.
						edges = append(edges, f.join("p00", "p01", round), f.join("p07", id, 2))
					}
					if f["graph.yaml"] != nil {
						nodes = append(nodes, train.NewNode{Type: "good", ID: id, Features: f.add("goods.csv", id+",7.25")})
						edges = append(edges, f.join("p03", "p02", 1),
							train.NewEdge{Type: "buys", Source: train.Node{ID: "p05"}, Target: train.Node{ID: id}, Features: f.add("buys.csv", "p05,"+id+",12")})
					}
					c.Must(p.Add(nodes, edges))
					wantWhole(c, p, dir, f.load(c, options), false, tolerance)
				}
			})
		})
	}
}

func TestANewNodeHasLearnedNothing(t *testing.T) {
	for name, s := range map[string]train.Settings{
		"gcn": small("gcn", 3), "residual": small("rgcn", 3, inResidual), "rgcn": small("rgcn", 3), "bases": small("rgcn", 3, func(s *train.Settings) { s.Bases = 2 }),
	} {
		t.Run(name, func(t *testing.T) {
			gputest.Run(t, func(c *gputest.Case) {
				f := town(false, false, "relation")
				g := f.load(c, dataset.Options{})
				dir := saved(c, g, s)
				p := open(c, dir, g)
				defer p.Close()
				wantWhole(c, p, dir, g, false, 1e-5)
				// In the tables the last person stands in for the new one.
				edges := []train.NewEdge{f.join("p40", "p05", 1), f.join("p07", "p40", 2), f.join("p01", "p20", 1)}
				edges[0].Source.ID, edges[1].Target.ID = "new", "new"
				c.Must(p.Add([]train.NewNode{{ID: "new"}}, edges))
				wantWhole(c, p, dir, f.load(c, dataset.Options{}), true, 1e-5)
			})
		})
	}
}

func TestAMatrixOfWordsGrows(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		g, grown := ring(), ring()
		dir := saved(c, g, small("sage", 3, func(s *train.Settings) { s.Aggregator = "max" }))
		p := open(c, dir, g)
		defer p.Close()
		words := []float32{0, 3, 0, 0, 0, 0, 1, 0}
		c.Must(p.Add([]train.NewNode{{ID: "24", Matrix: words}}, []train.NewEdge{{Source: train.Node{ID: "24"}, Target: train.Node{ID: "3"}}}))
		r := g.Relations
		rowPtr, columns, values := g.Features.Sparse.Raw()
		grown.Adjacency = must(hostcsr.FromCOO[float32](25, 25, slices.Concat(r.Target, []int32{3}), slices.Concat(r.Source, []int32{24}), nil))
		grown.Features.Sparse = must(hostcsr.New(25, 8, slices.Concat(rowPtr, []int32{26}), slices.Concat(columns, []int32{1, 6}), slices.Concat(values, []float32{3, 1})))
		wantWhole(c, p, dir, grown, false, 1e-5)
	})
}

func TestARefusedAdditionChangesNothing(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		f := town(true, false, "weight", "years")
		g := f.load(c, dataset.Options{EdgeFeatures: true})
		p := open(c, saved(c, g, small("gcn", 2, withEdgeFeatures)), g)
		all := p.Nodes()
		want := must(p.Predict(all...))
		for text, spoil := range map[string]func(n *train.NewNode, e *train.NewEdge){
			"node p03 is there already":       func(n *train.NewNode, _ *train.NewEdge) { n.ID = "p03" },
			"node q1 is there already":        func(n *train.NewNode, _ *train.NewEdge) { n.ID = "q1" },
			`Type is "good"`:                  func(n *train.NewNode, _ *train.NewEdge) { n.Type = "good" },
			`nodes[1]: the column "age"`:      func(n *train.NewNode, _ *train.NewEdge) { delete(n.Features, "age") },
			`it has "old"`:                    func(n *train.NewNode, _ *train.NewEdge) { n.Features["age"] = "old" },
			`it has "1,250"`:                  func(n *train.NewNode, _ *train.NewEdge) { n.Features["age"] = "1,250" },
			"not finite":                      func(n *train.NewNode, _ *train.NewEdge) { n.Features["age"] = "inf" },
			`spelled "Lima"`:                  func(n *train.NewNode, _ *train.NewEdge) { n.Features["city"] = "lima" },
			`the column "since"`:              func(n *train.NewNode, _ *train.NewEdge) { n.Features["since"] = "soon" },
			"edges[1]: the graph has no node": func(_ *train.NewNode, e *train.NewEdge) { e.Target.ID = "q3" },
			"this one has none":               func(_ *train.NewNode, e *train.NewEdge) { e.Weight = 0 },
			"the weight is NaN":               func(_ *train.NewNode, e *train.NewEdge) { e.Weight = math.NaN() },
			"negative degree":                 func(_ *train.NewNode, e *train.NewEdge) { e.Weight = -1 },
			`the column "years"`:              func(_ *train.NewNode, e *train.NewEdge) { e.Features = nil },
			"there already, with features":    func(_ *train.NewNode, e *train.NewEdge) { e.Source.ID, e.Target.ID = "p01", "p00" },
		} {
			nodes := []train.NewNode{{ID: "q1", Features: f.add("nodes.csv", "q1,,3,Lima,no,")}, {ID: "q2", Features: f.add("nodes.csv", "q2,,3,Lima,no,")}}
			edges := []train.NewEdge{f.join("q1", "p01", 1), f.join("q2", "p02", 2)}
			spoil(&nodes[1], &edges[1])
			if err := p.Add(nodes, edges); err == nil || !strings.Contains(err.Error(), text) {
				c.Errorf("got %v, want %q", err, text)
			}
			if !slices.Equal(p.Nodes(), all) || !slices.EqualFunc(must(p.Predict(all...)), want, slices.Equal) {
				c.Fatalf("after %q the graph differs", text)
			}
		}
		_, err := p.PredictGraphs(paths())
		wantError(c, err, handle.ErrArgument, "is for nodes, not graphs")
		c.Must(p.Close())
		_, err = p.Predict(all[0])
		wantError(c, err, handle.ErrClosed, "closed")
		wantError(c, p.Add(nil, nil), handle.ErrClosed, "closed")
	})
}

func TestCallsSeeAllOfAnAdditionOrNothing(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const additions = 20
		f := town(true, false)
		g := f.load(c, dataset.Options{})
		dir, asked := saved(c, g, small("gcn", 2)), []train.Node{{ID: "p01"}, {ID: "p30"}}
		add := func(p *train.Predictor, k int) {
			id := fmt.Sprint("q", k)
			node := train.NewNode{ID: id, Features: f.add("nodes.csv", id+",,90,Oslo,no,")}
			c.Must(p.Add([]train.NewNode{node}, []train.NewEdge{f.join(id, "p01", 0), f.join(id, "p30", 0)}))
		}
		alone, shared := open(c, dir, g), open(c, dir, g)
		defer alone.Close()
		defer shared.Close()
		states := []string{fmt.Sprint(must(alone.Predict(asked...)))}
		for k := range additions {
			add(alone, k)
			states = append(states, fmt.Sprint(must(alone.Predict(asked...))))
		}
		var readers sync.WaitGroup
		for range 12 {
			readers.Go(func() {
				for seen, calls := 0, 0; calls < additions; calls++ {
					rows, err := shared.Predict(asked...)
					later := slices.Index(states[seen:], fmt.Sprint(rows))
					if seen += later; err != nil || later < 0 {
						c.Errorf("got %v and %v, which no state of the graph gives", rows, err)
						return
					}
					runtime.Gosched()
				}
			})
		}
		for k := range additions {
			add(shared, k)
			runtime.Gosched()
		}
		readers.Wait()
	})
}

// band returns a ring in which each node is joined to the next two.
func band(nodes int, features bool) *dataset.Graph {
	g := &dataset.Graph{Classes: 2, Labels: make([]int32, nodes), Train: []int32{0, 1}}
	var sources, targets []int
	for node := range nodes {
		sources, targets = append(sources, node, node), append(targets, (node+1)%nodes, (node+2)%nodes)
	}
	if g.Adjacency, g.Labels[1] = must(hostcsr.FromCOO[float32](nodes, nodes, targets, sources, nil)), 1; features {
		g.Features = &dataset.Features{Dense: &dataset.Dense{Rows: nodes, Cols: 2, Values: slices.Repeat([]float32{1, 2, 3, 4}, nodes/2)}}
	}
	return g
}

// Memory stands in for time, since whatever goes over the whole graph allocates for it.
func TestOneNodeCostsItsNeighbourhood(t *testing.T) {
	const nodes = 30_000
	// Attention keeps buffers of a fixed size in a sync.Pool, which another processor or a collection would allocate again.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for model, features := range map[string]bool{"gcn": true, "sage": false, "gat": true, "rgcn": false} {
		onCPU(t, func(c *gputest.Case) {
			g := band(nodes, features)
			p := open(c, saved(c, g, small(model, 1, func(s *train.Settings) { s.Hidden, s.Dropout = 2, 0 })), g)
			defer p.Close()
			var before, after runtime.MemStats
			must(p.Predict(train.Node{ID: "9"}))
			runtime.ReadMemStats(&before)
			held := c.H.Memory().InUse
			c.H.ResetPeak()
			c.Must(p.Add(nil, []train.NewEdge{{Source: train.Node{ID: "7"}, Target: train.Node{ID: "500"}}}))
			must(p.Predict(train.Node{ID: "500"}))
			runtime.ReadMemStats(&after)
			if host, device := after.TotalAlloc-before.TotalAlloc, c.H.Memory().Peak-held; host >= 4*nodes || device >= nodes {
				c.Errorf("%s takes %d bytes, and %d of the device", model, host, device)
			}
		})
	}
}

func TestEveryModelPredictsInChunks(t *testing.T) {
	g := tangle(3000, 64)
	for _, s := range []train.Settings{small("rgcn", 1), small("gat", 1, inResidual)} {
		gputest.Run(t, func(c *gputest.Case) {
			dir := saved(c, g, s)
			// The features take 750 KiB, so on a GPU they leave little of the second limit.
			for place, limit := range map[sample.Place]int64{sample.Auto: 600 << 10, sample.Device: 1000 << 10} {
				capped := must(handle.New(handle.Options{Device: c.H.Backend(), MemoryLimit: limit, NoCuBLAS: true}))
				defer capped.Close()
				wantNear(c, must(train.PredictNodes(capped, dir, g, train.PredictOptions{Place: place})), predict(c, dir, g))
			}
		})
	}
}

func TestManyClassesAreNotHeldAtOnce(t *testing.T) {
	const nodes, classes = 6000, 4000
	gputest.Run(t, func(c *gputest.Case) {
		trained, g := band(10, true), band(nodes, true)
		trained.Classes = classes
		dir := saved(c, trained, small("mlp", 1, func(s *train.Settings) { s.Hidden = 2 }))
		c.H.ResetPeak()
		if got, peak := must(train.PredictNodes(c.H, dir, g, train.PredictOptions{})), c.H.Memory().Peak; got[1].Label != got[nodes-1].Label || peak > 4*nodes*classes/2 {
			c.Errorf("two like nodes get %v and %v, in %d bytes", got[1], got[nodes-1], peak)
		}
	})
}

func TestOnlyTheTrainedTypeIsPredicted(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		g := town(true, true).load(c, dataset.Options{})
		dir := saved(c, g, small("rgcn", 1))
		p := open(c, dir, g)
		defer p.Close()
		for i, got := range must(train.PredictNodes(c.H, dir, g, train.PredictOptions{})) {
			rows, err := p.Predict(p.Nodes()[i])
			if isGood := p.Nodes()[i].Type == "good"; isGood != (err != nil) || isGood != (got == train.Prediction{}) || !isGood && math.Abs(slices.Max(rows[0])-got.Probability) > 1e-5 {
				c.Errorf("%v has %v, and alone %v and %v", p.Nodes()[i], got, rows, err)
			}
		}
	})
}

func TestEmbeddingsLeadToTheResults(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		g := measuredRing()
		for name, s := range map[string]train.Settings{"head": small("gat", 2, inResidual), "layer2": small("mlp", 2), "fold1.model.head": small("gin", 2, func(s *train.Settings) { s.Folds = 1 })} {
			var x *dataset.Dense
			var want [][]float64
			dir := saved(c, g, s)
			if s.Model == "gin" {
				p := open(c, dir, nil)
				x, want = must(p.EmbedGraphs(paths())), must(p.PredictGraphs(paths()))
				c.Must(p.Close())
			} else {
				p := open(c, dir, g)
				x, want, name = must(p.Embed(p.Nodes()...)), must(p.Predict(p.Nodes()...)), "best."+name
				c.Must(p.Close())
			}
			tensors := must(tensorfile.Read(filepath.Join(dir, checkpointFile))).Tensors
			weight, bias := tensorfile.Values[float64](tensors[name+".weight"]), tensorfile.Values[float64](tensors[name+".bias"])
			for i, row := range want {
				odds := bias[0] - bias[1]
				for j, v := range x.Values[i*x.Cols:][:x.Cols] {
					odds += float64(v) * (weight[j*len(bias)] - weight[j*len(bias)+1])
				}
				if math.Abs(odds-math.Log(row[0]/row[1])) > 1e-4 || x.Cols*len(bias) != len(weight) {
					c.Fatalf("%s: row %d of %dx%d gives the log odds %v, and the probabilities are %v", s.Model, i, x.Rows, x.Cols, odds, row)
				}
			}
		}
	})
}
