package edgelist_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/edgelist"
	"github.com/edgewise-go/edgewise/internal/errs"
)

var lists = []struct {
	text  string
	names bool
	want  string // the list, or a part of the error
}{
	{"# Nodes: 3\n0\t5\n2\t1\n", false, "{[0 2] [5 1] [] [] [] [] [] 6 6 false []}"},
	{"a,b\n0,5\n2,1\n", false, "{[0 2] [5 1] [] [] [] [] [] 6 6 false []}"},
	{"0 5 {}\n2 1 {}\n", false, "{[0 2] [5 1] [] [] [] [] [] 6 6 false []}"},
	{",To Node,From_Node\n0,5,0\n1,1.0,2\n", false, "{[0 2] [5 1] [] [] [] [] [] 6 6 false []}"},
	{"# size: 3x9\n0,5\n", false, "{[0] [5] [] [] [] [] [] 3 9 false []}"},
	{"x;y;km\n0;1;2,5\n", false, "{[0] [1] [2.5] [] [] [] [] 2 2 false []}"},
	{"src,dst,time\n0,1,99\n", false, "{[0] [1] [] [] [] [] [] 2 2 false [time]}"},
	{"% bip positive\n1 2 3 99\n", false, "{[1] [2] [3] [] [] [] [] 3 3 true [timestamp]}"},
	{"head\trelation\ttail\na b\tr\tc\nc\ts\t7\n", true, "{[0 1] [1 2] [] [0 1] [a b c 7] [2 2 3] [r s] 3 3 false []}"},
	{"ann bob\nbob cy\n", true, "{[0 1] [1 2] [] [] [ann bob cy] [1 1 2] [] 3 3 false []}"},
	{"who,whom\nann,bob\n", true, `line 1: "who" and "whom" may be an edge or a header`},
	{"a b c\nb a c\n", true, `line 1: the third column has "c"`},
	{"0 1\n-1 2\n", false, "line 2: the source is the negative node id -1"},
	{"0 1\n1 2147483647\n", false, `line 2: the target is "2147483647"`},
	{"0,1\n1,x\n", false, `line 2: the target is "x"`},
	{"x,1\n1,2\n", false, `line 1: the source is "x"`},
	{"0 1 2\n1 2\n", false, "line 2: the weight is missing"},
	{"0 1 9007199254740993\n", false, "past 2^53"},
	{"# size: 1x1\n0 1\n", false, "line 2: the edge from 0 to 1 is outside"},
	{"3 3 2\n1 2 5\n3 1 6\n", false, "line 1: this may be an edge or the size of a matrix"},
	{"1 2 3 4\n", false, "4 columns and no header"},
	{"id,a,b\n0,1,2\n", false, "does not say which columns"},
	{"src,from,to\n0,1,2\n", false, "the columns src and from mean the same"},
	{"1\n2\n", false, "one column"},
	{"", false, "empty"},
}

func TestLists(t *testing.T) {
	for _, c := range lists {
		list, err := edgelist.Read(strings.NewReader(c.text), edgelist.Options{Names: c.names, Exact: true})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(*list)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q gives %s, want %s", c.text, got, c.want)
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	_, err := edgelist.Read(strings.NewReader(strings.Repeat("0 1\n", 1000)), edgelist.Options{MemoryLimit: 1000})
	if !errors.Is(err, errs.ErrOutOfMemory) {
		t.Error(err)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range lists {
		f.Add(c.text, c.names)
	}
	f.Fuzz(func(t *testing.T, text string, names bool) {
		list, err := edgelist.Read(strings.NewReader(text), edgelist.Options{Names: names})
		if err != nil {
			return
		}
		for k, source := range list.Source {
			if target := list.Target[k]; min(source, target) < 0 || int(source) >= list.Rows || int(target) >= list.Cols {
				t.Errorf("edge %d is outside %+v", k, list)
			}
		}
		if list.Weight != nil && len(list.Weight) != len(list.Source) {
			t.Errorf("not every edge has a weight in %+v", list)
		}
	})
}
