package npy

import (
	"bufio"
	"encoding/binary"
	"io"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// ReadWords is [ReadValues] for an array of strings. Bytes stay as they are, and
// Unicode becomes UTF-8.
func ReadWords(r io.Reader, h Header, memoryLimit int64) ([]string, error) {
	if !h.Text() {
		return nil, errs.Argument("the array holds numbers, want text")
	}
	const overhead = 48 // of a string, in a slice that grows
	if err := memlimit.Check(int64(min(float64(h.Len())*float64(h.Size+overhead), 1<<62)), memoryLimit, "an array of shape %v", h.Shape); err != nil {
		return nil, err
	}
	var order binary.ByteOrder = binary.LittleEndian
	if h.BigEndian {
		order = binary.BigEndian
	}
	r = bufio.NewReader(r)
	words, raw := []string{}, make([]byte, h.Size)
	for range h.Len() {
		if err := readFull(r, raw); err != nil {
			return nil, err
		}
		word := string(raw)
		if h.Kind == 'U' {
			runes := make([]rune, len(raw)/4)
			for k := range runes {
				runes[k] = rune(order.Uint32(raw[4*k:]))
			}
			word = string(runes)
		}
		words = append(words, strings.TrimRight(word, "\x00"))
	}
	if h.Fortran {
		words = rowMajor(words, h.Shape)
	}
	return words, checkEnd(r)
}

// ReadWord reads an array that is one string.
func ReadWord(r io.Reader) (string, error) {
	h, err := ReadHeader(r)
	if err != nil {
		return "", err
	}
	if !h.Text() || h.Len() != 1 {
		return "", errs.Argument("the array is not one string")
	}
	words, err := ReadWords(r, h, 0)
	return strings.Join(words, ""), err
}
