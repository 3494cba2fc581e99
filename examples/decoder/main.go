// Decoder loads a Llama or a Gemma 2 that Hugging Face's transformers saved, and continues a
// prompt with the likeliest tokens. It has no tokenizer, so it takes and prints their ids.
//
//	go run ./examples/decoder examples/decoder/testdata/gemma2 3 1 4 1 5
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/handle"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: decoder FOLDER TOKEN…")
	}
	var prompt []int32
	for _, word := range os.Args[2:] {
		token, err := strconv.ParseInt(word, 10, 32)
		if err != nil {
			log.Fatal(err)
		}
		prompt = append(prompt, int32(token))
	}
	h, err := handle.New(handle.Options{})
	if err != nil {
		log.Fatal(err)
	}
	next, err := generate(h, os.Args[1], prompt, 8)
	if err := cmp.Or(err, h.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(prompt, "goes on", next)
}

// generate returns the n tokens that follow a prompt. The first step reads the whole prompt,
// and each later one a single token.
func generate(h *handle.Handle, folder string, prompt []int32, n int) (next []int32, err error) {
	m, err := load[float32](h, folder)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	cache, err := m.newCache(len(prompt) + n)
	if err != nil {
		return nil, err
	}
	defer cache.Close()
	for past, fresh := 0, prompt; len(next) < n; past, fresh = past+len(fresh), next[len(next)-1:] {
		logits, err := m.predict(fresh, past, cache)
		if err != nil {
			return nil, err
		}
		last := logits[len(logits)-m.Vocabulary:]
		next = append(next, int32(slices.Index(last, slices.Max(last))))
	}
	return next, nil
}
