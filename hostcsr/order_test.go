package hostcsr_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/graph/generate"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/testing/property"
)

func TestLocalityOrderIsAPermutation(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 30).Draw(t, "nodes")
		order := must(drawMatrix(t, n, n).LocalityOrder())
		if !slices.Equal(slices.Sorted(slices.Values(order)), ids.Range(0, n)) {
			t.Fatalf("got %v for %d nodes", order, n)
		}
	})
}

// reorder shuffles the nodes of m and orders them again. It returns the original
// id of the node at each place.
func reorder(m *hostcsr.Matrix[float32]) []int32 {
	n, _ := m.Dims()
	shuffle := ids.Range(0, n)
	rand.New(rand.NewPCG(3, 4)).Shuffle(n, func(a, b int) { shuffle[a], shuffle[b] = shuffle[b], shuffle[a] })
	order := must(must(m.Permute(shuffle)).LocalityOrder())
	for place, node := range order {
		order[place] = shuffle[node]
	}
	return order
}

func TestLocalityOrderRecoversShuffledCommunities(t *testing.T) {
	const groups, size = 12, generate.CommunitySize
	m := must(generate.Shape{Nodes: groups * size, Entries: 20 * groups * size, Skew: 2, Communities: true}.Generate())
	places := make([][]int, groups)
	for place, node := range reorder(m) {
		places[node/size] = append(places[node/size], place)
	}
	for group, at := range places {
		// Shuffled, the middle 90% of a group would span 90% of the graph.
		if span := at[size*95/100] - at[size*5/100]; span > size {
			t.Errorf("the middle 90%% of community %d spans %d places", group, span)
		}
	}
}

func TestLocalityOrderTilesAShuffledMesh(t *testing.T) {
	// Edges go only right and down, so direction must not matter.
	const side, tile = 128, 256
	var i, j []int
	for node := range side * side {
		if node%side < side-1 {
			i, j = append(i, node), append(j, node+1)
		}
		if node/side < side-1 {
			i, j = append(i, node), append(j, node+side)
		}
	}
	order := reorder(must(hostcsr.FromCOO[float32](side*side, side*side, i, j, nil)))
	tileOf := make([]int, len(order))
	for place, node := range order {
		tileOf[node] = place / tile
	}
	cut := 0
	for k := range i {
		if tileOf[i[k]] != tileOf[j[k]] {
			cut++
		}
	}
	// Square tiles would cut 6% of the edges, and the order by rows cuts 25%.
	if share := float64(cut) / float64(len(i)); share > 0.15 {
		t.Errorf("runs of %d nodes cut %.0f%% of the edges", tile, 100*share)
	}
}
