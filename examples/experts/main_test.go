package main

import (
	"fmt"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/handle"
)

func TestLearnsAndServesEveryToken(t *testing.T) {
	const steps = 200
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	var losses []float32
	routings := map[string]bool{}
	train(h, steps, func(step int, loss float32, e *mixture) {
		load, rows := must(e.load.ToSlice(h)), must(e.token.ToSlice(h))
		losses, routings[fmt.Sprint(load)] = append(losses, loss), true

		served := make([]int, tokens) // by so many different experts
		for _, size := range load {
			for _, token := range slices.Compact(rows[:size]) {
				served[token]++
			}
			rows = rows[size:]
		}
		if slices.Min(served) != k || len(rows) > 0 {
			t.Fatalf("at step %d a token has %d experts, and %d rows have none", step, slices.Min(served), len(rows))
		}
	})
	if first, last := losses[0], losses[steps-1]; !(last < first/20) {
		t.Errorf("the loss went from %v to %v", first, last)
	}
	if len(routings) < steps*9/10 {
		t.Errorf("%d replays gave only %d different loads", steps, len(routings))
	}
}
