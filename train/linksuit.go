package train

import (
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/metrics"
)

const (
	// manyFeatures is the least, other than categories, that tell nodes apart without vectors of their own.
	manyFeatures = 64
	// manyNewcomers is the share of links with a new node from which such vectors do worse than degrees.
	manyNewcomers = 0.25
	// They also do from this share of links that are a node's only one, if degrees alone reach this AUC.
	manyLeaves, tellingDegrees = 0.05, 0.8
)

func recipeForLinks(g *dataset.Graph, model string) (recipe.Settings, error) {
	s, err := splitLinks(g, 1)
	if err != nil {
		return recipe.Settings{}, err
	}
	x := s.from.Features
	traits := recipe.LinkTraits{
		Typed: len(g.NodeTypes) > 1, TwoTypes: s.edges.From != s.edges.To, Growing: s.byTime && s.newcomers() >= manyNewcomers, StarLike: s.starLike(),
		Described: widthOf(slices.DeleteFunc(columnsOf(x), func(c column) bool { return c.Kind == dataset.Category })) >= manyFeatures,
	}
	if x != nil && !traits.Typed {
		if traits.Words, err = isBagOfWords(x, columnsOf(x)); err != nil {
			return recipe.Settings{}, err
		}
	}
	return recipe.SuitedToLinks(model, traits)
}

// newcomers returns the share of the last fifth of the training links that have a node which the rest lack.
func (s *linkSplit) newcomers() float64 {
	first, _ := slices.BinarySearch(s.since, s.since[len(s.since)*4/5])
	if first == 0 {
		return 0
	}
	met, count := make([]bool, s.nodes), 0
	for k, source := range s.train.source {
		if target := s.train.target[k]; k < first {
			met[source], met[target] = true, true
		} else if !met[source] || !met[target] {
			count++
		}
	}
	return float64(count) / float64(s.train.len()-first)
}

// starLike scores each training link by the popularity of its ends without it, among as many random pairs.
func (s *linkSplit) starLike() bool {
	degree := make([]float64, s.nodes)
	for _, node := range s.train.bothWays().source {
		degree[node]++
	}
	var popularity []float64
	var labels []int32
	random, leaves := rand.New(rand.NewPCG(1, 0)), 0.0
	for k, source := range s.train.source {
		a, b := degree[source], degree[s.train.target[k]]
		if min(a, b) == 1 {
			leaves++
		}
		popularity = append(popularity, a*b, (1+degree[oneOf(s.from, random)])*(1+degree[oneOf(s.to, random)]))
		labels = append(labels, 1, 0)
	}
	auc, _ := metrics.AUC(popularity, labels) // Both kinds of pair occur.
	return leaves >= manyLeaves*float64(s.train.len()) && auc >= tellingDegrees
}
