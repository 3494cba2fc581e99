package parquet

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// rangeIndex is an index of evenly spaced numbers, which pandas keeps in the metadata alone.
// Ids become one under set_index, if they happen to be consecutive.
type rangeIndex struct {
	Name              any
	Start, Stop, Step int64
}

func (x *rangeIndex) name() string {
	name, _ := x.Name.(string)
	return name
}

func (x *rangeIndex) next() string {
	x.Start += x.Step
	return strconv.FormatInt(x.Start-x.Step, 10)
}

// fits reports whether x has that many numbers. It has not if another program took rows
// out, and kept the metadata.
func (x *rangeIndex) fits(rows int64) bool {
	last, past := x.Start+(rows-1)*x.Step, x.Start+rows*x.Step
	return last < x.Stop && x.Stop <= past || past <= x.Stop && x.Stop < last
}

// placeIndex puts the index of a DataFrame first. One that merely counts the rows is left out.
func (r *reader) placeIndex() {
	var frame struct {
		Index []json.RawMessage `json:"index_columns"`
	}
	metadata, _ := r.file.Lookup("pandas")
	_ = json.Unmarshal([]byte(metadata), &frame) // A file from another program has none.
	for _, level := range slices.Backward(frame.Index) {
		var name string
		var x rangeIndex
		if json.Unmarshal(level, &name) == nil {
			if k := slices.IndexFunc(r.columns, func(c *column) bool { return c.name == name }); k > 0 {
				r.columns = slices.Concat(r.columns[k:k+1], r.columns[:k], r.columns[k+1:])
			}
		} else if json.Unmarshal(level, &x) == nil && x.fits(r.file.NumRows()) && (x.name() != "" || x.Start != 0 || x.Step != 1) {
			r.numbers = &x
		}
	}
	for _, c := range r.columns {
		if strings.HasPrefix(c.name, "__index_level_") {
			c.name = ""
		}
	}
}
