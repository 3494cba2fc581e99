package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/format/npy"
)

func save(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func contentOf(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// convert returns the notes of a conversion that must succeed.
func convert(t *testing.T, args ...string) string {
	t.Helper()
	code, _, notes := edgewise(t.Context(), append([]string{"convert"}, args...)...)
	if code != 0 {
		t.Fatalf("%v exits with %d: %s", args, code, notes)
	}
	return notes
}

func TestConvertLosesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	var small bytes.Buffer
	if err := npy.Write(&small, []float32{0.1, 0, 3, 4, 5, 6}, 3, 2); err != nil {
		t.Fatal(err)
	}
	sparse := []string{"m.mtx.gz", "m.npz", "m.safetensors", "m.csv", "m.TSV", "m.txt.gz"}
	for _, c := range []struct {
		name, content string
		ways          []string
	}{
		{"real.mtx", header + "5 4 4\n1 1 0.30000000000000004\n1 3 0\n2 1 9.007199254740992e+15\n3 2 NaN\n", sparse},
		{"pattern.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n2 1\n", sparse},
		{"empty.mtx", header + "2 0 0\n", sparse[:5]},
		{"array.mtx", "%%MatrixMarket matrix array real general\n2 3\n1\n2\n0\n4\n5\n0.1\n", []string{"m.npy", "m.safetensors"}},
		{"small.npy", small.String(), []string{"m.safetensors", "m.npz"}},
	} {
		save(t, c.name, c.content)
		for _, way := range c.ways {
			convert(t, "-force", c.name, way)
			if convert(t, "-force", way, "back-"+c.name); contentOf(t, "back-"+c.name) != c.content {
				t.Errorf("%s by way of %s is %q", c.name, way, contentOf(t, "back-"+c.name))
			}
		}
	}
}

func TestConvertSaysWhatChanges(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ in, flag, out, note string }{
		{"0 1\n", "-undirected=false", "source,target\n0,1\n", ""},
		{"0 1\n1 0\n1 2\n", "-undirected", "source,target\n0,1\n1,0\n1,2\n2,1\n", ""},
		{"0 1 2\n1 0 5\n", "-undirected", "source,target,weight\n0,1,5\n1,0,5\n", "greater weight of their reverse: 1"},
		{"0 1\n0 1\n", "--", "source,target,weight\n0,1,2\n", "repeat an earlier one: 1"},
		{"0 1 2\n0 1 5\n", "--", "source,target,weight\n0,1,7\n", "added to it: 1"},
		{"from,to,time,relation\n0,1,9,likes\n", "--", "source,target\n0,1\n", `left out the columns ["time" "relation"]`},
	} {
		save(t, "in", c.in)
		notes := convert(t, "-force", c.flag, "in", "out.csv")
		if got := contentOf(t, "out.csv"); got != c.out || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%q gives %q and the notes %q", c.in, got, notes)
		}
	}
	if save(t, "in", "0 1 0\n"); !strings.Contains(convert(t, "in", "out.npy"), "stored zeros") {
		t.Error("a stored zero went unremarked")
	}
}

func TestEdgesInOtherForms(t *testing.T) {
	parquet := contentOf(t, "../../internal/format/parquet/testdata/edges.parquet")
	t.Chdir(t.TempDir())
	array := func(rows int, values ...int32) string {
		var b bytes.Buffer
		if err := npy.Write(&b, values, rows, len(values)/rows); err != nil {
			t.Fatal(err)
		}
		return b.String()
	}
	graph := func(edgeDefault string, ids ...any) string {
		return fmt.Sprintf(`<graphml><graph edgedefault="`+edgeDefault+`"><node id=%q/><node id=%q/><node id=%q/><edge source=%[1]q target=%[2]q/></graph></graphml>`, ids...)
	}
	for _, c := range []struct{ in, flags, want string }{
		{parquet, "", "3 3 3 / 1 2 0.5 / 2 3 2 / 3 1 4"},
		{parquet, "-source target -target 1 -ignore weight", "3 3 3 / 1 3 / 2 1 / 3 2"},
		{"a,b,km,weight,value\n0,1,2.5,7,8\n", "-source b -target a -weight km -ignore weight,5", "2 2 1 / 2 1 2.5"},
		{graph("directed", "1", "0", "3"), "", "4 4 1 / 2 1"},
		{graph("directed", "b", "a", "c"), "", "3 3 1 / 1 2"},
		{graph("undirected", "b", "a", "c"), "", "3 3 2 / 1 2 / 2 1"},
		{array(2, 0, 0, 1, 1, 2, 2), "-edges", "3 3 3 / 1 2 / 1 3 / 2 3"},
		{array(2, 0, 1, 1, 0), "-edges", "2 2 2 / 1 2 / 2 1"},
		{array(3, 0, 1, 0, 2, 1, 2), "-edges", "3 3 3 / 1 2 / 1 3 / 2 3"},
	} {
		save(t, "in", c.in)
		convert(t, append(strings.Fields(c.flags), "-force", "in", "out.mtx")...)
		lines := strings.Split(strings.TrimSpace(contentOf(t, "out.mtx")), "\n")[1:]
		r := report(t, append([]string{"info", "-json", "in"}, strings.Fields(c.flags)...)...)
		if got := strings.Join(lines, " / "); got != c.want || fmt.Sprint(r["rows"], r["cols"], r["entries"]) != lines[0] {
			t.Errorf("%.40q with %q gives %s and %v, want %s", c.in, c.flags, got, r, c.want)
		}
	}
	for want, content := range map[string]string{
		"its rows or its columns": array(2, 0, 1, 2, 3),
		"the shape [3 1]":         array(3, 0, 1, 2),
		"the node -1":             array(1, 0, -1),
		`"z", which is no node`:   `<graphml><graph><node id="a"/><edge source="a" target="z"/></graph></graphml>`,
	} {
		save(t, "in", content)
		if code, _, stderr := edgewise(t.Context(), "convert", "-edges", "in", "refused.mtx"); code != 1 || !strings.Contains(stderr, want) {
			t.Errorf("exit code %d and %s, want %s", code, stderr, want)
		}
	}
}

