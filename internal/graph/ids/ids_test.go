package ids

import (
	"slices"
	"testing"
)

func TestTheFirstRanksTakeWhatIsLeftOver(t *testing.T) {
	for length, want := range map[int][][]int32{0: {{}, {}, {}}, 1: {{4}, {}, {}}, 3: {{4}, {5}, {6}}, 5: {{4, 5}, {6, 7}, {8}}} {
		for rank := range want {
			if got := Share(Range(4, 4+length), rank, len(want)); !slices.Equal(got, want[rank]) {
				t.Errorf("of %d, rank %d takes %v, want %v", length, rank, got, want[rank])
			}
		}
	}
}
