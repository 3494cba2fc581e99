package attention

// Keeps tells whether dropout, at a rate above 0, keeps an entry after a draw.
func Keeps(draw []int32, rate float64, item int, row, col int32) bool {
	return uint64(dropoutWord(draw, item, row, col)) >= (&problem{dropout: rate}).dropoutArgs().threshold
}
