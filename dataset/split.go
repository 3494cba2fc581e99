package dataset

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

func (g *Graph) splits() [3]*[]int32 { return [3]*[]int32{&g.Train, &g.Val, &g.Test} }

// shuffleByClass returns the items that have a label, class by class, and within a
// class in random order.
func shuffleByClass(labels []int32, seed uint64) (deck []int32) {
	for item, label := range labels {
		if label != NoLabel {
			deck = append(deck, int32(item))
		}
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	slices.SortStableFunc(deck, func(a, b int32) int { return cmp.Compare(labels[a], labels[b]) })
	return deck
}

// drawSplit deals the nodes of each class in turn. A class starts with Train, so
// that the model meets every one.
func (g *Graph) drawSplit(seed uint64) {
	turns := []*[]int32{&g.Train, &g.Test, &g.Train, &g.Val, &g.Train}
	dealt := make([]int, g.Classes)
	for _, node := range shuffleByClass(g.Labels, seed) {
		n := &dealt[g.Labels[node]]
		split := turns[*n%len(turns)]
		*split, *n, g.RandomSplit = append(*split, node), *n+1, true
	}
	for _, split := range g.splits() {
		slices.Sort(*split)
	}
}
