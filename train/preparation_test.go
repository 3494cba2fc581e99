package train_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/train"
)

func number(name string) dataset.Column {
	return dataset.Column{File: "features.csv", Name: name, Role: dataset.Feature, Kind: dataset.Number}
}

func category(name string, categories ...string) dataset.Column {
	c := number(name)
	c.Kind, c.Categories = dataset.Category, categories
	return c
}

func matrix(size int) dataset.Column {
	return dataset.Column{File: "features.npy", Name: "matrix", Role: dataset.Feature, Kind: dataset.Matrix, Size: size}
}

func withGaps(c dataset.Column) dataset.Column { c.Missing = true; return c }
func ofNodes(c dataset.Column) dataset.Column  { c.File = "nodes.csv"; return c }

type columns = []dataset.Column

// table returns a graph without edges, whose features have these columns and this encoding.
func table(columns columns, values ...float32) *dataset.Graph {
	x := &dataset.Dense{Values: values}
	for _, c := range columns {
		x.Cols += c.Width()
	}
	x.Rows = len(values) / x.Cols
	return &dataset.Graph{Adjacency: must(hostcsr.FromCOO[float32](x.Rows, x.Rows, []int{}, []int{}, nil)), Features: &dataset.Features{Dense: x, Columns: columns}}
}

func asSparse(g *dataset.Graph) *dataset.Graph {
	x, rows, cols, values := g.Features.Dense, []int{}, []int{}, []float32{}
	for k, v := range x.Values {
		if v != 0 {
			rows, cols, values = append(rows, k/x.Cols), append(cols, k%x.Cols), append(values, v)
		}
	}
	return withFeatures(g, &dataset.Features{Sparse: must(hostcsr.FromCOO(x.Rows, x.Cols, rows, cols, values)), Columns: g.Features.Columns})
}

func elements(x *dataset.Features) (values []float32) {
	if x.Dense != nil {
		return x.Dense.Values
	}
	rows, cols := x.Dims()
	for k := range rows * cols {
		values = append(values, float32(x.Sparse.At(k/cols, k%cols)))
	}
	return values
}

