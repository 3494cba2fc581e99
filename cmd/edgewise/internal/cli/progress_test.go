package cli

import (
	"strings"
	"testing"
)

func TestProgress(t *testing.T) {
	for terminal, lines := range map[bool]int{false: 11, true: 1} {
		if terminal && !hasBar {
			continue
		}
		var log strings.Builder
		p := (&Call{Stderr: &log}).Progress("epoch")
		p.terminal = terminal
		for done := range 50 {
			p.Set(done+1, 50, "note")
		}
		p.Close()
		got := log.String()
		if strings.Count(got, "\n") != lines || strings.Contains(got, "\r") != terminal || !strings.Contains(got, "50/50") {
			t.Errorf("with terminal %v it prints %q", terminal, got)
		}
	}
}
