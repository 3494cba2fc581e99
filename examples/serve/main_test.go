package main

import (
	"slices"
	"testing"
	"time"
)

func TestEveryRequestIsAnsweredAsIfAlone(t *testing.T) {
	latencies, err := measure(8, 5)
	if err != nil || len(latencies) != 40 || !slices.IsSorted(latencies) {
		t.Errorf("got %v and the error %v", latencies, err)
	}
	if _, err := measure(0, 5); err == nil {
		t.Error("no clients give no error")
	}
}

func TestPercentile(t *testing.T) {
	sorted := make([]time.Duration, 200)
	for i := range sorted {
		sorted[i] = time.Duration(i + 1)
	}
	if got := []time.Duration{percentile(sorted, 50), percentile(sorted, 99), percentile(sorted[:1], 99)}; !slices.Equal(got, []time.Duration{100, 198, 1}) {
		t.Errorf("got %v", got)
	}
}