func TestColumnsAreMatchedWithThoseOfTraining(t *testing.T) {
	age, pay, city := number("age"), number("pay"), category("city", "7", "Lima", "Zo\xeb")
	people := table(columns{age, withGaps(pay), city}, 10, 4, 0, 1, 0, 0, 20, 6, 0, 0, 1, 0, 60, 5, 1, 0, 0, 1)
	pair, nameless := table(columns{age, pay}, 1, 2), table(columns{matrix(2)}, 1, 2)
	for _, test := range []struct {
		name           string
		trained, given *dataset.Graph
		want           []float32 // nil for an error
		says           string
	}{
		{"itself", people, people, people.Features.Dense.Values, ""},
		{"any order", people, table(columns{category("City", "Lima"), number(" PAY"), age}, 1, 8, 9), []float32{9, 8, 0, 0, 1, 0}, ""},
		{"a further column", pair, table(columns{number("z"), pay, age}, 7, 2, 1), []float32{1, 2}, `left out, since the model was not trained on them: "z"`},
		{"the fills of training", people, table(columns{withGaps(age), withGaps(pay), withGaps(category("city", "7"))}, 1, 1, 2, 1, 0, 1, 1, 0, 2, 0, 1, 0),
			[]float32{30, 5, 1, 0, 0, 0, 1, 2, 0, 1, 0, 0}, ""},
		{"a new category", table(columns{withGaps(city)}, 1, 0, 0, 0), table(columns{category("city", "Zo\xe9", "Zo\xeb")}, 1, 0, 0, 1, 1, 0),
			[]float32{0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1}, `in 2 of its cells the column "city"`},
		{"namesakes", table(columns{number("a"), number("A")}, 1, 2), table(columns{number("A"), number("a")}, 2, 1), []float32{1, 2}, ""},
		{"names for a matrix", nameless, table(columns{age, pay, ofNodes(number("z"))}, 3, 4, 5), []float32{3, 4}, `"z"`},
		{"a matrix for names", pair, nameless, []float32{1, 2}, ""},
		{"no header", pair, table(columns{number("2"), number("3")}, 3, 4), []float32{3, 4}, ""},
		{"a matrix and names", table(columns{matrix(1), ofNodes(age), ofNodes(pay)}, 1, 2, 3), table(columns{matrix(1), ofNodes(pay), ofNodes(age)}, 1, 3, 2), []float32{1, 2, 3}, ""},

		{"renamed", pair, table(columns{number("years"), pay}, 1, 2), nil, `trained on: "age"; it has others: "years"`},
		{"another one-hot column", table(columns{number("city_rome")}, 1), table(columns{number("city_zurich")}, 1), nil, `"city_rome"`},
		{"another kind", pair, table(columns{age, category("pay", "low")}, 1, 1), nil, `"pay" is a category, and in training it was a number`},
		{"another case", people, table(columns{age, pay, category("city", "7", "LIMA")}, 1, 1, 1, 0, 1, 1, 0, 1), nil, `"LIMA", which in training was spelled "Lima"`},
		{"another spelling", people, table(columns{age, pay, category("city", "7.0")}, 1, 1, 1), nil, `"7.0", which in training was spelled "7"`},
		{"no known category", people, table(columns{age, pay, category("city", "Oslo")}, 1, 1, 1), nil, `"city" has no value that the model knows`},
		{"no number", pair, table(columns{age, withGaps(pay)}, 1, 0, 1), nil, `"pay" has no value that the model knows`},
		{"more names than a matrix", nameless, table(columns{age, pay, number("z")}, 1, 2, 3), nil, "has 3 features, and the model was trained on 2"},
		{"two files for a matrix", nameless, table(columns{age, ofNodes(pay)}, 1, 2), nil, "has 1 features, and the model was trained on 2"},
		{"a matrix for some names", pair, table(columns{matrix(1), ofNodes(pay)}, 1, 2), nil, `trained on: "age"`},
		{"a matrix for a category", table(columns{city}, 1, 0, 0), table(columns{matrix(1)}, 1), nil, "it was a category"},
	} {
		// A preparation is the same after it has been stored.
		var p train.Preparation
		if err := json.Unmarshal(must(json.Marshal(must(train.FitPreparation(test.trained, "none")))), &p); err != nil {
			t.Fatal(err)
		}
		for _, g := range []*dataset.Graph{test.given, asSparse(test.given)} {
			got, err := p.Apply(g)
			notes, checkErr := p.Check(g)
			switch said := strings.Join(notes, "\n"); {
			case test.want == nil:
				if err == nil || checkErr == nil || !strings.Contains(err.Error(), test.says) {
					t.Errorf("%s: got %v, want %q", test.name, err, test.says)
				}
			case err != nil:
				t.Errorf("%s: %v", test.name, err)
			case !slices.Equal(elements(got.Features), test.want) || (got.Features.Sparse == nil) != (g.Features.Sparse == nil):
				t.Errorf("%s: got %v, want %v in the same form", test.name, elements(got.Features), test.want)
			case !strings.Contains(said, test.says) || (said == "") != (test.says == "") || !slices.Equal(got.Notes, notes):
				t.Errorf("%s: the notes are %q, want %q", test.name, notes, test.says)
			}
		}
	}
}

func TestAPreparationShowsWhatItDoes(t *testing.T) {
	paid := withGaps(number("paid"))
	paid.Kind = dataset.Boolean
	g := table(columns{number("age"), paid, category("city", "Oslo")}, 10, 1, 0, 1, 30, 0.75, 1, 1)
	g.Directed = true
	p := must(train.FitPreparation(g, "auto"))
	got, options := p.Columns(), p.LoadOptions()
	if age := got[0]; age.Fill != 20 || age.Mean[0] != 20 || age.Deviation[0] != 10 || got[1].Fill != 0.75 || !math.IsNaN(got[2].Fill) {
		t.Errorf("got %+v", got)
	}
	if left := slices.Concat(got[1].Mean, got[1].Deviation, got[2].Mean, got[2].Deviation); left != nil {
		t.Errorf("a boolean or a category is scaled by %v", left)
	}
	if !options.Directed || !options.NoLabels || len(options.Columns) != 3 || options.Columns[2].Categories[0] != "Oslo" {
		t.Errorf("the options are %+v", options)
	}
	if words := must(train.FitPreparation(table(columns{number("a"), number("b")}, 1, 1, 0, 1), "auto")).Columns(); !words[0].ByRows {
		t.Errorf("words under a header get %+v", words)
	}
	_, err := new(train.Preparation).Apply(g)
	wantError(t, err, handle.ErrArgument, "never fitted")
	wantError(t, json.Unmarshal([]byte(`{"weight_unit":1,"scaling":{"deviation":[1]}}`), p), handle.ErrArgument, "wrong size")
	g.Features.Columns = g.Features.Columns[1:]
	_, err = train.FitPreparation(g, "auto")
	wantError(t, err, handle.ErrShape, "4 features, and their Columns encode 3")
}

