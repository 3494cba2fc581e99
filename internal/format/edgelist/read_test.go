package edgelist_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/edgelist"
)

var lists = []struct {
	text  string
	names bool
	want  string // the list, or a part of the error
}{
	{"# Nodes: 3\n0\t5\n2\t1\n", false, "{[0 2] [5 1] [] [] [] [] [] [] 6 6 false []}"},
	{"a,b\n0,5\n2,1\n", false, "{[0 2] [5 1] [] [] [] [] [] [] 6 6 false []}"},
	{",To Node,From_Node\n0,5,0\n1,1.0,2\n", false, "{[0 2] [5 1] [] [] [] [] [] [] 6 6 false []}"},
	{"head\trelation\ttail\na b\tr\tc\nc\ts\t7\n", true, "{[0 1] [1 2] [] [0 1] [] [a b c 7] [2 2 3] [r s] 3 3 false []}"},
	{"ann bob\nbob cy\n", true, "{[0 1] [1 2] [] [] [] [ann bob cy] [1 1 2] [] 3 3 false []}"},
	{"who,whom\nann,bob\n", true, `line 1: "who" and "whom" may be an edge or a header`},
	{"follower,followee\nann,bob\n", true, "[ann bob] [2 2]"},
	{"user1,user2\nann,bob\n", true, "[ann bob] [2 2]"},
	{"user1,user2\nuser2,user3\n", true, "[user1 user2 user3] [1 1 2]"},
	{"source,target\n##ing,run\n%,run\nfrom,to\n", true, "[##ing run % from to]"},
	{"a b c\nb a c\n", true, "column 3 holds no weights"},
	{"0 1\n-1 2\n", false, "line 2: the source is the negative node id -1"},
	{"0 1\n1 2147483647\n", false, `line 2: the target is "2147483647"`},
	{"0,1\n1,x\n", false, `line 2: the target is "x"`},
	{"x,1\n1,2\n", false, `line 1: the source is "x"`},
	{"0 1 2\n1 2\n", false, "line 2: the weight is missing"},
	{"0 1 9007199254740993\n", false, "past 2^53"},
	{"3 3 2\n1 2 5\n3 1 6\n", false, "line 1: this may be an edge or the size of a matrix"},
	{"1\n2\n", false, "one column"},
	{"", false, "empty"},

	// The ends.
	{"h,r,t\n0,7,1\n", false, "{[0] [1] [] [0] [] [] [] [7] 2 2"},
	{"idx,user_a,user_b\n0,4,5\n", false, "{[4] [5] []"},
	{"id,a,b\n0,1,2\n", false, "{[1] [2] []"},
	{":START_ID,since:int,:END_ID,:TYPE\n1,9,2,KNOWS\n", false, "{[1] [2] [] [0] [] [] [] [KNOWS] 3 3 false [since:int]}"},
	{"target_user,source_user\n1,2\n", false, "{[2] [1] []"},
	{"to,who\n1,2\n", false, "{[2] [1] []"},
	{"subject,from,to\nhi,1,2\n", false, "{[1] [2] []"},
	{"node1,node2,lat1,lat2,weight\n1,2,3,4,5\n", false, "{[1] [2] [5]"},
	{"caller,callee,start_time,end_time\n1,2,3,4\n", false, "{[1] [2] []"},
	{"caller,callee,start,end\n1,2,3,4\n", false, "does not say which columns are the source and the target. Settle it with -source caller -target callee"},
	{"src_ip,dst_ip,src_port,dst_port\n1,2,3,4\n", false, "does not say which columns"},
	{"a b,$(c),d\n1,2,3\n", false, "-source 1 -target 2"},
	{"1 2 3 4\n", false, "4 columns and no header"},
	{"source,target,source\n0,1,2\n", false, `two columns are named "source"`},

	// Weights.
	{"src,dst,time\n0,1,99\n", false, "{[0] [1] [] [] [] [] [] [] 2 2 false [time]}"},
	{"source,target,created_at\n0,1,99\n", false, "{[0] [1] [] []"},
	{"source,target,relation_id\n0,1,99\n", false, "{[0] [1] [] [0]"},
	{"x;y;km\n0;1;2,5\n", false, "Settle it with -weight km\nor with -ignore km"},
	{"source,target,value,weight\n0,1,2,3\n", false, "{[0] [1] [3]"},
	{"1 2 1500000000\n", false, `line 1: "1500000000" may be a weight or a time`},
	{"1 2 1999\n2 3 2024\n", false, "may be a weight or a time"},
	{"1 2 1999\n2 3 7\n", false, "[1999 7]"},
	{"0 5 {}\n2 1 {}\n", false, "{[0 2] [5 1] [] [] [] [] [] [] 6 6 false []}"},
	{"0 1 {'weight': 4}\n1 2 {}\n2 0 {'a': \"'weight': 3\", 'weight': np.float64(0.5)}\n", false, "[4 1 0.5] [] [] [] [] [] 3 3 false [a]}"},

	// What comments and columns say of the matrix.
	{"# size: 3x9\n0,5\n", false, "{[0] [5] [] [] [] [] [] [] 3 9 false []}"},
	{"# size: 1x1\n0 1\n", false, "line 2: the edge from 0 to 1 is outside"},
	{"% bip positive\n1 2 3 99\n", false, "{[1] [2] [3] [] [] [] [] [] 2 3 true []}"},
	{"% sym positive\n% 2 4 4\n1 2 3\n2 2 5\n", false, "{[1 2 2] [2 2 1] [3 5 3] [] [0] [] [] [] 5 5 false []}"},
	{"% 7 9 2\n0 1\n1 2\n", false, " 7 9 false"},
	{"% 2 2 1\n0 5\n", false, "a comment gives the size 2x2"},
	{"Source,Target,Type\n0,1,Undirected\n1,2,Directed\n", false, "{[0 1 1] [1 2 0] []"},
	{"user_id,item_id\n1,1\n1,2\n2,1\n", true, " true []}"},
	{"user_id,item_id\n1,3\n2,4\n", true, " false []}"},
	{"user_id,friend_id\n1,2\n2,1\n", true, " false []}"},
	{"node_1,node_2\n1,2\n2,1\n", true, " false []}"},
	{":START_ID(Person),:END_ID(Film)\n1,1\n", true, " true []}"},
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
