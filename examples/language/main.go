// Language trains a small language model whose attention has a sliding window. Its
// texts are random digits that repeat with a period. It learns a period that fits
// in the window, cannot learn one that does not, and continues a text from a cache
// of keys and values.
package main

import (
	"cmp"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/optim"
)

func main() {
	h, err := handle.New(handle.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := cmp.Or(run(h), h.Close()); err != nil { // Close frees the models and tensors too.
		log.Fatal(err)
	}
}

func run(h *handle.Handle) error {
	for _, period := range []int{window - 2, window + 4} {
		m, err := newModel(h)
		if err != nil {
			return err
		}
		accuracy, err := train(h, m, period)
		if err != nil {
			return err
		}
		fmt.Printf("period %d, window %d: accuracy %.1f\n", period, window, accuracy)
		if period <= window {
			prompt := []int32{3, 1, 4, 1, 5, 9}
			text, _, err := generate(h, m, prompt)
			if err != nil {
				return err
			}
			fmt.Println(prompt, "goes on", text[len(prompt):])
		}
	}
	return nil
}

// train fits m to texts of a period. It returns the accuracy on the last batch,
// which like every other is new to m, and counts only digits that are repeats.
func train(h *handle.Handle, m *model, period int) (accuracy float64, err error) {
	const steps, texts = 100, 32
	var repeats []int32
	for i := range int32(texts * length) {
		if int(i)%length+1 >= period {
			repeats = append(repeats, i)
		}
	}
	rows, rowsErr := dense.FromSlice(h, repeats, len(repeats))
	tokens, tokensErr := dense.Zeros[int32](h, texts, length)
	labels, labelsErr := dense.Zeros[int32](h, texts*length)
	mask, maskErr := newMask(h, length, length)
	adam, adamErr := optim.NewAdam(h, []optim.Group[float32]{{Params: m.Params()}}, optim.AdamOptions{Rate: 0.01})
	err = cmp.Or(rowsErr, tokensErr, labelsErr, maskErr, adamErr)

	random, counted := rand.New(rand.NewPCG(1, 2)), autograd.LossOptions{Rows: rows}
	for step := 1; step <= steps && err == nil; step++ {
		now, next := draw(random, texts, period)
		t := autograd.NewTape(h, autograd.Options{})
		t.Fail(cmp.Or(tokens.SetSlice(h, now), labels.SetSlice(h, next)))
		logits := m.forward(t, mask, tokens, nil)
		if step == steps {
			accuracy, err = autograd.Accuracy(t, logits, labels, counted).Value().At(h)
		}
		err = cmp.Or(t.Backward(autograd.CrossEntropy(t, logits, labels, counted)), err, adam.Step(h), t.Close())
	}
	return accuracy, err
}

// draw returns the digits of some texts, and the digit that follows each.
func draw(random *rand.Rand, texts, period int) (now, next []int32) {
	phrase := make([]int32, period)
	for range texts {
		for i := range phrase {
			phrase[i] = random.Int32N(digits)
		}
		for i := range length {
			now, next = append(now, phrase[i%period]), append(next, phrase[(i+1)%period])
		}
	}
	return now, next
}

// generate continues a prompt with the likeliest digits. The first step reads the
// whole prompt, and each later one a single token. It also returns the logits after
// every token but the last.
func generate(h *handle.Handle, m *model, prompt []int32) (text []int32, logits []float32, err error) {
	cache, err := dense.Zeros[float32](h, m.attention.CacheShape(length, 1)...)
	if err != nil {
		return nil, nil, err
	}
	defer cache.Close()
	text = slices.Clone(prompt)
	for cached := 0; len(text) < length; cached = len(text) - 1 {
		fresh, err := m.predict(h, text[cached:], len(text), cache)
		if err != nil {
			return nil, nil, err
		}
		last := fresh[len(fresh)-digits:]
		text, logits = append(text, int32(slices.Index(last, slices.Max(last)))), append(logits, fresh...)
	}
	return text, logits, nil
}
