package dataset_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/npy"
)

// people is a clean folder. Dee has no edges, and Cy no label.
var people = files{
	"edges.csv":    "source,target\nAnn,Bo\nBo,Cy\nCy,Ann\n",
	"nodes.csv":    header + "Ann,cat,train\nBo,dog,val\nCy,,\nDee,cat,test\n",
	"features.csv": "node,a,b\nAnn,0.5,1\nBo,1.5,0\nCy,2.5,1\nDee,-3.5,0\n",
}

const graphML = `<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="l" for="node" attr.name="label" attr.type="string"/><key id="s" for="node" attr.name="split" attr.type="string"/>
<graph edgedefault="directed">
<node id="Ann"><data key="l">cat</data><data key="s">train</data></node><node id="Bo"><data key="l">dog</data><data key="s">val</data></node>
<node id="Cy"/><node id="Dee"><data key="l">cat</data><data key="s">test</data></node>
<edge source="Ann" target="Bo"/><edge source="Bo" target="Cy"/><edge source="Cy" target="Ann"/>
</graph></graphml>`

func peopleGraph(names ...string) *dataset.Graph {
	return &dataset.Graph{
		Task:      dataset.Classify,
		Adjacency: adjacency(4, []int{0, 1, 2}, []int{1, 2, 0}), NodeNames: names,
		Features: &dataset.Features{Dense: rows(2, 0.5, 1, 1.5, 0, 2.5, 1, -3.5, 0)},
		Labels:   []int32{0, 1, dataset.NoLabel, 0}, Classes: 2, LabelNames: []string{"cat", "dog"},
		Train: []int32{0}, Val: []int32{1}, Test: []int32{3},
	}
}

// bare drops what a graph says about its files.
func bare(g *dataset.Graph) *dataset.Graph {
	if g.Notes, g.Columns, g.Description, g.Directed = nil, nil, "", false; g.Features != nil {
		g.Features.Names, g.Features.Columns = nil, nil
	}
	return g
}

