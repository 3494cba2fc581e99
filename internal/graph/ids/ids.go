// Package ids makes and divides lists of the numbers of nodes, rows or graphs.
package ids

// Range returns lo, lo+1, …, hi−1.
func Range(lo, hi int) []int32 {
	list := make([]int32, hi-lo)
	for i := range list {
		list[i] = int32(lo + i)
	}
	return list
}

// Pick returns the values at some places, or nil if values is nil.
func Pick[V any](values []V, places []int32) []V {
	if values == nil {
		return nil
	}
	picked := make([]V, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}

// Share returns the part of list that one of so many ranks takes. The first ranks have
// one more if it does not divide evenly.
func Share(list []int32, rank, ranks int) []int32 {
	start := func(rank int) int { return rank*(len(list)/ranks) + min(rank, len(list)%ranks) }
	return list[start(rank):start(rank+1)]
}