func TestFailuresLeaveFilesAlone(t *testing.T) {
	inFolder(t)
	save(t, "big.mtx", "%%MatrixMarket matrix coordinate integer general\n1 1 1\n1 1 9007199254740993\n")
	save(t, "parts.txt", "% bip unweighted\n1 1\n")
	save(t, "matrix.png", "0 1\n")
	contents := func() string { return contentOf(t, "m.mtx") + contentOf(t, "matrix.png") }
	before := contents()
	for args, want := range map[string]string{
		"convert -force bad.mtx m.mtx":               "1 bad.mtx: line 3",
		"convert -force big.mtx m.mtx":               "1 line 3: the whole number 9007199254740993 is past 2^53",
		"convert -force parts.txt m.mtx -undirected": "1 bipartite",
		"convert m.mtx ./m.mtx":                      "2 is the file that is read",
		"convert m.mtx m.npz.gz":                     "2 names no format",
		"convert m.mtx ./m.mtx -force":               "2 is the file that is read",
		"convert matrix.png m.mtx":                   "2 m.mtx already exists; choose another name, or add -force",
		"info -png m.mtx matrix.png -force":          "2 does not end in .png",
		"info m.mtx -png matrix.png":                 "2 matrix.png already exists",
		"info matrix.png -png matrix.png -force":     "2 is the file that is read",
		"info m.mtx -png m.png -pixels 0":            "2 -pixels is 0",
		"info -png m.png":                            "2 needs a FILE",
	} {
		code, _, stderr := edgewise(t.Context(), strings.Fields(args)...)
		if fmt.Sprint(code) != want[:1] || !strings.Contains(stderr, want[2:]) || contents() != before {
			t.Errorf("%s exits with %d: %s", args, code, stderr)
		}
	}
}

func TestInfoGivesDegreesAndSymmetry(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, want := range map[string]string{
		"0 1\n1 0\n1 3\n3 1\n": "0 1 2 1 true true",
		"0 1 2\n1 0 3\n":       "1 1 1 0 false true",
		"0 1\n1 2\n2 0\n":      "1 1 1 0 false false",
		"1 0\n":                "0 0.5 1 1 false false",
		"# size: 1x2\n0 0\n":   "1 1 1 0 false false",
		header + "0 0 0\n":     "0 0 0 0 true true",
		"0 1 nan\n1 0 nan\n":   "1 1 1 0 true true",
	} {
		save(t, "in", content)
		r := report(t, "info", "in", "-json")
		if got := fmt.Sprint(r["min_degree"], r["mean_degree"], r["max_degree"], r["empty_rows"], r["symmetric"], r["symmetric_pattern"]); got != want {
			t.Errorf("%q gives %s, want %s", content, got, want)
		}
	}
}

func TestInfoDraws(t *testing.T) {
	inFolder(t)
	save(t, "m.png", "an earlier picture")
	report(t, "info", "m.mtx", "-json", "-png", "m.png", "-force")
	img, err := png.Decode(strings.NewReader(contentOf(t, "m.png")))
	if gray, ok := img.(*image.Gray); !ok || gray.Stride != 3 || !slices.Equal(gray.Pix, []byte{0, 255, 255, 255, 255, 0}) {
		t.Errorf("got %v and %v", img, err)
	}
}
