package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/format/rawjson"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// record is an element of predict's list in JSON, or a line of its CSV.
type record interface{ cells() []string }

// subject is what a record is about: a node or a graph.
type subject struct {
	Node  rawjson.String `json:"node,omitempty"`
	Graph rawjson.String `json:"graph,omitempty"`
}

func (s subject) cell() string { return table.AsText(string(s.Node + s.Graph)) }

type classReport struct {
	Label       rawjson.String `json:"label"`
	Probability float64        `json:"probability"`
}

func (r classReport) cells() []string {
	return []string{table.AsText(string(r.Label)), formatProbability(r.Probability)}
}

func formatProbability(p float64) string { return strconv.FormatFloat(p, 'f', 6, 64) }

// formatNumber keeps the digits of a float32, which is all that a model has. A price in the
// millions gets no exponent, which sort -n would misread.
func formatNumber(v float64) string {
	if size := math.Abs(v); size >= 1 && size < 1e15 {
		return strconv.FormatFloat(v, 'f', -1, 32)
	}
	return strconv.FormatFloat(v, 'g', -1, 32)
}

// byName has a number for each class, label or target.
type byName map[rawjson.String]float64

// MarshalJSON keeps the bytes of the names, which package json does not for keys.
func (m byName) MarshalJSON() ([]byte, error) {
	var fields [][]byte
	for _, name := range slices.Sorted(maps.Keys(m)) {
		key, keyErr := name.MarshalJSON()
		value, err := json.Marshal(m[name])
		if err = cmp.Or(keyErr, err); err != nil {
			return nil, err
		}
		fields = append(fields, slices.Concat(key, []byte(":"), value))
	}
	return slices.Concat([]byte("{"), bytes.Join(fields, []byte(",")), []byte("}")), nil
}

// classesReport has the likeliest class, and then all of them or the next few.
type classesReport struct {
	subject
	classReport
	Probabilities byName        `json:"probabilities,omitempty"`
	Next          []classReport `json:"next,omitempty"`
	row           []float64     // the probabilities, for CSV
}

func (r classesReport) cells() []string {
	cells := append([]string{r.cell()}, r.classReport.cells()...)
	for _, next := range r.Next {
		cells = append(cells, next.cells()...)
	}
	for _, p := range r.row {
		cells = append(cells, formatProbability(p))
	}
	return cells
}

// valuesReport has every label's probability, or every target.
type valuesReport struct {
	subject
	Probabilities byName    `json:"probabilities,omitempty"`
	Targets       byName    `json:"targets,omitempty"`
	row           []float64 // either, for CSV
	format        func(float64) string
}

func (r valuesReport) cells() []string {
	cells := []string{r.cell()}
	for _, v := range r.row {
		cells = append(cells, r.format(v))
	}
	return cells
}

// rowReport says whose embedding a row is.
type rowReport struct {
	Row int `json:"row"`
	subject
	Type rawjson.String `json:"type,omitempty"`
}

func (r rowReport) cells() []string {
	if r.Type == "" {
		return []string{strconv.Itoa(r.Row), r.cell()}
	}
	return []string{strconv.Itoa(r.Row), r.cell(), table.AsText(string(r.Type))}
}

// recordWriter writes records as they come, as CSV or as the one list of a JSON object.
type recordWriter struct {
	w       *bufio.Writer // which keeps its first error
	csv     *csv.Writer   // nil for JSON
	written bool
}

func newRecordWriter(w io.Writer, asJSON bool) *recordWriter {
	r := &recordWriter{w: bufio.NewWriter(w)}
	if !asJSON {
		r.csv = csv.NewWriter(r.w)
	}
	return r
}

// begin takes the name of the list, and the header of the CSV.
func (w *recordWriter) begin(list string, header ...string) {
	if w.csv == nil {
		_, _ = w.w.WriteString(`{"` + list + `":[`)
		return
	}
	for k, name := range header {
		header[k] = table.AsText(name)
	}
	_ = w.csv.Write(header)
}

// named returns nil for CSV, which takes the numbers as they are.
func (w *recordWriter) named(names []string, row []float64) (m byName) {
	if w.csv == nil {
		m = byName{}
		for k, v := range row {
			m[rawjson.String(names[k])] = v
		}
	}
	return m
}

func (w *recordWriter) write(r record) error {
	if w.csv != nil {
		return w.csv.Write(r.cells())
	}
	if w.written {
		_ = w.w.WriteByte(',')
	}
	text, err := json.Marshal(r)
	if w.written = true; err == nil {
		_, err = w.w.Write(text)
	}
	return err
}

// end completes the output, unless the records have ended in an error, which it returns.
func (w *recordWriter) end(err error) error {
	switch {
	case err != nil:
		return err
	case w.csv == nil:
		_, _ = w.w.WriteString("]}\n")
	default:
		w.csv.Flush()
	}
	return w.w.Flush()
}
