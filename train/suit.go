package train

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// Data is what a run learns from.
type Data interface {
	*dataset.Graph | *dataset.Collection
}

// RecipeFor returns the settings of a model that suit the data, with the seed 1. If the
// model is empty, it picks that too. The network is that of [Recipe] for nodes without features,
// and for up to 500 classified nodes or graphs whose features are words or kinds, or whose
// neighbours tend to share their class. Other data gets a Residual one. ClassWeights is set if
// over 70% of the labels are the same. EdgeFeatures is set if a collection has them, or those of
// a graph are related to its labels. The test split has no say.
//
// A graph that was loaded for [dataset.Link] gets the settings for [LinkNodes], by its types, its
// features, and the times and degrees of its training edges.
func RecipeFor[D Data](data D, model string) (Settings, error) {
	var traits recipe.Traits
	var err error
	switch data := any(data).(type) {
	case *dataset.Graph:
		if data != nil && data.Task == dataset.Link {
			s, err := recipeForLinks(data, model)
			return Settings(s), errs.In("train.RecipeFor", err)
		}
		traits, err = traitsOfGraph(data)
	case *dataset.Collection:
		traits, err = traitsOfCollection(data)
	}
	if err != nil {
		return Settings{}, errs.In("train.RecipeFor", err)
	}
	s, err := recipe.Suited(model, traits)
	return Settings(s), errs.In("train.RecipeFor", err)
}

func traitsOf(l labelled, target recipe.Target) (recipe.Traits, error) {
	if err := l.check(); err != nil {
		return recipe.Traits{}, err
	}
	skewed := recipe.TaskNamed(l.task).Skewed(l.answers().Select(l.train).Prior())
	return recipe.Traits{Target: target, Labelled: len(l.train), Skewed: skewed, Regression: l.task == dataset.Regress}, nil
}

func traitsOfCollection(c *dataset.Collection) (recipe.Traits, error) {
	x, err := checkCollection(c)
	if err != nil {
		return recipe.Traits{}, err
	}
	traits, err := traitsOf(labelledGraphs(c), recipe.Graphs)
	_, width := x.Dims()
	traits.EdgeFeatures = c.EdgeFeatures != nil
	traits.Features, traits.Numeric, traits.Split = width > 0, width > len(c.NodeLabelNames), hasSplit(c)
	return traits, err
}

func traitsOfGraph(g *dataset.Graph) (recipe.Traits, error) {
	if _, err := checkShardedGraph(g); err != nil {
		return recipe.Traits{}, err
	}
	l := labelledNodes(g)
	traits, err := traitsOf(l, recipe.Nodes)
	if err != nil {
		return traits, err
	}
	for _, t := range nodeTypesOf(g) {
		if t.Features == nil {
			continue
		}
		_, width := t.Features.Dims()
		traits.Width += width
		words, err := isBagOfWords(t.Features, columnsOf(t.Features))
		if traits.Features, traits.Numeric = true, traits.Numeric || !words; err != nil {
			return traits, err
		}
	}
	traits.Relational = g.Relations != nil && len(g.Relations.Names) > 1 && (!g.Directed || g.EdgeTypes != nil)
	h := homophily(g, l)
	traits.Homophilous, traits.Heterophilous = h > 0.5, h < 0.25
	traits.EdgeFeatures, err = edgesTellAnswers(g, l)
	return traits, err
}

// homophily returns the correlation of the answers at the two ends of the edges that join nodes
// of the training and validation splits. It is NaN if those are too few to tell.
func homophily(g *dataset.Graph, l labelled) float64 {
	const fewest, enough = 40, 20_000
	known := make([]bool, l.count)
	for _, node := range slices.Concat(l.train, l.val) {
		known[node] = true
	}
	var these, those []int32
	for i := int32(0); int(i) < l.count && len(these) < enough; i++ {
		for sources := sourcesOf(g, int(i)); known[i] && len(sources) > 0 && len(these) < enough; sources = sources[1:] {
			if j := sources[0]; known[j] && j != i {
				these, those = append(these, i), append(those, j)
			}
		}
	}
	if len(these) < fewest {
		return math.NaN()
	}
	return l.answers().Select(these).Correlation(l.answers().Select(those))
}

// edgesTellAnswers tells whether the mean of some feature of the training nodes' edges is
// correlated with their answers beyond chance. So a column that a file merely happens to
// have, such as a serial number, changes no result.
func edgesTellAnswers(g *dataset.Graph, l labelled) (bool, error) {
	for _, e := range featuredEdges(g) {
		_, width := e.Features.Dims()
		for _, ends := range [][]int32{e.Target, e.Source} {
			var means entries
			if err := means.addMeans(e.Features, ends, l.count, 0); err != nil {
				return false, err
			}
			x, err := means.features(l.count, width+1)
			if err != nil {
				return false, err
			}
			connected := slices.DeleteFunc(slices.Clone(l.train), func(node int32) bool {
				values, _ := storedRow(x, int(node))
				return len(values) == 0 || values[len(values)-1] == 0
			})
			if len(connected) > 0 && correlated(x, width, connected, l.answers().Select(connected)) {
				return true, nil
			}
		}
	}
	return false, nil
}

// correlated tests the first columns of some rows of x against each column of their answers.
// By chance, the rows times the squared correlation are χ² with one degree of freedom.
func correlated(x *dataset.Features, columns int, rows []int32, answers recipe.Answers) bool {
	n, prior := float64(len(rows)), answers.Prior()
	sums, squares, products := make([]float64, columns), make([]float64, columns), map[[2]int]float64{}
	for i, row := range rows {
		eachNonzero(x, int(row), int(row)+1, func(j int, v float64) {
			if j >= columns {
				return
			}
			if sums[j], squares[j] = sums[j]+v, squares[j]+v*v; answers.Targets == nil {
				products[[2]int{j, int(answers.Labels[i])}] += v
				return
			}
			for k, target := range answers.Row(i) {
				if target := float64(target); math.IsNaN(target) {
					products[[2]int{j, k}] += v * prior.Mean[k]
				} else {
					products[[2]int{j, k}] += v * target
				}
			}
		})
	}
	threshold := 20 + 2*math.Log(float64(columns*answers.Width))
	for at, product := range products {
		j, k := at[0], at[1]
		spread, covariance := squares[j]-sums[j]*sums[j]/n, product-sums[j]*prior.Mean[k]
		if spread > 1e-12*squares[j] && covariance*covariance > threshold*spread*prior.Variance(k) && prior.Variance(k) > 0 {
			return true
		}
	}
	return false
}
