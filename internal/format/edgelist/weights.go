package edgelist

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// weights reads a column of numbers, or of NetworkX's attributes such as {'weight': 4}.
type weights struct {
	column int // or -1
	table  *table.Table
	exact  bool
	narrow *table.Numbers[float32] // in place of wide
	wide   *table.Numbers[float64]

	attributes, weighted bool     // some row has them; some row has a weight
	others               []string // the names of the first other attributes
}

func newWeights(c *role.Columns, options Options) *weights {
	w := &weights{column: c.Of(role.Weight), table: c.Table, exact: options.Exact}
	if options.Float32 {
		w.narrow = table.NewNumbers[float32](c.Table, "weight")
	} else {
		w.wide = table.NewNumbers[float64](c.Table, "weight")
	}
	return w
}

func (w *weights) add(cell string) error {
	if strings.HasPrefix(cell, "{") {
		cell = w.fromAttributes(cell)
	} else {
		w.weighted = true
	}
	if cell == "" {
		return errs.Argument("the weight is missing")
	}
	if w.exact && len(cell) > 15 { // A shorter whole number is below 2^53.
		if v, err := strconv.ParseFloat(cell, 64); err == nil {
			if err := fileio.CheckExact(cell, v); err != nil {
				return err
			}
		}
	}
	if w.narrow != nil {
		return w.narrow.Add(cell, w.table.Line)
	}
	return w.wide.Add(cell, w.table.Line)
}

// attribute matches a key and its value, which NumPy may have wrapped in its type.
var attribute = regexp.MustCompile(`['"]([^'"]*)['"]: *(?:np\.\w+\()?('[^']*'|"[^"]*"|[^,})]*)`)

// fromAttributes returns the weight, which in NetworkX is 1 where there is none.
func (w *weights) fromAttributes(cell string) string {
	weight := "1"
	w.attributes = true
	for _, parts := range attribute.FindAllStringSubmatch(cell, -1) {
		switch key := parts[1]; {
		case strings.EqualFold(key, "weight"):
			weight, w.weighted = strings.Trim(parts[2], `'" `), true
		case len(w.others) < 20 && !slices.Contains(w.others, key):
			w.others = append(w.others, strings.Clone(key))
		}
	}
	return weight
}

// values returns nil if the edges have no weights.
func (w *weights) values() ([]float64, error) {
	if w.column < 0 || w.attributes && !w.weighted {
		return nil, nil
	}
	if w.narrow == nil {
		values, err := w.wide.Values()
		if values == nil {
			values = []float64{}
		}
		return values, err
	}
	narrow, err := w.narrow.Values()
	values := make([]float64, len(narrow))
	for k, v := range narrow {
		values[k] = float64(v)
	}
	return values, err
}
