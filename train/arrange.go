package train

import (
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// arrangement turns the features of a graph into those of training.
type arrangement struct {
	columns []column // of training
	moves   []move   // one for each column of the graph's encoding, or nil if nothing changes
	notes   []string
}

// move says where an element of a row goes. A place of -1 is none.
type move struct {
	to int
	// If the element marks its cell as missing, the fill goes in its stead, and the flag is set.
	missing bool
	fill    float32
	flag    int
}

// columnBytes is about the memory that a column takes to be matched.
const columnBytes = 512

func (p encoding) arrangementOf(x *dataset.Features) (a arrangement, err error) {
	a.columns = p.Columns
	given := columnsOf(x)
	if len(given) == 1 && len(p.Columns) == 1 && given[0].Kind == dataset.Matrix && p.Columns[0].Kind == dataset.Matrix && given[0].Size == p.Columns[0].Size {
		return a, nil
	}
	rows, width := x.Dims()
	if err := memlimit.Check(columnBytes*int64(width), 0, "matching %d features", width); err != nil {
		return a, err
	}
	pairs, further, err := pairColumns(p.Columns, given)
	if err != nil {
		return a, err
	}
	if len(further) > 0 {
		a.notes = append(a.notes, "these columns are left out, since the model was not trained on them: "+listed(further))
	}
	var sums []float64
	if slices.ContainsFunc(given, func(c column) bool { return c.Missing || c.Kind == dataset.Category }) {
		sums = columnSums(x)
	}
	a.moves = slices.Repeat([]move{{to: -1}}, width)
	for _, pair := range pairs {
		if err := a.add(pair, p.Scaling, sums, rows); err != nil {
			return arrangement{}, err
		}
	}
	stays := width == widthOf(p.Columns)
	for j, m := range a.moves {
		stays = stays && m == move{to: j}
	}
	if stays {
		a.moves = nil
	}
	return a, nil
}

func widthOf(columns []column) (width int) {
	for _, c := range columns {
		width += c.Width()
	}
	return width
}

// add plans the moves of one column. The sums are those of the graph's encoding.
func (a *arrangement) add(p pair, s scaling, sums []float64, rows int) error {
	name := fileio.Quote(p.trained.Name)
	if !alike(p.trained.Kind, p.given.Kind) {
		return errs.Argument("the column %s is a %s, and in training it was a %s", name, p.given.Kind, p.trained.Kind)
	}
	missing, known := move{to: -1, missing: true, flag: -1}, rows
	if p.trained.Missing {
		missing.flag = p.trained.flag()
	}
	if p.given.Missing {
		known -= int(sums[p.given.flag()])
	}
	if p.trained.Kind == dataset.Category {
		unseen, err := a.addCategories(p, missing, sums)
		if known -= unseen; err != nil {
			return err
		}
	} else {
		a.moves[p.given.at] = move{to: p.trained.at}
	}
	switch {
	case known == 0 && rows > 0:
		return errs.Argument("the column %s has no value that the model knows", name)
	case !p.given.Missing:
		return nil
	case p.trained.Kind != dataset.Category:
		fill, ok := p.trained.filling(s)
		if missing.to, missing.fill = p.trained.at, fill; !ok {
			return errs.Argument("the column %s has missing cells, and the model has no value to fill them with", fileio.Quote(p.given.Name))
		}
	}
	a.moves[p.given.flag()] = missing
	return nil
}

// filling returns the value of a missing number, boolean or date, if there is one.
func (c column) filling(s scaling) (float32, bool) {
	switch {
	case c.fill != nil:
		return float32(*c.fill), true
	case s.Mean != nil && s.Mean[c.at] != 0:
		return float32(s.Mean[c.at]), true
	}
	return 0, false
}

// alike tells whether a model that was trained on one kind can take another. A matrix
// or a number may hold 0 and 1.
func alike(trained, given dataset.Kind) bool {
	number := func(k dataset.Kind) bool { return k == dataset.Number || k == dataset.Matrix }
	return trained == given || number(trained) && (number(given) || given == dataset.Boolean) || trained == dataset.Boolean && given == dataset.Matrix
}

// addCategories returns the number of cells whose category training never saw.
func (a *arrangement) addCategories(p pair, missing move, sums []float64) (unseen int, err error) {
	places, spellings := map[string]int{}, map[string]string{}
	for k, category := range p.trained.Categories {
		places[category], spellings[plain(category)] = p.trained.at+k, category
	}
	var example string
	for k, category := range p.given.Categories {
		j := p.given.at + k
		if to, ok := places[category]; ok {
			a.moves[j] = move{to: to}
			continue
		}
		if known, ok := spellings[plain(category)]; ok {
			return 0, errs.Argument("the column %s has %s, which in training was spelled %s", fileio.Quote(p.trained.Name), fileio.Quote(category), fileio.Quote(known))
		}
		a.moves[j], unseen, example = missing, unseen+int(sums[j]), category
	}
	if unseen > 0 {
		a.notes = append(a.notes, fmt.Sprintf("in %d of its cells the column %s has a category that training never saw, such as %s, which counts as missing",
			unseen, fileio.Quote(p.trained.Name), fileio.Quote(example)))
	}
	return unseen, nil
}

// apply returns x arranged, in the form that it has.
func (a arrangement) apply(x *dataset.Features) (*dataset.Features, error) {
	switch {
	case len(a.columns) == 0:
		return nil, nil
	case a.moves == nil:
		return x, nil
	}
	arranged, err := rebuild(x, widthOf(a.columns), x.Sparse != nil, a.moves)
	if err != nil {
		return nil, err
	}
	for _, c := range a.columns {
		arranged.Columns = append(arranged.Columns, c.Column)
	}
	return arranged, nil
}

// rebuild makes a sparse or a dense matrix by moving the elements of x.
func rebuild(x *dataset.Features, width int, sparse bool, moves []move) (*dataset.Features, error) {
	rows, _ := x.Dims()
	if !sparse {
		if err := memlimit.Check(4*int64(rows)*int64(width), 0, "arranging %dx%d features", rows, width); err != nil {
			return nil, err
		}
		values := make([]float32, rows*width)
		eachMoved(x, moves, func(i, j int, v float32) { values[i*width+j] = v })
		return &dataset.Features{Dense: &dataset.Dense{Rows: rows, Cols: width, Values: values}}, nil
	}
	is, js, values := []int32{}, []int32{}, []float32{}
	eachMoved(x, moves, func(i, j int, v float32) {
		if last := len(values) - 1; last >= 0 && int(is[last]) == i && int(js[last]) == j {
			values[last] = v
		} else {
			is, js, values = append(is, int32(i)), append(js, int32(j)), append(values, v)
		}
	})
	m, err := hostcsr.FromCOO(rows, width, is, js, values)
	return &dataset.Features{Sparse: m}, err
}

// eachMoved sets the elements that those of x become. A flag follows its number, so a fill
// comes straight after the value that it replaces.
func eachMoved(x *dataset.Features, moves []move, set func(i, j int, v float32)) {
	rows, _ := x.Dims()
	for i := range rows {
		values, columns := storedRow(x, i)
		for j, v := range values {
			if columns != nil {
				j = int(columns[j])
			}
			switch m := moves[j]; {
			case m.missing && v != 0:
				if m.to >= 0 {
					set(i, m.to, m.fill)
				}
				if m.flag >= 0 {
					set(i, m.flag, 1)
				}
			case !m.missing && m.to >= 0 && (v != 0 || columns != nil):
				set(i, m.to, v)
			}
		}
	}
}
