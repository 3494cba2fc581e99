package main

import (
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/handle"
)

// With its own paragraph and a fixed other one, a token could answer little more than half the time.
func TestLearnsWhichBlocksToChoose(t *testing.T) {
	const steps = 300
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	var accuracies []float64
	train(h, steps, func(_ int, accuracy float64) { accuracies = append(accuracies, accuracy) })
	if first, last := accuracies[0], slices.Min(accuracies[steps-20:]); first > 0.4 || last < 0.95 {
		t.Errorf("the accuracy went from %v to %v", first, last)
	}
}
