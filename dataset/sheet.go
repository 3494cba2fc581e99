package dataset

import (
	"encoding/binary"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// sheet keeps columns of a table until it is known what they hold.
type sheet struct {
	*role.Columns
	path     string
	typeName string            // of its columns
	trained  map[string]Column // by their names in lower case
	kept     []int
	lines    []int // of each row

	// A column of fractions is read at once, as it can be nothing but numbers. The cells
	// of any other lie in its text, each after its length.
	text      []strings.Builder
	fractions []*table.Numbers[float32]
	memory    budget
}

func newSheet(path, typeName string, c *role.Columns, options Options) *sheet {
	s := &sheet{
		Columns: c, path: path, typeName: typeName, trained: map[string]Column{}, memory: newBudget(options),
		text: make([]strings.Builder, c.Width), fractions: make([]*table.Numbers[float32], c.Width),
	}
	for _, column := range options.Columns {
		s.trained[role.Lower(column.Name)] = column
	}
	return s
}

// keep chooses the columns, by their roles so far.
func (s *sheet) keep(want func(role.Role) bool) {
	for k, r := range s.Roles {
		if !want(r) {
			continue
		}
		s.kept = append(s.kept, k)
		if s.MayBeFeature(k) && !s.MayBeID(k) && s.statedKind(k) != Category && s.Numeric[k] && s.hasFraction(k) {
			s.fractions[k] = s.newNumbers(k)
		}
	}
}

func (s *sheet) hasFraction(k int) bool {
	return slices.ContainsFunc(s.Sample, func(row []string) bool { return strings.ContainsAny(row[k], ".,") && table.IsNumber(row[k]) })
}

// statedKind returns the kind that the user or a model's training gave a column, or "".
func (s *sheet) statedKind(k int) Kind {
	if s.Categorical[k] {
		return Category
	}
	return s.trained[role.Lower(s.Name(k))].Kind
}

func (s *sheet) add(cells []string) error {
	s.lines = append(s.lines, s.Line)
	bytes := 16
	for _, k := range s.kept {
		if numbers := s.fractions[k]; numbers != nil {
			if err := s.addNumber(numbers, k, cells[k], s.Line); err != nil {
				return err
			}
			bytes += 12
			continue
		}
		var length [binary.MaxVarintLen64]byte
		s.text[k].Write(binary.AppendUvarint(length[:0], uint64(len(cells[k]))))
		s.text[k].WriteString(cells[k])
		bytes += 10 + 2*len(cells[k])
	}
	return s.memory.take(bytes)
}

// cells returns those of a column, or nil if it is of fractions.
func (s *sheet) cells(k int) iter.Seq[string] {
	if s.fractions[k] != nil {
		return nil
	}
	return func(yield func(string) bool) {
		for text := s.text[k].String(); text != ""; {
			length, n := binary.Uvarint([]byte(text[:min(len(text), 4)])) // A line is under 2^28 bytes.
			if !yield(text[n:][:length]) {
				return
			}
			text = text[n+int(length):]
		}
	}
}

// eachCell visits a column that is not of fractions, and adds the line to an error.
func (s *sheet) eachCell(k int, visit func(row int, cell string) error) error {
	row := 0
	for cell := range s.cells(k) {
		if err := visit(row, cell); err != nil {
			return s.At(s.lines[row], err)
		}
		row++
	}
	return nil
}

func (s *sheet) newNumbers(k int) *table.Numbers[float32] {
	return table.NewNumbers[float32](s.Table, "feature "+fileio.Quote(s.Name(k)))
}

// addValue reads a number, a boolean as 0 or 1, or a mark for a missing value.
func addValue(numbers *table.Numbers[float32], cell string, line int) error {
	if table.IsMissing(cell) {
		numbers.AddMissing()
		return nil
	}
	if set, ok := table.Boolean(cell); ok {
		cell = "0"
		if set {
			cell = "1"
		}
	}
	return numbers.Add(cell, line)
}

func (s *sheet) addNumber(numbers *table.Numbers[float32], k int, cell string, line int) error {
	if err := addValue(numbers, cell, line); err == nil || table.IsNumber(cell) {
		return err
	}
	return s.doubtKind(k, fmt.Sprintf("%s is among the numbers of the column %s: write a number there, or nothing", fileio.Quote(cell), fileio.Quote(s.Name(k))))
}

func (s *sheet) doubtKind(k int, reason string) error {
	column := []string{s.Name(k)}
	return s.Doubt(reason, role.Given{Categorical: column}, role.Given{Ignore: column})
}

// column returns a column as [Graph.Columns] shows it, without its kind.
func (s *sheet) column(k int) Column {
	return Column{File: filepath.Base(s.path), Type: s.typeName, Name: strings.Clone(s.Name(k)), Role: Role(s.Roles[k])}
}

// nameOf returns that of the first column with a role, or "".
func (s *sheet) nameOf(r role.Role) string {
	if k := s.Of(r); k >= 0 {
		return s.Name(k)
	}
	return ""
}

// splitName returns that of the column that names the parts of a split, or "".
func (s *sheet) splitName() string {
	if k := s.Of(role.Split); k >= 0 && s.Mask(k) == role.NoSplit {
		return s.Name(k)
	}
	return ""
}
