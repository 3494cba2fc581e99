// Package linalg holds the suite of package blas.
package linalg

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/bench/measure"
)

// part is a group of cases that can be asked for.
type part struct {
	name string
	run  func(r *measure.Run)
	// onCPU tells whether it has a target there. On a GPU every part has.
	onCPU bool
}

var parts = []part{
	{name: "trmv", run: timeTrmvs},
	{name: "gemv", run: timeGemvs},
	{name: "gemm", run: timeGemms, onCPU: true},
	{name: "grouped", run: timeGroups},
	{name: "experts", run: timeExperts},
	{name: "triangle", run: timeTriangles},
}

// Parts names the groups of cases.
func Parts() (names []string) {
	for _, p := range parts {
		names = append(names, p.name)
	}
	return names
}

// Run runs the named parts, or without any, all that have a target on the device.
func Run(r *measure.Run, names []string) {
	for _, p := range parts {
		if slices.Contains(names, p.name) || len(names) == 0 && (r.GPU() || p.onCPU) {
			p.run(r)
		}
	}
}
