package main

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/format/rawjson"
)

type nodeTypeReport struct {
	Name     rawjson.String `json:"name"`
	Nodes    int            `json:"nodes"`
	Features int            `json:"features"`
}

type edgeTypeReport struct {
	Name  rawjson.String `json:"name"`
	From  rawjson.String `json:"from,omitempty"`
	To    rawjson.String `json:"to,omitempty"`
	Edges int            `json:"edges"`
	Train int            `json:"train"`
	Val   int            `json:"val"`
	Test  int            `json:"test"`
	Times []float64      `json:"times,omitempty"` // the first and the last
}

// nodeTypesOf gives a graph without types one that has no name.
func nodeTypesOf(g *dataset.Graph) []dataset.NodeType {
	if g.NodeTypes == nil {
		return []dataset.NodeType{{Nodes: g.Nodes(), Features: g.Features}}
	}
	return g.NodeTypes
}

func (r *folderReport) addTypes(g *dataset.Graph) {
	for _, t := range g.NodeTypes {
		_, features := t.Features.Dims()
		r.NodeTypes = append(r.NodeTypes, nodeTypeReport{rawjson.String(t.Name), t.Nodes, features})
	}
	nodeType := func(k int) rawjson.String { return rawjson.String(nodeTypesOf(g)[k].Name) }
	for _, t := range g.EdgeTypes {
		e := edgeTypeReport{rawjson.String(t.Name), nodeType(t.From), nodeType(t.To), len(t.Source), len(t.Train), len(t.Val), len(t.Test), nil}
		if t.Time != nil {
			e.Times = []float64{slices.Min(t.Time), slices.Max(t.Time)}
		}
		r.EdgeTypes = append(r.EdgeTypes, e)
	}
	if g.Task == dataset.Link {
		r.On = r.EdgeTypes[g.On].Name
	} else if g.LabelNames != nil {
		r.On = nodeType(g.On)
	}
}

// printTypes prints the task, if there is anything to predict, and a line for each type.
func (r folderReport) printTypes(c *cli.Call) {
	name := func(s rawjson.String) string { return nameOf(string(s)) }
	if r.On != "" {
		c.Printf("task %s, on %s\n", r.Task, name(r.On))
	} else if r.Classes+r.Targets > 0 {
		c.Printf("task %s\n", r.Task)
	}
	for _, t := range r.NodeTypes {
		c.Printf("  %s  %d nodes, %d features\n", name(t.Name), t.Nodes, t.Features)
	}
	for _, t := range r.EdgeTypes {
		text := fmt.Sprintf("%d edges%s", t.Edges, splitSizes(t.Train, t.Val, t.Test))
		if r.NodeTypes != nil {
			text += fmt.Sprintf(" from %s to %s", name(t.From), name(t.To))
		}
		if t.Times != nil {
			text += fmt.Sprintf(", at times from %s to %s", strconv.FormatFloat(t.Times[0], 'f', -1, 64), strconv.FormatFloat(t.Times[1], 'f', -1, 64))
		}
		c.Printf("  %s  %s\n", name(t.Name), text)
	}
}
