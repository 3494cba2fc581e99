package tiling

// Stack returns so many copies of t, one below another. t has at most one band.
func (t *Tiles) Stack(copies int) *Tiles {
	stack := &Tiles{Rows: copies * t.Rows, Cols: t.Cols, Entries: int64(copies) * t.Entries, BandPtr: []int32{0}, Shapes: t.Shapes[: Full+1 : Full+1]}
	places := map[Shape]int32{t.Shapes[Empty]: Empty, t.Shapes[Full]: Full}
	for first := 0; first < stack.Rows; first += Side {
		stacked := make([]int32, len(t.Shapes))
		for id := range t.Shapes {
			var shape Shape
			for row := range min(Side, stack.Rows-first) {
				shape[row] = t.Shapes[id][(first+row)%t.Rows]
			}
			if _, known := places[shape]; !known {
				places[shape], stack.Shapes = int32(len(stack.Shapes)), append(stack.Shapes, shape)
			}
			stacked[id] = places[shape]
		}
		for _, tile := range t.List {
			if id := stacked[tile.Shape]; id != Empty {
				stack.List = append(stack.List, Tile{tile.Col, id})
			}
		}
		stack.BandPtr = append(stack.BandPtr, int32(len(stack.List)))
	}
	return stack
}