func TestAnIncomeBesideCitiesIsScaledAsByHand(t *testing.T) {
	const nodes, cities = 200, 10
	r, named := rand.New(rand.NewPCG(1, 0)), columns{number("income")}
	for _, name := range strings.Split("abcdefghij", "") {
		named = append(named, number(name))
	}
	raw, byHand := make([]float32, nodes*(1+cities)), make([]float32, nodes*(1+cities))
	var labels []int32
	for node := range nodes {
		at, city, class := node*(1+cities), 1+r.IntN(cities), node/2%2
		raw[at], byHand[at], raw[at+city], byHand[at+city] = float32(48000+4000*class), float32(2*class-1), 1, 1
		labels = append(labels, int32(class))
	}
	onCPU(t, func(c *gputest.Case) {
		run := func(g *dataset.Graph, scaling string) train.Epoch {
			g.Labels, g.Classes = labels, 2
			for node := int32(0); node < nodes; node += 2 {
				g.Train, g.Test = append(g.Train, node), append(g.Test, node+1)
			}
			return classify(c, g, small("gcn", 30, func(s *train.Settings) { s.Scaling = scaling }), train.Options{}).Last
		}
		want := run(table(named, byHand...), "none")
		for _, columns := range []columns{named, {matrix(1 + cities)}, {named[0], category("city", strings.Split("abcdefghij", "")...)}} {
			if got := run(table(columns, raw...), "auto"); got.Loss != want.Loss || got.TestAccuracy < 0.99 {
				c.Errorf("%d columns give %+v, and scaling by hand %+v", len(columns), got, want)
			}
			sparse := asSparse(table(columns, raw...))
			if x := must(must(train.FitPreparation(sparse, "auto")).Apply(sparse)).Features; x.Sparse == nil || !slices.Equal(elements(x), byHand) {
				c.Errorf("%d sparse columns become %+v", len(columns), x)
			}
		}
	})
}

// reweighed returns g with each weight changed.
func reweighed(g *dataset.Graph, change func(float32) float32) *dataset.Graph {
	rowPtr, colIdx, old := g.Adjacency.Raw()
	var weights []float32
	for e := 0; change != nil && e < len(old); e++ {
		weights = append(weights, change(old[e]))
	}
	changed := *g
	changed.Adjacency = must(hostcsr.New(len(rowPtr)-1, len(rowPtr)-1, rowPtr, colIdx, weights))
	return &changed
}

func TestWeightsOfAnyScaleTrainAlike(t *testing.T) {
	g, heavy := tangle(40, 3), func(float32) float32 { return 500 }
	onCPU(t, func(c *gputest.Case) {
		for _, s := range []train.Settings{
			small("gcn", 3), small("sage", 3), small("sage", 3, byMaximum), small("rgcn", 3), small("gat", 3),
			small("gcn", 3, inBatches("2,2", 8)), small("sage", 3, inBatches("2,2", 8)),
		} {
			outcome := func(change func(float32) float32) []train.Prediction {
				g := reweighed(g, change)
				return predict(c, saved(c, g, s), g)
			}
			wantNear(c, outcome(heavy), outcome(nil))
			wantNear(c, outcome(func(w float32) float32 { return w * 1e-9 }), outcome(func(w float32) float32 { return w }))
		}
		// A new graph keeps the unit of training.
		dir := saved(c, reweighed(g, heavy), small("sage", 3))
		halved := must(must(train.Inspect(dir)).Preparation.Apply(reweighed(g, func(float32) float32 { return 250 })))
		if _, _, weights := halved.Adjacency.Raw(); weights[0] != 0.5 {
			c.Errorf("250 becomes %v", weights[0])
		}

		graphs := paths()
		want := must(train.ClassifyGraphs(c.Context(), c.H, graphs, small("gin", 2), train.Options{})).Last.Loss
		rowPtr, colIdx, _ := graphs.Adjacency.Raw()
		graphs.Adjacency = must(hostcsr.New(len(graphs.GraphOf), len(graphs.GraphOf), rowPtr, colIdx, slices.Repeat([]float32{500}, len(colIdx))))
		if got := must(train.ClassifyGraphs(c.Context(), c.H, graphs, small("gin", 2), train.Options{})).Last.Loss; math.Abs(got-want) > 1e-5 {
			c.Errorf("gin's loss is %v, and without weights %v", got, want)
		}
	})
}

