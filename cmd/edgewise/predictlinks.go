package main

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/edgelist"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/rawjson"
	"github.com/edgewise-go/edgewise/internal/format/role"
	"github.com/edgewise-go/edgewise/internal/format/table"
	"github.com/edgewise-go/edgewise/train"
)

const defaultRecommendations = 10

type linkReport struct {
	Source rawjson.String `json:"source"`
	Target rawjson.String `json:"target"`
	Score  float64        `json:"score"`
}

func (r linkReport) cells() []string {
	return []string{table.AsText(string(r.Source)), table.AsText(string(r.Target)), formatNumber(r.Score)}
}

func (p *prediction) writeLinks(c *cli.Call) error {
	p.out.begin("predictions", "source", "target", "score")
	if p.pairs == "" {
		return p.out.end(p.writeRecommendations())
	}
	pairs, err := readPairs(c, p.pairs, p.graph)
	if err != nil {
		return errs.In(p.pairs, err)
	}
	scores, err := p.ScoreLinks(pairs...)
	for i := 0; i < len(scores) && err == nil; i++ {
		err = p.writeLink(pairs[i], scores[i])
	}
	return p.out.end(err)
}

func (p *prediction) writeLink(pair train.Pair, score float64) error {
	return p.out.write(linkReport{rawjson.String(pair.Source.ID), rawjson.String(pair.Target.ID), score})
}

func (p *prediction) writeRecommendations() error {
	const atOnce = 256
	all := p.Nodes()
	if g := p.graph; g.NodeTypes != nil {
		from := g.NodeTypes[g.EdgeTypes[g.On].From]
		all = all[from.First:][:from.Nodes]
	}
	for sources := range slices.Chunk(all, atOnce) {
		lists, err := p.Recommend(cmp.Or(p.top, defaultRecommendations), sources...)
		for i, list := range lists {
			for k := 0; k < len(list) && err == nil; k++ {
				err = p.writeLink(train.Pair{Source: sources[i], Target: list[k].Target}, list[k].Score)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readPairs reads a list of edges, whose columns may also have the names that they have in g's files.
func readPairs(c *cli.Call, path string, g *dataset.Graph) (pairs []train.Pair, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileio.Failure(err)
	}
	defer file.Close()
	content, err := fileio.Decompress(file)
	if err != nil {
		return nil, err
	}
	given := endColumns(g)
	t, err := table.Open(content, role.IsEdgeHeader(given))
	if err != nil {
		return nil, err
	}
	columns := role.New(t)
	columns.Settle = func(role.Given) string { return "a header that names the columns source and target" }
	if t.Header == nil || columns.Find(given.Source) < 0 || columns.Find(given.Target) < 0 {
		given = role.Given{}
	}
	if err := edgelist.FindRoles(columns, given); err != nil || t.Width == 0 {
		return nil, err
	}
	source, target := columns.Of(role.Source), columns.Of(role.Target)
	c.Logf("pairs: %s: source = %s; target = %s", path, nameOf(columns.Name(source)), nameOf(columns.Name(target)))
	err = columns.Each(func(cells []string) error {
		pairs = append(pairs, train.Pair{Source: train.Node{ID: strings.Clone(cells[source])}, Target: train.Node{ID: strings.Clone(cells[target])}})
		return nil
	})
	return pairs, err
}

// endColumns returns the names of those of the predicted edges, unless they are only numbers.
func endColumns(g *dataset.Graph) (given role.Given) {
	for _, c := range g.Columns {
		switch {
		case c.Type != "" && c.Type != g.EdgeTypes[g.On].Name || table.IsNumber(c.Name):
		case c.Role == dataset.Source:
			given.Source = c.Name
		case c.Role == dataset.Target:
			given.Target = c.Name
		}
	}
	return given
}
