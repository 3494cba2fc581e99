package cuda

import (
	"maps"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// cards are those that another can stand in for in tests, by compute capability.
var cards = map[string]Properties{
	"7.5":  {Major: 7, Minor: 5, Shared: 64 << 10}, // T4, RTX 20
	"8.0":  {Major: 8, Shared: 163 << 10},          // A100
	"8.6":  {Major: 8, Minor: 6, Shared: 99 << 10}, // RTX 30, and like it RTX 40
	"10.0": {Major: 10, Shared: 227 << 10},         // B200
	"12.0": {Major: 12, Shared: 99 << 10},          // RTX 50
}

// emulate gives p the compute capability and the shared memory of one of the
// cards, so that the library picks that card's kernels, and a launch that would
// not fit it fails. The kernels then come from the PTX.
func (p *Properties) emulate(capability string) error {
	card, ok := cards[capability]
	switch {
	case capability == "":
		return nil
	case !ok:
		return errs.Device("EDGEWISE_EMULATE is %q, and not one of %s", capability, strings.Join(slices.Sorted(maps.Keys(cards)), ", "))
	case card.Shared > p.Shared:
		return errs.Device("EDGEWISE_EMULATE is %s, and %s has less shared memory than such a card", capability, p.Name)
	}
	p.Name += " as " + capability
	p.Major, p.Minor, p.Shared, p.emulated = card.Major, card.Minor, card.Shared, true
	return nil
}
