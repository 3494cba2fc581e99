package main

import (
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/internal/bench/result"
)

// epochTable has a row for each case, with both of its peers.
func epochTable(lines []result.Line) string {
	peers := []string{result.PyGEager, result.PyG}
	header := []string{"case", "ours", peers[0], "speed-up", peers[1], "speed-up", "our MiB", "eager's", "compiled's"}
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

// sampledTable has a row for each case and type, with the times of its parts.
func sampledTable(lines []result.Line) string {
	header := []string{"graph/features/place", "type", "epoch", "its steps alone", "epoch over steps", "its loader alone", "MiB"}
	var rows [][]string
	for _, group := range groups(lines, func(l result.Line) string { return l.Case + " " + l.DType }) {
		row := make([]string, len(header))
		for _, l := range group {
			if row[0], row[1] = l.Case, l.DType; l.Op == result.Loader {
				row[5] = ms(l.MS)
				continue
			}
			if row[2], row[6] = ms(l.MS), peak(l.PeakBytes); l.PeerMS > 0 {
				row[3], row[4] = ms(l.PeerMS), times(l.MS/l.PeerMS)
			}
		}
		rows = append(rows, row)
	}
	return table(fmt.Sprintf("**%s.** Times in ms, and the peak of device memory.", lines[0].DeviceName), header, rows)
}

func sampledAttentionTable(lines []result.Line) string {
	var rows [][]string
	for _, l := range lines {
		rows = append(rows, []string{l.Graph, ms(l.MS), ms(l.PeerMS), times(l.MS / l.PeerMS)})
	}
	return table(fmt.Sprintf("**%s.** An epoch in ms.", lines[0].DeviceName), []string{"graph", "GAT", "GraphSAGE", "GAT over GraphSAGE"}, rows)
}

func peak(bytes int64) string {
	if bytes == 0 { // as on the CPU
		return ""
	}
	return mib(bytes)
}
