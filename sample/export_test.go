package sample

// RoundBytes lets a small fetch take several rounds.
var RoundBytes = &roundBytes
