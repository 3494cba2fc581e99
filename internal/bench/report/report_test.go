package main

import (
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/bench/result"
)

const results = `a note that is not JSON
{"op":"spmm","case":"a/16","dtype":"f32","ms":9,"peer":"MKL","peer_ms":1,"graph":"a","width":16,"device_name":"D"}
{"op":"spmm","case":"b/16","dtype":"f32","ms":0.5,"peer":"MKL","peer_ms":4,"graph":"b","width":16,"device_name":"D"}
{"op":"spmm","case":"a/16","dtype":"f32","ms":1,"peer":"MKL","peer_ms":2,"graph":"a","width":16,"device_name":"D"}
{"op":"plan","case":"a/128","dtype":"f32","ms":6,"peer":"ours","peer_ms":1,"graph":"a","width":128,"device_name":"D"}
{"op":"sampled-epoch","case":"products/100/device","dtype":"f32","ms":12,"peer":"our steps alone","peer_ms":10,"peak_bytes":1048576,"device_name":"D"}
{"op":"loader","case":"products/100/device","dtype":"f32","ms":3,"peer":"none","device_name":"D"}
`

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestReport(t *testing.T) {
	dir := t.TempDir()
	doc := write(t, dir, "doc.md", contents(t, "../../../docs/performance.md")+"The last words.\n")
	files := []string{write(t, dir, "results.jsonl", results)}
	var texts [2]string
	for i := range texts {
		if err := report(doc, files); err != nil {
			t.Fatal(err)
		}
		texts[i] = contents(t, doc)
	}
	if texts[0] != texts[1] {
		t.Error("a second run changes the document")
	}
	for _, want := range []string{
		"| SpMM f32 against MKL | 2 | 4.00 | 2.00 | a/16 |\n",
		"| SpMM f32 against MKL | 2 | 4.00 | 2.00 | a/16 | geomean ≥ 1, worst ≥ 0.7 | yes |",
		"| Planning cost, in products | 1 | 6.00 | 6.00 | a/128 | worst ≤ 5 | no |",
		"| b | 0.500 (8.00×) |",
		"| products/100/device | f32 | 12.0 | 10.0 | 1.20× | 3.00 | 1.0 |",
		"| 1 | 1.20 | 1.20 | products/100/device | worst ≤ 1.5 | yes |",
		"The last words.",
	} {
		if !strings.Contains(texts[0]+targetRows(t, results), want) {
			t.Errorf("the document lacks %q", want)
		}
	}
	if _, err := png.DecodeConfig(strings.NewReader(contents(t, filepath.Join(dir, chartFile)))); err != nil {
		t.Errorf("the chart: %v", err)
	}
}

func TestFloorTargets(t *testing.T) {
	const lines = `{"op":"trmv","case":"small","dtype":"f32","ms":1,"peer":"cuBLAS","peer_ms":2,"floor_ms":0.1,"width":1024,"device_name":"D"}
{"op":"trmv","case":"large","dtype":"f32","ms":2,"peer":"cuBLAS","peer_ms":24,"floor_ms":1,"width":16384,"device_name":"D"}
{"op":"gemv","case":"near","dtype":"f32","ms":1,"peer":"cuBLAS","peer_ms":0.5,"floor_ms":1,"device_name":"D"}
{"op":"gemv","case":"far","dtype":"f32","ms":1.21,"peer":"cuBLAS","peer_ms":9,"floor_ms":1,"device_name":"D"}
`
	dir, text := t.TempDir(), ""
	for _, name := range []string{"summary", "losses", "trmv", "gemv"} {
		text += marker("begin", name) + marker("end", name)
	}
	doc := write(t, dir, "doc.md", text)
	if err := report(doc, []string{write(t, dir, "results.jsonl", lines)}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"| 1 | 12.00 | 12.00 | large | geomean ≥ 10, worst ≥ 10 | yes |",
		"| 1 | 2.00 | 2.00 | large | worst ≤ 1.5 | no |",
		"| 2 | 1.10 | 1.21 | far | worst ≤ 1.3 | yes |",
		"| gemv | f32 | cuBLAS | 1 of 2 | near 0.500 |",
		"| large | f32 | 2.00 | cuBLAS | 24.0 | 12.00× | 1.00 | 2.00× |",
	} {
		if !strings.Contains(contents(t, doc)+targetRows(t, lines), want) {
			t.Errorf("the document lacks %q", want)
		}
	}
}