// write makes a folder of people, in which each of the changes stands in for the file
// with its stem, and the names are replaced by any ids.
func write(t testing.TB, changes files, ids ...string) string {
	t.Helper()
	dir, all := t.TempDir(), maps.Clone(people)
	for name := range changes {
		stem, _, _ := strings.Cut(strings.ToLower(name), ".")
		delete(all, stem+".csv")
	}
	maps.Copy(all, changes)
	var pairs []string
	for k, id := range ids {
		pairs = append(pairs, []string{"Ann", "Bo", "Cy", "Dee"}[k], id)
	}
	for name, text := range all {
		if text == "" {
			continue
		}
		if text = strings.NewReplacer(pairs...).Replace(text); strings.HasSuffix(name, ".gz") {
			text = zipped(text)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// describe writes a folder's graph.yaml.
func describe(t *testing.T, dir, description string) string {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, "graph.yaml"), []byte(description), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func npyFile[T dense.Elem](values []T, shape ...int) string {
	var b bytes.Buffer
	return must(&b, npy.Write(&b, values, shape...)).String()
}

func matrixFile(t *testing.T, extension string, m *hostcsr.Matrix[float32]) string {
	path := filepath.Join(t.TempDir(), "m"+extension)
	return string(must(os.ReadFile(must(path, hostcsr.WriteFile(path, m)))))
}

func TestMessyFoldersEqualTheCleanOne(t *testing.T) {
	values := peopleGraph().Features.Dense.Values
	x := must(hostcsr.FromCOO(4, 2, []int{0, 0, 1, 1, 2, 2, 3, 3}, []int{0, 1, 0, 1, 0, 1, 0, 1}, values))
	a := must(peopleGraph().Adjacency.Transpose())
	forms := map[string]files{
		"clean":           nil,
		"SNAP":            {"edges.txt": "# FromNodeId\tToNodeId\nCy\tAnn\nAnn\tBo\n# more\nBo\tCy\nAnn\tBo\n"},
		"spaces":          {"Edges.TXT.gz": "Ann Bo\nBo Cy\nCy Ann"},
		"columns swapped": {"edges.csv": "Target;Source;Note\r\nBo;Ann;x\r\nCy;Bo;y\r\nAnn;Cy;z\r\n"},
		"edge matrix":     {"edges.mtx": pattern + "4 4 3\n1 2\n2 3\n3 1\n"},
		"edge npz":        {"edges.npz": matrixFile(t, ".npz", a)},
		"dense edges":     {"edges.npy": matrixFile(t, ".npy", a)},
		"spellings":       {"nodes.tsv": "Class\tNode ID\tSET\ncat\tDee\tTesting\ndog\tBo\tVALIDATION\nNA\tCy\tnone\ncat\tAnn\tTraining\n"},
		"masks":           {"nodes.csv": "node,label,train_mask,val_mask,test_mask\nAnn,cat,True,False,False\nBo,dog,0,1,0\nCy,,0,0,0\nDee,cat,0,0,1\n"},
		"split file":      {"nodes.csv": "node,label\nAnn,cat\nBo,dog\nCy,\nDee,cat\n", "split.csv": "node,split\nDee,test\nAnn,train\nBo,val\n"},
		"split by values": {"nodes.csv": strings.Replace(people["nodes.csv"], "split", "usage", 1)},
		"three files":     {"nodes.csv": "node,split\nAnn,train\nBo,val\nCy,\nDee,test\n", "labels.csv": "node,label\nDee,cat\nBo,dog\nAnn,cat\n"},
		"one table":       {"features.csv": "", "nodes.csv": "a,label,b,split,node\n0.5,cat,1,train,Ann\n1.5,dog,0,val,Bo\n2.5,,1,,Cy\n-3.5,cat,0,test,Dee\n"},
		"longer names":    {"features.csv": "", "node_features.csv": people["features.csv"], "edges.csv": "", "Our [Edges].csv": people["edges.csv"], "README.txt": "Hello"},
		"archive beside":  {"features.csv": people["features.csv"], "features.csv.zip": "PK\x03\x04", "download.zip": "PK\x03\x04", "result.json": "{}"},
		"adjacency":       {"edges.csv": "", "adj.npz": matrixFile(t, ".npz", a)},
		"labels by file":  {"nodes.csv": "", "labels.csv": strings.Replace(people["nodes.csv"], "label", "pet", 1)},
		"failed formula":  {"nodes.csv": strings.Replace(people["nodes.csv"], "Cy,", "Cy,#REF!", 1)},
		"NetworkX":        {"edges.txt": "Ann Bo {}\nBo Cy {'color': 'light red'}\nCy Ann {}\n"},
		"times":           {"edges.csv": "source,target,created_at\nAnn,Bo,1500000000\nBo,Cy,1500000001\nCy,Ann,1500000002\n"},
		"Neo4j": {
			"edges.csv": "", "relationships.csv": ":END_ID(P),years:int,:START_ID(P)\nBo,3,Ann\nCy,4,Bo\nAnn,5,Cy\n",
			"nodes.csv": ":LABEL,personId:ID(P),split,x:IGNORE\ncat,Ann,train,1\ndog,Bo,val,2\n,Cy,,3\ncat,Dee,test,4\n",
		},
		"GraphML": {"edges.csv": "", "nodes.csv": "", "people.graphml": graphML},
		"described": {
			"edges.csv": "", "nodes.csv": "", "dump.csv": "x",
			"knows.csv": "whom,n,who\nBo,1,Ann\nCy,2,Bo\nAnn,3,Cy\n", "people.csv": "pet,person,use,label\ncat,Ann,train,w\ndog,Bo,val,x\n,Cy,,y\ncat,Dee,test,z\n",
			"graph.yaml": "nodes:\n  person: {file: people.csv, id: person, label: pet, split: use, ignore: [label]}\n" +
				"edges:\n  knows: {file: knows.csv, source: person.who, target: person.whom}\n",
		},
		"pandas with ids":  {"features.csv": ",a,user_id,b\n0,2.5,Cy,1\n1,0.5,Ann,1\n2,1.5,Bo,0\n3,-3.5,Dee,0\n"},
		"index and ids":    {"nodes.csv": "index,user_id,label,split\n0,Dee,cat,test\n1,Ann,cat,train\n2,Bo,dog,val\n3,Cy,,\n"},
		"own name for ids": {"nodes.csv": ",person,label,split\n0,Ann,cat,train\n1,Bo,dog,valid\n2,Cy,,\n3,Dee,cat,test\n"},
		"labels file":      {"nodes.csv": "", "labels.csv": people["nodes.csv"]},
		"partial nodes":    {"nodes.csv": header + "Dee,cat,test\nBo,dog,val\nAnn,cat,train\n"},
		"shuffled":         {"features.csv": "a,ID,b\n2.5,Cy,1\n0.5,Ann,1\n-3.5,Dee,0\n1.5,Bo,0\n"},
		"ids, no header":   {"features.txt": "Cy 2.5 1\nAnn 0.5 1\nDee -3.5 0\nBo 1.5 0\n"},
		"unknown id name":  {"features.csv": "person,a,b\nCy,2.5,True\nAnn,0.5,True\nDee,-3.5,False\nBo,1.5,False\n"},
		"ids as index":     {"features.csv": ",0,1\nCy,2.5,1\nAnn,0.5,1\nDee,-3.5,0\nBo,1.5,0\n"},
		"counted rows":     {"features.csv": ",a,b\n0,0.5,1\n1,1.5,0\n2,2.5,1\n3,-3.5,0\n"},
		"header, no ids":   {"features.csv": "a,b\n0.5,1\n1.5,0\n2.5,1\n-3.5,0\n"},
		"only numbers":     {"features.csv": "0.5,1\n1.5,0\n2.5,1\n-3.5,0\n"},
		"spreadsheet":      {"features.csv": "\ufeffMy data;;\r\n;;\r\nNODE;a;b\r\n\"Ann\";0,5;1\r\nBo;1,5;0\r\nCy;2,5;1\r\nDee;-3,5;0\r\n;;\r\n"},
		"npy":              {"features.npy": npyFile(values, 4, 2)},
		"npz":              {"features.npz": matrixFile(t, ".npz", x)},
		"safetensors":      {"features.safetensors": matrixFile(t, ".safetensors", x)},
		"Matrix Market":    {"features.mtx": matrixFile(t, ".mtx", x)},
	}
	for _, ids := range [][]string{
		{"Ann", "Bo", "Cy", "Dee"}, {"0", "1", "2", "3"}, {"1", "2", "3", "4"}, {"001", "002", "003", "004"},
		{"-5", "35", "1061127", "9007199254740993"}, {"+a", "-b", "=c", "@d"},
	} {
		want := peopleGraph(ids...)
		if ids[0] == "0" {
			want.NodeNames = nil
		}
		for form, changes := range forms {
			dir := write(t, changes, ids...)
			g, err := dataset.Load(dir, dataset.Options{Directed: true})
			if err == nil { // The description reads the same again.
				g.Notes = nil
				again := must(dataset.Load(describe(t, dir, g.Description), dataset.Options{Directed: true}))
				again.Notes = nil
				expect(t, form+", described", again, g)
			}
			if err != nil {
				t.Errorf("%s with the ids %s: %v", form, ids, err)
				continue
			}
			expect(t, fmt.Sprint(form, " with the ids ", ids), bare(g), want)
		}
	}
}

func TestIDsAreMatched(t *testing.T) {
	utf16 := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(people["nodes.csv"]))
	for name, c := range map[string]struct {
		changes files
		ids     []string
		note    string
	}{
		"UTF-16":        {files{"nodes.csv": utf16}, []string{"Ann", "Bo", "Cy", "Dee"}, `such as "Dee" of line 5; they have no edges`},
		"Windows-1252":  {nil, []string{"Zo\xe9", "Zo\xeb", "\xc5sa", "\xd8ya"}, "no edges"},
		"both listed":   {nil, []string{"007", "7", "ANN", "ann"}, "no edges"},
		"floats":        {files{"edges.csv": "Ann.0,Bo.0\nBo.0,Cy.0\nCy.0,Ann.0\n"}, []string{"5", "6", "70", "80"}, "no edges"},
		"order of rows": {files{"features.csv": "0.5,1\n1.5,0\n2.5,1\n-3.5,0\n"}, []string{"z", "31336", "a", "35"}, "its rows are the nodes in the order of"},
		"rows by id":    {files{"features.csv": "0.5,1\n1.5,0\n2.5,1\n-3.5,0\n", "nodes.csv": header + "4,cat,test\n2,dog,val\n1,cat,train\n"}, []string{"1", "2", "3", "4"}, "they have no label"},
		"unlisted":      {files{"nodes.csv": header + "Ann,cat,train\nBo,dog,val\nDee,cat,test\n"}, []string{"Ann", "Bo", "Cy", "Dee"}, `such as "Cy" of line 3; they have no label`},
	} {
		g, err := dataset.Load(write(t, c.changes, c.ids...), dataset.Options{Directed: true})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if !strings.Contains(strings.Join(g.Notes, "\n"), c.note) {
			t.Errorf("%s: the notes %q lack %q", name, g.Notes, c.note)
		}
		expect(t, name, bare(g), peopleGraph(c.ids...))
	}
}

func TestOdditiesAreNoted(t *testing.T) {
	for want, changes := range map[string]files{
		`such as "Eve" of line 6, are in no other file`: {"features.csv": people["features.csv"] + "Eve,1,2\n"},
		`the column "a" is read from`:                   {"nodes.csv": "node,label,a\nAnn,cat,7\n"},
		`{file: "nodes.csv", label: "pet"}`:             {"nodes.csv": "node,pet,age\nAnn,cat,7\n"},
		`which are not read: ["dump.csv"]`:              {"graph.yaml": "# Nothing to say.\n", "dump.csv": "x"},
	} {
		if notes := must(dataset.Load(write(t, changes), dataset.Options{})).Notes; !strings.Contains(fmt.Sprint(notes), want) {
			t.Errorf("the notes %q lack %q", notes, want)
		}
	}
}

func TestNumberedHeaderOfPandasIsNoNode(t *testing.T) {
	const numbers = "0.5,1,1\n1.5,0,1\n2.5,1,1\n"
	for text, first := range map[string]float32{"0,1,2\n" + numbers + "9,9,9\n": 0.5, "0,1,2\n" + numbers: 0} {
		g := must(dataset.Load(write(t, files{"features.csv": text}, "0", "1", "2", "3"), dataset.Options{}))
		expect(t, text, []any{g.Nodes(), g.Features.Dense.Values[0]}, []any{4, first})
	}
}

func TestWeightedList(t *testing.T) {
	dir := write(t, files{"edges.csv": "weight;from;to\n0,5;Bo;Ann\n2;Ann;Bo\n1;Bo;Ann\n"})
	for directed, want := range map[bool][]float32{true: {1.5, 2}, false: {2, 2}} {
		_, _, values := must(dataset.Load(dir, dataset.Options{Directed: directed})).Adjacency.Raw()
		expect(t, fmt.Sprint("directed: ", directed), values, want)
	}
}

var refusedFolders = []struct {
	changes files
	ids     string
	kind    error
	want    string
}{
	{files{"edges.csv": "s,t\n7,8\n"}, "007 8 9 10", errs.ErrArgument, `edges.csv: line 2: the node "7" may be "007" of `},
	{files{"edges.csv": "source,target\nAnn,Bo\nbo,Cy\n", "features.csv": ""}, "", errs.ErrArgument, `line 3: the node "bo" may be "Bo" of `},
	{files{"edges.csv": "source,target\nAnn,Bo\nBo,Eve\n"}, "", errs.ErrShape, `edges.csv: line 3: there is no node "Eve" in `},
	{files{"edges.csv": "0 1\n", "features.csv": ""}, "", errs.ErrShape, `neither "0" nor any other node of the edges is in `},
	{files{"edges.csv": "1 2\n3 4\n", "features.csv": ""}, "0 1 2 3", errs.ErrShape, "one file seems to count from 0 and the other from 1"},
	{files{"edges.csv": "source,target\nAnn,\n"}, "", errs.ErrArgument, "edges.csv: line 2: the target is missing"},
	{files{"edges.csv": "source,target,weight\nAnn,Bo,nan\n"}, "", errs.ErrArgument, `the edge from "Ann" to "Bo" has the weight NaN`},
	{files{"edges.txt": "% bip unweighted\n1 1\n"}, "", errs.ErrArgument, "source: left.1, target: right.2"},
	{files{"edges.npy": npyFile(make([]float32, 6), 2, 3)}, "", errs.ErrShape, "edges.npy is 2x3, not square"},
	{files{"edges.mtx": pattern + "5 5 0\n"}, "", errs.ErrShape, `there is no node "Ann" among the 5 rows`},
	{files{"edges.mtx": pattern + "4 4 0\n"}, "0 1 2 9", errs.ErrShape, `line 5: there is no node "9" among the 4 rows`},
	{files{"edges.mtx": pattern + "4 4 0\n", "features.csv": "node,a\n0,1\n1,1\n3,1\n", "nodes.csv": ""}, "", errs.ErrShape, "features.csv: node 2 has no line"},
	{files{"nodes.csv": header + "Ann,cat,\nBo,cat,\nAnn,dog,\n"}, "", errs.ErrArgument, `nodes.csv: line 4: node "Ann" is listed twice, first on line 2`},
	{files{"nodes.csv": header + ",cat,\n"}, "", errs.ErrArgument, "nodes.csv: line 2: the node is missing"},
	{files{"nodes.csv": "person,pet\nAnn,cat\n"}, "", errs.ErrArgument, "no header such as node,label,split names the columns"},
	{files{"nodes.csv": "label,split\ncat,train\n"}, "", errs.ErrShape, "among the 1 rows"},
	{files{"nodes.csv": header}, "", errs.ErrArgument, "lists no nodes"},
	{files{"features.csv": "node,a\nAnn,1\nBo,1\nCy,1\n"}, "", errs.ErrShape, `nodes.csv: line 5: there is no node "Dee" in `},
	{files{"features.csv": "Ann,1\nBo,1\nCy,1\nDee,1\nBo,2\n"}, "0 1 2 3", errs.ErrArgument, `features.csv: line 5: node "1" is listed twice`},
	{files{"features.csv": "node,a,b\nAnn,1,2.5\nBo,1,inf\n"}, "", errs.ErrArgument, `features.csv: line 3: the feature "b" is +Inf`},
	{files{"features.csv": "node,a,Label\nAnn,1,0\n"}, "", errs.ErrArgument, `features.csv have the column "label"`},
	{files{"edges.csv": "source,target\nAnn,Ce\u0301\n"}, "Ann Bo C\u00e9 Dee", errs.ErrArgument, "accents are composed differently"},
	{files{"edges.csv": "source,target\nAnn,Zo\xeb\n"}, "Ann Bo Zo\u00eb Dee", errs.ErrArgument, "save both files alike"},
	{files{"nodes.csv": "node,label,train_mask,test_mask\nAnn,cat,1,1\n"}, "", errs.ErrArgument, `line 2: node "Ann" is in both the train and the test split`},
	{files{"nodes.csv": "node,label,train_mask_0\nAnn,cat,1\n"}, "", errs.ErrArgument, "one of several splits"},
	{files{"graph.yaml": "nodes:\n  a: {lable: x}\n"}, "", errs.ErrArgument, "graph.yaml: line 2: the key lable is unknown"},
	{files{"graph.yaml": "nodes:\n  a: {label: x}\n"}, "", errs.ErrArgument, `nodes.csv: there is no column "x" among`},
	{files{"graph.yaml": "nodes:\n  a: {file: nodes.csv}\n  b: {file: features.csv}\n"}, "", errs.ErrArgument, "want TYPE.COLUMN"},
	{files{"graph.yaml": "edges:\n  a: {file: none.csv}\n"}, "", errs.ErrArgument, "none.csv"},
	{files{"features.csv.bz2": "BZh91AY&SY"}, "", errs.ErrArgument, "bzip2"},
	{files{"features.csv": "", "node_features.json": `{"Ann": [1]}`}, "", errs.ErrArgument, "JSON"},
	{files{"nodes.csv": "node,label\nAnn,cat\n", "split.csv": "node,fold\nAnn,0\n"}, "", errs.ErrArgument, "split.csv has no split"},
	{files{"nodes.csv": "", "features.csv": "", "labels.csv": "0\n1\n0\n1\n"}, "0 1 2 3", errs.ErrArgument, "labels.csv: line 1: the other files have one node fewer"},
	{files{"nodes.csv": "", "labels.csv": "0\n1\n0\n1\n1\n"}, "0 1 2 3", errs.ErrArgument, "may be a header or a label"},
	{files{"edges.csv": "0 1 2 0 1\n1 2 0 3 3\n"}, "", errs.ErrArgument, "write one edge in each row"},
	{files{"features.csv": "node\nAnn\n"}, "", errs.ErrArgument, "has no features"},
	{files{"features.csv": "0,1\n" + strings.Repeat("0.5,1\n", 4)}, "0 1 2 3", errs.ErrArgument, "line 1: this may be a header"},
	{files{"features.csv": strings.Repeat("0.5\n", 5)}, "0 1 2 3", errs.ErrShape, "features.csv has 5 rows, and the other files do not name both"},
	{files{"features.csv": strings.Repeat("0.5\n", 3)}, "0 1 2 3", errs.ErrShape, `nodes.csv: line 5: there is no node "3" among the 3 rows`},
	{files{"features.csv": strings.Repeat("0.5\n", 4), "nodes.csv": ""}, "", errs.ErrShape, `edges.csv: line 2: there is no node "Ann" among the 4 rows`},
	{files{"features.csv": strings.Repeat("0.5\n", 4), "nodes.csv": ""}, "1 2 3", errs.ErrArgument, "has no node 0"},
	{files{"features.csv": strings.Repeat("0.5\n", 4), "edges.csv": "1 2\n3 4\n"}, "0 1 2 3", errs.ErrShape, "seems to count from 0"},
	{files{"features.csv": strings.Repeat("0.5\n", 4), "edges.csv": "source,target\nAnn,Eve\n"}, "", errs.ErrShape, "which names the rows of"},
}

func TestMismatchedFilesAreRefused(t *testing.T) {
	for _, c := range refusedFolders {
		_, err := dataset.Load(write(t, c.changes, strings.Fields(c.ids)...), dataset.Options{})
		expectError(t, err, c.kind, c.want)
	}
}

func TestSplitIsDrawnByClassAndSeed(t *testing.T) {
	var lines []string
	for node, label := range slices.Concat(slices.Repeat([]string{"a", "a", "b", "?"}, 10), []string{"rare"}) {
		lines = append(lines, fmt.Sprintf("%d,%s\n", node, label))
	}
	split := func(seed uint64) *dataset.Graph {
		dir := write(t, files{"edges.csv": "0,1\n", "features.csv": "", "nodes.csv": "node,label\n" + strings.Join(lines, "")})
		g := must(dataset.Load(dir, dataset.Options{SplitSeed: seed}))
		return bare(g)
	}
	g := split(1)
	var counts [3][3]int
	for k, nodes := range [][]int32{g.Train, g.Val, g.Test} {
		for _, node := range nodes {
			counts[k][g.Labels[node]]++
		}
	}
	expect(t, "counts", counts, [3][3]int{{12, 6, 1}, {4, 2, 0}, {4, 2, 0}})
	// A checkpoint can be resumed only as long as a seed gives the same split.
	expect(t, "test", g.Test, []int32{16, 20, 22, 33, 36, 38})
	slices.Reverse(lines)
	if !g.RandomSplit || !reflect.DeepEqual(g, split(1)) || slices.Equal(g.Train, split(2).Train) {
		t.Error("the split is not reported, or not a function of the seed alone")
	}
}

func FuzzDataFolder(f *testing.F) {
	f.Add(people["edges.csv"], people["nodes.csv"], people["features.csv"])
	f.Add("source,target,relation\n1,2,a\n", "1 0\n2 1\n3 1\n", "0,1,2\n3,4,5\n1,1,1\n2,2,2\n")
	f.Add(pattern+"2 2 1\n1 2\n", ",y\n0,1\n1,-1\n", ",a\n0,1\n1,2\n")
	f.Fuzz(func(t *testing.T, edges, nodes, features string) {
		dir := write(t, files{"edges.csv": edges, "nodes.csv": nodes, "features.csv": features})
		g, err := dataset.Load(dir, dataset.Options{MemoryLimit: 1 << 20})
		if err != nil {
			if !errors.Is(err, errs.ErrArgument) && !errors.Is(err, errs.ErrShape) && !errors.Is(err, errs.ErrOutOfMemory) || !strings.Contains(err.Error(), dir) {
				t.Errorf("an error without a kind or a file: %v", err)
			}
			return
		}
		n, _ := g.Adjacency.Dims()
		rows, _ := g.Features.Dims()
		names := slices.Compact(slices.Sorted(slices.Values(g.NodeNames)))
		if g.Nodes() != n || g.Features != nil && rows != n || names != nil && len(names) != n {
			t.Errorf("%d nodes have %d labels, %d rows and %d names", n, g.Nodes(), rows, len(names))
		}
		for _, node := range slices.Concat(g.Train, g.Val, g.Test) {
			if label := g.Labels[node]; label < 0 || int(label) >= g.Classes {
				t.Errorf("node %d is in a split with label %d", node, label)
			}
		}
	})
}

// FuzzPublished changes one file of a published set.
func FuzzPublished(f *testing.F) {
	paths := slices.Concat(must(filepath.Glob("testdata/planetoid/raw/*")), must(filepath.Glob("testdata/ogb/raw/*")),
		must(filepath.Glob("testdata/ogb/split/*/*")), must(filepath.Glob("testdata/collection/*")))
	for k, path := range paths {
		f.Add(uint8(k), string(must(os.ReadFile(path))))
	}
	f.Fuzz(func(t *testing.T, k uint8, text string) {
		parts := strings.SplitN(filepath.ToSlash(paths[int(k)%len(paths)]), "/", 3)
		dir, options := changed(t, parts[1], files{parts[2]: text + "\n"}), dataset.Options{MemoryLimit: 1 << 20}
		_, err := dataset.Load(dir, options)
		if parts[1] == "collection" {
			_, err = dataset.LoadCollection(dir, options)
		}
		if err != nil && !strings.Contains(err.Error(), dir) {
			t.Errorf("an error without a file: %v", err)
		}
	})
}
