package main

import (
	"fmt"
	"strings"

	"github.com/edgewise-go/edgewise/internal/bench/result"
)

func bothPasses(op string) []string { return []string{op + result.Forward, op} }

func mib(bytes int64) string { return fmt.Sprintf("%.1f", result.MiB(bytes)) }

func caseOf(l result.Line) string { return l.Case }

// attentionTables has a table for each type.
func attentionTables(lines []result.Line) (text string) {
	for _, group := range groups(lines, func(l result.Line) string { return l.DType }) {
		text += attentionTable(group)
	}
	return text
}

// attentionTable has a row for each case: forward alone, and with backward.
func attentionTable(lines []result.Line) string {
	header := []string{"case", "forward", "peer", "speed-up", "with backward", "peer", "speed-up", "our extra MiB", "the peer's"}
	caption := fmt.Sprintf("**%s, %s.** Times in ms. Memory is that with backward.", lines[0].DeviceName, lines[0].DType)
	if compared := result.Filter(lines, func(l result.Line) bool { return l.PeerMS > 0 }); len(compared) > 0 {
		caption += " The peer is " + compared[0].Peer + "."
	}
	var rows [][]string
	for _, group := range groups(lines, caseOf) {
		row := make([]string, len(header))
		row[0] = group[0].Case
		for _, l := range group {
			cells := row[1:4]
			if !strings.HasSuffix(l.Op, result.Forward) {
				cells, row[7] = row[4:7], mib(l.ExtraBytes)
				if l.PeerExtraBytes > 0 {
					row[8] = mib(l.PeerExtraBytes)
				}
			}
			if cells[0] = ms(l.MS); l.PeerMS > 0 {
				cells[1], cells[2] = ms(l.PeerMS), times(l.Speedup())
			}
		}
		rows = append(rows, row)
	}
	return table(caption, header, rows) + peerFailures("The peer", lines)
}

// scoreTable has a row for each case, with all that is known of it.
func scoreTable(lines []result.Line) string {
	caption := fmt.Sprintf("**%s, %s.** Forward with backward, in ms.", lines[0].DeviceName, lines[0].DType)
	columns := map[string]string{result.ScoreAttention: "ours (speed-up over " + result.Flex + ")", result.ScoreCost: "over our plain call", result.ScoreFirstUse: "first use"}
	return pivot(caption, "case", lines, caseOf, func(l result.Line) string { return columns[l.Op] }, func(l result.Line) string {
		switch l.Op {
		case result.ScoreCost:
			return times(l.MS / l.PeerMS)
		case result.ScoreFirstUse:
			return ms(l.MS)
		}
		return speedupCell(l)
	}) + peerFailures(result.Flex, lines)
}

// peerFailures has a paragraph for each reason that the named peer did not run.
func peerFailures(peer string, lines []result.Line) (text string) {
	failure := func(l result.Line) string { return l.PeerFailure }
	for _, group := range groups(result.Filter(lines, func(l result.Line) bool { return failure(l) != "" }), failure) {
		text += fmt.Sprintf("%s does not run on %s: `%s`\n\n", peer, strings.Join(result.Distinct(group, caseOf), ", "), failure(group[0]))
	}
	return text
}

func maskTable(lines []result.Line) string {
	column := func(result.Line) string { return "building it" }
	return pivot("**The host of "+lines[0].DeviceName+".** Time in ms.", "mask", lines, caseOf, column, speedupCell)
}
