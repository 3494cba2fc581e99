// Decoder loads a Llama or a Gemma 2 that Hugging Face's transformers saved, and continues several
// prompts at once with the likeliest tokens. It has no tokenizer, so it takes and prints their ids.
//
//	go run ./examples/decoder examples/decoder/testdata/gemma2 3,1,4,1,5 2,7
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: decoder FOLDER TOKEN,TOKEN,… …")
	}
	prompts := make([][]int32, len(os.Args)-2)
	for i, list := range os.Args[2:] {
		for word := range strings.SplitSeq(list, ",") {
			token, err := strconv.ParseInt(word, 10, 32)
			if err != nil {
				log.Fatal(err)
			}
			prompts[i] = append(prompts[i], int32(token))
		}
	}
	h, err := handle.New(handle.Options{})
	if err != nil {
		log.Fatal(err)
	}
	next, err := generate(h, os.Args[1], prompts, 8)
	if err := cmp.Or(err, h.Close()); err != nil {
		log.Fatal(err)
	}
	for i, prompt := range prompts {
		fmt.Println(prompt, "goes on", next[i])
	}
}

// generate returns the n tokens that follow each prompt. One step reads all the prompts but for their
// last tokens. Each later one takes one token of every sequence, and is a replay of the same recording.
func generate(h *handle.Handle, folder string, prompts [][]int32, n int) ([][]int32, error) {
	m, err := load[float32](h, folder)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	var capacities []int
	var starts [][]int32
	var ends []int32
	for _, prompt := range prompts {
		capacities, starts, ends = append(capacities, len(prompt)+n), append(starts, prompt[:len(prompt)-1]), append(ends, prompt[len(prompt)-1])
	}
	b, err := newBatch(m, capacities)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	if _, err := b.read(starts); err != nil {
		return nil, err
	}

	last, err := dense.FromSlice(h, ends, len(ends), 1)
	if err != nil {
		return nil, err
	}
	defer last.Close()
	recording, err := h.Capture(func(h *handle.Handle) error {
		if err := dense.Fill(h, b.paging.Counts, 1); err != nil {
			return err
		}
		return b.step(h, last, func(logits *dense.Tensor[float32]) error { return dense.ArgMax(h, last, logits, -1) })
	})
	if err != nil {
		return nil, err
	}
	defer recording.Close()
	next := make([][]int32, len(prompts))
	for range n {
		if err := recording.Replay(); err != nil {
			return nil, err
		}
		tokens, err := last.ToSlice(h)
		if err != nil {
			return nil, err
		}
		for i, token := range tokens {
			next[i] = append(next[i], token)
		}
	}
	return next, nil
}
