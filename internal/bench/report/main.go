// Report turns the JSON lines of "edgewise bench" into the tables and the charts
// of docs/performance.md.
//
// Usage:
//
//	go run ./internal/bench/report [-doc FILE] RESULTS.jsonl...
//
// It rewrites what stands between <!-- begin NAME --> and <!-- end NAME --> in the
// document, and draws speedup.png and headline.png beside it. A section for which there are no lines
// is left as it is, and so are the charts and each row of the summary. For a section
// that has lines, give it those of every device at once, and for the cases that we lose,
// those of every suite. Of two lines for the same
// case, the later counts.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/bench/result"
)

func main() {
	doc := flag.String("doc", "docs/performance.md", "the `file` to rewrite")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: report [-doc FILE] RESULTS.jsonl...")
		os.Exit(2)
	}
	if err := report(*doc, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "report:", err)
		os.Exit(1)
	}
}

func report(doc string, files []string) error {
	lines, err := read(files)
	if err != nil {
		return err
	}
	old, err := os.ReadFile(doc)
	if err != nil {
		return err
	}
	text, err := rewrite(string(old), "summary", func(old string) string { return summaryTables(old, lines) })
	for _, s := range sections {
		if body := s.render(lines); body != "" && err == nil {
			text, err = rewrite(text, s.name, func(string) string { return body })
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", doc, err)
	}
	dir := filepath.Dir(doc)
	if err := errors.Join(drawChart(filepath.Join(dir, chartFile), lines), drawHeadline(filepath.Join(dir, headlineFile), lines)); err != nil {
		return err
	}
	return os.WriteFile(doc, []byte(text), 0o644)
}

// read returns the lines of the files. It passes over those that are not JSON
// objects, such as the notes in a log.
func read(files []string) (lines []result.Line, err error) {
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for i, text := range bytes.Split(data, []byte("\n")) {
			if !bytes.HasPrefix(text, []byte("{")) {
				continue
			}
			var l result.Line
			if err := json.Unmarshal(text, &l); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", file, i+1, err)
			}
			if l.Op == "" || l.MS <= 0 {
				return nil, fmt.Errorf("%s:%d: the line has no op, or no time", file, i+1)
			}
			if at := slices.IndexFunc(lines, func(old result.Line) bool { return identity(old) == identity(l) }); at >= 0 {
				lines[at] = l
			} else {
				lines = append(lines, l)
			}
		}
	}
	if len(lines) == 0 {
		return nil, errors.New("the files hold no results")
	}
	return lines, nil
}

func identity(l result.Line) [5]string { return [5]string{l.DeviceName, l.Op, l.Case, l.DType, l.Peer} }

func marker(side, name string) string { return "<!-- " + side + " " + name + " -->" }

// rewrite changes what stands between the markers of the named section.
func rewrite(text, name string, change func(old string) string) (string, error) {
	begin, end := marker("begin", name), marker("end", name)
	before, rest, _ := strings.Cut(text, begin)
	old, after, found := strings.Cut(rest, end)
	if !found {
		return "", fmt.Errorf("there is no %s followed by %s", begin, end)
	}
	return before + begin + "\n" + change(old) + end + after, nil
}
