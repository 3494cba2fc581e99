package sample

// RoundBytes lets a small fetch take several rounds.
var RoundBytes = &roundBytes

// MostNumbered lets a small graph stand for one of 2³¹ edges.
var MostNumbered = &mostNumbered
