package entrywise

import (
	"slices"
	"testing"
)

// TestJoinsPutPiecesTogetherInOrder plays the kernels' part, with ranges for sums.
func TestJoinsPutPiecesTogetherInOrder(t *testing.T) {
	const length, window = 8, 3
	ptr := []int32{0}
	for _, n := range []int32{0, 8, 9, 1, 128, 129, 0, 5, 2048, 2049, 70_001, 7} {
		ptr = append(ptr, ptr[len(ptr)-1]+n)
	}
	l := cutRows(len(ptr)-1, length, window, func(row int) []int32 { return ptr[row:] })

	var stored []segment
	parts, arrivals := make([]segment, len(l.joins)), make([]int32, len(l.joins)/2)
	for _, sum := range slices.Backward(l.segments) {
		if sum.len() > length {
			t.Errorf("%+v is longer than %d", sum, length)
		}
		for sum.part != wholeRow {
			join := l.joins[sum.part]
			parts[sum.part] = sum
			if arrivals[join.counter]++; arrivals[join.counter] < join.count {
				break
			}
			sum = parts[join.first]
			for _, next := range parts[join.first+1 : join.first+join.count] {
				if next.row != sum.row || next.begin != sum.end {
					t.Fatalf("%+v is added to %+v", next, sum)
				}
				sum.end = next.end
			}
			sum.part = join.part
		}
		if sum.part == wholeRow {
			stored = append(stored, sum)
		}
	}

	slices.SortFunc(stored, func(a, b segment) int { return int(a.row - b.row) })
	var want []segment
	for row := range len(ptr) - 1 {
		want = append(want, segment{int32(row), ptr[row], ptr[row+1], wholeRow})
	}
	if !slices.Equal(stored, want) {
		t.Errorf("the rows stored are %v, want %v", stored, want)
	}
}
