package train

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/format/rawjson"
)

// column is a feature, and where its encoding starts.
type column struct {
	dataset.Column
	at   int
	fill *float64 // of a missing cell; nil if there is none
}

// storedColumn is a column in a checkpoint.
type storedColumn struct {
	File       rawjson.String  `json:"file,omitempty"`
	Type       rawjson.String  `json:"type,omitempty"`
	OfEdges    bool            `json:"of_edges,omitempty"`
	Name       rawjson.String  `json:"name"`
	Kind       dataset.Kind    `json:"kind"`
	Categories rawjson.Strings `json:"categories,omitempty"`
	Size       int             `json:"size,omitempty"`
	Missing    bool            `json:"missing,omitempty"`
	Fill       *float64        `json:"fill,omitempty"`
}

func (c column) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedColumn{
		rawjson.String(c.File), rawjson.String(c.Type), c.Role == dataset.EdgeFeature, rawjson.String(c.Name), c.Kind, c.Categories, c.Size, c.Missing, c.fill,
	})
}

func (c *column) UnmarshalJSON(text []byte) error {
	var s storedColumn
	err := json.Unmarshal(text, &s)
	c.Column = dataset.Column{
		File: string(s.File), Type: string(s.Type), Name: string(s.Name), Role: dataset.Feature, Kind: s.Kind, Categories: s.Categories, Size: s.Size, Missing: s.Missing,
	}
	if c.fill = s.Fill; s.OfEdges {
		c.Role = dataset.EdgeFeature
	}
	return err
}

// isScalar tells whether a cell is encoded as one number.
func (c column) isScalar() bool { return c.Kind != dataset.Category && c.Kind != dataset.Matrix }

// flag returns the place of the flag of a column with missing cells.
func (c column) flag() int { return c.at + c.Width() - 1 }

// layOut puts the columns side by side, and returns their width, or -1 if it is impossible.
func layOut(columns []column) (width int) {
	for k, c := range columns {
		if c.Size < 0 || c.Width() < 0 || c.Width() > math.MaxInt32-width {
			return -1
		}
		columns[k].at, width = width, width+c.Width()
	}
	return width
}

func columnsOf(x *dataset.Features) []column {
	if x == nil {
		return nil
	}
	if _, width := x.Dims(); len(x.Columns) == 0 {
		return numberColumns(x.Names, width)
	}
	columns := make([]column, len(x.Columns))
	for k, c := range x.Columns {
		c.Categories = slices.Clone(c.Categories)
		columns[k].Column = c
	}
	layOut(columns)
	return columns
}

// numberColumns returns so many columns of numbers, which are a matrix unless each has a name.
func numberColumns(names []string, width int) (columns []column) {
	if len(names) != width && width > 0 {
		return []column{{Column: dataset.Column{Name: "matrix", Role: dataset.Feature, Kind: dataset.Matrix, Size: width}}}
	}
	for at, name := range names[:width] {
		columns = append(columns, column{Column: dataset.Column{Name: name, Role: dataset.Feature, Kind: dataset.Number}, at: at})
	}
	return columns
}

// plain drops what people and spreadsheets change in a name without meaning to: its
// case and padding, and how a number is spelled. Bytes that are not UTF-8 stay.
func plain(name string) string {
	name = strings.TrimSpace(name)
	if v, err := strconv.ParseFloat(name, 64); err == nil && math.Abs(v) < 1<<53 {
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	return cases.Fold().String(norm.NFC.String(name))
}
