package dataset

import (
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// hasOGBGraphs tells whether an OGB set labels graphs, or has several.
func (f *folder) hasOGBGraphs() bool {
	several := false
	if path := f.find("num-node-list.csv"); path != "" {
		_ = withTable(path, nil, func(t *table.Table) error { several = len(t.Sample) > 1; return nil }) // Loading reports a broken file.
	}
	return several || f.find("graph-label.csv") != ""
}

func loadOGBGraphs(f *folder, options Options) (*Collection, error) {
	nodesPath, countsPath, edgesPath := f.need("num-node-list.csv"), f.need("num-edge-list.csv"), f.need("edge.csv")
	files, edgeFeatures := ogbNodes{f.find("node-feat.csv"), f.find("graph-label.csv"), f.ogbSplit()}, f.find("edge-feat.csv")
	if f.err != nil {
		return nil, f.err
	}
	sizes, err := readOGBCounts(nodesPath, options)
	if err != nil {
		return nil, err
	}
	c := &Collection{}
	if c.GraphOf, err = graphsOfNodes(sizes, options); err != nil {
		return nil, errs.In(nodesPath, err)
	}
	labels, err := files.readLabels("graph", nodeCount{len(sizes), nodesPath}, options)
	if err != nil {
		return nil, err
	}
	c.setLabels(labels)
	if c.Features, c.NodeLabelNames, err = ogbFeatures(f, files.features, "node", len(c.GraphOf), options.NodeLabelNames, options); err != nil {
		return nil, err
	}
	edges, err := readOGBGraphEdges(edgesPath, countsPath, sizes, options)
	if err != nil {
		return nil, err
	}
	listed, names, err := ogbFeatures(f, edgeFeatures, "edge", len(edges.source), options.EdgeLabelNames, options)
	if err != nil {
		return nil, err
	}
	return c, errs.In(edgesPath, c.connect(edges, listed, names, options))
}

func graphsOfNodes(sizes []int, options Options) (graphOf []int32, err error) {
	var nodes int64
	for _, n := range sizes {
		nodes += int64(n)
	}
	if err := (coo.Size{Rows: nodes, Cols: nodes}).Check(options.MemoryLimit); err != nil {
		return nil, err
	}
	graphOf = make([]int32, 0, nodes)
	for graph, n := range sizes {
		for range n {
			graphOf = append(graphOf, int32(graph))
		}
	}
	return graphOf, nil
}

// readOGBGraphEdges reads edges whose nodes count from 0 within their graph.
func readOGBGraphEdges(path, countsPath string, sizes []int, options Options) (edges edgeList, err error) {
	counts, err := readOGBCounts(countsPath, options)
	if err != nil {
		return edges, err
	}
	if len(counts) != len(sizes) {
		return edges, errs.Shape("%s has %d lines, want one for each of the %d graphs", countsPath, len(counts), len(sizes))
	}
	total := 0
	for _, n := range counts {
		total += n
	}
	edges.budget = newBudget(options)
	graph, first, left := -1, 0, 0
	var own nodeCount
	err = readItems(path, "edge", total, 2, func(_ *table.Table, cells []string) error {
		for left == 0 {
			graph, first = graph+1, first+own.nodes
			own, left = nodeCount{sizes[graph], "its graph"}, counts[graph]
		}
		err := edges.add(own, own, cells, 0)
		last := len(edges.source) - 1
		edges.source[last], edges.target[last], left = edges.source[last]+int32(first), edges.target[last]+int32(first), left-1
		return err
	})
	return edges, err
}

// ogbFeatures takes a file of integers for kinds, as those of atoms and bonds are, and any other for attributes.
func ogbFeatures(f *folder, path, item string, count int, fixed []string, options Options) (*Dense, []string, error) {
	files := itemFiles{kinds: path, lacking: f.dir + " has no " + item + "-feat.csv"}
	if path != "" && len(fixed) == 0 {
		err := withTable(path, nil, func(t *table.Table) error {
			if slices.ContainsFunc(slices.Concat(t.Sample...), func(cell string) bool { _, err := strconv.Atoi(cell); return err != nil }) || fixed != nil {
				files = itemFiles{attributes: path}
			}
			return nil
		})
		if err != nil {
			return nil, nil, err
		}
	}
	return files.read(item, count, fixed, options)
}
