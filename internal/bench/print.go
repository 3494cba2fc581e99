package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/edgewise-go/edgewise/internal/bench/result"
)

// printer writes the lines of a run, and keeps its first error.
type printer struct {
	out   io.Writer
	json  bool
	lines []result.Line
	err   error
}

func (p *printer) line(l result.Line) {
	const row = "%-*s %-24s %-5s %9s %9s %9s %8s  %s\n"
	const opWidth = len(result.SequenceAttention + result.Forward)
	p.lines = append(p.lines, l)
	if p.json {
		p.err = cmp.Or(p.err, json.NewEncoder(p.out).Encode(l))
		return
	}
	if len(p.lines) == 1 {
		p.printf(row, opWidth, "op", "case", "dtype", "ms", "floor ms", "peer ms", "peer/ms", "peer")
	}
	peer := strings.TrimSpace(l.Peer + " " + l.Algorithm)
	if l.BeforeMS > 0 {
		peer += fmt.Sprintf(" (ordering gains us %.2f×)", l.BeforeMS/l.MS)
	}
	if l.ExtraBytes > 0 {
		peer += fmt.Sprintf("; our extra MiB %.1f", result.MiB(l.ExtraBytes))
	}
	if l.PeerExtraBytes > 0 {
		peer += fmt.Sprintf("; its extra MiB %.1f", result.MiB(l.PeerExtraBytes))
	}
	if l.PeakBytes > 0 {
		peer += fmt.Sprintf("; our peak MiB %.1f", result.MiB(l.PeakBytes))
	}
	if l.PeerPeakBytes > 0 {
		peer += fmt.Sprintf("; its peak MiB %.1f", result.MiB(l.PeerPeakBytes))
	}
	p.printf(row, opWidth, l.Op, l.Case, l.DType, figure(l.MS, 4), figure(l.FloorMS, 4), figure(l.PeerMS, 4), figure(l.Speedup(), 2), peer)
}

// figure writes a dash for 0, which stands for what was not measured.
func figure(v float64, decimals int) string {
	if v == 0 {
		return "-"
	}
	return fmt.Sprintf("%.*f", decimals, v)
}

func (p *printer) summary() {
	summaries := result.Summarize(p.lines, result.Targets)
	if p.json || len(summaries) == 0 {
		return
	}
	rows := []string{strings.Join(result.SummaryHeader, "\t")}
	for _, s := range summaries {
		rows = append(rows, strings.Join(s.Cells(), "\t"))
	}
	table := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintf(table, "\n%s\n", strings.Join(rows, "\n"))
	p.err = cmp.Or(p.err, err, table.Flush())
}

func (p *printer) printf(format string, args ...any) {
	_, err := fmt.Fprintf(p.out, format, args...)
	p.err = cmp.Or(p.err, err)
}