// targetRows returns the goals as the bench command prints them, which the document leaves out.
func targetRows(t *testing.T, text string) (rows string) {
	lines, err := read([]string{write(t, t.TempDir(), "results.jsonl", text)})
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range result.Summarize(lines, result.Targets) {
		rows += "| " + strings.Join(s.Cells(), " | ") + " |\n"
	}
	return rows
}

func TestTheHeadlineNeedsEveryRow(t *testing.T) {
	var lines []result.Line
	for i, row := range headlines {
		lines = append(lines, result.Line{Op: row.Op, DType: row.DType, Peer: row.Peer, MS: 2, PeerMS: float64(1 + i*i), DeviceName: "D"})
	}
	path := write(t, t.TempDir(), headlineFile, "as it was")
	if err := drawHeadline(path, lines[1:]); err != nil || contents(t, path) != "as it was" {
		t.Errorf("without a row the chart changes, or fails with %v", err)
	}
	if err := drawHeadline(path, lines); err != nil {
		t.Fatal(err)
	}
	if _, err := png.DecodeConfig(strings.NewReader(contents(t, path))); err != nil {
		t.Error(err)
	}
}

func TestOneSuiteLeavesTheOthers(t *testing.T) {
	const lines = `{"op":"graph-attention-forward","case":"a","dtype":"f32","ms":1,"peer":"PyG compiled","peer_ms":2,"graph":"a","device_name":"D"}
{"op":"graph-attention","case":"a","dtype":"f32","ms":2,"peer":"PyG compiled","peer_ms":8,"graph":"a","extra_bytes":1048576,"peer_extra_bytes":3145728,"device_name":"D"}
{"op":"graph-attention","case":"b","dtype":"f32","ms":5,"peer":"none","peer_failure":"out of memory","graph":"b","device_name":"D"}
`
	dir := t.TempDir()
	doc := write(t, dir, "doc.md", contents(t, "../../../docs/performance.md"))
	if err := report(doc, []string{write(t, dir, "first.jsonl", results)}); err != nil {
		t.Fatal(err)
	}
	chart := write(t, dir, chartFile, "as it was")
	before, _ := rewrite(contents(t, doc), "graph-attention", func(string) string { return "" })
	if err := report(doc, []string{write(t, dir, "second.jsonl", lines)}); err != nil {
		t.Fatal(err)
	}
	const row = "| Graph attention against PyG | 1 | 4.00 | 4.00 | a |\n"
	for _, want := range []string{row, "| a | 1.00 | 2.00 | 2.00× | 2.00 | 8.00 | 4.00× | 1.0 | 3.0 |", "does not run on b: `out of memory`"} {
		if !strings.Contains(contents(t, doc), want) {
			t.Errorf("the document lacks %q", want)
		}
	}
	after, _ := rewrite(contents(t, doc), "graph-attention", func(string) string { return "" })
	if strings.Replace(after, row, "", 1) != before || contents(t, chart) != "as it was" {
		t.Error("another section, another row of the summary, or the chart has changed")
	}
}

func TestBadInputLeavesTheDocument(t *testing.T) {
	whole := contents(t, "../../../docs/performance.md")
	for name, c := range map[string]struct{ doc, results string }{
		"no marker":  {"<!-- begin summary -->\n", results},
		"no results": {whole, "\n"},
		"cut short":  {whole, `{"op":"spmm","ms"`},
		"no time":    {whole, `{"op":"spmm"}`},
	} {
		dir := t.TempDir()
		doc := write(t, dir, "doc.md", c.doc)
		if err := report(doc, []string{write(t, dir, "results.jsonl", c.results)}); err == nil || contents(t, doc) != c.doc {
			t.Errorf("%s: the error is %v, or the document has changed", name, err)
		}
	}
}
