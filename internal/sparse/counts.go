package sparse

import "github.com/edgewise-go/edgewise/internal/core"

// SetCounts says that the rows or the columns of the new p are padded; either count may be nil.
// p has no entry in the padding of either.
func (p Pattern) SetCounts(rows, cols *core.Count) {
	if p.transposed {
		rows, cols = cols, rows
	}
	if p.count != nil {
		p.count.trueRows, p.count.trueCols = rows, cols
	}
}

// Counts returns what [Pattern.SetCounts] was given.
func (p Pattern) Counts() (rows, cols *core.Count) {
	switch {
	case p.count == nil:
		return nil, nil
	case p.transposed:
		return p.count.trueCols, p.count.trueRows
	default:
		return p.count.trueRows, p.count.trueCols
	}
}

// HasCounts tells whether p has either count. The axis that then lacks one is not padded.
func (p Pattern) HasCounts() bool {
	rows, cols := p.Counts()
	return rows != nil || cols != nil
}

// EntryCount returns the count of a padded pattern's entries, and nil for any other, or for a capacity below 2.
func (p Pattern) EntryCount() *core.Count {
	if !p.Padded() || p.Entries() < 2 {
		return nil
	}
	return &core.Count{Array: p.Count(), Capacity: p.Entries()}
}
