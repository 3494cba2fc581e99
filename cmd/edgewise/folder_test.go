package main

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/format/npy"
)

func TestInfoShowsHowAFolderIsRead(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"edges.csv":    "source,target,weight,since\na,b,2,2001\nb,c,2,2002\n",
		"nodes.csv":    "node,label,age,ci\x1bty\na,x,10,Oslo\nb,y,20,\nc,x,40,Zo\xeb\n",
		"features.csv": "node,f0,f1,f2,f3,f4,f5\na,1,0,0,1,0,0\nb,0,1,0,0,1,0\nc,0,0,1,0,0,1\n",
	})
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	_, _, short := edgewise(t.Context(), strings.Fields("train -device cpu -data . -epochs 1")...)
	for got, wants := range map[string][]string{
		succeed(t, "info ."): {
			"3 nodes", "4 directed edges, 10 features, 2 classes", "edges.csv source source target target weight weight divided by 2 since edge feature number",
			"age feature number standardised", `"ci\x1bty" feature category of 2, some missing left as it is`, "f0 to f5 (6 columns) feature number left as it is",
		},
		succeed(t, "info -json ."): {`"weight_unit":2`, `"role":"feature","kind":"category","categories":["Oslo","Zo\udceb"],"missing":true,"scaling":"left as it is"`},
		short: {
			`nodes.csv: id = node; label = label; feature = age (number), "ci\x1bty" (category)`, "f3 (number) and 2 more", "does not use the features of the edges",
		},
	} {
		for _, want := range wants {
			if !strings.Contains(words(got), want) || strings.Contains(got, "\x1b") {
				t.Errorf("%q is not in\n%s", want, got)
			}
		}
	}

	before, description := succeed(t, "info ."), succeed(t, "info -yaml .")
	if succeed(t, "info -write ."); content("graph.yaml") != description || !strings.Contains(description, "edges.csv") || succeed(t, "info .") != before {
		t.Errorf("graph.yaml is %q, want %q and the same reading", content("graph.yaml"), description)
	}
	writeFiles(t, map[string]string{"graph.yaml": "# mine\n" + description})
	if code, _, said := edgewise(t.Context(), "info", "-write", "."); code == 0 || !strings.Contains(said, "-force") || content("graph.yaml") == description {
		t.Errorf("it exits with %d, and says %q", code, said)
	}
	if succeed(t, "info -write -force ."); content("graph.yaml") != description {
		t.Errorf("with -force graph.yaml is %q", content("graph.yaml"))
	}
}

func TestInfoShowsPublishedSets(t *testing.T) {
	testdata := must(filepath.Abs("../../dataset/testdata"))
	inFolder(t)
	must(0, os.CopyFS("data", os.DirFS(testdata)))
	for dir, want := range map[string]string{"data/planetoid/toy": "6 nodes", "data/ogb": "matrix of 2  standardised", "tu": "2 graphs, 5 nodes", "tiny": "matrix of 2  by rows"} {
		if got := succeed(t, "info "+dir); !strings.Contains(got, want) {
			t.Errorf("%s is shown as %q, want %q", dir, got, want)
		}
	}
	wantFailure(t, "info -yaml data/ogb", "graph.yaml does not describe")
}

func TestInfoSaysWhyAnNPZIsNoSet(t *testing.T) {
	t.Chdir(t.TempDir())
	saveSet := func(labels ...float32) {
		var content bytes.Buffer
		z := zip.NewWriter(&content)
		must(0, npy.Write(must(z.Create("edge_index.npy")), []int32{0, 1}, 2, 1))
		must(0, npy.Write(must(z.Create("y.npy")), labels, 2))
		save(t, "set.npz", must(&content, z.Close()).String())
	}
	saveSet(0, 1)
	if got := succeed(t, "info set.npz"); !strings.Contains(got, "2 directed edges, 0 features, 2 classes") {
		t.Errorf("the set is shown as %q", got)
	}
	saveSet(0, 0.5)
	wantFailure(t, "info set.npz", "y gives node 1 the label 0.5")
}

func TestInfoShowsTypesTimesAndTasks(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{
		"users.csv": "user_id,spend,age\n1,0.5,30\n2,7.5,40\n",
		"rated.csv": "user_id,item_id,timestamp,split\n1,1,1500000000.5,train\n2,1,1500000009,test\n",
		"graph.yaml": "nodes: {user: {file: users.csv, label: spend}, item: {}}\n" +
			"edges: {rated: {file: rated.csv, source: user.user_id, target: item.item_id}}\n",
	})
	for command, wants := range map[string][]string{
		"info -task regress .": {"1 features, 1 target task regress, on user", "user 2 nodes, 1 features", "users.csv (user) user_id id spend label age feature number standardised"},
		"info -task link .":    {"task link, on rated", "rated 2 edges (1 train, 0 val, 1 test) from user to item, at times from 1500000000.5 to 1500000009", "timestamp time", "spend ignored"},
		"info -json -task link -on rated .": {
			`"task":"link","on":"rated"`, `"node_types":[{"name":"item","nodes":1,"features":0},`, `"times":[1500000000.5,1500000009]`, `"type":"user","name":"age"`,
		},
	} {
		got := strings.Join(strings.Fields(succeed(t, command)), " ")
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s: %q is not in %q", command, want, got)
			}
		}
	}
	wantFailure(t, "info .", "-task regress")
	wantFailure(t, "info -task link -on user .", `only ["rated"]`)
	before := succeed(t, "info -task link .")
	if succeed(t, "info -write -force -task link ."); !strings.Contains(content("graph.yaml"), "time: timestamp") || succeed(t, "info -task link .") != before {
		t.Errorf("graph.yaml is %q, which reads differently or lacks the time", content("graph.yaml"))
	}
}
