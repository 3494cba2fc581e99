package recipe

import (
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/sample"
)

// ParseFanout reads a list such as "15,10,all".
func ParseFanout(list string) (fanout []int, err error) {
	for word := range strings.SplitSeq(list, ",") {
		n, err := strconv.ParseInt(strings.TrimSpace(word), 10, 32)
		switch {
		case n == sample.All || strings.TrimSpace(word) == "all":
			n = sample.All
		case err != nil || n < 1:
			return nil, errs.Argument("fanout is %.100q, and must list a number from 1, or all, for each layer, such as 15,10,5", list)
		}
		fanout = append(fanout, int(n))
	}
	return fanout, nil
}

func (s Settings) checkFanout() error {
	if s.Fanout == "" {
		return nil
	}
	fanout, err := ParseFanout(s.Fanout)
	if err == nil && len(fanout) != s.Layers {
		return errs.Argument("fanout is %.100q, which is for %d layers, and layers is %d", s.Fanout, len(fanout), s.Layers)
	}
	return err
}
