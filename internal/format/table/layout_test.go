package table_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

func isHeader(names []string) bool {
	has := func(known ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(known, name) })
	}
	return has("source", "from", "FromNodeId") && has("target", "to", "ToNodeId") || has("label", "Nodes")
}

// show reads a text with " / " between its lines, and gives "(comment) [title] <header> row / row".
func show(text string) (string, error) {
	t, err := table.Open(strings.NewReader(strings.ReplaceAll(text, " / ", "\n")), isHeader)
	if err != nil {
		return "", err
	}
	var above string
	for _, comment := range t.Comments {
		above += "(" + comment + ") "
	}
	for _, title := range t.Title {
		above += "[" + title + "] "
	}
	if t.Header != nil {
		above += "<" + strings.Join(t.Header, "|") + "> "
	}
	var rows []string
	err = t.Each(func(cells []string) error {
		rows = append(rows, strings.Join(cells, "|"))
		return nil
	})
	return above + strings.Join(rows, " / "), err
}

var layouts = map[string]string{
	// Titles, headers and cells.
	"Report 2024 / source target / 0 1 / 1 2":                  "[Report 2024] <source|target> 0|1 / 1|2",
	"Edges from here to there / 0 1 / 1 2":                     "[Edges from here to there] 0|1 / 1|2",
	"Report 2024 / who,label / ann,0":                          "[Report 2024] <who|label> ann|0",
	"Edges from here to there / from to / a b / b c":           "[Edges from here to there] <from|to> a|b / b|c",
	"2024 / source,target / 0,1":                               "[2024] <source|target> 0|1",
	"Nevada report, / , / source,target / ann,bob / bob,cy":    "[Nevada report,] <source|target> ann|bob / bob|cy",
	"Edges, by year / source,target / 0,1 / 1,2":               "[Edges, by year] <source|target> 0|1 / 1|2",
	"Nodes / id,label / 0,cat / 1,dog":                         "[Nodes] <id|label> 0|cat / 1|dog",
	"Details,,Values / a,b,c / x,1,2 / y,3,4":                  "[Details,,Values] <a|b|c> x|1|2 / y|3|4",
	"```csv / id,label / ann,cat / bob,dog / ```":              "<id|label> ann|cat / bob|dog",
	"ann,bob / bob,cy / from,to / cy,dan":                      "ann|bob / bob|cy / from|to / cy|dan",
	"ann,bob / from,to / cy,dan":                               "ann|bob / from|to / cy|dan",
	"source,target / ann,bob / from,to / cy,dan":               "<source|target> ann|bob / from|to / cy|dan",
	"ann,bob / ann,cy,2.5 / bob,cy,1":                          "ann|bob| / ann|cy|2.5 / bob|cy|1",
	"ann,bob,NA / cy,dan,2.5 / eve,fay,1":                      "ann|bob|NA / cy|dan|2.5 / eve|fay|1",
	"ann,bob,high / ann,cy,2 / bob,cy,1":                       "ann|bob|high / ann|cy|2 / bob|cy|1",
	"ann, / bob,1 / cy,2":                                      "ann| / bob|1 / cy|2",
	"who,when / ann,2024-01-31 / bob,2024-02-01":               "<who|when> ann|2024-01-31 / bob|2024-02-01",
	"who,paid / ann,true / bob,false":                          "<who|paid> ann|true / bob|false",
	"id,label,tags / 1,a,x;y / 2,b,y;z / 3,c,x;z":              "<id|label|tags> 1|a|x;y / 2|b|y;z / 3|c|x;z",
	"id,label / 0 / 1 / 2 / 3,cat":                             "<id|label> 0| / 1| / 2| / 3|cat",
	"label / New York / Los Angeles / Oslo":                    "<label> New York / Los Angeles / Oslo",
	"\"a\nb\",c / 1,2 / 3,4":                                   "<a\nb|c> 1|2 / 3|4",
	"a,b,c / 1,2 / 3,4":                                        "<a|b|c> 1|2| / 3|4|",
	",0,1,2 / 0,5,6,7 / 1,8,9,9":                               "<|0|1|2> 0|5|6|7 / 1|8|9|9",
	",0,1 / ann,5,6 / bob,8,9":                                 "<|0|1> ann|5|6 / bob|8|9",
	",0 / 0,5 / 1,8":                                           "<|0> 0|5 / 1|8",
	"ann,0,1 / bob,1,0 / cy,0,1":                               "ann|0|1 / bob|1|0 / cy|0|1",
	`"a" "b" / "1" 5 6 / "2" 7 8`:                              "<|a|b> 1|5|6 / 2|7|8",
	"a,b / 0,1 / \ufeffa,b / 1,2":                              "<a|b> 0|1 / 1|2",
	"source,target,n / sum,add,1 / total,sum,2 / add,total,3":  "<source|target|n> sum|add|1 / total|sum|2 / add|total|3",
	"source,target / ann,bob / total,sum":                      "<source|target> ann|bob / total|sum",
	"source,target / Zo\xeb,\xa0b\x85 / '@ann,''@ann / 'a,'-1": "<source|target> Zo\xeb|\xa0b\x85 / @ann|'@ann / 'a|'-1",

	// Comments, and the attributes of NetworkX.
	"source,target / ##ing,run / %,run":                     "<source|target> ##ing|run / %|run",
	"source\ttarget / ##ing\trun / %\trun / a\tb":           "<source|target> ##ing|run / %|run / a|b",
	"#source,target / ##ing,run / a,b":                      "(ing,run) <source|target> ##ing|run / a|b",
	"source,target / a,b / # the rest / #more / b,c":        "<source|target> a|b / b|c",
	"source,target / 0,1 / #1,2 / # a, b / 2,3":             "<source|target> 0|1 / 2|3",
	"a b 1 / # the rest / b c 2":                            "a|b|1 / b|c|2",
	"# my edges / ann bob / bob cy":                         "(my edges) ann|bob / bob|cy",
	"# Nodes: 3 / # FromNodeId\tToNodeId / 0 1":             "(Nodes: 3) <FromNodeId|ToNodeId> 0|1",
	"#source,target,time / # size: 3x3 / 0,1,5":             "(size: 3x3) <source|target|time> 0|1|5",
	"# source target / 0,1":                                 "<source|target> 0|1",
	"# source target / 0 1 5":                               "(source target) 0|1|5",
	"#a,b / 0,1":                                            "(a,b) 0|1",
	"# source,target / to,from / 0,1":                       "(source,target) <to|from> 0|1",
	"% sym unweighted / % 2 3 3 / 1 2 / 2 3":                "(sym unweighted) (2 3 3) 1|2 / 2|3",
	"0 1 {'weight': 4, 'a': 'b c'} / 1 2 {'a': 1, 'b': 2}":  "0|1|{'weight': 4, 'a': 'b c'} / 1|2|{'a': 1, 'b': 2}",
	"a,b,{'w': 4, 'c': 'x;y'}\r / b,c,{'w': 1, 'c': ';'}\r": "a|b|{'w': 4, 'c': 'x;y'} / b|c|{'w': 1, 'c': ';'}",
	"0\t1\t{} / 1\t2\t{'w': {'a': 1}}":                      "0|1|{} / 1|2|{'w': {'a': 1}}",
	"1,{A-1},{B-2} / 2,{B-2},{C-3}":                         "1|{A-1}|{B-2} / 2|{B-2}|{C-3}",
}

