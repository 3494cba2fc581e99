package graphml_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/graphml"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func show(t *table.Table) string {
	defer t.Close()
	text := strings.Join(t.Header, ",")
	err := t.Each(func(cells []string) error {
		text += " / " + strings.Join(cells, ",")
		return nil
	})
	return must(text, err)
}

func graph(edgeDefault, body string) string {
	return fmt.Sprintf("<graphml>\n<graph edgedefault=%q>\n%s</graph></graphml>", edgeDefault, body)
}

func TestRead(t *testing.T) {
	const mixed = `<edge source="a" target="b"/><edge source="b" target="c" directed="true"/><edge source="c" target="c" directed="false"/>`
	for content, want := range map[string]string{
		string(must(os.ReadFile("testdata/networkx.graphml"))): "id,member,city / Zoë,True,Lima / a&b,,Oslo; source,target,weight / Zoë,a&b,2 / a&b,Zoë,0.5; true",
		string(must(os.ReadFile("testdata/igraph.graphml"))):   "id,name,data_id / n0,x,7 / n1,y,8; source,target,weight / n0,n1,1.5; false",

		graph("undirected", mixed): "id; source,target / a,b / b,a / b,c / c,c; true",
		graph("directed", mixed):   "id; source,target / a,b / b,c / c,c; true",
		graph("directed", `<edge source="a" target="b" directed="false"/>`): "id; source,target / a,b; false",

		`<graphml><key id="k"><default> 1 </default></key><key id="d" for="node" yfiles.type="nodegraphics"/><graph><desc><node/></desc>` +
			`<node id="a"><data key="d"><shape/></data><data key="k"> <![CDATA[<2]]> </data></node><edge source="a" target="a"/></graph></graphml>`: "id,k / a,<2; source,target,k / a,a,1; false",

		`<?xml version="1.0" encoding="ISO-8859-1"?>` + graph("", "<node id='\xeb'/>"): "id / ë; source,target; false",
		must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(
			`<?xml version="1.0" encoding="UTF-16"?>` + graph("", "<node id='ë'/>"))): "id / ë; source,target; false",
	} {
		nodes, edges, directed, err := graphml.Read(strings.NewReader(content), 0)
		if err != nil {
			t.Errorf("%q gives %v", content, err)
		} else if got := fmt.Sprintf("%s; %s; %t", show(nodes), show(edges), directed); got != want {
			t.Errorf("%q gives\n%s, want\n%s", content, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for content, want := range map[string]string{
		graph("", `<node id="a"><graph/></node>`):        `line 3: nested graphs are not read, and the node "a"`,
		graph("", `<hyperedge/>`):                        "line 3: hyperedges",
		graph("", `</graph><graph>`):                     "a second graph",
		graph("", `<edge source="a"/>`):                  "the edge has no target",
		graph("", `<node id="a"><data key="k"/></node>`): `declares "k"`,
		`<graphml><graph><node id="a"/>`:                 "cut short",
		`<graphml/>`:                                     "no <graph>",
		`<?xml version="1.0" encoding="runes"?>`:         "save the file as UTF-8",
	} {
		if _, _, _, err := graphml.Read(strings.NewReader(content), 0); !errors.Is(err, errs.ErrArgument) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", content, err, want)
		}
	}
	for _, body := range []string{strings.Repeat(`<node id="a"/>`, 100), strings.Repeat(" ", 5000)} {
		if _, _, _, err := graphml.Read(strings.NewReader(graph("", body)), 4096); !errors.Is(err, errs.ErrOutOfMemory) {
			t.Errorf("%.20q past the limit gives %v", body, err)
		}
	}
}
