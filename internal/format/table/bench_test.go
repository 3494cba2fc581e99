package table_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/edgewise-go/edgewise/internal/format/table"
)

// BenchmarkEdgeList reads a million weighted edges. "encoding_csv" does the work of "cells".
func BenchmarkEdgeList(b *testing.B) {
	var text []byte
	random := rand.New(rand.NewPCG(1, 2))
	for range 1_000_000 {
		text = fmt.Appendf(text, "%d,%d,%.6f\n", random.IntN(1e6), random.IntN(1e6), random.Float64())
	}
	run := func(name string, visitor func(*table.Table) func([]string) error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				t, err := table.Open(bytes.NewReader(text), nil)
				if err != nil {
					b.Fatal(err)
				}
				if err := t.Each(visitor(t)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("cells", func(*table.Table) func([]string) error { return func([]string) error { return nil } })
	run("weights", func(t *table.Table) func([]string) error {
		weights := table.NewNumbers[float64](t, "weight")
		return func(cells []string) error { return weights.Add(cells[2], t.Line) }
	})
	b.Run("encoding_csv", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			r := csv.NewReader(bytes.NewReader(text))
			r.ReuseRecord, r.TrimLeadingSpace = true, true
			var err error
			for err == nil {
				_, err = r.Read()
			}
			if !errors.Is(err, io.EOF) {
				b.Fatal(err)
			}
		}
	})
}
