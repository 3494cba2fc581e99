//go:build !(amd64 || arm64) || purego

package num

func convertVectors[To, From Elem]([]To, []From, int) int { return 0 }
