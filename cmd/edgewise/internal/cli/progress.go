package cli

import (
	"os"

	"golang.org/x/term"
)

// Progress shows how far some work is: as a bar on a terminal, and elsewhere as
// about ten plain lines, which suit a log.
type Progress struct {
	call     *Call
	unit     string
	terminal bool
	bar      bar
}

type bar interface {
	Describe(note string)
	Set(done int) error
}

// Progress starts showing work that is counted in the named unit. The caller
// closes it before it prints anything else.
func (c *Call) Progress(unit string) *Progress {
	f, ok := c.Stderr.(*os.File)
	return &Progress{call: c, unit: unit, terminal: hasBar && ok && term.IsTerminal(int(f.Fd()))}
}

// Set says that done units of total are complete, with a note on the last.
func (p *Progress) Set(done, total int, note string) {
	if !p.terminal {
		if done == 1 || done == total || done%max(total/10, 1) == 0 {
			p.call.Logf("%s %d/%d  %s", p.unit, done, total, note)
		}
		return
	}
	if p.bar == nil {
		p.bar = newBar(p.call.Stderr, total)
	}
	p.bar.Describe(note)
	_ = p.bar.Set(done) // Work goes on even if it cannot be shown.
}

// Close ends the bar's line.
func (p *Progress) Close() {
	if p.bar != nil {
		p.call.Logf("")
		p.bar = nil
	}
}
