package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/format/rawjson"
	"github.com/edgewise-go/edgewise/train"
)

type columnReport struct {
	File       rawjson.String  `json:"file"`
	Type       rawjson.String  `json:"type,omitempty"`
	Name       rawjson.String  `json:"name"`
	Role       dataset.Role    `json:"role"`
	Kind       dataset.Kind    `json:"kind,omitempty"`
	Categories rawjson.Strings `json:"categories,omitempty"`
	Size       int             `json:"size,omitempty"`
	Missing    bool            `json:"missing,omitempty"`
	Scaling    string          `json:"scaling,omitempty"`
}

// reportColumns gives a published set, whose files list no columns, those of its features.
func reportColumns(g *dataset.Graph) (reports []columnReport, weightUnit float64, err error) {
	key := func(c dataset.Column) [3]string {
		if c.Kind == dataset.Matrix { // A matrix alone does not know its file.
			c.File = ""
		}
		return [3]string{c.Type, c.File, c.Name}
	}
	columns, scalings := g.Columns, map[[3]string]string{}
	edges, err := train.FitPreparation(&dataset.Graph{Adjacency: g.Adjacency, Neighbors: g.Neighbors, Directed: g.Directed}, "auto")
	if err != nil {
		return nil, 0, err
	}
	weightUnit = edges.WeightUnit()
	for _, t := range nodeTypesOf(g) {
		p, err := prepareFeatures(t.Features)
		if err != nil {
			return nil, 0, err
		}
		for _, c := range p.Columns() {
			c.Type = t.Name
			if scalings[key(c.Column)] = scalingOf(c); g.Columns == nil {
				columns = append(columns, c.Column)
			}
		}
	}
	reports = make([]columnReport, len(columns))
	for k, c := range columns {
		reports[k] = columnReport{rawjson.String(c.File), rawjson.String(c.Type), rawjson.String(c.Name), c.Role, c.Kind, c.Categories, c.Size, c.Missing, ""}
		switch {
		case c.Role == dataset.Feature:
			reports[k].Scaling = scalings[key(c)]
		case c.Role == dataset.Weight && weightUnit != 1:
			reports[k].Scaling = fmt.Sprintf("divided by %.6g", weightUnit)
		}
	}
	return reports, weightUnit, nil
}

// prepareFeatures fits the default scaling to the features of one type of node.
func prepareFeatures(x *dataset.Features) (*train.Preparation, error) {
	nodes, _ := x.Dims()
	noEdges, err := hostcsr.FromCOO[float32, int32](nodes, nodes, nil, nil, nil)
	if err != nil {
		return nil, err
	}
	return train.FitPreparation(&dataset.Graph{Adjacency: noEdges, Features: x}, "auto")
}

func scalingOf(c train.PreparedColumn) string {
	if c.ByRows {
		return "by rows"
	}
	ways, counts := []string{"standardised", "scaled without centring", "left as it is"}, make([]int, 3)
	for j := range max(c.Size, 1) {
		switch {
		case c.Mean != nil && c.Mean[j] != 0:
			counts[0]++
		case c.Deviation != nil && c.Deviation[j] != 1:
			counts[1]++
		default:
			counts[2]++
		}
	}
	var parts []string
	for way, n := range counts {
		if n == max(c.Size, 1) {
			return ways[way]
		}
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", ways[way]))
		}
	}
	return strings.Join(parts, ", ")
}

// holds says what a column's cells are.
func (c columnReport) holds() string {
	text := string(c.Kind)
	if n := max(c.Size, len(c.Categories)); n > 0 {
		text += fmt.Sprint(" of ", n)
	}
	if c.Missing {
		text += ", some missing"
	}
	return text
}

// heading names a column's file, and any type that the file describes.
func (c columnReport) heading() string {
	text := printable(cmp.Or(string(c.File), "features"))
	if c.Type != "" {
		text += " (" + printable(string(c.Type)) + ")"
	}
	return text
}
