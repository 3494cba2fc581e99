package dataset

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
)

var splitNames = [...]string{role.Train: "train", role.Val: "val", role.Test: "test"}

func (g *Graph) splits() [3]*[]int32 { return [3]*[]int32{&g.Train, &g.Val, &g.Test} }

func (t *EdgeType) splits() [3]*[]int32 { return [3]*[]int32{&t.Train, &t.Val, &t.Test} }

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
	classes, dealt := strata(g.Labels, g.Targets), make([]int, max(g.Classes, 1))
	for _, node := range shuffleByClass(classes, seed) {
		n := &dealt[classes[node]]
		split := turns[*n%len(turns)]
		*split, *n, g.RandomSplit = append(*split, node), *n+1, true
	}
	for _, split := range g.splits() {
		slices.Sort(*split)
	}
}

// readSplit adds what s says to the part of each of so many items. Parts stay nil while no file has a split.
func (s *sheet) readSplit(parts []int8, items int, itemOf func(row int) int32, name func(item int32) string) ([]int8, error) {
	for _, k := range s.All(role.Split) {
		if parts == nil {
			parts = slices.Repeat([]int8{role.NoSplit}, items)
		}
		mask := s.Mask(k)
		err := s.eachCell(k, func(row int, cell string) error {
			part, err := parsePart(cell, mask)
			switch item := itemOf(row); {
			case part == role.NoSplit:
			case parts[item] != role.NoSplit:
				return errs.Argument("%s is in both the %s and the %s split", name(item), splitNames[parts[item]], splitNames[part])
			default:
				parts[item] = part
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// deal lists the items of each part.
func deal(parts []int8, splits [3]*[]int32) {
	for item, part := range parts {
		if part != role.NoSplit {
			*splits[part] = append(*splits[part], int32(item))
		}
	}
}

// parsePart reads a cell that names a part of the split, or else is of the mask of one.
func parsePart(cell string, mask int8) (int8, error) {
	if mask == role.NoSplit {
		if part, ok := role.ParseSplit(cell); ok {
			return part, nil
		}
		return role.NoSplit, errs.Argument("the split is %s, want train, val, test or nothing", fileio.Quote(cell))
	}
	switch set, ok := role.ParseFlag(cell); {
	case !ok:
		return role.NoSplit, errs.Argument("the mask is %s, want true, false, 1 or 0", fileio.Quote(cell))
	case set:
		return mask, nil
	}
	return role.NoSplit, nil
}
