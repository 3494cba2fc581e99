package dataset

import (
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// kindOf returns what most of a column's cells are, or "" if all are missing. Words are a
// Category here, however many.
func kindOf(cells iter.Seq[string]) Kind {
	var present, booleans, numbers, dates int
	word, words := "", 0 // the last word, and how often that has changed
	for cell := range cells {
		if table.IsMissing(cell) {
			continue
		}
		present++
		if table.IsNumber(cell) {
			numbers++
		} else if _, ok := table.Boolean(cell); ok {
			booleans++
		} else if table.IsDate(cell) {
			dates++
		} else if cell != word {
			word, words = cell, words+1
		}
	}
	switch {
	case present == 0:
		return ""
	case booleans == present:
		return Boolean
	case 2*numbers > present, numbers+booleans == present:
		return Number
	case words == 1 && numbers > 1: // However often it comes, one word such as "unknown" makes no categories of numbers.
		return Number
	case 2*dates > present:
		return Date
	}
	return Category
}

// features returns every column of s, and the values of those that are features.
func (s *sheet) features() (all []Column, features []*feature, err error) {
	// Any column may show what a comma means in another, so all are parsed before any is taken.
	kinds, numbers := make([]Kind, s.Width), slices.Clone(s.fractions)
	for _, k := range s.kept {
		switch kinds[k] = s.statedKind(k); {
		case s.Roles[k] != role.Feature:
		case numbers[k] != nil:
			kinds[k] = Number
		default:
			if kinds[k] == "" {
				kinds[k] = kindOf(s.cells(k))
			}
			if kinds[k] == Number || kinds[k] == Boolean {
				numbers[k] = s.newNumbers(k)
				err = s.eachCell(k, func(row int, cell string) error { return s.addNumber(numbers[k], k, cell, s.lines[row]) })
			}
		}
		if err != nil {
			return nil, nil, err
		}
	}
	for k, r := range s.Roles {
		f := &feature{Column: s.column(k)}
		if r == role.Feature {
			if f.Kind = kinds[k]; numbers[k] != nil {
				f.values, err = s.finite(k, numbers[k])
			} else {
				err = s.readWords(k, f)
			}
			if err != nil {
				return nil, nil, err
			}
		}
		if all = append(all, f.Column); f.Role == Feature {
			f.place, features = len(all)-1, append(features, f)
		}
	}
	return all, features, nil
}

func (s *sheet) finite(k int, numbers *table.Numbers[float32]) ([]float32, error) {
	values, err := numbers.Values()
	if row := slices.IndexFunc(values, func(v float32) bool { return math.IsInf(float64(v), 0) }); row >= 0 {
		return nil, s.At(s.lines[row], errs.Argument("the feature %s is %v, want a finite number", fileio.Quote(s.Name(k)), values[row]))
	}
	return values, err
}

func (s *sheet) readWords(k int, f *feature) error {
	switch f.Kind {
	case Date:
		return s.readDates(k, f)
	case Category:
		return s.readCategories(k, f)
	}
	f.Role = Ignored // It has no value at all.
	return nil
}

func (s *sheet) readDates(k int, f *feature) error {
	var dates []string
	var rows []int
	for row, cell := range slices.Collect(s.cells(k)) {
		if !table.IsMissing(cell) {
			dates, rows = append(dates, cell), append(rows, row)
		}
	}
	seconds, bad, err := table.Dates(dates)
	if err != nil {
		return s.At(s.lines[rows[bad]], errs.In("the column "+fileio.Quote(s.Name(k)), err))
	}
	f.values = slices.Repeat([]float32{float32(math.NaN())}, len(s.lines))
	for i, row := range rows {
		f.values[row] = float32(seconds[i] / (24 * 60 * 60))
	}
	return nil
}

// textRows is from how many rows on a column can show that its words are no categories.
const textRows = 8

var (
	withUnit   = regexp.MustCompile(`^[-+]?\d[\d.,]* ?[^\d\s]{1,4}$`)
	numberList = regexp.MustCompile(`^\[[-+.,e\d\s]+\]$`) // as Python prints an embedding
)

func (s *sheet) readCategories(k int, f *feature) error {
	// Where the user has said that a column is categorical, NA may be North America.
	stated, trained := s.statedKind(k) == Category, s.trained[role.Lower(s.Name(k))].Categories
	var names vocabulary
	present := 0
	for cell := range s.cells(k) {
		code := int32(NoLabel)
		if cell != "" && (!table.IsMissing(cell) || s.Categorical[k] || slices.Contains(trained, cell)) {
			code, present = names.add(tidy(cell)), present+1
		}
		f.codes = append(f.codes, code)
	}
	if stated || present < textRows || 5*len(names.names) <= 4*present {
		f.Categories = names.sorted()
		names.renumber(f.codes, f.Categories)
		return nil
	}
	all := func(form *regexp.Regexp) bool {
		return !slices.ContainsFunc(names.names, func(name string) bool { return !form.MatchString(name) })
	}
	switch column := fileio.Quote(s.Name(k)); {
	case all(withUnit):
		return s.doubtKind(k, fmt.Sprintf("the column %s has numbers with units, such as %s: write the numbers alone", column, fileio.Quote(names.names[0])))
	case all(numberList):
		return s.Doubt(fmt.Sprintf("the column %s has lists of numbers: give each number a column, or save the table as Parquet", column), role.Given{Ignore: []string{s.Name(k)}})
	}
	f.Kind, f.Role = Text, Ignored
	return nil
}
