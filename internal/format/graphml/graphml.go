// Package graphml reads a graph from GraphML as a table of nodes and a table of edges.
package graphml

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/table"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// Read reads the one graph in r, which has no gzip. nodes has the column "id", and edges has
// "source" and "target". A column for each key follows, under its attr.name and filled with
// its default; one that is itself called id, source or target gets "data_" in front.
//
// The graph is directed if any edge is, and its undirected edges are then listed both ways.
// The caller closes both tables, and adds the file to errors. A memoryLimit of zero stands
// for the default.
func Read(r io.Reader, memoryLimit int64) (nodes, edges *table.Table, directed bool, err error) {
	limit := cmp.Or(memoryLimit, memlimit.Default())
	// The decoder holds a whole token, however long, so the text counts towards the limit.
	text := &io.LimitedReader{R: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), N: limit}
	p := &parser{Decoder: xml.NewDecoder(text), limit: limit, nodes: newElements("id"), edges: newElements("source", "target")}
	p.CharsetReader = decode
	err = p.parse()
	if text.N == 0 {
		return nil, nil, false, errs.OutOfMemory("the text is longer than the memory limit of %s", memlimit.Format(limit))
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		err = errs.Argument("the XML is cut short or malformed: %.200s", syntax.Msg)
	}
	if err != nil {
		line, _ := p.InputPos()
		return nil, nil, false, fileio.AtLine(line, fileio.ReadFailure(err))
	}
	directed = slices.ContainsFunc(p.edges.rows, func(e row) bool { return e.directed }) || len(p.edges.rows) == 0 && p.directed
	if nodes, err = p.nodes.table(false); err != nil {
		return nil, nil, false, err
	}
	if edges, err = p.edges.table(directed); err != nil {
		nodes.Close()
		return nil, nil, false, err
	}
	return nodes, edges, directed, nil
}

func decode(charset string, r io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(charset), "utf") { // Its byte order mark has settled it.
		return r, nil
	}
	encoding, err := ianaindex.IANA.Encoding(charset)
	if err != nil || encoding == nil {
		return nil, errors.New("save the file as UTF-8")
	}
	return encoding.NewDecoder().Reader(r), nil
}

type parser struct {
	*xml.Decoder
	nodes, edges *elements
	graphs       int
	directed     bool // the default of edges
	bytes, limit int64
}

// key declares a column.
type key struct {
	ID      string `xml:"id,attr"`
	For     string `xml:"for,attr"`
	Name    string `xml:"attr.name,attr"`
	Drawing string `xml:"yfiles.type,attr"` // yEd's shapes and lines, which are no data
	Default string `xml:"default"`
}

// element is a node or an edge.
type element struct {
	ID       string `xml:"id,attr"`
	Source   string `xml:"source,attr"`
	Target   string `xml:"target,attr"`
	Directed *bool  `xml:"directed,attr"`
	Data     []struct {
		Key  string `xml:"key,attr"`
		Text string `xml:",chardata"`
	} `xml:"data"`
	Graph *struct{} `xml:"graph"`
}

func (p *parser) parse() error {
	for {
		token, err := p.Token()
		if start, ok := token.(xml.StartElement); ok {
			err = p.enter(start)
		}
		switch {
		case errors.Is(err, io.EOF) && p.graphs == 0:
			return errs.Argument("the file has no <graph>")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

func (p *parser) enter(start xml.StartElement) error {
	switch start.Name.Local {
	case "graphml":
		return nil
	case "key":
		var k key
		err := p.DecodeElement(&k, &start)
		if k.For = cmp.Or(k.For, "all"); k.For == "node" || k.For == "all" {
			p.nodes.declare(k)
		}
		if k.For == "edge" || k.For == "all" {
			p.edges.declare(k)
		}
		return err
	case "graph":
		if p.graphs++; p.graphs > 1 {
			return errs.Argument("the file has a second graph; save each in a file of its own")
		}
		p.directed = slices.ContainsFunc(start.Attr, func(a xml.Attr) bool { return a.Name.Local == "edgedefault" && a.Value == "directed" })
		return nil
	case "node", "edge":
		return p.add(start)
	case "hyperedge":
		return errs.Argument("hyperedges are not read; make each a node, with an edge to each of its ends")
	}
	return p.Skip()
}

func (p *parser) add(start xml.StartElement) error {
	var e element
	if err := p.DecodeElement(&e, &start); err != nil {
		return err
	}
	into, ends := p.nodes, []string{e.ID}
	if start.Name.Local == "edge" {
		into, ends = p.edges, []string{e.Source, e.Target}
	}
	if e.Graph != nil {
		return errs.Argument("nested graphs are not read, and the %s %s holds one; ungroup its nodes", start.Name.Local, fileio.Quote(e.ID))
	}
	r := row{directed: *cmp.Or(e.Directed, &p.directed), cells: make([]cell, 0, len(ends)+len(e.Data))}
	for column, id := range ends {
		if id == "" {
			return errs.Argument("the %s has no %s", start.Name.Local, into.header[column])
		}
		r.cells = append(r.cells, cell{column, id})
	}
	for _, data := range e.Data {
		switch column, declared := into.byKey[data.Key]; {
		case !declared:
			return errs.Argument("no <key> above it declares %s for a %s", fileio.Quote(data.Key), start.Name.Local)
		case column != noColumn:
			r.cells = append(r.cells, cell{column, strings.TrimSpace(data.Text)})
		}
	}
	into.rows = append(into.rows, r)
	p.bytes += r.size()
	return memlimit.Check(p.bytes, p.limit, "the graph")
}
