package sddmm

// PreferTiles has every call that can take a tiled kernel do so, until undo is called.
// In float32 that is the one on the tensor cores, or else the staged one.
func PreferTiles(tensorCores bool) (undo func()) {
	before := handicap
	handicap.gather, handicap.staged, handicap.tensorCores = 1e9, 0, 1e6
	if tensorCores {
		handicap.staged, handicap.tensorCores = 1e6, 0
	}
	return func() { handicap = before }
}
