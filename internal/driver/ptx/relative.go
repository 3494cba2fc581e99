package ptx

import (
	"strconv"
	"strings"
)

// The compiler gives every value a new register, so no two rounds of an unrolled loop read
// alike. With each number relative to the last register of its kind that came first on a
// line, they do, and the text compresses to half the size.

func relative(text string) string {
	return renumber(text, func(n, base int) (int, int) { return n - base, n })
}

func absolute(text string) string {
	return renumber(text, func(n, base int) (int, int) { return n + base, n + base })
}

// renumber converts the number of each register. Each kernel starts afresh, so that it can be converted alone.
func renumber(text string, convert func(n, base int) (written, absolute int)) string {
	out := make([]byte, 0, len(text)*3/2)
	bases := map[string]int{}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, entry) {
			clear(bases)
		}
		for first := true; ; first = false {
			before, rest, ok := strings.Cut(line, "%")
			if out = append(out, before...); !ok {
				break
			}
			number := strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz")
			kind := rest[:len(rest)-len(number)]
			out = append(append(out, '%'), kind...)
			line = strings.TrimLeft(strings.TrimPrefix(number, "-"), "0123456789")
			n, err := strconv.Atoi(number[:len(number)-len(line)])
			if err != nil { // It is a declaration, or has only a name.
				line = number
				continue
			}
			written, n := convert(n, bases[kind])
			if out = strconv.AppendInt(out, int64(written), 10); first {
				bases[kind] = n
			}
		}
	}
	return string(out)
}