func TestLayouts(t *testing.T) {
	for text, want := range layouts {
		if got, err := show(text); got != want || err != nil {
			t.Errorf("%q gives %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestWhatMayBeDataIsNotDropped(t *testing.T) {
	for text, want := range map[string]string{
		"0 1 / 0 2 / 1,2 / 2,3 / 3,0":                        `line 1: "0 1" may be a title or a row`,
		"0 cat / 1,dog / 2,cat":                              `line 1: "0 cat" may be a title or a row`,
		"income / 0,5 / 12,25 / 1,5":                         `line 1: "income" may be a title, or name one column with decimal commas`,
		"source target / 1 5 6 / 2 7 8":                      "line 2: the row has 3 cells, and line 1 has 2",
		"a b / b,c / c,d / d,a":                              `line 1: "a b" may be a title or a row`,
		"ann / bob,1 / cy,2":                                 `line 1: "ann" may be a title or a row`,
		"a,b / c,d / 1,2 / 2,3 / 3,4":                        `line 1: "a,b" may be a title or a row`,
		"0 1 / source,target / 1,2 / 2,3":                    "line 1: this may be a row, or a title above the header in line 2",
		"Edges, by year /  / source,target / a,b / b,c":      "line 1: this may be a row, or a title above the header in line 3",
		"a,b / 0,1,5 / 1,2,6":                                "line 2: the row has 3 cells, and line 1 has 2",
		"##ing,run / a,b":                                    `line 1: "##ing" may be a comment or a name`,
		"source,target / a,b / # well, well":                 `line 3: "# well" may be a comment or a name`,
		"source target / % run":                              `line 2: "%" may be a comment or a name`,
		"tag,n / #go,1 / 5,3":                                `line 2: "#go" may be a comment or a name`,
		"source,target / a,b / source,target / b,c":          "line 3: this may be a row, or the header of line 1 again",
		"source,target / 0,1 / target,source / 1,2":          "line 3: this may be a row, or the header of line 1 again",
		"source,target / -,- / 0,1 / 1,2":                    "line 2: this may be a row, or units",
		"id,label,mass / ,,kg / a,cat,1 / b,dog,2 / c,cat,3": "line 2: this may be a row, or units",
		"who,n / ann,1 / bob,2 / Total,3 /  / ,":             "line 4: the last row may be data or totals",
	} {
		if _, err := show(text); !errors.Is(err, errs.ErrArgument) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestLongPreamble(t *testing.T) {
	got, err := show(strings.Repeat("# a comment\n", 20_000) + "# from to\n0 1\n1 2 3\n2 3")
	if !strings.HasSuffix(got, "<from|to> 0|1") || !strings.HasPrefix(fmt.Sprint(err), "line 20003:") {
		t.Errorf("got %q and %v", got, err)
	}
}
