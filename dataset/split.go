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

// readSplit returns the part of each node, or nil if the files have no split.
func (d *dataFolder) readSplit(g *Graph) (parts []int8, err error) {
	for _, f := range d.nodeFiles {
		for k := 0; f.sheet != nil && k < f.sheet.Width; k++ {
			if f.sheet.Roles[k] != role.Split {
				continue
			}
			if parts == nil {
				parts = slices.Repeat([]int8{role.NoSplit}, g.Nodes())
			}
			mask := f.sheet.Mask(k)
			err := f.sheet.eachCell(k, func(row int, cell string) error {
				part, err := parsePart(cell, mask)
				switch node := f.nodeOf(row); {
				case part == role.NoSplit:
				case parts[node] != role.NoSplit:
					return errs.Argument("node %s is in both the %s and the %s split", fileio.Quote(g.nodeName(int(node))), splitNames[parts[node]], splitNames[part])
				default:
					parts[node] = part
				}
				return err
			})
			if err != nil {
				return nil, errs.In(f.path, err)
			}
		}
	}
	return parts, nil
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
