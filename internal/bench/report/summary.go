package main

import (
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/bench/result"
)

// summaryTables returns a table of the comparisons with peers for each device. All suites
// share it, so where the lines say nothing of a comparison, its row is taken from old.
func summaryTables(old string, lines []result.Line) (text string) {
	header := []string{"comparison", "cases", "geomean", "worst", "worst case"}
	var devices []string
	cells := map[[2]string][]string{} // by device and target
	keep := func(device string, row []string) {
		if cells[[2]string{device, row[0]}] = row; !slices.Contains(devices, device) {
			devices = append(devices, device)
		}
	}
	var device string
	for line := range strings.Lines(old) {
		switch {
		case strings.HasPrefix(line, "**"):
			device = strings.Trim(line, "*\r\n")
		case strings.HasPrefix(line, "|"):
			keep(device, strings.Split(strings.Trim(line, "| \r\n"), " | "))
		}
	}
	for _, s := range result.Summarize(lines, result.Targets) {
		keep(s.DeviceName, s.Cells())
	}

	for _, device := range devices {
		var rows [][]string
		for _, t := range result.Targets {
			if row, ok := cells[[2]string{device, t.Name}]; ok && (t.Cost == 0 || t.Memory) {
				rows = append(rows, row[:len(header)])
			}
		}
		text += table("**"+device+"**", header, rows)
	}
	return text
}
