package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

// classWeights returns those of the run's loss, or nil. A class that training lacked has 1.
func (d *description) classWeights() (weights []float64) {
	if d.Settings.ClassWeights {
		for _, w := range d.task().ClassWeights(d.Prior) {
			weights = append(weights, cmp.Or(float64(w), 1))
		}
	}
	return weights
}

// outputs is [description.outputs] with the prior correction: a class's weight in the loss
// multiplies the odds that the network learns for it.
func (p *Predictor) outputs(logits []float32) []float64 {
	if weights := p.run.classWeights(); weights != nil {
		logits = slices.Clone(logits)
		for k, w := range weights {
			for i, shift := k, float32(math.Log(w)); i < len(logits); i += len(weights) {
				logits[i] -= shift
			}
		}
	}
	return p.run.outputs(logits)
}

// TopClasses returns the k best classes for a row of probabilities, as indices of
// [Predictor.Labels]. They are the likeliest. But if the run gave each node or graph one class
// with ClassWeights, they are those whose probability most exceeds their share in
// training, since a rare class is seldom the likeliest. That is the class that the run's scores count.
func (p *Predictor) TopClasses(probabilities []float64, k int) []int32 {
	if p == nil || k < 1 {
		return nil
	}
	if weights := p.run.classWeights(); len(weights) == len(probabilities) && p.run.task().Name == dataset.Classify {
		for class, probability := range probabilities {
			weights[class] *= probability
		}
		probabilities = weights
	}
	return ids.Top(probabilities, k)
}
