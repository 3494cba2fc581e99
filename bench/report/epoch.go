package main

import (
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/bench/internal/result"
)

// epochTable has a row for each case, with both of its peers.
func epochTable(lines []result.Line) string {
	peers := []string{result.PyGEager, result.PyG}
	header := []string{"case", "ours", peers[0], "speed-up", peers[1], "speed-up", "our MiB", "eager's", "compiled's"}
	peak := func(bytes int64) string {
		if bytes == 0 { // as on the CPU
			return ""
		}
		return mib(bytes)
	}
	var rows [][]string
	for _, group := range groups(lines, caseOf) {
		row := make([]string, len(header))
		for _, l := range group {
			row[0], row[1], row[6] = l.Case, ms(l.MS), peak(l.PeakBytes)
			if i := slices.Index(peers, l.Peer); i >= 0 && l.PeerMS > 0 {
				row[2+2*i], row[3+2*i], row[7+i] = ms(l.PeerMS), times(l.Speedup()), peak(l.PeerPeakBytes)
			}
		}
		rows = append(rows, row)
	}
	text := table(fmt.Sprintf("**%s.** Wall time of an epoch in ms, and the peak of device memory.", lines[0].DeviceName), header, rows)
	for _, peer := range peers {
		text += peerFailures(peer, result.Filter(lines, func(l result.Line) bool { return l.Peer == peer }))
	}
	return text
}
