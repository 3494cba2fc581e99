package tiling

// Live returns a bit for each row, and for each column, that has an entry.
func (t *Tiles) Live() (rows, cols []uint32) {
	rowsOf, colsOf := make([]uint32, len(t.Shapes)), make([]uint32, len(t.Shapes))
	for id := range t.Shapes {
		for row, word := range &t.Shapes[id] {
			rowsOf[id] |= min(word, 1) << row
			colsOf[id] |= word
		}
	}
	rows, cols = make([]uint32, t.Bands()), make([]uint32, (t.Cols+Side-1)/Side)
	for b := range rows {
		for _, tile := range t.Band(b) {
			rows[b] |= rowsOf[tile.Shape]
			cols[tile.Col] |= colsOf[tile.Shape]
		}
	}
	return rows, cols
}

// Ragged tells whether a tile lies in a row, or a column, that has no entry.
func (t *Tiles) Ragged() bool {
	rows, cols := t.Live()
	return ragged(rows, t.Rows) || ragged(cols, t.Cols)
}

func ragged(live []uint32, n int) bool {
	for i, word := range live {
		if word != 0 && word != 1<<min(n-i*Side, Side)-1 {
			return true
		}
	}
	return false
}
