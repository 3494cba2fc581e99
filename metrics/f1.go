package metrics

import (
	"maps"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// Average is how [F1] makes one number of the classes.
type Average int

const (
	// Binary scores class 1 alone. The only other class is 0.
	Binary Average = iota
	// Micro pools the counts of all the classes, which gives the accuracy.
	Micro
	// Macro is the mean score of the classes that occur as a label or a prediction.
	Macro
)

// counts are those of one class. Its mistakes are the false positives and the false negatives.
type counts struct{ truePositives, mistakes int }

func (c counts) f1() float64 {
	return float64(2*c.truePositives) / float64(max(2*c.truePositives+c.mistakes, 1))
}

// Accuracy returns the share of the predictions that equal their labels. No class may be
// negative. autograd.Accuracy takes logits, and leaves them on the device.
func Accuracy(predictions, labels []int32) (float64, error) {
	classes, err := confusion(predictions, labels, Micro)
	if err != nil {
		return 0, errs.In("metrics.Accuracy", err)
	}
	right := 0
	for _, c := range classes {
		right += c.truePositives
	}
	return float64(right) / float64(len(labels)), nil
}

// F1 returns 2·TP/(2·TP + FP + FN), the harmonic mean of precision and recall. It
// is 0 for a class that never occurs. No class may be negative.
func F1(predictions, labels []int32, average Average) (float64, error) {
	classes, err := confusion(predictions, labels, average)
	if err != nil {
		return 0, errs.In("metrics.F1", err)
	}
	if average == Binary {
		return classes[1].f1(), nil
	}
	var pooled counts
	var sum float64
	for _, class := range slices.Sorted(maps.Keys(classes)) {
		c := classes[class]
		pooled, sum = counts{pooled.truePositives + c.truePositives, pooled.mistakes + c.mistakes}, sum+c.f1()
	}
	if average == Micro {
		return pooled.f1(), nil
	}
	return sum / float64(len(classes)), nil
}

func confusion(predictions, labels []int32, average Average) (map[int32]counts, error) {
	if average < Binary || average > Macro {
		return nil, errs.Argument("average is %d, which is none of Binary, Micro and Macro", average)
	}
	if err := checkLengths("predictions", len(predictions), "labels", len(labels)); err != nil {
		return nil, err
	}
	classes := map[int32]counts{}
	for i, label := range labels {
		predicted := predictions[i]
		switch {
		case min(label, predicted) < 0:
			return nil, errs.Argument("example %d has prediction %d and label %d, and no class is negative", i, predicted, label)
		case average == Binary && max(label, predicted) > 1:
			return nil, errs.Argument("example %d has prediction %d and label %d, and Binary takes 0 and 1", i, predicted, label)
		}
		for _, class := range [...]int32{label, predicted} {
			c := classes[class]
			if label == predicted {
				classes[class] = counts{c.truePositives + 1, c.mistakes}
				break
			}
			classes[class] = counts{c.truePositives, c.mistakes + 1}
		}
	}
	return classes, nil
}