func TestEdgesOfAnotherSortAreRefused(t *testing.T) {
	weighted := tangle(12, 2)
	directed, ones := reweighed(weighted, nil), reweighed(weighted, func(float32) float32 { return 1 })
	undirected := *directed
	undirected.Adjacency = must(directed.Adjacency.Symmetrize())
	mutual := undirected
	mutual.Directed = true
	bare, renamed := bareRing(), bareRing()
	renamed.NodeNames = strings.Split("abcdefghijklmnopqrstuvwx", "")
	onCPU(t, func(c *gputest.Case) {
		for k, test := range []struct {
			trained, given *dataset.Graph
			want           string
		}{
			{directed, &undirected, "load it with Options.Directed"},
			{&undirected, directed, "load it without Options.Directed"},
			{&mutual, &undirected, "load it with Options.Directed"},
			{weighted, directed, "`weight: NAME`"},
			{directed, weighted, "`ignore: [NAME]`"},
			{bare, renamed, "other ids"},
			{renamed, bare, "other ids"},
			{directed, &mutual, ""},
			{directed, ones, ""},
			{weighted, ones, ""},
			{renamed, renamed, ""},
		} {
			_, err := train.PredictNodes(c.H, saved(c, test.trained, small("gcn", 1)), test.given, train.PredictOptions{})
			if test.want != "" {
				wantError(c, err, handle.ErrArgument, test.want)
			} else if err != nil {
				c.Errorf("case %d: %v", k, err)
			}
		}
	})
}

func TestAnErrorNamesANodeAsTheUserDoes(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		for want, spoil := range map[string]func(g *dataset.Graph, weights []float32){
			"node 3 has the negative degree -4":        func(_ *dataset.Graph, weights []float32) { weights[1] = -4 },
			"the edge from 2 to 3 has the weight +Inf": func(_ *dataset.Graph, weights []float32) { weights[1] = float32(math.Inf(1)) },
			"hold NaN, at node 2":                      func(g *dataset.Graph, _ []float32) { g.Features.Dense.Values[1] = float32(math.NaN()) },
			`node "a\x1b" is in both`:                  func(g *dataset.Graph, _ []float32) { g.Test = g.Train },
		} {
			g, weights := table(columns{number("x")}, 1, 2, 3), []float32{5, 4}
			g.NodeNames, g.Labels, g.Classes, g.Train = []string{"a\x1b", "2", "3"}, []int32{0, 1, 0}, 2, []int32{0, 1}
			spoil(g, weights)
			g.Adjacency = must(hostcsr.FromCOO(3, 3, []int{1, 2}, []int{0, 1}, weights))
			for _, s := range []train.Settings{small("gcn", 1), small("gcn", 1, inBatches("2,2", 4))} {
				_, err := try(c.Context(), c.H, g, s, train.Options{})
				wantError(c, err, handle.ErrArgument, want)
			}
		}
	})
}

func TestNamesKeepTheirBytes(t *testing.T) {
	g := measuredRing()
	g.LabelNames, g.Relations.Names = []string{"Zo\xeb", "Zo\xe9", "007"}, []string{"\xe4", "\xf6"}
	g.Features.Columns = columns{number("\xe4"), number("\xf6"), number("\xfc")}
	onCPU(t, func(c *gputest.Case) {
		dir := saved(c, g, small("rgcn", 30))
		classify(c, g, small("rgcn", 31), train.Options{Dir: dir, Resume: true})
		for node, p := range predict(c, dir, g) {
			if node%8 == 3 && p.Label != g.LabelNames[node/8] {
				c.Errorf("node %d is %q", node, p.Label)
			}
		}
	})
}
