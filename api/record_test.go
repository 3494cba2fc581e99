package api_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the records")

// missing returns the lines of a that b lacks.
func missing(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(line string) bool { return slices.Contains(b, line) })
}

func checkRecord(t *testing.T, file string, present []string) {
	recorded := strings.FieldsFunc(string(must(os.ReadFile(file))), func(r rune) bool { return r == '\n' || r == '\r' })
	if *update {
		if err := os.WriteFile(file, []byte(strings.Join(slices.Sorted(slices.Values(present)), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	if gone := missing(recorded, present); len(gone) > 0 {
		t.Errorf("these have changed or gone; give any upgrade step in CHANGELOG.md, and run go test ./api -update:\n%s", strings.Join(gone, "\n"))
	}
	if added := missing(present, recorded); len(added) > 0 {
		t.Errorf("these are not in api/%s; run go test ./api -update:\n%s", file, strings.Join(added, "\n"))
	}
}

func TestTheLibraryIsAsRecorded(t *testing.T) {
	var present []string
	for _, p := range public() {
		present = append(present, features(p)...)
	}
	slices.Sort(present)
	for _, line := range present {
		if strings.Contains(line, "internal/") || strings.Contains(line, "invalid type") {
			t.Errorf("users cannot name a type in: %s", line)
		}
	}
	checkRecord(t, "library.txt", present)
}

func TestTheCommandIsAsRecorded(t *testing.T) {
	var present []string
	for _, command := range find(`(?m)^  ([a-z]+) `, help()) {
		usage := help(command)
		present = append(present, find(`Usage: (.*) \[flags\]`, usage)...)
		for _, option := range find(`(?m)^  (-.*)`, usage) {
			present = append(present, "edgewise "+command+", flag "+regexp.MustCompile(` .*`).ReplaceAllString(option, " VALUE"))
		}
	}
	for call, report := range map[string][2]string{
		"train":     {"cmd/edgewise", "trainReport"},
		"info":      {"cmd/edgewise", "machineReport"},
		"info FILE": {"cmd/edgewise", "fileReport"},
		"info DIR":  {"cmd/edgewise", "folderReport"},
		"bench":     {"internal/bench/result", "Line"},
	} {
		present = append(present, jsonFields("edgewise "+call+", json ", ours()[report[0]].Scope().Lookup(report[1]).Type())...)
	}
	for report, list := range map[string]string{"classesReport": "predictions", "valuesReport": "predictions", "linkReport": "predictions", "rowReport": "rows"} {
		present = append(present, jsonFields("edgewise predict, json "+list+"[]", ours()["cmd/edgewise"].Scope().Lookup(report).Type())...)
	}
	slices.Sort(present)
	present = slices.Compact(present)
	checkRecord(t, "command.txt", present)
}

func help(command ...string) string {
	native := []string{"GOARCH="} // The tests themselves may be those of another processor, under QEMU.
	return string(must(goCommand(native, slices.Concat([]string{"run", "./cmd/edgewise"}, command, []string{"-h"})...)))
}

// find returns the first group of each match.
func find(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

// jsonFields lists the fields in the JSON of a type, each with its kind.
func jsonFields(path string, t types.Type) (lines []string) {
	switch u := t.Underlying().(type) {
	case *types.Slice:
		return jsonFields(path+"[]", u.Elem())
	case *types.Map:
		return jsonFields(path+"{}", u.Elem())
	case *types.Struct:
		if !strings.HasSuffix(path, " ") {
			path += "."
		}
		for i := range u.NumFields() {
			if f := u.Field(i); f.Embedded() {
				lines = append(lines, jsonFields(strings.TrimSuffix(path, "."), f.Type())...)
				continue
			} else if !f.Exported() {
				continue
			}
			name, options, _ := strings.Cut(reflect.StructTag(u.Tag(i)).Get("json"), ",")
			for _, line := range jsonFields(path+name, u.Field(i).Type()) {
				lines = append(lines, strings.TrimSpace(line+" "+options))
			}
		}
		return lines
	default:
		return []string{fmt.Sprint(path, " ", u)}
	}
}

func TestWhatCountsAsABreak(t *testing.T) {
	const before = `package p
		const A, B = 0, 1
		type Options struct{ Rate float64 }
		type Source interface{ Next() int }
		type Real interface{ float32 | float64 }
		type T struct{ a int }
		func (T) Len() int { return 0 }
		func Mul[F Real](x F, each func(i int), rest ...int) {}`
	list := func(source string) []string {
		set := token.NewFileSet()
		file := must(parser.ParseFile(set, "", source, 0))
		return features(must(new(types.Config).Check("p", set, []*ast.File{file}, nil)))
	}
	for change, breaks := range map[[2]string]bool{
		{"0, 1", "1, 0"}:                          true,
		{"Rate float64", "Rate float32"}:          true,
		{"Rate float64", "Rate float64; L []int"}: false,
		{"Next() int", "Next() int; Close()"}:     true,
		{"float32 | float64", "float32"}:          true,
		{"(T) Len", "(*T) Len"}:                   true,
		{"func Mul", "func Times"}:                true,
		{"...int", "[]int"}:                       true,
		{"func(i int)", "func(i int) error"}:      true,
		{"Rate float64", "Rate, Decay float64"}:   false,
		{"a int", "b string"}:                     false,
		{"x F, each func(i", "y F, all func(j"}:   false,
	} {
		if gone := missing(list(before), list(strings.Replace(before, change[0], change[1], 1))); (len(gone) > 0) != breaks {
			t.Errorf("from %s to %s, these go: %q", change[0], change[1], gone)
		}
	}
}
